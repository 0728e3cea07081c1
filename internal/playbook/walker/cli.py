"""ansible-playbook's command line, up to the point where it would start the run."""

from __future__ import annotations

import sys
import traceback
from typing import Any

from ansible import context
from ansible.cli import playbook as playbook_cli
from ansible.playbook import Playbook
from ansible.utils.display import Display

from . import hooks, shortcuts, vault
from .channel import Channel
from .nodes import Nodes
from .plays import match_hosts, walk_playbook
from .reads import Reads
from .run import Run


class Predictor:
    """Takes the place of PlaybookExecutor, so that nothing is left that could run a task."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._nodes = Nodes(channel)
        self._run: Run | None = None
        vault.watch()
        hooks.install(Reads(self._nodes), lambda name: self._run.find_file(name) if self._run and self._run.task else None)

    def __call__(self, inventory: Any, variable_manager: Any, loader: Any, **_: object) -> None:
        playbook = Playbook.load(context.CLIARGS["args"][0], variable_manager=variable_manager, loader=loader)
        self._channel.ask("loaded", **match_hosts(playbook, inventory, variable_manager, loader))
        self._run = Run(self._channel, self._nodes, loader, inventory, variable_manager)
        self._nodes.scopes = self._run.scopes
        fault = ""
        try:
            walk_playbook(self._run, playbook)
        except Exception as error:
            # Only its kind: the text could quote a vaulted value.
            where = traceback.extract_tb(error.__traceback__)[-1].name
            fault = f"the walk ended on a {type(error).__name__} in {where}"
            self._run.gap(self._run.task or playbook.get_plays()[0], fault)
        self._channel.ask("done", tasks=len(self._run.tasks), reason=fault)


def main() -> None:
    shortcuts.install()
    channel, prompt = Channel(), Display.prompt

    def prompt_in_turn(_display: object, message: str, private: bool = False) -> Any:
        channel.ask("prompt")  # another run of Ansible may be using the terminal
        return prompt(message, private)

    Display.prompt = prompt_in_turn
    playbook_cli.PlaybookExecutor = Predictor(channel)
    playbook_cli.main(["ansible-playbook", "--syntax-check", *sys.argv[1:]])
