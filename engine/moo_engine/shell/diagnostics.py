"""Errors as the user reads them: where, what, and what to try."""

from __future__ import annotations

from moo_engine.shell.session import Session
from moo_engine.shell.views import Failure, Span, Text
from moo_engine.syntax.problems import CompileError
from moo_engine.values.errors import MooError
from moo_engine.values.types import Err, Obj
from moo_engine.vm.task import Failed


def excerpt(source: str, start: int, end: int) -> list[Text]:
    """The line that holds `start`, with carets under it up to `end`."""
    first = source.rfind("\n", 0, start) + 1
    line = source[first:].partition("\n")[0]
    indent = len(line) - len(line.lstrip())
    width = max(1, min(end, first + len(line)) - start)
    return [["    ", Span(line.strip(), "code")], Span(" " * (4 + start - first - indent) + "^" * width, "error")]


def syntax_failure(session: Session, error: CompileError, lines_above: int = 0) -> Failure:
    problem = error.problems[0]
    line = lines_above + error.source.count("\n", 0, problem.start) + 1
    summary = f"line {line}:  {problem.message}"
    lines = [Span(summary, "error"), *excerpt(error.source, problem.start, problem.end)]
    if problem.expected:
        lines.append(Span(f"Expected {' or '.join(sorted(problem.expected))}.", "hint"))
    return Failure("Syntax error", summary, lines)


def task_failure(session: Session, failure: Failed, player: Obj | None = None) -> Failure:
    """`player` is given for a task other than the cell's own."""
    error = failure.error
    name = repr(error.code) if isinstance(error, MooError) and type(error.code) is Err else "Error"
    lines = session.server.dialect.traceback_lines(failure.stack, f"{failure.message} ({name})")
    return Failure(name, failure.message, [Span(line, "error") for line in lines[:-1]])
