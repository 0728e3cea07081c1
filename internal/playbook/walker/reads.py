"""Watches every name and key that Jinja reads, to tell which of them are facts and which are missing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from jinja2 import Undefined
from jinja2.runtime import Context

from . import vault
from .trace import Read, is_new_miss, trace
from .unknown import MAYBE, OWNER, VALUE, is_unknown


class Knowledge(Protocol):
    def is_set_at_run_time(self, name: str) -> bool: ...
    def is_absent(self, host: str, name: str) -> bool: ...
    def doubt(self, host: str, fact: str) -> str: ...
    def wonder(self, host: str, fact: str) -> None: ...
    def is_fact(self, host: str, fact: str) -> bool: ...


class Reads:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        # Templating copies values, so the fact behind a container is found by equality: the one read last.
        self._containers: dict[Read, object] = {}

    def name(self, context: Context, value: object, name: str) -> object:
        if isinstance(value, Undefined) or name.startswith("ansible_"):
            if is_new_miss(value) and self._knowledge.is_set_at_run_time(name):
                return VALUE if name in ("ansible_host", "ansible_connection", "ansible_managed") else MAYBE
            host = context.parent.get("inventory_hostname", "")
            return self._variable(str(host), name, value)
        trace.secret |= vault.touches(name, value)
        return value

    def member(self, container: Any, key: object, value: object) -> object:
        if isinstance(container, Undefined):
            return value
        if isinstance(container, Mapping) and isinstance(key, str) and OWNER in container:
            is_facts = "inventory_hostname" not in container
            if is_new_miss(value) and self._knowledge.is_set_at_run_time(key) and key != "ansible_host":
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
            if not self._knowledge.is_fact(host, fact):
                return value
        elif not is_new_miss(value):
            return value
        elif not self._knowledge.is_absent(host, name):
            return MAYBE
        trace.doubt = trace.doubt or self._knowledge.doubt(host, fact)
        if isinstance(value, Undefined):
            return trace.miss(value, Read(host, fact) if fact else Read("", name))
        return self._found(Read(host, fact), value)

    def _found(self, read: Read, value: object) -> object:
        if is_unknown(value):
            self._knowledge.wonder(read.host, read.path)
        elif not callable(value):
            trace.facts.append(read)
        if isinstance(value, (dict, list)):
            self._containers.pop(read, None)
            self._containers[read] = dict(value) if isinstance(value, dict) else list(value)
        return value

    def _fact_behind(self, container: object) -> Read | None:
        if isinstance(container, (dict, list)):
            for read, value in reversed(self._containers.items()):
                if len(container) == len(value) and value == container:  # type: ignore[arg-type]
                    return read
        return None
