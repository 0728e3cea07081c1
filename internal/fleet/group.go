package fleet

import (
	"fmt"
	"slices"
	"strings"

	"nodeflight/checks"
)

// A Group is the hosts on which one check has one status, a finding or unknown.
type Group struct {
	Hosts   []string
	Results []*checks.Result // one for each host
	Blocks  bool             // it keeps some host from being ready
}

// groupFindings returns the groups with the most hosts first.
func groupFindings(nodes []*Node) (groups []*Group) {
	type key struct {
		id     string
		status checks.Status
	}
	index := map[key]*Group{}
	for _, node := range nodes {
		for i := range node.Results {
			result := &node.Results[i]
			if !isRemarkable(*result) {
				continue
			}
			group := index[key{result.ID, result.Status}]
			if group == nil {
				group = &Group{}
				index[key{result.ID, result.Status}], groups = group, append(groups, group)
			}
			group.Hosts, group.Results = append(group.Hosts, node.Name), append(group.Results, result)
			group.Blocks = group.Blocks || result.Blocks(node.Threshold)
		}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return len(b.Hosts) - len(a.Hosts) })
	return groups
}

// GroupPredictions merges those that differ only in their host, and puts the certain ones first.
// Host then names all the hosts.
func GroupPredictions(predictions []Prediction) []Prediction {
	var certain, possible []Prediction
	hosts := map[Prediction][]string{}
	for _, p := range predictions {
		host := p.Host
		p.Host = ""
		switch hosts[p] = append(hosts[p], host); {
		case len(hosts[p]) > 1:
		case p.Certain:
			certain = append(certain, p)
		default:
			possible = append(possible, p)
		}
	}
	merged := slices.Concat(certain, possible)
	for i, p := range merged {
		merged[i].Host = checks.Abridge(hosts[p], ", ")
	}
	return merged
}

// Headline says who fails where.
func (p Prediction) Headline() string {
	verb := "may"
	if p.Certain {
		verb = "will"
	}
	return fmt.Sprintf(`%s %s fail at %s:%d "%s"`, p.Host, verb, p.File, p.Line, p.Task)
}

// Reason is the message, with the id of its check.
func (p Prediction) Reason() string {
	if id := " (" + p.Check + ")"; p.Check != "" && !strings.HasSuffix(p.Message, id) {
		return p.Message + id
	}
	return p.Message
}
