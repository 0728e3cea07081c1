package inventory

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// A Predictor reads the playbook while the hosts are checked. Its methods are called in this order.
type Predictor interface {
	// Start has the playbook load. After it, Close is always called.
	Start(ctx context.Context) error
	// AddNeeds may change the Needs of the hosts, which are about to be checked.
	AddNeeds(hosts []fleet.Host)
	// Loaded waits for the playbook, and may use the terminal. It returns Ansible's error output if there is no Read playbook.
	Loaded() (p checks.Playbook, stderr string)
	// Predict gets the hosts with their reports, and fills in Predictions and Playbook, which are dropped if the playbook does not parse.
	Predict(ctx context.Context, survey *fleet.Survey) error
	Close()
}

func (r *run) hasPlaybook() bool { return r.Playbook != "" && !r.controller.Playbook.Absent }

func (r *run) predict(ctx context.Context) error {
	if !r.hasPlaybook() || !r.controller.Listed {
		return nil
	}
	p, stderr := r.Predictor.Loaded()
	switch {
	case p.Read:
	case strings.Contains(stderr, "ERROR! ") || strings.Contains(stderr, "[ERROR]: "):
		p.Read, p.Fault = true, fatalError(stderr)
	default: // the Predictor does not run on this Ansible
		p = r.readPlaybook(ctx, r.Playbook)
	}
	p.Path = r.Playbook
	r.controller.Playbook = p
	if len(r.survey.Hosts) == 0 {
		return nil
	}
	// The results of the hosts still stand after a walk that broke off.
	if err := r.Predictor.Predict(ctx, &r.survey); p.Fault != "" {
		r.survey.Predictions, r.survey.Playbook = nil, fleet.Coverage{}
	} else if err != nil {
		r.controller.Playbook.BrokeOff = err.Error()
	}
	return ctx.Err()
}

// readPlaybook has Ansible parse the playbook as for --syntax-check, and match its plays with hosts. It runs no task.
func (a *Ansible) readPlaybook(ctx context.Context, path string) checks.Playbook {
	var stdout, stderr tail
	cmd := a.Command(ctx, "--list-hosts", AsOperand(path))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	p := checks.Playbook{Path: path, Read: true}
	if err := cmd.Run(); err != nil {
		p.Fault = fatalError(err.Error() + "\n" + stderr.String())
	}
	p.Patterns, p.Matched = parsePlays(stdout.String())
	return p
}

// AsOperand keeps a path from being taken for an option.
func AsOperand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// absentPlaybook allows for NAMESPACE.COLLECTION.PLAYBOOK, which only Ansible can find.
func absentPlaybook(path string) bool {
	_, err := os.Stat(path)
	inCollection := strings.Count(path, ".") >= 2 && !strings.Contains(path, "/") && !slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path))
	return errors.Is(err, fs.ErrNotExist) && !inCollection
}
