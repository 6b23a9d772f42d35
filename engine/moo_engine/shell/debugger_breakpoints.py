"""Breakpoints: those set on a verb with %break, and those set in an editor's gutter."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from moo_engine.db.objects import Verb
from moo_engine.shell.arguments import as_object, unquoted, verb_of
from moo_engine.shell.errors import ShellError
from moo_engine.shell.session import Session
from moo_engine.shell.sources import Titles, line_of, text_of
from moo_engine.shell.testing.assertion import refuse_assignment
from moo_engine.syntax.problems import CompileError
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.vm.linker import lowered_form
from moo_engine.vm.observed.emitter import line_starts
from moo_engine.vm.stack import Routine, Site

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell

# What an editor shows: a cell, known by its text, or a verb that is only in the world.
Document: TypeAlias = str | tuple[Obj, str]

_AFTER_OBJECT = r'("(?:[^"\\]|\\.)+"|[^\s"():]+)(?::([0-9]{1,9}))?(?:\s+if\b\s*(.+))?'
USAGE = "Write %break OBJ:VERB, with :LINE and `if CONDITION` as needed, as in: %break lamp:light:2 if this.lit"


@dataclass(eq=False)
class Breakpoint:
    line: int  # As the author counts.
    condition: str = ""
    number: int = 0  # 0 in a gutter.
    verb: tuple[Obj, str] | None = None  # Its definer and names, which outlast a new program.
    heir: Obj | None = None  # For an inherited verb: it stops only for this object and its descendants.
    title: str = ""
    hits: int = 0
    compiled: dict[object, Routine] = field(default_factory=dict)  # Its condition.


def document_of(routine: Routine) -> tuple[Document, int]:
    """Where a routine is shown, and how much greater its line numbers are there."""
    program = routine.program
    if program.origin:
        return program.origin[0], 0 if program.is_cell else program.origin[1]
    return (text_of(program) if routine.definer is NOTHING else (routine.definer, routine.names)), 0


def stopping_lines(session: Session, routine: Routine) -> dict[int, int]:
    """For each of the author's lines that starts a statement, the canonical line of the first. Raises CompileError."""
    places = set(line_starts(lowered_form(routine, session.server.dialect)).values())
    ordered = sorted(places, key=lambda place: -place.line)
    return {line_of(Site(routine, *place)): place.line for place in ordered}


def next_statement(lines: dict[int, int], line: int) -> int | None:
    """A breakpoint on a comment, a blank line or an `endif` stops at the statement that follows."""
    return min([each for each in lines if each >= line], default=None)


def parse_breakpoint(shell: Shell, text: str, evaluate: Callable[[str], Value]) -> Breakpoint:
    if not (parts := re.fullmatch(f"(.+?)[:{Titles(shell.session).mark}]{_AFTER_OBJECT}", text.strip())):
        raise ShellError(f"{text} does not name a place in a verb.", USAGE)
    target = as_object(shell, parts[1], evaluate(parts[1]))
    verb = verb_of(shell, target, unquoted(parts[2]))
    found = breakpoint_at(shell, verb, int(parts[3] or 0), parts[4] or "")
    if target.id is not verb.definer:
        found.heir, found.title = target.id, f"{found.title} for {shell.session.expression_for(target.id)}"
    return found


def breakpoint_at(shell: Shell, verb: Verb, line: int, condition: str) -> Breakpoint:
    session, routine = shell.session, shell.session.server.task.routine(verb)
    title = Titles(session).of(routine)
    try:
        lines = stopping_lines(session, routine)
        if condition:
            names = [*session.variables, *routine.program.tree().spellings]
            refuse_assignment(session.server.compile_cell(condition, names, verb.definer))
    except CompileError as error:
        raise shell.syntax_error(error, 0) from None
    if (start := next_statement(lines, line)) is None:
        last = f"Its last statement starts on line {max(lines)}." if lines else ""
        raise ShellError(f"{title} has no statement{f' on or after line {line}' * bool(lines)}.", last)
    # With no line given it stops at the first statement, wherever later edits put that.
    return Breakpoint(start if line else 0, condition, verb=(verb.definer, verb.names), title=title)
