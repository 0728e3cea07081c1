source: k3s-ansible
require:
  check: [lxc_apparmor_profile]
roles:
  server:
    require:
      port: [6443]
  hypervisor: {}
groups:
  master: server
  node: agent
  proxmox: hypervisor
variables:
  flannel_iface: interface
