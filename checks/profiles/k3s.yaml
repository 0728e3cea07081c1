source: k3s-io/k3s-ansible 1.2.2 and timothystewart6/k3s-ansible v1.36.2+k3s1+tt1
require:
  ansible: "2.11"
  collection: [ansible.posix, ansible.utils, community.general]
  library: netaddr
  port: 10250
  cidr: [10.42.0.0/16, 10.43.0.0/16]
  check: [lxc_apparmor_profile]
roles:
  server:
    require:
      port: 6443
groups:
  master: server
  node: agent
  proxmox: hypervisor
  server: server
  agent: agent
variables:
  flannel_iface: interface
  calico_iface: interface
  cilium_iface: interface
  proxmox_lxc_ct_ids: ct
  cluster_cidr: {need: cidr, replaces: 10.42.0.0/16}
  service_cidr: {need: cidr, replaces: 10.43.0.0/16}
