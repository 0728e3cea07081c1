package facts

import (
	"slices"
	"strings"
)

// Boot is what the next reboot is waited for.
type Boot struct {
	RebootRequired bool     `json:"reboot_required"`
	RebootPackages []string `json:"reboot_packages"` // those that asked for it, where they say
}

func readBoot(n *node) (Boot, error) {
	boot := Boot{RebootRequired: n.exists("/run/reboot-required") || n.exists("/run/reboot-needed")}
	if boot.RebootRequired {
		packages := strings.Fields(clip(n.hint("/run/reboot-required.pkgs")))
		slices.Sort(packages)
		boot.RebootPackages = slices.Compact(packages)
	}
	return boot, nil
}
