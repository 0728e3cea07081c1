# 36 assertions on the things that nodeflight looks at, for timing goss. None starts a process.
file:
  /etc/resolv.conf: {exists: true, contents: [nameserver]}
  /etc/hosts: {exists: true, contents: [localhost]}
  /etc/machine-id: {exists: true, filetype: file}
  /etc/os-release: {exists: true, contents: [ID=]}
  /usr/bin/python3: {exists: true}
  /usr/sbin/ip: {exists: true}
  /usr/bin/sudo: {exists: true}
  /dev/kmsg: {exists: true}
  /root: {exists: true, filetype: directory}
  /tmp: {exists: true, mode: "1777"}
  /run/reboot-required: {exists: false}
  /run/cloud-init/status.json: {exists: false}
  /var/lib/dpkg/updates/0000: {exists: false}
  /sys/fs/selinux/enforce: {exists: false}
  /proc/meminfo: {exists: true, contents: [MemTotal]}
  /sys/fs/cgroup/cgroup.controllers: {exists: true}
interface:
  eth0: {exists: true, mtu: 1500, addrs: {contain-element: 192.0.2.10/24}}
mount:
  /: {exists: true, opts: [rw]}
port:
  tcp:6443: {listening: false}
  tcp:10250: {listening: false}
kernel-param:
  kernel.ostype: {value: Linux}
  kernel.hostname: {value: node1}
user:
  root: {exists: true, uid: 0, home: /root}
group:
  root: {exists: true}
