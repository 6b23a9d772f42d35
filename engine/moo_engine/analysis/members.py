"""An index of which objects in a world have which verbs and properties."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from moo_engine.db.objects import EXECUTE, Object, Verb, full_names
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.views.namespace import Namespace

_WRITE = re.compile(r"\.(\w++)\s*+(?:\[[^;=]*\]\s*+)?=(?!=)")


class ObjectSet(NamedTuple):
    """What an expression can stand for. Where that is not known, there is None in its place."""

    exact: frozenset[Obj] = frozenset()
    families: frozenset[Obj] = frozenset()  # These, or anything that inherits from them.

    def joined(self, other: ObjectSet) -> ObjectSet:
        return ObjectSet(self.exact | other.exact, self.families | other.families)


class MemberIndex:
    """Made for one state of a world: it remembers what it has looked up. A `key` is a name in lower case."""

    def __init__(self, namespace: Namespace, labels: Mapping[str, Value] | None = None) -> None:
        self.namespace, self.db = namespace, namespace.db
        self.labels = labels or {}  # A project's, in lower case. The verbs in its files write them in capitals.
        self.title: Callable[[Obj], str] = cache(namespace.expression_for)
        self.related: Callable[[ObjectSet], dict[Obj, Object]] = cache(self._related)
        self.named: Callable[[str], list[Verb]] = cache(self._named)
        self.verbs: Callable[[ObjectSet | None, str], list[Verb]] = cache(self._verbs)
        self.definers: Callable[[ObjectSet | None, str], list[Object]] = cache(self._definers)
        self.held: Callable[[ObjectSet, str], ObjectSet | None] = cache(self._held)

    def verb_title(self, verb: Verb) -> str:
        return f"{self.title(verb.definer)}:{(verb.names.split() or [''])[0]}"

    def descends(self, number: Obj, ancestor: Obj) -> bool:
        """An object counts as its own descendant."""
        return any(each.id is ancestor for each in self.db.lineage(self.db.objects[number]))

    @cached_property
    def players(self) -> ObjectSet | None:
        generic = self.db.value(SYSTEM, "player")
        if type(generic) is not Obj or generic not in self.db.objects:
            return ObjectSet(families=frozenset(self.db.players)) if self.db.players else None
        odd = [each for each in self.db.players if each in self.db.objects and not self.descends(each, generic)]
        return ObjectSet(families=frozenset([generic, *odd]))

    def _related(self, objects: ObjectSet) -> dict[Obj, Object]:
        """The objects, and all that any of them inherits from."""
        db = self.db
        related = {each.id: each for top in objects.families for each in db.descendants(db.objects[top])}
        pending = [*objects.exact, *[parent for record in related.values() for parent in record.parents]]
        while pending:
            if (number := pending.pop()) not in related:
                pending += related.setdefault(number, db.objects[number]).parents
        return related

    def records(self, objects: ObjectSet | None) -> Iterable[Object]:
        return (self.db.objects if objects is None else self.related(objects)).values()

    # Verbs

    @cached_property
    def _by_word(self) -> dict[str, list[Verb]]:
        """A name with a star is under its first letter and a star, or under a star alone if it starts with one."""
        index: dict[str, list[Verb]] = {}
        for record in self.db.objects.values():
            for verb in record.verbs:
                for word in verb.names.lower().split(" "):
                    index.setdefault(word[0].strip("*") + "*" if "*" in word else word, []).append(verb)
        return index

    def _named(self, key: str) -> list[Verb]:
        """Every verb in the world that answers to the name."""
        alike = [verb for word in (key, f"{key[:1]}*", "*") for verb in self._by_word.get(word, ())]
        return [verb for verb in dict.fromkeys(alike) if verb.is_named(key)]

    def _verbs(self, objects: ObjectSet | None, key: str) -> list[Verb]:
        """Those that a call could run; or if none has the x bit, those that it would run but for that."""
        if objects is None:  # A verb called * answers to anything, which says nothing for this name.
            named = [each for each in self.named(key) if each.names.strip(" *")]
        else:
            related = self.related(objects)
            named = [each for each in self.named(key) if each.definer in related]
        found = [each for each in named if each.perms & EXECUTE] or named
        if objects is None or len(found) < 2:
            return found
        first = {each.definer: each for each in reversed(found)}
        above, reached = set[Obj](), set[Obj]()
        for top in objects.exact | objects.families:
            line = [each.id for each in self.db.lineage(self.db.objects[top]) if each.id in first]
            above.update(line)
            reached.update(line[:1])
        return [each for each in found if each is first[each.definer] and each.definer not in above - reached]

    def passed_to(self, definer: Obj, key: str) -> list[Verb]:
        return self.verbs(ObjectSet(frozenset(self.db.objects[definer].parents)), key)

    def verb_names(self, objects: ObjectSet | None) -> set[str]:
        verbs = [verb for record in self.records(objects) for verb in record.verbs if verb.perms & EXECUTE]
        return set(full_names(" ".join([verb.names for verb in verbs])))

    # Properties

    @cached_property
    def _by_property(self) -> dict[str, list[Object]]:
        index: dict[str, list[Object]] = {}
        for record in self.db.objects.values():
            for name in record.defined:
                index.setdefault(name.lower(), []).append(record)
        return index

    def _definers(self, objects: ObjectSet | None, key: str) -> list[Object]:
        found = self._by_property.get(key, [])
        return found if objects is None else [each for each in found if each.id in self.related(objects)]

    def property_names(self, objects: ObjectSet | None) -> set[str]:
        return {name for record in self.records(objects) for name in record.defined}

    @cached_property
    def _written(self) -> set[str]:
        programs = [verb.program for record in self.db.objects.values() for verb in record.verbs]
        return set[str]().union(*[written_in(each.source) for each in programs if each])

    def is_written(self, key: str) -> bool:
        """Whether any verb assigns a property of that name."""
        return key in self._written

    def _held(self, objects: ObjectSet, key: str) -> ObjectSet | None:
        """The objects in a property, or in a list there. Nothing is known of one that some verb assigns."""
        if objects == (frozenset([SYSTEM]), frozenset()):
            return self.objects_in([self.db.value(SYSTEM, key)])
        if self.is_written(key) or key in self.namespace.dialect.properties or self.namespace.syntax.parse:
            return None  # The last is a language whose assignments the pattern does not find.
        db = self.db
        values = [db.value(each, key) for each in objects.exact | objects.families]
        for top in objects.families:
            values += [each.slots[key].value for each in db.descendants(db.objects[top]) if key in each.slots]
        return self.objects_in(values)

    def objects_in(self, values: Iterable[object]) -> ObjectSet | None:
        items = [item for value in values for item in (value if type(value) is list else [value])]
        if any(isinstance(each, list | dict) for each in items):
            return None
        found = frozenset([each for each in items if type(each) is Obj and each in self.db.objects])
        return ObjectSet(found) if found else None


@lru_cache(maxsize=50_000)
def written_in(source: str) -> frozenset[str]:
    return frozenset(map(str.lower, _WRITE.findall(source)))
