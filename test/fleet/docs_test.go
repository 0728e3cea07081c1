//go:build e2e

package fleet

import (
	"strings"
	"testing"

	"nodeflight/test/lab"
)

// asAUser runs lines of the manual in an empty folder, with the fleet's ssh config as the machine's own.
func asAUser(t *testing.T, f *lab.Fleet, lines string) lab.Output {
	t.Helper()
	home := t.TempDir()
	return f.Run(t, []string{"PATH=" + lab.Repo("bin") + ":" + lab.Path, "HOME=" + home}, "unshare", "--mount", "bash", "-c",
		`mount --bind "$0" /etc/ssh/ssh_config && cd || exit`+"\n"+lines, f.SSHConfig)
}

func TestTheManualsFleet(t *testing.T) {
	t.Parallel()
	const noRoute = "ip route del default"
	page := lab.ReadPage(t, "docs", "fleets.md")
	f := lab.StartFleet(t, lab.Host{Name: "node1", Setup: noRoute}, lab.Host{Name: "node2", Setup: noRoute}, lab.Host{Name: "node3", Setup: "touch /run/no-sshd"})
	lab.Shows(t, page.Blocks("text")[0], asAUser(t, f, page.Blocks("sh")[0]).Stdout)
}

func TestTheManualsWaysToNameHosts(t *testing.T) {
	t.Parallel()
	f := lab.StartFleet(t, lab.Host{Name: "node1"}, lab.Host{Name: "node2"},
		lab.Host{Name: "far", Setup: "ip addr add 192.0.2.7/24 dev eth0\n" + sshd("Port 2222")})
	readme := lab.ReadPage(t, "README.md").Find(`(?m)^(nodeflight fleet node1 node2.*)`)
	if out := asAUser(t, f, readme[0]); out.Code != 0 || !strings.Contains(out.Stdout, "ready: 2 of 2 hosts ready") {
		t.Errorf("%s: %+v", readme[0], out)
	}

	setup := `ip route add 192.0.2.7 dev lan
		echo "[192.0.2.7]:2222 $(<"${0%/*}/host_key.pub")" >>"${0%/*}/known_hosts"
		mkdir inventory; printf '[server]\nnode1\n[agent]\nnode2\n[all:vars]\nansible_ssh_args=-x\n' >inventory/hosts.ini
	`
	out := asAUser(t, f, setup+lab.ReadPage(t, "docs", "fleets.md").Blocks("sh")[1])
	// A lab node is no place for k3s, so the second line only has to check both.
	if out.Stderr != "" || strings.Count(out.Stdout, "\nready: 2 of 2 hosts ready") < 2 || !strings.Contains(out.Stdout, "2 hosts  for k3s") ||
		strings.Contains(out.Stdout, "not checked") {
		t.Errorf("%+v", out)
	}
}
