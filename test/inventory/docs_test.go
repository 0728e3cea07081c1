//go:build e2e

package inventory

import (
	"testing"

	"nodeflight/test/lab"
)

// manual returns the first group of each match in docs/ansible.md.
func manual(t *testing.T, pattern string, want int) (examples []string) {
	t.Helper()
	examples = lab.ReadPage(t, "docs", "ansible.md").Find(pattern)
	if len(examples) != want {
		t.Fatalf("%d examples match %s, want %d", len(examples), pattern, want)
	}
	return examples
}

// manualPlays are the play with the local fact, and the two with the collection.
func manualPlays(t *testing.T) []string { return manual(t, "(?s)```yaml\n(- hosts: .*?)```", 3) }

func TestEachFormOfTheLocalFact(t *testing.T) {
	t.Parallel()
	const install = "install /run/bin/nodeflight /usr/bin/nodeflight; mkdir -p /etc/ansible/facts.d\n"
	forms := manual(t, "\\| `(.* /etc/ansible/facts.d/nodeflight.fact)` \\|", 3)
	fleet := lab.StartFleet(t,
		lab.Host{Name: "static", Setup: install + forms[0]},
		lab.Host{Name: "link", Setup: install + forms[1]},
		lab.Host{Name: "executable", Setup: install + forms[2] + "; rm /usr/bin/nodeflight"},
	)
	p := newProject(t, fleet, "2.17", map[string]string{"site.yml": manualPlays(t)[0]})
	out := p.must("ANSIBLE_PIPELINING=1 ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 ansible-playbook -i static,link,executable site.yml")
	for _, address := range fleet.Addresses {
		mention(t, out, `network.primary.address": "`+address)
	}
}
