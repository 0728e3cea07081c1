package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"time"

	"nodeflight/internal/config"
	"nodeflight/internal/fleet"
	"nodeflight/internal/inventory"
	"nodeflight/internal/playbook"
)

// lookupTimeout is for each step of the second visit, to hosts that have just answered.
const lookupTimeout = time.Minute

// A predictor is what fleet -i does with --playbook, beyond controller_playbook.
type predictor struct {
	ansible    *inventory.Ansible
	playbook   string // as it was typed
	prediction *playbook.Prediction
	undo       []func()
	fault      error
}

func newPredictor(ansible *inventory.Ansible, path string) inventory.Predictor {
	return &predictor{ansible: ansible, playbook: path}
}

// AddNeeds adds none that count, since what a playbook needs depends on the facts. It has the playbook load while the hosts are checked.
func (p *predictor) AddNeeds(ctx context.Context, hosts []fleet.Host) error {
	for i := range hosts {
		p.undo = append(p.undo, playbook.AskAhead(&hosts[i].Needs))
	}
	if err := p.ansible.Install(playbook.Files); err != nil {
		return err
	}
	operand := p.playbook
	if operand[0] == '-' {
		operand = "." + string(filepath.Separator) + operand
	}
	p.prediction, p.fault = playbook.Start(ctx, playbook.Launch{
		Folder:  p.ansible.Folder,
		Ansible: func(ctx context.Context) *exec.Cmd { return p.ansible.Command(ctx, operand) },
	})
	return nil
}

// Predict reports a walk that broke off as a part that was not followed: the results of the hosts still stand.
func (p *predictor) Predict(ctx context.Context, survey *fleet.Survey) error {
	for _, undo := range p.undo {
		undo()
	}
	if p.fault == nil {
		p.fault = p.prediction.Finish(ctx, survey, p.lookUp)
	}
	survey.Playbook.File = p.playbook
	if p.fault != nil {
		survey.Playbook.Unfollowed = append(survey.Playbook.Unfollowed, fleet.Gap{File: p.playbook, Line: 1, Reason: p.fault.Error()})
	}
	return ctx.Err()
}

func (p *predictor) lookUp(ctx context.Context, needs []playbook.Need) ([]fleet.Host, error) {
	request := inventory.Request{Timeout: lookupTimeout, Progress: func(int, int) {}}
	for _, need := range needs {
		request.Settings.Require = append(request.Settings.Require, config.Requirement(need))
	}
	survey, err := p.ansible.Survey(ctx, request)
	if err != nil {
		return nil, err
	}
	return survey.Hosts, nil
}
