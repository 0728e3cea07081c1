"""One task on one host, and what it has met so far."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field, replace
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from . import loops
from .evaluate import Evaluator, Variables
from .problem import Outcome, Problem
from .progress import Runner, quote
from .trace import Read
from .unknown import OMITTED, defined, is_unknown


@dataclass
class Step:
    task: Any
    runner: Runner
    variables: Variables
    evaluator: Evaluator
    doubts: list[str]  # what must hold for the task to run
    peers: list[Runner]  # the hosts that get its results: all of them with run_once
    facts: list[Read] = field(default_factory=list)  # that its guards read
    reads: list[Read] = field(default_factory=list)  # all that it read
    problem: Problem | None = None
    is_templated: bool = False  # Ansible had evaluated the task's keywords when the problem arose
    secret: bool = False  # something that it read must not be printed
    item: Variables = field(default_factory=dict)
    args: Variables = field(default_factory=dict)
    environment: Variables = field(default_factory=dict)

    @functools.cached_property
    def action(self) -> str:
        action = str(self.task.action)
        return "package" if "pkg_mgr" in action else loops.short(action)  # as it was written before there was that module

    @property
    def has_failed(self) -> bool:
        return self.problem is not None and not self.problem.doubt

    @property
    def is_sure(self) -> bool:
        """Reports whether the task runs, if its host gets this far."""
        return not self.doubts and not (self.runner.attempt and self.runner.attempt.may_fail)

    def fail(self, problem: Problem) -> None:
        problem = replace(problem, doubt=" and ".join(dict.fromkeys(filter(None, [*self.doubts, problem.doubt]))))
        if self.problem is None or (self.problem.doubt and not problem.doubt):
            self.problem = problem

    def refuse(self, why: str) -> None:
        """Is for a failure that the author has written. Whether a run-time result will suit them is no question about the node."""
        if not self.doubts or any(not read.path.startswith(("os_family", "distribution")) for read in self.facts):
            self.fail(Problem("refusal", why))

    def take(self, outcome: Outcome) -> Any:
        self.secret |= outcome.secret
        self.reads += outcome.facts
        if outcome.problem:
            self.fail(outcome.problem)
        return outcome.value

    def value(self, source: Any) -> Any:
        """Evaluates the members of a container one by one, so that an unknown one does not hide the others."""
        if isinstance(source, dict):
            return {key: self.value(member) for key, member in source.items()}
        if isinstance(source, list):
            return [self.value(member) for member in source]
        return defined(self.take(self.evaluator.value(source, self.variables)))

    def peek(self, source: Any) -> Any:
        """Is for a value that the task does not fail over."""
        outcome = self.evaluator.value(source, self.variables)
        self.secret |= outcome.secret
        return None if isinstance(outcome.value, str) and outcome.value == OMITTED else outcome.value

    def flag(self, source: Any) -> bool | None:
        value = self.peek(source)
        return None if is_unknown(value) else bool(boolean(value or False, strict=False))

    def holds(self, conditions: list[Any]) -> bool:
        """Reports whether all conditions may be true, and adds the unknown ones to the doubts."""
        for condition in conditions:
            outcome = self.evaluator.condition(condition, self.variables)
            value = self.take(outcome)
            self.facts += outcome.facts if value is True else []
            if value is False or (outcome.problem and not outcome.problem.doubt):
                return False
            if value is not True:
                self.doubts = [*self.doubts, quote([condition])]
        return True
