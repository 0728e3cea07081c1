package fleet

import (
	"slices"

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
