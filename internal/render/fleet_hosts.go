package render

import (
	"fmt"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// group prints the first host's result, and below it what the others say.
func (p *fleetPage) group(g *fleet.Group) {
	first := *g.Results[0]
	if len(g.Hosts) == 1 {
		first.Message = g.Hosts[0] + ": " + first.Message
		p.finding(first, nil)
		return
	}
	first.Message = countOf(len(g.Hosts), "host") + ": " + first.Message
	p.finding(first, p.variants(g.Hosts, func(i int) string { return g.Results[i].Message }))
}

// variants returns a line of hosts for each different message, or only the hosts if all say the same.
func (p *fleetPage) variants(hosts []string, message func(int) string) []string {
	var messages []string
	byMessage := map[string][]string{}
	for i, host := range hosts {
		m := message(i)
		if byMessage[m] = append(byMessage[m], host); len(byMessage[m]) == 1 {
			messages = append(messages, m)
		}
	}
	if len(messages) == 1 {
		return []string{p.names(hosts)}
	}
	const room = 4
	var lines, rest []string
	for i, m := range messages {
		if i < room || p.style.Verbose {
			lines = append(lines, p.names(byMessage[m])+": "+Printable(m))
		} else {
			rest = append(rest, byMessage[m]...)
		}
	}
	if len(rest) > 0 {
		lines = append(lines, p.names(rest)+" (--verbose shows each)")
	}
	return lines
}

func (p *fleetPage) names(hosts []string) string {
	if p.style.Verbose {
		return Printable(strings.Join(hosts, ", "))
	}
	return Printable(checks.Abridge(hosts, ", "))
}

// unreached prints fleet_unreachable once for each cause.
func (p *fleetPage) unreached(r checks.Result, nodes []*fleet.Node) {
	var causes []checks.Cause
	hosts, details := map[checks.Cause][]string{}, map[checks.Cause][]string{}
	for _, node := range nodes {
		if cause := node.Unreached.Cause; !node.Checked() {
			if hosts[cause] = append(hosts[cause], node.Name); len(hosts[cause]) == 1 {
				causes = append(causes, cause)
			}
			details[cause] = append(details[cause], node.Unreached.Detail)
		}
	}
	for _, cause := range causes {
		meaning, fix := cause.Explain()
		who, lines := hosts[cause][0], []string(nil)
		if len(hosts[cause]) > 1 {
			who, lines = countOf(len(hosts[cause]), "host"), p.variants(hosts[cause], func(i int) string { return details[cause][i] })
		}
		p.gap()
		Finding(p, checks.Result{ID: r.ID, Status: r.Status, Message: who + " not checked: " + meaning}, p.style)
		if Detail(p, "hosts", strings.Join(lines, "\n")); len(lines) <= 1 {
			Detail(p, "cause", Printable(details[cause][0]))
		}
		Detail(p, "fix", fix)
		fmt.Fprintln(p)
	}
}
