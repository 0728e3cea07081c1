package facts

import "slices"

// sources lists every section of Facts with the function that reads it. The slowest come first.
var sources = []source{
	section("network", readNetwork, func(f *Facts) *Network { return &f.Network }),
	section("systemd", readSystemd, func(f *Facts) *Systemd { return &f.Systemd }),
	onRequest("overlaps", readOverlaps, func(f *Facts) *Overlaps { return &f.Overlaps }),
	onRequest("kernel_config", readKernelConfig, func(f *Facts) *KernelConfig { return &f.KernelConfig }),
	section("boot_id", readBootID, func(f *Facts) *string { return &f.BootID }),
	section("host", readHost, func(f *Facts) *Host { return &f.Host }),
	section("os", readOS, func(f *Facts) *OS { return &f.OS }),
	section("virtualization", readVirtualization, func(f *Facts) *Virtualization { return &f.Virtualization }),
	section("selinux", readSELinux, func(f *Facts) *SELinux { return &f.SELinux }),
	section("apparmor", readAppArmor, func(f *Facts) *AppArmor { return &f.AppArmor }),
	section("proxmox", readProxmox, func(f *Facts) *Proxmox { return &f.Proxmox }),
	section("cpu", readCPU, func(f *Facts) *CPU { return &f.CPU }),
	section("memory", readMemory, func(f *Facts) *Memory { return &f.Memory }),
	section("disks", readDisks, func(f *Facts) *[]Disk { return &f.Disks }),
	section("commands", readCommands, func(f *Facts) *[]Command { return &f.Commands }),
	section("resolver", readResolver, func(f *Facts) *Resolver { return &f.Resolver }),
	section("hosts", readHosts, func(f *Facts) *Hosts { return &f.Hosts }),
	section("python", readPython, func(f *Facts) *Python { return &f.Python }),
	section("login", readLogin, func(f *Facts) *Login { return &f.Login }),
	section("flawed_fact_files", readFactFiles, func(f *Facts) *[]FactFile { return &f.FactFiles }),
	section("immutable_files", readImmutableFiles, func(f *Facts) *[]string { return &f.ImmutableFiles }),
	section("remote_mounts", readRemoteMounts, func(f *Facts) *RemoteMounts { return &f.RemoteMounts }),
	section("package_manager", readPackageManager, func(f *Facts) *PackageManager { return &f.PackageManager }),
	section("package_sources", readPackageSources, func(f *Facts) *[]PackageSource { return &f.PackageSources }),
	section("cloud_init", readCloudInit, func(f *Facts) *CloudInit { return &f.CloudInit }),
	section("boot", readBoot, func(f *Facts) *Boot { return &f.Boot }),
	section("clock", readClock, func(f *Facts) *Clock { return &f.Clock }),
	section("cgroups", readCgroups, func(f *Facts) *Cgroups { return &f.Cgroups }),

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
}

// Sources returns the name of every section.
func Sources() []Source {
	names := make([]Source, len(sources))
	for i, s := range sources {
		names[i] = s.name
	}
	return names
}

// Omits reports whether a section is read only on request, and this query does not ask for it.
func (q *Query) Omits(name Source) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return s.name == name && s.omittedBy(q) })
}
