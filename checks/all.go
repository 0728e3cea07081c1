package checks

import (
	"slices"
	"strings"

	"nodeflight/internal/suggest"
)

// All lists the checks of one node, causes before their effects.
var All = append([]*Check{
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
}, clusterChecks...)

// Catalogue returns every check that has an id.
func Catalogue() []*Check { return slices.Concat(All, fleetCatalogue()) }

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
