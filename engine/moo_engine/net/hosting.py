"""What `moolab serve` and `%serve` both do: enrol a class, refuse an unsafe address, and open the port."""

from __future__ import annotations

import csv
import ipaddress
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.store.keeper import Keeper
from moo_engine.net.classroom import SheetCheck, change_login, enrol, enrolled, is_class, sheet_beside
from moo_engine.net.passwords import lacks_password, name_of, new_password, open_wizards
from moo_engine.net.roster import Roster
from moo_engine.net.tcp import TcpServer
from moo_engine.platform.system import make_private
from moo_engine.values.types import Obj
from moo_engine.world.allowances import Allowances
from moo_engine.world.floods import Floods
from moo_engine.world.language import core_for, simulation_for
from moo_engine.world.ledger import CELL_NAMES
from moo_engine.world.server import Server
from moo_engine.world.simulation import SimulationError

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"
DEFAULT_QUOTA = 100
_SHEET_SECONDS = 1
_STUDENT_MILLISECONDS = 400  # So that no one waits a second for someone else's task.


class HostingError(Exception):
    """Its text says what stands in the way, and what to do."""


class Wording(NamedTuple):
    """How the user would ask for things, where they are."""

    set_password: Callable[[str], str]  # Given a player's name.
    open_to_room: str


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach `host`. No name is looked up, since its answer could change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def enrol_class(server: Server, keeper: Keeper, roster: Roster, quota: int, is_served: bool = False) -> list[str]:
    """Returns what to tell the teacher, which holds no password. Raises HostingError or FormatError."""

    unfit = "This world's login does not check passwords, so it cannot hold a class. Use starter or a LambdaCore."
    if not core_for(simulation_for(server)).has_programmers:
        raise HostingError("A class needs a MOO world, such as starter.")
    if any(server.db.value(wizard, "password") is None for wizard in server.wizards()):
        raise HostingError(unfit)
    sheet = sheet_beside(keeper.path)
    try:
        new, notes = enrol(server, roster.students, sheet, quota)
    except SimulationError as error:
        raise HostingError(str(error)) from None
    except OSError as error:
        raise HostingError(f"{sheet} cannot be written: {error.strerror}.") from None
    locked = lock_players(server)
    keeper.flush()
    _set_allowances(server)
    if not is_served and open_wizards(server):
        raise HostingError(unfit)
    total = len(roster.students)
    return [
        *roster.notes,
        *notes,
        *locked,
        f"The class has {total} student{'s' if total > 1 else ''}, {new} new. Their logins and the wizards' are in"
        f" {sheet}, which {'only you can read' if make_private(sheet) else 'this drive cannot keep private'}.",
    ]


def _set_allowances(server: Server) -> None:

    server.allowances = Allowances(server, enrolled(server))
    server.memory.most_seconds = server.settings.integer("max_student_milliseconds", _STUDENT_MILLISECONDS) / 1000
    server.usage_per_second, server.floods = 20, Floods()


def open_port(
    server: Server,
    port: int,
    host: str,
    wording: Wording,
    say: Callable[[str], None],
    *,
    encoding: str,
    allow_outbound: bool,
    tls: ssl.SSLContext | None = None,
    proxy: str | None = None,
    store: Path | None = None,
) -> TcpServer:
    """`proxy` is the address of one that lets others in, whatever `host` is. Raises HostingError."""
    if proxy or not is_loopback(host):
        _require_passwords(server, proxy or host or "every address", wording)
    if is_class(server):
        _set_allowances(server)
    elif server.allowances is None:
        server.allowances = Allowances(server)
    for line in lock_players(server) if proxy or admits_strangers(server, host) else ():
        say(line)
    try:
        tcp = TcpServer(server, port, host, encoding=encoding, allow_outbound=allow_outbound, tls=tls)
    except (OSError, TypeError, ValueError) as error:  # The last two are for a malformed name.
        raise cannot_listen(port, host, error) from None
    if store and is_class(server):
        _keep_sheet_true(tcp, SheetCheck(server, sheet_beside(store)))
    return tcp


def cannot_listen(port: int, host: str, error: Exception) -> HostingError:
    reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
    return HostingError(f"Cannot listen on port {port} of {host}: {reason}.")


def _keep_sheet_true(tcp: TcpServer, check: SheetCheck) -> None:
    def look() -> None:
        tcp.loop.call_later(_SHEET_SECONDS, look)
        with tcp.borrow():
            check.run()

    tcp.loop.call_later(_SHEET_SECONDS, look)


def tls_context(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    """None if there is no certificate. Raises HostingError."""
    if certificate is None:
        if key:
            raise HostingError("--tls-key needs --tls-cert.")
        return None

    def no_passphrase() -> bytes:
        raise HostingError(f"{key or certificate} is locked with a passphrase. Give a copy that has none.")

    if missing := next((path for path in (certificate, key) if path and not path.is_file()), None):
        raise HostingError(f"There is no file {missing}.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, no_passphrase)
    except ssl.SSLError:
        files = f"{certificate} and {key} are" if key else f"{certificate} alone is"
        raise HostingError(f"{files} not a certificate and its private key, both in PEM form.") from None
    return context


def admits_strangers(server: Server, host: str) -> bool:
    return is_class(server) or not is_loopback(host)


def lock_players(server: Server) -> list[str]:
    """Give a password that no one knows to each programmer, or player of `%connect`'s, who has none."""
    core, bound = core_for(simulation_for(server)), server.ledger.all(CELL_NAMES).values()
    candidates = [each for each in core.players() if server.db.is_programmer(each) or each in bound]
    players = [each for each in candidates if lacks_password(server, each) and each not in server.wizards()]
    try:
        for player in players:
            core.set_password(player, new_password())
    except SimulationError as error:
        raise HostingError(str(error)) from None
    names = ", ".join([name_of(server, player) for player in players])
    return [f"No one can log in as {names} until you set a password, since there was none."] if players else []


def _require_passwords(server: Server, host: str, wording: Wording) -> None:
    if not (exposed := open_wizards(server)):
        return
    names = [name_of(server, wizard) for wizard in exposed]
    problem = f"Not serving on {host}, since anyone could log in as {' or '.join(names)} without a password."
    if all(lacks_password(server, wizard) for wizard in exposed):
        raise HostingError(f"{problem} Set one with: {'; '.join(map(wording.set_password, names))}")
    advice = f"Have #0:do_login_command check one, as starter's does, and set it with: {wording.set_password(names[0])}"
    raise HostingError(f"{problem} This world's login asks for none. {advice}")


def reachable_name(host: str) -> str:
    """What others should call this machine, if it listens on `host`."""
    return socket.gethostname() if host in (EVERY_ADDRESS, "::", "") else host


def directions(tcp: TcpServer, wording: Wording) -> str:
    """How a class gets in."""
    if is_loopback(tcp.host):
        return f"Only this machine can connect. To open it to the room: {wording.open_to_room}"
    host = reachable_name(tcp.host)
    if tcp.tls:
        return f"A MUD client joins on port {tcp.port} of {host}, with TLS, and `connect PLAYER PASSWORD`."
    return (
        f"Students join with `telnet {host} {tcp.port}` and `connect PLAYER PASSWORD`, or `%remote {host}:{tcp.port}`."
    )


def set_password(server: Server, name: str, ask: Callable[[str], str | None], store: Path | None) -> str:
    """Ask twice for a player's new password, and set it. Returns what to say of that. Raises HostingError."""
    core = core_for(simulation_for(server))
    if (player := core.find_player(name)) is None:
        raise HostingError(f"There is no player called {name}.")
    if server.db.value(player, "password") is None:
        raise HostingError(f"{name} has no password property for a login to check.")
    name = name_of(server, player)
    if (password := ask(f"New password for {name}: ")) is None:
        raise HostingError("There is no one here to ask for the password. Use `moolab password` in a terminal.")
    if not password or not password.isprintable() or {*password} & {*' "\\'}:
        raise HostingError("A password is one word, with no quotation mark or backslash.")
    if ask("Again: ") != password:
        raise HostingError("The two differ, so the password was not changed.")
    return give_password(server, player, password, store)


def give_password(server: Server, player: Obj, password: str, store: Path | None) -> str:
    """Set it, in the world and on a class's sheet. Returns what to say of that. Raises HostingError."""
    name = name_of(server, player)
    try:
        core_for(simulation_for(server)).set_password(player, password)
    except SimulationError as error:
        raise HostingError(str(error)) from None
    if store is None or not is_class(server) or not (sheet := sheet_beside(store)).exists():
        return f"{name} has a new password."
    try:
        change_login(server, sheet, player, password)
    except (OSError, csv.Error) as error:
        raise HostingError(f"{name} has a new password, but {sheet} still shows the old one: {error}.") from None
    return f"{name} has a new password, which is now in {sheet}."
