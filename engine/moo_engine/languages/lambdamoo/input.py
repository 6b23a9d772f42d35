"""Lines on their way in: out-of-band lines, flushing, `read()`, and the options of a connection."""

from __future__ import annotations

from moo_engine.languages.lambdamoo.commands import Commands
from moo_engine.languages.lambdamoo.hooks import Hooks
from moo_engine.languages.lambdamoo.logins import MooLogins
from moo_engine.values.errors import E_INVARG, E_QUOTA, MooError
from moo_engine.values.types import Obj, Value
from moo_engine.world.command_parser import INTRINSIC_COMMANDS, OUT_OF_BAND, QUOTED, intrinsic_named, split_words
from moo_engine.world.connections import Connection
from moo_engine.world.input import Input
from moo_engine.world.queues import InputLine, Queue

_MOST_FORCED_LINES, _MOST_FORCED_CHARACTERS = 100_000, 16_000_000


class MooInput(Input):
    server: Hooks

    def __init__(self, server: Hooks, logins: MooLogins, commands: Commands) -> None:
        super().__init__(server)
        self._logins, self._commands = logins, commands

    def receive(self, connection: Connection, text: str) -> None:
        """Take a line from a client."""
        connection.active_at = self.server.clock.now()
        queue = self.server.scheduler.queues[connection.player]
        if connection.wire.web_answer is not None:
            self._put(queue, InputLine(text, "web"))
        elif queue.flush_command and text.lower() == queue.flush_command.lower():
            self.flush(queue.player, True)
        else:
            self._put(queue, InputLine(text) if connection.binary else _classified(text))

    def force(self, player: Obj, line: str, at_front: bool = False) -> None:
        queue = self.server.scheduler.queue(player)
        if len(queue.lines) >= _MOST_FORCED_LINES or queue.size > _MOST_FORCED_CHARACTERS:
            raise MooError(E_QUOTA, "because", f"{player} has too much input waiting. flush_input() discards it.")
        self._put(queue, _classified(line), at_front)

    def run(self, queue: Queue, line: InputLine) -> None:
        """Act on a line whose turn has come."""
        server, text, kind = self.server, line.text, line.kind
        if kind == "quoted":
            text = _unquoted(queue, line)
        if kind == "out-of-band" and not queue.disable_oob:
            server.call_hook(queue.listener, "do_out_of_band_command", [*split_words(text)], queue.player, text)
        elif queue.reader:
            reader = server.scheduler.take_reader(queue)
            server.resume(reader.id, reader.continuation, text)
        elif queue.player.number < 0:
            self._logins.attempt(queue, text)
        else:
            self._commands.run(queue, text)

    def flush(self, player: Obj, show: bool) -> None:
        if (queue := self.server.scheduler.queues.get(player)) is None:
            return
        report = [f">>     {_unquoted(queue, line)}" for line in queue.lines]
        queue.clear()
        if report:
            report = [">> Flushing the following pending input:", *report, ">> (Done flushing)"]
        if show:
            for line in report or [">> No pending input to flush..."]:
                self.server.tell(player, line)

    # Reading

    def last_task(self, player: Obj) -> int:
        queue = self.server.scheduler.queues.get(player)
        return queue.last_task if queue else 0

    def require_readable(self, player: Obj) -> None:
        if self._with_input(player).reader:
            raise MooError(E_INVARG, "because", f"Another task is already reading from {player}.")

    def read_now(self, player: Obj) -> str | None:
        queue = self._with_input(player)
        line = queue.take(out_of_band=False)
        return None if line is None else _unquoted(queue, line)

    def _with_input(self, player: Obj) -> Queue:
        queue = self.server.scheduler.queues.get(player)
        if queue is None or queue.out_of_input:
            raise MooError(E_INVARG, "because", f"{player} is not connected.")
        return queue

    # The settings of an open connection

    def delimiters(self, player: Obj) -> tuple[str, str]:
        queue = self.server.scheduler.queues[player]
        return queue.prefix, queue.suffix

    def options(self, player: Obj) -> dict[str, Value]:
        connection, queue = self.server.connections[player], self.server.scheduler.queues[player]
        return {
            "binary": int(connection.binary),
            "flush-command": queue.flush_command,
            "hold-input": int(queue.hold_input),
            "disable-oob": int(queue.disable_oob),
            "intrinsic-commands": [name for name in INTRINSIC_COMMANDS if name not in queue.disabled_commands],
            "client-echo": int(connection.client_echo),
        }

    def set_option(self, player: Obj, name: str, value: Value) -> None:
        connection, queue = self.server.connections[player], self.server.scheduler.queues[player]
        match name.lower():
            case "binary":
                connection.binary = bool(value)
            case "flush-command":
                queue.flush_command = value if type(value) is str else ""
            case "hold-input":
                queue.hold_input = bool(value)
            case "disable-oob":
                queue.disable_oob = bool(value)
            case "intrinsic-commands":
                queue.disabled_commands = frozenset(INTRINSIC_COMMANDS) - _intrinsics_in(value)
            case "client-echo":
                connection.client_echo = bool(value)
                connection.wire.set_echo(bool(value))
            case _:
                raise MooError(E_INVARG, "because", f"A connection's options are {', '.join(self.options(player))}.")
        if queue.lines:
            self.server.scheduler.activate(queue)


def _classified(text: str) -> InputLine:
    return InputLine(text, "out-of-band" if text[:3] == OUT_OF_BAND else "quoted" if text[:3] == QUOTED else "plain")


def _unquoted(queue: Queue, line: InputLine) -> str:
    return line.text[len(QUOTED) :] if line.kind == "quoted" and not queue.disable_oob else line.text


def _intrinsics_in(value: Value) -> set[str]:
    if type(value) is int:
        return set(INTRINSIC_COMMANDS if value else ())
    if type(value) is list:
        names = {intrinsic_named(name) if type(name) is str else "" for name in value}
        if "" not in names:
            return names
    raise MooError(E_INVARG, "because", f"Give 0, 1, or a list of some of {', '.join(INTRINSIC_COMMANDS)}.")
