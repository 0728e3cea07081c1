"""The files on the controller that a module takes to the node."""

from __future__ import annotations

import os

from . import risk
from .run import Run
from .step import Step
from .unknown import holds_unknown

_SYNTAX = [f"{part}_{end}_string" for part in ("variable", "block", "comment") for end in ("start", "end")]


def read_source(run: Run, step: Step) -> None:
    if step.action == "template":
        _render(run, step)
    elif step.action in ("copy", "unarchive", "script") and not {"remote_src", "copy", "creates", "removes"} & step.args.keys():
        source = step.args.get("src") if step.action != "script" else str(step.args.get("_raw_params", "")).partition(" ")[0]
        is_plain = isinstance(source, str) and source and not holds_unknown([source, *step.args]) and not set(source) & set("'\"\\\n\t")
        # Playbooks often build or download what they copy, so a file that they may have made is no finding.
        if is_plain and not run.files.may_be_new and not run.files.find(step.task, str(source)):
            run.files.miss(step, step.args)


def _render(run: Run, step: Step) -> None:
    source, syntax = step.args.get("src"), {key: step.args[key] for key in _SYNTAX if key in step.args}
    if not isinstance(source, str) or holds_unknown([source, syntax]):
        run.gap(step.task, "its template is known only at run time")
        return
    path = run.files.find(step.task, source, "templates")
    if not path or not os.path.isfile(path):
        run.files.miss(step, step.args)
    elif risk.may_fail(run, step, risk.template_words(path)):
        bases = [*step.task.get_search_path(), run.loader.get_basedir(), os.path.dirname(path)]
        folders = [folder for base in bases for folder in (os.path.join(base, "templates"), base)]
        step.take(step.evaluator.file(path, folders, step.variables, syntax))
