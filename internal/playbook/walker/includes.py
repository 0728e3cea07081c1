"""Loads what include_tasks and include_role name, through the code that Ansible's strategies use."""

from __future__ import annotations

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook.handler import Handler
from ansible.playbook.included_file import IncludedFile
from ansible.plugins.strategy import StrategyBase

from .progress import Runner, describe
from .rounds import rounds
from .run import Run
from .step import Step
from .tasks import register
from .unfollowed import lose_track
from .unknown import holds_unknown
from .variables import StandIn


def load(run: Run, steps: list[Step]) -> Iterator[tuple[list[Any], dict[Runner, list[str]]]]:
    """Yields the blocks of each file, and the hosts that enter it with what must hold for them to do so."""
    files: list[tuple[Any, Step, dict[Runner, list[str]]]] = []
    located: dict[str, Any] = {}  # Ansible copies the task with all its parents for each
    for step in steps:
        for _ in rounds(run, step):
            asked = repr([step.args, step.item])
            file = located[asked] = located.get(asked) or _locate(run, step)
            if file is None:
                continue
            entrants = next((hosts for other, _, hosts in files if other == file and step.runner not in hosts), None)
            if entrants is None:
                entrants = {}
                files.append((file, step, entrants))
            entrants.update(dict.fromkeys(step.peers, step.doubts))
        register(run, step, skipped=False)
    for file, step, entrants in files:
        try:
            blocks = _read(run, file)
        except AnsibleError as error:
            for runner in entrants:
                _give_up(
                    run, next((own for own in steps if own.runner is runner), step), "Ansible cannot load what it includes", str(error)
                )
            continue
        yield [block.filter_tagged_tasks(step.variables) for block in blocks], entrants


def _locate(run: Run, step: Step) -> Any:
    args = dict(step.args)
    if holds_unknown([args.get(key) for key in ("_raw_params", "name", "tasks_from", "vars_from", "defaults_from")]):
        _give_up(run, step, "what it includes is known only at run time")
        return None
    data = {**step.item, "include": args.pop("_raw_params", None), "include_args": args}
    task, host = step.task._original, step.runner.host
    # The names with an underscore are those before 2.19.
    result = SimpleNamespace(host=host, task=task, _return_data=data, _loop_results=[data], _host=host, _task=task)
    data["results"], result._result = [data], data
    manager = SimpleNamespace(get_vars=lambda **_: dict(step.variables))
    try:
        return IncludedFile.process_include_results([result], SimpleNamespace(_play=run.play), run.loader, manager)[0]
    except (AnsibleError, TypeError):
        _give_up(run, step, "Ansible cannot load what it includes")
        return None


def _read(run: Run, file: Any) -> Any:
    silent = SimpleNamespace(send_callback=lambda *_: None, _stats=SimpleNamespace(increment=lambda *_: None))
    strategy = StrategyBase.__new__(StrategyBase)
    strategy._loader, strategy._variable_manager, strategy._tqm = run.loader, run.scopes.manager, silent
    file._hosts, file._results = [], []
    if file._is_role:
        include = strategy._copy_included_file(file)
        return include.get_block_list(play=run.play, variable_manager=run.scopes.manager, loader=run.loader)[0]
    return strategy._load_included_file(file, StandIn(None, _play=run.play), is_handler=isinstance(file._task, Handler))


def _give_up(run: Run, step: Step, reason: str, error: str = "") -> None:
    run.files.fail_to_load(step, error)
    lose_track(run, step, reason, "tasks")
    for peer in step.peers:
        run.channel.tell("unfollowed", node=peer.name, **describe(step.task))
