package facts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opencontainers/selinux/go-selinux"
)

// SELinux is like Ansible's fact of that name, with every key always present.
type SELinux struct {
	Status     string `json:"status"`      // enabled or disabled, as Ansible sees it
	Mode       string `json:"mode"`        // enforcing, permissive or disabled, as the kernel has it
	ConfigMode string `json:"config_mode"` // empty without a config file, "invalid" if it names no mode
	Type       string `json:"type"`
	// PolicyInstalled says whether the folder of the configured Type holds a policy.
	PolicyInstalled bool `json:"policy_installed"`
	// BootMode is what the kernel's command line forces over the config file, if anything.
	BootMode string `json:"boot_mode"`
	// KernelSupport is false where this kernel, as booted, would not run SELinux whatever the config says.
	KernelSupport bool `json:"kernel_support"`
	// Library says whether libselinux, through which Ansible asks, is installed.
	Library bool `json:"library"`
}

// The modes of SELinux. Disabled is a status too.
const (
	Enforcing  = "enforcing"
	Permissive = "permissive"
	Disabled   = "disabled"
)

func readSELinux(n *node) (SELinux, error) {
	s := SELinux{Status: Disabled, Mode: Disabled, KernelSupport: n.exists("/sys/fs/selinux"), Library: hasLibrary(n, "libselinux.so.1")}
	n.found(n.mounted("/sys"))
	// The library knows that a container's read-only selinuxfs does not count, but it can only look at this machine.
	if n.exists("/sys/fs/selinux/enforce") && (n.root != "" || selinux.GetEnabled()) {
		s.Status, s.Mode = "enabled", Unknown
		switch n.hint("/sys/fs/selinux/enforce") {
		case "1":
			s.Mode = Enforcing
		case "0":
			s.Mode = Permissive
		}
	} else if n.fault != nil {
		s.Status, s.Mode = Unknown, Unknown
	}

	config, err := n.read("/etc/selinux/config")
	if n.found(err) {
		s.ConfigMode, s.Type = parseSELinuxConfig(config)
		_, err := n.stat("/etc/selinux/" + s.Type + "/policy")
		s.PolicyInstalled = !absent(err)
		s.BootMode = selinuxBootMode(n.hint("/proc/cmdline"))
	} else if absent(err) && s.Status != Unknown {
		s.Status = Disabled // as libselinux has it, whatever the kernel does
	}
	return s, nil
}

// parseSELinuxConfig follows libselinux, which accepts more than the Go library.
// For the mode, the first valid line wins and its key must be exact; for the type,
// the last line wins and its key may be indented or in lower case.
func parseSELinuxConfig(config string) (mode, policyType string) {
	policyType = "targeted"
	for line := range strings.Lines(config) {
		if value, ok := strings.CutPrefix(line, "SELINUX="); ok && mode == "" {
			for _, known := range []string{Enforcing, Permissive, Disabled} {
				if strings.HasPrefix(strings.ToLower(strings.TrimSpace(value)), known) {
					mode = known
				}
			}
		}
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.EqualFold(key, "SELINUXTYPE") {
			policyType = clip(strings.TrimSpace(value))
		}
	}
	if mode == "" {
		mode = "invalid"
	}
	return mode, policyType
}

func selinuxBootMode(commandLine string) (mode string) {
	words := strings.Fields(commandLine)
	if slices.Contains(words, "selinux=0") {
		return Disabled
	}
	for _, word := range words {
		if value, ok := strings.CutPrefix(word, "enforcing="); ok {
			mode = Permissive
			if number, _ := strconv.Atoi(value); number != 0 {
				mode = Enforcing
			}
		}
	}
	return mode
}

// libraryFolders are where the dynamic linker looks on the supported CPUs.
var libraryFolders = []string{
	"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib/aarch64-linux-gnu", "/usr/lib/arm-linux-gnueabihf", "/usr/lib",
	"/lib/x86_64-linux-gnu", "/lib64", "/lib/aarch64-linux-gnu", "/lib/arm-linux-gnueabihf", "/lib",
}

func hasLibrary(n *node, name string) bool {
	return slices.ContainsFunc(libraryFolders, func(folder string) bool { return n.exists(folder + "/" + name) })
}
