//go:build e2e

package node

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"nodeflight/test/lab"
)

var (
	//go:embed testdata/deny.py
	denyScript string
	//go:embed testdata/swallow.py
	swallowScript string
)

// A fault is survived if the process is gone soon, leaves a valid report, and raises no false alarm.
type fault struct {
	setup, prefix, args string
	unread              string // checks that must not pass
	ready               bool   // the fault must make no difference
}

func survive(t *testing.T, faults map[string]fault) {
	for name, f := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The pipe stays open as long as any thread of the process lives. The limit
			// is wide for a loaded machine; make bench prints the real time.
			script := fmt.Sprintf("(%s /run/bin/nodeflight --format json %s &) | timeout 20 cat", f.prefix, f.args)
			out := lab.Node{Setup: f.setup, Files: map[string]string{"deny.py": denyScript, "swallow.py": swallowScript}}.Run(t, script)
			r := lab.Decode[lab.Report](t, out)
			if out.Code != 0 {
				t.Error("the process did not end")
			}
			for _, id := range r.Failed {
				t.Errorf("a false alarm: %s: %+v", id, r.Checks[id])
			}
			for id := range strings.FieldsSeq(f.unread) {
				if r.Checks[id].Status != "unknown" {
					t.Errorf("%s was not read, but is %+v", id, r.Checks[id])
				}
			}
			if f.ready && !r.OK {
				t.Errorf("not ready: %v %+v", r.Unknown, r.Unreadable)
			}
		})
	}
}

func TestDeadMounts(t *testing.T) {
	t.Parallel()
	faults := map[string]fault{}
	for place, unread := range map[string]string{
		"/mnt/share": "", "/opt": "disk_space disk_inodes", "/root": "tmp_writable", "/usr/local/bin": "",
		"/var/lib": "disk_readonly pkg_lock pkg_interrupted", "/etc/ansible": "facts_dir", "/etc/apt": "pkg_sources", "/tmp": "tmp_noexec",
	} {
		for kind, more := range map[string]string{"silent": "", "swallowing": "python3 -IS swallow.py"} {
			for _, args := range []string{"", "--probe --ignore probe_gateway,probe_dns"} {
				faults[kind+" "+place+" "+args] = fault{setup: silentMount + "silent " + place + "; " + more, args: args, unread: unread, ready: unread == ""}
			}
		}
	}
	faults["behind a link"] = fault{
		setup:  silentMount + "ln -sf /mnt/nas/hosts /etc/hosts; silent /mnt/nas; python3 swallow.py",
		prefix: "PATH=/mnt/nas/bin", unread: "host_name_resolves",
	}
	survive(t, faults)
}

func TestADeadMountOverTheConfig(t *testing.T) {
	t.Parallel()
	node := lab.Node{Setup: silentMount + "silent /etc/nodeflight; python3 swallow.py", Files: map[string]string{"swallow.py": swallowScript}}
	r := lab.Decode[lab.Report](t, node.Run(t, "ln -s /run/bin/nodeflight a.fact; (./a.fact &) | timeout 20 cat"))
	if r.OK || !strings.Contains(r.Error, "/etc/nodeflight is a mount of type fuse.sshfs") {
		t.Errorf("ok: %v, error: %q", r.OK, r.Error)
	}
}

func TestProbeEntersMountsThatAnswer(t *testing.T) {
	t.Parallel()
	survive(t, map[string]fault{
		"home": {setup: "mkdir /srv/home; mount -t tmpfs tmpfs /root; bindfs /srv/home /root", args: "--probe --ignore probe_gateway,probe_dns", ready: true},
	})
}

func TestHostileSurroundings(t *testing.T) {
	t.Parallel()
	var sinceLinux310 []string // amd64 numbers its calls in the order of their birth
	for number := 314; number < 500; number++ {
		sinceLinux310 = append(sinceLinux310, strconv.Itoa(number))
	}
	const (
		socketCall = "41"
		asOps      = "setpriv --reuid ops --regid ops --clear-groups"
		churn      = `(while :; do for i in $(seq 50); do echo "link add v$i up type veth peer name p$i"; echo "address add 10.9.$i.1/24 dev v$i"; done
for i in $(seq 50); do echo "link set v$i group 7"; done; echo "link del group 7"; done | ip -force -batch -) >/dev/null 2>&1 &`
	)
	survive(t, map[string]fault{
		"no /proc":          {setup: "umount -l /proc", unread: "lxc_apparmor_profile"},
		"no /sys":           {setup: "umount -l /sys", unread: "selinux_mode_key lxc_apparmor_profile"},
		"hidepid":           {setup: addOps + "mount -o remount,hidepid=2 /proc", prefix: asOps, ready: true},
		"netlink denied":    {prefix: "python3 deny.py EACCES " + socketCall, unread: "net_default_route net_carrier"},
		"no capabilities":   {prefix: "setpriv --bounding-set -all --inh-caps -all", ready: true},
		"no passwd entry":   {prefix: "env -i /usr/bin/setpriv --reuid 54321 --regid 54321 --clear-groups", unread: "tmp_writable"},
		"empty environment": {prefix: "env -i", ready: true},
		"HOST_PROC":         {prefix: "HOST_PROC=/nowhere HOST_SYS=/nowhere", args: "--require memory=128M", ready: true},
		"few descriptors":   {prefix: "prlimit --nofile=8"},
		"Linux 3.10":        {prefix: "python3 deny.py ENOSYS " + strings.Join(sinceLinux310, ","), ready: true},
		"churn":             {setup: churn + "\nsleep 0.3", args: "--require interface=eth0 --require address=192.0.2.10"},
		"closed input":      {prefix: "<&-", ready: true},
	})
}

func TestAClosedPipeEndsItQuietly(t *testing.T) {
	t.Parallel()
	out := lab.Node{}.Run(t, `python3 -c 'import os; r, w = os.pipe(); os.close(r); os.dup2(w, 1); os.execvp("nodeflight", ["nodeflight"])'`)
	if out.Code != 141 || out.Stderr != "" {
		t.Errorf("exit %d: %s", out.Code, out.Stderr)
	}
}

func TestStrangeFiles(t *testing.T) {
	t.Parallel()
	// Each file, and a check that must not pass while it cannot be read.
	readers := map[string]string{
		"/etc/hosts": "host_name_resolves", "/etc/nsswitch.conf": "host_name_resolves", "/etc/resolv.conf": "dns_nameserver",
		"/etc/machine-id": "host_machine_id", "/etc/selinux/config": "selinux_config", "/etc/apt/sources.list": "pkg_sources",
		"/etc/yum.repos.d/a.repo": "pkg_sources", "/etc/ansible/facts.d/a.fact": "facts_dir", "/run/cloud-init/status.json": "boot_cloud_init",
		"/var/lib/dpkg/lock": "pkg_lock", "/run/yum.pid": "pkg_lock", "/etc/pve/lxc/101.conf": "proxmox_lxc_config",
		"/etc/os-release": "os_supported", "/etc/sysctl.conf": "sysctl_stale_key", "/etc/passwd": "tmp_writable",
		"/etc/fstab": "", "/etc/pip.conf": "", "/run/systemd/container": "lxc_apparmor_profile", "/run/reboot-required.pkgs": "",
	}
	kinds := map[string]string{
		"fifo": `mkfifo "$f"`, "folder": `mkdir "$f"`, "loop": `ln -s "$f" "$f"`, "zero": `ln -s /dev/zero "$f"`,
		"huge": `truncate -s 8G "$f"`, "binary": `head -c 5000 /usr/bin/tar | tr '\0' '\377' >"$f"`,
	}
	for kind, spoil := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var script strings.Builder
			for file := range readers {
				fmt.Fprintf(&script, `f=%s; mkdir -p "${f%%/*}"; mv "$f" /run/kept 2>/dev/null; %s
timeout 20 nodeflight facts --profile kubespray --require ct=101 --require user=root >"${f//\//_}"; rm -r "$f"; mv /run/kept "$f" 2>/dev/null
`, file, spoil)
			}
			share := t.TempDir()
			lab.Node{Share: share, Setup: "touch /run/reboot-required"}.Run(t, script.String())
			for file, id := range readers {
				printed, _ := os.ReadFile(filepath.Join(share, strings.ReplaceAll(file, "/", "_")))
				r := lab.Decode[lab.Report](t, lab.Output{Stdout: string(printed), Stderr: file})
				if status := r.Checks[id].Status; kind != "binary" && status == "pass" {
					t.Errorf("%s: %s passes", file, id)
				}
			}
		})
	}
}
