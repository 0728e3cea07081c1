package facts

// sources lists every section of Facts with the function that reads it.
var sources = append([]source{
	section("network", readNetwork, func(f *Facts) *Network { return &f.Network }),
	section("systemd", readSystemd, func(f *Facts) *Systemd { return &f.Systemd }),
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
}, clusterSources...)

// Sources returns the name of every section.
func Sources() []Source {
	names := make([]Source, len(sources))
	for i, s := range sources {
		names[i] = s.name
	}
	return names
}
