source: kubeadm's preflight, with system-validators v1.12.0
require:
  port: 10250
  check: [lxc_apparmor_profile]
roles:
  server:
    require:
      cpus: 2
      memory: 1700M
      port: [6443, 2379, 2380, 10257, 10259]
groups:
  kube_control_plane: server
  master: server
  server: server
  kube_node: agent
  node: agent
  agent: agent
