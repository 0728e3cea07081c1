"""What becomes of a task's problem: the play handles it, or it stops the host, or it stops them all."""

from __future__ import annotations

import traceback
from dataclasses import asdict, replace
from typing import Any

from .actions import ON_CONTROLLER
from .problem import explain_loading
from .progress import describe
from .rounds import INCLUDES
from .run import Run
from .step import Step

# These come of a variable's value, which a task that the walk cannot see into may have mended.
_OF_VALUES = ("recursion", "comparison", "loop")


def report(run: Run, step: Step) -> bool:
    """Tells nodeflight of a problem that the play does not handle, and returns whether it stands in the way of later tasks."""
    runner, problem = step.runner, step.problem
    if problem and problem.kind == "undefined" and not problem.owner and (runner.name in run.nodes.hazy or runner.lacks_variables):
        problem = None  # only a missing fact is still sure to be missing
    if problem and problem.kind in _OF_VALUES and runner.name in run.nodes.hazy | run.nodes.untracked:
        problem = None
    if not problem and not runner.attempt:
        return False
    ignored = _is_ignored(step)
    if ignored:
        return False
    if runner.attempt:
        runner.attempt.failed = bool(problem) and step.has_failed and ignored is False
        runner.attempt.may_fail |= bool(step.problem) or step.action not in ON_CONTROLLER or step.action in ("assert", "fail")
        return False
    assert problem
    if ignored is None and not problem.doubt:
        step.problem = problem = replace(problem, doubt="its ignore_errors counts as false")
    run.channel.tell(
        "failure",
        host=runner.name,
        problem=asdict(problem),
        facts=[asdict(read) for read in step.facts],
        obstacle=runner.obstacle or run.obstacle,
        secret=step.secret,
        **describe(step.task),
    )
    # A refusal that hangs on a run-time result is like any other task that might fail. So is a missing program
    # behind such a guard, which is mostly there to ask whether the program is.
    is_guarded_program = problem.kind == "module" and step.action in ("command", "shell") and bool(step.doubts)
    return not (problem.doubt and (problem.kind in ("refusal", "handler") or is_guarded_program))


def _is_ignored(step: Step) -> bool | None:
    kind = step.problem.kind if step.problem else ""
    if kind in ("file", "vault", "yaml") and step.action == "include_tasks":
        return False  # that is the strategy's failure, not the task's
    ignored = step.flag(step.task.ignore_errors)
    # A task can fail before its ignore_errors is templated, and the bare text counts as true.
    is_bare = "{" in str(step.task.ignore_errors) and not step.is_templated and kind not in ("", "module", "refusal")
    return ignored or (None if is_bare else ignored)


def spread(run: Run, step: Step) -> None:
    where = "{file}:{line}".format(**describe(step.task))
    for runner in step.peers:
        runner.lacks_variables |= step.has_failed and step.action in ("set_fact", "include_vars", *INCLUDES)
        if not runner.failed and (step.has_failed or not runner.obstacle):
            runner.obstacle, runner.failed = where, step.has_failed
            if runner.failed:
                run.play._removed_hosts.append(runner.name)
                run.scopes.forget()
    fatal = step.flag(step.task.any_errors_fatal) is not False or run.play.max_fail_percentage is not None
    fatal = fatal or (step.problem is not None and step.problem.kind == "handler")
    # The failure of a run_once task is that of every host in the play.
    if fatal or step.task.run_once or all(runner.obstacle for runner in run.batch):
        run.obstacle = run.obstacle or where


def end_run(run: Run, play: Any, error: Exception) -> None:
    """Is for vars_files that do not load, at which Ansible gives up on all hosts."""
    problem = explain_loading(f"{error} {error.__cause__}")
    if not problem or "{" in str(play.hosts) or all(frame.name != "get_vars" for frame in traceback.extract_tb(error.__traceback__)):
        return
    if problem.kind == "file" and "{" in str(play.get_vars_files()):
        return  # the name may have been made of an unknown value
    if problem.kind == "file" and run.files.may_be_new:
        problem = replace(problem, doubt="no earlier task makes it")
    for host in run.inventory.get_hosts(play.hosts):
        obstacle = (host.name in run.runners and run.runners[host.name].obstacle) or run.obstacle
        run.channel.tell("failure", host=host.name, problem=asdict(problem), obstacle=obstacle, **describe(play))
    run.obstacle = run.obstacle or "{file}:{line}".format(**describe(play))
