# What this node's playbooks need. The timer, the live fact and `nodeflight` itself all read this file.
# Flags win over it. To apply a change now: systemctl start nodeflight

# A set of needs: kubespray, k3s, kubeadm, or the path of your own profile.
#profile: k3s

# The node's part in that profile: server, agent or hypervisor.
#role: server

# More needs. `nodeflight --help` lists the keys.
#require:
#  interface: lo
#  command: [sh, tar]
#  memory: 512M

# Checks to leave out of the verdict. `nodeflight explain` lists the ids.
#ignore: [selinux_mode_key]

# What makes the node not ready: fail, or warn too.
#fail_on: fail

# The controller's ansible-core, for the checks that depend on it.
#ansible_version: 2.17

# Also run the checks that send packets or touch network mounts.
#probe: false

# Where the timer also writes metrics, for node_exporter's textfile collector.
#prometheus_file: /var/lib/prometheus/node-exporter/nodeflight.prom
