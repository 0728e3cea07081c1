"""A task that would run on a node. nodeflight judges what it needs there, and notes what it may change."""

from __future__ import annotations

from typing import Any

from ansible import constants

from .channel import plain
from .login import describe_login, reaches
from .loops import as_list
from .problem import Problem
from .progress import describe
from .run import Run
from .sources import read_source
from .step import Step

# The facts that modules other than setup return.
_RETURNED = {
    "hostname": ["ansible_hostname", "ansible_nodename", "ansible_fqdn", "ansible_domain"],
    "package_facts": ["packages"],
    "service_facts": ["services"],
}
# The modules of these collections return no facts, unless their names say so.
_FAMILIAR = ("ansible.builtin.", "ansible.posix.", "community.general.", "community.crypto.", "community.docker.", "kubernetes.core.")
_HARMLESS = ("setup", "gather_facts", "ping", "stat", "slurp")


def run_module(run: Run, step: Step) -> None:
    read_source(run, step)
    target = run.target(step)
    node = target if reaches(run, step, target) else ""
    if step.has_failed:
        return
    login = describe_login(run, step, target)
    answer = run.channel.ask(
        "module",
        node=node,
        module=module_name(step),
        args=plain({**_defaults(step), **step.args}),
        environment=plain(step.environment),
        login=login,
        dry=step.flag(step.task.check_mode) is not False,
        detached=bool(step.task.async_val) and str(step.peek(step.task.poll)) == "0",
        **describe(step.task),
    )
    run.files.written |= step.action.endswith(("fetch", "synchronize")) or ((not node or login["local"]) and step.action not in _HARMLESS)
    if answer["finding"]:
        step.fail(Problem("module", answer["finding"], "", answer["doubt"]))
    _take_facts(run, step, node)


def module_name(step: Step) -> str:
    """Returns nothing for a module that only shares its name with a familiar one."""
    return step.action.rpartition(".")[2] if _is_familiar(step) else ""


def _is_familiar(step: Step) -> bool:
    return step.action in ("gather_facts", "package") or str(step.task.resolved_action).startswith(_FAMILIAR)


def changes_variables(step: Step) -> bool:
    return step.action in ("setup", "gather_facts", *_RETURNED)


def _take_facts(run: Run, step: Step, node: str) -> None:
    if step.variables.get("ansible_facts_modules", constants.config.get_config_value("FACTS_MODULES")) not in (["smart"], ["setup"]):
        node = node if step.action == "setup" else ""
    for owner in run.owners(step):
        if step.action in ("setup", "gather_facts"):
            run.nodes.gather(node, owner, {**_defaults(step), **step.args}, step.is_sure)
        elif step.action in _RETURNED:
            run.nodes.lose_facts(owner, _RETURNED[step.action])
        elif step.action == "getent" or "fact" in step.action or not _is_familiar(step):
            run.nodes.untracked.add(owner)


def _defaults(step: Step) -> dict[str, Any]:
    layers = (layer for layer in as_list(step.task.module_defaults or []) if isinstance(layer, dict))
    names = ("setup", "gather_facts") if step.action == "gather_facts" else (step.action.rpartition(".")[2],)
    found = (step.peek(args) for layer in layers for name, args in layer.items() if name.rpartition(".")[2] in names)
    return {key: value for args in found if isinstance(args, dict) for key, value in args.items()}
