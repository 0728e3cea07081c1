"""Takes the hosts through the plays, as Ansible's PlaybookExecutor does."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.errors import AnsibleError, AnsibleParserError
from ansible.executor.play_iterator import PlayIterator
from ansible.executor.playbook_executor import PlaybookExecutor
from ansible.playbook.play_context import PlayContext

from . import failures
from .evaluate import Evaluator
from .loops import as_list
from .progress import Runner
from .run import Run
from .unknown import VALUE, holds_unknown
from .variables import StandIn
from .walk import Walk


def match_hosts(playbook: Any, inventory: Any, manager: Any, loader: Any) -> dict[str, Any]:
    """Says what --list-hosts would, without its lookups."""
    matched = False
    for play in playbook.get_plays():
        loader.set_basedir(play._included_path or playbook._basedir)
        outcome = Evaluator(loader).value(play.hosts, manager.get_vars(play=play) if "{" in str(play.hosts) else {})
        if outcome.problem and not outcome.problem.doubt and "hostvars" not in str(play.hosts):
            raise AnsibleParserError(f"the hosts of a play need {outcome.problem.name}, which is undefined", obj=play._ds)
        matched = matched or holds_unknown(outcome.value) or bool(inventory.get_hosts(outcome.value))
    return {"patterns": [",".join(map(str, as_list(play.hosts))) for play in playbook.get_plays()], "matched": matched}


def walk_playbook(run: Run, playbook: Any) -> None:
    for play in playbook.get_plays():
        run.loader.set_basedir(play._included_path or playbook._basedir)
        run.inventory.remove_restriction()
        try:
            _walk_play(run, play)
        except AnsibleError as error:
            failures.end_run(run, play, error)
            run.lose_play(play, "Ansible cannot make the variables of this play before the run")


def _walk_play(run: Run, play: Any) -> None:
    for prompt in play.vars_prompt or []:
        play.vars[prompt["name"]] = VALUE
    variables = run.scopes.manager.get_vars(play=play)
    hosts = run.evaluator.value(play.hosts, variables).value
    if holds_unknown(hosts) or run.names_unsure_group(hosts):
        run.lose_play(play, "the hosts of this play are known only at run time")
        return
    run.evaluator.templar.available_variables = variables
    play.post_validate(getattr(run.evaluator.templar, "_engine", run.evaluator.templar))
    play.handlers = play.compile_roles_handlers() + play.handlers

    run.play, run.play_ended = play, False
    for batch in PlaybookExecutor._get_serialized_batches(StandIn(None, _inventory=run.inventory), play):
        run.inventory.restrict_to_hosts(batch)
        run.start_batch([run.runners.setdefault(host.name, Runner(host)) for host in batch])
        setup, *blocks = PlayIterator(run.inventory, play, PlayContext(play), run.scopes.manager, variables)._blocks
        gathering = [task for task in setup.block if task.action == "gather_facts"]
        for task in gathering:
            task.get_path = play.get_path
        gatherers = [runner for runner in run.batch if _gathers(run, play, runner)]
        Walk(run).blocks(gathering, gatherers)
        for runner in gatherers if gathering else []:
            run.scopes.set_facts(runner.name, {"_ansible_facts_gathered": True})
        if any(_has_unknown_file(run, play, runner) for runner in run.batch):
            run.lose_play(play, "one of the vars_files of this play is known only at run time")
            return
        Walk(run).blocks(blocks, run.batch)
        if run.play_ended:
            break


def _has_unknown_file(run: Run, play: Any, runner: Runner) -> bool:
    if "{" not in str(play.get_vars_files()):
        return False
    variables = run.scopes.manager.get_vars(play=play, host=runner.host)
    outcomes = (run.evaluator.value(name, variables) for choice in play.get_vars_files() for name in as_list(choice))
    return any(not outcome.problem and holds_unknown(outcome.value) for outcome in outcomes)


def _gathers(run: Run, play: Any, runner: Runner) -> bool:
    if constants.DEFAULT_GATHERING == "explicit":
        return play.gather_facts is True
    known = constants.DEFAULT_GATHERING == "smart" and run.scopes.facts[runner.name].get("_ansible_facts_gathered")
    return play.gather_facts is not False and not known
