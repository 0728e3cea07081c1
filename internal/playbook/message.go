package playbook

import (
	"cmp"
	"fmt"
	"strings"

	"nodeflight/checks"
)

// cause puts a failure into words, and names the check behind it.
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
	case "library":
		return "controller_python_libs", "a filter in it needs the Python library " + p.Name + ", which the controller lacks"
	case "plugin":
		return "controller_collections", "it needs " + p.Name + ", which no collection on the controller has"
	case "vault":
		return "controller_playbook", "it reads a vault, and no password that opens it was given: add -- --ask-vault-pass"
	case "filter":
		return "controller_playbook", "it uses " + p.Name + " where this Ansible knows no such filter or test: it is misspelt, or was removed"
	case "handler":
		if !e.Secret {
			return "controller_playbook", fmt.Sprintf("it notifies %q, and the play has no such handler", p.Name)
		}
	}
	if e.Problem.Kind != "undefined" {
		return "controller_playbook", mistake(e.Problem.Kind)
	}
	check, message = j.undefined(e.Host, e.Problem)
	// Under any other check, the name is one of Ansible's own and tells nothing.
	if e.Secret && oneOf(check, "ansible_fact net_interface controller_playbook") {
		message = "it reads something that is undefined; " + hidden
	}
	return check, message
}

// mistake has the words for the walker's problems that name nothing.
func mistake(kind string) string {
	return map[string]string{
		"file":        "a file or role that it names is not on the controller",
		"yaml":        "a file that it names does not parse",
		"handler":     "it notifies a handler that the play does not have",
		"syntax":      "a condition, an argument or its template is not valid Jinja",
		"recursion":   "it reads a variable that is defined in terms of itself",
		"comparison":  "it compares text with a number, which takes | int first",
		"loop":        "its loop is text or a dictionary, not a list",
		"conditional": "one of its conditions does not give true or false, which Ansible demands from 2.19 on",
	}[kind]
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
