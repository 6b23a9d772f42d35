"""The debugger's prompt, which is the same in a terminal and in any notebook."""

from __future__ import annotations

import re
from functools import partial
from typing import Protocol

from moo_engine.analysis.completion import Completions, Item, complete
from moo_engine.analysis.cursor_context import context_at
from moo_engine.analysis.cursor_place import InCode
from moo_engine.analysis.static_values import Scope
from moo_engine.runtime.inspection import Frame
from moo_engine.tools.debugger.breakpoints import Breakpoint, breakpoint_at, parse_breakpoint
from moo_engine.tools.debugger.stop import Action, Stop
from moo_engine.values.types import Value
from moo_engine.views.data import Group, Lines, Listing, Notice, Span, Table, Text, View
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.objects import value_text
from moo_engine.views.sources import first_line, line_of, line_text, text_of
from moo_engine.views.values import short_literal
from moo_engine.views.wording import counted
from moo_engine.workspace.console import Console

_COMMANDS = {
    "step": ("s", "Run to the next statement, going into any verb that it calls."),
    "next": ("n", "Run to the next statement of this verb."),
    "out": ("o finish r", "Run until this verb returns."),
    "continue": ("c cont", "Run to the next breakpoint."),
    "quit": ("q exit", "Abort the task and the cell, as Ctrl-C does."),
    "where": ("w bt stack", "Show the stack."),
    "up": ("u", "Go to the frame of the caller."),
    "down": ("d", "Go back towards the innermost frame."),
    "list": ("l", "Show the whole verb."),
    "variables": ("v vars", "Show the frame's variables."),
    "break": ("b", "List the breakpoints, or set one: b LINE, or b OBJ:VERB[:LINE], and then `if EXPR` if wanted."),
    "clear": ("", "Clear the breakpoints with these numbers, or all."),
    "print": ("p", "Run code in the frame. Any line that is not a command does that too, assignments included."),
    "help": ("h ?", "Show this. An empty line repeats the last step."),
}
_NAMES = {word: name for name, (words, _) in _COMMANDS.items() for word in (name, *words.split())}
_ACTIONS: tuple[Action, ...] = ("step", "next", "out", "continue", "quit")
_WITH_ARGUMENTS = re.compile(r"(b|break|clear|p|print)\s+(?![-+*/%^=<>?&|.:]\S*\s|in\s)(.*)")
_OWN_LINE = re.compile(r"([0-9]{1,9})(?:\s+if\b\s*(.+))?")
_CONTEXT = 2
_MOST_FRAMES = 100


class BreakpointList(Protocol):
    def add(self, new: Breakpoint) -> View: ...

    def clear(self, numbers: list[str]) -> View: ...

    def listing(self) -> View: ...


class Prompt:
    def __init__(self, shell: Console, debugger: BreakpointList) -> None:
        self._shell, self._debugger = shell, debugger
        self._repeated = ""
        self._has_advised = False
        self._seen: tuple[object, dict[str, str]] = None, {}  # A call, and its variables as they were last shown.

    def attend(self, stop: Stop) -> Action | None:
        """None if there is no one to answer."""
        shell = self._shell
        shell.show(self._position(stop, stop.title))
        if not self._has_advised:
            self._has_advised = True
            moves = "u up, d down, q quit" if stop.has_ended else "s step, n next, o out, c continue"
            shell.show(Notice(f"{moves}, v variables, w where, h help. Anything else is run as MOO code here."))
        while (line := shell.front.ask_code("debug> ", partial(self._complete, stop))) is not None:
            line = line.strip() or ("" if stop.has_ended else self._repeated)
            name = _NAMES.get(line.lower())
            for action in _ACTIONS:
                if action == name and (action in ("continue", "quit") or not stop.has_ended):
                    self._repeated = action if action not in ("continue", "quit") else ""
                    return action
            try:
                if line and (view := self._answer(stop, name, line)):
                    shell.show(view)
            except CellError as error:
                shell.show(error.failure)
            shell.conversation.flush()
            if shell.namespace.simulation.interrupted:
                return "quit"
        if shell.namespace.simulation.interrupted:
            return "quit"
        shell.show(self._variables(stop))
        if not stop.has_ended:
            shell.show(Notice("There is no more input, so the rest of this cell runs without stopping."))
        return None

    def _complete(self, stop: Stop, text: str, cursor: int) -> Completions:
        namespace, typed = self._shell.namespace, text[:cursor].lstrip().lower()
        scope = Scope(namespace).for_verb(None)
        scope.names = {**stop.readable(stop.frames[stop.selected])}
        found = complete(context_at(InCode(scope, text[:cursor])), cursor, self._shell.items_for)
        commands = [Item(name, "command", does) for name, (_, does) in _COMMANDS.items() if name.startswith(typed)]
        others = [item for item in found.items if item.text not in _COMMANDS]
        return Completions(cursor - len(typed), cursor, [*commands, *others]) if commands else found

    def _answer(self, stop: Stop, name: str | None, line: str) -> View | None:
        frame, rest = stop.frames[stop.selected], ""
        if name is None and (parts := _WITH_ARGUMENTS.fullmatch(line.removeprefix("%"))):
            name, rest = _NAMES[parts[1]], parts[2]
        match name:
            case "step" | "next" | "out":
                raise ShellError("This task has ended, so it cannot be stepped.", "q leaves the debugger.")
            case "where":
                return self._stack(stop)
            case "up" | "down":
                if not 0 <= (place := stop.selected + (1 if name == "up" else -1)) < len(stop.frames):
                    return Notice(f"This is the {'outer' if name == 'up' else 'inner'}most frame.")
                stop.selected = place
                return self._position(stop, "")
            case "list":
                return _listing(frame, None)
            case "variables":
                return self._variables(stop)
            case "break":
                return self._break(stop, frame, rest)
            case "clear":
                return self._debugger.clear(rest.split())
            case "help":
                rows = [[name, words, text] for name, (words, text) in _COMMANDS.items()]
                return Table(("Command", "Or", "Does"), rows)
        value = stop.evaluate(frame, rest or line)
        return None if value is None else self._shell.namespace.presentation.result(value)

    def _break(self, stop: Stop, frame: Frame, text: str) -> View:
        if not text:
            return self._debugger.listing()
        namespace, routine = self._shell.namespace, frame.site.routine
        if not (own := _OWN_LINE.fullmatch(text)):
            return self._debugger.add(parse_breakpoint(self._shell, text, lambda code: _value(stop, frame, code)))
        record = namespace.db.objects.get(routine.definer)
        if not (verb := next((each for each in (record.verbs if record else ()) if each.routine is routine), None)):
            raise ShellError("This code is not a verb of the world's, so it cannot have a breakpoint.")
        return self._debugger.add(breakpoint_at(self._shell, verb, int(own[1]), own[2] or ""))

    def _position(self, stop: Stop, title: str) -> View:
        frame, namespace = stop.frames[stop.selected], self._shell.namespace
        where = Span(f"{stop.name_of(frame)}, line {line_of(frame.site)}", "strong")
        who = [namespace.name_of(each) or str(each) for each in (frame.command[0], frame.programmer)]
        heading: list[Text] = [Span(title, "error" if stop.has_ended else "hint")] if title else []
        server = namespace.server
        is_metered = not stop.has_ended and server.task.id not in server.awaited
        ticks = f", {counted(server.task.meter.ticks_left, 'tick')} left" if is_metered else ""
        permissions = f", as {who[1]}" if namespace.presentation.has_permissions else ""
        heading.append([where, Span(f"  [for {who[0]}{permissions}{ticks}]", "dim")])
        now = {name: short_literal(value, 40) for name, value in stop.own_variables(frame).items()}
        before = self._seen[1] if frame.call and self._seen[0] is frame.call else {}
        self._seen = frame.call, now
        changed = [f"{name} = {text}" for name, text in now.items() if before.get(name) != text]
        news = [Lines([Span(", ".join(changed[:8]) + (", …" if len(changed) > 8 else ""), "code")])] if changed else []
        return Group([Lines(heading), _listing(frame, _CONTEXT), *news])

    def _stack(self, stop: Stop) -> View:
        rows: list[list[Text]] = [
            [
                Span("→" if place == stop.selected else "", "warning"),
                f"{stop.name_of(frame)}, line {line_of(frame.site)}",
                Span(line_text(frame.site), "code"),
            ]
            for place, frame in enumerate(stop.frames[:_MOST_FRAMES])
        ]
        if len(stop.frames) > _MOST_FRAMES:
            rows.append(["", Span(f"{len(stop.frames) - _MOST_FRAMES:,} more", "dim"), ""])
        return Table((), rows)

    def _variables(self, stop: Stop) -> View:
        variables = stop.variables(stop.frames[stop.selected])
        return Table(
            (), [[name, value_text(self._shell.namespace, value, limit=100)] for name, value in variables.items()]
        )


def _value(stop: Stop, frame: Frame, code: str) -> Value:
    value = stop.evaluate(frame, code)
    return 0 if value is None else value


def _listing(frame: Frame, context: int | None) -> View:
    program, line = frame.site.routine.program, line_of(frame.site)
    numbered = [*enumerate(text_of(program).split("\n"), first_line(program))]
    shown = [(number, text) for number, text in numbered if context is None or abs(number - line) <= context]
    margins = [Span("→" if number == line else " ", "warning") for number, _ in shown]
    return Listing("\n".join([text for _, text in shown]), shown[0][0], margins) if shown else Lines([])
