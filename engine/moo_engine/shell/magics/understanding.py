"""Magics that show why code does what it does: explain, trace, profile and debug."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated

from moo_engine.shell.arguments import Integer, Raw, complete_verbs
from moo_engine.shell.errors import CellError, ShellError
from moo_engine.shell.magic import Argument, Body, magic
from moo_engine.shell.views import View
from moo_engine.syntax.line_forms import NAMED_LINE

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell
    from moo_engine.vm.observed.probe import Observer, Probe


def _places(shell: Shell, text: str) -> Iterable[str]:
    return [*complete_verbs(shell, text), "clear"]


Place = Annotated[str, Argument("OBJ:VERB[:LINE] [if EXPR]", lambda shell, text: text, _places, greedy=True)]


@magic("understanding")
def explain(shell: Shell, command: Raw) -> View:
    """Show how a command is parsed, and why each verb is or is not chosen for it. Nothing is run.

    %explain put ball in box
    %explain alice> take lamp
    """
    from moo_engine.shell import explain

    session, who = shell.session, shell.session.current
    if named := NAMED_LINE.fullmatch(command):
        player, command = session.connection(named[1]).player, named[2] or ""
    else:
        connection = session.simulation.connection(who) if who else None
        player, command = connection.player if connection else session.player, command.removeprefix(">")
    return explain.explain(session, player, command)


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
    from moo_engine.shell.tracing import Tracer
    from moo_engine.vm.observed.probe import observe

    server, tracer = shell.session.server, Tracer(shell, _at_least_one("--depth", depth))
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
    from moo_engine.shell.profiling import Profiler

    most, profiler = _at_least_one("--top", top), Profiler(shell.session)
    return _observed(shell, body, profiler.probe, profiler, lambda: profiler.view(most))


@magic("understanding")
def break_(shell: Shell, place: Place = "") -> View:
    """Stop whenever a verb comes to a line, by default its first. With no argument, list the breakpoints.

        %break lamp:light
        %break lamp:light:3 if player == alice
        %break clear 1

    At the prompt that then opens, `h` lists the commands. `%break clear` clears them all.
    """
    from moo_engine.shell.debugger import debugger_of
    from moo_engine.shell.debugger_breakpoints import parse_breakpoint

    debugger = debugger_of(shell)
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
    from moo_engine.shell.debugger import debugger_of

    if code:
        return debugger_of(shell).step_through(code, shell.line)
    if shell.last_failure is None:
        raise ShellError("No task has failed yet.", "%debug CODE steps through some code, and %break stops in a verb.")
    debugger_of(shell).examine(shell.last_failure.error)
    return None
