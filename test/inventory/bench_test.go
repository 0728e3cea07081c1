//go:build bench

package inventory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nodeflight/test/lab"
)

func TestBenchThroughAnsible(t *testing.T) {
	hosts := make([]lab.Host, 20)
	for i := range hosts {
		hosts[i].Name = fmt.Sprint("node", i)
	}
	fleet := lab.StartFleet(t, hosts...)
	p := newProject(t, fleet, "2.20", map[string]string{"hosts": strings.Join(fleet.Names, "\n")})
	p.must("ansible-galaxy collection install " + buildCollection(t) + "/*.tar.gz")

	// By turns, so that all meet the same load; the best of each counts.
	commands := []string{"ansible all -m setup", "ansible all -m nodeflight.preflight.facts", "nodeflight fleet"}
	best := []time.Duration{time.Hour, time.Hour, time.Hour}
	for range 2 {
		for i, command := range commands {
			start := time.Now()
			p.must("ANSIBLE_SSH_CONTROL_PATH_DIR=$(mktemp -d) " + command + " -i hosts --forks 20")
			best[i] = min(best[i], time.Since(start).Round(time.Millisecond))
		}
	}
	t.Logf("20 hosts, 20 forks: ansible -m setup %s; the module %s, %.1fx faster; fleet -i %s, %.1fx faster",
		best[0], best[1], best[0].Seconds()/best[1].Seconds(), best[2], best[0].Seconds()/best[2].Seconds())
}
