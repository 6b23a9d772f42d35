"""Built-ins about connections and the ports that they come in on."""

from __future__ import annotations

from typing import cast

from moo_engine.compiler.builtin import builtin
from moo_engine.db.permissions import require_valid, require_wizard
from moo_engine.runtime.host import MAX_QUEUED_OUTPUT, InputQueues, Listener, MooHost, Peer
from moo_engine.runtime.task import Task
from moo_engine.values.errors import E_ARGS, E_INVARG, E_TYPE, MooError
from moo_engine.values.types import Obj, Value


def _require_self(task: Task, player: Obj, action: str) -> None:
    if player is not task.programmer and task.programmer not in task.db.wizards:
        require_wizard(task.db, task.programmer, action)


def _client(task: Task, player: Obj, even_if_booted: bool = False) -> Peer:
    client = task.host.connections.get(player)
    if client is None or (client.booted and not even_if_booted):
        raise MooError(E_INVARG, "because", f"{player} is not connected.")
    return client


@builtin()
def notify(task: Task, player: Obj, line: str, no_flush: Value = 0) -> int:
    """Send `line` to `player`, who must be you unless you are a wizard. Nothing happens if they are not connected.

    When a client falls far behind, its oldest lines are dropped to make room. If `no_flush` is true, this
    line is dropped instead and the result is 0. Otherwise the result is 1.
    """
    _require_self(task, player, "notify() another player")
    return 1 if task.host.notify(player, line, not no_flush) else 0


@builtin()
def connected_players(task: Task, include_all: Value = 0) -> list[Value]:
    """The players who are connected, newest first; with `include_all`, also connections that have not logged in."""
    clients = task.host.connections.newest_first()
    return [each.player for each in clients if not each.booted and (include_all or each.logged_in_at is not None)]


@builtin()
def connected_seconds(task: Task, player: Obj) -> int:
    """How long ago `player` logged in."""
    if (since := _client(task, player).logged_in_at) is None:
        raise MooError(E_INVARG, "because", f"{player} has not logged in.")
    return max(0, int(task.host.now()) - int(since))


@builtin()
def idle_seconds(task: Task, player: Obj) -> int:
    """How long ago `player` last typed a line."""
    return max(0, int(task.host.now()) - int(_client(task, player).active_at))


@builtin()
def connection_name(task: Task, player: Obj) -> str:
    """Where `player` is connected from, as in "port 7777 from 127.0.0.1, port 50312". For yourself, or wizards."""
    _require_self(task, player, "see where another player connects from")
    return _client(task, player).name


@builtin()
def boot_player(task: Task, player: Obj) -> None:
    """Disconnect `player` when this task ends or suspends. For yourself, or wizards."""
    _require_self(task, player, "disconnect another player")
    task.host.boot(player)


@builtin()
def buffered_output_length(task: Task, player: Obj | None = None) -> int:
    """How many bytes are waiting to be sent to `player`. With no argument, the most that can wait."""
    if player is None:
        return MAX_QUEUED_OUTPUT
    client = _client(task, player, even_if_booted=True)
    _require_self(task, player, "ask about another's connection")
    return client.buffered


@builtin()
def force_input(task: Task, player: Obj, line: str, at_front: Value = 0) -> None:
    """Queue `line` as if `player` had typed it; with `at_front`, ahead of the rest. For yourself, or wizards."""
    _require_self(task, player, "type for another player")
    input_of(task).force(player, line, bool(at_front))


@builtin()
def flush_input(task: Task, player: Obj, show_messages: Value = 0) -> None:
    """Discard the lines from `player` that have yet to run; with `show_messages`, tell them which."""
    _require_self(task, player, "discard another player's input")
    input_of(task).flush(player, bool(show_messages))


@builtin()
def output_delimiters(task: Task, player: Obj) -> list[Value]:
    """{prefix, suffix}: the lines that `player` has asked, with PREFIX and SUFFIX, to see around each command."""
    _require_self(task, player, "ask about another's connection")
    _client(task, player, even_if_booted=True)
    return [*input_of(task).delimiters(player)]


@builtin()
def set_connection_option(task: Task, player: Obj, option: str, value: Value) -> None:
    """Change how a connection behaves. For your own, or wizards. The options are:

    "binary": input and output are binary strings, not lines.
    "client-echo": if false, ask the client to hide what is typed.
    "disable-oob": treat lines that start with #$# like any others.
    "flush-command": the line that discards waiting input; "" for none.
    "hold-input": lines wait for read() and are not run as commands.
    "intrinsic-commands": which of .program, PREFIX and the like the server answers; 1 for all.
    """
    _require_self(task, player, "change another's connection")
    _client(task, player)
    input_of(task).set_option(player, option, value)


def _options(task: Task, player: Obj) -> dict[str, Value]:
    _client(task, player)
    _require_self(task, player, "ask about another's connection")
    return input_of(task).options(player)


@builtin()
def connection_option(task: Task, player: Obj, option: str) -> Value:
    """The value of one of the options that set_connection_option() sets."""
    options = _options(task, player)
    if option.lower() not in options:
        raise MooError(E_INVARG, "because", f"A connection's options are {', '.join(options)}.")
    return options[option.lower()]


@builtin()
def connection_options(task: Task, player: Obj) -> list[Value]:
    """Every option of a connection, as {name, value} pairs."""
    return [[name, value] for name, value in _options(task, player).items()]


@builtin(wizard=True)
def listen(task: Task, object_: Obj, port: Value, print_messages: Value = 0) -> int:
    """Accept connections on another port, calling the login and connection verbs of `object` for them.

    Returns the port, which is chosen for you if `port` is 0. Lines such as "*** Connected ***" are sent
    only if `print_messages` is true.
    """
    require_valid(task.db, object_)
    if type(port) is not int:
        raise MooError(E_TYPE, "argument", "listen", 2, port)
    if port in task.host.network.listeners or not 0 <= port <= 65535:
        raise MooError(E_INVARG, "because", f"Port {port} is already listened on, or is not from 0 to 65535.")
    return task.host.network.listen(Listener(object_, port, bool(print_messages)))


@builtin(wizard=True)
def unlisten(task: Task, port: Value) -> None:
    """Stop accepting connections on `port`. Those already made stay open."""
    if type(port) is not int or port not in task.host.network.listeners:
        raise MooError(E_INVARG, "because", "The server is not listening on that port.")
    task.host.network.unlisten(port)


@builtin()
def listeners(task: Task) -> list[Value]:
    """Each port that the server accepts connections on, as {object, port, print_messages}."""
    newest_first = reversed(task.host.network.listeners.values())
    return [[each.object, each.port, int(each.print_messages)] for each in newest_first]


@builtin(wizard=True)
def open_network_connection(task: Task, *address: Value) -> Obj:
    """open_network_connection(host, port [, listener]) connects to another server, for read() and notify().

    Returns the connection's number. Raises E_PERM unless the server was started with --allow-outbound.
    """
    task.host.network.require_outbound()
    listener = address[2] if len(address) == 3 else None
    if listener is not None and type(listener) is not Obj:
        raise MooError(E_TYPE, "argument", "open_network_connection", 3, listener)
    if len(address) not in (2, 3):
        raise MooError(E_ARGS, "because", "open_network_connection() takes a host, a port and perhaps a listener.")
    host, port = address[:2]
    if type(host) is not str or type(port) is not int:
        raise MooError(E_TYPE, "because", "The host must be a string and the port an integer.")
    return task.host.network.open(host, port, listener)


def input_of(task: Task) -> InputQueues:
    return cast(MooHost, task.host).input
