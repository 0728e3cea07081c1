"""Takes the nodeflight binary to a node and runs it there as a module.

Ansible's own way with modules knows one CPU and one temporary folder, and the nodes that need a check are those where that
folder is full or noexec. This file stands alone, because `nodeflight fleet -i` carries it to controllers without collections.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
import shlex
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.release import __version__ as ansible_version

ARCHES = {"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64", "armv7l": "arm", "armv8l": "arm"}

# Makes a private folder that holds MEGABYTES and allows programs, where no other user can swap it for one of theirs.
# It passes through the login shell, so it is sent as one line, with no "!" for tcsh and no backslash for fish.
PREPARE = """
PATH=$PATH:/usr/bin:/bin; umask 077; echo;
echo "nodeflight:cpu $(uname -m)"; echo "nodeflight:user $(id -un 2>/dev/null)"; echo "nodeflight:uid $(id -u)";
for file in /usr/bin/nodeflight /usr/local/bin/nodeflight /opt/bin/nodeflight; do
  [ -x $file ] && echo "nodeflight:$(sha256sum $file 2>/dev/null)";
done;
for parent in /tmp /var/tmp /dev/shm "$XDG_RUNTIME_DIR" "$HOME" /run; do
  set -- $(ls -ldnL "$parent" 2>/dev/null);
  case $1 in d????-??-?*|d????????[tT]*) ;; *) continue;; esac;
  [ "$3" = 0 ] || [ "$3" = "$(id -u)" ] || continue;
  folder=$(mktemp -d "$parent/.nodeflight.XXXXXXXX" 2>/dev/null) || continue;
  if (cd "$folder" && touch trial && chmod 700 trial && ./trial && dd if=/dev/zero of=trial bs=1048576 count=MEGABYTES && rm trial)
    >/dev/null 2>&1;
  then echo "nodeflight:folder $folder"; break; fi;
  rm -rf "$folder";
done; true
"""


class ActionModule(ActionBase):  # type: ignore[misc]
    """Decides nothing: the binary reads the options, gathers and judges."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        if self._task.delegate_to:
            task_vars = task_vars["ansible_delegated_vars"][self._task.delegate_to]
        options = dict(self._task.args, _nodeflight_groups=task_vars.get("group_names", []))
        shipped = Path(__file__).parents[2] / "bin"
        return self.run_binary({arch: str(shipped / f"nodeflight-linux-{arch}") for arch in ARCHES.values()}, options, task_vars)

    def run_binary(self, binaries: dict[str, str], options: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Runs the one of binaries, by Go's name of the CPU, that suits the node."""
        if getattr(self._connection, "_remote_is_local", False) and not self._connection.transport.endswith("local"):
            raise AnsibleActionFail("this is a network device, whose commands Ansible runs on the controller")
        binaries = {arch: path for arch, path in binaries.items() if Path(path).is_file()}
        node = self._prepare(max((Path(path).stat().st_size for path in binaries.values()), default=0))
        folder, is_clean = node["folder"], False
        try:
            binary = binaries.get(ARCHES.get(node["cpu"], ""))
            if binary is None:
                raise AnsibleActionFail(f"no nodeflight binary for the CPU {node['cpu']}")
            options = dict(options, _ansible_version=ansible_version, _nodeflight_login=self._login(node, task_vars))
            answer = self._execute(folder, binary, node.get(hashlib.sha256(Path(binary).read_bytes()).hexdigest()), options)
            is_clean = answer["rc"] == 0
            return reply(answer)
        finally:
            if not is_clean:
                self.clean_up(folder)

    def clean_up(self, folder: str) -> None:
        with contextlib.suppress(AnsibleConnectionFailure):
            self._low_level_execute_command(f"rm -rf {shlex.quote(folder)}", sudoable=False)

    def _prepare(self, size: int) -> dict[str, str]:
        """Returns the node's cpu, user, uid and folder, and its installed binaries by their hashes."""
        script = " ".join(PREPARE.split()).replace("MEGABYTES", str(size // 2**20 + 1))
        answer = self._low_level_execute_command(script, sudoable=False)
        node = dict(re.findall(r"^nodeflight:(\w+) +(.*?)\r?$", answer["stdout"], re.MULTILINE))
        if "cpu" not in node:
            raise AnsibleConnectionFailure(f"the node ran no command: {complaint(answer)}")
        if "folder" not in node:
            raise AnsibleActionFail("no place to run from: /tmp, /var/tmp, /dev/shm and the home folder are full, read-only or noexec")
        return node

    def _login(self, node: dict[str, str], task_vars: dict[str, Any]) -> dict[str, str]:
        """Says how Ansible's other modules will run on this node."""
        login = {"user": node["user"], "uid": node["uid"], "remote_tmp": str(self._connection._shell.get_option("remote_tmp"))}
        with contextlib.suppress(AnsibleError):  # it may be made of facts that are not gathered yet
            python = task_vars.get("ansible_python_interpreter") or getattr(constants, "INTERPRETER_PYTHON", "")
            login["python"] = str(self._templar.template(python))
        return login

    def _execute(self, folder: str, binary: str, installed: str | None, options: dict[str, Any]) -> dict[str, Any]:
        copies = []
        profile = self._find_profile(str(options.get("profile") or ""))
        if profile:
            # The report names a profile after its file.
            options["profile"] = self._transfer_file(self._loader.get_real_file(profile), f"{folder}/{Path(profile).stem}.yaml")
            copies.append(options["profile"])
        arguments = self._transfer_data(f"{folder}/args", json.dumps(options, default=str))
        program = installed or self._transfer_file(binary, f"{folder}/nodeflight")
        # Programs are looked for in the PATH that the play's other modules get.
        command = f"{self._compute_environment_string()} {shlex.quote(program)} {shlex.quote(arguments)}"
        if not installed:
            copies.append(program)
        if self._is_become_unprivileged():
            self._fixup_perms2([folder, arguments, *copies], self._get_remote_user())
        elif not installed:
            command = f"chmod 700 {shlex.quote(program)} && {command}"

        # Cleaning up here saves one of five trips to the node.
        return dict(self._low_level_execute_command(f"{command} && rm -rf {shlex.quote(folder)}"))

    def _find_profile(self, name: str) -> str | None:
        """Looks on the controller as the copy module does. Any other name is left to the binary."""
        if "." not in name and "/" not in name:
            return None
        try:
            return str(self._find_needle("files", name))
        except AnsibleError:
            return None


def reply(answer: dict[str, Any]) -> dict[str, Any]:
    """Takes only the report, so that the node has no say in Ansible's other facts and variables."""
    # Banners and start-up files write to the same stream, and may not end their last line.
    _, start, rest = answer["stdout"].partition('{"changed":false,')
    try:
        result, _ = json.JSONDecoder().raw_decode(start + rest)
    except ValueError:
        raise AnsibleActionFail(f"nodeflight did not run: {complaint(answer)}") from None
    if result.get("failed"):
        return {"changed": False, "failed": True, "msg": result["msg"]}
    return {"changed": False, "ansible_facts": {"nodeflight": result["ansible_facts"]["nodeflight"]}}


def complaint(answer: dict[str, Any]) -> str:
    """With a terminal, ssh gives a command's errors as its output."""
    lines = [line.strip() for line in f"{answer['stdout']}\n{answer['stderr']}".splitlines()]
    said = [line for line in lines if line and not re.match(r"(Shared c|C)onnection to .* closed", line)]
    return " ".join(said[-5:])[-500:] or f"exit code {answer['rc']}"
