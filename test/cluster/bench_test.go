//go:build bench

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"nodeflight/test/lab"
)

// crowd fills the node, in a network namespace of its own, with 500,000 routes and 20,000 connections.
const crowd = `ip netns add huge
	ip link add eth0 netns huge type veth peer name gw2 netns lan; ip -n lan link set gw2 up
	ip -n huge -batch - <<<$'link set lo up\naddr add 192.0.2.10/24 dev eth0\nlink set eth0 up\nroute add default via 192.0.2.1'
	awk 'BEGIN { for (i = 0; i < 500000; i++) printf "route add %d.%d.%d.0/24 via 192.0.2.1\n", 11 + i / 65536, i / 256 % 256, i % 256 }' | ip -n huge -batch -
	for part in {1..20}; do ip netns exec huge python3 -c '
import os, resource, socket, time
resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
server = socket.create_server(("127.0.0.1", 0))
held = [(socket.create_connection(server.getsockname()), server.accept()) for _ in range(1000)]
os.fork() or (os.closerange(0, 3), time.sleep(600))'; done`

func TestBenchProfiles(t *testing.T) {
	share := t.TempDir()
	for _, program := range []string{"empty", "stopwatch"} {
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(share, program), lab.Repo("test", "vm", "testdata", program))
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if log, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
	}
	out := lab.Node{Setup: crowd, Share: share}.Run(t, `set -e; nf=/run/bin/nodeflight
		echo 'Against an empty Go program (goal: at most 4x)'
		./stopwatch ./empty $nf "$nf --role server --profile "{k3s,kubespray,kubeadm}
		echo 'With 500,000 routes and 20,000 connections (goal: at most 1.5x)'
		./stopwatch "nsenter --net="{/proc/self/ns/net,/run/netns/huge}" $nf --role server --profile k3s"`)
	if t.Log("\n" + out.Stdout); out.Code != 0 {
		t.Error(out.Stderr)
	}
}
