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
	Cluster

	Query      Query `json:"query"`
	Unreadable []Gap `json:"unreadable"`
}

// Query names what to look up beyond the facts that every node reports.
type Query struct {
	Interfaces []string `json:"interfaces"`
	Addresses  []string `json:"addresses"`
	Commands   []string `json:"commands"`
	Containers []int    `json:"containers"`
	Paths      []string `json:"paths"` // folders whose free space matters
	User       string   `json:"user"`  // whom Ansible logs in as; empty for the caller
	Probe      bool     `json:"probe"` // allows packets, and a child process for remote mounts
	ClusterQuery
}

// Source is the JSON key of one section of Facts. A section is read, or fails, as a whole.
type Source string

// Gap says why a section holds less than the truth.
type Gap struct {
	Source Source `json:"source"`
	Reason string `json:"reason"`
}

// Unknown is the value of a text fact that could not be read, where an empty
// string would look like a clean answer.
const Unknown = "unknown"

// Blank returns the facts of a node of which nothing has been read.
func Blank() *Facts {
	return &Facts{
		Virtualization: Virtualization{Kind: Unknown, Type: Unknown},
		SELinux:        SELinux{Status: Unknown, Mode: Unknown},
		AppArmor:       AppArmor{Confinement: Unknown},
		Systemd:        Systemd{State: Unknown},
		Resolver:       Resolver{State: Unknown},
		CloudInit:      CloudInit{State: Unknown},
		Clock:          Clock{Sync: Unknown},
	}
}

// Gap returns the reason why source was not read, if it was not.
func (f *Facts) Gap(source Source) (reason string, unread bool) {
	for _, gap := range f.Unreadable {
		if gap.Source == source {
			return gap.Reason, true
		}
	}
	return "", false
}
