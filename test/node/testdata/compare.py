"""Stages each set-up in setups.json in namespaces of its own, and prints what Ansible and nodeflight see there."""

import ctypes
import json
import os
import subprocess
from pathlib import Path

from ansible.module_utils import basic
from ansible.module_utils.facts.network.linux import LinuxNetwork
from ansible.module_utils.facts.system.dns import DnsFactCollector
from ansible.module_utils.facts.system.platform import PlatformFactCollector
from ansible.module_utils.facts.system.selinux import SelinuxFactCollector

NEW_NET_AND_MOUNTS = 0x40020000

basic._ANSIBLE_ARGS = b'{"ANSIBLE_MODULE_ARGS": {}}'
module = basic.AnsibleModule(argument_spec={})


def observe(setup):
    assert ctypes.CDLL(None).unshare(NEW_NET_AND_MOUNTS) == 0
    subprocess.run(["sh", "-ec", "mount --make-rprivate /; mount -t sysfs sysfs /sys"], check=True)
    # Random commands often contradict each other; those that the kernel refuses just drop out.
    subprocess.run(["ip", "-force", "-batch", "-"], input=setup["IP"], text=True, capture_output=True, check=False)
    Path("/etc/resolv.conf").write_text(setup["Resolver"], encoding="latin-1")
    Path("/etc/machine-id").write_text(setup["MachineID"], encoding="latin-1")

    facts = LinuxNetwork(module).populate()
    facts["interfaces"] = list(facts["interfaces"])
    for collector in (DnsFactCollector, PlatformFactCollector, SelinuxFactCollector):
        facts.update(collector().collect(module))
    return {"ansible": facts, "nodeflight": json.loads(subprocess.check_output(["nodeflight", "facts"]))}


for setup in json.loads(Path("setups.json").read_text()):
    if not os.fork():
        print(json.dumps(observe(setup)), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
