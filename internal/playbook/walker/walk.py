"""Takes the hosts of one play through its blocks in step, as the linear strategy does."""

from __future__ import annotations

from fnmatch import fnmatch
from typing import Any

from ansible.playbook.block import Block
from ansible.playbook.handler import Handler

from . import failures, handlers, includes, meta, tasks
from .loops import short
from .progress import Attempt, Runner
from .rounds import INCLUDES
from .run import Run
from .step import Step
from .unfollowed import lose_track
from .variables import StandIn

# An include that names itself under an unknown condition would never end.
MOST_DEPTH = 20


class Walk:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._includes: list[str] = []

    def blocks(self, items: list[Any], runners: list[Runner]) -> None:
        for item in items:
            active = [runner for runner in runners if runner.is_active]
            if not active:
                return
            if isinstance(item, Block):
                self._block(item, active)
            else:
                self._task(item, active)

    def _within(self, items: list[Any], entrants: dict[Runner, list[str]]) -> None:
        before = {runner: runner.doubts for runner in entrants}
        for runner, doubts in entrants.items():
            runner.doubts = list(dict.fromkeys(filter(None, [*runner.doubts, *doubts])))
        self.blocks(items, list(entrants))
        for runner, doubts in before.items():
            runner.doubts = doubts

    def _block(self, block: Any, runners: list[Runner]) -> None:
        if not block.rescue:
            self.blocks(block.block, runners)
        else:
            outer = {runner: runner.attempt for runner in runners}
            attempts = {runner: Attempt(may_fail=bool(runner.attempt and runner.attempt.may_fail)) for runner in runners}
            for runner in runners:
                runner.attempt = attempts[runner]
            self.blocks(block.block, runners)
            for runner in runners:
                runner.attempt = outer[runner]
            rescued = {r: [] if a.failed else ["a task of the block fails"] for r, a in attempts.items() if a.failed or a.may_fail}
            self._within(block.rescue, rescued)
        # A host on its way to an outer rescue takes these along.
        leaving = [runner.attempt for runner in runners if runner.attempt and runner.attempt.failed]
        for attempt in leaving:
            attempt.failed = False
        self.blocks(block.always, runners)
        for attempt in leaving:
            attempt.failed = True

    def _task(self, task: Any, runners: list[Runner]) -> None:
        is_handler, task = isinstance(task, Handler), StandIn(task)
        run, action = self._run, short(str(task.action))
        if run.start_at and action != "gather_facts":
            if not any(fnmatch(str(name), run.start_at) or name == run.start_at for name in (task.name, task.get_name())):
                return
            run.start_at = None
        if not task.implicit:
            run.tasks.add(task.get_path())
        if action == "meta":
            self._meta(task, runners)
            return
        repeats = {runner: "" if is_handler else runner.repeat_doubt(task._role) for runner in runners}
        runners = [runner for runner in runners if repeats[runner] is not None]
        steps: list[Step] = []
        for runner in sorted(runners, key=lambda runner: runner.failed):
            step = tasks.begin(run, task, runner, [runner], repeats[runner] or "")
            steps.append(step)
            if action == "add_host" or (task.run_once and step.flag(task.run_once) is not False):
                step.peers = runners
                if run.is_in_step:
                    break
                step.doubts.append("this host gets there first")
        if action in INCLUDES:
            self._include(task, steps)
            return
        for step in steps:
            step.runner.begin_role(task._role, tasks.perform(run, step))
        self._conclude(steps)

    def _include(self, task: Any, steps: list[Step]) -> None:
        if len(self._includes) > MOST_DEPTH or (task.get_path() in self._includes and any(step.runner.doubts for step in steps)):
            for step in steps:
                lose_track(self._run, step, "it includes itself, or lies too deep")
            return
        files = list(includes.load(self._run, steps))
        self._conclude(steps)
        self._includes.append(task.get_path())
        for blocks, entrants in files:
            for runner, doubts in entrants.items():
                runner.begin_role(task._role, " and ".join(doubts))
            self._within(blocks, entrants)
        self._includes.pop()

    def _conclude(self, steps: list[Step]) -> None:
        # The hosts fail side by side, so none of them is in another's way yet.
        for step in [step for step in steps if failures.report(self._run, step)]:
            failures.spread(self._run, step)

    def _meta(self, task: Any, runners: list[Runner]) -> None:
        run, order = self._run, task.args.get("_raw_params")
        if order == "role_complete":
            for runner in runners:
                runner.complete_role(task._role)
            return
        if order == "noop" or (order == "flush_handlers" and not any(runner.notified for runner in runners)):
            return
        steps = [tasks.begin(run, task, runner, [runner]) for runner in runners if runner.repeat_doubt(task._role) is not None]
        if order in meta.FOR_ALL_HOSTS:
            steps = steps[:1]
        obeying = [step for step in steps if step.holds(task.when)]
        self._conclude(steps)
        if order == "flush_handlers":
            self._handlers({step.runner: step.doubts for step in obeying})
        for step in obeying:
            meta.obey(run, step, order)

    def _handlers(self, entrants: dict[Runner, list[str]]) -> None:
        for handler in handlers.of_play(self._run):
            called = (runner for runner in entrants if handler._uuid in runner.notified)
            self._within([handler], {runner: [*entrants[runner], runner.notified[handler._uuid]] for runner in called})
        for runner, doubts in entrants.items():
            runner.notified = dict.fromkeys(runner.notified, "it is still notified") if doubts else {}
