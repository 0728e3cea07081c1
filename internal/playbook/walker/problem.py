"""Why a task fails, and how to tell that from one of Ansible's errors. Their own words could quote a secret."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ansible.utils.collection_loader._collection_finder import _get_collection_metadata

from .loops import short
from .trace import Read, trace
from .unknown import MAYBE, is_unknown

BY_CHANCE = "a run-time value leads to that read"

_ERRORS = {
    "library": r"(?:install|Python library \()\s*(?:python-|python's )?\"?(netaddr|jmespath)",
    "plugin": r"(?:Could not load|No (?:filter|test) named|(?:filter|test) plugin) [\"']([\w.]+)[\"'](?! failed)",
    "conditional": r"Conditionals must have a (boolean) result",
    "vault": r"(no vault secrets|Decryption failed|undecryptable)",
    "recursion": r"[Rr]ecursive (loop) detected",
    "comparison": r"<text against a (number)>",
    "syntax": r"(template error while templating string|Syntax error in (?:template|expression))",
}
_LOADING = {
    "vault": _ERRORS["vault"],
    "file": r"Could not find or access|Unable to retrieve file|(role|vars file) .* was not found",
    "yaml": r"Syntax Error while loading YAML|YAML parsing failed|is not a valid attribute for a|conflicting action statements",
}


@dataclass(frozen=True)
class Problem:
    kind: str  # message.go has the words for each
    name: str = ""
    owner: str = ""  # the host whose fact it is
    doubt: str = ""  # what must hold for it to happen, if it is not certain


@dataclass
class Outcome:
    value: Any = MAYBE
    problem: Problem | None = None
    facts: list[Read] = field(default_factory=list)  # whose values went into it
    secret: bool = False


def explain(error: BaseException) -> Problem | None:
    """Returns nothing for an error that an unknown value may have caused."""
    message, doubt = f"{error} {error.__cause__}", trace.doubt or (BY_CHANCE if trace.vague else "")
    read = trace.culprit(message)
    if read:
        return Problem("undefined", read.path, read.host, doubt)
    for kind, pattern in _ERRORS.items():
        found = re.search(pattern, message)
        if found and kind == "plugin":
            name = _successor(short(found[1]))
            return Problem(kind if "." in name else "filter", name, "", doubt)
        # Only in the task's own text: the real run may know better than to take a variable's value for a template.
        if found and not (kind == "syntax" and trace.has_begun):
            return Problem(kind, found[1], "", doubt)
    return None


def explain_loading(error: str) -> Problem | None:
    """Is for a file of variables or tasks that Ansible reads in the course of the run."""
    module = re.search(r"couldn't resolve module/action '([\w.]+)'", error)
    if module:
        return Problem("plugin", module[1])
    return next((Problem(kind) for kind, pattern in _LOADING.items() if re.search(pattern, error) and not is_unknown(error)), None)


def _successor(name: str) -> str:
    """Returns the full name of a filter that has moved from Ansible to a collection."""
    return str(_get_collection_metadata("ansible.builtin")["plugin_routing"]["filter"].get(name, {}).get("redirect", name))
