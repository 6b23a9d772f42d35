"""The Python API: a world, its simulated players, and its clock. See docs/python.md."""

from __future__ import annotations

import hashlib
import math
import os
import re
import sys
from functools import partial
from typing import Any

from moo_engine import formats
from moo_engine.runtime.task import Failed, Returned
from moo_engine.values.copying import copied
from moo_engine.values.errors import MooError
from moo_engine.values.types import SYSTEM, Err, Extension, Obj, Value, wrap
from moo_engine.world.events import Event, Logged, Sent, TaskFailed
from moo_engine.world.language import core_for, server_for, simulation_for
from moo_engine.world.ledger import CELL_NAMES
from moo_engine.world.server import Server
from moo_engine.world.simulation import Simulation, SimulationError


class MooException(Exception):
    """A task ended in an uncaught error, or was aborted. Its text is the MOO traceback."""

    def __init__(self, failure: Failed, traceback: list[str]) -> None:
        super().__init__("\n".join(traceback))
        self.failure, self.traceback, self.message = failure, traceback, failure.message
        self.code = copied(failure.error.code) if isinstance(failure.error, MooError) else None
        self.value = copied(failure.value)


def open_server(name_or_path: str | os.PathLike[str], dialect: str | None = None, encoding: str = "utf-8") -> Server:
    """A server for a world, not yet started. Raises FormatError."""
    server = server_for(formats.load(os.fspath(name_or_path), dialect, encoding))
    size = os.path.getsize(name_or_path) if os.path.isfile(name_or_path) else None
    server.callbacks.sizes.append(lambda: size)
    return server


class World:
    """A running world on a simulated clock. The file that it came from is never written to."""

    def __init__(
        self,
        name_or_path: str | os.PathLike[str] = formats.DEFAULT_WORLD,
        dialect: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self._attach(
            simulation_for(open_server(name_or_path, dialect, encoding)), {}, encoding, formats.full_name(name_or_path)
        )
        self._variables.update(self.server.ledger.all(CELL_NAMES))
        self.simulation.start()

    @classmethod
    def around(cls, simulation: Simulation, variables: dict[str, Value], encoding: str, source: str) -> World:
        """A world that is already running, such as a shell's, with the variables that the two are to share."""
        world = cls.__new__(cls)
        world._attach(simulation, variables, encoding, source)
        return world

    def _attach(self, simulation: Simulation, variables: dict[str, Value], encoding: str, source: str) -> None:
        self.server, self.simulation, self.encoding = simulation.server, simulation, encoding
        self.errors: list[MooException] = []  # From commands, forks and hooks; `eval` raises its own.
        self.log: list[str] = []
        self._variables = variables
        self._recipe = hashlib.sha256(repr(source).encode())  # Of the code that has run in it.
        self._players: dict[str, Player] = {}
        self.server.watchers.append(self._watch)

    def eval(self, code: str, /, **variables: Any) -> Any:
        """Run statements or an expression as a wizard, and return the value, or None if there is none.

        Variables last from call to call, and keyword arguments set them first. If the code suspends,
        the clock moves as far as it needs. Raises CompileError or MooException.
        """
        return self._run(code, self._variables, variables)

    def __getitem__(self, name: str | int | Obj | Player) -> MooObject:
        """An object, by its number, its `$name`, a project's label or a variable. Raises KeyError."""
        found: object = name.id if isinstance(name, Player) else Obj(name) if isinstance(name, int) else name
        if isinstance(name, str) and re.fullmatch("#[0-9]+", name):
            found = Obj(int(name[1:]))
        elif isinstance(name, str):
            key = name.lower()
            found = self.server.db.value(SYSTEM, key[1:]) if key[:1] == "$" else self._variables.get(key)
        if type(found) is not Obj or found not in self.server.db.objects:
            raise KeyError(f"this world has no object {name}")
        return MooObject(self, found)

    def _run(self, code: str, scope: dict[str, Value], variables: dict[str, Any]) -> Any:
        program = self.server.compile_cell(code, {*scope, *map(str.lower, variables)}, self.simulation.wizard())
        self._recipe.update(repr(code).encode())
        given = {name.lower(): copied(value, self._to_moo, self._to_map) for name, value in variables.items()}
        scope.update(given)
        outcome = self.simulation.run(program, scope).outcome
        self.simulation.settle()
        if isinstance(outcome, Returned):
            return copied(outcome.value)
        if isinstance(outcome, Failed):
            raise self._exception(outcome)
        raise SimulationError("The code is still waiting, for a line of input or for resume(), so it has no value.")

    def connect(self, name: str) -> Player:
        """Log in the player called `name`, who is first made, as a programmer, if there is none."""
        player = self._players.setdefault(name.lower(), Player(self, name))
        if connection := self.simulation.connection(name):
            player.id = connection.player
        else:
            start = len(player._unseen)
            player.id = core_for(self.simulation).connect(name).player
            player.greeting, player._unseen[start:] = player._unseen[start:], []
        if self.server.dialect.syntax.is_name(name):
            self._variables[name.lower()] = player.id
        return player

    def wait(self, seconds: float) -> None:
        """Move the clock on, running each task as it comes due."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"cannot wait {seconds} seconds")
        self.simulation.wait(seconds)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the world, with its waiting tasks, in the format that the name implies. Raises FormatError."""
        script = os.environ.get("JPY_SESSION_NAME") or getattr(sys.modules["__main__"], "__file__", None)
        authors, document = [self._recipe.hexdigest()], os.path.abspath(script) if script else ""
        image = self.server.image()
        self.log += formats.save(image, path, encoding=self.encoding, force=force, authors=authors, document=document)

    def _watch(self, event: Event) -> None:
        if isinstance(event, Sent) and (player := self._players.get(event.label.lower())):
            player._unseen.append(event.line)
        elif isinstance(event, TaskFailed):
            self.errors.append(self._exception(event.failure))
        elif isinstance(event, Logged):
            self.log.append(event.message)

    def _exception(self, failure: Failed) -> MooException:
        return MooException(failure, self.server.dialect.traceback_lines(failure.stack, failure.message))

    def _to_map(self, parts: list[Any]) -> Value:
        syntax = self.server.dialect.syntax
        if (make := syntax.extensions.get(syntax.map_code)) is None:
            raise TypeError('MOO has no value like a Python dict, except in the dialect "toaststunt"')
        return make(parts)

    def _to_moo(self, value: Any) -> Value:
        if isinstance(value, bool):
            return self.server.dialect.syntax.constants.get(str(value).lower(), int(value))
        if isinstance(value, Player | MooObject):
            return value.id
        if isinstance(value, int):
            if value != wrap(value, self.server.dialect.syntax.integer_bits):
                raise ValueError(f"{value} is too large for a MOO integer")
            return int(value)
        if isinstance(value, float):
            if "FLOAT" not in self.server.dialect.syntax.constants:
                raise TypeError("this world's language has no floats")
            if not math.isfinite(value):
                raise ValueError(f"MOO has no float {value}")
            return float(value)
        if isinstance(value, str):
            if line_break := self.server.dialect.syntax.line_break:
                return re.sub(r"\r\n?|\n", line_break, value)
            if "\n" in value or "\r" in value:
                raise ValueError("a MOO string cannot hold a line break: pass a list of lines")
            return str(value)
        if isinstance(value, Obj | Err | Extension):
            return value
        raise TypeError(f"MOO has no value like a Python {type(value).__name__}")


class MooObject:
    """An object, as `world["lamp"]` gives it. Its attributes are its properties, and then its verbs.

    `lamp["id"]` and `lamp.call("lit")` reach those that an attribute cannot. It acts as a wizard.
    """

    __slots__ = ("_world", "id")
    _world: World
    id: Obj

    def __init__(self, world: World, number: Obj) -> None:
        object.__setattr__(self, "_world", world)
        object.__setattr__(self, "id", number)

    def call(self, verb: str, /, *arguments: Any) -> Any:
        return self._run("o:(n)(@v)", verb, arguments)

    def __getitem__(self, name: str) -> Any:
        return self._run("o.(n)", name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._run("o.(n) = v", name, value)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__") and (record := (server := self._world.server).db.objects.get(self.id)):
            if name.lower() in server.dialect.properties or server.db.slot(record, name.lower()):
                return self[name]
            if server.db.callable_verb(record, name):
                return partial(self.call, name)
        raise AttributeError(f"{self.id} has no property {name}, and no verb of that name that code can call")

    __setattr__ = __setitem__

    def __dir__(self) -> list[str]:
        db, names = self._world.server.db, [*self._world.server.dialect.properties]
        if record := db.objects.get(self.id):
            names += [*db.property_names(record), *db.verb_names(record)]
        return [*filter(str.isidentifier, {"id", "call", *names})]

    def __eq__(self, other: object) -> bool:
        return self.id is (other.id if isinstance(other, MooObject | Player) else other)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        record = self._world.server.db.objects.get(self.id)
        return f"<{self.id} ({record.name})>" if record else f"<{self.id}>"

    def _run(self, code: str, name: str, value: Any = 0) -> Any:
        world = self._world
        found = world._run(code, {}, {"o": self.id, "n": name, "v": value})
        return copied(found, lambda item: MooObject(world, item) if type(item) is Obj else item)


class Player:
    """A simulated player. `World.connect` makes one."""

    id: Obj

    def __init__(self, world: World, name: str) -> None:
        self.world, self.name = world, name
        self.greeting: list[str] = []  # What they saw while logging in.
        self._unseen: list[str] = []

    @property
    def connected(self) -> bool:
        return self.world.simulation.connection(self.name) is not None

    def type(self, text: str) -> None:
        """Type a line, or several, and run all that it makes due."""
        for line in re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")):
            if (connection := self.world.simulation.connection(self.name)) is None:
                raise SimulationError(f"{self.name} is not connected.")
            self.world.simulation.type(connection, line)

    def seen(self) -> list[str]:
        """The lines sent to this player since the last call, or since they logged in."""
        lines, self._unseen = self._unseen, []
        return lines

    def disconnect(self) -> None:
        """Close the connection, as a client would."""
        if connection := self.world.simulation.connection(self.name):
            self.world.simulation.disconnect(connection)

    def __repr__(self) -> str:
        return f"<Player {self.name} ({self.id})>"
