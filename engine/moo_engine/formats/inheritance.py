"""What a new child would inherit, worked out once for each parent."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter

from moo_engine.db.objects import CHOWN, Definition, Object, slot_keys
from moo_engine.values.types import NOTHING, Obj


class Heritage:
    """The properties that some parents hand down, in a dump's order."""

    def __init__(self, info: dict[str, tuple[Obj | None, int]], definitions: list[Definition]) -> None:
        self.definitions = definitions  # Of each key.
        self.info = info  # Owner and bits by key. An owner of None is the child's own.
        self.keys = list(info)
        self.places = {key: place for place, key in enumerate(info)}

    def is_default(self, key: str, child: Object, owner: Obj, perms: int) -> bool:
        """Whether `child` gets this owner and these bits without a slot of its own."""
        usual_owner, usual_perms = self.info[key]
        return perms == usual_perms and owner is (child.owner if usual_owner is None else usual_owner)


class Inheritance:
    """Asks nothing of an object until one of its children is asked about, so it serves while a world is read."""

    def __init__(self, objects: Mapping[Obj, Object]) -> None:
        self._objects = objects
        self._known: dict[tuple[Obj, ...], Heritage] = {(): Heritage({}, [])}

    def from_parents(self, parents: tuple[Obj, ...]) -> Heritage:
        known, pending = self._known, [parents]
        while parents not in known:
            group = pending[-1]
            needed = [self._objects[group[0]].parents] if len(group) == 1 else [(parent,) for parent in group]
            if missing := [each for each in needed if each not in known]:
                pending += missing
            else:
                known[pending.pop()] = self._hand_down(group, [known[each] for each in needed])
        return known[parents]

    def _hand_down(self, group: tuple[Obj, ...], above: list[Heritage]) -> Heritage:
        if len(group) > 1:
            brought: dict[Definition, tuple[Obj | None, int]] = {}
            for heritage in above:
                for definition, each in zip(heritage.definitions, heritage.info.values(), strict=False):
                    brought.setdefault(definition, each)
            return Heritage({key: brought[definition] for definition, key in slot_keys(brought).items()}, [*brought])
        record = self._objects[group[0]]
        own = {key: (None if slot.perms & CHOWN else slot.owner, slot.perms) for key, slot in record.slots.items()}
        info = {key: own[key] for key in map(str.lower, record.defined)} | above[0].info | own
        if info == above[0].info:
            return above[0]
        return Heritage(info, [(record.id, name.lower()) for name in record.defined] + above[0].definitions)


def find_cycle(above: Mapping[Obj, tuple[Obj, ...]]) -> list[Obj]:
    """Objects that lead back to the first of them through `above`, or none."""
    cleared: set[Obj] = set()
    for start in above:
        trail, pending = {start: None}, [iter(above[start])]
        while pending:
            if (number := next(pending[-1], None)) is None:
                cleared.add(trail.popitem()[0])
                pending.pop()
            elif number in trail:
                return list(trail)[list(trail).index(number) :]
            elif number not in cleared and number in above:
                trail[number] = None
                pending.append(iter(above[number]))
    return []


def find_bad_link(objects: Mapping[Obj, Object]) -> tuple[Obj, str] | None:
    """An object whose parent or location is missing or leads back to it, and a sentence that says so."""
    for link, targets_of in ("parent", attrgetter("parents")), ("location", _location):
        above: dict[Obj, tuple[Obj, ...]] = {}  # Only an object that another leads to can be in a cycle.
        for number, record in objects.items():
            for target in targets_of(record):
                if target not in objects:
                    return number, f"the {link} of {number} is {target}, which does not exist"
                if target not in above:
                    above[target] = targets_of(objects[target])
        if cycle := find_cycle({number: above[number] for number in objects if number in above}):
            steps = [*map(repr, cycle[:6]), *(["..."] if cycle[6:] else []), repr(cycle[0])]
            return cycle[0], f"{link} cycle: {' -> '.join(steps)}"
    return None


def _location(record: Object) -> tuple[Obj, ...]:
    return () if record.location is NOTHING else (record.location,)
