source: Kubespray v2.31.0, and its main branch at 46dbdd399
require:
  ansible: 2.18-2.18
  collection: [ansible.posix, ansible.utils, community.general]
  library: netaddr
  memory: 1024M
  port: 10250
  cidr: [10.233.0.0/18, 10.233.64.0/18]
  module: [ip_vs, dummy, vxlan]
  check: [lxc_apparmor_profile]
repairs: [net_ip_binary]
roles:
  server:
    require:
      memory: 1500M
      port: [6443, 10257, 10259]
groups:
  kube_control_plane: server
  kube_node: agent
  etcd: agent
variables:
  ip: address
  ip6: address
  kube_service_addresses: {need: cidr, replaces: 10.233.0.0/18}
  kube_pods_subnet: {need: cidr, replaces: 10.233.64.0/18}
