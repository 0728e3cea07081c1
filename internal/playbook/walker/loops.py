"""The with_ forms that only arrange their terms. No lookup plugin is run, not even for these."""

from __future__ import annotations

import functools
import itertools
import os
import re
from collections.abc import Callable
from typing import Any

from .unknown import MAYBE, is_unknown


@functools.lru_cache(maxsize=None)
def short(name: str) -> str:
    return re.sub(r"^ansible\.(builtin|legacy)\.", "", name)


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _flatten(terms: list[Any]) -> list[Any]:
    return [item for term in terms for item in as_list(term)]


def _flatten_all(terms: list[Any]) -> list[Any]:
    return [item for term in terms for item in (_flatten_all(term) if isinstance(term, list) else [term])]


_FORMS: dict[str, Callable[[list[Any]], list[Any]]] = {
    "list": list,
    "items": _flatten,
    "flattened": _flatten_all,
    "indexed_items": lambda terms: [list(pair) for pair in enumerate(_flatten(terms))],
    "dict": lambda terms: [{"key": key, "value": value} for term in terms for key, value in term.items()],
    "nested": lambda terms: [_flatten(list(row)) for row in itertools.product(*map(as_list, terms))],
    "together": lambda terms: [_flatten(list(row)) for row in itertools.zip_longest(*map(as_list, terms))],
    "subelements": lambda terms: [[parent, child] for parent in terms[0] for child in parent[terms[1]]],
}


def arrange(form: str, terms: list[Any]) -> Any:
    """Returns the items of a loop, or an unknown value."""
    if form not in _FORMS or (form != "list" and any(map(is_unknown, terms))):
        return MAYBE
    try:
        return _FORMS[form](terms)
    except (AttributeError, LookupError, TypeError):
        return MAYBE


def first_found(terms: list[Any], find: Callable[[str], str | None]) -> Any:
    """Returns a list of the first file that exists, an unknown value, or nothing if the search fails."""
    skip = errors = False
    for term in _flatten_all(terms):
        options = term if isinstance(term, dict) else {"files": term}
        skip, errors = options.get("skip", skip), options.get("errors", errors)
        for file, folder in _candidates(options):
            found = find(os.path.join(folder, file))
            if is_unknown(found):
                return MAYBE + os.path.splitext(file)[1] if not is_unknown(folder) else MAYBE
            if found:
                return [found]
    return [] if skip is True else MAYBE if skip or errors else None


def _candidates(options: dict[str, Any]) -> list[tuple[str, str]]:
    files = [part for name in _flatten_all([options.get("files", [])]) for part in re.split("[,;]", str(name))]
    folders = [part for name in _flatten_all([options.get("paths", [])]) for part in re.split("[,:;]", str(name))]
    return [(file, folder) for folder in folders or [""] for file in files]
