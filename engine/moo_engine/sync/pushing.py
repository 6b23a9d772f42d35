"""What `%push` does."""

from __future__ import annotations

from moo_engine.db.objects import PLAYER, Object, Verb
from moo_engine.sync.comparing import plan_lines
from moo_engine.sync.deploying import DeployError, carry_out, make_plan
from moo_engine.sync.links import ObjectLinks
from moo_engine.sync.states import Choices, Lock
from moo_engine.values.types import Obj
from moo_engine.views.data import Lines, Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.workspace.console import Console


def push(
    shell: Console,
    links: ObjectLinks,
    record: Object,
    verb: Verb | None,
    to: Obj | None,
    choices: Choices,
    dry_run: bool,
) -> View:
    world, label = links.world, str(record.id)
    if record.flags & PLAYER and not verb:
        raise ShellError(f"{shell.namespace.label(record.id)} is a player.", "Push one verb, as in: %push me:wave")
    shipment = links.shipment(record, verb)
    thing = shipment.things[label]
    if to is not None:
        choices = choices._replace(adopt=(*choices.adopt, (thing.title.lower(), to)))
    plan = make_plan(world, shipment, links.lock, choices)
    if lines := plan_lines(plan):
        shell.show(Lines(lines))
    if plan.problems:
        has_code = any(each.here and each.here.kind == "verb" for each in plan.problems)
        hint = "%pull OBJ merges, %pull OBJ:VERB takes the server's code, and %push --force overwrites that code."
        raise ShellError(f"Nothing was sent to {world.address}. {plan.problems[0].cause}", hint if has_code else "")
    is_new, is_empty = plan.work[label].is_new, plan.is_empty
    if is_new and dry_run:
        return Notice(f"This would make {thing.title} on {world.address}.")
    if not dry_run:

        def save(lock: Lock) -> None:
            links.save(lock, [*shipment.things], is_pushed=True)

        shell.irrevocable += [] if is_empty else [f"changed {world.address}"]
        try:
            for note in carry_out(plan, world, save):
                shell.show(Notice(note, "warning"))
        except DeployError as error:
            raise ShellError(*error.args) from None
    number = plan.work[label].number if dry_run else links.lock[label].number
    what = thing.title + (thing.scope[0] if thing.scope and not is_new else "")
    where = f"{what} on {world.address}, where {'it' if thing.title[0] == '$' else thing.title} is {number}"
    if dry_run:
        return Notice(f"This would {'not change' if is_empty else 'update'} {where}.")
    return Notice(f"{'Nothing to send for' if is_empty else 'Made' if is_new else 'Updated'} {where}.")
