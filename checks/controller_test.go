package checks

import (
	"os/exec"
	"strings"
	"testing"
)

func TestController(t *testing.T) {
	version := func(v, jinja Version) func(*Controller) {
		return func(c *Controller) { c.Version, c.Jinja = v, jinja }
	}
	python2 := func(c *Controller) { *c = Controller{Version: "2.9.27", Python: "2.7.5"} }
	for _, c := range []struct {
		id      string
		change  func(*Controller)
		require string
		want    Status
		says    string
	}{
		{"ansible_version", version("2.7.0", "3.0.3"), "", Fail, "delegate_to"},
		{"ansible_version", version("2.7.1", "3.0.3"), "", Fail, "2.7.1 hands generators"},
		{"ansible_version", version("2.9.27", "3.0.3"), "", Fail, "generators"},
		{"ansible_version", version("2.10.0", "3.0.3"), "", Pass, ""},
		{"ansible_version", version("2.18.9", "3.1"), "ansible=2.17-2.18", Pass, ""},
		{"ansible_version", version("2.19.0rc1", "3.1"), "ansible=2.17-2.18", Fail, "ansible-core==2.18.*"},
		{"ansible_version", version("2.16.3", "3.1"), "ansible=2.17", Fail, "2.17 and later"},
		{"ansible_version", func(c *Controller) { *c = Controller{StartFault: "no locale"} }, "", Fail, "no locale"},
		{"ansible_version", python2, "", Fail, "generators"},

		{"python_libs", version("2.9.21", "3.1.0"), "", Fail, "too new"},
		{"python_libs", version("2.9.22", "3.1.0"), "", Pass, ""},
		{"python_libs", version("2.10.9", "3.1.6"), "", Fail, "jinja2<3.1"},
		{"python_libs", version("2.10.10", "3.1.6"), "", Pass, ""},
		{"python_libs", version("2.11.0", "3.1.6"), "", Fail, ""},
		{"python_libs", version("2.11.1", "3.1.6"), "", Pass, ""},
		{"python_libs", version("2.7.0", "3.0.3"), "", Pass, ""},
		{"python_libs", nil, "library=netaddr library=jmespath", Fail, "pip install jmespath "},
		{"python_libs", python2, "", Unknown, "Python 2.7.5"},

		{"collections", nil, "", Skip, ""},
		{"collections", nil, "collection=ansible.posix", Pass, ""},
		{"collections", nil, "collection=ansible.posix collection=ansible.utils", Fail, "install ansible.utils"},
		{"collections", func(c *Controller) { c.Listed = false }, "collection=ansible.posix", Skip, "controller_inventory failed"},

		{"config", nil, "", Pass, ""},
		{"config", func(c *Controller) { c.IgnoredConfig = "/mnt/c/my work/ansible.cfg" }, "", Fail, "chmod o-w '/mnt/c/my work'"},
		{"config", func(c *Controller) { c.Keys = []Key{{"k", KeyAbsent, "a", false}, {"k", KeyAbsent, "b", false}} }, "", Warn, "a, b: the key k does not"},
		{"config", func(c *Controller) { c.Keys = []Key{{"k", KeyTooOpen, "a", true}} }, "", Fail, "chmod 600 k"},

		{"inventory", nil, "", Pass, ""},
		{"inventory", func(c *Controller) { c.Inventory.Hosts = 0 }, "", Fail, "no hosts"},
		{"inventory", func(c *Controller) { c.Listed, c.Inventory.Fault = false, "Attempting to decrypt" }, "", Fail, "--ask-vault-pass"},
		{"inventory", func(c *Controller) { c.Inventory.Flaws = []Flaw{{"a", "ip is no valid address", false}} }, "", Warn, "a: ip is"},
		{"inventory", func(c *Controller) { c.Playbook = Playbook{Path: "s.yml", Read: true, Patterns: []string{"web"}} }, "", Fail, "hosts: web"},
		{"inventory", func(c *Controller) { c.Inventory.Unparsed = true }, "", Warn, "a part of"},
		{"inventory", python2, "", Unknown, ""},

		{"playbook", func(c *Controller) { c.Playbook = Playbook{Path: "s.yml", Read: true, Fault: "no module 'a.b.c'"} }, "collection=a.b", Skip, "collections failed"},
		{"playbook", func(c *Controller) {
			c.Playbook = Playbook{Path: "s.yml", Read: true, Matched: true, BrokeOff: "killed"}
		}, "", Unknown, "killed"},
		{"playbook", nil, "", Skip, ""},
		{"playbook", func(c *Controller) { c.Playbook = Playbook{Path: "s.yml", Absent: true} }, "", Fail, "does not exist"},
		{"playbook", func(c *Controller) { c.Playbook = Playbook{Path: "s.yml", Read: true, Fault: "s.yml:4: bad"} }, "", Fail, "s.yml:4"},
		{"playbook", func(c *Controller) { python2(c); c.Playbook.Path = "s.yml" }, "", Unknown, ""},
	} {
		controller := Controller{
			Version: "2.20.3", Python: "3.12.1", Listed: true, Jinja: "3.1.6",
			Libraries: map[string]bool{"netaddr": true}, Collections: map[string]bool{"ansible.posix": true},
			Inventory: Inventory{Sources: []string{"hosts"}, Hosts: 2},
		}
		if c.change != nil {
			c.change(&controller)
		}
		var needs Needs
		requireAll(t, &needs, c.require)
		got := RunController(&controller, &needs).Get("controller_" + c.id)
		if got.Status != c.want || !strings.Contains(got.String(), c.says) {
			t.Errorf("%+v with %q:\ngot %s %s\nwant %s %q", controller, c.require, got.Status, got, c.want, c.says)
		}
		if got.Status.IsFinding() && (got.Fix == "" || exec.Command("sh", "-n", "-c", got.Fix).Run() != nil) {
			t.Errorf("%s: the fix is not shell: %q", got.ID, got.Fix)
		}
	}
}
