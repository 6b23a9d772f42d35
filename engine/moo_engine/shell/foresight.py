"""What an expression would give, as far as that can be told without running any code."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from moo_engine.db.objects import Object
from moo_engine.shell.arguments import unquoted
from moo_engine.shell.session import Session
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES
from moo_engine.syntax.scan import BRACKETS, Token, scan
from moo_engine.values.types import SYSTEM, Obj, Value

_DEEPEST = 20  # Brackets within brackets that are followed.
_CLOSERS = frozenset(BRACKETS.values())


class Sketch(NamedTuple):
    """An object as it will be once the cell has run: like another, with some members of its own."""

    like: Obj | None
    properties: Sequence[str] = ()
    verbs: Mapping[str, str] = {}  # Argument specifiers, by name.


Known: TypeAlias = Value | Sketch | None


def solid_tokens(code: str) -> list[Token]:
    return [token for token in scan(code) if token.kind not in ("space", "comment")]


def opener_of(tokens: Sequence[Token], end: int) -> int:
    """The place of the innermost bracket that is open just before `end`, or -1."""
    depth = 0
    for place in range(end - 1, -1, -1):
        text = tokens[place].text
        depth += (text in _CLOSERS) - (text in BRACKETS)
        if depth < 0:
            return place
        if text == ";":
            break
    return -1


class Scope:
    """The variables at some place in a cell. `names` holds those that the text above it sets."""

    def __init__(self, session: Session, outer: Scope | None = None) -> None:
        self.session, self.outer = session, outer
        self.names: dict[str, Known] = {}  # In lower case; `$name` too.

    def for_verb(self, this: Known, specifiers: str = "") -> Scope:
        """A verb sees none of the cell's variables."""
        scope, words = Scope(self.session, self), specifiers.lower().split() or [""]
        scope.names = {name: known for name, known in self.names.items() if name[0] == "$"}
        scope.names |= dict.fromkeys([*CALL_VARIABLES, *COMMAND_VARIABLES])
        scope.names |= {"this": this, "player": self.player(self.session.current)}
        scope.names |= {name: this for name, word in (("dobj", words[0]), ("iobj", words[-1])) if word == "this"}
        return scope

    def player(self, name: str | None) -> Known:
        """The player who is connected by that name, or will be."""
        if not name:
            return self.session.player
        if connection := self.session.simulation.connection(name):
            return connection.player
        return self.look_up(name)

    def variables(self) -> list[str]:
        lasting = () if self.outer else (*self.session.variables, "me", "here", "player")
        return [name for name in dict.fromkeys([*self.names, *lasting]) if name[0] != "$"]

    def look_up(self, name: str) -> Known:
        if (key := name.lower()) in self.names:
            return self.names[key]
        return self.session.resolve(name) if name[0] == "$" or not self.outer else None

    def record(self, known: Known) -> Object | None:
        number = known.like if isinstance(known, Sketch) else known
        return self.session.db.objects.get(number) if type(number) is Obj else None

    def learn(self, code: str, *, is_whole: bool = True) -> None:
        """Note the variables that `code` sets. Unless it is whole, its last assignment may not have happened yet."""
        tokens = solid_tokens(code)
        texts = [token.text.lower() for token in tokens] + ["", ""]
        last_end = max([place for place, text in enumerate(texts) if text in (";", ")")], default=0)
        for place, token in enumerate(tokens):
            before, name, after = texts[place - 1], texts[place], texts[place + 1]
            if name == "}" and after == "=":
                targets = tokens[opener_of(tokens, place) + 1 : place]
                self.names |= dict.fromkeys([each.text.lower() for each in targets if each.kind == "name"])
            elif token.kind != "name" or before in (".", ":", "$"):
                continue
            elif after == "=":
                known, end = self._chain(tokens, place + 2, 0)
                if is_whole or place < last_end:
                    self.names[name] = known if texts[end] in ("", ";", ")") else None
            elif before == "for":
                items = self._chain(tokens, place + 2, 0)[0]
                self.names[name] = items[0] if type(items) is list and items else None
            elif before in ("except", "fork") or (before == "," and texts[place - 3] == "for"):
                self.names[name] = None

    def value_of(self, text: str) -> Known:
        tokens = solid_tokens(text)
        known, end = self._chain(tokens, 0, 0)
        return known if end == len(tokens) else None

    def value_before(self, tokens: Sequence[Token], end: int) -> Known:
        """The value of the chain of names, members and indexes that stops at `end`."""
        start = end
        while start > 0:
            is_bracket = tokens[start - 1].text in _CLOSERS
            start = opener_of(tokens, start - 1) if is_bracket else start - 1
            if start <= 0:
                break
            before = tokens[start - 1]
            if before.text in (".", ":"):
                start -= 1
            elif before.text == "$":
                start -= 1
                break
            elif not (tokens[start].text == "[" or (tokens[start].text == "(" and before.kind == "name")):
                break
        known, stop = self._chain(tokens[:end], start, 0) if start >= 0 else (None, end)
        return known if stop == end else None

    def property_of(self, known: Known, name: str) -> Known:
        if (record := self.record(known)) is None:
            return None
        if isinstance(known, Sketch) and name.lower() == "location" and record.location.number < 0:
            return Sketch(self._number(self.look_up("$room")))
        if builtin := self.session.server.dialect.properties.get(name.lower()):
            return builtin.read(self.session.db, record)
        return self.session.db.value(record.id, name.lower())

    def _number(self, known: Known) -> Obj | None:
        record = self.record(known)
        return record.id if record else None

    def _chain(self, tokens: Sequence[Token], place: int, depth: int) -> tuple[Known, int]:
        """The value of the chain that starts at `place`, and where it stops."""

        def text(at: int) -> str:
            return tokens[at].text if at < len(tokens) else ""

        def inside(at: int) -> tuple[Known, int]:
            """The first item in the brackets that open at `at`, and the place after they close."""
            known, stop = self._chain(tokens, at + 1, depth + 1)
            end, level = stop, 1
            while level and text(end) not in ("", ";"):
                level += (text(end) in BRACKETS) - (text(end) in _CLOSERS)
                end += 1
            return known if text(stop) in (*_CLOSERS, ",") or text(at) == "`" else None, end

        if place >= len(tokens) or depth > _DEEPEST:
            return None, place
        known: Known
        kind, first, _ = tokens[place]
        if first == "$" and text(place + 1).isidentifier():
            known, place = self.look_up("$" + text(place + 1)), place + 2
        elif first in ("(", "`", "{"):
            known, place = inside(place)
            known = [known] if first == "{" else known
        elif kind == "name" and text(place + 1) == "(":
            known, place = inside(place + 1)
            known = Sketch(self._number(known)) if first.lower() == "create" else None
        elif kind in ("name", "object", "number", "string"):
            known, place = self.look_up(first) if kind == "name" else _literal(first), place + 1
        else:
            return None, place
        while True:
            if text(place) == "." and text(place + 1).isidentifier():
                known, place = self.property_of(known, text(place + 1)), place + 2
            elif text(place) == "." and text(place + 1) == "(":
                name, place = inside(place + 1)
                known = self.property_of(known, name) if type(name) is str else None
            elif text(place) == "[":
                is_last = (text(place + 1), text(place + 2)) == ("$", "]")
                index, place = inside(place)
                known = _item(known, index, is_last)
            elif text(place) == ":" and text(place + 2) == "(":
                known, place = None, inside(place + 2)[1]
            elif text(place) == "(" and text(place - 2) == "$":
                known, place = None, inside(place)[1]
            else:
                return known, place

    def system_names(self) -> list[str]:
        system = self.session.db.objects.get(SYSTEM)
        return [*[name[1:] for name in self.names if name[0] == "$"], *(system.defined if system else ())]


def _literal(text: str) -> Known:
    if number := re.fullmatch(r"(#?)(-?[0-9]{1,18})", text):
        return Obj(int(number[2])) if number[1] else int(number[2])
    return unquoted(text) if text[0] == '"' else None


def _item(items: Known, index: Known, is_last: bool) -> Known:
    if type(items) is not list or not items:
        return None
    if is_last:
        index = len(items)
    item: Known = items[index - 1] if type(index) is int and 0 < index <= len(items) else None
    return item
