package facts

import (
	"net/netip"
	"slices"
)

// Query names what to look up beyond the facts that every node reports.
type Query struct {
	Sections      []Source       `json:"sections"` // of those that are read only on request
	Modules       []string       `json:"modules"`
	KernelOptions []string       `json:"kernel_options"` // without CONFIG_
	SysctlFiles   []string       `json:"sysctl_files"`
	Ports         []string       `json:"ports"` // 6443/tcp
	CIDRs         []netip.Prefix `json:"cidrs"`
	Reach         []string       `json:"reach"` // HOST:PORT
	Interfaces    []string       `json:"interfaces"`
	Addresses     []string       `json:"addresses"`
	Commands      []string       `json:"commands"`
	Containers    []int          `json:"containers"`
	Paths         []string       `json:"paths"` // folders whose free space matters
	User          string         `json:"user"`  // whom Ansible logs in as; empty for the caller
	Probe         bool           `json:"probe"` // allows packets, and a child process for remote mounts
}

// Omits reports whether a section is read only on request, and this query does not ask for it.
func (q *Query) Omits(name Source) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return s.name == name && s.omittedBy(q) })
}
