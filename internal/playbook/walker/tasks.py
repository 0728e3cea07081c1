"""Takes one task through one host."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from . import handlers
from .actions import ON_CONTROLLER
from .glance import is_beside_the_point
from .loops import as_list
from .modules import changes_variables, run_module
from .progress import Runner
from .rounds import rounds
from .run import Run
from .step import Step
from .unfollowed import lose_track
from .unknown import VALUE
from .variables import either

_ALWAYS_CHANGE = ("command", "shell", "raw", "script")
_SKIPPED = {"changed": False, "skipped": True, "skip_reason": "Conditional result was False", "false_condition": ""}


def begin(run: Run, task: Any, runner: Runner, peers: list[Runner], doubt: str = "") -> Step:
    run.task = task
    doubts = list(filter(None, [runner.may_have_ended, *runner.doubts, doubt]))
    return Step(task, runner, run.scope(runner, task), run.evaluator, doubts, peers, secret=bool(task.no_log))


def perform(run: Run, step: Step) -> str | None:
    """Returns nothing if the task is skipped, and else what must hold for it to run."""
    if is_beside_the_point(run, step):
        step.doubts = [*step.doubts, "its conditions hold"]
        handlers.notify(run, step, None)
        register(run, step, skipped=False)
        return "its conditions hold" if step.task.when or step.task.loop else " and ".join(step.doubts[:-1])
    ran: str | None = None
    for _ in rounds(run, step):
        ran = "" if ran == "" else " and ".join(step.doubts)
        if step.task.register:
            step.variables[step.task.register] = VALUE
        earlier = step.problem
        try:
            ON_CONTROLLER.get(step.action, run_module)(run, step)
        except AnsibleError:
            lose_track(run, step, "Ansible refuses its arguments")
        if step.task.failed_when and step.problem and (step.problem.kind != "undefined" or step.action == "template"):
            step.problem = earlier  # failed_when overrules the action's result, though not an error that it raises
        # The verdicts of a task that returns facts may read those.
        handlers.notify(run, step, None if changes_variables(step) else _read_verdicts(step))
    register(run, step, skipped=ran is None and step.problem is None)
    return ran


def _read_verdicts(step: Step) -> bool | None:
    """Reads changed_when and failed_when, and returns whether the task reports a change."""
    changed: bool | None = True if step.action in _ALWAYS_CHANGE and not {"creates", "removes"} & step.args.keys() else None
    if step.action in ON_CONTROLLER or step.action in ("ping", "setup", "stat"):
        changed = None if step.action in ("add_host", "group_by") else False
    doubts = step.doubts
    if step.task.changed_when:
        changed = step.holds(step.task.changed_when) and (step.doubts == doubts or None)
        step.doubts = doubts
    if step.task.failed_when and step.holds(step.task.failed_when) and step.doubts == doubts:
        step.refuse("its failed_when holds")
    step.doubts = doubts
    step.holds(as_list(step.task.until or []))
    step.doubts = doubts
    return changed


def register(run: Run, step: Step, skipped: bool) -> None:
    name = step.task.register
    if name:
        values = {name: _SKIPPED if skipped and step.task.loop is None else VALUE}
        runner = step.runner
        sure = not runner.doubts and not (runner.attempt and runner.attempt.may_fail)
        for peer in step.peers:
            run.scopes.assign(peer.name, values if sure else either(run.scope(peer, step.task), values))
