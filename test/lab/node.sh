#!/bin/bash
# node.sh BIN SHARE SETUP SCRIPT
#
# Runs SETUP and then SCRIPT, both shell text, as root on a throw-away node: private
# network, mount, UTS and PID namespaces over a copy-on-write view of this machine.
# The node starts healthy: node1.example.test, eth0 192.0.2.10/24, a default route via
# 192.0.2.1 in the namespace "lan". BIN is /run/bin there, and SHARE is /run/share.
# The clock, swap, modules and sysctls outside net.* are the machine's: leave those to the VM.
set -euo pipefail

if [[ -z ${LAB_INSIDE:-} ]]; then
	LAB_INSIDE=1 exec unshare --net --mount --uts --ipc --pid --fork --kill-child "$0" "$@"
fi
unset LAB_INSIDE
bin=$1 share=$2 setup=$3 script=$4

mount -t tmpfs node /srv
mkdir /srv/{upper,work,root}
mount -t overlay root -o lowerdir=/,upperdir=/srv/upper,workdir=/srv/work /srv/root
cd /srv/root
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 dev dev
for d in null zero full random urandom tty kmsg fuse; do cp -a "/dev/$d" dev/; done
mkdir dev/{pts,shm} run/{lock,bin,share} .old
mount --bind -o ro "$bin" run/bin
mount --bind "$share" run/share
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
mount -t tmpfs shm dev/shm
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
for n in 0:stdin 1:stdout 2:stderr; do ln -s "fd/${n%:*}" "dev/${n#*:}"; done
pivot_root . .old
umount -l /.old
rmdir /.old
mount --make-rshared /

rm -rf /etc/nodeflight /etc/ansible/facts.d /usr/{,local/}bin/nodeflight
rm -f /.dockerenv /etc/{hostname,hosts,resolv.conf,machine-id}
hostname node1
echo node1 >/etc/hostname
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
[[ ! -d /var/lib/dbus ]] || ln -sf /etc/machine-id /var/lib/dbus/machine-id
printf '127.0.0.1 localhost\n::1 localhost\n192.0.2.10 node1.example.test node1\n' >/etc/hosts
printf 'nameserver 192.0.2.1\noptions timeout:1 attempts:1\n' >/etc/resolv.conf

# The far end of the cable lives in the namespace "lan", so the node sees one interface.
ip netns add lan
ip link add eth0 type veth peer name gw netns lan
ip -n lan addr add 192.0.2.1/24 dev gw
ip -n lan link set gw up
ip link set lo up
ip addr add 192.0.2.10/24 dev eth0
ip link set eth0 up
ip route add default via 192.0.2.1
ip link show eth0 >/dev/null # asking makes the kernel settle the link's state

cd /run/share
bash -euc "$setup" >&2 || exit 125
# Not exec: PID 1 of a namespace ignores signals that it has no handler for.
bash -c "$script" && exit
