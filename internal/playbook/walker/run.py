"""The state of one walk that outlasts a task."""

from __future__ import annotations

import re
from typing import Any

from ansible import context

from .channel import Channel
from .evaluate import Evaluator
from .files import Files
from .nodes import Nodes
from .progress import Runner, place, title
from .reads import Reads
from .step import Step
from .unknown import MAYBE, OMITTED, is_unknown
from .variables import Scopes


class Run:
    def __init__(self, channel: Channel, loader: Any, manager: Any) -> None:
        self.channel, self.loader, self.inventory = channel, loader, manager._inventory
        self.scopes = Scopes(manager, self.inventory, loader)
        self.nodes = Nodes(channel, self.scopes)
        self.files = Files(loader, self.nodes)
        self.reads = Reads(self.nodes)
        self.evaluator = Evaluator(loader)
        self.play: Any = None
        self.task: Any = None
        self.play_ended = False
        self.start_at: str | None = context.CLIARGS["start_at_task"]
        self.runners: dict[str, Runner] = {}
        self.batch: list[Runner] = []
        self.is_in_step = True  # the hosts wait for each other after each task
        self.obstacle = ""  # a failure that may have ended the run for every host
        self.tasks: set[str] = set()  # the places of those that were read
        self.unsure_groups: set[str] = set()

    def start_batch(self, batch: list[Runner]) -> None:
        self.batch = batch
        self.is_in_step = len(batch) == 1 or not str(self.play.strategy).endswith(("free", "host_pinned"))
        self.play._removed_hosts = [name for name, runner in self.runners.items() if runner.failed]
        self.scopes.forget()
        for runner in batch:
            runner.start_play()

    def turn_to(self, step: Step) -> None:
        self.task = step.task
        self.reads.racing = set() if self.is_in_step else {peer.name for peer in self.batch if peer is not step.runner}

    def scope(self, runner: Runner, task: Any) -> dict[str, Any]:
        variables = self.scopes.of(self.play, runner.host, task)
        if len(self.batch) > 1 and any(peer.obstacle and not peer.failed for peer in self.batch):
            variables.update(dict.fromkeys(("ansible_play_hosts", "ansible_play_batch", "play_hosts"), MAYBE))
        if self.unsure_groups:
            vague = "*" in self.unsure_groups
            variables["groups"] = {
                **variables["groups"],
                **dict.fromkeys(self.unsure_groups - {"*"}, MAYBE),
                **({MAYBE: MAYBE} if vague else {}),
            }
            variables["group_names"] = [*variables["group_names"], MAYBE]
        return variables

    def gap(self, source: Any, reason: str) -> None:
        self.channel.tell("gap", reason=reason, **place(source))

    def target(self, step: Step) -> str:
        """Returns the host that the task's module runs on, or nothing if that is not known."""
        name = step.value(step.task.delegate_to) if step.task.delegate_to else step.runner.name
        if name == OMITTED:
            return step.runner.name
        return "" if is_unknown(name) or not isinstance(name, str) else name

    def owners(self, step: Step) -> list[str]:
        """Returns the hosts that get the facts which the task sets."""
        if step.task.delegate_to and step.flag(step.task.delegate_facts):
            target = self.target(step)
            if not target:
                self.nodes.untracked.update(self.inventory.hosts)
            return [target] if target else []
        return [peer.name for peer in step.peers]

    def join(self, host: str, group: str, parents: list[str]) -> None:
        group = self.inventory.add_group(group)
        for parent in parents:
            if parent != group:
                self.inventory.groups[self.inventory.add_group(parent)].add_child_group(self.inventory.groups[group])
        self.inventory.add_host(host, group)
        self.inventory.reconcile_inventory()
        self.scopes.forget()

    def lose_groups(self, step: Step, groups: list[Any]) -> None:
        self.gap(step.task, "the members of a group are known only at run time")
        self.unsure_groups.update("*" if is_unknown(group) else str(group) for group in groups)
        self.nodes.untracked.add(step.runner.name)

    def names_unsure_group(self, pattern: Any) -> bool:
        words = set(re.findall(r"[\w.-]+", str(pattern)))
        return bool(words & self.unsure_groups) or (
            "*" in self.unsure_groups and not words <= {*self.inventory.groups, *self.inventory.hosts, "localhost"}
        )

    def lose_play(self, play: Any, reason: str) -> None:
        self.gap(play, reason)
        for host in self.inventory.hosts:
            self.nodes.untracked.add(host)
            self.channel.tell("unfollowed", node=host, task=title(play), **place(play))
