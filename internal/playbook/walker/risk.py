"""Tells by its words whether a text could fail over a fact or a filter."""

from __future__ import annotations

import functools
import importlib.util

from . import words
from .run import Run
from .step import Step

ANY_FACT = frozenset(["ansible_"])


def may_fail(run: Run, step: Step, written: frozenset[str]) -> bool:
    """While all of a host's variables are known, any undefined name is a finding, so every text must be evaluated."""
    if step.runner.name not in run.nodes.untracked and step.runner.name not in run.nodes.hazy:
        return True
    found = words.closure(written, step.variables)
    if found & _unusable_filters():
        return True
    names = (word for word in found if word.startswith("ansible_") and word not in ("ansible_managed", "ansible_version"))
    return any(
        isinstance(step.variables[name], dict) or step.variables[name] == []
        if name in step.variables
        else not run.nodes.is_set_at_run_time(name)
        for name in names
    )


@functools.lru_cache(maxsize=None)
def _unusable_filters() -> set[str]:
    needs = {"netaddr": ("ipaddr", "ipv4", "ipv6", "ipwrap", "ipsubnet", "nthhost"), "jmespath": ("json_query",)}
    return {name for library, names in needs.items() if not importlib.util.find_spec(library) for name in names}


@functools.lru_cache(maxsize=None)
def template_words(path: str) -> frozenset[str]:
    with open(path, errors="replace") as file:
        found = words.of_value(file.read())
    return found | ANY_FACT if found & {"include", "import", "extends"} else found
