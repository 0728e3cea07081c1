#!/bin/bash
# vm_image.sh FOLDER
#
# Writes kernel, initrd and disk of a Debian 12 VM into FOLDER. The VM holds systemd, SELinux,
# AppArmor, LXC, Ansible, rpm, the user "ops", and in /srv a container's root file system and systemd-resolved's package.
# Once booted, it runs the scripts that arrive on its virtio port; see vm.go.
set -euo pipefail

folder=$1
root=$folder/root
packages=linux-image-cloud-amd64,systemd-sysv,dbus,udev,iproute2,procps,kmod,e2fsprogs,sudo,strace,jq,rpm
packages+=,selinux-basics,selinux-policy-default,python3-selinux,apparmor,lxc,lxcfs,ansible-core
# Installed, it would take over /etc/resolv.conf in every test.
download="cd '$root/srv' && APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG apt-get -qq download systemd-resolved"

mmdebstrap --quiet --variant=essential --include=iproute2,mount,passwd,python3,systemd-sysv bookworm "$folder/ct" &
mmdebstrap --quiet --variant=apt --include="$packages" --customize-hook="$download" bookworm "$root"
wait $!
mv "$folder/ct" "$root/srv/ct"
mv "$root"/boot/initrd.img-* "$folder/initrd"
cp "$root"/boot/vmlinuz-* "$folder/kernel"

cd "$root"
for system in . srv/ct; do
	chroot "$system" useradd --create-home --uid 1000 --shell /bin/bash ops
	echo 'nameserver 192.0.2.1' >"$system/etc/resolv.conf"
	printf '127.0.0.1 localhost\n192.0.2.20 vm1.example.test vm1\n' >"$system/etc/hosts"
	echo vm1 >"$system/etc/hostname"
done
echo '/dev/vda / ext4 defaults 0 0' >etc/fstab

cat >usr/local/sbin/lab-agent <<'AGENT'
#!/bin/bash
exec 3<>/dev/virtio-ports/lab
mkdir /run/lab
while read -r script input <&3; do
	head -c "$script" <&3 >/run/lab/script
	head -c "$input" <&3 >/run/lab/in
	bash /run/lab/script </run/lab/in >/run/lab/out 2>/run/lab/err 3<&-
	echo "$? $(base64 -w0 /run/lab/out). $(base64 -w0 /run/lab/err)." >&3
	rm /run/lab/*
done
AGENT
chmod +x usr/local/sbin/lab-agent
cat >etc/systemd/system/lab.service <<'UNIT'
[Unit]
After=multi-user.target dev-virtio\x2dports-lab.device
Requires=dev-virtio\x2dports-lab.device

[Service]
SELinuxContext=-unconfined_u:unconfined_r:unconfined_t:s0
ExecStart=/bin/bash /usr/local/sbin/lab-agent
UNIT
mkdir -p etc/systemd/system/graphical.target.wants
ln -s ../lab.service etc/systemd/system/graphical.target.wants/
# The timers would take dpkg's lock, or the CPU, in the middle of a test.
for unit in {lxc-net,selinux-autorelabel,selinux-autorelabel-mark,serial-getty@ttyS0,getty-static,getty@tty1,e2scrub_reap}.service \
	{apt-daily,apt-daily-upgrade,dpkg-db-backup,e2scrub_all,fstrim}.timer; do
	ln -sf /dev/null "etc/systemd/system/$unit"
done

rm -f .autorelabel
setfiles -F -e "$root/srv/ct" -r "$root" -c etc/selinux/default/policy/policy.* etc/selinux/default/contexts/files/file_contexts "$root"
mke2fs -q -t ext4 -d "$root" "$folder/disk" 16G >/dev/null
cd /
rm -rf "$root"
