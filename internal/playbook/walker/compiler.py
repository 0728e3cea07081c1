"""Has Jinja compile each text with the hooks in it, and as seldom as can be: compiling takes ten times as long as evaluating.

Most texts of a playbook differ only in their variables and in what stands outside the braces. Those are constants in the
compiled code, so one text of each shape is compiled, with numbered blanks, and the others get a copy with the blanks filled in.
"""

from __future__ import annotations

import re
from types import CodeType
from typing import Any

from jinja2 import Environment
from jinja2.environment import TemplateExpression

from .rewrite import rewrite

_BLANK = re.compile(r"nodeflight_blank_(\d+)_")
_TAG = re.compile(r"(\{\{ [^{}]* \}\}|\{% (?:if [^{}]*|else|endif) %\})")
# All but the last are passed over: strings; attributes, filters and tests; functions and keywords; Jinja's own words.
_VARIABLE = re.compile(
    r"""'[^']*'|"[^"]*"|(?:[.|]|\bis(?: +not)?\b) *\w+|\w+ *(?:\(|=(?!=))|\d\w*"""
    r"|(?i:and|or|not|in|if|else|endif|true|false|none|loop|caller|varargs|kwargs|self|super)\b|(\w+)"
)


def shape_of(text: str) -> tuple[str, list[str]]:
    """Returns the text with blanks and what belongs in them, or the text as it is unless that is plain."""
    parts = _TAG.split(text)
    has_open_string = any(set(_VARIABLE.sub("", tag)) & {"'", '"'} for tag in parts[1::2])
    if has_open_string or "{" in "".join(parts[::2]) or not text.isascii() or not text.isprintable() or "\\" in text:
        return text, []
    fillings: dict[str, int] = {}

    def blank(filling: str) -> str:
        return filling and f"nodeflight_blank_{fillings.setdefault(filling, len(fillings))}_"

    parts[::2] = map(blank, parts[::2])
    parts[1::2] = (_VARIABLE.sub(lambda word: blank(word[1]) if word[1] else word[0], tag) for tag in parts[1::2])
    return "".join(parts), list(fillings)


def fill(value: Any, fillings: list[str]) -> Any:
    if isinstance(value, CodeType):
        return value.replace(co_consts=tuple(fill(constant, fillings) for constant in value.co_consts))
    return _BLANK.sub(lambda blank: fillings[int(blank[1])], value) if isinstance(value, str) else value


def install(environment: Any) -> None:
    compile_tree, compile_expression = environment.compile, environment.compile_expression
    shapes: dict[object, Any] = {}
    texts: dict[object, Any] = {}

    def code_of(env: Environment, text: str, name: str | None, is_condition: bool) -> Any:
        marks = (env.variable_start_string, env.block_start_string, env.comment_start_string)
        setting = (name, is_condition, marks, env.trim_blocks, env.lstrip_blocks)
        if (text, setting) not in texts:
            shape, fillings = shape_of(text) if marks == ("{{", "{%", "{#") and not env.lstrip_blocks else (text, [])
            if (shape, setting) not in shapes:
                env.optimized = False
                shapes[shape, setting] = compile_tree(env, rewrite(env.parse(shape, name), is_condition).set_environment(env), name)
            texts[text, setting] = fill(shapes[shape, setting], fillings) if fillings else shapes[shape, setting]
        return texts[text, setting]

    def compile_template(env: Environment, source: Any, name: str | None = None, *_: Any) -> Any:
        if isinstance(source, str):
            return code_of(env, str(source), name, is_condition=False)
        return compile_tree(env, rewrite(source, is_condition=True).set_environment(env))

    def compile_condition(env: Environment, source: str, undefined_to_none: bool = True) -> Any:
        """Is called from 2.19 on."""
        if source not in texts:
            text = "{{ " + source + " }}"
            if _TAG.fullmatch(text) and shape_of(text)[1]:
                template = env.template_class.from_code(env, code_of(env, text, None, is_condition=True), env.make_globals(None))
                texts[source] = TemplateExpression(template, undefined_to_none)
            else:
                texts[source] = compile_expression(env, source, undefined_to_none)
        return texts[source]

    environment.compile, environment.compile_expression = compile_template, compile_condition
