"""What `%export` does."""

from __future__ import annotations

from pathlib import Path

from moo_engine.db.objects import PLAYER, Object
from moo_engine.formats import receipts
from moo_engine.formats.commands.writer import write_commands
from moo_engine.formats.files import FormatError, Unwritable, replacing
from moo_engine.formats.objdef.render import render_object
from moo_engine.formats.portable import pieces, references
from moo_engine.formats.worlds import is_own
from moo_engine.sync.links import is_users
from moo_engine.sync.parts import dollar_names, is_portable, listed, parts_of
from moo_engine.sync.states import by_key
from moo_engine.values.types import Obj
from moo_engine.views.data import Group, Listing, Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.console import Console

_SOURCE_HEADING = "// Exported by moolab. %import reads this."


def export(shell: Console, record: Object, path: str | None, *, source: bool, force: bool) -> View:
    namespace = shell.namespace
    if record.flags & PLAYER:
        raise ShellError(f"{namespace.label(record.id)} is a player, and cannot be exported.", "%push sends one verb.")
    names = {number: name for name, number in reversed(dollar_names(namespace).items()) if number is not record.id}
    if record.parents[1:] and not source:
        raise ShellError(
            f"{namespace.label(record.id)} has several parents, which @create cannot give it.", "Use %push."
        )
    parts = parts_of(record)
    warnings = [
        f"{key} refers to {listed(map(namespace.label, strays))}: with no $name, that is another object elsewhere."
        for key, part in by_key(parts).items()
        if (strays := [n for n in pieces(part.text or "") if type(n) is Obj and n is not record.id and n not in names])
    ]
    used = {name.lower() for part in parts if part.kind == "verb" for name, _ in references(part.text or "")}
    if own := sorted([name for name in used if name[0] == "$" and is_users(shell.session, name)]):
        warnings.append(f"Its verbs use {listed(own)}, which another MOO will lack. %push takes that along.")
    if source:
        text = _source(namespace, record, names)
    else:
        portable = is_portable(namespace, record)
        lines = write_commands(record.id, parts, lambda each: names.get(each, str(each)), portable=portable)
        text = "\n".join(lines)
        if odd := [place for place, line in enumerate(lines, 1) if not line.isascii()]:
            warnings.append(
                f"Real servers drop non-ASCII text, which is on line{'s' if len(odd) > 1 else ''} {listed(odd, 50)}."
            )
        if odd_parts := [key for key, part in by_key(parts).items() if part.has_control_characters]:
            warnings.append(f"Control characters cannot be pasted, so they are spelled out in {listed(odd_parts)}.")
    notices = [Notice(warning, "warning") for warning in warnings]
    if path is None:
        return Group([Listing(text, None), *notices]) if notices else Listing(text, None)
    notebook = [f"{shell.front.document} on {shell.session.autosave.source}"] if shell.front.document else []
    authors = [*notebook, *shell.authors(), shell.session.token]
    _write(Path(path), text, force, [f"{each} exporting {namespace.expression_for(record.id)}" for each in authors])
    shell.irrevocable.append(f"written {path}")
    return Group([Notice(f"Wrote {namespace.label(record.id)} to {path}."), *notices])


def _source(namespace: Namespace, record: Object, names: dict[Obj, str]) -> str:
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
