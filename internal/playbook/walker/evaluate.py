"""Evaluates with Ansible's Templar, once for each way that the unknown branches could go."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ansible import template
from ansible.playbook.conditional import Conditional

from . import vault
from .trace import Read, trace
from .unknown import MAYBE, OMITTED, VALUE

Variables = dict[str, Any]

# A failure that lasts through this many paths, with more to try, is reported as one that may happen.
_MOST_PATHS = 64
# Once the value is known to be unknown, further paths only serve to find what may fail.
_FEW_PATHS = 3

_ERRORS = {
    "library": r"(?:install|Python library \()\s*(?:python-|python's )?\"?(netaddr|jmespath)",
    "plugin": r"(?:Could not load|No (?:filter|test) named|(?:filter|test) plugin) [\"']([\w.]+)[\"'](?! failed)",
    "conditional": r"Conditionals must have a (boolean) result",
}


@dataclass(frozen=True)
class Problem:
    kind: str  # "undefined", "refusal", "module", "file", or a key of _ERRORS
    name: str = ""
    owner: str = ""  # the host whose fact it is
    doubt: str = ""  # what must hold for it to happen, if it is not certain


@dataclass
class Outcome:
    value: Any = MAYBE
    problem: Problem | None = None
    facts: list[Read] = field(default_factory=list)  # whose values went into it
    secret: bool = False


class Evaluator:
    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self.templar = template.Templar(loader=loader)

    def value(self, source: Any, variables: Variables) -> Outcome:
        if isinstance(source, (bool, int, type(None))) or (isinstance(source, str) and "{" not in source):
            return Outcome(source)
        self.templar.available_variables = variables
        outcome = _explore(lambda: self.templar.template(source))
        outcome.secret |= vault.touches(None, source)
        return outcome

    def condition(self, source: Any, variables: Variables) -> Outcome:
        if isinstance(source, bool):
            return Outcome(source)
        self.templar.available_variables = variables
        if hasattr(self.templar, "evaluate_conditional"):
            return _explore(lambda: self.templar.evaluate_conditional(source))
        holder = Conditional(loader=self._loader)
        holder.when = [source]
        return _explore(lambda: holder.evaluate_conditional(self.templar, variables))

    def file(self, path: str, folders: list[str], variables: Variables, syntax: dict[str, Any]) -> Outcome:
        content, _ = self._loader._get_file_contents(path)
        source = getattr(template, "trust_as_template", str)(content.decode(errors="replace"))
        templar = template.Templar(loader=self._loader, variables=variables).copy_with_new_env(searchpath=folders, **syntax)
        return _explore(lambda: templar.template(source, escape_backslashes=False))


def _explore(evaluate: Callable[[], Any]) -> Outcome:
    scripts: deque[tuple[bool, ...]] = deque([()])
    paths: list[Outcome] = []
    agree, trace.secret = True, False
    suspect = False  # a missing fact was read, though no path has failed over it yet
    while scripts and len(paths) < (_MOST_PATHS if agree or suspect else _FEW_PATHS):
        script = scripts.popleft()
        path = _follow(script, evaluate)
        paths.append(path)
        agree = agree and (bool(path.problem), path.value) == (bool(paths[0].problem), paths[0].value)
        agree = agree and (path.problem is not None or path.value not in (MAYBE, VALUE))
        suspect = (suspect or any(read.host for read in trace.misses)) and not any(tried.problem for tried in paths)
        scripts.extend((*script, *[True] * ahead, False) for ahead in range(trace.branches - len(script)))
    if len(paths) == 1 or (agree and not scripts):
        return paths[0]
    problem = next((path.problem for path in paths if path.problem), None)
    doubtful = problem and Problem(problem.kind, problem.name, problem.owner, problem.doubt or "a run-time value leads to that read")
    return Outcome(MAYBE, doubtful, [read for path in paths for read in path.facts], trace.secret)


def _follow(script: tuple[bool, ...], evaluate: Callable[[], Any]) -> Outcome:
    trace.restart(script)
    try:
        value = evaluate()
    except Exception as error:
        if type(error).__name__ == "AnsibleValueOmittedError":  # from 2.19 on
            return Outcome(OMITTED)
        return Outcome(MAYBE, _explain(error), trace.facts, trace.secret)
    if isinstance(value, str) and value.startswith("__omit_place_holder__"):
        value = OMITTED
    trace.facts += [read for read in trace.misses if read.host]
    return Outcome(VALUE if trace.vague or trace.doubt else value, None, trace.facts, trace.secret)


def _explain(error: BaseException) -> Problem | None:
    """Returns nothing for an error that an unknown value may have caused."""
    message, doubt = f"{error} {error.__cause__}", trace.doubt or ("a run-time value leads to that read" if trace.vague else "")
    read = trace.culprit(message)
    if read:
        return Problem("undefined", read.path, read.host, doubt)
    for kind, pattern in _ERRORS.items():
        found = re.search(pattern, message)
        if found:
            return Problem(kind, found[1], "", doubt)
    return None
