"""Before 2.19, Ansible templates a whole variable, and all that it names, at each read. This does it once, member by member."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable
from typing import Any

from ansible.errors import AnsibleError
from jinja2 import Undefined

from . import words
from .memo import memo
from .problem import Outcome
from .trace import trace
from .unknown import VALUE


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
        return _once(name, frozenset([name]), variables, lambda: evaluate(scope, name, definition))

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


def _once(key: Hashable, written: frozenset[str], variables: Any, evaluate: Callable[[], Any]) -> Any:
    known = memo.recall(key, variables)
    if known:
        trace.facts += known.facts
        trace.secret |= known.secret
        return known.value
    before, facts, mutations = trace.uncertainty, len(trace.facts), memo.mutations
    trace.vague, trace.doubt = False, ""
    try:
        value = evaluate()
        if trace.uncertainty == (before[0], False, "") and not isinstance(value, Undefined) and mutations == memo.mutations:
            memo.keep(key, written, variables, Outcome(value, None, trace.facts[facts:], trace.secret))
        return value
    finally:
        trace.vague, trace.doubt = trace.vague or before[1], trace.doubt or before[2]


def _by_member(definition: Any, templar: Any) -> Any:
    """An unknown branch in one member of a container leaves the others known."""
    if not words.of_value(definition):
        return templar.template(definition)
    if isinstance(definition, dict):
        return {key: _by_member(member, templar) for key, member in definition.items()}
    if isinstance(definition, list):
        return [_by_member(member, templar) for member in definition]
    key = (type(definition), definition)
    return _once(key, words.of_value(definition), templar.available_variables, lambda: _member(definition, templar))


def _member(definition: str, templar: Any) -> Any:
    before = trace.uncertainty
    trace.vague, trace.doubt = False, ""
    try:
        value = templar.template(definition)
        return value if trace.uncertainty == (before[0], False, "") else VALUE
    finally:
        trace.branches, trace.vague, trace.doubt = before


def _locals(scope: Any) -> Any:
    return scope.maps[0] if hasattr(scope, "maps") else scope._locals
