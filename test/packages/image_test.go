//go:build e2e

package packages

import (
	"testing"

	"nodeflight/test/lab"
)

// The node has systemd's programs, but as in an image build, systemd is not running.
func TestInstallWithoutSystemd(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ pattern, install, remove string }{
		"deb": {"*_amd64.deb", "dpkg --install *_amd64.deb", "dpkg --purge nodeflight"},
		"rpm": {"*.x86_64.rpm", "rpm --install --nodeps *.x86_64.rpm", "rpm --erase nodeflight"},
	} {
		t.Run(name, func(t *testing.T) {
			share := t.TempDir()
			must(t, `cp "$1" "$2"`, built(t, c.pattern, 1)[0], share)
			out := lab.Node{Share: share}.Run(t, "set -ex\n"+c.install+` >&2
				systemctl is-enabled nodeflight.timer
				[[ ! -e /etc/ansible/facts.d && ! -e /var/lib/nodeflight ]]
				mkdir -p /etc/ansible/facts.d
				ln -s /usr/bin/nodeflight /etc/ansible/facts.d/nodeflight.fact
				`+c.remove+` >&2
				find /etc /usr/bin /usr/lib/systemd /var/lib/systemd -name '*nodeflight*'`)
			if out.Code != 0 || out.Stdout != "enabled\n" {
				t.Errorf("%+v", out)
			}
		})
	}
}
