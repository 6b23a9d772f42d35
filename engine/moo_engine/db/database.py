"""Objects with their properties and verbs. Nothing here checks permissions or calls a verb."""

from __future__ import annotations

from dataclasses import replace

from moo_engine.db.hierarchy import Hierarchy
from moo_engine.db.objects import (
    CHOWN,
    EXECUTE,
    PLAYER,
    READ,
    WIZARD,
    Definition,
    Object,
    Slot,
    Verb,
    full_names,
    slot_keys,
)
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value, numbered

MOST_CACHED_NAMES = 2000  # Of verbs, for each object.
_ABSENT = Slot(None, NOTHING, 0)


def _inherited(slot: Slot, owner: Obj) -> Slot:
    """What an object of `owner`'s gets from an ancestor's slot."""
    return Slot(None, owner if slot.perms & CHOWN else slot.owner, slot.perms)


class Database(Hierarchy):
    """A `key` is a property's or verb's name in lower case."""

    # Objects

    def create(self, parents: tuple[Obj, ...], owner: Obj, number: Obj | None = None) -> Object:
        """A new object, numbered next unless `number` is given. An owner of #-1 means itself."""
        if number is None:
            self.max_object += 1
            number = numbered(self.max_object)
        elif number.number > self.max_object:
            self.max_object = number.number
        self.journal.record(number, None)
        record = self.objects[number] = Object(number, "", number if owner is NOTHING else owner)
        record.epoch = self.journal.epoch
        self._set_parents(record, parents)
        return record

    def destroy(self, record: Object) -> None:
        """Remove an object that has no location and no contents. Its children go to its parents."""
        number = record.id
        for below in self.children(number) if number in self._children else ():
            child = self.objects[below]
            parents = [new for old in child.parents for new in (record.parents if old is number else (old,))]
            self.change_parents(child, tuple(dict.fromkeys(parents)))
        self.touch(record)
        if record.flags & (PLAYER | WIZARD):
            self.set_flags(record, 0)
        self._set_parents(record, ())
        self.caches.forget(number)
        self._children.pop(number, None)
        self._contents.pop(number, None)
        del self.objects[number]

    def change_parents(self, record: Object, parents: tuple[Obj, ...]) -> None:
        """The caller has ruled out a cycle, and names that `clashes`."""
        family = [(each, self.property_keys(each), self._nearest_slots(each)) for each in self.descendants(record)]
        self.reparent(record, parents)
        for member, old_keys, old_slots in family:
            self._move_slots(member, old_keys, keys := self.property_keys(member))
            slots = self._nearest_slots(member)
            for definition, key in old_keys.items():
                old = old_slots.get(key)
                if old and old is not slots.get(key) and keys.get(definition) == key == definition[1]:
                    self._keep_info(member, key, _inherited(old, member.owner))

    def reparent(self, record: Object, parents: tuple[Obj, ...]) -> None:
        """Change parents and nothing else, for a language whose objects keep their values whatever they inherit."""
        self._forget_below(record)
        self.touch(record)
        self._set_parents(record, parents)

    def clashes(self, record: Object, parents: tuple[Obj, ...]) -> list[str]:
        """The properties that `record` or a descendant defines and that `parents` would bring."""
        brought = {name.lower() for parent in parents for name in self.property_names(self.objects[parent])}
        return [name for member in self.descendants(record) for name in member.defined if name.lower() in brought]

    def set_name(self, record: Object, name: str) -> None:
        self.touch(record)
        record.name = name
        self._show(record, "name", name)

    def set_last_move(self, record: Object, last_move: Value | None) -> None:
        self.touch(record)
        record.last_move = last_move
        self._show(record, "last_move", last_move)

    def _show(self, record: Object, key: str, value: Value | None) -> None:
        if (slot := self.caches.built_in[key].get(record.id)) is not None:
            slot.value = value

    def set_owner(self, record: Object, owner: Obj) -> None:
        self.touch(record)
        former, record.owner = record.owner, owner
        if owner is not former:  # What it inherits keeps its owner.
            slots = self._nearest_slots(record)
            for key in map(str.lower, self.property_names(record)):
                if key not in record.slots and (slot := slots.get(key)) and slot.perms & CHOWN:
                    record.slots[key] = _inherited(slot, former)
        self.caches.forget(record.id)

    def set_flags(self, record: Object, flags: int) -> None:
        self.touch(record)
        changed, record.flags = record.flags ^ flags, flags
        if changed & PLAYER:
            others = [player for player in self.players if player is not record.id]
            self.players = [*others, record.id] if flags & PLAYER else others
        if changed & WIZARD:
            self._note_wizard(record.id, flags)
            self.caches.forget_all()
        else:
            self.caches.forget(record.id)

    def disown(self, record: Object, owner: Obj) -> None:
        """Give to #-1 the object, its properties and its verbs, as far as they are `owner`'s."""
        self.touch(record)
        if record.owner is owner:
            record.owner = NOTHING
        for slot in record.slots.values():
            if slot.owner is owner:
                slot.owner = NOTHING
        self.set_verbs(record, tuple([replace(v, owner=NOTHING) if v.owner is owner else v for v in record.verbs]))

    def renumber(self, old: Obj, new: Obj) -> None:
        """Give an object an unused number, wherever it is a parent, location or owner."""

        def number(value: Obj) -> Obj:
            return new if value is old else NOTHING if value is new else value

        changed: dict[Obj, Object | None] = {old: None}
        for record in self.objects.values():
            mentioned = [record.id, record.owner, record.location, *record.parents]
            mentioned += [verb.owner for verb in record.verbs] + [slot.owner for slot in record.slots.values()]
            if old in mentioned or new in mentioned:
                copy = changed[number(record.id)] = record.copy()
                copy.id, copy.owner, copy.location = number(copy.id), number(copy.owner), number(copy.location)
                copy.parents = tuple(map(number, copy.parents))
                copy.verbs = tuple(replace(verb, definer=copy.id, owner=number(verb.owner)) for verb in copy.verbs)
                for slot in copy.slots.values():
                    slot.owner = number(slot.owner)
        self._replace(changed)
        self.players = [number(player) for player in self.players]

    def reset_max_object(self) -> None:
        self.max_object = max((number.number for number in self.objects), default=-1)

    # Properties

    def property_names(self, record: Object) -> list[str]:
        """Its own properties and then each ancestor's: the order of a text dump."""
        return [name for ancestor in self.lineage(record) for name in ancestor.defined]

    def property_keys(self, record: Object) -> dict[Definition, str]:
        return slot_keys([(above.id, name.lower()) for above in self.lineage(record) for name in above.defined])

    def slot(self, record: Object, key: str) -> Slot | None:
        """The property as `record` has it, clear or not, to read from; None if it has no such property."""
        if (slot := record.slots.get(key)) is not None:
            return slot
        if (slot := self.nearest_slot(record, key)) is None:
            return None
        return _inherited(slot, record.owner)

    def nearest_slot(self, record: Object, key: str) -> Slot | None:
        """Its own slot or else the nearest ancestor's. That has its bits, and its value unless it is clear."""
        while key not in record.slots:
            if len(parents := record.parents) == 1:
                record = self.objects[parents[0]]
            elif parents:
                return next((above.slots[key] for above in self.lineage(record) if key in above.slots), None)
            else:
                return None
        return record.slots[key]

    def _nearest_slots(self, record: Object) -> dict[str, Slot]:
        """`nearest_slot` for every key."""
        slots: dict[str, Slot] = {}
        for above in reversed(self.lineage(record)):
            slots.update(above.slots)
        return slots

    def holder(self, record: Object, key: str) -> Slot | None:
        """The slot, its own or an ancestor's, that gives `record` its value."""
        while (slot := record.slots.get(key)) is None or slot.value is None:
            if len(record.parents) == 1:
                record = self.objects[record.parents[0]]
                continue
            if not record.parents:
                return None
            parents = [self.objects[parent] for parent in record.parents]
            if (above := next((p for p in parents if self.nearest_slot(p, key) is not None), None)) is None:
                return None
            record = above
        return slot

    def value(self, number: object, key: str) -> Value | None:
        """A defined property's value, or None if `number` is no valid object or lacks it."""
        try:
            return self.caches.reads[key][None][number].value  # type: ignore[index, no-any-return]
        except (KeyError, TypeError):
            if type(number) is not Obj or (record := self.objects.get(number)) is None:
                return None
        slot = self.holder(record, key) or _ABSENT
        self.caches.enter(self.caches.reads, key, None, number, slot)
        return slot.value

    def definer(self, record: Object, key: str) -> Object | None:
        return next((above for above in self.lineage(record) if above.defines(key)), None)

    def is_taken(self, record: Object, key: str) -> bool:
        """Whether an ancestor, `record` or a descendant defines the property."""
        if self.nearest_slot(record, key) is not None:
            return True
        return record.id in self._children and any(below.defines(key) for below in self.descendants(record))

    def set_value(self, record: Object, key: str, value: Value | None) -> None:
        """Set a property that `record` has, or with None clear one that it inherits."""
        slot = self.slot(record, key)
        assert slot is not None
        self.fill(record, key, slot, value)

    def fill(self, record: Object, key: str, slot: Slot, value: Value | None) -> None:
        """`set_value`, for a caller that already has `slot(record, key)`. That slot becomes the record's own."""
        self.touch(record)
        if value is None or slot.value is None:
            record.slots[key] = slot
            if value is None or self._children.get(record.id):
                self._forget_inherited(record, key)
            else:
                self.caches.redirect(record.id, key, slot)
        slot.value = value

    def _forget_inherited(self, record: Object, key: str) -> None:
        """Drop what is cached of one property, for `record` and whatever inherits from it."""
        if self._children.get(record.id):
            self.caches.forget_name(key)
        else:
            self.caches.forget_property(record.id, key)

    def set_property_info(self, record: Object, key: str, owner: Obj, perms: int) -> None:
        for child in self._children.get(record.id, ()):
            self._pin_info(self.objects[child], record, key)  # They keep the owner and bits that they were made with.
        slot = self._own_slot(record, key)
        slot.owner, slot.perms = owner, perms
        self.caches.forget_property(record.id, key)

    def add_property(self, record: Object, name: str, value: Value, owner: Obj, perms: int) -> None:
        """Define a property whose name is not taken."""
        self.touch(record)
        self.caches.forget_absence(name.lower())
        before = [(member, self.property_keys(member)) for member in self._mixed_heirs(record)]
        record.defined += (name,)
        for member, old_keys in before:
            self._move_slots(member, old_keys, self.property_keys(member))
        if before:
            self.caches.forget_name(name.lower())
        record.slots[name.lower()] = Slot(value, record.owner if perms & CHOWN else owner, perms)

    def rename_property(self, record: Object, key: str, name: str | None) -> None:
        """Rename a property that `record` defines, or with None delete it."""
        self.touch(record)
        before = {member: self.property_keys(member) for member in self._mixed_heirs(record)}
        names = record.defined
        place = names.index(key) if key in names else [*map(str.lower, names)].index(key)
        record.defined = names[:place] + (() if name is None else (name,)) + names[place + 1 :]
        if name is None and record.id not in self._children:
            del record.slots[key]
            self.caches.forget_property(record.id, key)
            return
        was, now = (record.id, key), (record.id, key if name is None else name.lower())
        for member in self.descendants(record):
            if old_keys := before.get(member):
                old_keys[now] = old_keys.pop(was)
                self._move_slots(member, old_keys, self.property_keys(member))
            elif key in member.slots:
                self._move_slots(member, {now: key}, {} if name is None else {now: now[1]})
        self._forget_inherited(record, key)
        self._forget_inherited(record, now[1])

    def put_own(self, record: Object, name: str, value: Value | None) -> None:
        """Set, add or with None remove a property, for a language in which each object defines its own."""
        key = name.lower()
        if value is not None and key in record.slots:
            return self.set_value(record, key, value)
        if value is not None:
            self.add_property(record, name, value, SYSTEM, READ)
        else:
            self.touch(record)
            del record.slots[key]
            record.defined = tuple([each for each in record.defined if each.lower() != key])
        for below in self.descendants(record):
            self.caches.forget_property(below.id, key)

    def replace_own(self, record: Object, key: str, value: Value) -> bool:
        """Set a property of the object's own, if it holds a value of the same type. Says whether it did."""
        if (slot := record.slots.get(key)) is None or type(slot.value) is not type(value):
            return False
        if record.epoch != self.journal.epoch:
            self.journal.record(record.id, record)
        slot.value = value
        return True

    def order_properties(self, record: Object, names: tuple[str, ...]) -> None:
        """`names` are those that it defines."""
        self.touch(record)
        record.defined = names

    def _mixed_heirs(self, record: Object) -> list[Object]:
        """The descendants that also inherit from elsewhere, and so may have two properties of one name."""
        if record.id not in self._children:
            return []
        _, *family = self.descendants(record)
        mixed = {member: None for member in family if len(member.parents) > 1}
        pending = list(mixed)
        while pending:
            for number in self._children.get(pending.pop().id, ()):
                if (child := self.objects[number]) not in mixed:
                    mixed[child] = None
                    pending.append(child)
        return list(mixed)

    def _move_slots(self, record: Object, old: dict[Definition, str], new: dict[Definition, str]) -> None:
        """Keep each slot with its definition, and drop it if that is gone."""
        if moves := [(key, new.get(each)) for each, key in old.items() if key in record.slots and new.get(each) != key]:
            self.touch(record)
            moved = [(target, record.slots.pop(key)) for key, target in moves]
            record.slots.update((target, slot) for target, slot in moved if target is not None)

    def _own_slot(self, record: Object, key: str) -> Slot:
        self.touch(record)
        slot = self.slot(record, key)
        assert slot is not None
        record.slots[key] = slot
        return slot

    def _pin_info(self, child: Object, parent: Object, key: str) -> None:
        definer = self.definer(parent, key) if child.parents[1:] else None
        if definer is None or (shadowed := self.property_keys(child)[definer.id, key]) == key:
            self._own_slot(child, key)
        elif shadowed not in child.slots and (slot := self.slot(parent, key)):
            self.touch(child)
            child.slots[shadowed] = _inherited(slot, child.owner)

    def _keep_info(self, record: Object, key: str, old: Slot) -> None:
        """Give `record` a slot of its own if it would otherwise inherit another owner or other bits."""
        now = self.slot(record, key)
        if now is not None and (now.owner is not old.owner or now.perms != old.perms):
            self.touch(record)
            record.slots[key] = old

    # Verbs

    def callable_verb(self, record: Object, name: str) -> Verb | None:
        """The verb that `record:name()` runs."""
        while not record.verbs and len(record.parents) == 1:
            record = self.objects[record.parents[0]]
        try:
            return self.caches.verbs[record.id][name]  # type: ignore[no-any-return]
        except KeyError:
            return self.caches.by_word(self.caches.verbs, record, name, MOST_CACHED_NAMES, self._first_callable)

    def _first_callable(self, record: Object, name: str) -> Verb | None:
        return next((verb for verb in self.verbs_named(record, name) if verb.perms & EXECUTE), None)

    def verb_names(self, record: Object) -> list[str]:
        """Those of its own verbs and then of each ancestor's, each once."""
        verbs = [verb for ancestor in self.lineage(record) for verb in ancestor.verbs]
        return list(dict.fromkeys([name for verb in verbs for name in full_names(verb.names)]))

    def system_names(self) -> list[str]:
        """The properties that #0 defines, which code writes as `$name`."""
        return [*system.defined] if (system := self.objects.get(SYSTEM)) else []

    def all_verbs(self) -> list[Verb]:
        return [verb for record in self.objects.values() for verb in record.verbs]

    def verbs_named(self, record: Object, name: str) -> list[Verb]:
        """Every verb of that name, callable or not, in the order of search."""
        key = name.lower()
        return [verb for ancestor in self.lineage(record) for verb in ancestor.verbs if verb.is_named(key)]

    def defined_verb(self, record: Object, name: str) -> Verb | None:
        """The first verb of that name on `record` itself. Cores ask this of each ancestor in turn, and often."""
        try:
            return self.caches.defined[record.id][name]  # type: ignore[no-any-return]
        except KeyError:
            return self.caches.by_word(self.caches.defined, record, name, MOST_CACHED_NAMES, self._first_named)

    @staticmethod
    def _first_named(record: Object, name: str) -> Verb | None:
        key = name.lower()
        return next((verb for verb in record.verbs if verb.is_named(key)), None)

    def add_verb(self, verb: Verb) -> None:
        record = self.objects[verb.definer]
        self.set_verbs(record, (*record.verbs, verb))

    def replace_verb(self, old: Verb, new: Verb | None) -> None:
        """Put `new`, made with `dataclasses.replace`, in the place of `old`; None deletes it."""
        record = self.objects[old.definer]
        place = record.verbs.index(old)
        self.set_verbs(record, record.verbs[:place] + ((new,) if new else ()) + record.verbs[place + 1 :])

    def set_verbs(self, record: Object, verbs: tuple[Verb, ...]) -> None:
        self.touch(record)
        record.verbs = verbs
        self._forget_below(record)
