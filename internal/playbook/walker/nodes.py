"""What nodeflight knows of the nodes, and what the walk has lost track of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from ansible import constants

from .channel import Channel
from .evaluate import Variables, as_text
from .loops import as_list
from .trace import Read
from .unknown import MAYBE, holds_unknown
from .variables import Scopes, either

_MINIMAL = """apparmor caps cmdline date_time distribution dns env fips local lsb pkg_mgr platform python selinux service_mgr
    ssh_pub_keys user"""
# The executor adds these for each task, from the connection, the play and the template.
_SET_AT_RUN_TIME = re.compile(
    r"template_\w+|ansible_(ssh_(?!host_key_\w+_public)|become|failed_|parent_role_|loop|index_var|delegated_|search_path|managed|python_interp)\w*"
)


class Nodes:
    def __init__(self, channel: Channel, scopes: Scopes) -> None:
        self._channel, self._scopes = channel, scopes
        self._doubts: dict[str, dict[str, str]] = defaultdict(dict)
        self._absent: dict[tuple[str, str], str] = {}
        self._wanted: set[str] = set()
        self._connection_names = {name for names in constants.MAGIC_VARIABLE_MAPPING.values() for name in names}
        self.is_walking = False  # nodeflight answers nothing while the playbook loads
        self.hazy: set[str] = set()  # hosts that have been through something which the walk could not follow
        self.untracked: set[str] = set()  # hosts on which something may have set variables that the walk has not seen

    def is_set_at_run_time(self, name: str) -> bool:
        return name in self._connection_names or bool(_SET_AT_RUN_TIME.fullmatch(name))

    def is_absent(self, host: str, name: str) -> bool:
        """Reports whether a variable that the walk does not have will be missing in the real run too."""
        if not self.is_walking or not host:
            return True
        if not name.startswith("ansible_") or name == "ansible_host":
            return host not in self.untracked
        if (host, name) not in self._absent:
            self._absent[host, name] = self._channel.ask("absent", host=host, name=name[len("ansible_") :])
        return self._absent[host, name] == "from the node" or (self._absent[host, name] == "from the run" and host not in self.untracked)

    def wonder(self, fact: str) -> None:
        """Says that a fact's value was wanted. nodeflight may be able to find it out."""
        if self.is_walking and fact not in self._wanted:
            self._wanted.add(fact)
            self._channel.tell("wonder", name=fact)

    def is_fact(self, host: str, fact: str) -> bool:
        return "ansible_" + fact in self._scopes.facts[host]

    def fact(self, read: Read) -> object:
        value: Any = self._scopes.facts[read.host]
        for key in f"ansible_{read.path}".split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def standing(self, host: str) -> Hashable:
        return (host in self.untracked, len(self.untracked), *self._doubts[host].items())

    def doubt(self, host: str, fact: str) -> str:
        doubts = self._doubts[host]
        return doubts.get(fact, doubts.get("*", "") if fact and not self.is_fact(host, fact) else "")

    def gather(self, node: str, owner: str, args: Variables, sure: bool) -> None:
        """Gives owner the facts that the setup module would bring from node."""
        subset, patterns = _words(args.get("gather_subset")), _words(args.get("filter"))
        sure = sure and not holds_unknown([subset, patterns])
        if holds_unknown([subset, patterns]):
            subset = patterns = []
        answer = self._channel.ask("gather", host=owner, node=node, collectors=_collectors(subset), filters=patterns, sure=sure)
        facts = as_text({"ansible_" + name: value for name, value in answer["facts"].items()})
        facts["module_setup"] = True
        self._scopes.set_facts(owner, facts if sure else either(self._scopes.facts[owner], facts))
        self._doubts[owner].update(answer["doubts"])
        self._absent.clear()

    def lose_facts(self, host: str, names: list[str]) -> None:
        self._scopes.set_facts(host, dict.fromkeys(names, MAYBE))

    def clear(self, host: str) -> None:
        self._scopes.clear_facts(host)
        self._channel.tell("clear", host=host)
        self._absent.clear()


def _words(value: Any) -> list[str]:
    return [word for item in as_list(value or []) for word in str(item).split(",")]


def _collectors(subset: list[str]) -> list[str]:
    """Returns the names of the collectors that Ansible picks for a gather_subset, or none for all."""
    if subset in ([], ["all"]):
        return []
    from ansible.module_utils.facts import collector, default_collectors  # slow, and seldom needed

    try:
        classes = collector.collector_classes_from_gather_subset(
            default_collectors.collectors,
            minimal_gather_subset=frozenset(_MINIMAL.split()),
            gather_subset=subset,
            platform_info={"system": "Linux"},
        )
    except TypeError:  # an unknown subset
        return []
    return [picked.name for picked in classes] or ["none"]
