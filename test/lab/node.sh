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

# shellcheck source=test/lab/machine.sh
source "${0%/*}/machine.sh"
enter_root "$bin" "$share" /run/share
take_identity node1 "192.0.2.10 node1.example.test node1" 192.0.2.1

# The far end of the cable lives in the namespace "lan", so the node sees one interface.
ip netns add lan
ip link add eth0 type veth peer name gw netns lan
ip -n lan addr add 192.0.2.1/24 dev gw
ip -n lan link set gw up
bring_up_eth0 192.0.2.10/24 192.0.2.1

cd /run/share
bash -euc "$setup" >&2 || exit 125
# Not exec: PID 1 of a namespace ignores signals that it has no handler for.
bash -c "$script" && exit
