#!/bin/bash
# Runs in the VM at the end of its boot, before it is saved.
set -euo pipefail

ip link add eth0 type dummy
ip addr add 192.0.2.20/24 dev eth0
ip link set eth0 up
ip route add default via 192.0.2.1

cat >/usr/local/sbin/ct-config <<'SCRIPT'
#!/bin/bash
# ct-config [KEY=VALUE...]: writes /run/ct.conf, for the container /srv/ct with these keys over LXC's defaults.
# Then: lxc-execute -n ct -f /run/ct.conf -- COMMAND, or lxc-start with the same options.
cat - <(printf '%s\n' "$@") >/run/ct.conf <<CONFIG
lxc.include = /usr/share/lxc/config/common.conf
lxc.rootfs.path = dir:/srv/ct
lxc.net.0.type = empty
lxc.mount.entry = /usr/local/bin usr/local/bin none bind 0 0
CONFIG
SCRIPT
chmod +x /usr/local/sbin/ct-config

systemctl is-system-running --wait || {
	systemctl --failed
	exit 1
}
sync
