"""Runs a grammar's LALR tables. Lark's own loop takes twice as long, and importing it is a fifth of a short run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from moo_engine.syntax.tables import Tables

END, STRAY = "$END", "$STRAY"

Build = Callable[[list[Any]], Any]


class Token(str):
    """It has the attributes of lark's, so that COOL's parser can share builders."""

    __slots__ = ("end_pos", "start_pos", "type", "value")

    type: str
    value: str
    start_pos: int
    end_pos: int


def empty_token(terminal: str, position: int) -> Token:
    token = Token()
    token.type, token.value, token.start_pos, token.end_pos = terminal, "", position, position
    return token


class Grammar:
    """`builder` has a method for each rule, which makes its value from those of its parts."""

    def __init__(self, tables: Tables, builder: object) -> None:
        self.tables = tables
        self.rules = [
            (
                symbol,
                size,
                _shaped(parts, size, None if method[0] == "_" else getattr(builder, method)) if method else None,
            )
            for symbol, size, method, parts in tables.rules
        ]
        self._find = re.compile(tables.pattern).finditer

    def tokens(self, source: str) -> Iterator[Token]:
        words, ignored = self.tables.words, self.tables.ignored
        for found in self._find(source):
            if (group := found.lastgroup) not in ignored:
                token = Token(text := found[0])
                token.type, token.value = words.get(text.lower()) or group or STRAY, text
                token.start_pos, token.end_pos = found.span()
                yield token
        yield empty_token(END, len(source))


def _shaped(parts: list[tuple[int | None, bool]], size: int, build: Build | None) -> Build:
    """What gives `build` the values that it wants. With no `build`, they are left as a list to be spliced."""
    if build and parts == [(place, False) for place in range(size)]:
        return build
    grows = parts[:1] == [(0, True)]  # A repetition is extended in place.

    def shape(values: list[Any]) -> Any:
        wanted = values[0] if grows else []
        for place, is_spliced in rest:
            if place is None:
                wanted.append(None)
            elif is_spliced:
                wanted += values[place]
            else:
                wanted.append(values[place])
        return build(wanted) if build else wanted

    rest = parts[grows:]
    return shape


class Automaton:
    """One parse. `values` holds the tokens and built parts that it has taken, and in the end the whole."""

    def __init__(self, grammar: Grammar) -> None:
        self._rules, self._tables = grammar.rules, grammar.tables
        self._stack = [grammar.tables.first]
        self.values: list[Any] = []

    def feed(self, tokens: Iterable[Token]) -> Token | None:
        """Take tokens, and return the first that does not fit."""
        rules, states, last = self._rules, self._tables.states, self._tables.last
        stack, values = self._stack, self.values
        for token in tokens:
            terminal = token.type
            while (action := states[stack[-1]].get(terminal)) is not None and action < 0:
                symbol, size, build = rules[~action]
                if build is None:
                    stack[-1] = states[stack[-2]][symbol]
                    continue
                height = len(values) - size
                parts = values[height:]
                del values[height:], stack[height + 1 :]
                values.append(build(parts))
                stack.append(states[stack[-1]][symbol])
            if action is None:
                return None if terminal == END and stack[-1] == last else token
            stack.append(action)
            values.append(token)
        return None

    def expected(self) -> set[str]:
        """The terminals that could come next."""
        listed = {symbol for symbol in self._tables.states[self._stack[-1]] if symbol.isupper()}
        return set(filter(self._would_take, listed)) or listed

    def _would_take(self, terminal: str) -> bool:
        """A state may list a terminal that is refused once its rule has been ended."""
        states, stack = self._tables.states, self._stack.copy()
        while (action := states[stack[-1]].get(terminal)) is not None and action < 0:
            symbol, size, _ = self._rules[~action]
            del stack[len(stack) - size :]
            stack.append(states[stack[-1]][symbol])
        return action is not None or (terminal == END and stack[-1] == self._tables.last)
