//go:build e2e

package vm

import (
	"slices"
	"testing"

	"nodeflight/test/lab"
)

func TestUntouchedDebian(t *testing.T) {
	t.Parallel()
	for _, security := range []lab.Security{lab.AppArmor, lab.SELinux} {
		t.Run(string(security), func(t *testing.T) {
			t.Parallel()
			vm := lab.Boot(t, security)
			for user, prefix := range users {
				r := check(t, vm, prefix)
				for _, id := range slices.Concat(r.Failed, r.Warned) {
					t.Errorf("%s: %s: %+v", user, id, r.Checks[id])
				}
				if !r.OK {
					t.Errorf("%s: verdict %s; unknown %v; %+v", user, r.Verdict, r.Unknown, r.Unreadable)
				}
				if r.Virtualization.Kind != "vm" || r.Virtualization.Type != "qemu" {
					t.Errorf("%s: %+v, want a vm under qemu", user, r.Virtualization)
				}
				if r.AppArmor.Enabled != (security == lab.AppArmor) || r.AppArmor.Confinement != "unconfined" {
					t.Errorf("%s: AppArmor is %+v", user, r.AppArmor)
				}
			}
		})
	}
}
