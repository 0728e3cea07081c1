"""What a meta task does to the walk."""

from __future__ import annotations

from .progress import quote
from .run import Run
from .step import Step

FOR_ALL_HOSTS = ("end_play", "end_batch")


def obey(run: Run, step: Step, order: str) -> None:
    if order in (*FOR_ALL_HOSTS, "end_host", "end_role"):
        doubt = "" if step.is_sure else f"not ({quote(step.doubts) or 'the block gets to its meta task'})"
        for runner in run.batch if order in FOR_ALL_HOSTS else [step.runner]:
            runner.end(step.task._role if order == "end_role" else None, doubt)
        run.play_ended |= order == "end_play"
    elif order == "clear_facts" and step.is_sure:
        run.nodes.clear(step.runner.name)
    elif order == "refresh_inventory":
        run.lose_groups(step, ["*"])
