"""Magics that take objects to and from files and live servers."""

from __future__ import annotations

from typing import Annotated

from moo_engine.project import adding
from moo_engine.shell.arguments import ObjectRef, PathName, Word, complete_verbs
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.sync import exporting, live
from moo_engine.sync.importing import import_file
from moo_engine.syntax.magics import Argument
from moo_engine.views.data import View
from moo_engine.workspace.progress import job

Subject = Annotated[str, Argument("OBJ[:VERB]", lambda shell, text: text, complete_verbs, greedy=True)]
Address = Annotated[str, Argument("HOST:PORT", lambda shell, text: text, lambda shell, text: ["close"])]


@magic("building")
def export(
    shell: Shell, target: ObjectRef, path: PathName | None = None, *, source: bool = False, force: bool = False
) -> View:
    """Print commands that rebuild an object when a programmer pastes them into another MOO, or write them to PATH.

        %export lamp
        %export lamp lamp.moo

    `--source` gives the object's source, as in a source tree, instead of commands. In a project's
    `src/` it writes a file of that project. `--force` replaces a file that is not an export.
    """

    with job(shell.front.progress, f"Exporting {target.id}"):
        if source and (folder := adding.project_for(shell, path)):
            return adding.Addition(shell, folder, path).run(target, force=force)
        return exporting.export(shell, target, path, source=source, force=force)


@magic("building")
def import_(
    shell: Shell,
    path: PathName,
    *,
    as_: Word | None = None,
    parent: ObjectRef | None = None,
    encoding: Word = "utf-8",
    paste: bool = False,
) -> View:
    """Load an export, `@dump` output, a source file, or a script of commands to paste.

        %import lamp.moo

    Cells know the object by the file's name, or by the one after `--as`. `--parent` chooses its
    parent here. Only a script is run: the current player types it, and `%undo` takes it back.
    Importing any other file again updates its objects. `--paste` has a dump typed too.
    """

    with job(shell.front.progress, f"Importing {path}"):
        return import_file(shell, path, as_, parent, encoding, paste=paste)


@magic("other worlds")
def remote(shell: Shell, address: Address | None = None, name: Word | None = None, *, encoding: Word = "utf-8") -> View:
    """Log in to a live MOO as a programmer, for `%push` and `%pull`.

        %remote localhost:7777 alice

    The password is asked for, or read from MOOLAB_PASSWORD; never write it in a cell. Write
    `tls://HOST:PORT` for a port with TLS. Alone, `%remote` says where you are logged in, and
    `%remote close` logs out. In a class's notebooks, `%remote class` reaches its world.
    """

    return live.remote(shell, address, name, encoding)


@magic("other worlds")
def pull(shell: Shell, what: Subject, *, as_: Word | None = None) -> View:
    """Fetch an object or one verb from the server of `%remote`, and show what that changed here.

        %pull lamp
        %pull #123:light

    A verb that you have changed here is kept, or merged with the server's changes, unless you
    name it. A number is the server's. `--as` gives the object a name for cells.
    """

    return live.pull(shell, what, as_)


@magic("other worlds")
def push(
    shell: Shell, what: Subject, *, to: Word | None = None, force: bool = False, dry_run: bool = False,
    overwrite: Word = "", rename: Word = "", adopt: Word = "", new: Word = "",
) -> View:  # fmt: skip
    """Send an object or one verb to the server of `%remote`, with whatever it refers to that the server lacks.

        %push lamp
        %push lamp:light

    The first push makes the object there, unless `--to` names one. `--dry-run` shows the plan and
    sends nothing. What has changed there is never replaced unless you say so: `--force` replaces
    code, and `--overwrite lamp.lit` one live value. The plan says when another option is needed.
    """
    choices = live.read_choices([overwrite], [adopt], [new], [rename], force=force)
    return live.push(shell, what, to, choices, dry_run=dry_run)
