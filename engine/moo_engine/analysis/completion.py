"""The second step of completion: finding the things that fit. No MOO code is run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from moo_engine.analysis.cursor_context import CursorContext, Kind
from moo_engine.analysis.help import signature
from moo_engine.analysis.hover import parameters_of
from moo_engine.analysis.static_values import Known, Scope, Sketch
from moo_engine.db.objects import ARGUMENT_SPECIFIERS, EXECUTE, Object, Verb, full_names
from moo_engine.db.prepositions import NO_PREPOSITION, PREPOSITIONS
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.syntax.rules import KEYWORDS
from moo_engine.values.literals import quote
from moo_engine.values.types import Extension, Obj
from moo_engine.views.data import visible
from moo_engine.views.values import short_literal
from moo_engine.views.verbs import METHOD, specifiers_of, specifiers_text
from moo_engine.world.command_parser import names_of, within_reach

MOST_ITEMS = 1000
_MOST_THINGS = 200  # In a crowded room.
_DETAIL_WIDTH = 48
_PHRASES = [phrase for group in PREPOSITIONS for phrase in group.split("/")]


class Item(NamedTuple):
    """`kind` is variable, function, keyword, constant, property, verb, magic, option, argument, command or object."""

    text: str
    kind: str
    detail: str = ""


class Completions(NamedTuple):
    """Each item could replace `text[start:end]`."""

    start: int
    end: int
    items: list[Item]


def complete(context: CursorContext, cursor: int, find: Callable[[CursorContext], Iterable[Item]]) -> Completions:
    """`find` is `items_for`, or a language's own."""
    starts = [0]
    if context.kind == "thing":  # A name may be several words, and may follow others.
        starts += [space.end() for space in re.finditer(" +", context.typed)][-8:]
    for typed in [context.typed[start:] for start in starts]:
        if items := _best(find(context._replace(typed=typed)), typed):
            return Completions(cursor - len(typed), cursor, items)
    return Completions(cursor, cursor, [])


def items_for(context: CursorContext) -> Iterable[Item]:
    return _FINDERS[context.kind](context)


def _best(found: Iterable[Item], typed: str) -> list[Item]:
    """The first of each name that fits."""
    items: dict[str, Item] = {}
    for item in found:
        if _fits(item, typed) and item.text.isprintable() and item.text.lower() not in items:
            items[item.text.lower()] = item._replace(detail=visible(item.detail))
            if len(items) == MOST_ITEMS:
                break
    return list(items.values())


def _fits(item: Item, typed: str) -> bool:
    text = item.text.lower()
    if item.kind == "magic" and not typed.startswith("%%"):  # `%ve` finds `%%verb`.
        text = text.replace("%%", "%")
    return text.removeprefix('("').startswith(typed.lower())


def _starting(names: Iterable[str], typed: str) -> list[str]:
    """Details are worked out only for these."""
    key = typed.lower()
    return sorted([name for name in names if name.lower().startswith(key)], key=_order)[:MOST_ITEMS]


def _order(name: str) -> tuple[bool, str]:
    """Names such as `_tolist` are private by custom, and go last."""
    return not name[:1].isalpha(), name.lower()


def _describe(scope: Scope, known: Known) -> str:
    if known is None or isinstance(known, Sketch):
        return ""
    return scope.namespace.label(known) if type(known) is Obj else short_literal(known, _DETAIL_WIDTH)


# Code


def _variables(context: CursorContext) -> Iterator[Item]:
    scope = context.scope
    for name in _starting(scope.variables(), context.typed):
        known = scope.look_up(name)
        if context.kind != "object" or scope.record(known):
            yield Item(name, "variable", _describe(scope, known))


def _objects(context: CursorContext) -> Iterator[Item]:
    yield from _variables(context)
    if not context.typed:
        for item in _system(context):
            if context.scope.record(context.scope.look_up(f"${item.text}")):
                yield item._replace(text=f"${item.text}")


def _names(context: CursorContext) -> Iterator[Item]:
    dialect = context.namespace.dialect
    yield from _variables(context)
    if context.kind == "start":
        yield from [Item(f"{name}> ", "command", f"type as {name}") for name in context.namespace.players()]
    yield from [Item(word, "keyword") for word in sorted(KEYWORDS)]
    for name in _starting(dialect.builtins, context.typed):
        yield Item(name, "function", signature(dialect.builtins[name]))
    yield from [Item(name, "constant", error.message) for name, error in dialect.syntax.errors.items()]
    yield from [Item(name, "constant", short_literal(value)) for name, value in dialect.syntax.constants.items()]


def _system(context: CursorContext) -> Iterator[Item]:
    scope = context.scope
    for name in filter(context.namespace.syntax.is_name, _starting(scope.system_names(), context.typed)):
        yield Item(name, "property", _describe(scope, scope.look_up(f"${name}")))
    if context.typed and not context.magic:
        yield from [item for item in _verbs(context._replace(kind="call")) if item.text.isidentifier()]


def _member(context: CursorContext, name: str) -> str:
    """As code must write it after a dot or a colon."""
    return name if not context.code or context.namespace.syntax.is_name(name) else f"({quote(name)})"


def _members(context: CursorContext) -> tuple[Object | None, str]:
    """The owner's record, and the prefix that its members' names have there."""
    if isinstance(context.owner, Extension) and (members := context.owner.members()):
        return context.namespace.db.objects.get(members[0]), members[1]
    if context.is_any_object:
        return _root(context.scope), ""
    return context.scope.record(context.owner), ""


def _root(scope: Scope) -> Object | None:
    """What every object inherits from, by custom."""
    record = scope.record(scope.look_up("$root_class")) or scope.record(scope.namespace.player)
    return scope.namespace.db.lineage(record)[-1] if record else None


def _properties(context: CursorContext) -> Iterator[Item]:
    scope, owner = context.scope, context.owner
    groups: list[Iterable[str]] = [owner.properties] if isinstance(owner, Sketch) else []
    record, prefix = _members(context)
    if record and prefix:
        groups.append([name[len(prefix) :] for name in _starting(context.namespace.db.property_names(record), prefix)])
    elif record:
        groups += [
            record.defined,
            [*context.namespace.db.property_names(record), *context.namespace.dialect.properties],
        ]
    for name in [name for group in groups for name in _starting(group, context.typed)]:
        detail = "of every object" if context.is_any_object else _describe(scope, scope.property_of(owner, name))
        yield Item(_member(context, name), "property", detail)


def _spellings(context: CursorContext, record: Object | None, typed: str) -> Iterator[tuple[str, Verb]]:
    """Its verbs by each of their full names, its own first."""
    for ancestor in context.namespace.db.lineage(record) if record else ():
        named = [(name, verb) for verb in ancestor.verbs for name in full_names(verb.names)]
        yield from sorted(
            [each for each in named if each[0].lower().startswith(typed.lower())], key=lambda x: _order(x[0])
        )


def _verbs(context: CursorContext) -> Iterator[Item]:
    if isinstance(context.owner, Sketch):
        yield from [Item(_member(context, name), "verb", how) for name, how in context.owner.verbs.items()]
    record, prefix = _members(context)
    for name, verb in _spellings(context, record, prefix + context.typed):
        if context.kind == "verb" or verb.perms & EXECUTE:
            specifiers = specifiers_of(verb)
            how = f"({parameters_of(verb, 30)})" if specifiers == METHOD else specifiers_text(specifiers)
            yield Item(_member(context, name[len(prefix) :]), "verb", f"{how}, on {verb.definer}")


def _declarations(context: CursorContext) -> Iterator[Item]:
    attributes = [f"{name}:" for name in ("name", "owner", "location", *FLAG_ATTRIBUTES)]
    yield from [Item(word, "keyword") for word in ("property", "override", "verb", *attributes)]


def _specifiers(context: CursorContext) -> Iterator[Item]:
    yield from [Item(word, "keyword") for word in (*ARGUMENT_SPECIFIERS, *_PHRASES)]


# Magics


def _magics(context: CursorContext) -> Iterator[Item]:
    for _, magic in sorted(context.namespace.magics().items()):
        yield Item(magic.title, "magic", re.split(r"[.:]\s|\.$|\n", magic.help)[0])


def _options(context: CursorContext) -> Iterator[Item]:
    yield from [Item(flag, "option") for flag in (context.magic.options if context.magic else ())]


# Players' commands


def _reach(context: CursorContext) -> list[Obj]:
    player = context.scope.record(context.owner)
    return within_reach(context.namespace.db, player.id)[:_MOST_THINGS] if player else []


def _commands(context: CursorContext) -> Iterator[Item]:
    namespace, scope = context.namespace, context.scope
    room = scope.property_of(context.owner, "location")
    exits, features = scope.property_of(room, "exits"), scope.property_of(context.owner, "features")
    for way in filter(None, map(scope.record, exits[:_MOST_THINGS] if type(exits) is list else ())):
        yield Item(way.name, "command", f"go to {_describe(scope, scope.property_of(way.id, 'dest'))}")
    near = [context.owner, room, *(features[:_MOST_THINGS] if type(features) is list else ())]
    for place, known in enumerate([*near, *_reach(context)]):
        for name, verb in _spellings(context, scope.record(known), context.typed):
            specifiers = specifiers_of(verb)
            # Without a preposition, no command has an indirect object. A thing answers only when it is named.
            can_match = specifiers != METHOD and not (verb.preposition == NO_PREPOSITION and verb.iobj == "this")
            if can_match and (place < len(near) or "this" in (verb.dobj, verb.iobj)):
                yield Item(name, "command", f"{specifiers_text(specifiers)}, on {namespace.label(verb.definer)}")


def _things(context: CursorContext) -> Iterator[Item]:
    namespace, reach = context.namespace, _reach(context)
    for number in reach:
        names = names_of(namespace.db, number)
        yield from [Item(name, "object", namespace.label(number)) for name in (names if context.typed else names[:1])]
    yield Item("me", "object", _describe(context.scope, context.owner))
    yield Item("here", "object", _describe(context.scope, context.scope.property_of(context.owner, "location")))
    if context.typed:
        yield from [Item(name, "object", "a connected player") for name in namespace.players()]
        if len(context.code.split()) > 2:
            yield from [Item(phrase, "keyword") for phrase in _PHRASES]


_FINDERS: dict[Kind, Callable[[CursorContext], Iterable[Item]]] = {
    "nothing": lambda context: (),
    "name": _names,
    "start": _names,
    "object": _objects,
    "system": _system,
    "property": _properties,
    "call": _verbs,
    "verb": _verbs,
    "declaration": _declarations,
    "specifier": _specifiers,
    "magic": _magics,
    "option": _options,
    "argument": lambda context: (),  # Only a shell can ask a magic.
    "command": _commands,
    "thing": _things,
}
