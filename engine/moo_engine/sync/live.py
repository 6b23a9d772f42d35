"""Logging in to a live MOO, and working out what `%push` and `%pull` were asked for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from moo_engine.formats.files import check_encoding
from moo_engine.net import class_link
from moo_engine.net.client import Address, Channel, Client, RemoteError, parse_address
from moo_engine.platform.system import IS_BROWSER, NO_PORTS
from moo_engine.sync import practice, pushing
from moo_engine.sync.links import ObjectLinks, Remotes
from moo_engine.sync.parts import listed
from moo_engine.sync.pulling import Pull
from moo_engine.sync.remote import RemoteWorld
from moo_engine.sync.states import Choices
from moo_engine.syntax.strings import VERB_NAME, unquoted
from moo_engine.values.types import Obj
from moo_engine.views.ansi import uncoloured
from moo_engine.views.data import Notice, Said, Transcript, View
from moo_engine.views.errors import ShellError
from moo_engine.workspace.console import Console
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.lookups import find_object, find_verb
from moo_engine.workspace.progress import job

_VERB = re.compile(f"(.+?):({VERB_NAME})").fullmatch
_LOG_IN = "%remote HOST:PORT NAME logs in, and %practice starts a server to try things on."


class RemoteConsole(Console, Protocol):
    remotes: Remotes


def remote(shell: RemoteConsole, address: str | None, name: str | None, encoding: str) -> View:
    remotes = shell.remotes
    if address == "close":
        left = remotes.current
        remotes.close()
        if left:
            return Notice(f"Logged out of {left.address}.")
    elif address == class_link.ADDRESS:
        remotes.close()
        try:
            remotes.current = RemoteWorld(class_link.open_class_client(shell.check_interrupt))
        except RemoteError as error:
            raise ShellError(str(error)) from None
    elif address is not None:
        _log_in(shell, remotes, address, name, encoding)
    world = remotes.current
    if world is None or not world.client.is_open:
        return Notice("No server is connected.")
    return Notice(f"Logged in to {world.address} as {world.player_name} ({world.player}).")


def _log_in(shell: RemoteConsole, remotes: Remotes, address: str, name: str | None, encoding: str) -> None:
    if (place := parse_address(address)) is None:  # It is not repeated, since it might hold a password.
        hint = "For a port with TLS, write tls://HOST:PORT."
        raise ShellError("Give the server as HOST:PORT, as in: %remote localhost:7777 alice", hint, takes_back=True)
    check_encoding(address, encoding)
    name, password = credentials(shell.front, address, name)
    remotes.close()
    remotes.current = _enter(shell, place, name, password, encoding)


def credentials(front: FrontEnd, address: str, name: str | None) -> tuple[str, str]:
    if IS_BROWSER:  # Said before anyone types a password in vain.
        raise ShellError(f"Cannot connect to {address}: {NO_PORTS}.")
    name = name or os.environ.get("MOOLAB_PLAYER") or front.ask(f"Your name on {address}: ")
    if not name:
        raise ShellError("Say which player to log in as.", "Give the player's name, or set MOOLAB_PLAYER.")
    password = os.environ.get("MOOLAB_PASSWORD")
    if password is None:
        password = front.ask(f"Password for {name} on {address}: ", secret=True)
    if password is None:
        raise ShellError("There is no one to ask for the password.", "Set MOOLAB_PASSWORD; empty means none.")
    return name, password


def _enter(
    shell: RemoteConsole, place: Address, name: str, password: str, encoding: str, link: Channel | None = None
) -> RemoteWorld:
    def pause() -> None:
        shell.check_interrupt()
        if shell.session.tcp:  # Its players need not wait, and the server may even be this one.
            shell.namespace.server.stand_aside(0.01)

    client = world = None
    try:
        with job(shell.front.progress, f"Logging in to {place.host}:{place.port}"):
            client = Client(place.host, place.port, encoding, pause, is_secure=place.is_secure, link=link)
            client.log_in(name, password)
            world = RemoteWorld(client)
        return world
    except RemoteError as error:
        raise ShellError(str(error)) from None
    finally:
        if client and not world:
            client.close()


def start_practice(shell: RemoteConsole, name: str, encoding: str) -> View:
    check_encoding(name, encoding)
    with job(shell.front.progress, f"Opening {name}"):
        remotes, started = shell.remotes, practice.start(name, encoding)
    remotes.close()
    remotes.practice = started
    try:
        place = Address(started.host, started.port, False)
        world = _enter(shell, place, practice.PLAYER, started.password, encoding, started.link())
        remotes.current = world
    finally:
        if not remotes.current:
            remotes.close()
    return Notice(
        f"Started a practice server on {world.address}, and logged in as {world.player_name} ({world.player})."
    )


def stop_practice(shell: RemoteConsole) -> View:
    if not shell.remotes.practice:
        return Notice("No practice server is running.")
    shell.remotes.close()
    return Notice("The practice server has stopped.")


def there(shell: RemoteConsole, command: str) -> View:
    with _reaching(shell, takes_back=False) as (_, world):
        shell.irrevocable.append(f"typed a command on {world.address}")
        lines = [line for line in world.client.type(command) if not line.startswith("#$#")]
        return Transcript([Said("there", "dim", uncoloured(line)) for line in lines])


@contextmanager
def _reaching(shell: RemoteConsole, *, takes_back: bool) -> Iterator[tuple[Remotes, RemoteWorld]]:
    if not (world := shell.remotes.current):
        raise ShellError("No server is connected.", _LOG_IN)
    try:
        with job(shell.front.progress, f"Working with {world.address}"):
            yield shell.remotes, world
    except RemoteError as error:
        again = f"%remote {world.address} {world.player_name} logs in again. A login from elsewhere closes this one."
        raise ShellError(str(error), "" if world.client.is_open else again, takes_back=takes_back) from None


def push(shell: RemoteConsole, what: str, to: str | None, choices: Choices, *, dry_run: bool) -> View:
    namespace, parts = shell.namespace, _VERB(what)
    record, verb = find_object(shell, parts[1] if parts else what), find_verb(shell, what) if parts else None
    if verb and verb.definer is not record.id:
        definer = namespace.expression_for(verb.definer)
        raise ShellError(
            f"{what} is inherited from {definer}.", f"To change it for all its children, push {definer}'s."
        )
    with _reaching(shell, takes_back=False) as (remotes, world):
        links = ObjectLinks(shell.session, remotes, world)
        number = find_there(world, links.names_there, to) if to else None
        return pushing.push(shell, links, record, verb, number, choices, dry_run)


def pull(shell: RemoteConsole, what: str, name: str | None) -> View:
    if name and not shell.namespace.syntax.is_name(name):
        raise ShellError(f"{name} cannot be a variable's name.", takes_back=True)
    parts = _VERB(what)
    target = parts[1] if parts else what
    with _reaching(shell, takes_back=True) as (remotes, world):
        links = ObjectLinks(shell.session, remotes, world)
        pulling, local = Pull(shell, links), None if target == "me" else shell.namespace.resolve(target)
        record = shell.namespace.db.objects.get(local) if type(local) is Obj else None
        is_shared = links.names_there.get(target.lower()) is not None and str(local) not in links.lock
        number = pulling.counterpart(record) if record and not is_shared else None
        number = find_there(world, links.names_there, target) if number is None else number
        return pulling.run(number, unquoted(parts[2]) if parts else None, name)


def find_there(world: RemoteWorld, names: dict[str, Obj | None], text: str) -> Obj:
    """The server's object: a number, a `$name`, `me`, or the name of one that the player owns."""
    if re.fullmatch("#[0-9]{1,18}", text):
        found = [*world.read([Obj(int(text[1:]))])]
    elif text[:1] == "$" or text == "me":
        known = {**names, "me": world.player}.get(text.lower())
        found = [] if known is None else [known]
    else:
        word = unquoted(text).lower()
        found = [each for each, name, aliases in world.owned() if word in [str(w).lower() for w in (name, *aliases)]]
    if not found:
        hint = "Give its number there, its $name, or the name of an object that you own."
        raise ShellError(f"{world.address} has no object {text}.", hint)
    if len(found) > 1:
        raise ShellError(f"On {world.address}, {text} could be {listed(found)}.", "Give its number there.")
    return found[0]


def read_choices(
    overwrite: Iterable[str], adopt: Iterable[str], new: Iterable[str], rename: Iterable[str], *, force: bool = False
) -> Choices:
    """From the words after each option, which may hold several, with commas between."""

    def each_of(words: Iterable[str]) -> list[str]:
        return [each.strip().lower() for word in words for each in word.split(",") if each.strip()]

    def pairs(words: Iterable[str], pattern: str, usage: str) -> list[tuple[str, str]]:
        found = [re.fullmatch(f"(.+)={pattern}", each) for each in each_of(words)]
        if not all(found):
            raise ShellError(f"Write it as in {usage}", takes_back=True)
        return [(each[1], each[2]) for each in found if each]

    adopted = [(title, Obj(int(number))) for title, number in pairs(adopt, "#?([0-9]{1,18})", "--adopt shop=#123")]
    renamed = pairs(rename, r"(?:.*\.)?([^.=]+)", "--rename shop.takings=till")
    return Choices(frozenset(each_of(overwrite)), (*adopted,), frozenset(each_of(new)), (*renamed,), force)
