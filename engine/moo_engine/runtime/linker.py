"""Compiles routines when they are first needed, and binds the code to one world."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import lru_cache, partial
from types import FunctionType
from typing import Any, Protocol
from weakref import WeakSet

from moo_engine.compiler.emit.emitter import Emitter
from moo_engine.compiler.emit.function import Generated, generate
from moo_engine.compiler.ir import Position
from moo_engine.compiler.options import Options
from moo_engine.compiler.routine import ENTRY, Routine, Site
from moo_engine.db.caches import TableName
from moo_engine.db.database import Database
from moo_engine.db.objects import DEBUG, Verb
from moo_engine.platform.collector import paused_collector
from moo_engine.platform.cpython import tabulate_lines
from moo_engine.platform.pypy import new_globals
from moo_engine.runtime.code_cache import cached
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import BuiltinFrame, Continuation, Onward, VerbFrame
from moo_engine.runtime.host import Host
from moo_engine.runtime.meter import Meter
from moo_engine.runtime.stack import Link, root_link
from moo_engine.runtime.unwinding import Unwinder
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.errors import E_VERBNF, MooError
from moo_engine.values.types import NOTHING, Obj, Value

_CACHED_EVALS, _LONGEST_CACHED_EVAL = 128, 1000


def links_of(continuation: Continuation, dialect: Dialect) -> list[Link]:
    """The link that each frame was called with, and last the link that describes the innermost."""
    links = [link := root_link(NOTHING, continuation.frames[0].command)]
    for frame in continuation.frames:
        if isinstance(frame, BuiltinFrame):
            link = (link, frame.site, link[2], link[3], link[4], link[5])
        else:
            site = frame.routine.sites.get(frame.site) or site_of(frame.routine, frame.site, dialect)
            link = (link, site, frame.this, frame.verb, frame.programmer, frame.command)
        links.append(link)
    return links


def site_of(routine: Routine, number: int, dialect: Dialect) -> Site:
    place = dialect.lowered(routine).sites[number].place if number else (routine.program.first_line, None)
    return routine.sites.setdefault(number, Site(routine, *place))


class Instrument(Protocol):
    """What makes code observable: see `probe`."""

    emitter_class: type[Emitter]

    def wrap(
        self, routine: Routine, site: int, compile_: Callable[[], Callable[..., Value]]
    ) -> Callable[..., Value]: ...


class Linker:
    def __init__(
        self, db: Database, dialect: Dialect, host: Host, meter: Meter, make_names: Callable[[], dict[str, Any]]
    ) -> None:
        self._db, self._dialect, self._host, self._meter, self._make_names = db, dialect, host, meter, make_names
        self.options = Options()
        self._compiled: WeakSet[Routine] = WeakSet()
        self.instrument: Instrument | None = None  # Discard the code after changing it.
        self.compile_watchers: list[Callable[[str], AbstractContextManager[object]]] = []  # Each is given the source.
        self.names: dict[str, Any] = {}
        self._evaluated = lru_cache(_CACHED_EVALS)(self._evaluable)

    def routine(self, verb: Verb) -> Routine:
        if verb.routine is None:
            program = verb.program or Program("", self._dialect.syntax)
            verb.routine = Routine(program, verb.definer, verb.names, verb.owner, verb.perms & DEBUG != 0)
        routine: Routine = verb.routine
        return routine

    def evaluable(self, code: str, programmer: Obj) -> Routine:
        """The routine that `eval(code)` runs; raises CompileError. Cores evaluate the same short texts often."""
        return (self._evaluated if len(code) <= _LONGEST_CACHED_EVAL else self._evaluable)(code, programmer)

    def _evaluable(self, code: str, programmer: Obj) -> Routine:
        program = Program.compile(code, self._dialect.syntax)
        return Routine(program, NOTHING, "Input to EVAL", programmer, debug=True)

    def entry(self, routine: Routine) -> Callable[..., Value]:
        return routine.functions.get(ENTRY) or self.compile(routine, ENTRY)

    def resume(self, up: Link, frame: VerbFrame, room: int, outcome: object) -> Value:
        """Run the rest of a saved frame, whose call has ended with `outcome`."""
        while True:
            function = frame.routine.functions.get(frame.site) or self.compile(frame.routine, frame.site)
            try:
                return function(up, frame, room, outcome)
            except Onward as stop:
                assert isinstance(stop.frames[0], VerbFrame)
                frame, outcome, stop.__traceback__ = stop.frames[0], stop.request, None

    def discard_code(self) -> None:
        for routine in self._compiled:
            routine.functions.clear()
        self._compiled.clear()
        self._db.caches.forget_all()
        self._set_limits()

    def _set_limits(self) -> None:
        if self.names:
            self.names.update(max_string=self.options.max_string_concat, max_list=self.options.max_list_concat)

    def compile(self, routine: Routine, site: int) -> Callable[..., Value]:
        if self.instrument:
            routine.functions[site] = self.instrument.wrap(routine, site, lambda: self._compile(routine, site))
        else:
            routine.functions[site] = self._compile(routine, site)
        self._compiled.add(routine)
        return routine.functions[site]

    def _compile(self, routine: Routine, site: int) -> Callable[..., Value]:
        # A verb is compiled once, but code for eval() every time.
        uncounted = nullcontext() if routine.definer is NOTHING else self._meter.compiling()
        with uncounted, paused_collector(), ExitStack() as watching:
            for watcher in self.compile_watchers:
                watching.enter_context(watcher(routine.program.source))
            return self._link(routine, site)

    def _link(self, routine: Routine, site: int) -> Callable[..., Value]:
        if not self.names:
            self.names.update(self._make_names())
            self._set_limits()
        routine.lower = self._dialect.lower
        if (variant := (site, self.options, self.instrument is None)) not in routine.generated:
            make = partial(self._generate, routine, site)
            made = make() if self.instrument else cached(routine, site, self._dialect, self.options, make)
            routine.generated[variant] = made
        code, constants, spots, variables = routine.generated[variant]
        names = new_globals()
        # They are copied, and not given as its built-ins, since PyPy gives every function Python's own.
        names.update({name: self.names[name] for name in code.co_names if name in self.names}, __builtins__={})
        for name, value in constants.items():
            if type(value) is TableName:
                value = self._db.caches.named(value)
            names[name] = Site(routine, *value) if type(value) is Position else value
        unwinder = Unwinder(self._host, self._meter, routine, spots, variables)
        names.update(locate=unwinder.locate, save=unwinder.save, fork=unwinder.fork, keep=unwinder.keep)
        names.update(own_routine=routine, progr=routine.owner)
        function = FunctionType(code, names, closure=self._meter.closure)
        tabulate_lines(function)
        return function

    def _generate(self, routine: Routine, site: int) -> Generated:
        try:
            self._dialect.lowered(routine)
        except CompileError as error:
            reason = f"{routine.definer}:{routine.names} does not compile. {error.messages()[0]}"
            raise MooError(E_VERBNF, "because", reason).saying("Verb does not compile") from None
        emitter_class = self.instrument.emitter_class if self.instrument else Emitter
        return generate(routine, site, self._dialect, self.options, emitter_class)
