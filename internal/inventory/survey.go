package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"nodeflight/checks"
	"nodeflight/internal/config"
	"nodeflight/internal/fleet"
)

// A Request is what the operator asks of a survey.
type Request struct {
	Settings config.Settings
	Playbook string        // may be empty; it is read and never run
	Timeout  time.Duration // for each step on each host
	Wait     time.Duration
	Progress func(done, all int)
	// Predictor is used only with a Playbook.
	Predictor Predictor
}

// A run is one survey under way.
type run struct {
	*Ansible
	Request
	survey     fleet.Survey
	controller checks.Controller
	listing    listing
	fittings   map[string]fitting // by host
}

// Survey checks the controller and the inventory's hosts. An error means wrong usage, or an interrupt.
func (a *Ansible) Survey(ctx context.Context, request Request) (*fleet.Survey, error) {
	r := &run{Ansible: a, Request: request, fittings: map[string]fitting{}}
	r.controller.Inventory = checks.Inventory{Sources: a.Inventories, Limit: a.Limit, Absent: absentSources(a.Inventories)}
	r.controller.Playbook = checks.Playbook{Path: r.Playbook, Absent: r.Playbook != "" && absentPlaybook(r.Playbook)}

	if r.hasPlaybook() {
		if err := r.Predictor.Start(ctx); err != nil {
			return nil, err
		}
		defer r.Predictor.Close()
	}
	s, err := a.startSession(ctx)
	if err != nil {
		return nil, err
	}
	a.readVersion(ctx, &r.controller)
	r.Settings.AnsibleVersion = cmp.Or(r.Settings.AnsibleVersion, r.controller.Version)
	r.survey.Needs = r.Settings.Needs()
	err = r.converse(s)
	stderr := s.finish()
	switch {
	case ctx.Err() != nil:
		return nil, errors.New("interrupted")
	case err != nil:
		return nil, err
	case usageError(stderr) != "":
		return nil, fmt.Errorf("ansible-playbook: %s", usageError(stderr))
	}
	r.conclude(stderr)

	if err := r.predict(ctx); err != nil {
		return nil, err
	}
	r.fitToLogins()
	r.conceal()
	r.survey.Controller = checks.RunController(&r.controller, &r.survey.Needs)
	return &r.survey, nil
}

func (r *run) converse(s *session) error {
	folder, err := filepath.Abs(filepath.Dir(r.Playbook))
	if err != nil {
		return err
	}
	q := question{Folder: folder, Plugins: r.hasPlaybook(), Variables: wantedVariables(r.Settings.Profile), Joins: r.Settings.Joins()}
	if !s.ask(q, &r.listing) {
		return nil
	}
	r.controller.Listed, r.controller.Jinja = true, checks.Version(r.listing.Jinja)
	r.assignNeeds()

	if r.hasPlaybook() {
		r.Predictor.AddNeeds(r.survey.Hosts)
	}

	var found installed
	if s.ask(r.plan(), &found) {
		r.controller.Libraries, r.controller.Collections = found.Libraries, found.Collections
		r.collect(s)
	}
	return nil
}

func (r *run) plan() plan {
	p := plan{Needs: map[string]checks.Needs{}}
	wanted := &r.survey.Needs.Controller
	for _, host := range r.survey.Hosts {
		p.Needs[host.Name] = host.Needs
		wanted.Libraries = union(wanted.Libraries, host.Needs.Controller.Libraries)
		wanted.Collections = union(wanted.Collections, host.Needs.Controller.Collections)
	}
	p.Libraries, p.Collections = union([]string{}, wanted.Libraries), union([]string{}, wanted.Collections)
	p.Visit.Timeout, p.Visit.Wait, p.Visit.Binaries = r.Timeout.Seconds(), r.Wait.Seconds(), map[string]string{}
	for _, arch := range fleet.Arches {
		if path, err := fleet.Binary(arch); err == nil {
			p.Visit.Binaries[arch] = path
		}
	}
	return p
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
