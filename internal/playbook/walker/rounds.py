"""Takes a task through its loop, its guards and its arguments, in the order of Ansible's executor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import loops, vault
from .evaluate import Variables, as_text
from .problem import Problem
from .run import Run
from .step import Step
from .unknown import MAYBE, OMITTED, VALUE, holds_unknown, is_shuffled, is_unknown

# A longer loop is read once, with an unknown item.
MOST_ITEMS = 1000

INCLUDES = ("include", "include_tasks", "include_role")
_NOT_TEMPLATED = {"assert": ("that",), "debug": ("var",), "validate_argument_spec": ("argument_spec", "provided_arguments")}


def rounds(run: Run, step: Step) -> Iterator[Step]:
    """Yields the task once for each item whose guards may hold."""
    run.turn_to(step)
    task, doubts, items = step.task, step.doubts, _items(run, step)
    if step.problem:
        # Ansible passes over a broken loop if the guards are false without it.
        problem, step.problem = step.problem, None
        step.variables.setdefault(_loop_var(step), MAYBE)
        if step.holds(task.when):
            step.fail(problem)
        if not problem.doubt:
            return
    if items is not None and (not isinstance(items, list) or len(items) > MOST_ITEMS):
        item = items if task.loop_with and is_unknown(items) else MAYBE  # first_found knows how the name ends
        items, doubts = [item], doubts if task.loop_with == "sequence" else [*doubts, "its loop has an item"]
    if items:
        run.reads.derive(step.runner.name, [_loop_var(step)], step.reads)
    for index, item in enumerate([None] if items is None else items):
        step.doubts, step.item = doubts, {} if items is None else _loop_variables(step, index, item)
        step.variables.update(step.item)
        if step.holds(task.when):
            _read_keywords(step)
            _read_arguments(step)
            if step.secret:
                vault.add_names(step.item.keys() - {"ansible_loop_var"})
            if not step.has_failed:
                yield step
        if getattr(task.loop_control, "break_when", None):
            doubts = [*doubts, "its loop goes on"]


def _loop_var(step: Step) -> str:
    return str(step.peek(step.task.loop_control and step.task.loop_control.loop_var) or "item")


def _loop_variables(step: Step, index: int, item: Any) -> Variables:
    name, index_var = _loop_var(step), step.task.loop_control and step.task.loop_control.index_var
    variables = {"ansible_loop_var": name, name: item}
    if index_var:
        variables.update({"ansible_index_var": index_var, index_var: VALUE if is_unknown(item) else index})
    return variables


def _items(run: Run, step: Step) -> Any:
    source = step.task.loop
    if source is None:
        return None
    form = loops.short(step.task.loop_with or "")
    if form == "first_found":
        folder = next((kind for kind in ("template", "var") if kind in step.action), "file") + "s"
        names = _defined_terms(step, source)
        found = loops.first_found([names], lambda name: run.files.find(step.task, name, folder))
        if found is None:
            run.files.miss(step, names)
            return MAYBE
        return found
    terms = step.value(source)
    if not form and isinstance(terms, (dict, str)) and not holds_unknown(terms) and terms != OMITTED:
        step.fail(Problem("loop"))
    terms = terms[:-1] if is_shuffled(terms) else terms
    return as_text(loops.arrange(form, loops.as_list(terms))) if form and not is_unknown(terms) else terms


def _defined_terms(step: Step, source: Any) -> Any:
    """first_found leaves out a name that cannot be made."""
    if isinstance(source, dict):
        return {key: _defined_terms(step, member) for key, member in source.items()}
    if isinstance(source, list):
        return [_defined_terms(step, member) for member in source]
    outcome = step.evaluator.value(source, step.variables)
    return [] if outcome.problem and not outcome.problem.doubt else outcome.value


def _read_keywords(step: Step) -> None:
    task, step.environment = step.task, {}
    if step.action in INCLUDES:
        return
    for source in loops.as_list(task.environment or []):
        layer = {name: _setting(step, value) for name, value in source.items()} if isinstance(source, dict) else step.value(source)
        step.environment.update(layer if isinstance(layer, dict) else {VALUE: VALUE})
    # Whether they are needed or not. A user's name is no part of any message, so a vaulted one does not make the task secret.
    for source in (task.remote_user, task.become_user):
        if step.evaluator.value(source, step.variables).problem:
            step.value(source)
    step.is_templated = not step.problem and task.loop is None and "{" not in str(task.delegate_to)


def _setting(step: Step, source: Any) -> Any:
    """Ansible forgives an environment variable that is made from the node's own before those are gathered."""
    outcome = step.evaluator.value(source, step.variables)
    return VALUE if outcome.problem and outcome.problem.name == "env" else step.take(outcome)


def _read_arguments(step: Step) -> None:
    as_written = _NOT_TEMPLATED.get(step.action, ("apply",))
    args = {key: value if key in as_written else step.value(value) for key, value in step.task.args.items()}
    spread = args.pop("_variable_params", {})
    args = {**(spread if isinstance(spread, dict) else {VALUE: VALUE}), **args}
    step.args = {key: value for key, value in args.items() if not (isinstance(value, str) and value == OMITTED)}
