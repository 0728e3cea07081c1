"""Passes over the tasks that cannot change a prediction. In a large playbook, that is most of them."""

from __future__ import annotations

from typing import Any

from . import risk, words
from .actions import ON_CONTROLLER
from .modules import changes_variables, module_name
from .run import Run
from .step import Step
from .unknown import VALUE


def is_beside_the_point(run: Run, step: Step) -> bool:
    task = step.task
    if step.runner.name not in run.nodes.untracked or changes_variables(step) or task.failed_when == [True]:
        return False
    if step.action in ON_CONTROLLER and step.action != "debug":
        return False
    conditions = (words.of_expression(str(condition)) for condition in (*task.when, *task.changed_when, *task.failed_when))
    values = (task.args, task.loop, task.delegate_to, *(task.environment or ()))
    if risk.may_fail(run, step, frozenset().union(*conditions, *map(words.of_value, values), _template_words(run, step))):
        return False
    if step.action == "debug":
        return True
    node = "" if task.delegate_to in ("localhost", "127.0.0.1") else step.runner.name
    return not run.channel.ask("glance", node=node, module=module_name(step), args=_as_written(task.args))


def _template_words(run: Run, step: Step) -> frozenset[str]:
    if step.action != "template":
        return frozenset()
    source = str(step.task.args.get("src"))
    path = None if "{" in source else run.files.find(step.task, source, "templates")
    # A name that must be evaluated first is a reason to look closer.
    return risk.template_words(path) if path else risk.ANY_FACT


def _as_written(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_written(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_written(member) for member in value]
    return words.BRACES.sub(VALUE, value) if isinstance(value, str) else str(value) if isinstance(value, (int, float)) else VALUE
