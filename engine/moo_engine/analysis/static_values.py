"""What an expression would give, as far as that can be told without running any code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from moo_engine.db.objects import Object
from moo_engine.syntax import nodes as n
from moo_engine.syntax.parser import parse
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES, Syntax
from moo_engine.syntax.scan import BRACKETS, CLOSING_BRACKETS, Token, solid_tokens
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.views.namespace import Namespace

_LONGEST = 300  # Characters of an expression that are worth parsing at each key.


class Sketch(NamedTuple):
    """An object as it will be once the cell has run: like another, with some members of its own."""

    like: Obj | None
    properties: Sequence[str] = ()
    verbs: Mapping[str, str] = {}  # Argument specifiers, by name.


Known: TypeAlias = Value | Sketch | None


def opener_of(tokens: Sequence[Token], end: int) -> int:
    """The place of the innermost bracket that is open just before `end`, or -1."""
    depth = 0
    for place in range(end - 1, -1, -1):
        text = tokens[place].text
        depth += (text in CLOSING_BRACKETS) - (text in BRACKETS)
        if depth < 0:
            return place
        if text == ";":
            break
    return -1


class Scope:
    """The variables at some place in a cell. `names` holds those that the text above it sets."""

    def __init__(self, namespace: Namespace, outer: Scope | None = None) -> None:
        self.namespace, self.outer = namespace, outer
        self.names: dict[str, Known] = {}  # In lower case; `$name` too.

    def for_verb(self, this: Known, specifiers: str = "") -> Scope:
        """A verb sees none of the cell's variables."""
        scope, words = Scope(self.namespace, self), specifiers.lower().split() or [""]
        scope.names = {name: known for name, known in self.names.items() if name[0] == "$"}
        scope.names |= dict.fromkeys([*CALL_VARIABLES, *COMMAND_VARIABLES])
        scope.names |= {"this": this, "player": self.player(self.namespace.current)}
        scope.names |= {name: this for name, word in (("dobj", words[0]), ("iobj", words[-1])) if word == "this"}
        return scope

    def player(self, name: str | None) -> Known:
        """The player who is connected by that name, or will be."""
        if not name:
            return self.namespace.player
        if connection := self.namespace.simulation.connection(name):
            return connection.player
        return self.look_up(name)

    def variables(self) -> list[str]:
        lasting = () if self.outer else (*self.namespace.variables, "me", "here", "player")
        return [name for name in dict.fromkeys([*self.names, *lasting]) if name[0] != "$"]

    def look_up(self, name: str) -> Known:
        if (key := name.lower()) in self.names:
            return self.names[key]
        return self.namespace.resolve(name) if name[0] == "$" or not self.outer else None

    def record(self, known: Known) -> Object | None:
        number = known.like if isinstance(known, Sketch) else known
        return self.namespace.db.objects.get(number) if type(number) is Obj else None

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
                if is_whole or place < last_end:
                    self.names[name] = self.value_of(_expression_at(tokens, place + 2))
            elif before == "for":
                items = self.value_of(_expression_at(tokens, place + 3))
                self.names[name] = items[0] if type(items) is list and items else None
            elif before in ("except", "fork") or (before == "," and texts[place - 3] == "for"):
                self.names[name] = None

    def value_of(self, text: str) -> Known:
        node = _parsed(text, self.namespace.syntax) if len(text) <= _LONGEST else None
        return self._value(node) if node else None

    def value_before(self, tokens: Sequence[Token], end: int) -> Known:
        """The value of the chain of names, members and indexes that stops at `end`."""
        start = end
        while start > 0:
            is_bracket = tokens[start - 1].text in CLOSING_BRACKETS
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
        return self.value_of(" ".join([token.text for token in tokens[start:end]])) if start >= 0 else None

    def property_of(self, known: Known, name: str) -> Known:
        if (record := self.record(known)) is None:
            return None
        if isinstance(known, Sketch) and name.lower() == "location" and record.location.number < 0:
            return Sketch(self._number(self.look_up("$room")))
        if builtin := self.namespace.dialect.properties.get(name.lower()):
            return builtin.read(self.namespace.db, record)
        return self.namespace.db.value(record.id, name.lower())

    def _number(self, known: Known) -> Obj | None:
        record = self.record(known)
        return record.id if record else None

    def _value(self, node: n.Node) -> Known:
        match node:
            case n.Literal():
                return node.value
            case n.Variable():
                return self.look_up(node.name)
            case n.Property(target=n.Literal(value=owner), name=n.Literal(value=str() as name)) if owner is SYSTEM:
                return self.look_up(f"${name}")
            case n.Property() if type(key := self._value(node.name)) is str:
                return self.property_of(self._value(node.target), key)
            case n.Index() if type(items := self._value(node.sequence)) is list and items:
                index = len(items) if isinstance(node.index, n.Bound) else self._value(node.index)
                return items[index - 1] if type(index) is int and 0 < index <= len(items) else None
            case n.ListOf(items=[first, *_]):
                return [self._value(first)]  # Enough for a loop over it.
            case n.Catch():
                return self._value(node.body)
            case n.Call(arguments=[parent, *_]) if node.name.lower() == "create":
                return Sketch(self._number(self._value(parent)))
        return None

    def system_names(self) -> list[str]:
        return [*[name[1:] for name in self.names if name[0] == "$"], *self.namespace.db.system_names()]


def _expression_at(tokens: Sequence[Token], start: int) -> str:
    """The text from `start` to the end of its statement or of the brackets around it."""
    texts, depth = list[str](), 0
    for _, text, _ in tokens[start : start + _LONGEST]:
        depth += (text in BRACKETS) - (text in CLOSING_BRACKETS)
        if depth < 0 or text == ";":
            break
        texts.append(text)
    return " ".join(texts)


@lru_cache(maxsize=4096)
def _parsed(text: str, syntax: Syntax) -> n.Node | None:
    with suppress(CompileError):
        match parse(f"{text};", syntax, lenient=True).body:
            case [n.Evaluate(expression=expression)]:
                return expression
    return None
