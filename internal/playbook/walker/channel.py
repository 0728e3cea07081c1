"""The line to nodeflight: one JSON object a line, on descriptors that Ansible knows nothing of."""

from __future__ import annotations

import atexit
import json
import os
from typing import Any

_FROM_NODEFLIGHT, _TO_NODEFLIGHT = 3, 4


class Channel:
    def __init__(self) -> None:
        for descriptor in (_FROM_NODEFLIGHT, _TO_NODEFLIGHT):
            os.set_inheritable(descriptor, False)
        self._answers = os.fdopen(_FROM_NODEFLIGHT, encoding="utf-8")
        self._questions = os.fdopen(_TO_NODEFLIGHT, "w", encoding="utf-8")

    def tell(self, kind: str, **fields: object) -> None:
        self._questions.write(json.dumps({"kind": kind, **fields}, default=str, skipkeys=True) + "\n")

    def ask(self, kind: str, **fields: object) -> Any:
        self.tell(kind, **fields)
        self._questions.flush()
        answer = self._answers.readline()
        if not answer:
            # Ansible's temporary folder must go, but taking apart all that was loaded would only cost time.
            atexit._run_exitfuncs()
            os._exit(0)
        return json.loads(answer)
