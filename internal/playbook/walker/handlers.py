"""Which handlers a task calls."""

from __future__ import annotations

import functools
from typing import Any

from ansible import constants

from . import vault
from .loops import as_list
from .problem import Problem
from .progress import title
from .run import Run
from .step import Step
from .unknown import holds_unknown, is_unknown


def notify(run: Run, step: Step, changed: bool | None) -> None:
    if changed is False or step.has_failed or not step.task.notify:
        return
    # A task that fails notifies nobody, even where that is ignored, and a command does not run in check mode.
    is_plain = not step.task.ignore_errors and not step.task.check_mode
    reason = f'"{title(step.task)}" reports a change'
    doubt = "" if changed and is_plain and step.is_sure else reason
    for call in as_list(step.peek(step.task.notify)):
        hearers = _hearers(run, call)
        if not hearers and call and constants.ERROR_ON_MISSING_HANDLER and not run.nodes.hazy:
            step.fail(Problem("handler", vault.public(str(call)), doubt=doubt and "it reports a change"))
        for handler, is_meant in hearers:
            for peer in step.peers:
                if peer.notified.get(handler._uuid) != "":
                    peer.notified[handler._uuid] = doubt if is_meant else reason


def of_play(run: Run) -> list[Any]:
    return [handler for block in run.play.handlers for handler in block.get_tasks()]


def _hearers(run: Run, call: Any) -> list[tuple[Any, bool]]:
    """Returns the handlers that may answer to a name, and whether each surely does. Of those that bear it, the last one wins."""
    bearers, others = [], []
    for handler in of_play(run):
        names = _names(run, handler)
        if is_unknown(call) or holds_unknown(names):
            others.append((handler, False))
        elif call in as_list(handler.listen or []):
            others.append((handler, True))
        elif call in names:
            bearers.append((handler, True))
    return bearers[-1:] + others


@functools.lru_cache(maxsize=None)
def _names(run: Run, handler: Any) -> list[Any]:
    """A handler's name is templated without any host's variables."""
    names = [handler.name, handler.get_name(), handler.get_name(include_role_fqcn=False)]
    if "{" not in str(handler.name):
        return names
    variables = run.scopes.manager.get_vars(play=run.play, task=handler)
    templated = str(run.evaluator.value(handler.name, variables).value)
    return [name.replace(handler.name, templated) for name in names]
