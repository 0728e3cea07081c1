"""Lets an unknown value pass through operators, filters, tests and calls. With known values they are Jinja's and Ansible's own."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Undefined
from jinja2.runtime import Context, Macro
from jinja2.sandbox import SandboxedEnvironment

from .loops import short
from .memo import memo
from .trace import trace
from .unknown import MAYBE, OWNER, SHUFFLED, UNLIKE, VALUE, holds_unknown, is_shuffled, is_unknown, may_be_undefined

_OPERATORS: dict[str, Callable[..., Any]] = {
    **SandboxedEnvironment.default_binop_table,
    **{"eq": operator.eq, "ne": operator.ne, "gt": operator.gt, "gteq": operator.ge, "lt": operator.lt, "lteq": operator.le},
}

# Their answer depends on chance, the clock or the controller's files, or takes long.
_UNSTEADY = set(
    "random shuffle random_mac strftime password_hash vault unvault fileglob realpath expanduser expandvars "  # noqa: SIM905
    "exists file directory link link_exists mount same_file is_file is_dir is_link is_mount is_same_file vault_encrypted".split()
)
# A filter from anywhere else is code that could do anything.
_TRUSTED: tuple[str, ...] = ("jinja2.", "builtins", "_operator", "markupsafe", "ansible.plugins.", "ansible._internal.")
_TRUSTED += tuple(f"ansible_collections.{name}." for name in ("ansible.builtin", "ansible.utils", "ansible.netcommon", "community.general"))
# These move the members of a container about without looking at them.
_CARRIERS = {
    "list",
    "first",
    "last",
    "dict2items",
    "extract",
    "map",
    "join",
    "mapping",
    "string",
    "iterable",
    "sequence",
    "none",
    "ternary",
}
_IGNORE_ORDER = {"length", "count", "list", "sort", "unique", "difference", "intersect", "select", "reject", "contains"}
_MUTATORS = {"append", "extend", "insert", "remove", "pop", "update", "setdefault", "clear", "sort", "reverse"}
_DEFINEDNESS = {"default", "d", "defined", "undefined", "mandatory"}


def _blend(*operands: object) -> object:
    """Returns the result of an operation that has an unknown operand."""
    return MAYBE if any(map(may_be_undefined, operands)) else VALUE


def operate(context: Context, left: Any, symbol: str, right: Any) -> object:
    if symbol in ("in", "notin"):
        found = _contains(context, right, left)
        return found if symbol == "in" or is_unknown(found) else not found
    if symbol in ("eq", "ne") and isinstance(right, str) and is_unknown(left) and left == UNLIKE + right:
        return symbol == "ne"
    joins_lists = symbol == "+" and all(isinstance(side, list) and not is_shuffled(side) for side in (left, right))
    if joins_lists or not (holds_unknown(left) or holds_unknown(right)):
        return _OPERATORS[symbol](left, right)
    for operand in (left, right):
        if isinstance(operand, Undefined):
            return _OPERATORS[symbol](operand, operand)
    return _blend(left, right)


def _contains(context: Context, container: Any, item: Any) -> object:
    if holds_unknown(item) or is_unknown(container):
        return _blend(item, container)
    if isinstance(container, Mapping) and isinstance(item, str):
        if item in container or OWNER in container:
            member = context.environment.getitem(container, item)
            return VALUE if may_be_undefined(member) else item in container
        return VALUE if any(map(is_unknown, container)) else False
    return item in container or (holds_unknown(container[:-1] if is_shuffled(container) else container) and VALUE)


def items_of(value: Any) -> object:
    if is_shuffled(value):
        trace.vague = True
        return value[:-1]
    if not is_unknown(value):
        trace.vague |= isinstance(value, Mapping) and (OWNER in value or any(map(may_be_undefined, value.values())))
        return value
    trace.vague = True
    return [MAYBE] if trace.decide(value) else []


def call(*given: Any, **kwargs: Any) -> object:
    context, function, *args = given  # unnamed, since the call may have arguments of any name
    if is_unknown(function):
        return MAYBE
    owner, method = getattr(function, "__self__", None), getattr(function, "__name__", "") if callable(function) else ""
    if method in _MUTATORS:
        memo.clear()
    if isinstance(function, (Macro, Undefined)) or method in ("append", "Namespace"):
        pass
    elif isinstance(owner, Mapping) and method == "get" and args and not holds_unknown(args[0]):
        member = context.environment.getitem(owner, args[0])
        return member if args[0] in owner or is_unknown(member) else [*args, None][1]
    elif holds_unknown([args, kwargs]) or (holds_unknown(owner) and not _is_whole(owner)):
        # The call might have changed a list or a dictionary that is read later.
        trace.vague = True
        return MAYBE
    environment = context.environment
    return (
        environment.call(context, function, *args, **kwargs)
        if isinstance(environment, SandboxedEnvironment)
        else context.call(function, *args, **kwargs)
    )


def _is_whole(value: object) -> bool:
    """Reports whether a container's size and keys are known, if not all its members."""
    if isinstance(value, dict):
        return OWNER not in value and not any(is_unknown(key) or may_be_undefined(item) for key, item in value.items())
    return isinstance(value, (list, tuple)) and not is_shuffled(value)


def guard(name: str, function: Callable[..., Any], first_missing: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """Wraps one filter or test."""
    name = short(name)
    runs = name not in _UNSTEADY and (getattr(function, "__module__", None) or "builtins").startswith(_TRUSTED)
    skipped = int(hasattr(function, "jinja_pass_arg"))

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        subject, *rest = args[skipped:]
        if name in _IGNORE_ORDER and is_shuffled(subject):
            result = guarded(*args[:skipped], subject[:-1], *rest, **kwargs)
            return [*result, SHUFFLED] if isinstance(result, list) and len(result) > 1 and name != "sort" else result
        if name in _DEFINEDNESS:
            if may_be_undefined(subject) and rest and isinstance(rest[0], Undefined):
                return VALUE if trace.decide(VALUE) else rest[0]
            if may_be_undefined(subject) or (is_unknown(subject) and (len(rest) > 1 or kwargs)):
                return _blend(*rest)
        elif not runs or not (isinstance(subject, Undefined) or _can_run(name, subject, [*rest, *kwargs.values()])):
            return MAYBE
        if name == "mandatory" and isinstance(subject, Undefined):
            return subject
        try:
            result = function(*args, **kwargs)
        except Exception:
            if isinstance(subject, Undefined):
                subject._fail_with_undefined_error()  # which says what was missing, unlike the filter's own error
            raise
        return first_missing(subject, result) if name in ("first", "last") else result

    return guarded


def _can_run(name: str, subject: object, rest: list[object]) -> bool:
    if name == "ternary":
        return not is_unknown(subject)
    if name in _CARRIERS or name in ("length", "count"):
        whole = _is_whole(subject) or not holds_unknown(subject)
        return whole and not any(is_unknown(arg) or (isinstance(arg, list) and holds_unknown(arg)) for arg in rest)
    return not holds_unknown([subject, rest])
