package checks

import (
	"path"

	"nodeflight/facts"
)

var commandMissing = Check{
	ID:      "command_missing",
	Summary: "the required programs are installed",
	Doc:     `Looks for each command=NAME in the system's bin and sbin folders, then in the PATH.`,
	Breaks:  `the task that runs it: "Failed to find required executable", or "No such file or directory"`,
	Remedy:  "Install the package that holds the program.",
	Signs: []Sign{
		{Error: `Failed to find required executable ["']?([\w.+-]+)`, Cause: "${1} is not installed", Require: "command=${1}"},
		{
			Error:   `sh: (?:line )?(?:[0-9]+: )?([\w.+-]+): (?:command )?not found`,
			Cause:   "${1} is not installed, or not in the PATH",
			Require: "command=${1}",
		},
		{
			Error:   `\[Errno 2\] No such file or directory: b'([\w.+-]+)'`,
			Cause:   "${1} is not installed, or not in the PATH",
			Require: "command=${1}",
		},
	},
	Plain:  Skip,
	Needed: func(n *Needs) bool { return len(n.Commands) > 0 },
	Reads:  []facts.Source{"commands"},
	Run: func(f *facts.Facts, needs *Needs) Result {
		var found tally
		clean := Passed("found %s", Abridge(needs.Commands, ", "))
		if len(needs.Commands) == 0 {
			clean = Skipped("no program is required")
		}
		for _, name := range needs.Commands {
			switch command, recorded := f.Command(name); {
			case !recorded:
				clean = notRecorded("the program " + name)
			case command.Path != "":
			case command.Unread != "":
				clean = Unread("%s", command.Unread)
			default:
				found.add(Found("%s is not installed", name).WithFix("%s", installCommand(f, name)))
			}
		}
		return found.or(clean)
	},
}

// installCommand knows the programs that playbooks often need and whose package has another name.
func installCommand(f *facts.Facts, program string) Shell {
	switch name := path.Base(program); name {
	case "ip", "ss", "tc":
		return install(f, "iproute2", packageNames{facts.RedHat: "iproute"})
	case "conntrack":
		return install(f, "conntrack-tools", packageNames{facts.Debian: name})
	case "modprobe", "lsmod":
		return install(f, "kmod", nil)
	case "sysctl", "ps", "pgrep":
		return install(f, "procps", packageNames{facts.RedHat: "procps-ng", facts.Arch: "procps-ng"})
	case "pip", "pip3":
		return install(f, "python3-pip", packageNames{facts.Alpine: "py3-pip", facts.Arch: "python-pip"})
	case "su", "nsenter", "losetup", "findmnt":
		return install(f, "util-linux", nil)
	case "doas":
		return install(f, "opendoas", packageNames{facts.Debian: name, facts.Alpine: name})
	case "setfacl", "getfacl":
		return install(f, "acl", nil)
	case "gpg":
		return install(f, "gnupg", packageNames{facts.RedHat: "gnupg2", facts.SUSE: "gpg2"})
	case "xz":
		return install(f, name, packageNames{facts.Debian: "xz-utils"})
	case "nft":
		return install(f, "nftables", nil)
	case "ping":
		return install(f, "iputils", packageNames{facts.Debian: "iputils-ping"})
	case "iscsiadm":
		return install(f, "open-iscsi", packageNames{facts.RedHat: "iscsi-initiator-utils"})
	case "mount.nfs":
		return install(f, "nfs-utils", packageNames{facts.Debian: "nfs-common", facts.SUSE: "nfs-client"})
	default:
		return install(f, name, packageNames{facts.Alpine: "cmd:" + name})
	}
}
