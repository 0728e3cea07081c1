package checks

import (
	"net/netip"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"nodeflight/facts"
)

// healthy is a plain Debian VM, asked by root.
func healthy() *facts.Facts {
	f := facts.Blank()
	f.Host = facts.Host{Name: "node1", Kernel: "6.1.0-18-amd64", Arch: "x86_64", MachineID: "0123456789abcdef0123456789abcdef"}
	f.OS = facts.OS{ID: "debian", Name: "Debian GNU/Linux", Version: "12", Codename: "bookworm", Family: facts.Debian}
	f.Virtualization = facts.Virtualization{Kind: facts.VM, Type: "kvm"}
	f.Network = facts.Network{
		DefaultIPv4: facts.DefaultRoute{Present: true, Address: "192.0.2.10", Interface: "eth0", Gateway: "192.0.2.1"},
		DefaultIPv6: facts.DefaultRoute{Problem: facts.NoRoute},
		Primary:     facts.Primary{Address: "192.0.2.10", Interface: "eth0"},
		Interfaces: []facts.Interface{{
			Name: "eth0", Kind: "device", MAC: "52:54:00:00:00:01", MTU: 1500, Up: true, Carrier: true,
			Addresses: []netip.Prefix{netip.MustParsePrefix("192.0.2.10/24")},
		}},
		InterfaceCount: 1,
		Complete:       true,
	}
	f.SELinux = facts.SELinux{Status: facts.Disabled, Mode: facts.Disabled, Library: true}
	f.AppArmor = facts.AppArmor{Enabled: true, Confinement: facts.Unconfined}
	f.CPU = facts.CPU{Count: 4}
	f.Memory = facts.Memory{TotalMB: 4096, AvailableMB: 3000}
	f.Systemd = facts.Systemd{Running: true, State: "running"}
	f.Commands = []facts.Command{{Name: "ip", Path: "/usr/sbin/ip"}, {Name: "sudo", Path: "/usr/bin/sudo"}, {Name: "su", Path: "/usr/bin/su"}, {Name: "doas"}}
	f.Resolver = facts.Resolver{State: "present", Nameservers: []string{"192.0.2.1"}, Keywords: []string{"nameserver"}}
	f.CollectedAt = time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)
	f.Clock = facts.Clock{Sync: "yes"}
	f.Hosts = facts.Hosts{HasName: true, HasLocalhost: true, Services: []string{"files", "dns"}}
	f.Python = facts.Python{Interpreters: []facts.Interpreter{python("/usr/bin/python3", "3.11")}, Bindings: "apt", BindingsInstalled: true}
	f.CloudInit = facts.CloudInit{State: "absent"}
	root := facts.Disk{Mount: "/", Type: "ext4", SizeKB: 40 << 20, FreeKB: 30 << 20, UserFreeKB: 28 << 20, Inodes: 2_000_000, FreeInodes: 1_900_000}
	for _, root.Path = range []string{"/", "/etc", "/usr", "/usr/local", "/var", "/var/lib", "/opt", "/tmp", "/boot"} {
		f.Disks = append(f.Disks, root)
	}
	f.Login = facts.Login{User: "root", Exists: true, Root: true, Home: "/root", Nearest: "/root", IsFolder: true, Writable: true, Disk: root}
	return f
}

func python(path, version string) facts.Interpreter {
	return facts.Interpreter{Path: path, Version: version, Library: "/usr/lib/python" + version}
}

// A scene is one change to the healthy node, and what a check must say of it.
type scene struct {
	change  func(*facts.Facts)
	require string // KEY=VALUE words
	needs   Needs
	want    Status
	says    string // part of the message
	fix     string // part of the fix
	// turnsOn is a section without which another answer is the right one.
	turnsOn facts.Source
}

// play runs the scenes, and each again with every section unreadable in turn. That may make
// neither a pass nor an alarm, and a finding is unknown without a section that the check Reads.
func play(t *testing.T, check *Check, scenes map[string]scene) {
	t.Helper()
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			f, needs := healthy(), s.needs
			if s.change != nil {
				s.change(f)
			}
			requireAll(t, &needs, s.require)
			got := Run(f, &needs).Get(check.ID)
			if got.Status != s.want || !strings.Contains(got.Message, s.says) || !strings.Contains(got.Fix, s.fix) {
				t.Fatalf("got %s %q with fix %q\nwant %s %q with fix %q", got.Status, got.Message, got.Fix, s.want, s.says, s.fix)
			}
			if got.Status.Reaches(Warn) && got.Fix == "" {
				t.Error("a finding without a fix")
			}
			if got.Fix != "" {
				if out, err := exec.Command("sh", "-n", "-c", got.Fix).CombinedOutput(); err != nil {
					t.Errorf("the fix is not shell: %s\n%s", got.Fix, out)
				}
			}
			for _, source := range facts.Sources() {
				blind := Run(without(f, source), &needs).Get(check.ID)
				switch {
				case source == s.turnsOn:
				case got.Status.IsFinding() && slices.Contains(check.Reads, source) && (blind.Status != Unknown || blind.Message != "denied"),
					got.Status.Reaches(Warn) && blind.Status == Pass, blind.Status.Reaches(Warn) && !got.Status.Reaches(Warn):
					t.Errorf("without %s: got %s %q", source, blind.Status, blind.Message)
				}
			}
		})
	}
}

// without returns the facts as they would be if one section could not be read.
func without(f *facts.Facts, source facts.Source) *facts.Facts {
	blind := *f
	blind.Unreadable = append([]facts.Gap{{Source: source, Reason: "denied"}}, f.Unreadable...)
	for field, value := range reflect.ValueOf(&blind).Elem().Fields() {
		if field.Tag.Get("json") == string(source) {
			value.Set(reflect.ValueOf(*facts.Blank()).FieldByIndex(field.Index))
		}
	}
	return &blind
}

func almaLinux(f *facts.Facts) {
	f.OS = facts.OS{ID: "almalinux", Name: "AlmaLinux", Version: "10.0", Family: facts.RedHat}
}
