package playbook

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// A Prediction is under way from Start to Finish. The playbook loads meanwhile.
type Prediction struct {
	launch Launch
	walker *walker
	fault  error // why there is no walker, or no playbook in it
}

// A Lookup checks the hosts again, for the programs and kernel modules that the playbook has turned out to need.
type Lookup func(ctx context.Context, needs []Need) ([]fleet.Host, error)

// Start does not wait for the playbook to load.
func Start(ctx context.Context, launch Launch) *Prediction {
	w, err := launch.start(ctx)
	return &Prediction{launch, w, err}
}

// Loaded waits for the playbook. Where that is not Read, it returns what Ansible said.
func (p *Prediction) Loaded() (playbook checks.Playbook, stderr string) {
	if p.fault != nil {
		return playbook, ""
	}
	p.fault = p.walker.converse("loaded", func(e *event) any {
		playbook = checks.Playbook{Read: e.Kind == "loaded", Patterns: e.Patterns, Matched: e.Matched}
		return true
	})
	if p.fault == nil {
		return playbook, ""
	}
	stderr = regexp.MustCompile(` <miss \d+>`).ReplaceAllString(p.walker.stderr.String(), "")
	if playbook.Read = unforeseen(stderr); playbook.Read {
		p.fault = errors.New("it does not load without running a lookup")
	}
	return playbook, stderr
}

// Close ends the walker, wherever it is.
func (p *Prediction) Close() {
	if p.walker != nil {
		p.walker.stop()
	}
}

// Finish walks the playbook on the survey's hosts, and fills in its predictions. With an error, those are the ones found up to there.
func (p *Prediction) Finish(ctx context.Context, survey *fleet.Survey, lookUp Lookup) error {
	if p.fault != nil {
		return p.fault
	}
	j, err := p.walk(ctx, survey.Hosts, lookUp)
	survey.Predictions, survey.Playbook = j.predictions, j.coverage
	if slices.ContainsFunc(j.predictions, func(p fleet.Prediction) bool { return p.Certain }) {
		return err
	}
	// Where a task that may fail comes before one that must, neither place is certain. The host is still not ready.
	for i, host := range survey.Hosts {
		if need := j.node(host.Name).fatal; need != (Need{}) {
			_ = survey.Hosts[i].Needs.Require(need.Key, need.Value) // a name that is no valid need stays a prediction
		}
	}
	return err
}

func (p *Prediction) walk(ctx context.Context, hosts []fleet.Host, lookUp Lookup) (*judge, error) {
	j := newJudge(hosts)
	if err := p.walker.converse("done", j.answer); err != nil || len(j.wanted()) == 0 {
		return j, err
	}
	again, err := lookUp(ctx, j.wanted())
	if hosts = slices.Clone(hosts); err != nil || !j.learn(hosts, again) {
		return j, err
	}
	// A task that fails after all changes the way that its host takes from there.
	p.walker.stop()
	if p.walker, err = p.launch.start(ctx); err != nil {
		return j, err
	}
	j = newJudge(hosts)
	return j, p.walker.converse("done", j.answer)
}

func (j *judge) wanted() (needs []Need) {
	for _, n := range j.nodes {
		for _, d := range n.unanswered {
			if !slices.Contains(needs, d.need) {
				needs = append(needs, d.need)
			}
		}
	}
	return needs
}

// learn gives hosts the reports of a second look, and reports whether those answer any demand with a failure.
func (j *judge) learn(hosts, again []fleet.Host) (fails bool) {
	second := newJudge(again)
	reports := map[string]*fleet.Host{}
	for i := range again {
		reports[again[i].Name] = &again[i]
	}
	for i, host := range hosts {
		if n := second.node(host.Name); n.facts != nil {
			hosts[i].Report, n.needs = reports[host.Name].Report, host.Needs
			fails = fails || slices.ContainsFunc(j.node(host.Name).unanswered, func(d demand) bool { return n.result(d).Status == checks.Fail })
		}
	}
	return fails
}
