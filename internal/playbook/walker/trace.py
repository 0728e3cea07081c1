"""What one evaluation met on its way. Jinja's hooks have no other way back to their caller, so there is one, shared."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from jinja2 import Undefined

from .unknown import OWNER, TRUTHY, is_unknown


@dataclass(frozen=True)
class Read:
    """A fact of one host, or without a host, a variable."""

    host: str
    path: str


@dataclass
class Trace:
    script: tuple[bool, ...] = ()  # how to take the first unknown branches; the rest are taken as true
    branches: int = 0  # unknown ones that were met
    vague: bool = False  # the value is unknown, whatever it looks like
    doubt: str = ""  # a fact was read that an earlier task may have changed
    secret: bool = False
    has_begun: bool = False  # the text has parsed, and read a name
    facts: list[Read] = field(default_factory=list)
    misses: list[Read] = field(default_factory=list)

    @property
    def uncertainty(self) -> tuple[int, bool, str]:
        return self.branches, self.vague, self.doubt

    def restart(self, script: tuple[bool, ...]) -> None:
        self.script, self.branches, self.vague, self.doubt, self.facts, self.misses = script, 0, False, "", [], []
        self.has_begun = False

    def decide(self, value: object) -> object:
        """Stands between a value and the branch that it chooses."""
        if isinstance(value, dict) and len(value) == 1 and OWNER in value:
            return {}  # ansible_facts, before anything is gathered
        if not is_unknown(value) or value == TRUTHY:
            return value
        self.branches += 1
        return TRUTHY if self.branches > len(self.script) or self.script[self.branches - 1] else False

    def miss(self, undefined: Undefined, read: Read) -> Undefined:
        """Numbers an undefined value, so that an error tells which of them was not guarded."""
        self.misses.append(read)
        return type(undefined)(hint=f"{undefined._undefined_message} <miss {len(self.misses) - 1}>")

    def culprit(self, message: str) -> Read | None:
        found = re.search(r"<miss (\d+)>", message)
        return self.misses[int(found[1])] if found and int(found[1]) < len(self.misses) else None


def is_new_miss(value: object) -> bool:
    # From 2.19 on, errors of every kind travel as subclasses of Undefined.
    return type(value).__name__ in ("AnsibleUndefined", "UndefinedMarker") and "<miss " not in (getattr(value, "_undefined_hint", "") or "")


trace = Trace()
