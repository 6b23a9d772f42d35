"""One open world, with the variables and the current player that cells use in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, TypeVar

from moo_engine import formats
from moo_engine.api import World, open_server
from moo_engine.db.journal import Mark
from moo_engine.formats import FormatError
from moo_engine.shell.cells import Code
from moo_engine.shell.errors import ShellError
from moo_engine.shell.keeping import Keeping
from moo_engine.syntax import scan
from moo_engine.syntax.cell import compile_cell
from moo_engine.syntax.program import Program
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.world.connections import Connection
from moo_engine.world.image import Image
from moo_engine.world.runner import Snapshot
from moo_engine.world.server import Server
from moo_engine.world.servers import core_for, simulation_for
from moo_engine.world.simulation import CellRun

if TYPE_CHECKING:
    from moo_engine.net.tcp import TcpServer
    from moo_engine.shell.magic import Magic
    from moo_engine.shell.shell import Shell

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Moment(NamedTuple):
    """All that a cell can change, to go back to."""

    session: Session
    snapshot: Snapshot
    variables: dict[str, Value]
    current: str | None
    programmer: Obj | None
    shared_changes: int


class Session:
    """Another language overrides what is particular to MOO."""

    dot_calls = False  # Whether `thing.name` calls a verb, rather than reading a property.

    def __init__(self, server: Server, name: str, encoding: str) -> None:
        self.server, self.db, self.name, self.encoding = server, server.db, name, encoding
        self.simulation = simulation_for(server)
        self.variables: dict[str, Value] = {
            name: value for name, value in server.names.items() if " " not in name
        }  # By name in lower case.
        self.current: str | None = None  # The connection that `> look` goes to.
        self.programmer: Obj | None = None  # Whose permissions cell code has; None for the wizard's.
        self.tcp: TcpServer | None = None  # While it is served.
        self.keeping = Keeping(self)
        self._shared_changes = 0  # How often it has been seen to change while no cell had it.
        self._released: tuple[Mark | None, Moment] | None = None  # When a cell last let go, after which mark.
        self.opening = self.moment()

    def start(self) -> None:
        self.server.start()
        self.simulation.settle()
        self.opening = self.moment()

    @cached_property
    def world(self) -> World:
        """The same world, variables and players, through the Python API."""
        return World.around(self.simulation, self.variables, self.encoding)

    def follow(self, former: Session) -> None:
        """Called before the start, with the world that the shell is leaving for this one."""

    def members(self) -> Mapping[str, Session]:
        """Itself, and any worlds that are linked to it."""
        return {self.name: self}

    def hears(self, other: Session) -> bool:
        """Whether cells in this world show what happens in `other`."""
        return other is self

    def end_cell(self) -> None:
        self.server.task.meter.interrupted = False

    def close(self) -> None:
        """The shell has moved to another world, or is ending. `%undo` may yet bring it back."""
        self.stop_serving()
        self.keeping.release()

    # Sharing

    def serve(self, tcp: TcpServer) -> None:
        self.tcp, stand_aside = tcp, self.server.stand_aside

        def watchfully(seconds: float) -> None:
            self._let_go()
            stand_aside(seconds)
            self._notice_others()

        self.server.stand_aside, self.server.dump = watchfully, self._checkpoint
        tcp.start()

    def stop_serving(self) -> None:
        if self.tcp:
            self.tcp.stop("the world is no longer served")
            self.tcp.join()
            self.tcp = self.server.dump = None

    def _checkpoint(self, image: Image) -> bool:
        """What `dump_database()` does while the world is served from a shell."""
        try:
            if self.keeping.keeper:
                self.keeping.keeper.flush()
        except FormatError:
            return False
        return True

    def seal(self) -> None:
        """Let nothing go back to before now."""
        self._shared_changes += 1

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Have the world to oneself. Hold this to read it outside a cell, too."""
        with self.tcp.borrow() if self.tcp else nullcontext(), self.server.memory.watching():
            self._notice_others()
            if self.tcp and self.tcp.is_closed:  # By shutdown().
                self.stop_serving()
            try:
                yield
            finally:
                if self.tcp:
                    self._let_go()

    def _let_go(self) -> None:
        self._released = self.db.journal.latest, self.moment()

    def _notice_others(self) -> None:
        if self._released:
            (previous, moment), self._released = self._released, None
            self._shared_changes += self.differs_from(moment)
            self.db.journal.drop(moment.snapshot.mark, previous)

    def was_shared_since(self, moment: Moment) -> bool:
        return moment.shared_changes != self._shared_changes

    # Code

    def nesting(self) -> scan.Nesting:
        return scan.Nesting()

    def take_definitions(self, shell: Shell, piece: Code) -> Code | None:
        """Run as much of some code as is not plain statements, and return the rest."""
        return piece

    def adapt(self, magic: Magic) -> Magic:
        """The magic that does that one's job in this language."""
        return magic

    def compile(self, text: str) -> Program:
        """Raises CompileError."""
        return compile_cell(text, self.server.dialect.syntax)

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
        record = self.db.objects.get(self.player)
        return {"player": record.id, "me": record.id, "here": record.location} if record else {}

    def bind(self, name: str, value: Value) -> None:
        """Give cells a name that is saved with the world."""
        if self.server.dialect.syntax.is_name(name):
            self.variables[name.lower()] = self.server.names[name.lower()] = value

    def name_of(self, value: object) -> str:
        """An object's name; empty for any other value."""
        record = self.db.objects.get(value) if type(value) is Obj else None
        return record.name if record else ""

    def resolve(self, name: str) -> Value | None:
        """What a variable or a `$name` stands for, without running any code."""
        if name.startswith("$"):
            return self.db.value(SYSTEM, name[1:].lower())
        return self.variables.get(name.lower(), self._defaults().get(name.lower()))

    def expression_for(self, number: Obj) -> str:
        """The best way to write an object in a cell: a bound name, a `$name`, or its number."""
        system, is_name = self.db.objects.get(SYSTEM), self.server.dialect.syntax.is_name
        names = [
            *filter(is_name, self.server.names),
            *[f"${name}" for name in (system.defined if system else ()) if is_name(name)],
        ]
        return next((name for name in names if self.resolve(name) is number), str(number))

    def label(self, number: Obj) -> str:
        return f"{number} ({name})" if (name := self.name_of(number)) else str(number)

    # Players

    @property
    def player(self) -> Obj:
        """Whom cell code runs as."""
        return self.simulation.wizard() if self.programmer is None else self.programmer

    def players(self) -> list[str]:
        """The names of the simulated players who are connected."""
        return [each.label for each in self.server.connections.values() if each.wire.simulated and each.label]

    def connect(self, name: str) -> Connection:
        connection = core_for(self.simulation).connect(name)
        if self.current is None or self.simulation.connection(self.current) is None:
            self.current = connection.label
        return connection

    def connection(self, name: str) -> Connection:
        if (connection := self.simulation.connection(name)) is None:
            raise ShellError(f"{name} is not connected.", f"%connect {name} connects them.")
        return connection

    # Going back

    def moment(self) -> Moment:
        snapshot = self.server.snapshot()
        return Moment(self, snapshot, dict(self.variables), self.current, self.programmer, self._shared_changes)

    def differs_from(self, moment: Moment) -> bool:
        server, then = self.server, moment.snapshot
        return bool(
            then.mark.originals()
            or (moment.current, moment.programmer) != (self.current, self.programmer)
            or (then.stopped_at, then.options) != (server.clock.stopped_at, server.task.options)
            or then.random_states[0] != server.random.getstate()
            or [each.label for each in then.connections if each.label] != self.players()
            or moment.variables.keys() != self.variables.keys()
            or any(self.variables[name] is not value for name, value in moment.variables.items())
            or len(then.scheduler) != len(server.scheduler)
            or any(then.scheduler.find(task.id) is not task for task in server.scheduler.all())
        )

    def return_to(self, moment: Moment) -> None:
        self.server.restore(moment.snapshot)
        self.variables.clear()
        self.variables.update(moment.variables)
        self.current, self.programmer = moment.current, moment.programmer


def replaceable(function: Callable[Concatenate[Session, _P], _R]) -> Callable[Concatenate[Session, _P], _R]:
    """Another language's session may have a method of the function's name, which is then called in its place."""

    @wraps(function)
    def call(session: Session, /, *args: _P.args, **named: _P.kwargs) -> _R:
        own = getattr(session, function.__name__, None)
        return own(*args, **named) if own else function(session, *args, **named)

    return call


def session_for(server: Server, name: str, encoding: str) -> Session:
    if server.dialect.name != "cool":
        return Session(server, name, encoding)
    from moo_engine.shell.cool.session import CoolSession

    return CoolSession(server, name, encoding)


def open_session(name: str, dialect: str | None = None, encoding: str = "utf-8", *, keeps: bool = True) -> Session:
    """A session that is not yet started. Unless it `keeps` its changes, a store is only read. Raises FormatError."""
    if not (keeps and formats.is_store(name)):
        return session_for(open_server(name, dialect, encoding), name, encoding)
    from moo_engine.formats.store.places import open_store

    path = Path(name).expanduser().absolute()
    if not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)):
        session = session_for(open_server(name, dialect, encoding), name, encoding)
        session.server.notes.append(f"{name} is read-only, so changes are not written to it.")
        return session
    server, keeper, _ = open_store(path, dialect)
    session = session_for(server, name, encoding)
    session.keeping.keeper = keeper
    return session
