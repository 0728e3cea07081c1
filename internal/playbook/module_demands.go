package playbook

import (
	"cmp"
	"path"
	"strings"

	"nodeflight/checks"
)

func moduleDemands(c *call) []demand {
	if c.Args.open() || c.Dry || c.Detached {
		return nil
	}
	switch args := c.Args; c.Module {
	case "setup", "gather_facts":
		if args.text("gather_subset", "fact_path") == "" {
			return []demand{{check: "facts_dir", what: "it reads the local facts", topic: disks}}
		}
	case "apt":
		return aptDemands(c)
	case "dnf", "dnf5", "yum":
		return []demand{program("rpm", "it installs RPM packages"), bindings(), locked()}
	case "apk", "zypper", "pacman":
		return []demand{program(c.Module, "it uses the "+c.Module+" module"), locked()}
	case "pip":
		return pipDemands(c)
	case "systemd", "systemd_service":
		all := []demand{program("systemctl", "it uses the systemd module")}
		if (args.text("state") != "" && !unforeseen(args.text("state")) || args.on("daemon_reload", "daemon-reload", "daemon_reexec")) && len(c.Environment) == 0 {
			all = append(all, demand{check: "boot_systemd", what: "it talks to systemd", topic: booting})
		}
		return all
	case "modprobe":
		all := []demand{program("modprobe", "it uses the modprobe module")}
		if name := args.text("name"); cmp.Or(args.text("state"), "present") == "present" && !unforeseen(name) {
			all = append(all, demand{check: "kernel_modules", need: Need{"module", name}, what: "it loads a kernel module", topic: kernel})
		}
		return all
	case "sysctl":
		return sysctlDemands(args)
	case "command", "shell":
		return commandDemands(c)
	case "copy", "template", "lineinfile", "blockinfile", "get_url":
		if dest := args.text("dest", "path"); strings.HasPrefix(dest, "/etc/") || strings.HasPrefix(dest, "/var/") {
			return []demand{{check: "disk_readonly", what: "it writes a file", topic: disks, doubt: "the file is on that disk, and has to change"}}
		}
	}
	return nil
}

func bindings() demand {
	const doubt = "it cannot install them by itself"
	return demand{check: "python_package_bindings", what: "its module needs the package manager's bindings", topic: python, doubt: doubt}
}

func locked() demand {
	return demand{check: "pkg_lock", what: "it needs the package manager", topic: packages, doubt: "the lock is still held then"}
}

func aptDemands(c *call) []demand {
	all := []demand{program("apt-get", "it uses the apt module")}
	if c.Args.on("update_cache", "update-cache") {
		sources := demand{check: "pkg_sources", what: "it updates apt's lists", topic: packages}
		if c.Args.text("cache_valid_time") != "" {
			sources.doubt = "the lists are older than its cache_valid_time"
		}
		all = append(all, sources)
	}
	if c.Args.text("name", "pkg", "package", "upgrade", "deb") != "" {
		all = append(all, demand{check: "pkg_interrupted", what: "it runs apt", topic: packages, doubt: "a package has to change"}, locked())
	}
	return append(all, bindings())
}

func pipDemands(c *call) []demand {
	ownPlace := c.Args.text("virtualenv", "executable") != "" || c.Args.mayBeOn("break_system_packages")
	extra := c.Args.text("extra_args")
	for _, way := range []string{"--break-system", "--target", "-t ", "--prefix", "--root", "--dry-run", "--python"} {
		ownPlace = ownPlace || strings.Contains(extra, way)
	}
	fixed := checks.FixedPython(c.Login.Python)
	if ownPlace || unforeseen(extra) || setsAny(c.Environment, "PIP_", "PATH", "VIRTUAL_ENV") || !strings.HasPrefix(c.Login.Python, "auto") && fixed == "" {
		return nil
	}
	return []demand{{check: "python_externally_managed", python: fixed, what: "it runs pip outside a virtualenv", topic: pipRules}}
}

func sysctlDemands(args arguments) (all []demand) {
	reloads := args["reload"] == nil || args.on("reload")
	if args.mayBeOn("ignoreerrors") || !reloads && !args.on("sysctl_set") {
		return nil
	}
	const doubt = "the setting has to change"
	all = append(all, demand{check: "sysctl_readonly", need: Need{"check", "sysctl_readonly"}, what: "it sets a sysctl", topic: sysctls, doubt: doubt})
	if file := cmp.Or(args.text("sysctl_file"), "/etc/sysctl.conf"); reloads && !unforeseen(file) {
		all = append(all, demand{check: "sysctl_stale_key", need: Need{"sysctl_file", file}, what: "it reloads a sysctl file", topic: sysctls, doubt: doubt})
	}
	return all
}

// commandDemands knows only a line whose first word must be a program, and whose failure is the task's.
func commandDemands(c *call) []demand {
	line := commandLine(c.Args)
	name, _, _ := strings.Cut(line, " ")
	const builtins = ". : [ [[ ! alias cd command declare echo eval exec exit export for hash if kill let local printf pwd read set " +
		"shopt source test time trap type ulimit umask unset until wait while case"
	isPlain := !strings.ContainsAny(name, "$'\"=~*\\\n\t#") && (path.IsAbs(name) || !strings.Contains(name, "/"))
	if name == "" || !isPlain || unforeseen(name) || setsAny(c.Environment, "PATH") ||
		c.Module == "shell" && (strings.ContainsAny(line, ";|&\n(){}<>") || oneOf(name, builtins) || c.Args["executable"] != nil) {
		return nil
	}
	d := program(name, "it runs a program")
	if c.Args.text("creates", "removes") != "" {
		d.doubt = "creates or removes lets it run"
	}
	return []demand{d}
}

func setsAny(environment arguments, starts ...string) bool {
	for name := range environment {
		for _, start := range starts {
			if strings.HasPrefix(name, start) || unforeseen(name) {
				return true
			}
		}
	}
	return false
}
