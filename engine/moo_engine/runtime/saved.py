"""Waiting tasks as MOO values, for the formats to store.

    continuation  {version, max depth, routines, frames}, and the task's local value if it has one
    routine       {source, stored, first line, is a cell, definer, names, owner, debug, is open}
    frame         {"verb", routine, site, this, verb, programmer, command, variables, temporaries, errors}
                  {"built-in", name, stage, step, state, command}
    error         {code, {} or {message}, value, links}, pending in a `finally` or being handled
    link          {routine or built-in's name, line or stage, this, verb, programmer, command}, outermost first

Variables, temporaries and errors are lists of {name, value}; a routine is its place in `routines`.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from moo_engine.compiler import ir
from moo_engine.compiler.routine import START, Routine, Site
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import BuiltinFrame, Continuation, VerbFrame
from moo_engine.runtime.stack import BuiltinSite, Link, root_link
from moo_engine.runtime.support import with_presets
from moo_engine.runtime.walks import thaw
from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import COMMAND_VARIABLES
from moo_engine.syntax.unparse import unparse
from moo_engine.values.errors import MooError
from moo_engine.values.types import NOTHING, Extension, Obj, Value

_DUMP_ORDER = "NUM OBJ STR LIST ERR player this caller verb args argstr dobj dobjstr prepstr iobj iobjstr".split()

# One for all the tasks of a world, so that a program is parsed and compiled once however many of them run it.
KnownRoutines = dict[tuple[object, ...], Routine]


class TooNew(ValueError):
    pass


def fork_parts(frame: VerbFrame, dialect: Dialect) -> tuple[int, list[str], dict[str, Value | None]]:
    """A fork as a text dump holds it: its first line, its body, and every variable, None if unset."""
    program = frame.routine.program
    tree = program.tree()
    first_line, body = program.first_line, tree.body
    if frame.site != START:
        line, statement = dialect.lowered(frame.routine).sites[frame.site].place
        assert isinstance(statement, n.Fork)
        first_line, body = line + 1, statement.body
    values = with_presets(frame, dialect.syntax)
    names = dict.fromkeys([*_DUMP_ORDER, *dialect.syntax.constants, *tree.spellings.values()])
    lines = unparse(body, tree.spellings, dialect.syntax, parenthesize=True, indent=False)
    return first_line, lines, {name: values.get(name.lower()) for name in names}


def continuation_to_value(continuation: Continuation) -> Value:
    routines: dict[Routine, int] = {}

    def place(routine: Routine) -> int:
        return routines.setdefault(routine, len(routines))

    def error_value(error: MooError) -> Value:
        links, link = [], error.link
        while link[0] is not None:
            link, site, *rest, command = link
            where = [place(site.routine), site.line] if isinstance(site, Site) else list(site)
            links.append([*where, *rest, list(command)])
        return [error.code, [] if error.custom_message is None else [error.custom_message], error.value, links[::-1]]

    frames: list[Value] = []
    for frame in continuation.frames:
        if isinstance(frame, BuiltinFrame):
            frames.append(["built-in", *frame.site, frame.step, list(frame.state), list(frame.command)])
            continue
        held = frame.temporaries.items()
        frames.append(
            [
                *("verb", place(frame.routine), frame.site, frame.this, frame.verb, frame.programmer),
                list(frame.command),
                [list(pair) for pair in frame.variables.items()],
                [[name, value] for name, value in held if not isinstance(value, MooError)],
                [[name, error_value(value)] for name, value in held if isinstance(value, MooError)],
            ]
        )
    local = [] if continuation.local is None else [continuation.local]
    return [ir.VERSION, continuation.max_depth, [_routine_value(routine) for routine in routines], frames, *local]


@lru_cache(maxsize=16)
def _lines(source: str) -> list[str]:
    """One list for all the tasks that run one program, so that a store holds it once."""
    return source.split("\n")


def _routine_value(routine: Routine) -> Value:
    program = routine.program
    text = [_lines(program.source), int(program.stored), program.first_line, int(program.is_cell)]
    return [*text, routine.definer, routine.names, routine.owner, int(routine.debug), int(routine.is_open)]


def continuation_from_value(value: Any, dialect: Dialect, known: KnownRoutines) -> Continuation:
    """Raises ValueError, saying why, if `value` is not one that `continuation_to_value` gives."""
    try:
        version, max_depth, routines, frames = _shaped(value[:4], int, int, list, list)
        if version > ir.VERSION:
            raise TooNew("a newer release of moolab saved its tasks; upgrade to open it")
        made = [_routine(routine, dialect, known) for routine in routines]
        continuation = Continuation([_frame(frame, made, dialect) for frame in frames], max_depth, *value[4:])
        if not isinstance(continuation.frames[0], VerbFrame) or not isinstance(continuation.frames[-1], VerbFrame):
            raise ValueError("its stack does not start and end with a verb")
    except CompileError as error:
        raise ValueError(f"its program does not compile: {error.messages()[0]}") from None
    except (LookupError, TypeError, AttributeError):
        raise ValueError("it is damaged") from None
    return continuation


def _shaped(value: Any, *kinds: Any) -> list[Any]:
    if type(value) is not list or len(value) != len(kinds) or not all(map(isinstance, value, kinds)):
        raise ValueError("it is damaged")
    return value


def _command(value: Any) -> tuple[Any, ...]:
    return tuple(_shaped(value, Obj | Extension, *[object] * (len(COMMAND_VARIABLES) - 1)))


def _routine(value: Any, dialect: Dialect, known: KnownRoutines) -> Routine:
    shape = (list, int, int, int, Obj, str, Obj, int, int)
    lines, stored, first_line, is_cell, definer, names, owner, debug, is_open = _shaped(value, *shape)
    if (key := (source := "\n".join(lines), *value[1:])) not in known:
        program = Program(source, dialect.syntax, stored=bool(stored), first_line=first_line, is_cell=bool(is_cell))
        known[key] = Routine(program, definer, names, owner, bool(debug), bool(is_open))
    return known[key]


def _frame(value: Any, routines: list[Routine], dialect: Dialect) -> VerbFrame | BuiltinFrame:
    if value[0] == "built-in":
        _, name, stage, step, state, command = _shaped(value, str, str, int, str, list, list)
        return BuiltinFrame(BuiltinSite(name, stage), dialect.steps[step].__name__, tuple(state), _command(command))
    shape = (str, int, int, object, str, Obj, list, list, list, list)
    _, place, site, this, verb, programmer, command, variables, temporaries, errors = _shaped(value, *shape)
    held = dict(temporaries) | {name: _error(error, routines) for name, error in errors}
    stop = dialect.lowered(routines[place]).sites[site] if site != START else None
    for name in stop.live if isinstance(stop, ir.CallOp) else ():
        if isinstance(name, ir.Walk):
            thaw(held[name])
    return VerbFrame(routines[place], site, this, verb, programmer, _command(command), dict(variables), held)


def _error(value: Any, routines: list[Routine]) -> MooError:
    code, message, extra, links = _shaped(value, object, list, object, list)
    error = MooError(code)
    error.custom_message, error.value = str(message[0]) if message else None, extra
    link: Link = root_link(NOTHING, _command(links[0][5]))
    for each in links:
        where, line, this, verb, programmer, command = _shaped(each, object, int, object, str, Obj, list)
        site = BuiltinSite(where, line) if isinstance(where, str) else Site(routines[where], line, None)
        link = (link, site, this, verb, programmer, _command(command))
    error.link = link
    return error
