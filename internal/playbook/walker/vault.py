"""Notices values that come from a vault, so that nothing made from them is printed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from ansible.parsing.vault import VaultLib

_plaintexts: set[str] = set()
_names: set[str] = set()


def watch(loader: Any, inventory: Any) -> None:
    decrypt = VaultLib.decrypt_and_get_vault_id

    def watched(*args: Any, **kwargs: Any) -> Any:
        result = decrypt(*args, **kwargs)
        text = result[0].decode(errors="replace").strip()
        if text:
            _plaintexts.add(text)
            _names.update(re.findall(r"""(\w+)["']?\s*[:=]""", text))
        return result

    VaultLib.decrypt_and_get_vault_id = watched
    # What Ansible has read before the walker was there: the inventory, and -e @FILE.
    for path in {*loader._FILE_CACHE, *(host.vars.get("inventory_file") for host in inventory.hosts.values())}:
        if path and os.path.isfile(path):
            loader._get_file_contents(path)


def add_names(names: Iterable[str]) -> None:
    """Takes note of variables that were made from a secret."""
    _names.update(names)


def touches(name: object, value: object) -> bool:
    """Reports whether a variable or key was defined in a vaulted file, or holds a vaulted string."""
    if type(value).__name__ in ("AnsibleVaultEncryptedUnicode", "EncryptedString"):
        return True
    if not _plaintexts:
        return False
    if isinstance(name, str) and name in _names:
        return True
    if isinstance(value, (dict, list)):
        # The methods of the plain types leave 2.19's lazy members unevaluated.
        members = dict.values(value) if isinstance(value, dict) else list.__iter__(value)
        return any(touches(None, member) for member in members)
    return isinstance(value, str) and any(text in value for text in _plaintexts)


def public(source: str) -> str:
    """Returns playbook text, unless it was read from a vaulted file of tasks or plays."""
    lists = (text for text in _plaintexts if re.search(r"(?m)^- ", text))
    return "(vaulted)" if source and any(source in " ".join(text.split()) for text in lists) else source
