package inventory

import (
	"cmp"
	"fmt"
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
			o.settle(host)
		}
	}
}

func (o outcome) settle(host *fleet.Host) {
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
	// The module has fitted these to the login; see module.Login.
	host.Needs.User, host.Needs.Commands, host.Needs.Ignore = parsed.Needs.User, parsed.Needs.Commands, parsed.Needs.Ignore
	host.Report = parsed
	host.Clock = fleet.MeasureClock(parsed.CollectedAt, time.Unix(0, o.Window[0]), time.Unix(0, o.Window[1]))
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
