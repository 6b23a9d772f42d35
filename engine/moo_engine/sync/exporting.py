"""What `%export` does: the plan for a MOO that has only a core, written as commands."""

from __future__ import annotations

from pathlib import Path

from moo_engine.db.objects import PLAYER, Object
from moo_engine.formats import receipts
from moo_engine.formats.commands.writer import write_commands
from moo_engine.formats.files import FormatError, Unwritable, replacing
from moo_engine.formats.objdef.render import render_object
from moo_engine.formats.worlds import is_own
from moo_engine.sync.matching import Survey
from moo_engine.sync.packing import Packer, is_users
from moo_engine.sync.parts import dollar_names, listed
from moo_engine.sync.planning import Plan, plan
from moo_engine.sync.states import Choices
from moo_engine.values.types import NOTHING
from moo_engine.views.data import Group, Listing, Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.console import Console
from moo_engine.workspace.session import Session

_SOURCE_HEADING = "// Exported by moolab. %import reads this."


def export(shell: Console, record: Object, path: str | None, *, source: bool, force: bool) -> View:
    namespace = shell.namespace
    refuse_player(namespace, record)
    if record.parents[1:] and not source:
        raise ShellError(
            f"{namespace.label(record.id)} has several parents, which @create cannot give it.", "Use %push."
        )
    made = _plan(shell.session, record, may_name=source)
    work, meaning = made.work[str(record.id)], made.survey.shipment.meaning
    warnings = made.notes + [f"{each.cause} {each.remedy}" for each in dict.fromkeys(made.problems)]
    if source:
        text = _source(namespace, record)
    else:
        parts = [new for key, _, new in work.changes if new and key != "location"]
        lines = write_commands(
            work.number, parts, lambda each: meaning.get(each) or made.numbering.title(each),
            portable="location" in work.wanted,
        )  # fmt: skip
        text = "\n".join(lines)
        if odd := [place for place, line in enumerate(lines, 1) if not line.isascii()]:
            warnings.append(
                f"Real servers drop non-ASCII text, which is on line{'s' if len(odd) > 1 else ''} {listed(odd, 50)}."
            )
    return deliver(shell, record, text, warnings, path, force=force)


def refuse_player(namespace: Namespace, record: Object) -> None:
    if record.flags & PLAYER:
        raise ShellError(f"{namespace.label(record.id)} is a player, and cannot be exported.", "%push sends one verb.")


def deliver(shell: Console, record: Object, text: str, warnings: list[str], path: str | None, *, force: bool) -> View:
    """Show the export of `record`, or write it to `path`."""
    namespace, notices = shell.namespace, [Notice(warning, "warning") for warning in warnings]
    if path is None:
        return Group([Listing(text, None), *notices]) if notices else Listing(text, None)
    notebook = [f"{shell.front.document} on {shell.session.autosave.source}"] if shell.front.document else []
    authors = [*notebook, *shell.authors(), shell.session.token]
    _write(Path(path), text, force, [f"{each} exporting {namespace.expression_for(record.id)}" for each in authors])
    shell.irrevocable.append(f"written {path}")
    return Group([Notice(f"Wrote {namespace.label(record.id)} to {path}."), *notices])


def _plan(session: Session, record: Object, *, may_name: bool) -> Plan:
    shipment = Packer(session, {}).shipment(record, None, takes_along=False)
    thing = shipment.things[str(record.id)]
    if thing.dollar and not is_users(session, thing.dollar):  # A copy of the core's object leaves it its name.
        thing.dollar = ""
    plain = [f"${name.lower()}" for name in session.db.system_names()]
    objects = dollar_names(session.namespace)
    core = {name: objects.get(name) for name in (*objects, *plain) if not is_users(session, name)}
    return plan(Survey(shipment, NOTHING, False, may_name, core), Choices())


def _source(namespace: Namespace, record: Object) -> str:
    names = {number: name for name, number in reversed(dollar_names(namespace).items()) if number is not record.id}
    try:
        return f"{_SOURCE_HEADING}\n{render_object(namespace.db, record.id, names).rstrip()}"
    except Unwritable as error:
        raise ShellError(f"This cannot be exported: {error}.") from None


def _write(path: Path, text: str, force: bool, authors: list[str]) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise FormatError(path, "this is a folder; name a file in it" if path.is_dir() else "there is no such folder")
    try:
        if path.exists() and not force and not is_own(path, authors) and path.read_bytes() != f"{text}\n".encode():
            problem = "this is not an unchanged export of this object from here"
            raise FormatError(path, f"{problem}, so nothing was written. Use a new name. (--force would discard it.)")
        with replacing(path, "utf-8") as file:
            file.write(text + "\n")
        receipts.record(authors, path.resolve(), receipts.contents_of(path))
    except OSError as error:
        raise FormatError(path, f"cannot be written: {error.strerror}") from None
