package checks

import (
	"slices"
	"strings"
	"sync"

	"nodeflight/internal/suggest"
)

// All lists the checks of one node, causes before their effects.
var All = []*Check{
	// What any playbook needs.
	&netIPBinary,
	&netDefaultRoute,
	&netCarrier,
	&netDefaultAmbiguous,
	&netInterface,
	&netAddress,
	&selinuxModeKey,
	&selinuxConfig,
	&lxcAppArmorProfile,
	&proxmoxLXCConfig,
	&pythonMissing,
	&pythonVersion,
	&pythonIncomplete,
	&pythonPackageBindings,
	&pythonExternallyManaged,
	&diskReadOnly,
	&diskSpace,
	&diskInodes,
	&tmpWritable,
	&tmpNoExec,
	&becomeTool,
	&factsDir,
	&fileImmutable,
	&mountStale,
	&pkgLock,
	&pkgInterrupted,
	&pkgSources,
	&bootCloudInit,
	&bootSystemd,
	&bootUnits,
	&bootRebootRequired,
	&clockWrong,
	&clockSync,
	&dnsResolvConf,
	&dnsNameserver,
	&hostNameResolves,
	&hostMachineID,
	&commandMissing,
	&ansibleFact,

	// What a cluster needs.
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
	&dnsKubeletFile,
	&dnsLoop,
	&dnsTooMany,
	&hostName,
	&probeGateway,
	&probeDNS,
	&probeTCP,
}

// Catalogue returns every check that has an id.
var Catalogue = sync.OnceValue(func() []*Check { return slices.Concat(All, fleetCatalogue()) })

// Find ignores letter case, and suggests the nearest id for an unknown one.
func Find(id string) (*Check, error) {
	wanted := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(id)), "-", "_")
	catalogue := Catalogue()
	if i := slices.IndexFunc(catalogue, func(c *Check) bool { return c.ID == wanted }); i >= 0 {
		return catalogue[i], nil
	}
	ids := make([]string, len(catalogue))
	for i, check := range catalogue {
		ids[i] = check.ID
	}
	return nil, suggest.Unknown("check", id, ids)
}
