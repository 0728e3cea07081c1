//go:build bench

package vm

import (
	"path/filepath"
	"testing"

	"nodeflight/test/lab"
)

func TestBenchInAVM(t *testing.T) {
	vm := lab.Boot(t, lab.AppArmor)
	tools := lab.BuildStopwatch(t)
	for _, program := range []string{"empty", "stopwatch"} {
		vm.Copy(t, filepath.Join(tools, program), "/usr/local/bin/"+program)
	}
	const race = "stopwatch empty 'nodeflight check' 'nodeflight check --profile kubespray'"
	t.Logf("as root (goal for the profile: at most 8x)\n%s", vm.Must(t, race))
	t.Logf("as another user\n%s", vm.Must(t, "setpriv --reuid ops --reset-env "+race))
}
