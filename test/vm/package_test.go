//go:build e2e

package vm

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"nodeflight/test/lab"
)

const (
	factFile    = "/etc/ansible/facts.d/nodeflight.fact"
	metricsFile = "/var/lib/metrics/nodeflight.prom"
)

// A manager installs or upgrades with the same command, which takes a file.
type manager struct{ format, install, remove string }

var (
	dpkg = manager{"deb", "dpkg --install", "dpkg --remove nodeflight"}
	// On Debian, rpm's database does not know /bin/sh.
	rpm = manager{"rpm", "rpm --upgrade --nodeps", "rpm --erase nodeflight"}
)

var buildPackages = sync.OnceValue(func() error {
	for _, version := range []string{"1.0.0", "1.1.0"} {
		build := exec.Command("make", "-C", lab.Repo(), "packages", "ARCHES=amd64", "VERSION="+version, "DIST=bin/test-packages/"+version)
		if log, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, log)
		}
	}
	return nil
})

// bootWithPackages leaves /srv/1.0.0.FORMAT and /srv/1.1.0.FORMAT in a VM that has no other nodeflight.
func bootWithPackages(t *testing.T, security lab.Security, m manager) *lab.VM {
	if err := buildPackages(); err != nil {
		t.Fatal(err)
	}
	vm := lab.Boot(t, security)
	files, _ := filepath.Glob(lab.Repo("bin", "test-packages", "*", "*."+m.format))
	for _, file := range files {
		vm.Copy(t, file, "/srv/"+filepath.Base(filepath.Dir(file))+"."+m.format)
	}
	vm.Must(t, "rm /usr/local/bin/nodeflight")
	return vm
}

type storedFact struct {
	lab.Report
	Version string
}

// await runs a script until it succeeds.
func await(t *testing.T, vm *lab.VM, script string) {
	t.Helper()
	vm.Must(t, "for _ in {1..240}; do "+script+" && exit; sleep 1; done; systemctl status nodeflight.{timer,service}; exit 1")
}

func readByAnsible(t *testing.T, vm *lab.VM) storedFact {
	t.Helper()
	out := vm.Must(t, `ANSIBLE_PIPELINING=1 ansible localhost -m setup -a 'gather_subset=!all,!min,local'`)
	var result struct {
		Facts struct {
			Local struct{ Nodeflight storedFact } `json:"ansible_local"`
		} `json:"ansible_facts"`
	}
	if _, document, _ := strings.Cut(out, "=>"); json.Unmarshal([]byte(document), &result) != nil {
		t.Fatal(out)
	}
	return result.Facts.Local.Nodeflight
}

func TestPackageLifecycle(t *testing.T) {
	t.Parallel()
	for _, m := range []manager{dpkg, rpm} {
		for _, security := range []lab.Security{lab.AppArmor, lab.SELinux} {
			t.Run(m.format+"/"+string(security), func(t *testing.T) {
				t.Parallel()
				vm := bootWithPackages(t, security, m)
				_ = t.Run("install", func(t *testing.T) { install(t, vm, m) }) &&
					t.Run("lose the route", func(t *testing.T) { loseTheRoute(t, vm) }) &&
					t.Run("upgrade", func(t *testing.T) { upgrade(t, vm, m) }) &&
					t.Run("go live and back", func(t *testing.T) { goLiveAndBack(t, vm) }) &&
					t.Run("remove", func(t *testing.T) { remove(t, vm, m) })
			})
		}
	}
}

func install(t *testing.T, vm *lab.VM, m manager) {
	first := lab.Decode[storedFact](t, vm.Run(t, m.install+" /srv/1.0.0."+m.format+" >&2 && "+asOps+"cat "+factFile))
	if !first.OK || len(first.Warned) > 0 || first.Version != "1.0.0" {
		t.Errorf("right after the install: %s, failed %v, warned %v, unknown %v", first.Verdict, first.Failed, first.Warned, first.Unknown)
	}
	vm.Must(t, "systemctl is-enabled nodeflight.timer; systemctl is-active nodeflight.timer")
	compareWithDirectRun(t, vm, "")
}

// tick fires the timer, if it is running, once loseTheRoute has made it heed the clock.
const tick = "\ndate --set now"

func loseTheRoute(t *testing.T, vm *lab.VM) {
	vm.Must(t, `echo 'prometheus_file: `+metricsFile+`' >>/etc/nodeflight/config.yaml
		ip route del default
		mkdir /etc/systemd/system/nodeflight.timer.d
		printf '[Timer]\nOnClockChange=yes\n' >/etc/systemd/system/nodeflight.timer.d/clock.conf
		systemctl daemon-reload`+tick)
	await(t, vm, "grep -qs '^nodeflight_ready 0' "+metricsFile)
	if fact := readByAnsible(t, vm); fact.OK || !slices.Equal(fact.Failed, []string{"net_default_route"}) {
		t.Errorf("without a route Ansible reads %s and %v", fact.Verdict, fact.Failed)
	}
	logged := vm.Must(t, `systemctl start nodeflight
		[[ $(systemctl show --value -p Result nodeflight) == success ]]
		journalctl --sync
		journalctl -o cat --output-fields NODEFLIGHT_VERDICT NODEFLIGHT_CHECK=net_default_route`)
	if logged != "not_ready" {
		t.Errorf("after two runs the journal holds %q, want one entry", logged)
	}
}

func upgrade(t *testing.T, vm *lab.VM, m manager) {
	vm.Must(t, m.install+" /srv/1.1.0."+m.format+`
		grep -q '"version":"1.1.0"' `+factFile+`
		grep -q ^prometheus_file /etc/nodeflight/config.yaml
		systemctl is-enabled nodeflight.timer
		ip route add default via 192.0.2.1`+tick)
	await(t, vm, "grep -qs '^nodeflight_ready 1' "+metricsFile)
}

// goLiveAndBack follows docs/packages.md.
func goLiveAndBack(t *testing.T, vm *lab.VM) {
	vm.Must(t, `sum=$(cksum /usr/bin/nodeflight)
		ln -sf /usr/bin/nodeflight `+factFile+`
		systemctl start nodeflight
		[[ -L `+factFile+` && $(cksum /usr/bin/nodeflight) == "$sum" ]]`)
	if live := lab.Decode[storedFact](t, vm.Run(t, asOps+factFile)); !live.OK {
		t.Errorf("the live fact says %s", live.Verdict)
	}
	vm.Must(t, "rm "+factFile+" && systemctl restart nodeflight; [[ -s "+factFile+" && ! -x "+factFile+" ]]")
}

func remove(t *testing.T, vm *lab.VM, m manager) {
	left := vm.Must(t, "echo {} >/etc/ansible/facts.d/other.fact\n"+m.remove+` >&2
		systemctl list-units --no-legend --state active,activating,failed 'nodeflight*'
		find /etc/ansible/facts.d /var/lib/metrics -mindepth 1
		find /var/lib /usr/bin /usr/share -maxdepth 1 -name nodeflight`)
	if left != "/etc/ansible/facts.d/other.fact" {
		t.Errorf("the removal left\n%s", left)
	}
}
