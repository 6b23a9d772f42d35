"""Magics that show why code does what it does: explain, trace, profile and debug."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Annotated

from moo_engine.runtime.probe import Observer, Probe, observe
from moo_engine.shell.arguments import Integer, Raw, complete_verbs
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.syntax.line_forms import NAMED_LINE
from moo_engine.syntax.magics import Argument, Body
from moo_engine.tools import explain as explaining
from moo_engine.tools.debugger.breakpoints import parse_breakpoint
from moo_engine.tools.profile import Profiler
from moo_engine.tools.trace import Tracer
from moo_engine.views.data import View
from moo_engine.views.errors import CellError, ShellError


def _places(shell: Shell, text: str) -> Iterable[str]:
    return [*complete_verbs(shell, text), "clear"]


Place = Annotated[str, Argument("OBJ:VERB[:LINE] [if EXPR]", lambda shell, text: text, _places, greedy=True)]


@magic("understanding")
def explain(shell: Shell, command: Raw) -> View:
    """Show how a command is parsed, and why each verb is or is not chosen for it. Nothing is run.

    %explain put ball in box
    %explain alice> take lamp
    """

    namespace, who = shell.namespace, shell.namespace.current
    if named := NAMED_LINE.fullmatch(command):
        player, command = namespace.connection(named[1]).player, named[2] or ""
    else:
        connection = namespace.simulation.connection(who) if who else None
        player, command = connection.player if connection else namespace.player, command.removeprefix(">")
    return explaining.explain(namespace, player, command)


def _observed(shell: Shell, body: Body, probe: Probe, observer: Observer, report: Callable[[], View]) -> View | None:
    """Run a body, and show the report even if it fails."""
    try:
        value = shell.run_text(body.text, body.line)
    except CellError as error:
        if not error.takes_back:
            shell.show(report())
        raise
    finally:
        probe.remove(observer)
    shell.show(report())
    return value


def _at_least_one(option: str, number: int) -> int:
    if number < 1:
        raise ShellError(f"{option} must be at least 1.", takes_back=True)
    return number


@magic("understanding")
def trace(shell: Shell, *, depth: Integer = 1_000_000, body: Body) -> View | None:
    """Run a cell and show its tree of calls: arguments, results, permissions, property writes and errors.

        %%trace --depth 2
        alice> take lamp
        %wait 60

    Caught errors are shown too, and so are the forks and other players' tasks that run meanwhile.
    """

    server, tracer = shell.namespace.server, Tracer(shell, _at_least_one("--depth", depth))
    server.watchers.append(tracer.watch)
    try:
        return _observed(shell, body, observe(server.task, tracer), tracer, tracer.view)
    finally:
        server.watchers.remove(tracer.watch)


@magic("understanding")
def profile(shell: Shell, *, top: Integer = 10, body: Body) -> View | None:
    """Run a cell and show its ticks and time: by task against the world's limit, by verb, and by line.

        %%profile
        alice> look

    The ticks are exact. The times include the cost of measuring, so compare them only with each other.
    """

    most, profiler = _at_least_one("--top", top), Profiler(shell.namespace)
    return _observed(shell, body, profiler.probe, profiler, lambda: profiler.view(most))


@magic("understanding")
def break_(shell: Shell, place: Place = "") -> View:
    """Stop whenever a verb comes to a line, by default its first. With no argument, list the breakpoints.

        %break lamp:light
        %break lamp:light:3 if player == alice
        %break clear 1

    At the prompt that then opens, `h` lists the commands. `%break clear` clears them all.
    """

    debugger = shell.debugging()
    match place.split():
        case []:
            return debugger.listing()
        case ["clear", *numbers]:
            return debugger.clear(numbers)
    return debugger.add(parse_breakpoint(shell, place, shell.evaluate))


@magic("understanding")
def debug(shell: Shell, code: Raw = "") -> View | None:
    """Look at the stack and variables of the last error, or step through some code or a command.

    %debug
    %debug lamp:describe()
    %debug alice> light lamp
    """

    if code:
        return shell.debugging().step_through(code, shell.line)
    if shell.conversation.last_failure is None:
        raise ShellError("No task has failed yet.", "%debug CODE steps through some code, and %break stops in a verb.")
    failure, scene = shell.conversation.last_failure, shell.conversation.scene
    if scene and scene[0] is failure:
        shell.debugging().revisit(failure.error, scene[1])
    else:
        shell.debugging().examine(failure.error)
    return None
