package facts

import (
	"slices"
	"testing"
)

func TestSELinux(t *testing.T) {
	const enforce, config, policy = "sys/fs/selinux/enforce", "etc/selinux/config", "etc/selinux/targeted/policy/"
	for name, c := range map[string]struct {
		files files
		want  SELinux
	}{
		"absent": {files{}, SELinux{Status: Disabled, Mode: Disabled}},
		"enforcing": {
			files{enforce: "1", config: "SELINUX=enforcing\n", policy: "", "usr/lib64/libselinux.so.1": ""},
			SELinux{Status: "enabled", Mode: Enforcing, ConfigMode: Enforcing, Type: "targeted", PolicyInstalled: true, KernelSupport: true, Library: true},
		},
		"permissive by the command line": {
			files{enforce: "0", config: "SELINUX=enforcing\n", "proc/cmdline": "ro enforcing=0\n"},
			SELinux{Status: "enabled", Mode: Permissive, ConfigMode: Enforcing, Type: "targeted", BootMode: Permissive, KernelSupport: true},
		},
		"off by the command line": {
			files{config: "SELINUX=enforcing\n", "proc/cmdline": "enforcing=1 selinux=0\n"},
			SELinux{Status: Disabled, Mode: Disabled, ConfigMode: Enforcing, Type: "targeted", BootMode: Disabled},
		},
		"no config": {files{enforce: "1"}, SELinux{Status: Disabled, Mode: Enforcing, KernelSupport: true}},
		"unreadable mode": {
			files{enforce + "/": "", config: ""},
			SELinux{Status: "enabled", Mode: Unknown, ConfigMode: "invalid", Type: "targeted", KernelSupport: true},
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, readFrom(t, readSELinux, c.files, Query{}), c.want) })
	}
}

var selinuxConfigs = map[string][2]string{
	"SELINUX=Enforcing # on\r\nSELINUXTYPE=mls\r\n":          {Enforcing, "mls"},
	"# SELINUX=disabled\nSELINUX= permissive":                {Permissive, "targeted"},
	"SELINUX=on\nSELINUX=disabled\nSELINUX=enforcing\n":      {Disabled, "targeted"},
	"SELINUX=\"enforcing\"\n":                                {"invalid", "targeted"},
	" SELINUX=enforcing\nselinux=enforcing\n":                {"invalid", "targeted"},
	"\ufeffSELINUX=enforcing\n":                              {"invalid", "targeted"},
	"SELINUXTYPE=mls\n  selinuxtype=minimum \nSELINUX = x\n": {"invalid", "minimum"},
}

func TestSELinuxConfigIsReadAsLibselinuxDoes(t *testing.T) {
	for config, want := range selinuxConfigs {
		if mode, policyType := parseSELinuxConfig(config); [2]string{mode, policyType} != want {
			t.Errorf("%q gives %s and %s, want %v", config, mode, policyType, want)
		}
	}
}

func FuzzSELinuxConfig(f *testing.F) {
	for config := range selinuxConfigs {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, text string) {
		modes := []string{Enforcing, Permissive, Disabled}
		mode, policyType := parseSELinuxConfig(text)
		if mode != "invalid" && !slices.Contains(modes, mode) || len(policyType) > 2*maxText {
			t.Errorf("%q and %q", mode, policyType)
		}
		if mode := selinuxBootMode(text); mode != "" && !slices.Contains(modes, mode) {
			t.Errorf("the command line gives %q", mode)
		}
	})
}
