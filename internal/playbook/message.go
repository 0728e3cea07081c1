package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// mostPerHost keeps a cause that breaks every later task from filling the report.
const mostPerHost = 25

// fail turns a failure that the play does not handle into a prediction.
func (j *judge) fail(e *event) {
	n := j.node(e.Host)
	if n.unreached {
		return // it stops there, which fleet_unreachable reports
	}
	check, message := j.cause(e)
	if e.Problem.Doubt != "" {
		message += "; it fails if " + e.Problem.Doubt
	}
	if e.Obstacle != "" {
		message += "; the run may stop before that, at " + e.Obstacle
	}
	p := fleet.Prediction{
		Host: e.Host, File: e.File, Line: e.Line, Task: e.Task, Check: check, Message: message,
		Certain: e.Problem.Doubt == "" && e.Obstacle == "",
	}
	if e.Problem.Doubt == "" && !e.Secret {
		j.doom(e)
	}
	if repeats := slices.Contains(n.predicted, e.place()); p.Certain || !repeats && len(n.predicted) < mostPerHost {
		n.predicted = append(n.predicted, e.place())
		j.predictions = append(j.predictions, p)
	}
}

// doom notes the first need whose lack ends a host's run, at its task or before.
func (j *judge) doom(e *event) {
	switch n, p := j.node(e.Host), e.Problem; {
	case n.fatal != Need{}:
	case p.Kind == "undefined" && p.Owner == e.Host:
		n.fatal = Need{"fact", p.Name}
	case p.Kind == "module":
		found := j.finding(p)
		n.fatal = cmp.Or(found.need, Need{"check", found.check})
	}
}

func (j *judge) finding(p problem) finding {
	number, _ := strconv.Atoi(p.Name)
	return j.findings[number]
}

func (j *judge) cause(e *event) (check, message string) {
	const hidden = "the details are left out, since the task reads a vaulted value or has no_log"
	switch p := e.Problem; p.Kind {
	case "module":
		found := j.finding(p)
		if e.Secret {
			found.why = hidden
		}
		return found.check, found.what + ", and " + found.why
	case "refusal":
		return j.refusalCheck(e.Facts), p.Name
	case "file":
		return "controller_playbook", "a file or role that it names is not on the controller"
	case "library":
		return "controller_python_libs", "a filter in it needs the Python library " + p.Name + ", which the controller lacks"
	case "plugin":
		return "controller_collections", "it needs " + p.Name + ", which no collection on the controller has"
	case "filter":
		return "controller_playbook", "it uses the filter or test " + p.Name + ", which this Ansible does not have: it is misspelt, or was removed"
	case "handler":
		if e.Secret {
			return "controller_playbook", "it notifies a handler that the play does not have"
		}
		return "controller_playbook", fmt.Sprintf("it notifies %q, and the play has no such handler", p.Name)
	case "syntax":
		return "controller_playbook", "a condition, an argument or the template is not valid Jinja"
	case "recursion":
		return "controller_playbook", "it reads a variable that is defined in terms of itself"
	case "comparison":
		return "controller_playbook", "it compares text with a number, which takes | int first"
	case "loop":
		return "controller_playbook", "its loop is text or a dictionary, not a list"
	case "conditional":
		return "controller_playbook", "one of its conditions does not give true or false, which Ansible demands from 2.19 on"
	}
	check, message = j.undefined(e.Host, e.Problem)
	// Under any other check, the name is one of Ansible's own and tells nothing.
	if e.Secret && oneOf(check, "ansible_fact net_interface controller_playbook") {
		message = "it reads something that is undefined; " + hidden
	}
	return check, message
}

func (j *judge) undefined(host string, p problem) (check, message string) {
	if key, isKey := strings.CutPrefix(p.Name, "."); isKey {
		return "controller_playbook", fmt.Sprintf("it reads %q from a value that has no such key", key)
	}
	if p.Owner == "" {
		return "controller_playbook", "it reads " + p.Name + ", and nothing defines that"
	}
	check, why := j.node(p.Owner).explain(p.Name)
	if p.Owner != host {
		return check, fmt.Sprintf("it reads ansible_facts.%s of %s, and %s", p.Name, p.Owner, strings.Replace(why, " here", " there", 1))
	}
	return check, "it reads ansible_facts." + p.Name + ", and " + why
}

// refusalCheck names the check that covers the last fact on which an assert or a fail task turned.
func (j *judge) refusalCheck(reads []read) string {
	check := "controller_playbook"
	for _, r := range reads {
		top, _, _ := strings.Cut(r.Path, ".")
		check = cmp.Or(map[string]string{
			"service_mgr": "boot_systemd", "memtotal_mb": "memory_total", "swaptotal_mb": "swap_enabled", "kernel": "kernel_version",
			"processor_vcpus": "cpu_count", "processor_nproc": "cpu_count", "interfaces": "net_interface",
			"all_ipv4_addresses": "net_address", "all_ipv6_addresses": "net_address", "os_family": "os_supported",
			"distribution": "os_supported", "distribution_version": "os_supported", "distribution_major_version": "os_supported",
		}[top], "ansible_fact")
		if f := j.node(r.Host).facts; f != nil {
			if presence := checks.FactPresence(f, r.Path); presence.Known && !presence.Defined {
				check = presence.Check
			}
		}
	}
	return check
}
