"""A world as cells see it: their variables, their players, and what they call its objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

from moo_engine.db.objects import Object
from moo_engine.syntax.cell_code import compile_cell
from moo_engine.syntax.magics import Magic
from moo_engine.syntax.program import Program
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.views.presentation import Presentation
from moo_engine.world.connections import Connection
from moo_engine.world.language import simulation_for
from moo_engine.world.ledger import CELL_NAMES
from moo_engine.world.server import Server
from moo_engine.world.simulation import CellRun, SimulationError


class Namespace:
    """A language whose names work otherwise has a subclass. `present` is given the new namespace."""

    def __init__(
        self, server: Server, present: Callable[[Any], Presentation], magics: Callable[[], Mapping[str, Magic]]
    ) -> None:
        self.server, self.db, self.dialect, self.syntax = server, server.db, server.dialect, server.dialect.syntax
        self.simulation = simulation_for(server)
        self.variables = server.variables  # By name in lower case.
        self.variables |= {**self.bound(), **self.variables}
        self.current: str | None = None  # The connection that `> look` goes to.
        self.programmer: Obj | None = None  # Whose permissions cell code has; None for the wizard's.
        self.magics, self._present = magics, present
        self.presentation = present(self)

    def on(self, server: Server) -> Self:
        """The same names, for a copy of the world."""
        twin = type(self)(server, self._present, self.magics)
        twin.variables.update(self.variables)
        twin.current, twin.programmer = self.current, self.programmer
        return twin

    def bound(self) -> Mapping[str, Value]:
        """The names that are saved with the world."""
        return self.server.ledger.all(CELL_NAMES)

    def compile(self, text: str) -> Program:
        """Raises CompileError."""
        return compile_cell(text, self.syntax)

    def run(self, program: Program) -> CellRun:
        """`me` and `here` are there for the asking, as in a core's `;` command."""
        lent = {name: value for name, value in self._defaults().items() if name not in self.variables}
        self.variables.update(lent)
        try:
            return self.simulation.run(program, self.variables, self.player)
        finally:
            for name in lent.keys() - program.tree().assigned:
                self.variables.pop(name, None)

    def _defaults(self) -> dict[str, Value]:
        try:
            record = self.db.objects.get(self.player)
        except SimulationError:  # No wizard is left, which matters only to code that is run.
            return {}
        return {"player": record.id, "me": record.id, "here": record.location} if record else {}

    def bind(self, name: str, value: Value) -> None:
        """Give cells a name that is saved with the world."""
        if self.syntax.is_name(name):
            self.variables[name.lower()] = value
            self.server.ledger.put(CELL_NAMES, name.lower(), value)

    def name_of(self, value: object) -> str:
        """An object's name; empty for any other value."""
        record = self.db.objects.get(value) if type(value) is Obj else None
        return record.name if record else ""

    def resolve(self, name: str) -> Value | None:
        """What a variable or a `$name` stands for, without running any code."""
        if name.startswith("$"):
            return self.db.value(SYSTEM, name[1:].lower())
        return self.variables[key] if (key := name.lower()) in self.variables else self._defaults().get(key)

    def elsewhere(self, text: str) -> tuple[Namespace, Object, str] | None:
        """If `text` names an object on another server: that server, the object, and the member named, if any."""
        return None

    def expression_for(self, number: Obj) -> str:
        """The best way to write an object in a cell: a bound name, a `$name`, or its number."""
        names = [*self.bound(), *[f"${name}" for name in self.db.system_names()]]
        found = (name for name in names if self.resolve(name) is number)
        return next((name for name in found if self.syntax.is_name(name.removeprefix("$"))), str(number))

    def label(self, number: Obj) -> str:
        return f"{number} ({name})" if (name := self.name_of(number)) else str(number)

    @property
    def player(self) -> Obj:
        """Whom cell code runs as."""
        return self.simulation.wizard() if self.programmer is None else self.programmer

    def players(self) -> list[str]:
        """The names of the simulated players who are connected."""
        return [each.label for each in self.server.connections.values() if each.wire.simulated and each.label]

    def connection(self, name: str) -> Connection:
        if (connection := self.simulation.connection(name)) is None:
            raise ShellError(f"{name} is not connected.", f"%connect {name} connects them.")
        return connection
