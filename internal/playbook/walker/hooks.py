"""Connects the hooks to the Jinja environment of whichever Ansible release this is, for the whole process."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ansible.plugins.loader import lookup_loader
from jinja2 import Environment, Undefined, pass_context
from jinja2.runtime import Context

from . import compiler, eager, filters, loops, operations
from .memo import memo
from .reads import Reads
from .run import Run
from .trace import is_new_miss, trace
from .unknown import MAYBE, VALUE, holds_unknown, is_shuffled, is_unknown

try:
    from ansible._internal._templating._jinja_bits import AnsibleEnvironment, JinjaPluginIntercept

    _IS_LAZY = True
except ImportError:  # before 2.19
    from ansible.template import AnsibleEnvironment, JinjaPluginIntercept

    _IS_LAZY = False


def install(run: Run) -> None:
    reads = run.reads

    def lookup(context: Context, wants_list: bool, name: object = "", *terms: Any, **options: Any) -> object:
        form = loops.short(name) if isinstance(name, str) else ""
        found: Any
        if form == "vars" and len(terms) == 1 and isinstance(terms[0], str) and not is_unknown(terms[0]):
            value = reads.name(context, context.resolve(terms[0]), terms[0])
            if isinstance(value, Undefined) and "default" not in options and not _IS_LAZY:
                value._fail_with_undefined_error()  # before a default() could catch it
            found = [options.get("default", value) if isinstance(value, Undefined) else value]
        elif form == "first_found":
            choices = [{"files": list(terms), **options}] if options else list(terms)
            found = loops.first_found(choices, functools.partial(run.files.find, run.task)) or VALUE
        else:
            run.files.written |= form in ("password", "pipe", "lines")
            return VALUE
        return found if wants_list or is_unknown(found) else found[0]

    def conclude(value: object) -> object:
        decided = trace.decide(value)
        return True if is_unknown(decided) else decided

    hooks: dict[str, Callable[..., object]] = {
        "<name>": functools.partial(reads.name),  # a method cannot be marked as taking the context
        "<call>": operations.call,
        "<operate>": operations.operate,
        "<lookup>": lookup,
        "<slice>": lambda _, value, *bounds: (
            MAYBE if is_unknown(value) or is_shuffled(value) or holds_unknown(bounds) else value[slice(*bounds)]
        ),
        "<items>": lambda _, value: operations.items_of(value),
        "<decide>": lambda _, value: trace.decide(value),
        "<conclude>": lambda _, value: conclude(value),
    }
    # A filter that takes the context is never folded into a constant.
    _hook_plugins({name: pass_context(hook) for name, hook in hooks.items()}, reads)
    _hook_members(reads)
    compiler.install(AnsibleEnvironment)
    eager.install()
    memo.standing = run.nodes.standing
    lookup_loader.get = _refuse_lookup


def _refuse_lookup(name: str, *_args: object, **_kwargs: object) -> None:
    raise LookupError(f"the lookup {name} is not run in a prediction")


def _hook_plugins(hooks: dict[str, Callable[..., object]], reads: Reads) -> None:
    load = JinjaPluginIntercept.__getitem__
    loaded: dict[tuple[str, str], Callable[..., object]] = {}

    def first_missing(subject: object, result: object) -> object:
        return reads.member(subject, 0, result) if is_new_miss(result) else result

    def plugin(plugins: Any, name: str) -> Callable[..., object]:
        if name in hooks:
            return hooks[name]
        key = ((getattr(plugins, "_pluginloader", None) or plugins._plugin_loader).type, name)
        if key not in loaded:
            loaded[key] = filters.guard(name, load(plugins, name), first_missing)
        return loaded[key]

    JinjaPluginIntercept.__getitem__ = plugin


def _hook_members(reads: Reads) -> None:
    def hooked(get: Callable[[Environment, Any, Any], object]) -> Callable[[Environment, Any, Any], object]:
        def member(environment: Environment, container: Any, key: Any) -> object:
            if is_unknown(container) or is_unknown(key) or (isinstance(key, int) and is_shuffled(container)):
                return container if isinstance(container, Undefined) else MAYBE
            return reads.member(container, key, get(environment, container, key))

        return member

    AnsibleEnvironment.getattr = hooked(AnsibleEnvironment.getattr)
    AnsibleEnvironment.getitem = hooked(AnsibleEnvironment.getitem)
