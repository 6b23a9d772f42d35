"""Values and waiting tasks as JSON data, which stays flat however deep a value is and shares what it shares.

A value is a list of tokens in postfix order. A number or string stands for itself; `["#", n]` is an
object, `["E", name]` an error, `["{", n]` a list of the last n values, and `["=", n]` the value
that token n made. `["X", type, n]` is a value of a dialect's own type, made from the last n values.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from moo_engine.formats.files import FormatError, Unwritable, excerpt
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import VerbFrame
from moo_engine.runtime.saved import KnownRoutines, TooNew, continuation_from_value, continuation_to_value
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Err, Extension, Obj, Value
from moo_engine.world.image import WaitingTask

_KINDS = {int: "a whole number", str: "a string", list: "a list", dict: "a JSON object", Obj: "an object"}
_SHORT = 64  # A string longer than this is worth sharing.


class CannotResume(ValueError):
    """A saved task's stack does not fit its programs."""


class ForkBody(Program):
    """The program of a fork from a dump, with its variables as they were listed, to be written back the same."""

    __slots__ = ("variables",)

    def __init__(self, source: str, syntax: Syntax, first_line: int, variables: list[str]) -> None:
        super().__init__(source, syntax, stored=True, first_line=first_line)
        self.variables = variables


def pack(value: Value) -> list[Any]:
    tokens: list[Any] = []
    made: dict[int, int] = {}
    held = []  # So that no identity in `made` is used again.
    pending: list[tuple[Any, Iterator[Any], int]] = [(None, iter([value]), 1)]
    while True:
        for item in pending[-1][1]:
            if id(item) in made:
                tokens.append(["=", made[id(item)]])
            elif type(item) is list or isinstance(item, Extension):
                parts = item.parts() if isinstance(item, Extension) else item
                held.append(parts)
                pending.append((item, iter(parts), len(parts)))
                break
            elif isinstance(item, Obj | Err):
                tokens.append(["#", item.number] if isinstance(item, Obj) else ["E", item.name])
            elif isinstance(item, int | float | str):
                if isinstance(item, str) and len(item) > _SHORT:
                    made[id(item)] = len(tokens)
                tokens.append(item)
            else:
                raise Unwritable(f"this format has no place for a {type(item).__name__.lower()}")
        else:
            whole, _, count = pending.pop()
            if not pending:
                return tokens
            made[id(whole)] = len(tokens)
            tokens.append(["{", count] if type(whole) is list else ["X", whole.type_code, count])


def unpack(tokens: Any, syntax: Syntax) -> Value:
    """Call within `checked`."""
    made: list[Value] = []
    stack: list[Value] = []
    limit = 1 << (syntax.integer_bits - 1)
    for token in typed(tokens, list):
        value: Value
        match token:
            case ["{", int(count)] if 0 <= count <= len(stack):
                value = stack[len(stack) - count :]
                del stack[len(stack) - count :]
            case ["X", int(code), int(count)] if 0 <= count <= len(stack):
                if code not in syntax.extensions:
                    raise ValueError(f"this dialect has no values of type {code}")
                value = syntax.extensions[code](stack[len(stack) - count :])
                del stack[len(stack) - count :]
            case ["#", int(number)] if -limit <= number < limit:
                value = Obj(int(number))
            case ["E", name]:
                value = syntax.errors[name]
            case ["=", place]:
                value = made[place]
            case _ if type(token) in (int, str) or (type(token) is float and math.isfinite(token)):
                value = token
            case _:
                raise ValueError("a value is malformed")
        made.append(value)
        stack.append(value)
    if len(stack) != 1:
        raise ValueError("a value is malformed")
    return stack[0]


def pack_task(task: WaitingTask, pack: Callable[[Value], Any] = pack) -> dict[str, Any]:

    state = pack([continuation_to_value(task.continuation), task.value, task.reader])
    data = {"id": task.id, "kind": task.kind, "wakes": task.wakes, "state": state}
    if isinstance(program := task.continuation.innermost.routine.program, ForkBody) and task.kind == "forked":
        data["variables"] = program.variables
    return data


def unpack_task(
    data: Any, dialect: Dialect, known: KnownRoutines, unpack: Callable[[Any, Syntax], Value] = unpack
) -> WaitingTask:
    """Call within `checked`."""

    state, value, reader = typed(unpack(data["state"], dialect.syntax), list)
    task_id, kind, wakes = typed(data["id"], int), data["kind"], data["wakes"]
    if kind not in ("forked", "suspended", "reading") or (wakes is None and kind == "forked"):
        raise ValueError(f"task {task_id} is of no known kind")
    try:
        continuation = continuation_from_value(state, dialect, known)
    except TooNew:
        raise
    except ValueError as error:
        raise CannotResume(f"task {task_id} cannot resume, as {error}") from None
    if "variables" in data and isinstance(frame := continuation.frames[0], VerbFrame):
        program, names = frame.routine.program, [typed(name, str) for name in data["variables"]]
        body = ForkBody(program.source, dialect.syntax, program.first_line, names)
        frame.routine = replace(frame.routine, program=body)
    return WaitingTask(
        task_id, kind, continuation, wakes if wakes is None else moment(wakes), value, typed(reader, Obj)
    )


def moment(data: Any) -> float:
    if not math.isfinite(typed(data, int, float)):
        raise ValueError("a time is malformed")
    seconds: float = data
    return seconds


def typed(data: Any, *kinds: type) -> Any:
    if type(data) not in kinds:
        raise ValueError(
            f"expected {_KINDS[kinds[0]]}, but found {excerpt(str(data)) if type(data) is not list else 'a list'}"
        )
    return data


@contextmanager
def checked(path: Path, what: str, line: int | None = None) -> Iterator[None]:
    """Turn whatever comes of reading JSON of the wrong shape into FormatError."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise FormatError(path, f"{what} is damaged or cut short: {error.msg}", line or error.lineno) from None
    except ValueError as error:
        raise FormatError(path, f"{what} cannot be used: {str(error)[:200]}", line) from None
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise FormatError(path, f"{what} is damaged: an entry is missing or of the wrong kind", line) from None
