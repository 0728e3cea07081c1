"""The line to nodeflight: one JSON object a line."""

from __future__ import annotations

import contextlib
import json
import os
import select
import threading
from collections.abc import Mapping
from typing import Any

from .unknown import VALUE


class Channel:
    def __init__(self, line: int) -> None:
        self._line = line
        self._answers = os.fdopen(line, encoding="utf-8", closefd=False)
        self._events = os.fdopen(line, "w", encoding="utf-8", closefd=False)

    def tell(self, kind: str, **fields: object) -> None:
        self._events.write(json.dumps({"kind": kind, **fields}) + "\n")

    def flush(self) -> None:
        self._events.flush()

    def ask(self, kind: str, **fields: object) -> Any:
        self.tell(kind, **fields)
        self.flush()
        return self.listen()

    def listen(self) -> Any:
        answer = self._answers.readline()
        if not answer:
            os._exit(0)
        return json.loads(answer)

    def leave_on_hang_up(self) -> None:
        """Ends this process when nodeflight does, even in the middle of a template that takes for ever."""

        def wait() -> None:
            line = select.poll()
            line.register(self._line, select.POLLRDHUP)
            line.poll()
            with contextlib.suppress(ChildProcessError):
                os.wait()
            os._exit(0)

        threading.Thread(target=wait, daemon=True).start()


def plain(value: Any) -> Any:
    """Returns a value in the types that JSON has. YAML also has dates, .inf, and keys of any type."""
    if isinstance(value, dict):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(member) for member in value]
    return value if value is None else VALUE if isinstance(value, Mapping) else str(value)
