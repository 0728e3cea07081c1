"""Keeps what a text came to, for as long as the variables that it could read stay the same. Most are the same on all hosts."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from ansible.errors import AnsibleError

from . import words
from .problem import Outcome
from .trace import Read

# What these lead to does not show in the words.
_INDIRECT = frozenset(("hostvars", "vars", "lookup", "query", "q"))


@dataclass
class _Entry:
    host: str
    names: list[str]
    definitions: list[Any]
    epoch: int | None  # set if any change to any host could change the outcome
    outcome: Outcome


class Memo:
    def __init__(self) -> None:
        self.epoch = 0
        self.mutations = 0  # a text that changes a list or a dictionary must be evaluated each time
        self.standing: Callable[[str], Hashable] = str  # what decides a host's outcomes beside its variables
        self._entries: dict[Hashable, _Entry] = {}

    def mutate(self) -> None:
        self.mutations += 1
        self._entries.clear()

    def recall(self, text: Hashable, variables: Any) -> Outcome | None:
        host = variables.get("inventory_hostname", "")
        standing = self.standing(host)
        for entry in filter(None, (self._entries.get((text, standing, host)), self._entries.get((text, standing)))):
            with contextlib.suppress(AnsibleError):  # comparing opens a vault
                if entry.epoch in (None, self.epoch) and list(map(variables.get, entry.names)) == entry.definitions:
                    known = entry.outcome
                    facts = known.facts if entry.host == host else [Read(host, read.path) for read in known.facts]
                    return Outcome(known.value, None, facts, known.secret)
        return None

    def keep(self, text: Hashable, written: frozenset[str], variables: Any, outcome: Outcome) -> None:
        host, found = variables.get("inventory_hostname", ""), words.closure(written, variables)
        is_open = found & _INDIRECT or any(word.startswith("ansible_") and word not in variables for word in found)
        names, standing = list(found - _INDIRECT), self.standing(host)
        entry = _Entry(host, names, list(map(variables.get, names)), self.epoch if is_open else None, outcome)
        self._entries[text, standing, host] = entry
        if not is_open and all(read.host == host for read in outcome.facts):
            self._entries[text, standing] = entry


memo = Memo()
