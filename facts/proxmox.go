package facts

import (
	"fmt"
	"slices"
	"strings"
)

// Proxmox is what a Proxmox VE host knows of the containers that the query names.
type Proxmox struct {
	Host       bool               `json:"host"`
	Clustered  bool               `json:"clustered"` // read only with Containers
	Containers []ProxmoxContainer `json:"containers"`
}

// ProxmoxContainer is the live part of one container's config.
type ProxmoxContainer struct {
	ID int `json:"id"`
	// Place is "here", "elsewhere" for another host of the cluster, or "nowhere".
	Place           string `json:"place"`
	Unprivileged    bool   `json:"unprivileged"`
	AppArmorProfile string `json:"apparmor_profile"`
	AllDevices      bool   `json:"all_devices"`
	AllCapabilities bool   `json:"all_capabilities"`
	WritableProcSys bool   `json:"writable_proc_sys"` // both /proc and /sys
	// KeysInSnapshot is true when only a snapshot or pending section has lxc.* keys,
	// which is where lines that are appended to the file land.
	KeysInSnapshot bool `json:"keys_in_snapshot"`
}

func readProxmox(n *node) (Proxmox, error) {
	_, err := n.stat("/etc/pve")
	p := Proxmox{Host: !absent(err)}
	if !p.Host || len(n.query.Containers) == 0 {
		return p, nil
	}
	if err != nil {
		// On a real host this is a FUSE mount, and there is no other way to the configs.
		n.detach = isRemote(err)
		return p, fmt.Errorf("/etc/pve does not answer: %w", err)
	}
	if len(n.names("/etc/pve")) == 0 && n.fault == nil {
		return p, fmt.Errorf("/etc/pve is empty: is pve-cluster running?")
	}

	hosts := n.names("/etc/pve/nodes")
	p.Clustered = len(hosts) > 1
	for _, id := range n.query.Containers {
		name := fmt.Sprintf("lxc/%d.conf", id)
		container := ProxmoxContainer{Place: "nowhere"}
		if config, err := n.read("/etc/pve/" + name); n.found(err) {
			container = parseContainerConfig(config)
		} else if slices.ContainsFunc(hosts, func(host string) bool { return n.exists("/etc/pve/nodes/" + host + "/" + name) }) {
			container.Place = "elsewhere"
		}
		container.ID = id
		p.Containers = append(p.Containers, container)
	}
	return p, nil
}

// parseContainerConfig applies the keys in order, as LXC does: an empty value clears a list.
func parseContainerConfig(config string) ProxmoxContainer {
	c := ProxmoxContainer{Place: "here"}
	var inSection, liveKeys, procWritable, sysWritable bool
	for line := range strings.Lines(config) {
		inSection = inSection || strings.HasPrefix(line, "[")
		end := strings.IndexAny(line, ":=")
		if end < 0 {
			continue
		}
		key, value := strings.TrimRight(line[:end], " \t"), strings.Trim(strings.TrimSpace(line[end+1:]), `"'`)
		if inSection {
			c.KeysInSnapshot = c.KeysInSnapshot || !liveKeys && strings.HasPrefix(key, "lxc.")
			continue
		}
		liveKeys = liveKeys || strings.HasPrefix(key, "lxc.")
		switch key {
		case "unprivileged":
			c.Unprivileged = value == "1"
		case "lxc.apparmor.profile":
			c.AppArmorProfile = clip(value)
		case "lxc.cgroup2.devices.allow", "lxc.cgroup.devices.allow":
			c.AllDevices = c.AllDevices || value == "a" || strings.HasPrefix(value, "a *:* rwm")
		case "lxc.cap.drop":
			c.AllCapabilities = value == ""
		case "lxc.mount.auto":
			if value == "" {
				procWritable, sysWritable = false, false
			}
			for word := range strings.FieldsSeq(value) {
				switch system, access, _ := strings.Cut(word, ":"); system {
				case "proc":
					procWritable = access == "rw"
				case "sys":
					sysWritable = access == "rw"
				}
			}
		}
	}
	c.WritableProcSys = procWritable && sysWritable
	return c
}
