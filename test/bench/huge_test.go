//go:build bench

package bench

import "testing"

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

func TestBenchRoutesAndConnections(t *testing.T) {
	race(t, crowd, `
for args in '' '--role server --profile k3s'; do
	echo "With 500,000 routes and 20,000 connections (goal: at most 1.5x)"
	./stopwatch "nsenter --net="{/proc/self/ns/net,/run/netns/huge}" nodeflight $args"
done`)
}

// TestBenchGrowth takes each thing at a tenth and at its full size, so that the two show whether time is linear.
func TestBenchGrowth(t *testing.T) {
	const measure = `
for count in $((size / 10)) $size; do
	grow $((${last:-0} + 1)) $count; last=$count
	echo "$count $things; the fact file has $(nodeflight facts | wc -c) bytes (goals: linear, 64 MB, 64 KB)"
	./stopwatch -rounds 11 ./empty nodeflight './nodeflight.fact' 'nodeflight --role server --profile k3s'
done`
	for name, grow := range map[string]string{
		"interfaces": `size=5000; grow() { for i in $(seq $1 2 $2); do
			echo "link add net$i type veth peer name peer$i"; echo "address add 172.20.$((i / 250)).$((i % 250))/32 dev net$i"; done | ip -batch -; }`,
		"mounts": `size=5000; grow() { python3 -c 'import ctypes, os, sys
for i in range(*map(int, sys.argv[1:])):
    os.mkdir(f"/mnt/{i}"); ctypes.CDLL(None).mount(b"tmpfs", b"/mnt/%d" % i, b"tmpfs", 0, None)' $1 $2; }`,
		"processes": `size=10000; python3 -c 'import os, socket, time; s = socket.create_server(("", 6443)); os.fork() or (os.closerange(0, 3), time.sleep(600))'
			grow() { for _ in $(seq $1 $2); do sleep 600 >/dev/null 2>&1 & done; }`,
		"hosts lines": `size=200000; cp /etc/hosts own; grow() { { seq -f '0.0.0.0 ads%.0f.example.test' $2; cat own; } >/etc/hosts; }`,
	} {
		race(t, "", "things='"+name+"'; "+grow+measure)
	}
}

func TestBenchDeadMount(t *testing.T) {
	race(t, `exec 7<>/dev/fuse; mount -i -t fuse.sshfs -o fd=7,rootmode=40000,user_id=0,group_id=0 nas:/ /opt; sleep 600 >/dev/null 2>&1 &`, `
echo 'With a mount at /opt that never answers (goal: 2 s)'
./stopwatch -rounds 3 ./empty nodeflight 'nodeflight --probe'`)
}

func TestBenchDiagnose(t *testing.T) {
	race(t, "", `
mount -t tmpfs tmpfs /mnt
python3 -c 'import sys
run = open(sys.argv[1]).read()
for name, size in ("small", 1), ("100MB", 1e8), ("1GB", 1e9):
    with open("/mnt/" + name, "w") as log:
        log.writelines(run for _ in range(int(size / len(run)) + 1))' run.log
echo 'A log in colour that is full of failures (goal: 1 GB in at most 32 MB)'
./stopwatch ./empty 'nodeflight diagnose /mnt/small'
./stopwatch -rounds 1 'wc -w /mnt/100MB' 'nodeflight diagnose /mnt/'{100MB,1GB}`)
}
