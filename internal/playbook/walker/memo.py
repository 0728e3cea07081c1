"""Keeps the values of variables. Before 2.19, Ansible templates a whole variable, and all that it names, at each read."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ansible.errors import AnsibleError
from jinja2 import Undefined

from . import words
from .trace import Read, trace
from .unknown import VALUE

# What these lead to does not show in the words.
_INDIRECT = frozenset(("hostvars", "vars", "lookup", "query", "q"))


@dataclass
class _Entry:
    names: list[str]
    definitions: list[Any]
    epoch: int | None  # set if any change to any host could change the value
    value: Any
    facts: list[Read]
    secret: bool


class Memo:
    def __init__(self) -> None:
        self.epoch = 0
        self._entries: dict[tuple[object, str], _Entry] = {}

    def clear(self) -> None:
        self._entries.clear()

    def value(self, name: str, variables: Any, evaluate: Callable[[], Any]) -> Any:
        key = (variables.get("inventory_hostname"), name)
        entry = self._entries.get(key)
        if entry and entry.epoch in (None, self.epoch) and list(map(variables.get, entry.names)) == entry.definitions:
            trace.facts += entry.facts
            trace.secret |= entry.secret
            return entry.value
        before, facts = trace.uncertainty, len(trace.facts)
        trace.vague, trace.doubt = False, ""
        try:
            value = evaluate()
            is_steady = trace.uncertainty == (before[0], False, "") and not isinstance(value, Undefined)
        finally:
            trace.vague, trace.doubt = trace.vague or before[1], trace.doubt or before[2]
        if is_steady:
            found = words.closure(frozenset([name]), variables)
            names = [word for word in found if word not in _INDIRECT]
            epoch = (
                self.epoch if found & _INDIRECT or any(word.startswith("ansible_") and word not in variables for word in found) else None
            )
            self._entries[key] = _Entry(names, list(map(variables.get, names)), epoch, value, trace.facts[facts:], trace.secret)
        return value


memo = Memo()


def install() -> None:
    try:
        from ansible.template.vars import AnsibleJ2Vars
    except ImportError:
        return
    get = AnsibleJ2Vars.__getitem__
    under_way: set[tuple[int, str]] = set()

    def kept(scope: Any, name: str) -> Any:
        variables = scope._templar.available_variables
        definition = variables.get(name)
        if name == "vars" or not (isinstance(definition, (dict, list)) or words.of_value(definition)) or name in _locals(scope):
            return get(scope, name)
        return memo.value(name, variables, lambda: evaluate(scope, name, definition))

    def evaluate(scope: Any, name: str, definition: Any) -> Any:
        # Ansible would go on to Python's limit, and the second try below would double that work at each level.
        key = (id(scope._templar.available_variables), name)
        if key in under_way:
            raise AnsibleError("recursive loop detected")
        under_way.add(key)
        try:
            if isinstance(definition, (dict, list)):
                # If a member fails, Ansible has its own way to say so.
                with contextlib.suppress(Exception):
                    return _by_member(definition, scope._templar)
            return get(scope, name)
        finally:
            under_way.remove(key)

    AnsibleJ2Vars.__getitem__ = kept


def _by_member(definition: Any, templar: Any) -> Any:
    """An unknown branch in one member of a container leaves the others known."""
    if not words.of_value(definition):
        return templar.template(definition)
    if isinstance(definition, dict):
        return {key: _by_member(member, templar) for key, member in definition.items()}
    if isinstance(definition, list):
        return [_by_member(member, templar) for member in definition]
    before = trace.uncertainty
    trace.vague, trace.doubt = False, ""
    try:
        value = templar.template(definition)
        return value if trace.uncertainty == (before[0], False, "") else VALUE
    finally:
        trace.branches, trace.vague, trace.doubt = before


def _locals(scope: Any) -> Any:
    return scope.maps[0] if hasattr(scope, "maps") else scope._locals
