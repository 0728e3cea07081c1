package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
	"nodeflight/internal/report"
)

// collect takes the outcomes as they come.
func (r *run) collect(s *session) {
	hosts := make(map[string]*fleet.Host, len(r.survey.Hosts))
	for i := range r.survey.Hosts {
		hosts[r.survey.Hosts[i].Name] = &r.survey.Hosts[i]
	}
	for done := 0; ; done++ {
		r.Progress(done, len(hosts))
		var o outcome
		if !s.receive(&o) {
			return
		}
		if host := hosts[o.Host]; host != nil {
			r.settle(host, o)
		}
	}
}

func (r *run) settle(host *fleet.Host, o outcome) {
	if o.Report == nil {
		host.Unreached = o.cause()
		return
	}
	parsed, err := report.Parse(o.Report)
	if len(o.Report) > report.MaxSize {
		err = fmt.Errorf("the report is larger than the limit of %d KB", report.MaxSize>>10)
	}
	if err != nil {
		host.Unreached = checks.Unreached{Cause: checks.CauseNoReport, Detail: clip(err.Error())}
		return
	}
	host.Report, host.Needs.User = parsed, parsed.Needs.User
	r.fittings[host.Name] = fitting{added(host.Needs.Commands, parsed.Needs.Commands), added(host.Needs.Ignore, parsed.Needs.Ignore)}
	host.Clock = fleet.MeasureClock(parsed.CollectedAt, time.Unix(0, o.Window[0]), time.Unix(0, o.Window[1]))
}

// A fitting is what the module added to a host's needs for the sake of its login; see module.Login.
type fitting struct{ commands, ignore []string }

func added(before, after []string) []string { return union(slices.Clone(before), after)[len(before):] }

// fitToLogins comes after the Predictor, which may put back the needs that it found.
func (r *run) fitToLogins() {
	for i, host := range r.survey.Hosts {
		needs, fit := &r.survey.Hosts[i].Needs, r.fittings[host.Name]
		needs.Commands, needs.Ignore = union(needs.Commands, fit.commands), union(needs.Ignore, fit.ignore)
	}
}

// cause knows the action plugin's own two complaints.
func (o outcome) cause() checks.Unreached {
	if machine, found := strings.CutPrefix(o.Failure, "no nodeflight binary for the CPU "); found {
		if _, err := fleet.Binary(machine); err != nil {
			return checks.Unreached{Cause: checks.CauseNoBinary, Detail: err.Error()}
		}
	}
	if detail, found := strings.CutPrefix(o.Failure, "no place to run from: "); found {
		return checks.Unreached{Cause: checks.CauseNoPlace, Detail: clip(detail)}
	}
	failure := strings.TrimPrefix(o.Failure, "Failed to connect to the host via ssh: ")
	if o.Unreachable {
		return fleet.Classify(failure)
	}
	return fleet.ClassifyOr(failure, checks.CauseNoReport)
}

// conclude works out what only shows once Ansible has ended.
func (r *run) conclude(stderr string) {
	inventory := &r.controller.Inventory
	inventory.Hosts, inventory.Unparsed = len(r.survey.Hosts), unparsed(stderr)
	if !r.controller.Listed {
		inventory.Fault = cmp.Or(fatalError(stderr), "it ran no play, as with --list-hosts or --syntax-check")
	}
	for i, m := range r.listing.Hosts {
		host := &r.survey.Hosts[i]
		if host.Report == nil && host.Unreached.Cause == "" {
			host.Unreached = checks.Unreached{Cause: checks.CauseNoReport, Detail: "Ansible ended without a result: " + fatalError(stderr)}
		}
		r.judgeConnection(m, host)
	}
}
