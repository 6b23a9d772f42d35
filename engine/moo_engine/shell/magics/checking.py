"""Magics that check and test code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from moo_engine.shell.arguments import Integer, Phrase, Raw
from moo_engine.shell.errors import ShellError
from moo_engine.shell.magic import Body, magic
from moo_engine.shell.views import Notice, View

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell


@magic("understanding")
def assert_(shell: Shell, expr: Raw) -> None:
    """Say nothing if an expression is true, and otherwise fail, showing both sides of a comparison.

    %assert lamp.lit == 1
    """
    from moo_engine.shell.testing.assertion import Assertion

    Assertion(shell, expr).check()


@magic("understanding")
def test(shell: Shell, name: Phrase = "", *, ticks: Integer | None = None, body: Body) -> View:
    """Run code and typed lines, check what players see, and then take it all back.

        %%test the lamp lights
        alice> light lamp
          bob: alice lights the lamp.
        %assert lamp.lit
        %wait 60
          alice~ .*gutters out.*

    Each player named under a line must see just those lines. After `~` comes a regular expression
    for a whole line. `bob: <nothing>` says that bob sees nothing, and `bob: <any lines>` skips lines.
    An error in any task fails the test, unless its traceback is expected; so does an endless loop.
    """
    from moo_engine.shell.testing.trial import TICKS, run_test

    if ticks is not None and ticks < 1:
        raise ShellError("--ticks needs a number above 0.", takes_back=True)
    name = name or f"the test on line {body.line}"
    checks = run_test(shell, name, body, ticks or TICKS)
    return Notice(f"Passed: {name} ({checks or 'no'} check{'s' * (checks != 1)})", "added")
