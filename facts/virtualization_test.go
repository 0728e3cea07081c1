package facts

import "testing"

func TestVirtualization(t *testing.T) {
	const (
		vendor  = "sys/class/dmi/id/sys_vendor"
		product = "sys/class/dmi/id/product_name"
		clocks  = "sys/devices/system/clocksource/clocksource0/available_clocksource"
	)
	for name, c := range map[string]struct {
		files       files
		kind, which string
	}{
		"server":          {files{vendor: "Dell Inc.\n", "proc/cpuinfo": "flags\t: fpu vmx\n"}, Metal, "none"},
		"Surface":         {files{vendor: "Microsoft Corporation\n", product: "Surface Pro\n"}, Metal, "none"},
		"EC2 metal":       {files{vendor: "Amazon EC2\n", product: "m5.metal\n"}, Metal, "none"},
		"Xen dom0":        {files{"sys/hypervisor/type": "xen\n", "proc/xen/capabilities": "control_d\n"}, Metal, "none"},
		"dom0, no xenfs":  {files{"sys/hypervisor/type": "xen\n", "sys/hypervisor/properties/features": "000028f0\n"}, Metal, "none"},
		"KubeVirt":        {files{vendor: "KubeVirt\n"}, VM, "kvm"},
		"LXC host":        {files{"proc/self/mountinfo": "30 1 0:9 / /var/lib/lxcfs rw - fuse.lxcfs lxcfs rw\n"}, Metal, "none"},
		"Proxmox VM":      {files{vendor: "QEMU\n", clocks: "kvm-clock tsc\n"}, VM, "kvm"},
		"emulated":        {files{vendor: "QEMU\n", clocks: "tsc hpet\n"}, VM, "qemu"},
		"EC2":             {files{vendor: "Amazon EC2\n", product: "m7g.large\n"}, VM, "kvm"},
		"VMware":          {files{vendor: "VMware, Inc.\n"}, VM, "vmware"},
		"VirtualBox":      {files{vendor: "innotek GmbH\n", product: "VirtualBox\n", clocks: "kvm-clock\n"}, VM, "virtualbox"},
		"Hyper-V":         {files{vendor: "Microsoft Corporation\n", product: "Virtual Machine\n"}, VM, "hyperv"},
		"Xen guest":       {files{"sys/hypervisor/type": "xen\n"}, VM, "xen"},
		"unnamed":         {files{"proc/cpuinfo": "processor: 0\nflags\t: fpu hypervisor\n"}, VM, "other"},
		"LXC":             {files{"proc/1/environ": "TERM=linux\x00container=lxc\x00", vendor: "QEMU\n"}, Container, "lxc"},
		"LXC, other user": {files{"run/systemd/container": "lxc\n"}, Container, "lxc"},
		"lxc-execute":     {files{"proc/self/mountinfo": "30 1 0:9 /proc/uptime /proc/uptime rw - fuse.lxcfs lxcfs rw\n"}, Container, "lxc"},
		"Docker":          {files{".dockerenv": ""}, Container, "docker"},
		"Podman":          {files{"run/.containerenv": "", "proc/1/environ": "container=oci\x00"}, Container, "podman"},
		"WSL":             {files{"proc/sys/kernel/osrelease": "5.15.153.1-microsoft-standard-WSL2\n"}, Container, "wsl"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, named := c.files["proc/sys/kernel/osrelease"]; !named {
				c.files["proc/sys/kernel/osrelease"] = "6.1.0\n"
			}
			same(t, readFrom(t, readVirtualization, c.files, Query{}), Virtualization{c.kind, c.which})
		})
	}
}
