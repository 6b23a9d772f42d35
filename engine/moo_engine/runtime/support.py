"""The names that compiled code can use. It has these and no others: not even Python's built-ins."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from moo_engine.compiler.optimize.cases import ready_ranges
from moo_engine.compiler.optimize.fusion import SLIPS, slip
from moo_engine.compiler.optimize.searches import Indexes
from moo_engine.db.database import Database
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import Onward, Suspend, VerbFrame
from moo_engine.runtime.stack import Command, Link, activations
from moo_engine.runtime.steps import Invoke
from moo_engine.runtime.walks import thaw
from moo_engine.syntax.rules import COMMAND_VARIABLES, Syntax
from moo_engine.values.equality import equal, position
from moo_engine.values.errors import E_MAXREC, MooError, Unwind
from moo_engine.values.literals import to_str
from moo_engine.values.types import NOTHING, TYPE_CODES, Err, Obj, Value, wrapping


def with_presets(frame: VerbFrame, syntax: Syntax) -> dict[str, Value]:
    """A frame's variables, and the preset ones that it lacks."""
    presets: dict[str, Value] = {name.lower(): value for name, value in syntax.constants.items()}
    presets.update(zip(COMMAND_VARIABLES, frame.command, strict=True))
    presets.update(this=frame.this, verb=frame.verb, caller=NOTHING, args=[])
    return presets | frame.variables


class Quiet:
    """Has each of `names` in a form that gives its error as its value, for verbs without the `d` bit."""

    def __init__(self, names: Mapping[str, Any], absorb: Callable[[MooError], Value]) -> None:
        self._names, self._absorb = names, absorb

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function, absorb = self._names[name], self._absorb

        def quietly(*operands: Any) -> Any:
            try:
                return function(*operands)
            except MooError as error:
                return absorb(error)

        setattr(self, name, quietly)
        return quietly


def absorb(error: MooError) -> Value:
    """Without the `d` bit a call's own error is its value, but one from inside the verb called goes on up."""
    if error.link is not None:
        raise error
    return error.code


def receive(outcome: Value | Unwind) -> Value:
    if isinstance(outcome, Unwind):
        raise outcome
    return outcome


def too_deep() -> MooError:
    return MooError(E_MAXREC, "because", "Verb calls are nested too deeply. Does a verb call itself without end?")


def runtime_names(db: Database, dialect: Dialect, operators: object, own: Mapping[str, Any]) -> dict[str, Any]:
    """`own` has the names that stand for the task and its parts."""

    def relay(own: Command, programmer: Obj, assigned: Command) -> Command:
        """The command variables that a callee gets. Only a wizard's verb can change its `player`."""
        if assigned[0] is own[0] or (type(assigned[0]) is Obj and db.is_wizard(programmer)):
            return assigned
        return (own[0], *assigned[1:])

    def relay_saved(frame: VerbFrame) -> Command:
        given = [frame.variables.get(name, own) for name, own in zip(COMMAND_VARIABLES, frame.command, strict=True)]
        return relay(frame.command, frame.programmer, tuple(given))

    def caught(error: MooError, up: Link) -> list[Value]:
        """The value of `except e`. Its traceback stops at the verb that catches it."""
        stack = activations(error.link)
        while up[0] is not None:
            stack.pop()
            up = up[0]
        return [error.code, *dialect.describe_error(error), [*map(dialect.traceback_entry, stack)]]

    plain: list[Any] = [
        *(type, abs, len, iter, next, range, locals, int, float, str, list, bool, Obj, Err, MooError, Unwind, Suspend),
        *(equal, to_str, thaw, absorb, receive, too_deep, relay, relay_saved, caught),
    ]
    names = {
        **own,
        **{member.__name__: member for member in plain},
        **{name: getattr(operators, name) for name in dir(operators) if name[0] != "_"},
        **{f"bf_{name}": builtin.function for name, builtin in dialect.builtins.items()},
        **{f"check_{name}": builtin.call for name, builtin in dialect.builtins.items()},
        **{f"ranges{first}": ready_ranges(first) for first in (0, 1, 2)},
        "Invoke": Invoke,
        "Onward": Onward,
        "Slip": SLIPS,
        "slip": slip,
        "position": position,
        "fit": wrapping(dialect.syntax.integer_bits),  # Anything but an integer slips.
        "Miss": (KeyError, TypeError),  # Not in a cache, or a list, which cannot be a key.
        "indexes": Indexes(),
        "missing": db.caches.missing.get,
        "defined": db.caches.defined.get,
        "objects": db.objects,
        "wizards": db.wizards,
        "codes": TYPE_CODES.get,
        "with_presets": lambda frame: with_presets(frame, dialect.syntax),
    }
    names["quietly"] = Quiet(names, lambda error: error.args[0])
    return names
