package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"nodeflight/checks"
	"nodeflight/internal/fleet"
)

// A fleetPage is the text report of a fleet: each finding once, with its hosts.
type fleetPage struct {
	*bufio.Writer
	style   Style
	crowded bool // the last finding had no empty line after it
}

func fleetText(w io.Writer, r *fleet.Report, style Style) error {
	page := &fleetPage{Writer: bufio.NewWriter(w), style: style}
	heading := countOf(len(r.Nodes), "host")
	if r.Profile != "" {
		heading += "  for " + r.Profile
	}
	fmt.Fprintf(page, "%s\n\n", Printable(heading))
	page.predictions(r)

	order := []checks.Status{checks.Fail, checks.Warn, checks.Unknown, checks.Note}
	if style.Verbose {
		order = append(order, checks.Ignored, checks.Pass, checks.Skip)
	}
	for _, status := range order {
		for _, result := range r.Checks {
			switch {
			case result.Status != status:
			case result.ID == checks.FleetUnreachable.ID && result.Blocks(r.Threshold):
				page.unreached(result, r.Nodes)
			default:
				page.finding(result, nil)
			}
		}
		for _, group := range r.Groups {
			if group.Results[0].Status == status {
				page.group(group)
			}
		}
		page.gap()
	}

	fmt.Fprintf(page, "%s: %s", Verdict(r.Verdict, style), hostTally(r))
	for _, ids := range [][]string{r.Failed, r.Warned, r.Unknown} {
		if len(ids) > 0 {
			fmt.Fprintf(page, "    more: nodeflight explain %s", Printable(ids[0]))
			break
		}
	}
	fmt.Fprintln(page)
	return page.Flush()
}

func (p *fleetPage) gap() {
	if p.crowded {
		fmt.Fprintln(p)
	}
	p.crowded = false
}

func (p *fleetPage) finding(r checks.Result, hosts []string) {
	Finding(p, r, p.style)
	Detail(p, "hosts", strings.Join(hosts, "\n"))
	if p.crowded = true; hasDetail(r) || len(hosts) > 0 {
		p.gap()
	}
}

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

func countOf(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func hostTally(r *fleet.Report) string {
	counts := map[string]int{}
	for _, node := range r.Nodes {
		if node.Checked() {
			counts[Verdict(node.Verdict, Style{})]++
		} else {
			counts["not checked"]++
		}
	}
	tally := fmt.Sprintf("%d of %s ready", counts["ready"], countOf(len(r.Nodes), "host"))
	for _, state := range []string{"not ready", "could not tell", "not checked"} {
		if counts[state] > 0 {
			tally += fmt.Sprint(", ", counts[state], " ", state)
		}
	}
	across := 0
	for _, result := range r.Checks {
		if result.Status.Reaches(r.Threshold) {
			across++
		}
	}
	if across > 0 {
		tally += "; " + countOf(across, "finding") + " across the fleet"
	}
	if slices.ContainsFunc(r.Predictions, func(p fleet.Prediction) bool { return p.Certain }) {
		tally += "; the playbook will fail"
	}
	return tally
}
