//go:build bench

package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"nodeflight/test/lab"
)

func TestBenchInAVM(t *testing.T) {
	vm := lab.Boot(t, lab.AppArmor)
	for _, program := range []string{"empty", "stopwatch"} {
		binary := filepath.Join(t.TempDir(), program)
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./testdata/"+program)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if log, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
		vm.Copy(t, binary, "/usr/local/bin/"+program)
	}
	const race = "stopwatch empty 'nodeflight check' 'nodeflight check --profile kubespray'"
	t.Logf("as root (goal for the profile: at most 8x)\n%s", vm.Must(t, race))
	t.Logf("as another user\n%s", vm.Must(t, "setpriv --reuid ops --reset-env "+race))
}
