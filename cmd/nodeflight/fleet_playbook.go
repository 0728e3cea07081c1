package main

import (
	"context"

	"nodeflight/internal/fleet"
	"nodeflight/internal/inventory"
)

// A predictor is what fleet -i does with --playbook, beyond controller_playbook (absent, does not parse).
// Its methods are called only if a playbook was named, it exists, and the inventory has hosts.
type predictor struct {
	// ansible runs Ansible as the survey does. ansible.Command(ctx, playbook, "--list-tasks") has the program,
	// the inventories, the limit, the passed-on arguments and the environment; each is also a field.
	// ansible.Folder is a private folder for plugins, which ansible.Install fills, and which is removed afterwards.
	ansible  *inventory.Ansible
	playbook string // as it was typed
}

func newPredictor(ansible *inventory.Ansible, playbook string) inventory.Predictor {
	return &predictor{ansible, playbook}
}

// AddNeeds is called before any host is checked, with each host's Name and Needs. What it adds to
// hosts[i].Needs is gathered and judged; Needs.Controller's libraries and collections go to the controller checks.
// Ansible parses the playbook for controller_playbook meanwhile: if that fails, an error from here is dropped
// and Predict is not called. Any other error ends the command with exit code 2.
func (p *predictor) AddNeeds(context.Context, []fleet.Host) error { return nil }

// Predict is called once the hosts are checked, and sets survey.Predictions and survey.Playbook.
// survey.Hosts[i].Report is nil for a host that was not reached, and Judged() gives the results under its Needs.
// Afterwards, the vaulted values of connection and profile variables are taken out of all needs and messages.
func (p *predictor) Predict(context.Context, *fleet.Survey) error { return nil }
