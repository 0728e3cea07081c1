"""Spares Ansible work that only a real run needs."""

from __future__ import annotations

import copy
import gc
import re
from typing import Any

from ansible.parsing.dataloader import DataLoader


def install() -> None:
    # Nearly all that is made lasts to the end, so the collector would only cost time.
    gc.disable()
    load = DataLoader.load_from_file

    def load_once(loader: Any, path: str, *args: Any, unsafe: bool = False, **kwargs: Any) -> Any:
        """Ansible copies a role's variables for each use of the role, though nothing changes them."""
        data = load(loader, path, *args, unsafe=True, **kwargs)
        is_role_variables = isinstance(data, dict) and re.search(r"/(defaults|vars)/main\b", str(path))
        return data if unsafe or is_role_variables else copy.deepcopy(data)

    DataLoader.load_from_file = load_once
