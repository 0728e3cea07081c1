// Package ssh checks hosts through the system's OpenSSH, so that the user's config, agent, jump hosts and
// host key policy apply. One connection copies the program, verifies it, runs it and removes it.
package ssh

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// An Engine is one run over some hosts.
type Engine struct {
	Needs   checks.Needs
	Config  string // for ssh -F
	Become  bool
	Forks   int
	Timeout time.Duration // for each step on each host
	Wait    time.Duration // for all hosts together
	// Progress is told the number of hosts that are done, and what one of the others waits for. Calls do not overlap.
	Progress func(done, total int, waiting string)

	ssh      string
	deadline time.Time
	slots    chan struct{}

	mutex    sync.Mutex
	programs map[string]*program
}

// Survey returns an outcome for every host. An error means wrong usage, or that ctx ended.
func (e *Engine) Survey(ctx context.Context, names []string) (*fleet.Survey, error) {
	targets, err := e.prepare(names)
	if err != nil {
		return nil, err
	}
	survey := &fleet.Survey{Needs: e.Needs, Hosts: make([]fleet.Host, len(targets))}
	done := 0
	tell := func(finished int, waiting string) {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		done += finished
		e.Progress(done, len(targets), waiting)
	}
	tell(0, "")
	var group sync.WaitGroup
	for i, t := range targets {
		group.Go(func() {
			survey.Hosts[i] = e.check(ctx, t, func(pending string) { tell(0, t.name+": "+pending) })
			tell(1, "")
		})
	}
	group.Wait()
	return survey, ctx.Err()
}

func (e *Engine) prepare(names []string) ([]target, error) {
	targets, err := parseTargets(names)
	if err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, errors.New("name the hosts, an inventory with -i, or saved reports with --from")
	}
	if e.ssh, err = exec.LookPath("ssh"); err != nil {
		return nil, fmt.Errorf("fleet needs OpenSSH's client: %w", err)
	}
	if _, err := os.Stat(e.Config); err != nil && e.Config != "" && e.Config != "none" {
		return nil, fmt.Errorf("--ssh-config: %w", err)
	}
	e.deadline, e.slots, e.programs = time.Now().Add(e.Wait), make(chan struct{}, e.Forks), map[string]*program{}
	return targets, nil
}

// check tries again until the deadline, because a new VM refuses, denies and reboots before it is ready.
func (e *Engine) check(ctx context.Context, t target, waiting func(string)) fleet.Host {
	for pause := time.Second / 2; ; pause = min(2*pause, 8*time.Second) {
		host := e.attempt(ctx, t, waiting)
		cause, left := host.Unreached.Cause, time.Until(e.deadline)
		if cause == "" || cause == checks.CauseHostKey || cause == checks.CauseNoBinary || left <= 0 {
			return host
		}
		meaning, _ := cause.Explain()
		waiting(meaning)
		select {
		case <-ctx.Done():
			return host
		case <-time.After(min(pause, left)):
		}
	}
}

func (e *Engine) attempt(ctx context.Context, t target, waiting func(string)) fleet.Host {
	e.slots <- struct{}{}
	defer func() { <-e.slots }()
	if ctx.Err() != nil {
		return fleet.Host{}
	}
	host := e.visit(ctx, t, false, waiting)
	if host.Unreached.Cause == checks.CauseSudo && strings.Contains(host.Unreached.Detail, "must have a tty") {
		return e.visit(ctx, t, true, waiting)
	}
	return host
}

// A program is one binary, read once for all the hosts that get it.
type program struct {
	content []byte
	sum     [sha256.Size]byte
}

func (e *Engine) program(system, machine string) (*program, error) {
	if system != "Linux" {
		return nil, fmt.Errorf("it runs %q, and nodeflight needs Linux", system)
	}
	path, err := fleet.Binary(machine)
	if err != nil {
		return nil, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.programs[path] == nil {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		e.programs[path] = &program{content, sha256.Sum256(content)}
	}
	return e.programs[path], nil
}
