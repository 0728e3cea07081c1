package checks

import (
	"fmt"
	"slices"
	"strings"

	"nodeflight/facts"
)

// clusterChecks are what a Kubernetes node needs, causes before their effects.
var clusterChecks = onRequest(
	&cpuCount,
	&cpuLevel,
	&memoryTotal,
	&swapEnabled,
	&osSupported,
	&kernelVersion,
	&kernelConfig,
	&kernelModules,
	&cgroupVersion,
	&cgroupControllers,
	&lxcUnprivileged,
	&lxcCapabilities,
	&devKmsg,
	&mountSharedRoot,
	&selinuxEnforcing,
	&apparmorParser,
	&containerRuntime,
	&sysctlReadOnly,
	&netIPv6,
	&sysctlStaleKey,
	&sysctlInotify,
	&netForwarding,
	&clusterLeftovers,
	&netPort,
	&netCIDROverlap,
	&netMTU,
	&netFirewall,
	&dnsLoop,
	&dnsTooMany,
	&hostName,
	&probeGateway,
	&probeDNS,
	&probeTCP,
)

// onRequest makes checks that run, and have their sections read, only when they are needed.
// A report that was saved without such a section cannot answer them.
func onRequest(checks ...*Check) []*Check {
	for _, check := range checks {
		run, needed := check.Run, check.Needed
		check.Plain = Skip
		check.Run = func(f *facts.Facts, needs *Needs) Result {
			if i := slices.IndexFunc(check.Reads, f.Query.Omits); i >= 0 {
				return notRecorded(string(check.Reads[i]))
			}
			return run(f, needs)
		}
		if needed != nil { // a profile can state a value, and still only warn of it
			check.Needed = func(n *Needs) bool { return needed(n) && !slices.Contains(n.Warn, check.ID) }
		}
	}
	return checks
}

func (n *Needs) addClusterQuery(query *facts.Query) {
	query.Modules, query.SysctlFiles, query.Ports, query.CIDRs, query.Reach = n.Modules, n.SysctlFiles, n.Ports, n.CIDRs, n.Reach
	for _, options := range n.KernelOptions {
		query.KernelOptions = append(query.KernelOptions, strings.Split(options, "|")...)
	}
	for _, check := range clusterChecks {
		for _, source := range check.Reads {
			if check.Level(n) != Skip && query.Omits(source) {
				query.Sections = append(query.Sections, source)
			}
		}
	}
	if n.Installer != "" {
		add(&query.Sections, "installed")
	}
	if apparmorParser.Level(n) != Skip {
		query.Commands = slices.Concat(query.Commands, []string{"apparmor_parser"})
	}
}

// unasked returns the result where there is nothing to judge: no item is wanted, or a saved report was not asked about one.
func unasked[T comparable](what string, wanted, asked []T) (r Result, found bool) {
	if len(wanted) == 0 {
		return Skipped("no %s is required", what), true
	}
	for _, item := range wanted {
		if !slices.Contains(asked, item) {
			return notRecorded(fmt.Sprint("the ", what, " ", item)), true
		}
	}
	return r, false
}

// mended lowers a finding to a note on a node where the playbook sees to it.
func (r Result) mended(here bool) Result {
	if here {
		r.Status, r.Message = Note, r.Message+"; the playbook repairs this"
	}
	return r
}
