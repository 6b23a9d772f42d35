"""The first step of completion and inspection: what kind of thing fits at the cursor."""

from __future__ import annotations

import re
from inspect import Parameter
from typing import Literal, NamedTuple

from moo_engine.analysis.cursor_place import InCode, InCommand, InDefinition, InMagic, Place
from moo_engine.analysis.static_values import Known, Scope
from moo_engine.syntax.magics import Magic, words
from moo_engine.syntax.scan import Token, scan, solid_tokens
from moo_engine.values.types import SYSTEM
from moo_engine.views.namespace import Namespace
from moo_engine.world.command_parser import match_object

Kind = Literal[
    "nothing",
    "name",  # A variable, built-in, keyword or constant.
    "start",  # Any of those, or a player to speak as.
    "object",  # A name that stands for one.
    "system",  # What follows `$`.
    "property",
    "call",  # A verb that code can call.
    "verb",
    "declaration",
    "specifier",
    "magic",
    "option",
    "argument",
    "command",
    "thing",  # Within a player's reach.
]

_CODE_LABELS = ("EXPR", "EXPRESSION", "CONDITION", "CODE")


class CursorContext(NamedTuple):
    kind: Kind
    typed: str  # As much of it as stands before the cursor.
    scope: Scope
    owner: Known = None  # The object that has the member, or the player who types.
    magic: Magic | None = None
    parameter: Parameter | None = None
    code: str = ""  # The code that leads up to it.
    is_any_object: bool = False  # The owner is not known, as `dobj` is not.

    @property
    def namespace(self) -> Namespace:
        return self.scope.namespace


def context_at(place: Place) -> CursorContext:
    match place:
        case InCode():
            place.scope.learn(place.text, is_whole=False)
            context = _in_code(place.scope, place.text)
            is_start = context.kind == "name" and not place.scope.outer and place.text.strip() == context.typed
            return context._replace(kind="start") if is_start else context
        case InDefinition():
            return _in_definition(place)
        case InMagic():
            return _in_magic(place)
    return _in_command(place)


def _in_code(scope: Scope, code: str) -> CursorContext:
    *_, last = scan(f" {code}x")  # The letter shows whether a string or comment is still open.
    nothing = CursorContext("nothing", "", scope, code=code)
    if last.kind != "name":
        return nothing
    typed = last.text[:-1]
    tokens = solid_tokens(code.removesuffix(typed))
    if tokens and tokens[-1].kind in ("number", "object") and tokens[-1].start + len(tokens[-1].text) == last.start - 1:
        return nothing
    context = nothing._replace(typed=typed)
    match tokens[-1].text if tokens else "":
        case "$":
            return context._replace(kind="system", owner=SYSTEM)
        case "." | ":" as mark:
            owner = scope.value_before(tokens, len(tokens) - 1)
            return context._replace(
                kind="property" if mark == "." and scope.namespace.presentation.call_mark != "." else "call",
                owner=owner,
                is_any_object=owner is None and _may_be_object(scope, tokens[-3:-1]),
            )
    return context._replace(kind="name")


def _may_be_object(scope: Scope, tokens: list[Token]) -> bool:
    """Whether code that ends with these, and whose value is not known, is worth completing: a slip is not."""
    if not scope.outer:  # In a cell, what is not known is seldom an object.
        return bool(tokens) and tokens[-1].text.lower() in ("dobj", "iobj", "caller")
    if not tokens or tokens[-1].kind != "name":
        return bool(tokens) and tokens[-1].text in (")", "]")
    before, name = tokens[0].text, tokens[-1].text.lower()
    if before in (".", "$"):
        return before == "." and name in ("location", "owner")
    return name in scope.names and name not in ("args", "verb") and not name.endswith("str")


def _in_definition(place: InDefinition) -> CursorContext:
    line = place.text.rpartition("\n")[2]
    context = _in_code(place.scope, line)
    lead = line.removesuffix(context.typed).strip().lower()
    if context.kind != "name":
        return context._replace(kind="object") if lead.endswith(":") else context
    if lead == "override":
        return context._replace(kind="property", owner=place.subject)
    if lead.startswith("verb") and lead.count("(") > lead.count(")"):
        return context._replace(kind="specifier")
    return context._replace(kind="declaration" if not lead else "object" if "=" in lead else "nothing")


def _in_magic(place: InMagic) -> CursorContext:
    scope, (title, space, arguments) = place.scope, place.text.partition(" ")
    if not space:
        return CursorContext("magic", title, scope)
    if (magic := scope.namespace.magics().get(title.lstrip("%"))) is None:
        return CursorContext("nothing", "", scope)
    *given, last = words(arguments + "x")
    context = CursorContext("argument", last.text[:-1], scope, magic=magic)
    options, count, parameter = magic.options, 0, None
    for word in given:  # `parameter` is an option that awaits its value.
        option = options.get(word.text)
        count += parameter is None and word.text.partition("=")[0] not in options
        parameter = option if option and option.annotation != "bool" else None
    flag, equals, value = context.typed.partition("=")
    if equals and flag in options:
        return context._replace(typed=value, parameter=options[flag])
    if parameter is None and (positional := magic.positional):
        final = positional[-1]
        if count < len(positional) or final.kind == final.VAR_POSITIONAL or magic.argument(final).greedy:
            parameter = positional[min(count, len(positional) - 1)]
    if parameter is None or (options and context.typed.startswith("-")):
        return context._replace(kind="option")
    label = magic.argument(parameter).label or parameter.name.upper()
    if label == "COMMAND":
        player = scope.player(scope.namespace.current)
        return _in_command(InCommand(scope, arguments.lstrip(), player))._replace(magic=magic)
    if label in _CODE_LABELS:
        return _in_code(scope, arguments)._replace(magic=magic)
    if label.startswith(("OBJ", "PARENT")):
        if verb := re.fullmatch(rf'(.+)[:{scope.namespace.presentation.call_mark}]([^\s"():]*)', context.typed):
            return context._replace(kind="verb", typed=verb[2], owner=scope.value_of(verb[1]))
        inner = _in_code(scope, context.typed)._replace(magic=magic)
        return inner._replace(kind="object") if inner.kind == "name" else inner
    return context._replace(parameter=parameter)


def _in_command(place: InCommand) -> CursorContext:
    scope, line = place.scope, place.text.lstrip()
    _, space, rest = line.partition(" ")
    if line[:1] in ('"', ":"):
        return CursorContext("nothing", "", scope)
    if not space:
        return CursorContext("command", line, scope, place.player, code=line)
    word = rest.rpartition(" ")[2]
    if member := re.fullmatch(r"(.+)([.:])([^.:]*)", word):
        owner = scope.value_of(member[1]) if word[0] in "$#" else _thing_named(place, member[1])
        return CursorContext("property" if member[2] == "." else "verb", member[3], scope, owner)
    if word.startswith("$"):
        return CursorContext("system", word[1:], scope, SYSTEM)
    return CursorContext("thing", rest.lstrip(), scope, place.player, code=line)


def _thing_named(place: InCommand, name: str) -> Known:
    player = place.scope.record(place.player)
    return match_object(place.scope.namespace.db, player.id, name) if player else None
