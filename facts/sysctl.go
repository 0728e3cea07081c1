package facts

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Sysctl is the kernel settings that a cluster depends on.
type Sysctl struct {
	ReadOnlyMount    string `json:"read_only_mount"` // the mount that keeps root from writing them, if any
	IPv4Forwarding   bool   `json:"ipv4_forwarding"`
	IPv6Forwarding   bool   `json:"ipv6_forwarding"`
	IPv6             string `json:"ipv6"` // enabled, Disabled (by a sysctl) or IPv6Absent
	InotifyInstances int    `json:"inotify_instances"`
	InotifyWatches   int    `json:"inotify_watches"`
}

// IPv6Absent is a kernel that was built or booted without IPv6, and so has none of its keys.
const IPv6Absent = "absent"

const procSys = "/proc/sys/"

func readSysctl(n *node) (Sysctl, error) {
	number := func(key string) int {
		value, _ := strconv.Atoi(n.text(procSys + key))
		return value
	}
	s := Sysctl{
		IPv4Forwarding:   number("net/ipv4/ip_forward") != 0,
		IPv6Forwarding:   number("net/ipv6/conf/default/forwarding") != 0,
		InotifyInstances: number("fs/inotify/max_user_instances"),
		InotifyWatches:   number("fs/inotify/max_user_watches"),
	}
	switch n.text(procSys + "net/ipv6/conf/default/disable_ipv6") {
	case "":
		s.IPv6 = IPv6Absent
	case "0":
		s.IPv6 = "enabled"
	default:
		s.IPv6 = Disabled
	}
	// LXC's proc:mixed leaves net writable, but kubelet writes to the other two.
	for _, folder := range []string{"kernel", "vm", "net/ipv4"} {
		e, err := n.stat(procSys + folder)
		if err != nil {
			return s, err
		}
		if e.mount.has("ro") {
			s.ReadOnlyMount = clip(e.mount.Mountpoint)
		}
	}
	return s, n.mounts().err
}

// SysctlLine is a line that sets a key.
type SysctlLine struct {
	File string `json:"file"` // with links resolved
	Line int    `json:"line"`
	Key  string `json:"key"`
}

const maxStaleSysctls = 20

// readStaleSysctls returns the lines of the query's files that name a key which this kernel lacks.
func readStaleSysctls(n *node) (stale []SysctlLine, err error) {
	if _, err := n.stat(procSys + "kernel"); err != nil {
		return nil, fmt.Errorf("the kernel's keys cannot be seen: %w", err)
	}
	seen := map[string]bool{}
	for _, file := range n.query.SysctlFiles {
		e, err := n.stat(file)
		if !n.found(err) || seen[e.path] || e.path == "/dev/null" {
			continue
		}
		seen[e.path] = true
		content, err := n.read(file)
		n.found(err)
		for _, line := range parseSysctlFile(content) {
			if len(stale) < maxStaleSysctls && lacksSysctl(n, line.Key) {
				stale = append(stale, SysctlLine{File: clip(e.path), Line: line.Line, Key: clip(line.Key)})
			}
		}
	}
	return stale, nil
}

func lacksSysctl(n *node, key string) bool {
	_, err := n.stat(procSys + sysctlPath(key))
	return errors.Is(err, unix.ENAMETOOLONG) || !n.found(err) && absent(err)
}

// parseSysctlFile returns the keys that sysctl -p insists on. A pattern may match nothing.
// A leading "-" forgives a failed write, but unlike systemd, procps does not forgive an absent key.
func parseSysctlFile(content string) (lines []SysctlLine) {
	number := 0
	for line := range strings.Lines(content) {
		number++
		key, _, assigns := strings.Cut(line, "=")
		key = strings.TrimPrefix(strings.TrimSpace(key), "-")
		if assigns && key != "" && !strings.ContainsAny(key[:1], "#;") && !strings.ContainsAny(key, "*?[") {
			lines = append(lines, SysctlLine{Line: number, Key: key})
		}
	}
	return lines
}

// sysctlPath follows sysctl.d(5): if the first separator is a dot, dots and slashes change places.
func sysctlPath(key string) string {
	if i := strings.IndexAny(key, "./"); i < 0 || key[i] == '/' {
		return key
	}
	parts := strings.Split(key, ".")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "/", ".")
	}
	return strings.Join(parts, "/")
}
