"""One task on one host: its loop, its guards and its arguments, in the order of Ansible's executor."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from . import loops
from .evaluate import Evaluator, Outcome, Problem, Variables
from .progress import Runner, quote
from .trace import Read
from .unknown import MAYBE, OMITTED, VALUE, defined, is_shuffled, is_unknown

# The items after these are not read, and what they set is unknown.
MOST_ITEMS = 1000


@dataclass
class Step:
    task: Any
    runner: Runner
    variables: Variables
    evaluator: Evaluator
    doubts: list[str]  # what must hold for the task to run
    peers: list[Runner]  # the hosts that get its results: all of them with run_once
    facts: list[Read] = field(default_factory=list)  # that its guards read
    problem: Problem | None = None
    secret: bool = False  # something that it read must not be printed
    item: Variables = field(default_factory=dict)
    args: Variables = field(default_factory=dict)
    environment: Variables = field(default_factory=dict)

    @property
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

    def rounds(self, find_file: Any) -> Iterator[Step]:
        """Yields the task once for each item whose guards may hold."""
        doubts, items = self.doubts, self._items(find_file)
        if self.problem:
            # Ansible passes over a broken loop if the guards are false without it.
            problem, self.problem = self.problem, None
            self.variables.setdefault(self._loop_var, MAYBE)
            if self.holds(self.task.when):
                self.fail(problem)
            if not problem.doubt:
                return
        if items is not None and (not isinstance(items, list) or len(items) > MOST_ITEMS):
            item = items if self.task.loop_with and is_unknown(items) else MAYBE  # first_found knows how the name ends
            items, doubts = [item], doubts if self.task.loop_with == "sequence" else [*doubts, "its loop has an item"]
        for index, item in enumerate([None] if items is None else items):
            self.doubts, self.item = doubts, {} if items is None else self._loop_variables(index, item)
            self.variables.update(self.item)
            if self.holds(self.task.when):
                yield self
            if getattr(self.task.loop_control, "break_when", None):
                doubts = [*doubts, "its loop goes on"]

    @property
    def _loop_var(self) -> str:
        return str(self.peek(self.task.loop_control and self.task.loop_control.loop_var) or "item")

    def _loop_variables(self, index: int, item: Any) -> Variables:
        variables = {"ansible_loop_var": self._loop_var, self._loop_var: item}
        index_var = self.task.loop_control and self.task.loop_control.index_var
        if index_var:
            variables.update({"ansible_index_var": index_var, index_var: VALUE if is_unknown(item) else index})
        return variables

    def _items(self, find_file: Any) -> Any:
        source, form = self.task.loop, loops.short(self.task.loop_with or "")
        if source is None:
            return None
        if form == "first_found":
            found = loops.first_found([self._defined_terms(source)], find_file)
            if found is None:
                self.fail(Problem("file"))
            return found
        terms = self.value(source)
        terms = terms[:-1] if is_shuffled(terms) else terms
        return loops.arrange(form, loops.as_list(terms)) if form and not is_unknown(terms) else terms

    def _defined_terms(self, source: Any) -> Any:
        """first_found leaves out a name that cannot be made."""
        if isinstance(source, dict):
            return {key: self._defined_terms(member) for key, member in source.items()}
        if isinstance(source, list):
            return [self._defined_terms(member) for member in source]
        outcome = self.evaluator.value(source, self.variables)
        return [] if outcome.problem and not outcome.problem.doubt else outcome.value
