"""A callback that prints, for each host that failed, the place of the task that stopped it."""

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "failures"

    def __init__(self):
        super().__init__()
        self.last = {}

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if not ignore_errors:
            place = os.path.relpath(result._task.get_path())
            self.last[result._host.name] = {"place": place, "error": str(result._result.get("msg"))[:300]}

    def v2_playbook_on_stats(self, stats):
        print(json.dumps({host: failure for host, failure in self.last.items() if stats.failures.get(host)}))
