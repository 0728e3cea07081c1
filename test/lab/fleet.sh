#!/bin/bash
# fleet.sh DIR
#
# Stages a fleet of throw-away nodes, each with its own sshd; see fleet.go, which fills DIR. The first
# stage's network namespace is the controller's, with a bridge at 10.77.0.1/16. It prints "ready" when
# all nodes listen, and takes everything down when its input ends.
set -euo pipefail
dir=$1

controller() {
	ip link set lo up
	ip link add lan address 02:77:00:00:00:01 type bridge
	ip addr add 10.77.0.1/16 dev lan
	ip link set lan up
	mount -t tmpfs lab /srv
	touch /srv/lan
	mount --bind /proc/self/ns/net /srv/lan

	local name address starting=()
	while read -r name address; do
		LAB_STAGE=node unshare --net --mount --uts --ipc --pid --fork "$0" "$dir" "$name" "$address" </dev/null &>"$dir/$name.log" &
		starting+=("$!:$name")
	done <"$dir/nodes"
	for name in "${starting[@]}"; do
		until [[ -e $dir/${name#*:}.ready ]]; do
			kill -0 "${name%%:*}" 2>/dev/null || { cat "$dir/${name#*:}.log" >&2 && exit 125; }
			sleep 0.05
		done
	done
	echo ready
	cat >/dev/null
}

node() {
	local name=$2 address=$3 cable=to$3
	ip link add eth0 type veth peer name "$cable" netns /srv/lan
	nsenter --net=/srv/lan ip link set "$cable" master lan up
	ip link set lo up
	ip addr add "$address/16" dev eth0
	ip link set eth0 up
	ip route add default via 10.77.0.1

	mount -t tmpfs node /srv
	mkdir /srv/{upper,work,root}
	mount -t overlay root -o lowerdir=/,upperdir=/srv/upper,workdir=/srv/work /srv/root
	cd /srv/root
	mount -t proc proc proc
	mount -t sysfs sysfs sys
	mount -t cgroup2 cgroup2 sys/fs/cgroup
	mount -t tmpfs -o mode=755 tmpfs run
	mount -t tmpfs -o mode=755 dev dev
	cp -a /dev/{null,zero,full,random,urandom,tty,kmsg,fd,stdin,stdout,stderr} dev/
	mkdir -p dev/{pts,shm} run/{lock,sshd,lab,bin} .old
	mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
	ln -s pts/ptmx dev/ptmx
	for folder in dev/shm tmp var/tmp; do mount -t tmpfs tmpfs $folder; done
	for folder in root home; do mount -t tmpfs -o mode=755 tmpfs $folder; done
	mount --bind "$dir" run/lab
	mount --bind -o ro "$LAB_BIN" run/bin
	pivot_root . .old
	umount -l /.old
	mount --make-rshared /
	cd /

	rm -rf /.old /.dockerenv /etc/nodeflight /etc/ansible/facts.d /etc/{hostname,hosts,resolv.conf,machine-id} /var/lib/dbus/machine-id
	rm -f /usr/{,local/}bin/nodeflight
	hostname "$name"
	echo "$name" >/etc/hostname
	tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
	printf '127.0.0.1 localhost\n::1 localhost\n%s %s\n' "$address" "$name" >/etc/hosts
	printf 'nameserver 10.77.0.1\noptions timeout:1 attempts:1\n' >/etc/resolv.conf
	echo 'deploy:*:4000:4000::/home/deploy:/bin/bash' >>/etc/passwd
	echo 'deploy:*:19000:0:99999:7:::' >>/etc/shadow
	echo 'deploy:x:4000:' >>/etc/group
	install -d -o deploy -g deploy /home/deploy
	install -m 644 /run/lab/id.pub /etc/ssh/lab_keys
	install -m 600 /run/lab/host_key /etc/ssh/lab_host_key
	printf '%s\n' 'HostKey /etc/ssh/lab_host_key' 'AuthorizedKeysFile /etc/ssh/lab_keys' 'PasswordAuthentication no' \
		'KbdInteractiveAuthentication no' 'MaxStartups 100' 'Subsystem sftp internal-sftp' >/etc/ssh/sshd_config

	bash -euc "$(<"/run/lab/$name.setup")"
	[[ -e /run/no-sshd ]] || /usr/sbin/sshd -E "/run/lab/$name.sshd"
	touch "/run/lab/$name.ready"
	# As PID 1, this shell reaps what the logins leave.
	while :; do sleep 3600; done
}

case ${LAB_STAGE:-} in
controller) controller ;;
node) node "$@" ;;
*) LAB_STAGE=controller exec unshare --net --pid --fork --kill-child --mount-proc "$0" "$@" ;;
esac
