"""How the tools name a routine, its lines and its errors: as its author sees them."""

from __future__ import annotations

from functools import cache

from moo_engine.compiler.routine import Routine, Site
from moo_engine.syntax.nodes import Node
from moo_engine.syntax.program import Program
from moo_engine.values.errors import Abort, MooError, Unwind
from moo_engine.values.types import NOTHING, Value
from moo_engine.views.data import Link, Span
from moo_engine.views.namespace import Namespace
from moo_engine.views.values import short_literal


class Titles:
    """Finding an object's best name searches all the names that there are, so each is found once."""

    def __init__(self, namespace: Namespace) -> None:
        self.name = cache(namespace.expression_for)
        self.mark = namespace.presentation.call_mark

    def of(self, routine: Routine) -> str:
        if routine.definer is NOTHING:
            return "Cell" if routine.program.is_cell else routine.names
        return f"{self.name(routine.definer)}{self.mark}{routine.names}"

    def of_call(self, routine: Routine, this: Value) -> str:
        return self.of(routine) + (
            f" (this == {this})" if routine.definer is not this and routine.definer is not NOTHING else ""
        )


def error_text(namespace: Namespace, error: Unwind) -> str:
    if isinstance(error, Abort):
        return f"ran out of {error.reason}" if error.reason in ("ticks", "seconds") else error.reason
    assert isinstance(error, MooError)
    return f"{short_literal(error.code)} ({namespace.dialect.describe_error(error)[0]:.200})"


def first_line(program: Program) -> int:
    """The number of the first line of `text_of(program)`. Cell code counts from the top of its cell."""
    if program.stored:
        return program.first_line
    return 1 + (program.origin[1] if program.origin and program.is_cell else 0)


def text_of(program: Program) -> str:
    """Raises CompileError for a stored program that does not parse."""
    if program.stored:
        return "\n".join(program.listing())
    return program.syntax.written(program.source).removesuffix("\n;" if program.is_cell else "").rstrip("\n")


def node_of(site: Site) -> Node | None:
    """A site that is in no one expression is at its line's statement."""
    return site.node or site.routine.lowered.lines.get(site.line)


def line_of(site: Site) -> int:
    program = site.routine.program
    if program.stored:
        return site.line
    node = node_of(site)
    return first_line(program) + (program.source.count("\n", 0, node.start) if node else 0)


def link_of(routine: Routine, line: int = 0) -> Link | None:
    """`line` is as `line_of` counts."""
    program, name = routine.program, (routine.names.split() or [""])[0].replace("*", "")
    link = Link() if routine.definer is NOTHING else Link(f"{routine.definer}:{name}", line)
    if program.origin and line:
        cell, above = program.origin
        lines, place = cell.split("\n"), line if program.is_cell else above + line
        return link._replace(cell_line=place, source="".join(lines[place - 1 : place]).strip()[:200])
    return link if link.target else None


def line_heading(cell: str, line: int, text: str) -> list[Span]:
    """How a message about a line starts. It is a link if that line of `cell` holds `text`, and is not a script's."""
    source = "".join(cell.split("\n")[line - 1 : line]).strip()
    link = Link(cell_line=line, source=source[:200]) if text in source else None
    return [Span(f"Line {line}", "error", link), Span(":  ", "error")]


def line_text(site: Site, limit: int = 70) -> str:
    program = site.routine.program
    lines, place = text_of(program).split("\n"), line_of(site) - first_line(program)
    text = lines[place].strip() if 0 <= place < len(lines) else ""
    return text if len(text) <= limit else text[: limit - 1] + "…"
