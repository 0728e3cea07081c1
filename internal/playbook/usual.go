package playbook

import (
	"slices"
	"strings"

	"nodeflight/checks"
)

// usualNeeds are what many playbooks turn out to need. Looking them up on the first visit spares most a second one.
var usualNeeds = []struct{ check, key, values string }{
	{"command_missing", "command", "/usr/bin/python3 /sbin/init systemctl modprobe apt-get rpm cat echo true test stat"},
	{"kernel_modules", "module", "br_netfilter overlay dummy vxlan nf_conntrack nf_tables ip_vs ip_vs_rr ip_vs_wrr ip_vs_sh ip_vs_wlc ip_vs_lc"},
	{"sysctl_stale_key", "sysctl_file", "/etc/sysctl.conf /etc/sysctl.d/99-sysctl.conf"},
	{"sysctl_readonly", "check", "sysctl_readonly"},
}

// AskAhead adds the usual needs in such a way that they are looked up and do not count. The result takes them away again.
func AskAhead(needs *checks.Needs) (undo func()) {
	before := *needs
	for _, list := range []*[]string{&needs.Commands, &needs.Modules, &needs.SysctlFiles, &needs.Fail, &needs.Ignore} {
		*list = slices.Clip(*list)
	}
	for _, usual := range usualNeeds {
		// A check that counts for its own reasons cannot be ignored, and --wait would wait for what was added.
		if check, err := checks.Find(usual.check); err != nil || check.Level(&before) != checks.Skip {
			continue
		}
		needs.Ignore = append(needs.Ignore, usual.check)
		for value := range strings.FieldsSeq(usual.values) {
			_ = needs.Require(usual.key, value) // a test shows that each is valid
		}
	}
	return func() {
		needs.Commands, needs.Modules, needs.SysctlFiles, needs.Fail, needs.Ignore = before.Commands, before.Modules, before.SysctlFiles, before.Fail, before.Ignore
	}
}
