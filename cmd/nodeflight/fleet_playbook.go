package main

import (
	"context"
	"os/exec"
	"time"

	"nodeflight/checks"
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
}

func newPredictor(ansible *inventory.Ansible, path string) inventory.Predictor {
	return &predictor{ansible: ansible, playbook: path}
}

func (p *predictor) Start(ctx context.Context) error {
	if err := p.ansible.Install(playbook.Files); err != nil {
		return err
	}
	p.prediction = playbook.Start(ctx, playbook.Launch{
		Folder:  p.ansible.Folder,
		Ansible: func(ctx context.Context) *exec.Cmd { return p.ansible.Command(ctx, inventory.AsOperand(p.playbook)) },
	})
	return nil
}

// AddNeeds adds none that count, since what a playbook needs depends on the facts.
func (p *predictor) AddNeeds(hosts []fleet.Host) {
	for i := range hosts {
		p.undo = append(p.undo, playbook.AskAhead(&hosts[i].Needs))
	}
}

func (p *predictor) Loaded() (checks.Playbook, string) { return p.prediction.Loaded() }

func (p *predictor) Close() { p.prediction.Close() }

func (p *predictor) Predict(ctx context.Context, survey *fleet.Survey) error {
	for _, undo := range p.undo {
		undo()
	}
	err := p.prediction.Finish(ctx, survey, p.lookUp)
	survey.Playbook.File = p.playbook
	return err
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
