// Package facts reads a node's state from the kernel and from system files.
// It knows no check, starts no process and changes nothing.
package facts

import "time"

// Facts is all that was read from one node. Its JSON form is public: playbooks
// read it as ansible_local.nodeflight, and saved reports are judged again from it.
type Facts struct {
	CollectedAt time.Time `json:"collected_at"`
	BootID      string    `json:"boot_id"`
	UID         int       `json:"uid"`

	Host           Host            `json:"host"`
	OS             OS              `json:"os"`
	Virtualization Virtualization  `json:"virtualization"`
	Network        Network         `json:"network"`
	SELinux        SELinux         `json:"selinux"`
	AppArmor       AppArmor        `json:"apparmor"`
	Proxmox        Proxmox         `json:"proxmox"`
	CPU            CPU             `json:"cpu"`
	Memory         Memory          `json:"memory"`
	Disks          []Disk          `json:"disks"`
	Systemd        Systemd         `json:"systemd"`
	Commands       []Command       `json:"commands"`
	Resolver       Resolver        `json:"resolver"`
	Hosts          Hosts           `json:"hosts"`
	Python         Python          `json:"python"`
	Login          Login           `json:"login"`
	FactFiles      []FactFile      `json:"flawed_fact_files"`
	ImmutableFiles []string        `json:"immutable_files"`
	RemoteMounts   RemoteMounts    `json:"remote_mounts"`
	PackageManager PackageManager  `json:"package_manager"`
	PackageSources []PackageSource `json:"package_sources"`
	CloudInit      CloudInit       `json:"cloud_init"`
	Boot           Boot            `json:"boot"`
	Clock          Clock           `json:"clock"`
	Cgroups        Cgroups         `json:"cgroups"`

	// These are read only when the query's Sections name them.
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

	Query      Query `json:"query"`
	Unreadable []Gap `json:"unreadable"`
}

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
