package playbook

import (
	"path"
	"slices"
	"strings"

	"nodeflight/checks"
	"nodeflight/facts"
)

// A gathering is one run of the setup module.
type gathering struct {
	from       *facts.Facts // nil if nothing is known of that machine
	collectors []string     // none for all
	filters    []string
	sure       bool
	changed    []topic // by earlier tasks
}

type gathered struct {
	Facts map[string]any `json:"facts"`
	// Doubts say, for a fact or for "*", any that is missing, what must hold for it to be as foretold.
	Doubts map[string]string `json:"doubts"`
}

// gather gives n the facts of source, which is another node under delegate_to.
func (n *node) gather(source *node, e *event) gathered {
	g := gathering{source.facts, e.Collectors, e.Filters, e.Sure, source.changes.list()}
	n.gatherings = append(n.gatherings, g)

	answer := gathered{map[string]any{}, map[string]string{}}
	if g.from == nil {
		return answer
	}
	for name, value := range checks.FactValues(g.from) {
		switch about := topicOf(name); {
		case !g.covers(name):
		case slices.Contains(g.changed, about):
			answer.Facts[name] = checks.MaybeValue
		default:
			answer.Facts[name] = value
			if source.changes.opaque != "" && about.isVolatile() {
				answer.Doubts[name] = source.changes.opaque + " leaves that as it is"
			}
		}
	}
	// A package or a service can bring an interface of its own, such as docker0.
	if task := source.changes.lastBroadChange(); task != "" && g.runs("network") {
		answer.Doubts["*"] = task + " leaves that as it is"
	}
	return answer
}

func (g gathering) runs(collector string) bool {
	return len(g.collectors) == 0 || collector == "" || slices.Contains(g.collectors, collector)
}

// covers reports whether the gathering would return a fact that the node has.
func (g gathering) covers(name string) bool {
	return g.runs(checks.FactCollector(name)) && (len(g.filters) == 0 || slices.ContainsFunc(g.filters, func(pattern string) bool {
		pattern = strings.ReplaceAll(pattern, "[!", "[^")
		whole, err := path.Match(pattern, "ansible_"+name)
		bare, _ := path.Match(pattern, name)
		return whole || bare || pattern == "" || err != nil
	}))
}

// The reasons for a fact to be undefined. The walker has the same words.
const (
	mayExist    = ""
	notGathered = "from the run"
	notOnNode   = "from the node"
)

// absence says why a whole fact that no gathering has brought is undefined, if it surely is.
func (n *node) absence(name string) string {
	if strings.HasPrefix(name, "discovered_interpreter") {
		return mayExist
	}
	reason := notGathered
	for _, g := range n.gatherings {
		if !g.covers(name) || name == "packages" || name == "services" {
			continue
		}
		if g.from == nil || slices.Contains(g.changed, topicOf(name)) {
			return mayExist
		}
		if g.from == n.facts && !g.from.Network.Complete && checks.FactCollector(name) == "network" {
			n.ask(demand{check: "ansible_fact", need: Need{"fact", name}})
		}
		if presence := checks.FactPresence(g.from, name); name == facts.FactName(name) && (!presence.Known || presence.Defined) {
			return mayExist
		}
		reason = notOnNode
	}
	return reason
}

// wonder notes what a second look would have to find for a fact's value to be known.
func (n *node) wonder(name string) {
	if name == "service_mgr" && n.facts != nil && !n.facts.Systemd.Running {
		for _, init := range checks.InitPrograms {
			n.ask(program(init, ""))
		}
	}
}

// explain says why a fact, or a key in one, is undefined.
func (n *node) explain(name string) (check, why string) {
	top, _, _ := strings.Cut(name, ".")
	for _, g := range slices.Backward(n.gatherings) {
		if g.from == nil || !g.covers(top) {
			continue
		}
		switch presence := checks.FactPresence(g.from, name); {
		case presence.NoInterface:
			return "net_interface", presence.Why + " here"
		case presence.Known && !presence.Defined:
			return presence.Check, presence.Why + " here"
		case top != facts.FactName(top):
			return "ansible_fact", "Ansible writes _ for the - or : in an interface's name"
		}
		return "ansible_fact", "that is undefined here"
	}
	if top != name {
		return "ansible_fact", "the fact, as it was cached or set, has no such key"
	}
	return "ansible_fact", "no earlier task gathers or sets that"
}
