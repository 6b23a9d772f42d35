"""MOO's error values, and the exceptions that unwind a task."""

from __future__ import annotations

from typing import Any

from moo_engine.values.types import Err, Value

ERRORS = (
    E_NONE := Err(0, "E_NONE", "No error"),
    E_TYPE := Err(1, "E_TYPE", "Type mismatch"),
    E_DIV := Err(2, "E_DIV", "Division by zero"),
    E_PERM := Err(3, "E_PERM", "Permission denied"),
    E_PROPNF := Err(4, "E_PROPNF", "Property not found"),
    E_VERBNF := Err(5, "E_VERBNF", "Verb not found"),
    E_VARNF := Err(6, "E_VARNF", "Variable not found"),
    E_INVIND := Err(7, "E_INVIND", "Invalid indirection"),
    E_RECMOVE := Err(8, "E_RECMOVE", "Recursive move"),
    E_MAXREC := Err(9, "E_MAXREC", "Too many verb calls"),
    E_RANGE := Err(10, "E_RANGE", "Range error"),
    E_ARGS := Err(11, "E_ARGS", "Incorrect number of arguments"),
    E_NACC := Err(12, "E_NACC", "Move refused by destination"),
    E_INVARG := Err(13, "E_INVARG", "Invalid argument"),
    E_QUOTA := Err(14, "E_QUOTA", "Resource limit exceeded"),
    E_FLOAT := Err(15, "E_FLOAT", "Floating-point arithmetic error"),
)


class Unwind(Exception):
    """Ends verb calls. The first verb that it leaves records the whole stack in `link`."""

    link: Any = None


class MooError(Unwind):
    """A raised MOO error: `MooError(code)`, or `MooError(code, subject, *facts)`.

    The subject and its facts say why, for people; MOO code never sees them. They are:

        "operands", operator, *values           "property", object, name
        "index", sequence, index                "verb", object, name
        "range", sequence, start, end           "object", number (which is not valid)
        "variable", name                        "arguments", built-in, count
        "scatter", value, least, most or None   "argument", built-in, position, value
        "denied", "object" | "property" | "verb", object, name, owner, bit or ""
        "wizard", what only a wizard may do     "because", a sentence
    """

    # There is no __init__, which would triple the cost of raising one.
    custom_message: str | None = None
    value: Value = 0

    @property
    def code(self) -> Value:
        code: Value = self.args[0]
        return code

    @property
    def cause(self) -> tuple[Any, ...]:
        return self.args[1:]

    def saying(self, message: str, value: Value = 0) -> MooError:
        """Give it a message and value that MOO code can see, as `raise()` does."""
        self.custom_message, self.value = message, value
        return self


class Abort(Unwind):
    """Ends a task at once, past every `except` and `finally`.

    The reason is "ticks", "seconds", "killed" or "interrupted".
    """

    def __init__(self, reason: str, line: int = 0) -> None:
        self.reason, self.line = reason, line


class TooLarge(Exception):
    """A string being built passed the length that the caller allowed."""
