package playbook

import (
	"strings"

	"nodeflight/checks"
)

// A Need is one --require KEY=VALUE.
type Need struct{ Key, Value string }

// A demand is what one module call asks of its node, in the terms of one check.
type demand struct {
	check  string
	need   Need   // none where naming the check is enough
	python string // the interpreter that is meant, if the inventory names one
	what   string // starts the message
	topic  topic  // an earlier change to it may have met the demand
	doubt  string // what must also hold for the task to fail
}

type demandKey struct {
	check, python string
	need          Need
}

func program(name, what string) demand {
	return demand{check: "command_missing", need: Need{"command", name}, what: what, topic: programs}
}

// demands returns what a call needs, in the order in which Ansible would stumble over it.
func (n *node) demands(e *event) []demand {
	if e.Login.Local {
		e.Login.User = n.facts.Login.User
	}
	return append(loginDemands(&e.call), moduleDemands(&e.call)...)
}

func loginDemands(c *call) (all []demand) {
	l := c.Login
	if l.UsualTmp && !l.OtherUser && !oneOf(c.Module, "raw wait_for_connection reboot") {
		all = append(all, demand{check: "tmp_writable", what: "its module is copied to the node", topic: disks})
	}
	if l.Become && !l.BecomeExe && oneOf(l.BecomeMethod, "sudo su doas") && !l.OtherUser && !unforeseen(l.User+l.BecomeUser) && l.User != l.BecomeUser {
		all = append(all, demand{check: "become_tool", need: Need{"become", l.BecomeMethod}, what: "it runs with become", topic: programs})
	}
	if oneOf(c.Module, "raw script wait_for_connection reboot synchronize") || unforeseen(l.Python) {
		return all
	}
	const what = "its module needs Python"
	chosen := checks.FixedPython(l.Python)
	if chosen != "" {
		return append(all, demand{check: "command_missing", need: Need{"command", chosen}, what: what, topic: python})
	}
	for _, check := range []string{"python_missing", "python_version", "python_incomplete"} {
		if strings.HasPrefix(l.Python, "auto") {
			all = append(all, demand{check: check, what: what, topic: python})
		}
	}
	return all
}
