"""The walker's process: a fork of ansible-playbook that loads the playbook, and walks it each time that it is asked to."""

from __future__ import annotations

import contextlib
import gc
import io
import os
import traceback
from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook import Playbook
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.collection_loader._collection_finder import _get_collection_name_from_path, _get_collection_playbook_path
from ansible.utils.display import Display

from . import hooks, shortcuts, vault
from .channel import Channel
from .plays import match_hosts, walk_playbook
from .run import Run


def serve(line: int, path: str, loader: Any, manager: Any) -> None:
    # What it prints must not pass for the words of the Ansible that it was forked from.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    channel, inventory = Channel(line), manager._inventory
    channel.leave_on_hang_up()
    shortcuts.install()
    vault.watch(loader, inventory)
    inventory.remove_restriction()
    run = Run(channel, loader, manager)
    hooks.install(run)
    try:
        playbook = _load(path, loader, manager)
        plays = match_hosts(playbook, inventory, manager, loader)
    except AnsibleError as error:
        channel.ask("loaded", reason=_as_printed(error))
        return
    channel.ask("loaded", **plays)
    # A walk changes the plays and the variables, so each has a copy of the process.
    while os.fork():
        if os.wait()[1]:
            return
        channel.listen()
    channel.leave_on_hang_up()
    _walk(run, playbook)


def _load(path: str, loader: Any, manager: Any) -> Any:
    _, path, collection = _get_collection_playbook_path(path) or (None, path, _get_collection_name_from_path(path))
    AnsibleCollectionConfig.default_collection = collection
    return Playbook.load(path, variable_manager=manager, loader=loader)


def _as_printed(error: AnsibleError) -> str:
    with contextlib.redirect_stderr(io.StringIO()) as printed:
        Display().error(error, wrap_text=False)
    return printed.getvalue()


def _walk(run: Run, playbook: Any) -> None:
    fault, run.nodes.is_walking = "", True
    # A walk leaves garbage for each task and host. What was loaded need not be searched.
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    try:
        walk_playbook(run, playbook)
    except Exception as error:
        # Only its kind: the text could quote a vaulted value.
        where = traceback.extract_tb(error.__traceback__)[-1].name
        fault = f"the walk ended on a {type(error).__name__} in {where}"
        run.gap(run.task or playbook.get_plays()[0], fault)
    run.channel.tell("done", tasks=len(run.tasks), reason=fault)
    run.channel.flush()
