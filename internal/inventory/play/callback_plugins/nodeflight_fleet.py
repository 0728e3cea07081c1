"""Ansible's side of `nodeflight fleet -i`: lines of JSON over two pipes, in the order that session.go describes.

All of it happens in one run of Ansible, so that a password is asked for once and a dynamic inventory is read once.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

import jinja2
from ansible.parsing.vault import PromptVaultSecret
from ansible.playbook.play_context import PlayContext
from ansible.plugins.callback import CallbackBase

EVENTS, ORDERS = 3, 4  # file descriptors


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "nodeflight_fleet"

    _context: Any = None
    _started = False

    def set_play_context(self, play_context: Any) -> None:
        self._context = play_context

    def v2_playbook_on_start(self, playbook: Any) -> None:
        if self._started:
            sys.exit("ansible-playbook: error: a playbook belongs after --playbook, and is never run")
        self._started = True

    def v2_playbook_on_play_start(self, play: Any) -> None:
        try:
            self._prepare(play)
        except Exception as error:  # Ansible would print a warning and go on without a plan
            sys.exit(f"ERROR! {error}")

    def _prepare(self, play: Any) -> None:
        orders = os.fdopen(ORDERS, encoding="utf-8")
        question = json.loads(orders.readline())
        loader, manager = play.get_loader(), play.get_variable_manager()
        adopt_folder(loader, question["folder"], question["plugins"])
        hosts = manager._inventory.get_hosts("all")
        for join in question["joins"]:
            join_groups(manager._inventory, join["group"], join["from"])
        reader = import_beside("nodeflight_variables").Reader(loader, question["variables"])
        members = [reader.describe(host.name, manager.get_vars(play=play, host=host)) for host in hosts]
        send(
            groups=[name for name, names in manager._inventory.get_groups_dict().items() if names],
            hosts=members,
            key_file=(self._context or PlayContext()).private_key_file or "",
            prompts=any(isinstance(secret, PromptVaultSecret) for _, secret in loader._vault.secrets or []),
            jinja=jinja2.__version__,
        )
        plan = json.loads(orders.readline())
        send(
            libraries={name: has_library(name) for name in plan["libraries"]},
            collections={name: has_collection(name, question["folder"]) for name in plan["collections"]},
        )
        for host in hosts:
            host.set_variable("nodeflight_plan", json.dumps({**plan["visit"], "needs": plan["needs"][host.name]}))

    def v2_runner_on_ok(self, result: Any) -> None:
        send(host=result._host.name, **json.loads(result._result["outcome"]))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        send(host=result._host.name, failure=str(result._result.get("msg", "")))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        send(host=result._host.name, failure=str(result._result.get("msg", "")), unreachable=True)


def import_beside(name: str) -> Any:
    """Imports from the play's folder: Ansible would take a second file in this one for a plugin."""
    sys.path.append(str(Path(__file__).parents[1]))
    return importlib.import_module(name)


def send(**event: object) -> None:
    with open(EVENTS, "w", encoding="utf-8", closefd=False) as events:
        events.write(json.dumps(event) + "\n")


def adopt_folder(loader: Any, folder: str, plugins: bool) -> None:
    """Makes group_vars, playbook_dir and plugins those of the operator's playbook, not of the temporary one."""
    loader.set_basedir(folder)
    if plugins:
        with contextlib.suppress(AttributeError):  # before 2.8
            importlib.import_module("ansible.plugins.loader").add_all_plugin_dirs(folder)
        with contextlib.suppress(ImportError, AttributeError):  # before 2.10
            importlib.import_module("ansible.utils.collection_loader").AnsibleCollectionConfig.playbook_paths = [folder]


def join_groups(inventory: Any, name: str, sources: list[str]) -> None:
    """Does what group_by does."""
    hosts = [host for source in sources if source in inventory.groups for host in inventory.groups[source].get_hosts()]
    if hosts:
        inventory.add_group(name)
        for host in hosts:
            inventory.groups[name].add_host(host)
        inventory.reconcile_inventory()


def has_library(name: str) -> bool:
    """Takes the name to import, or the one to install."""
    with contextlib.suppress(ImportError, ValueError):
        return bool(importlib.util.find_spec(name) or importlib.import_module("importlib.metadata").distribution(name))
    return False


def has_collection(name: str, folder: str) -> bool:
    with contextlib.suppress(ImportError, ValueError):
        return bool(importlib.import_module(f"ansible_collections.{name}"))
    return Path(folder, "collections", "ansible_collections", *name.split(".")).is_dir()
