package inventory

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// A Predictor reads the playbook. An error from it ends the survey, unless the playbook does not parse.
type Predictor interface {
	// AddNeeds may change the Needs of the hosts, which are about to be checked.
	AddNeeds(ctx context.Context, hosts []fleet.Host) error
	// Predict follows each AddNeeds that succeeded. It gets the hosts with their reports,
	// and fills in Predictions and Playbook, which are dropped if the playbook does not parse.
	Predict(ctx context.Context, survey *fleet.Survey) error
}

func (r *run) hasPlaybook() bool { return r.Playbook != "" && !r.controller.Playbook.Absent }

// startPlaybook has the playbook parsed while the hosts are checked. The result is there once parsing is done.
func (r *run) startPlaybook(ctx context.Context, parsing *sync.WaitGroup) error {
	if !r.hasPlaybook() {
		return nil
	}
	parsing.Go(func() { r.controller.Playbook = r.readPlaybook(ctx, r.Playbook) })
	if r.listing.Prompts {
		parsing.Wait() // the terminal takes one question at a time
	}
	if len(r.survey.Hosts) == 0 {
		return nil
	}
	err := r.Predictor.AddNeeds(ctx, r.survey.Hosts)
	if r.predicting = err == nil; r.predicting {
		return nil
	}
	if parsing.Wait(); r.controller.Playbook.Fault == "" {
		return err
	}
	return nil
}

func (r *run) predict(ctx context.Context) error {
	if !r.predicting {
		return nil
	}
	err := r.Predictor.Predict(ctx, &r.survey)
	if r.controller.Playbook.Fault == "" {
		return err
	}
	r.survey.Predictions, r.survey.Playbook = nil, fleet.Coverage{}
	return nil
}

// readPlaybook has Ansible parse the playbook as for --syntax-check, and match its plays with hosts. It runs no task.
func (a *Ansible) readPlaybook(ctx context.Context, path string) checks.Playbook {
	var stdout, stderr tail
	cmd := a.Command(ctx, "--list-hosts", asOperand(path))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	p := checks.Playbook{Path: path, Read: true}
	if err := cmd.Run(); err != nil {
		p.Fault = fatalError(err.Error() + "\n" + stderr.String())
	}
	p.Patterns, p.Matched = parsePlays(stdout.String())
	return p
}

func asOperand(path string) string {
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
