"""What fits at the cursor, where that differs from MOO. No code is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from moo_engine.analysis.completion import Item, items_for
from moo_engine.analysis.cursor_context import CursorContext
from moo_engine.db.objects import Object, full_names
from moo_engine.languages.cool.nodes import BUILT_IN_VARIABLES, KEYWORDS
from moo_engine.languages.cool.values import TYPE_NAMES, Remote, type_name
from moo_engine.languages.cool.workbench.namespace import CoolNamespace
from moo_engine.syntax.rules import KEYWORDS as MOO_KEYWORDS
from moo_engine.values.types import Obj

_OPEN_OBJECT = re.compile(r"(?is).*\bobject\s+[#\w]+(?!.*\bendobject\b)(?:\s+parents\s+([^;]*))?(.*)")
_DECLARED = re.compile(rf"(?i)\b(var|method|{'|'.join(TYPE_NAMES)})\s+(\w+(?:\s*,\s*\w+)*)")
_MOST_THINGS = 200


def cool_items(context: CursorContext) -> Iterator[Item]:
    namespace = cast(CoolNamespace, context.namespace)
    found = items_for(context)  # By MOO's rules.
    code = context.code.removesuffix(context.typed)[-20_000:]
    inherited, declared = _surroundings(namespace, context, code)
    if context.kind in ("command", "thing"):
        yield from _commands(namespace, context)
    elif context.kind in ("name", "start") and re.search(r"#\d+@$", code):
        yield from [Item(name, "constant", "a server") for name in namespace.server.links.servers]
    elif context.kind in ("name", "start"):
        yield from [Item(name, "variable", kind) for kind, name in declared if kind != "method"]
        for record in inherited:
            yield from [
                Item(k, "property", type_name(v)) for k, v in namespace.server.objects.variables(record).items()
            ]
        yield from [Item(word, "variable") for word in BUILT_IN_VARIABLES]
        yield from [Item(word, "keyword") for word in (*sorted(KEYWORDS), *TYPE_NAMES)]
        yield from [item for item in found if not (item.kind == "keyword" and item.text in MOO_KEYWORDS)]
    elif context.kind == "call" and re.search(r"(?i)\bthis\s*[.:]$", code):
        yield from [Item(name, "verb") for kind, name in declared if kind == "method"]
        yield from _methods(inherited)
    elif remote := re.search(r"#([0-9]{1,9})@(\w+)\s*[.:]$", code):
        if (member := namespace.members().get(remote[2].lower())) and (
            far := member.db.objects.get(Obj(int(remote[1])))
        ):
            yield from _methods(member.server.objects.search_order(far))
    else:
        yield from found


def _surroundings(
    namespace: CoolNamespace, context: CursorContext, code: str
) -> tuple[list[Object], list[tuple[str, str]]]:
    """The objects that `this` inherits from, and the kind and name of all that the code declares."""
    scope, inside = context.scope, _OPEN_OBJECT.fullmatch(code)
    known = [scope.value_of(each) for each in (inside[1] or "#1").split(",")] if inside else [scope.look_up("this")]
    records = [each for record in filter(None, map(scope.record, known)) for each in namespace.db.lineage(record)]
    groups = _DECLARED.findall(inside[2] if inside else code)
    return records, [(kind.lower(), name.strip()) for kind, names in groups for name in names.split(",")]


def _methods(records: list[Object]) -> Iterator[Item]:
    for record in records:
        yield from [Item(method.names, "verb", f"on {record.id}") for method in record.verbs]


def _commands(namespace: CoolNamespace, context: CursorContext) -> Iterator[Item]:
    """By custom a command may be for the player, their `location`, or the `contents` or `exits` of either."""
    db = namespace.db
    places = [context.owner, db.value(context.owner, "location")]
    lists = [db.value(place, key) for place in places if not isinstance(place, Remote) for key in ("contents", "exits")]
    things = [each for items in lists if type(items) is list for each in items[:_MOST_THINGS]]
    if context.kind == "thing":
        yield from [Item(name, "object") for name in ("me", "here", *map(namespace.name_of, things)) if name]
        return
    for record in filter(None, map(namespace.server.objects.find, [*places, *things])):
        for ancestor in db.lineage(record):
            for names, _, method in namespace.server.objects.templates(ancestor):
                yield from [Item(name, "command", f"{ancestor.id}.{method}") for name in full_names(names)]
