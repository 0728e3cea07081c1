package diagnose

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// evidence is all that a log says of one failure.
type evidence struct {
	host, task  string
	message     string
	source      string // may quote the task, but may also be about another host
	unreachable bool
	noFacts     bool
}

type sign struct {
	checks.Sign
	check               string
	words, with, unless *regexp.Regexp
}

var signs = sync.OnceValue(func() (all []sign) {
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		// A space may have gone with a line break, and YAML doubles quotes.
		return regexp.MustCompile(strings.NewReplacer(" ", " ?", "'", "'+").Replace(pattern))
	}
	for _, check := range checks.Catalogue() {
		for _, s := range check.Signs {
			all = append(all, sign{Sign: s, check: check.ID, words: compile(s.Error), with: compile(s.With), unless: compile(s.Unless)})
		}
	}
	return all
})

func explain(e evidence) Finding {
	// What ssh says of the way to a host is not about that host's own resolver or routes.
	if e.unreachable {
		if cause := fleet.Classify(e.message).Cause; cause != checks.CauseNoPlace {
			meaning, fix := cause.Explain()
			finding := blame(checks.FleetUnreachable.ID, e, meaning)
			finding.Fix = strings.TrimPrefix(fix, "# ")
			return finding
		}
	}
	// Since 2.19 a result may hold only the start of the error, and the [ERROR] line above it the rest.
	if headline, _, _ := strings.Cut(e.source, " Origin: "); e.message != "" && strings.Contains(headline, strings.TrimSuffix(e.message, ".")+": ") {
		e.message = headline
	}
	context := e.task + " " + e.message + " " + e.source
	for _, s := range signs() {
		match := s.words.FindStringSubmatchIndex(e.message)
		if match == nil || s.NeedsFacts && e.noFacts || s.with != nil && !s.with.MatchString(context) {
			continue
		}
		if s.unless != nil && s.unless.MatchString(context) {
			continue
		}
		expand := func(template string) string {
			return shorten(string(s.words.ExpandString(nil, template, e.message, match)))
		}
		finding := blame(s.check, e, expand(s.Cause))
		if s.Require != "" {
			finding.Confirm = confirm(s.check, e.host, expand(s.Require))
		}
		return finding
	}
	return Finding{Host: e.host, Task: e.task, Cause: "not known", Error: shorten(e.message)}
}

func blame(id string, e evidence, cause string) Finding {
	finding := Finding{Host: e.host, Task: e.task, Check: id, Cause: cause, Confirm: confirm(id, e.host, "check="+id), Error: shorten(e.message)}
	if check, err := checks.Find(id); err == nil {
		finding.Fix = check.Remedy
	}
	return finding
}

const onController = "nodeflight fleet -i INVENTORY --playbook PLAYBOOK"

func confirm(id, host, need string) string {
	if strings.HasPrefix(id, "controller_") {
		return onController
	}
	// After "--", no name can pass for a flag.
	if strings.HasPrefix(host, "-") {
		return string(checks.Shellf("nodeflight fleet --require %s -- %s", need, host))
	}
	return string(checks.Shellf("nodeflight fleet --require %s %s", need, cmp.Or(host, "HOST")))
}

func shorten(text string) string { return ends(text, 400) }

// ends keeps about size bytes from both ends. It copies, so that the whole text is not held in memory.
func ends(text string, size int) string {
	if head := size * 2 / 3; len(text) > size {
		text = text[:head] + " … " + text[len(text)-(size-head):]
	}
	return strings.Clone(strings.ToValidUTF8(text, ""))
}
