"""Magics that open, save and take back a world."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Annotated

from moo_engine import formats
from moo_engine.shell.arguments import Integer, PathName, Word, choice
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument
from moo_engine.syntax.strings import unquoted
from moo_engine.values.types import Hidden
from moo_engine.views.data import Notice, View
from moo_engine.views.differences import differences
from moo_engine.views.errors import ShellError
from moo_engine.views.spelling import did_you_mean
from moo_engine.workspace.progress import job
from moo_engine.workspace.session import Moment
from moo_engine.world.language import LANGUAGES


def _checkpoint(shell: Shell, text: str) -> Moment:
    checkpoints, name = shell.history.checkpoints, unquoted(text)
    if name not in checkpoints:
        known = f"There are: {', '.join(checkpoints)}." if checkpoints else f"%checkpoint {text} makes one."
        raise ShellError(f"There is no checkpoint called {name}.", did_you_mean(name, checkpoints) or known)
    return checkpoints[name]


DialectName = Annotated[str, choice("DIALECT", LANGUAGES)]
Checkpoint = Annotated[Moment, Argument("NAME", _checkpoint, lambda shell, text: shell.history.checkpoints)]


@magic("worlds")
def world(
    shell: Shell, path: PathName | None = None, *, dialect: DialectName | None = None, encoding: Word = "utf-8"
) -> View:
    """Open a world afresh: a file, a source tree, or a built-in one such as `starter` or `minimal`.

        %world LambdaCore.db

    Variables and players start again with it. Changes are written through to a `.moodb`.
    With no name, say which world is open.
    """
    if path is not None and shell.session.autosave.is_in(path) and not shell.session.tcp:
        shell.session.autosave.release()  # A store has one writer.
    session = shell.session if path is None else shell.open(path, dialect, encoding)
    objects = [record for number, record in session.db.objects.items() if type(number) is not Hidden]
    verbs = sum([len(record.verbs) for record in objects])
    return Notice(f"{session.name}: {len(objects):,} objects, {verbs:,} verbs, {session.server.dialect.name}.")


@magic("worlds")
def save(shell: Shell, path: PathName, *, force: bool = False) -> View:
    """Write the world, with its waiting tasks. The name chooses the format: `x.db`, `x.moodb` or `folder/`.

        %save mine.db

    It replaces only what this world read or wrote, or what this notebook or script saved before, and only if
    that has not changed since. `--force` discards whatever is there.
    """
    session = shell.session
    with job(shell.front.progress, f"Saving {path}"):
        if session.autosave.keeper and session.autosave.is_in(path):
            session.autosave.keeper.flush()
        else:
            notes = formats.save(
                session.server.image(), path, encoding=session.encoding, force=force, authors=shell.authors(),
                document=shell.front.document,
            )  # fmt: skip
            shell.saved.add(Path(path).resolve())
            for note in notes:
                shell.show(Notice(note, "warning"))
    shell.irrevocable.append(f"written {path}")
    return Notice(f"Saved {path}.")


@magic("worlds")
def undo(shell: Shell) -> View:
    """Take back the latest cell that changed anything: objects, variables, players, tasks and the clock.

    Use it again to go further back. After other lines in one cell, it takes back the last of them.
    """
    return Notice(f"Took back: {_start_of(shell.history.undo())}")


@magic("worlds")
def redo(shell: Shell) -> View:
    """Take back the latest `%undo`. It works until a cell changes something."""
    return Notice(f"Brought back: {_start_of(shell.history.redo())}")


def _start_of(cell: str) -> str:
    first, *rest = cell.strip().splitlines() or [""]
    return f"{first[:70]} …" if rest or len(first) > 70 else first


@magic("worlds")
def resume(shell: Shell, number: Integer | None = None) -> View:
    """Reopen the world that this notebook or shell last worked in, as after a restart of the kernel.

    Its variables and simulated players come back too. `%resume 2` reopens the one before that.
    """
    if number is None and shell.session.autosave.is_resumed:
        return Notice("This world is the resumed one. %resume 1 reopens the latest other one.")
    if not (earlier := shell.earlier_worlds()):
        raise ShellError("There is no earlier world here to go back to.", "%world PATH opens a saved one.")
    if not 1 <= (number := 1 if number is None else number) <= len(earlier):
        raise ShellError(f"There is no earlier world {number}.", f"Choose from 1 to {len(earlier)}.")
    chosen = earlier[number - 1]
    shell.open(str(chosen.store), None, shell.session.encoding, chosen)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(chosen.changed))
    return Notice(f"Resumed the work on {chosen.world}, as it was at {when}. It is kept in {chosen.store}.")


@magic("worlds")
def checkpoint(shell: Shell, name: Word) -> View:
    """Remember the world as it is now, for `%restore` and `%diff`. Checkpoints last until the shell ends.

    %checkpoint tidy
    """
    shell.history.checkpoints.pop(name, None)
    shell.history.checkpoints[name] = shell.session.moment()
    return Notice(f"Checkpoint {name} is set.")


@magic("worlds")
def restore(shell: Shell, name: Checkpoint) -> View:
    """Go back to a checkpoint. `%undo` takes that back in turn.

    %restore tidy
    """
    shell.history.go_to(name)
    return Notice("Restored.")


@magic("worlds")
def diff(shell: Shell, name: Checkpoint | None = None) -> View:
    """Show what has changed since a checkpoint: by default the latest, or else the opening of the world.

    %diff tidy
    """

    session = shell.session
    own = [moment for moment in shell.history.checkpoints.values() if moment.session is session]
    since = name or (own[-1] if own else session.opening)
    if since.session is not session:
        raise ShellError(f"That checkpoint is of another world, {since.session.name}.", "%restore goes back to it.")
    with job(shell.front.progress, "Comparing"):
        return differences(session.namespace, since.snapshot, since.variables)
