"""Watches every name and key that Jinja reads, to tell which of them are facts and which are missing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from jinja2 import Undefined
from jinja2.runtime import Context

from . import vault
from .nodes import Nodes
from .trace import Read, is_new_miss, trace
from .unknown import MAYBE, OWNER, VALUE, is_unknown

_RECENT = 20  # a template that goes through all hosts reads thousands of facts


class Reads:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self.racing: set[str] = set()  # hosts that may be ahead of the one whose task this is
        self._latest: tuple[object, Read | None] = (None, None)  # the last fact that was a list or a dictionary
        self._origins: dict[tuple[str, str], list[Read]] = {}

    def derive(self, host: str, names: Iterable[str], reads: list[Read]) -> None:
        """Notes that variables were made from these facts, and so may be copies of them."""
        origins = [read for read in dict.fromkeys(reads) if isinstance(self._nodes.fact(read), (dict, list))]
        self._origins.update({(host, name): origins for name in names})

    def name(self, context: Context, value: object, name: str) -> object:
        trace.has_begun = True
        if isinstance(value, Undefined) or name.startswith("ansible_"):
            if is_new_miss(value) and self._nodes.is_set_at_run_time(name):
                return VALUE if name in ("ansible_host", "ansible_connection", "ansible_managed") else MAYBE
            host = context.parent.get("inventory_hostname", "")
            return self._variable(str(host), name, value)
        if isinstance(value, (dict, list)):
            trace.facts += self._origins.get((str(context.parent.get("inventory_hostname")), name), [])
        trace.secret |= vault.touches(name, value)
        return value

    def member(self, container: Any, key: object, value: object) -> object:
        if isinstance(container, Undefined):
            return value
        if isinstance(container, Mapping) and isinstance(key, str) and OWNER in container:
            is_facts = "inventory_hostname" not in container
            is_open = container[OWNER] in self.racing or (self._nodes.is_set_at_run_time(key) and key != "ansible_host")
            if is_open and is_new_miss(value):
                return MAYBE
            return self._variable(str(container[OWNER]), "ansible_" + key if is_facts and key != "ansible_local" else key, value)
        trace.secret |= vault.touches(key, value)
        parent = self._fact_behind(container)
        read = Read(parent.host, f"{parent.path}.{key}") if parent else Read("", f".{key}")
        if isinstance(value, Undefined):
            if not is_new_miss(value):
                return value
            vague = isinstance(container, dict) and any(map(is_unknown, container))
            return MAYBE if vague else trace.miss(value, read)
        return self._found(read, value) if parent else value

    def _variable(self, host: str, name: str, value: object) -> object:
        fact = name[len("ansible_") :] if name.startswith("ansible_") else ""
        if not isinstance(value, Undefined):
            trace.secret |= vault.touches(name, value)
            if not self._nodes.is_fact(host, fact):
                return value
        elif not is_new_miss(value):
            return value
        elif not self._nodes.is_absent(host, name):
            return MAYBE
        trace.doubt = trace.doubt or self._nodes.doubt(host, fact)
        if isinstance(value, Undefined):
            return trace.miss(value, Read(host, fact) if fact else Read("", name))
        return self._found(Read(host, fact), value)

    def _found(self, read: Read, value: object) -> object:
        if is_unknown(value):
            self._nodes.wonder(read.path)
        elif not callable(value):
            trace.facts.append(read)
        if isinstance(value, (dict, list)):
            self._latest = (value, read)
        return value

    def _fact_behind(self, container: object) -> Read | None:
        """Templating copies values, so that is found by equality, among the facts that this evaluation has read."""
        if container is self._latest[0]:
            return self._latest[1]
        if isinstance(container, (dict, list)):
            for read in reversed(trace.facts[-_RECENT:]):
                value: Any = self._nodes.fact(read)
                if isinstance(value, (dict, list)) and len(container) == len(value) and value == container:
                    return read
        return None
