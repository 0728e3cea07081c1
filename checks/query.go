package checks

import (
	"slices"
	"strings"

	"nodeflight/facts"
)

// Query returns what must be looked up to judge a node by these needs.
func (n *Needs) Query() facts.Query {
	query := facts.Query{
		Interfaces:  slices.Concat(n.Interfaces, interfacesIn(n.Facts)),
		Addresses:   n.Addresses,
		Commands:    n.Commands,
		Containers:  n.Containers,
		Modules:     n.Modules,
		SysctlFiles: n.SysctlFiles,
		Ports:       n.Ports,
		CIDRs:       n.CIDRs,
		Reach:       n.Reach,
		User:        n.User,
		Probe:       n.Probe,
	}
	for _, disk := range n.Disks {
		query.Paths = append(query.Paths, disk.Path)
	}
	for _, options := range n.KernelOptions {
		query.KernelOptions = append(query.KernelOptions, strings.Split(options, "|")...)
	}
	if apparmorParser.Level(n) != Skip {
		query.Commands = slices.Concat(query.Commands, []string{"apparmor_parser"})
	}

	for _, check := range All {
		for _, source := range check.Reads {
			if query.Omits(source) && check.Level(n) != Skip {
				query.Sections = append(query.Sections, source)
			}
		}
	}
	if n.Installer != "" {
		add(&query.Sections, "installed")
	}
	return query
}
