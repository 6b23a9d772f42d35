"""The record that each language fills in, and the one registry where it is found by name.

The languages stand above all that they configure, so the package's `__init__` has them register.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from moo_engine.runtime.dialect import Dialect
from moo_engine.syntax.magics import Magic
from moo_engine.world.core import Core
from moo_engine.world.image import Image
from moo_engine.world.server import Server
from moo_engine.world.simulation import Simulation

_W = TypeVar("_W", covariant=True)


class Format(NamedTuple):
    """A kind of file that holds a world."""

    name: str
    endings: tuple[str, ...]  # Of the names that choose it.
    holds_world: Callable[[Path, str], bool]  # Given an encoding: whether what is there looks like such a world.
    read: Callable[[Path, Dialect | None, str], Image]  # Given the dialect that the user chose, if any.
    write: Callable[[Image, Path, str], list[str]]  # Makes a new file or folder, and returns notes for the user.
    guards_input: bool = False  # A world is never saved over the file that it came from.


class Launcher:
    """The steps of `moolab serve` that a language can add to."""

    def configure(self, server: Any, world: Path, files: Path | None, init: bool) -> int:
        """Take the command's options, and any settings beside `world`. Returns the port to use unless one is given."""
        return 7777

    @contextmanager
    def started(self, server: Any, tcp: Any) -> Iterator[None]:
        """The world is served within this block."""
        server.start()
        yield


@dataclass(frozen=True)
class Language(Generic[_W]):
    dialect: Dialect
    server: type[Server]
    simulation: type[Simulation]
    core: Callable[[Simulation], Core]
    formats: tuple[Format, ...]  # Besides the store, which holds any language. A served world is dumped in the first.
    workbench: Callable[[], _W]  # What the shell needs: see `shell.workbench`. Only the shell loads it.
    launcher: Launcher = field(default_factory=Launcher)


class Registration(NamedTuple):
    """As much of a language as must be known in a world of another, where importing it would be a waste."""

    load: Callable[[], Language[Any]]
    source_endings: tuple[str, ...] = ()  # Of the worlds that people write by hand, which `moolab check` looks for.
    claims: Callable[[str], bool] = lambda text: False  # Whether the text of a script is its own, and not MOO.
    magics: Callable[[], Mapping[str, Magic]] = dict  # Those that it adds to every world.


LANGUAGES: dict[str, Registration] = {}  # By name. The first is the default.


def language_named(name: str) -> Language[Any]:
    return LANGUAGES[name].load()


def languages() -> Iterator[Language[Any]]:
    """Each is imported when it is come to."""
    return map(language_named, LANGUAGES)


def is_other_language(text: str) -> bool:
    """Whether a script is in a language other than MOO."""
    return any(each.claims(text) for each in LANGUAGES.values())


def server_for(image: Image, *, simulated: bool = True) -> Server:
    server = language_named(image.dialect.name).server(image, simulated=simulated)
    if image.stopped_at is not None:  # A simulated clock stands still while its world is closed.
        server.shift_times(server.now() - image.stopped_at)
    return server


def simulation_for(server: Server) -> Simulation:
    return language_named(server.dialect.name).simulation(server)


def core_for(simulation: Simulation) -> Core:
    return language_named(simulation.server.dialect.name).core(simulation)
