"""Evaluates with Ansible's Templar, once for each way that the unknown branches could go."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ansible import template
from ansible.playbook.conditional import Conditional
from ansible.utils import unsafe_proxy

from . import vault, words
from .memo import memo
from .problem import BY_CHANCE, Outcome, explain
from .trace import trace
from .unknown import MAYBE, OMITTED, VALUE

Variables = dict[str, Any]

# From 2.19 on, text is no template unless it is marked as one. Before, it is one unless it is marked as unsafe.
as_template: Callable[[str], str] = getattr(template, "trust_as_template", str)
as_text: Callable[[Any], Any] = unsafe_proxy.wrap_var if as_template is str else lambda value: value

# A failure that lasts through this many paths, with more to try, is reported as one that may happen.
_MOST_PATHS = 64
# Once the value is known to be unknown, further paths only serve to find what may fail.
_FEW_PATHS = 3


class Evaluator:
    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self.templar = template.Templar(loader=loader)
        self._conditional = Conditional(loader=loader) if not hasattr(self.templar, "evaluate_conditional") else None

    def value(self, source: Any, variables: Variables) -> Outcome:
        if isinstance(source, (bool, int, type(None))) or (isinstance(source, str) and "{" not in source):
            return Outcome(source)
        outcome = self._once(source, words.of_value, variables, lambda: self.templar.template(source))
        outcome.secret |= vault.touches(None, source)
        return outcome

    def condition(self, source: Any, variables: Variables) -> Outcome:
        if isinstance(source, bool):
            return Outcome(source)
        return self._once(source, words.of_expression, variables, lambda: self._decide(source, variables))

    def _decide(self, source: Any, variables: Variables) -> Any:
        if not self._conditional:  # from 2.19 on
            return self.templar.evaluate_conditional(source)
        self._conditional.when = [source]
        return self._conditional.evaluate_conditional(self.templar, variables)

    def _once(self, source: Any, words_of: Callable[[str], frozenset[str]], variables: Variables, evaluate: Callable[[], Any]) -> Outcome:
        self.templar.available_variables = variables
        if not isinstance(source, str):
            return _explore(evaluate)
        key, mutations = (words_of, type(source), source), memo.mutations
        outcome = memo.recall(key, variables)
        if not outcome:
            outcome = _explore(evaluate)
            if not outcome.problem and mutations == memo.mutations:
                memo.keep(key, words_of(source), variables, outcome)
        return outcome

    def file(self, path: str, folders: list[str], variables: Variables, syntax: dict[str, Any]) -> Outcome:
        content, _ = self._loader._get_file_contents(path)
        source = as_template(content.decode(errors="replace"))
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
    doubtful = problem and replace(problem, doubt=problem.doubt or BY_CHANCE)
    return Outcome(MAYBE, doubtful, [read for path in paths for read in path.facts], trace.secret)


def _follow(script: tuple[bool, ...], evaluate: Callable[[], Any]) -> Outcome:
    trace.restart(script)
    try:
        value = evaluate()
    except Exception as error:
        if type(error).__name__ == "AnsibleValueOmittedError":  # from 2.19 on
            return Outcome(OMITTED)
        return Outcome(MAYBE, explain(error), trace.facts, trace.secret)
    if isinstance(value, str) and value.startswith("__omit_place_holder__"):
        value = OMITTED
    trace.facts += [read for read in trace.misses if read.host]
    return Outcome(VALUE if trace.vague or trace.doubt else value, None, trace.facts, trace.secret)
