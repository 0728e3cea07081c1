"""The actions that work on the controller alone: what they read, and the variables and groups that they set."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ansible.plugins.loader import action_loader

from . import vault, words
from .evaluate import Variables, as_template
from .loops import as_list
from .progress import quote
from .run import Run
from .step import Step
from .unfollowed import lose_track
from .unknown import MAYBE, VALUE, holds_unknown, is_unknown
from .variables import StandIn, either


def _own_result(run: Run, step: Step) -> Any:
    """Runs Ansible's own plugin for set_fact or include_vars. They only turn arguments into variables."""
    task = StandIn(step.task, args=dict(step.args), async_val=0, check_mode=False)
    connection = SimpleNamespace(_shell=SimpleNamespace(tmpdir=None))
    plugin = action_loader.get("ansible.builtin." + step.action, task, connection, None, run.loader, step.evaluator.templar, None)
    return plugin.run(task_vars=step.variables)


def _settle(run: Run, step: Step, values: Variables, store: Callable[[str, Variables], None]) -> None:
    if step.secret:
        vault.add_names(values)
    values = values if step.is_sure else either(step.variables, values)
    for host in run.owners(step):
        store(host, values)
        run.reads.derive(host, values, step.reads)
    step.variables.update(values)  # for the next item


def set_fact(run: Run, step: Step) -> None:
    step.args = {step.value(name): value for name, value in step.args.items()}
    if any(map(is_unknown, step.args)):
        lose_track(run, step, "the name of a variable is known only at run time")
        step.args = {name: value for name, value in step.args.items() if not is_unknown(name)}
    cacheable = step.flag(step.args.pop("cacheable", False))
    if step.args:
        values = _own_result(run, step)["ansible_facts"]
        written = words.of_value(step.task.args)
        if len(run.batch) > 1 and "hostvars" in written and written & values.keys():
            values = dict.fromkeys(values, VALUE)  # another host may or may not have been through this task yet
        if cacheable is not False:
            for host in run.owners(step):
                run.scopes.set_facts(host, values if step.is_sure else dict.fromkeys(values, MAYBE))
        _settle(run, step, values, run.scopes.assign)


def include_vars(run: Run, step: Step) -> None:
    result: dict[str, Any] = {"failed": True} if holds_unknown(step.args) else _own_result(run, step)
    if result.get("failed"):
        run.files.fail_to_load(step, str(result.get("message")))
        lose_track(run, step, "its file is known only at run time" if holds_unknown(step.args) else "its file cannot be read", "vars")
    else:
        _settle(run, step, result["ansible_facts"], run.scopes.include)


def fail(_run: Run, step: Step) -> None:
    step.refuse(f"its condition holds: {quote(step.task.when)}" if step.task.when else "it is a fail task")


def assert_(_run: Run, step: Step) -> None:
    that = step.task.args.get("that", [])
    for condition in as_list(step.peek(that) if isinstance(that, str) and isinstance(step.peek(that), list) else that):
        outcome = step.evaluator.condition(condition, step.variables)
        if step.take(outcome) is False:
            step.facts += outcome.facts
            step.refuse(f"its assertion is false: {quote([condition])}")
            return


def group_by(run: Run, step: Step) -> None:
    group = step.args.get("key")
    if is_unknown(group) or not step.is_sure:
        run.lose_groups(step, [group])
    else:
        run.join(step.runner.name, str(group).replace(" ", "-"), as_list(step.args.get("parents", "all")))


def add_host(run: Run, step: Step) -> None:
    args = dict(step.args)
    name, *_ = [args.pop(key) for key in ("name", "hostname", "host") if key in args] or [VALUE]
    listed, *_ = [args.pop(key) for key in ("groups", "group", "groupname") if key in args] or [[]]
    groups = [part.strip() for group in as_list(listed) for part in str(group).split(",")]
    if holds_unknown([name, groups]) or not step.is_sure:
        run.lose_groups(step, groups)
        return
    run.inventory.add_host(name, "all")
    for key, value in args.items():
        run.inventory.get_host(name).set_variable(key, value)
    for group in ["all", *groups]:
        run.join(name, group, ["all"])


def validate_argument_spec(_run: Run, step: Step) -> None:
    """Knows only a role's required options."""
    given, options = step.args.get("provided_arguments") or {}, step.args.get("argument_spec")
    for name, option in options.items() if "validate_args_context" in step.args and isinstance(options, dict) else ():
        is_required = isinstance(option, dict) and option.get("required") is True and not option.get("aliases")
        if is_required and name not in given and name not in step.variables and name.isidentifier():
            step.value(as_template("{{ " + name + " }}"))


ON_CONTROLLER: dict[str, Callable[[Run, Step], None]] = {
    "set_fact": set_fact,
    "include_vars": include_vars,
    "fail": fail,
    "assert": assert_,
    "group_by": group_by,
    "add_host": add_host,
    "validate_argument_spec": validate_argument_spec,
    **dict.fromkeys(("debug", "pause", "set_stats"), lambda _run, _step: None),
}
