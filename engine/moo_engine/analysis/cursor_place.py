"""Says what the cursor is in: code, an object's definition, a magic or a player's command."""

from __future__ import annotations

import re
from typing import NamedTuple

from moo_engine.analysis.static_values import Known, Scope, Sketch
from moo_engine.db.objects import full_names
from moo_engine.syntax import cells
from moo_engine.syntax.line_forms import PROGRAM_COMMAND, VERB_END, VERB_HEADER
from moo_engine.syntax.magics import words
from moo_engine.syntax.strings import unquoted
from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace
from moo_engine.world.command_parser import match_object

_MARK = "x"  # Stands for what is about to be typed, so that a last line is never blank, nor a bare `%`.
_PROPERTY = re.compile(r'^[ \t]*property\s+"?(\w+)', re.IGNORECASE | re.MULTILINE)
_MOST_PLAYERS = 500  # Searched for one whom the cell is about to connect.


class InCode(NamedTuple):
    scope: Scope
    text: str  # From the start of the code to the cursor, as in each of these.
    header_indent: str | None = None  # If it is a verb in an object's definition.
    is_input: bool = False  # A player is typing it, after `@program`.


class InDefinition(NamedTuple):
    scope: Scope
    text: str
    subject: Known


class InMagic(NamedTuple):
    scope: Scope
    text: str  # The whole line, with its percent signs.


class InCommand(NamedTuple):
    scope: Scope
    text: str
    player: Known


Place = InCode | InDefinition | InMagic | InCommand


def place_of(namespace: Namespace, text: str, cursor: int, is_playing: bool = False) -> Place:
    """With `is_playing`, the cell starts under `%play`."""
    reader = _Reader(namespace, is_playing, re.split(r"\n\s*\.[ \t\r]*(?:\n|$)", text[cursor:], maxsplit=1)[0])
    found: Place | str = text[:cursor] + _MARK
    while isinstance(found, str):
        found = reader.read(found)
    return found._replace(text=found.text.removesuffix(_MARK))


class _Reader:
    """Goes through the pieces above the cursor, noting what each would bind."""

    def __init__(self, namespace: Namespace, is_playing: bool, below: str) -> None:
        self._namespace, self._below = namespace, below
        self._scope = Scope(self._namespace)
        self._players = {name.lower() for name in self._namespace.players()}
        self._current = self._namespace.current
        self._playing = is_playing
        self._draft: InCode | None = None

    def read(self, text: str) -> Place | str:
        """The place at the end of `text`; or the body that it ends in, if that is a cell of its own."""
        splitter = cells.Splitter(
            text, lambda name: name.lower() in self._players, self._typist, self._namespace.presentation.nesting
        )
        found: Place | str = InCode(self._scope, _MARK)
        for piece in splitter:
            match piece:
                case cells.Typed():
                    found = self._typed(piece)
                case cells.MagicCall():
                    found = self._magic(piece, splitter.is_done)
                case cells.Code():
                    found = InCode(self._scope, piece.text)
                    if not splitter.is_done:
                        self._scope.learn(piece.text)
        return found

    def _typist(self) -> str | None:
        return (self._current or "") if self._playing or self._draft else None

    def _typed(self, piece: cells.Typed) -> Place:
        if draft := self._draft:
            draft = draft._replace(text=f"{draft.text}\n{piece.text}")
            self._draft = None if piece.text.strip() == "." else draft
            return draft
        player = self._scope.player(piece.who or self._current)
        if command := PROGRAM_COMMAND.fullmatch(piece.text):
            this = self._scope.look_up(command[1]) if command[1][0] == "$" else None
            if this is None and type(player) is Obj:
                this = match_object(self._namespace.db, player, command[1])
            self._draft = InCode(self._scope.for_verb(this), "", is_input=True)
        elif piece.text.startswith(";"):
            scope = self._scope.for_verb(None)
            scope.names |= {"player": player, "me": player, "here": scope.property_of(player, "location")}
            return InCode(scope, piece.text.lstrip(";"))
        return InCommand(self._scope, piece.text, player)

    def _magic(self, call: cells.MagicCall, is_last: bool) -> Place | str:
        scope, given = self._scope, [word.text for word in words(call.arguments)]
        if not call.body:
            if not is_last:
                self._note(call.name, given)
            return InMagic(scope, cells.text_of(call).rstrip())
        if call.name == "verb" and given:
            target, _, names = given[0].rpartition(":")
            this, specifiers = scope.value_of(target), " ".join(given[1:])
            verbs = dict.fromkeys(full_names(unquoted(names)), specifiers or "this none this")
            if target.lstrip("$").isidentifier() and (record := scope.record(this)) and call.is_closed:
                sketch = this if isinstance(this, Sketch) else Sketch(record.id)
                scope.names[target.lower()] = sketch._replace(verbs={**sketch.verbs, **verbs})
            return InCode(scope.for_verb(this, specifiers), call.body)
        if call.name == "object" and given:
            return self._object(given, call.body, "" if call.is_closed else self._below)
        return call.body

    def _note(self, magic: str, names: list[str]) -> None:
        if magic == "play":
            self._playing = bool(names) or not self._playing
        if magic in ("connect", "as", "play"):
            for name in [unquoted(name.rstrip(",")).lower() for name in names]:
                self._current = self._current if magic == "connect" and self._current else name
                if name and name not in self._players:
                    self._players.add(name)
                    self._scope.names[name] = self._newcomer(name)

    def _newcomer(self, name: str) -> Known:
        namespace, scope = self._namespace, self._scope
        for player in namespace.db.players[:_MOST_PLAYERS]:
            if namespace.name_of(player).lower() == name:
                return player
        record = scope.record(scope.look_up("$prog")) or scope.record(namespace.player)
        return Sketch(record.id if record else None)

    def _object(self, given: list[str], body: str, below: str) -> Place:
        scope, whole = self._scope, body + below
        like = scope.record(scope.look_up(given[0])) or scope.record(scope.value_of("".join(given[1:2])))
        headers = filter(None, map(VERB_HEADER.fullmatch, whole.splitlines()))
        verbs = {name: each[3] for each in headers for name in full_names(unquoted(each[2]))}
        this = scope.names[given[0].lower()] = Sketch(like.id if like else None, _PROPERTY.findall(whole), verbs)
        lines, header, start = body.split("\n"), None, 0
        for place, line in enumerate(lines[:-1], 1):
            if (opened := VERB_HEADER.fullmatch(line)) or VERB_END.fullmatch(line):
                header, start = opened, place
        rest = "\n".join(lines[start:])
        if header:
            return InCode(scope.for_verb(this, header[3]), rest, header[1])
        return InDefinition(scope, "\n".join(lines[max(0, start - 1) :]), this)
