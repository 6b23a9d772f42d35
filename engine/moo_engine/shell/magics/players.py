"""Magics for simulated players."""

from __future__ import annotations

from contextlib import nullcontext

from moo_engine.shell.arguments import PlayerName
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.values.types import Obj
from moo_engine.views.data import Group, Listing, Notice, Terminals, View
from moo_engine.views.errors import ShellError
from moo_engine.world.language import core_for
from moo_engine.world.ledger import PLAYER_NAMES


def _connect(shell: Shell, name: str) -> Obj:
    if not name.replace(".", "").replace("-", "").replace("_", "").isalnum():
        raise ShellError(f'"{name}" cannot be a player\'s name.', "Use one word, such as alice.", takes_back=True)
    with shell.conversation.muted():
        player = shell.session.connect(name).player
    shell.namespace.bind(name, player)
    shell.session.server.ledger.put(PLAYER_NAMES, name.lower(), 1)
    return player


@magic("players")
def connect(shell: Shell, *names: PlayerName) -> View:
    """Log players in, and give each a variable of their name. One who does not exist is made, as a programmer.

        %connect alice bob
        alice> say Hello!

    The first to connect is the current player, who types `> look` and `@dig` lines.
    """
    if not names:
        raise ShellError("Whom should it connect?", "Usage: %connect NAME...", takes_back=True)
    return Notice(f"Connected {', '.join([f'{name} ({_connect(shell, name)})' for name in names])}.")


@magic("players")
def disconnect(shell: Shell, *names: PlayerName) -> None:
    """Close players' connections, as their clients would: by default, everyone's.

    %disconnect bob
    """
    namespace = shell.namespace
    for connection in [namespace.connection(name) for name in names or namespace.players()]:
        namespace.simulation.disconnect(connection)
    if namespace.current not in namespace.players():
        namespace.current = next(iter(namespace.players()), None)


@magic("players")
def as_(shell: Shell, name: PlayerName | None = None) -> View:
    """Become a player: they type `> look` lines, and cell code runs as them, with their permissions.

        %as alice

    With no name, cell code runs as the wizard again.
    """
    namespace = shell.namespace
    if name is None:
        namespace.programmer = None
        return Notice(f"Cell code runs as {namespace.label(namespace.player)}.")
    core = core_for(namespace.simulation)
    if (player := core.find_player(name)) is not None and core.real_connection(player):
        namespace.programmer = player
        return Notice(f"Cell code runs as {namespace.label(player)}, whose own connection is left as it is.")
    namespace.programmer = _connect(shell, name)
    namespace.current = namespace.connection(name).label
    return Notice(f"You are {namespace.label(namespace.programmer)}.")


@magic("players")
def play(shell: Shell, *names: PlayerName, cell: bool = False, test: bool = False) -> View:
    """Play as in a MUD client. A notebook opens a terminal for each player, side by side.

        %play alice bob

    In the shell, every line is then the first player's command, until the next `%play`. Magics and
    `NAME> ` lines still work meanwhile. A notebook does the same for lines under `%play` in its cell.

    `%play --cell` takes back what was played, and gives it as a cell. `%play --test` gives it as a
    `%%test`, with the lines that everyone saw.
    """
    namespace, recording = shell.namespace, shell.conversation.recording
    if cell or test:
        return _offer(shell, *keep_play(shell, test))
    is_last = not "".join(shell.cell.split("\n")[shell.line + 1 :]).strip()
    if names and is_last and shell.front.has_terminals:
        for name in names:
            _connect(shell, name)
        shell.playing = recording.is_on = False
        return Terminals([*dict.fromkeys([namespace.connection(name).label for name in names])])
    shell.playing = recording.is_on = bool(names) or not shell.playing
    if not shell.playing:
        return Notice("Lines are MOO code again.")
    names = names or (namespace.current or namespace.name_of(namespace.player),)
    for name in names:
        _connect(shell, name)
    namespace.current = namespace.connection(names[0]).label
    recording.clear()
    return Notice(f"Each line is now {namespace.current}'s command. %play stops that.")


def keep_play(shell: Shell, as_test: bool) -> tuple[str, bool]:
    """What was played, as a cell's text; and whether it has been taken back, so that the cell starts where it did."""
    recording = shell.conversation.recording
    if not recording.steps:
        raise ShellError("Nothing has been played yet.", "%play NAME starts playing.")
    text, start = recording.as_test() if as_test else recording.as_cell(), recording.start
    recording.clear()
    if start is None or start.session is not shell.session or shell.session.was_shared_since(start):
        return text, False
    with nullcontext() if shell.is_running else shell.history.step("%play --test" if as_test else "%play --cell"):
        shell.history.go_to(start)
    return text, True


def _offer(shell: Shell, text: str, was_taken_back: bool) -> View:
    shell.playing = shell.conversation.recording.is_on = False
    notice = Notice(
        "What was played has been taken back, so this starts from the same world."
        if was_taken_back
        else "The world has changed in other ways since, so what was played has not been taken back."
    )
    if shell.front.has_terminals:
        shell.front.edit(text)
        return notice
    return Group([notice, Listing(f"{text}\n." if text.startswith("%%") else text, None)])
