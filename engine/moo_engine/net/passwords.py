"""Who could log in as a wizard without a password, and passwords that cannot be guessed."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.world.server import Server
from moo_engine.world.servers import simulation_for

CLASS_WIZARDS = "class wizards"  # In `Server.names`, those whom a class gave passwords.
_LETTERS = "abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ"  # None can be mistaken for a digit or another.
_LENGTH = 8  # All that crypt() reads.


def new_password() -> str:
    """It starts with two letters, so that no spreadsheet takes it for a number."""
    return "".join([secrets.choice(_LETTERS + "23456789" * (place > 1)) for place in range(_LENGTH)])


def wizards(server: Server) -> list[Obj]:
    db = server.db
    if server.dialect.name == "cool" and type(listed := db.value(SYSTEM, "wizards")) is list:  # By custom.
        return [each for each in listed if type(each) is Obj and type(db.value(each, "password")) is str]
    return [player for player in db.players if db.is_wizard(player)]


def name_of(server: Server, player: Obj) -> str:
    return str(server.db.value(player, "name") or server.db.objects[player].name)


def lacks_password(server: Server, player: Obj) -> bool:
    """Whether it has a `password` property that holds no hash."""
    password = server.db.value(player, "password")
    return password is not None and (type(password) is not str or not password)


def open_wizards(server: Server) -> list[Obj]:
    """The wizards who have no password, or whom the world's login verb lets in without one."""
    return [wizard for wizard in wizards(server) if lacks_password(server, wizard) or _lets_in(server, wizard)]


def _lets_in(server: Server, wizard: Obj) -> bool:
    name = name_of(server, wizard)
    with _on_trial(server):
        simulation = simulation_for(server)
        connection = simulation.open_connection("")
        for line in f"connect {quote(name)}", f"connect {name}", f"connect {wizard}", name, "":
            if connection.logged_in_at is None and server.connections.is_open(connection):
                simulation.type(connection, line)
        return wizard in (connection.player, connection.listener)


@contextmanager
def _on_trial(server: Server) -> Iterator[None]:
    """No one hears of what is done meanwhile, and it is taken back. The world must not be served yet."""
    had_history = server.db.journal.latest is not None
    snapshot, hooks = server.snapshot(), (server.watchers, server.on_rest, server.dump)
    server.watchers, server.on_rest, server.dump = [], None, None
    try:
        yield
    finally:
        server.restore(snapshot)
        server.watchers, server.on_rest, server.dump = hooks
        if not had_history:
            server.db.journal.latest = None
