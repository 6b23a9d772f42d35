"""Breakpoints: those set on a verb with %break, and those set in an editor's gutter."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeAlias

from moo_engine.compiler.routine import Routine
from moo_engine.db.database import Database
from moo_engine.db.objects import Verb, full_names
from moo_engine.syntax.cells import cell_lines
from moo_engine.syntax.line_forms import NAMED_LINE, PROGRAM_COMMAND
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.strings import STRING, unquoted
from moo_engine.tools.statement_lines import stopping_lines
from moo_engine.tools.testing.assertion import refuse_assignment
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.views.sources import Titles, text_of
from moo_engine.workspace.console import Console
from moo_engine.workspace.lookups import as_object, verb_of

# What an editor shows: a cell, known by its text, or a verb that is only in the world.
Document: TypeAlias = str | tuple[Obj, str]

_AFTER_OBJECT = rf'({STRING}|[^\s"():]+)(?::([0-9]{{1,9}}))?(?:\s+if\b\s*(.+))?'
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


def is_set_on(db: Database, verb: tuple[Obj, str] | None, routine: Routine) -> bool:
    """Whether `routine` is the verb that had that definer and those names. It may since have gained or lost a name."""
    if verb is None or verb[0] is not routine.definer or (record := db.objects.get(routine.definer)) is None:
        return False
    if any(each.names == verb[1] for each in record.verbs):
        return routine.names == verb[1]
    return not {*full_names(verb[1].lower())}.isdisjoint(full_names(routine.names.lower()))


def typed_programs(cell: str) -> Iterator[tuple[int, str, list[str]]]:
    """For each `@program` in a cell: its line, the verb that it names, and the lines typed up to the period."""
    lines = [
        named[2] or "" if (named := NAMED_LINE.fullmatch(line)) else line.removeprefix("> ")
        for line in cell_lines(cell)
    ]
    for number, line in enumerate(lines, 1):
        if command := PROGRAM_COMMAND.fullmatch(line):
            name = line[command.end(1) + 1 :].split()[0]
            yield number, name, [*takewhile(lambda each: each.strip() != ".", lines[number:])]


def find_origin(db: Database, routine: Routine, cells: Iterable[str]) -> None:
    """A verb that a player programmed does not know its cell, so look for one that typed just its text."""
    program, record = routine.program, db.objects.get(routine.definer)
    if program.origin or program.stored or record is None:
        return
    for cell in cells:
        for number, name, lines in typed_programs(cell):
            is_named = any(each.program is program for each in db.verbs_named(record, name.lower()))
            if is_named and "\n".join(lines).rstrip() == program.source.rstrip():
                program.origin = cell, number


def next_statement(lines: dict[int, int], line: int) -> int | None:
    """A breakpoint on a comment, a blank line or an `endif` stops at the statement that follows."""
    return min([each for each in lines if each >= line], default=None)


def parse_breakpoint(shell: Console, text: str, evaluate: Callable[[str], Value]) -> Breakpoint:
    if not (parts := re.fullmatch(f"(.+?)[:{Titles(shell.namespace).mark}]{_AFTER_OBJECT}", text.strip())):
        raise ShellError(f"{text} does not name a place in a verb.", USAGE)
    target = as_object(shell, parts[1], evaluate(parts[1]))
    verb = verb_of(shell, target, unquoted(parts[2]))
    found = breakpoint_at(shell, verb, int(parts[3] or 0), parts[4] or "")
    if target.id is not verb.definer:
        found.heir, found.title = target.id, f"{found.title} for {shell.namespace.expression_for(target.id)}"
    return found


def breakpoint_at(shell: Console, verb: Verb, line: int, condition: str) -> Breakpoint:
    namespace, routine = shell.namespace, shell.namespace.server.task.routine(verb)
    title = Titles(namespace).of(routine)
    try:
        lines = stopping_lines(namespace, routine)
        if condition:
            names = [*namespace.variables, *routine.program.tree().spellings]
            refuse_assignment(namespace.server.compile_cell(condition, names, verb.definer))
    except CompileError as error:
        raise shell.syntax_error(error, 0) from None
    if (start := next_statement(lines, line)) is None:
        last = f"Its last statement starts on line {max(lines)}." if lines else ""
        raise ShellError(f"{title} has no statement{f' on or after line {line}' if lines else ''}.", last)
    # With no line given it stops at the first statement, wherever later edits put that.
    return Breakpoint(start if line else 0, condition, verb=(verb.definer, verb.names), title=title)
