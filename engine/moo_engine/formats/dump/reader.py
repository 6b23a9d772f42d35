"""The lines, numbers and values of a text dump."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from moo_engine.formats.files import FormatError, excerpt
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Obj, Value, wrap

CLEAR, UNBOUND = "5", "6"

_TWO_LINES = re.compile(r"(.*)\n(?:(.*)\n)?").finditer
_SHORT = {str(length): length for length in range(100)}
_NUMBER = re.compile(r"-?[0-9]{1,20}").fullmatch
_MOST_REMEMBERED = 10_000  # Numbers or strings kept for reuse. Keeping all would add to the peak of memory.

Builder = Callable[[list[Any]], Value]


class _Objects(dict[str, Obj]):
    """Object numbers by their digits. `Obj()` is slow, and most numbers come up often."""

    def __init__(self, integer: Callable[[str], int]) -> None:
        self.integer = integer

    def __missing__(self, digits: str) -> Obj:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        number = self[digits] = Obj(self.integer(digits))
        return number


class Reader:
    """A place in a dump's text. A later format adds types through `scalars` and `collections`."""

    def __init__(self, path: Path, text: str, syntax: Syntax, version: int) -> None:
        self.path, self.text, self.syntax, self.version = path, text, syntax, version
        self.at = 0
        self.within = "the header"  # What is being read, for messages.
        self.exact: dict[int, Any] = {}  # By offset, the values that a line could only stand in for.
        self.wrapped = 0  # How many integers were too wide.
        self.objects = _Objects(self._integer)
        self._limit = 1 << (syntax.integer_bits - 1)
        self._strings: dict[str, str] = {}
        errors = {str(error.number): error for error in syntax.errors.values()}
        # By type code: what the next line is, and what makes a value of it.
        self.scalars: dict[str, tuple[str, Callable[[str], Value]]] = {
            "0": ("an integer", self._integer),
            "1": ("an object number", self.objects.__getitem__),
            "3": ("an error number", errors.__getitem__),
            "9": ("a floating-point number", _finite),
        }
        # By type code: how many values follow for each one counted, and what makes one value of them.
        self.collections: dict[str, tuple[int, Builder | None]] = {"4": (1, None)}

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        at = min(self.at if at is None else at, len(self.text) - 1)
        raise FormatError(self.path, cause, self.text.count("\n", 0, at) + 1)

    def expected(self, what: str, at: int | None = None) -> NoReturn:
        at = self.at if at is None else at
        if at >= len(self.text):
            self.fail(f"the file ends in the middle of {self.within}: it was cut short, or a count is wrong", at)
        found = excerpt(self.text[at : self.text.index("\n", at)])
        cut = "; the file was cut short" if self.text.index("\n", at) + 1 == len(self.text) else ""
        self.fail(f"expected {what} in {self.within}, but found {found}{cut}", at)

    def at_end(self) -> bool:
        return not self.text[self.at :].strip()

    def line(self) -> str:
        start = self.at
        if (end := self.text.find("\n", start)) < 0:
            self.expected("a line")
        self.at = end + 1
        return self.exact[start] if start in self.exact else self.text[start:end]

    def fields(self, pattern: str, what: str) -> tuple[str, ...]:
        """The groups of a line that matches `pattern`, in which `%d` is a number."""
        start = self.at
        found = re.fullmatch(pattern.replace("%d", "(-?[0-9]{1,20})"), self.line())
        return found.groups() if found else self.expected(what, start)

    def number(self, what: str) -> int:
        start = self.at
        return int(line) if _NUMBER(line := self.line()) else self.expected(what, start)

    def count(self, what: str, label: str = "") -> int:
        """A number of things to come, on a line that ends with `label`."""
        start = self.at
        if (line := self.line()) == "0" and not label:
            return 0
        if line.endswith(label) and _NUMBER(digits := line.removesuffix(label)) and digits[0] != "-":
            return int(digits)
        self.expected(f"the number of {what}", start)

    def object(self, what: str) -> Obj:
        start = self.at
        try:
            return self.objects[self.line()]
        except ValueError:
            self.expected(what, start)

    def program(self) -> str:
        """The lines up to one that holds a full stop."""
        start = self.at
        if (end := self.text.find("\n.\n", start - 1)) < 0:
            self.expected("a program", len(self.text))
        self.at = end + 3
        return self.text[start:end]

    def value(self, absent: str | None = None) -> Value | None:
        """A value of any depth, or None for the type code `absent`."""
        text, scalars, strings, exact = self.text, self.scalars, self._strings, self.exact
        outer: list[tuple[list[Any], int, Builder | None]] = []
        items: list[Any] = []
        left, build = 0, None  # How many more `items` needs, and what makes a value of them.
        if len(strings) > _MOST_REMEMBERED:
            strings.clear()
        value: Value
        for lines in _TWO_LINES(text, self.at):
            code, line = lines.groups()
            if code == "2" and line is not None:
                value = exact[at] if exact and (at := lines.start(2)) in exact else strings.setdefault(line, line)
            elif code == absent and not outer:
                self.at = lines.end(1) + 1
                return None
            elif line is None:
                break
            elif code in self.collections:
                if (length := _SHORT.get(line)) is None:
                    length = (
                        int(line) if _NUMBER(line) and line[0] != "-" else self.expected("a length", lines.start(2))
                    )
                width, maker = self.collections[code]
                if length:
                    outer.append((items, left, build))
                    items, left, build = [], length * width, maker
                    continue
                value = maker([]) if maker else []
            elif code in scalars:
                try:
                    value = scalars[code][1](line)
                except (ValueError, KeyError):
                    self.expected(scalars[code][0], lines.start(2))
            else:
                self.expected("a value's type", lines.start())
            while left == 1:
                items.append(value)
                value = build(items) if build else items
                items, left, build = outer.pop()
            if not left:
                self.at = lines.end()
                return value
            items.append(value)
            left -= 1
        self.expected("a value", len(text))

    def _integer(self, digits: str) -> int:
        if -self._limit <= (number := int(digits)) < self._limit:
            return number
        self.wrapped += 1
        return wrap(number, self.syntax.integer_bits)


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(digits)
    return number
