"""Where a task's module runs, and as whom."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path
from typing import Any

from ansible import constants, context

from .loops import short
from .run import Run
from .step import Step
from .unknown import OMITTED

_TMP_VARIABLES = ("ansible_remote_tmp", "ansible_pipelining", "ansible_ssh_pipelining")
_PYTHON = constants.config.get_config_value("INTERPRETER_PYTHON")


def reaches(run: Run, step: Step, target: str) -> bool:
    """Reports whether the task goes where the inventory alone leads, which is the machine that nodeflight has read."""
    if target not in run.inventory.hosts:
        return False
    plain = run.scopes.plain(target)
    if target == step.runner.name and any(step.variables.get(name) != plain.get(name) for name in ("ansible_connection", "ansible_host")):
        return False
    return "ansible_connection" in plain or short(str(step.task.connection)) != "local" or context.CLIARGS["connection"] == "local"


def describe_login(run: Run, step: Step, target: str) -> dict[str, Any]:
    own = target == step.runner.name or target not in run.inventory.hosts
    plain = run.scopes.plain(step.runner.name if own else target)
    variables, task = step.variables if own else plain, step.task
    user = variables.get("ansible_user", variables.get("ansible_ssh_user", task.remote_user))
    usual_user = plain.get("ansible_user", plain.get("ansible_ssh_user", context.CLIARGS["remote_user"]))

    def name_of(source: Any) -> str:
        """A user's name is only compared, so a vaulted one is no reason to keep quiet about the task."""
        return str(step.evaluator.value(source, step.variables).value or "").replace(OMITTED, "")

    return {
        "user": name_of(user),
        "local": step.peek(variables.get("ansible_connection", task.connection)) == "local",
        "other_user": user != usual_user,
        "python": str(step.peek(variables.get("ansible_python_interpreter", _PYTHON))),
        "usual_tmp": not _tunes_tmp() and not any(name in variables for name in _TMP_VARIABLES),
        "become": step.flag(variables.get("ansible_become", task.become)) is True,
        "become_user": name_of(variables.get("ansible_become_user", task.become_user)) or "root",
        "become_method": short(str(step.peek(variables.get("ansible_become_method", task.become_method)) or "sudo")),
        "become_exe": bool(variables.get("ansible_become_exe", task.become_exe)),
    }


@functools.lru_cache(maxsize=None)
def _tunes_tmp() -> bool:
    """Reports whether the configuration may keep modules out of ~/.ansible/tmp."""
    settings = " ".join(name for name in os.environ if name.startswith("ANSIBLE_"))
    if constants.CONFIG_FILE:
        settings += Path(constants.CONFIG_FILE).read_text(errors="replace")
    return bool(re.search("(?i)pipelining|remote_te?mp", settings))
