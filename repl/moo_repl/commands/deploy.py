"""Send the project's changes to a live MOO: show the plan, ask, carry it out and read it back.

Live values are never replaced unless you name them. Exits with 1 if the plan has a problem.
"""

from __future__ import annotations

import argparse
from functools import partial

from moo_engine.platform.collector import sparing_collector
from moo_engine.project.building import build
from moo_engine.project.config import read_config
from moo_engine.project.lock import LOCK, read_locks, write_lock
from moo_engine.project.shipping import check_changed_verbs, shipment_of
from moo_engine.sync.comparing import plan_lines
from moo_engine.sync.deploying import carry_out, make_plan
from moo_engine.sync.live import read_choices
from moo_engine.sync.planning import Plan
from moo_engine.views.data import Lines, Notice
from moo_engine.views.wording import counted
from moo_repl.commands import CommandError
from moo_repl.commands.targets import Dialogue, add_target_arguments, logged_in, plain_errors, project_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser)
    parser.add_argument("--plan", action="store_true", help="show the plan, and change nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    for option, metavar, text in (
        ("--overwrite", "NAME", "replace or remove what the target has for shop.takings, shop:buy or shop"),
        ("--rename", "OLD=NEW", "a property has been renamed, as in shop.takings=till"),
    ):
        parser.add_argument(option, action="append", default=[], metavar=metavar, help=text)


@sparing_collector()
@plain_errors()
def run(options: argparse.Namespace) -> int:
    folder, front = project_folder(options.project), Dialogue()
    choices = read_choices(options.overwrite, options.adopt, options.new, options.rename)
    target, lock = read_config(folder).target(options.target), read_locks(folder).get(options.target, {})
    front.progress("Building the project")
    project = build(folder, compiles=not lock)[0]
    shipment = shipment_of(project)
    with logged_in(target, front) as world:
        plan, where = make_plan(world, shipment, lock, choices), f"{target.name} ({target.address})"
        check_changed_verbs(project, plan)
        if lines := plan_lines(plan):
            front.show(Lines(lines))
        if plan.problems:
            front.show(Notice(f"Nothing was sent to {where}: {counted(len({*plan.problems}), 'problem')}.", "error"))
            return 1
        front.show(Notice(f"Nothing to send to {where}." if plan.is_empty else f"Plan for {where}: {_summary(plan)}."))
        if options.plan:
            return 0
        if not (options.yes or (plan.is_empty and not plan.survey.adopted)):
            if (answer := front.ask("Go ahead? [y/N] ")) is None:
                raise CommandError("nothing was sent, since there is no one to ask; add --yes")
            if answer.strip().lower() not in ("y", "yes"):
                raise CommandError("nothing was sent")
            agreed, plan = plan, make_plan(world, shipment, lock, choices)  # Players have gone on meanwhile.
            if plan.problems or _doings(plan) != _doings(agreed):
                raise CommandError("the target has changed since that plan, so nothing was sent; deploy again")
        front.progress(f"Sending to {where}")
        try:
            notes = carry_out(plan, world, partial(write_lock, folder, target.name))
        except KeyboardInterrupt:
            front.show(Notice("Stopped. Part of it may have arrived. Deploy again to finish the job.", "warning"))
            raise
        for note in notes:
            front.show(Notice(note, "warning"))
    if not plan.is_empty:
        made = {
            label: each.number
            for label, each in plan.survey.lock.items()
            if label in plan.work and plan.work[label].is_new
        }
        numbers = "".join([f" {label} is {number}." for label, number in made.items()]) if len(made) <= 12 else ""
        front.show(Notice(f"Deployed.{numbers} Commit {LOCK}.", "added"))
    return 0


def _summary(plan: Plan) -> str:
    every = plan.work.values()
    made, recycled = sum([each.is_new for each in every]), sum([each.is_doomed for each in every])
    changed = sum([not each.is_idle for each in every]) - made - recycled
    counts = {"make": made, "change": changed, "recycle": recycled}
    return ", ".join([f"{verb} {counted(count, 'object')}" for verb, count in counts.items() if count]) or "add names"


def _doings(plan: Plan) -> object:
    return [(each.number, each.is_doomed, each.changes, each.renames, each.order) for each in plan.work.values()]
