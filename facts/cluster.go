package facts

import (
	"net/netip"
	"slices"
)

// Cluster holds the sections that matter to a Kubernetes node. All but Cgroups
// are empty unless the query's Sections name them.
type Cluster struct {
	Cgroups      Cgroups      `json:"cgroups"`
	CPULevel     int          `json:"cpu_level"` // the N of x86-64-vN; 0 for another CPU
	Modules      []Module     `json:"modules"`
	KernelConfig KernelConfig `json:"kernel_config"`
	Sysctl       Sysctl       `json:"sysctl"`
	StaleSysctls []SysctlLine `json:"stale_sysctls"`
	Sandbox      Sandbox      `json:"sandbox"`
	Runtime      Runtime      `json:"runtime"`
	Installed    Installed    `json:"installed"`
	Listeners    []Listener   `json:"listeners"`
	Overlaps     Overlaps     `json:"overlaps"`
	Firewalls    []string     `json:"firewalls"` // the active ones, of firewalld and ufw
	PodResolver  PodResolver  `json:"pod_resolver"`
	Probes       []Probe      `json:"probes"`
}

// ClusterQuery names what to look up for them.
type ClusterQuery struct {
	Sections      []Source       `json:"sections"`
	Modules       []string       `json:"modules"`
	KernelOptions []string       `json:"kernel_options"` // without CONFIG_
	SysctlFiles   []string       `json:"sysctl_files"`
	Ports         []string       `json:"ports"` // 6443/tcp
	CIDRs         []netip.Prefix `json:"cidrs"`
	Reach         []string       `json:"reach"` // HOST:PORT
}

var clusterSources = append([]source{
	section("cgroups", readCgroups, func(f *Facts) *Cgroups { return &f.Cgroups }),
}, requestedSources...)

var requestedSources = []source{
	onRequest("kernel_config", readKernelConfig, func(f *Facts) *KernelConfig { return &f.KernelConfig }),
	onRequest("modules", readModules, func(f *Facts) *[]Module { return &f.Modules }),
	onRequest("cpu_level", readCPULevel, func(f *Facts) *int { return &f.CPULevel }),
	onRequest("sysctl", readSysctl, func(f *Facts) *Sysctl { return &f.Sysctl }),
	onRequest("stale_sysctls", readStaleSysctls, func(f *Facts) *[]SysctlLine { return &f.StaleSysctls }),
	onRequest("sandbox", readSandbox, func(f *Facts) *Sandbox { return &f.Sandbox }),
	onRequest("runtime", readRuntime, func(f *Facts) *Runtime { return &f.Runtime }),
	onRequest("installed", readInstalled, func(f *Facts) *Installed { return &f.Installed }),
	onRequest("listeners", readListeners, func(f *Facts) *[]Listener { return &f.Listeners }),
	onRequest("firewalls", readFirewalls, func(f *Facts) *[]string { return &f.Firewalls }),
	onRequest("pod_resolver", readPodResolver, func(f *Facts) *PodResolver { return &f.PodResolver }),
	onRequest("probes", readProbes, func(f *Facts) *[]Probe { return &f.Probes }),
	// The goroutine that is made last runs first, and on a router this one takes longest.
	onRequest("overlaps", readOverlaps, func(f *Facts) *Overlaps { return &f.Overlaps }),
}

// onRequest makes a section that costs nothing unless the query names it.
func onRequest[T any](name Source, read func(*node) (T, error), field func(*Facts) *T) source {
	return section(name, func(n *node) (value T, err error) {
		if slices.Contains(n.query.Sections, name) {
			return read(n)
		}
		return value, nil
	}, field)
}

// Omits reports whether a section is read only on request, and this query does not ask for it.
func (q *ClusterQuery) Omits(name Source) bool {
	return !slices.Contains(q.Sections, name) && slices.ContainsFunc(requestedSources, func(s source) bool { return s.name == name })
}
