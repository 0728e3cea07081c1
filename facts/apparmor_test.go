package facts

import (
	"strings"
	"testing"
)

const appArmorSwitch = "sys/module/apparmor/parameters/enabled"

func TestAppArmor(t *testing.T) {
	const label, stacked = "proc/self/attr/apparmor/current", "sys/kernel/security/apparmor/.ns_stacked"
	for name, c := range map[string]struct {
		files                files
		confinement, profile string
	}{
		"host":               {files{label: "unconfined\n", stacked: "no\n"}, Unconfined, ""},
		"generated":          {files{label: "unconfined\n", stacked: "yes\n"}, Confined, StackedProfile},
		"no securityfs":      {files{label: "unconfined\n"}, Unknown, ""},
		"open debug folder":  {files{label: "unconfined\n", "sys/kernel/debug/": ""}, Unknown, ""},
		"named":              {files{label: "lxc-container-default-cgns (enforce)\n"}, Confined, "lxc-container-default-cgns"},
		"brackets in a name": {files{label: "/opt/app (old) (enforce)\n"}, Confined, "/opt/app (old)"},
		"stack":              {files{label: "a//&b (mixed)\n"}, Confined, "a//&b"},
		"complaining":        {files{label: "sshd (complain)\n", stacked: "no\n"}, Unconfined, ""},
		"complaining inside": {files{label: "sshd (complain)\n", stacked: "yes\n"}, Confined, StackedProfile},
		"a name alone":       {files{label: "crun (unconfined)\n", stacked: "no\n"}, Unconfined, ""},
		"old kernel":         {files{"proc/self/attr/current": "docker-default (enforce)\n"}, Confined, "docker-default"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[appArmorSwitch] = "Y\n"
			same(t, readFrom(t, readAppArmor, c.files, Query{}), AppArmor{true, c.confinement, c.profile})
		})
	}
}

func TestAppArmorOffIgnoresAnotherModulesLabel(t *testing.T) {
	tree := files{appArmorSwitch: "N\n", "proc/self/attr/current": "system_u:system_r:init_t:s0\x00"}
	same(t, readFrom(t, readAppArmor, tree, Query{}), AppArmor{Confinement: Unconfined})
}

func TestAppArmorWithoutALabelIsUnreadable(t *testing.T) {
	got, err := readAppArmor(plant(t, files{appArmorSwitch: "Y\n"}, Query{}))
	if err == nil || got.Confinement != Unknown {
		t.Errorf("%+v and %v", got, err)
	}
}

func FuzzAppArmorLabel(f *testing.F) {
	f.Add("lxc-container-default-cgns")
	f.Fuzz(func(t *testing.T, name string) {
		if name = strings.TrimSpace(name); name != "" {
			same(t, confiningProfile(name+" (enforce)\n"), name)
			same(t, confiningProfile(name+" (complain)\n"), "")
		}
	})
}
