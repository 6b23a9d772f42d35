"""What is compiled, and the places in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from moo_engine.syntax.nodes import Node, walk
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj, Value


@dataclass(slots=True, eq=False, weakref_slot=True, repr=False)
class Routine:
    """A program, with what is fixed about running it: a verb, the input to `eval()`, a cell or a stored fork."""

    program: Program
    definer: Obj
    names: str
    owner: Obj
    debug: bool
    # An open routine is given all its variables by name, as a cell and a fork read from a dump are.
    is_open: bool = False
    # Where an open routine leaves its variables when it stops.
    scope: dict[str, Value] | None = None
    # The linker's caches.
    lower: Callable[[Routine], Any] | None = field(default=None, init=False, repr=False)  # Its dialect's.
    _lowered: Any = field(default=None, init=False, repr=False)
    sites: dict[int, Site] = field(default_factory=dict, init=False, repr=False)
    functions: dict[int, Callable[..., Value]] = field(default_factory=dict, init=False, repr=False)
    # It outlasts the functions, which are made again whenever observing starts or stops, as at each test.
    generated: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def lowered(self) -> Any:
        """Made when first needed, which for code from the cache may be never. Raises CompileError."""
        if self._lowered is None and self.lower:
            self._lowered = self.lower(self)
        return self._lowered


class NodeSpan(NamedTuple):
    """Stands for a node in code from the cache, whose program has not been parsed."""

    kind: str
    start: int
    end: int

    @staticmethod
    def of(node: Node) -> NodeSpan:
        return NodeSpan(type(node).__name__, node.start, node.end)


class Site(NamedTuple):
    """A place in a routine. `line` counts the canonical listing; `node` is in the author's text."""

    routine: Routine
    line: int
    where: Node | NodeSpan | None

    @property
    def node(self) -> Node | None:
        if not isinstance(self.where, NodeSpan):
            return self.where
        return next((each for each in walk(*self.routine.program.tree().body) if NodeSpan.of(each) == self.where), None)


START = 0  # The site at which an open routine begins.
ENTRY = -1  # In place of a site: the routine is called.
