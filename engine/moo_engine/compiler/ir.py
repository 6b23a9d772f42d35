"""The lowered form: structured code in which each operation is one statement on named operands.

Saved tasks hold the names of temporaries and walks and the numbers of sites, so a change to either needs a new VERSION.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from moo_engine.syntax.nodes import Node, node
from moo_engine.values.types import Value

VERSION = 1


@node
class Const:
    value: Value


class Local(str):
    """The Python name of a MOO variable. The prefix keeps it apart from all of Python's and ours."""

    __slots__ = ()

    @staticmethod
    @lru_cache(1024)
    def named(name: str) -> Local:
        return Local(f"v_{name.lower()}")

    @property
    def key(self) -> str:
        return self.removeprefix("v_")


class Temporary(str):
    """`t0`, `t1` and so on: a value that an expression or a statement is in the middle of using."""

    __slots__ = ()

    @staticmethod
    @lru_cache(1024)
    def at(depth: int) -> Temporary:
        return Temporary(f"t{depth}")


class Walk(str):
    """`i0`, `i1` and so on: how far a loop has got."""

    __slots__ = ()


Operand: TypeAlias = str | Const  # Any other string is a name of the function's own, such as `this`.


class Position(NamedTuple):
    line: int  # In the canonical listing.
    node: Node | None


class Instruction:
    __slots__ = ()


Code: TypeAlias = list[Instruction]


@node
class Line(Instruction):
    """A statement or clause begins. Only debugging variants emit anything for it."""

    place: Position


@node
class Tick(Instruction):
    line: int  # Negated where the real server spends the tick without testing the count.


@node
class Op(Instruction):
    """An operation from the dialect's table of cases."""

    result: str | None
    name: str
    operands: tuple[Operand, ...]
    place: Position
    detail: Any = None  # Known at compile time, such as which items of a list are spliced.


@node
class CallOp(Instruction):
    """A call of a built-in, or with no `builtin` of a verb, whose first operands are the object and name."""

    result: str | None
    builtin: str | None
    operands: tuple[Operand, ...]
    packed: bool  # The arguments are one operand, a list.
    place: Position
    site: int
    live: tuple[str, ...]  # The temporaries that are needed afterwards.


ONWARD = "go onward"  # In place of a built-in: stop at the site, and take up the operand there as its result.


@node
class Receive(Instruction):
    """Take up the outcome of a call that suspended."""

    call: CallOp


@node
class Spawn(Instruction):
    task_id: Operand
    delay: Operand
    body: Code
    place: Position
    site: int


@node
class Branch(Instruction):
    test: Operand
    then: Code
    otherwise: Code
    last_use: bool = False  # Nothing reads the test afterwards.


@node
class Loop(Instruction):
    """Repeat for ever, or with a `walk` once for each of its items. `again` and `done` are targets of jumps."""

    again: int
    done: int
    body: Code
    walk: str | None = None
    item: str = ""


@node
class Block(Instruction):
    done: int
    body: Code


@node
class Jump(Instruction):
    target: int


@node
class Try(Instruction):
    """If `body` raises a MOO error, put it in `error` and run `handler`."""

    body: Code
    error: str
    handler: Code
    postpones: bool = False  # `error` is read after the handler too, to raise it again.


@node
class Leave(Instruction):
    value: Operand


@node
class Reraise(Instruction):
    """Raise again an error that a `Try` caught."""

    error: str


@node
class Lowered:
    code: Code
    variables: tuple[str, ...]  # Every variable that the code mentions, without the prefix.
    assigned: frozenset[str]
    changes_programmer: bool
    sites: dict[int, CallOp | Spawn] = field(default_factory=dict)
    lines: dict[int, Node] = field(default_factory=dict)


STRAIGHT = frozenset([Op, CallOp, Tick, Line, Leave])  # Nearly all are these, which hold no code. A quick test.


def bodies(instruction: Instruction) -> tuple[Code, ...]:
    """The code inside an instruction that runs in the same task."""
    if type(instruction) in STRAIGHT:
        return ()
    match instruction:
        case Branch():
            return instruction.then, instruction.otherwise
        case Loop() | Block():
            return (instruction.body,)
        case Try():
            return instruction.body, instruction.handler
    return ()


def instructions(code: Code) -> Iterator[Instruction]:
    """All of `code`, at every depth, in no particular order."""
    pending = [code]
    while pending:
        for instruction in pending.pop():
            yield instruction
            if type(instruction) not in STRAIGHT:
                pending += bodies(instruction)


def written(instruction: Instruction) -> str | None:
    if type(instruction) is Tick:
        return None
    match instruction:
        case Op() | CallOp():
            return instruction.result
        case Receive():
            return instruction.call.result
        case Loop():
            return instruction.item
        case Try():
            return instruction.error
    return None


def first_work(code: Code) -> int | None:
    """The place of the first instruction that does more than count ticks and lines."""
    return next((place for place, each in enumerate(code) if type(each) is not Tick and type(each) is not Line), None)


DEAREST = 40  # The most ticks in one payment.


class Payment(NamedTuple):
    """The line of each operation since the last payment, negated where the real server does not test the count.

    There must be enough ticks for them all, but `unpaid` of them are left for a later payment.
    """

    lines: tuple[int, ...]
    unpaid: int = 0
