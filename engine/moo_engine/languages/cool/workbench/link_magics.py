"""Magics that link COOL worlds. Any world has them, so COOL itself is imported only when one is used."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Annotated

from moo_engine.shell.arguments import PathName, parse_seconds
from moo_engine.shell.magic import magic, magics_in
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError


def _servers(shell: Shell, text: str) -> list[str]:
    from moo_engine.languages.cool.workbench import linking

    return linking.server_names(shell)


ServerName = Annotated[str, Argument("NAME", lambda shell, text: text.lower(), _servers)]
LinkWord = Annotated[
    str,
    Argument(
        "WORD",
        lambda shell, text: text.lower(),
        lambda shell, text: [*_servers(shell, text), "up", "down", "silent", "delay"],
    ),
]


@magic("other worlds")
def server(shell: Shell, name: ServerName | None = None, world: PathName | None = None) -> View:
    """Turn to one of several linked COOL servers, starting it if it is new. With no name, list them.

        %server east

    A new server holds PATH; or else the world beside the open one whose `.cfg` has that name, or else
    `cool`. An open COOL world that has no name yet becomes the first server.
    """

    from moo_engine.languages.cool.workbench import linking

    return linking.list_servers(shell) if name is None else linking.choose_server(shell, name, world)


@magic("other worlds")
def link(shell: Shell, *words: LinkWord) -> View:
    """Change the link to another COOL server: `down`, `silent`, `delay SECONDS` or `up`. Alone, show the links.

        %link east delay 5

    Over a link that is down, a message raises E_SERVERDN at once. Over a silent one it is lost, and
    raises E_TIMEOUT after 30 seconds. Name two servers for the link between them.
    """

    from moo_engine.languages.cool.workbench.linking import STATES, change_link

    place = next((place for place, word in enumerate(words) if word in STATES or re.match(r"[.\d]", word)), len(words))
    names, (state, *rest) = [*words[:place]], words[place:] or [""]
    if state and state not in STATES:
        state, rest = "delay", [state, *rest]
    if state != "delay":  # The names may also follow.
        return change_link(shell, [*names, *rest], state or None, 0)
    if not rest:
        raise ShellError("How long a delay?", "Usage: %link NAME delay SECONDS", takes_back=True)
    return change_link(shell, [*names, *rest[:-1]], state, parse_seconds(shell, rest[-1]))


@magic("other worlds")
def files(shell: Shell, folder: PathName) -> View:
    """Name the one folder whose files a COOL world's `echo_file()` may print.

    %files help/
    """

    from moo_engine.languages.cool.workbench.linking import session_of

    server = session_of(shell).server
    if not Path(folder).is_dir():
        raise ShellError(f"{folder} is not a folder.")
    server.files = Path(folder).resolve()
    return Notice(f"echo_file() reads from {server.files}.")


MAGICS = magics_in(sys.modules[__name__])
