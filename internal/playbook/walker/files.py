"""The files on the controller that tasks name."""

from __future__ import annotations

import glob
import os
import re
from typing import Any

from ansible.errors import AnsibleError

from .nodes import Nodes
from .problem import Problem, explain_loading
from .step import Step
from .unknown import MAYBE, UNKNOWN, is_unknown


class Files:
    def __init__(self, loader: Any, nodes: Nodes) -> None:
        self._loader, self._nodes = loader, nodes
        self.written = False  # a task or a lookup has run on the controller

    @property
    def may_be_new(self) -> bool:
        """Reports whether the controller may have a file by now that it lacked at the start."""
        return self.written or bool(self._nodes.untracked or self._nodes.hazy)

    def find(self, task: Any, name: str, folder: str = "files") -> str | None:
        """Returns an unknown value for a name with unknown parts, unless no file has such a name."""
        search_path = task.get_search_path() if task else []
        if is_unknown(name):
            is_anywhere = name.startswith("~") or any(part.startswith(UNKNOWN) for part in name.split("/"))
            bases = (os.path.join(base, below) for base in (*search_path, self._loader.get_basedir()) for below in (folder, ""))
            return MAYBE if is_anywhere or any(glob.glob(os.path.join(glob.escape(base), pattern_of(name))) for base in bases) else None
        try:
            return str(self._loader.path_dwim_relative_stack(search_path, folder, name))
        except AnsibleError:
            return None

    def miss(self, step: Step, sought: object) -> None:
        """sought holds the names that were looked for. A role does not write its own variables or tasks."""
        is_of_role = step.task._role and step.action in ("include_vars", "include_tasks") and not re.search(r"'[/~]|\.\./", repr(sought))
        step.fail(Problem("file", doubt="no earlier task makes it" if self.may_be_new and not is_of_role else ""))

    def fail_to_load(self, step: Step, error: str) -> None:
        problem = explain_loading(error)
        if problem and problem.kind == "file":
            self.miss(step, step.args)
        elif problem:
            step.fail(problem)


def pattern_of(name: str) -> str:
    """Returns the glob of a name with unknown parts."""
    return re.sub(UNKNOWN + r"(unlike__\w*|\w+?__)?", "*", glob.escape(name))
