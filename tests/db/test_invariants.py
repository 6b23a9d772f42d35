"""The database, under random operations and undo, against a model in which every object holds every property."""

import copy
from dataclasses import dataclass, field, replace

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from moo_engine.db.database import Database
from moo_engine.db.objects import CHOWN, EXECUTE, PLAYER, Verb
from moo_engine.values.types import NOTHING, Obj

NAMES = ("a", "b", "c")


@dataclass
class Thing:
    owner: Obj
    parent: Obj = NOTHING
    location: Obj = NOTHING
    children: list = field(default_factory=list)
    contents: list = field(default_factory=list)
    defined: list = field(default_factory=list)
    slots: dict = field(default_factory=dict)  # Name to [value or None, owner, perms].
    verbs: list = field(default_factory=list)  # Of [name, owner, perms].


@dataclass
class Model:
    things: dict = field(default_factory=dict)
    players: list = field(default_factory=list)
    max_object: int = -1

    def chain(self, number, link="parent"):
        return [] if number is NOTHING else [number, *self.chain(getattr(self.things[number], link), link)]

    def family(self, number):
        return [number, *(below for child in self.things[number].children for below in self.family(child))]

    def defined_by(self, numbers):
        return [name for number in numbers for name in self.things[number].defined]

    def relink(self, number, link, members, new):
        thing = self.things[number]
        if (old := getattr(thing, link)) is not NOTHING:
            getattr(self.things[old], members).remove(number)
        if new is not NOTHING:
            getattr(self.things[new], members).append(number)
        setattr(thing, link, new)

    def inherit(self, number):
        for thing in map(self.things.get, self.family(number)):
            for name, (_, owner, perms) in self.things.get(thing.parent, Thing(NOTHING)).slots.items():
                thing.slots.setdefault(name, [None, thing.owner if perms & CHOWN else owner, perms])

    def reparent(self, number, parent):
        lost = self.defined_by(set(self.chain(number)[1:]) - set(self.chain(parent)))
        for member in self.family(number):
            for name in lost:
                del self.things[member].slots[name]
        self.relink(number, "parent", "children", parent)
        self.inherit(number)


class Pair:
    """Each operation changes both the database and the model, unless the built-ins would refuse it."""

    def __init__(self):
        self.db, self.model, self.marks, self.saved = Database(), Model(), [], {}
        self.db.take_unsaved()

    def create(self, number, other, name, bits):
        parent = number if bits else NOTHING
        self.model.max_object += 1
        new = Obj(self.model.max_object)
        assert self.db.create(() if parent is NOTHING else (parent,), other).id is new
        self.model.things[new] = Thing(new if other is NOTHING else other)
        self.model.reparent(new, parent)

    def recycle(self, number, other, name, bits):
        thing = self.model.things[number]
        for each in [*thing.contents, number]:
            self.move(each, NOTHING, name, bits)
        self.db.destroy(self.db.objects[number])
        for child in list(thing.children):
            self.model.reparent(child, thing.parent)
        self.model.reparent(number, NOTHING)
        self.model.players = [player for player in self.model.players if player is not number]
        del self.model.things[number]

    def move(self, number, other, name, bits):
        if number not in self.model.chain(other, "location"):
            self.db.move(self.db.objects[number], other)
            self.model.relink(number, "location", "contents", other)

    def chparent(self, number, other, name, bits):
        model, record, parents = self.model, self.db.objects[number], () if other is NOTHING else (other,)
        if number not in model.chain(other):
            clashes = set(model.defined_by(model.chain(other))) & set(model.defined_by(model.family(number)))
            assert set(self.db.clashes(record, parents)) == clashes
            if not clashes:
                self.db.change_parents(record, parents)
                model.reparent(number, other)

    def chown(self, number, other, name, bits):
        self.db.set_owner(self.db.objects[number], other)
        self.model.things[number].owner = other

    def flag(self, number, other, name, bits):
        players = self.model.players
        self.db.set_flags(self.db.objects[number], 0 if number in players else PLAYER)
        (players.remove if number in players else players.append)(number)

    def is_free(self, number, name):
        taken = name in self.model.defined_by(self.model.chain(number) + self.model.family(number))
        assert self.db.is_taken(self.db.objects[number], name) == taken
        return not taken

    def add_property(self, number, other, name, bits):
        if self.is_free(number, name):
            self.db.add_property(self.db.objects[number], name, bits, other, bits)
            thing = self.model.things[number]
            thing.defined.append(name)
            thing.slots[name] = [bits, thing.owner if bits & CHOWN else other, bits]
            self.model.inherit(number)

    def rename_property(self, number, other, name, bits):
        defined, new = self.model.things[number].defined, name if bits & 1 else None
        if defined and (new is None or self.is_free(number, new)):
            old = defined[0]
            self.db.rename_property(self.db.objects[number], old, new)
            defined[:1] = [new] if new else []
            for member in self.model.family(number):
                slot = self.model.things[member].slots.pop(old)
                self.model.things[member].slots.update({new: slot} if new else {})

    def write(self, number, other, name, bits):
        thing = self.model.things[number]
        if name in thing.slots:
            thing.slots[name][0] = None if bits < 3 and name not in thing.defined else other
            self.db.set_value(self.db.objects[number], name, thing.slots[name][0])

    def set_info(self, number, other, name, bits):
        if name in (slots := self.model.things[number].slots):
            self.db.set_property_info(self.db.objects[number], name, other, bits)
            slots[name][1:] = other, bits

    def add_verb(self, number, other, name, bits):
        self.db.add_verb(Verb(number, name, other, bits, "this", -1, "this"))
        self.model.things[number].verbs.append([name, other, bits])

    def change_verb(self, number, other, name, bits):
        if verbs := self.model.things[number].verbs:
            old = self.db.objects[number].verbs[0]
            self.db.replace_verb(old, replace(old, names=name, perms=bits) if bits else None)
            verbs[:1] = [[name, old.owner, bits]] if bits else []

    def renumber(self, number, other, name, bits):
        model = self.model
        new = next((Obj(n) for n in range(number.number) if Obj(n) not in model.things), None)
        if new is not None:
            self.db.renumber(number, new)

            def changed(value):
                if isinstance(value, list):
                    return [changed(each) for each in value]
                return new if value is number else NOTHING if value is new else value

            model.things[new], model.players = model.things.pop(number), changed(model.players)
            for thing in model.things.values():
                for attribute in ("owner", "parent", "location", "children", "contents", "verbs"):
                    setattr(thing, attribute, changed(getattr(thing, attribute)))
                for slot in thing.slots.values():
                    slot[1] = changed(slot[1])

    def reset_max_object(self, number, other, name, bits):
        self.db.reset_max_object()
        self.model.max_object = max(each.number for each in self.model.things)

    def mark(self, number, other, name, bits):
        self.marks.append((self.db.mark(), copy.deepcopy(self.model)))

    def restore(self, number, other, name, bits):
        if self.marks:
            mark, model = self.marks[bits % len(self.marks)]
            self.db.restore(mark)
            self.model = copy.deepcopy(model)

    def save(self, number, other, name, bits):
        """A store that copies only what the journal names can rebuild the whole database."""
        for changed in self.db.take_unsaved():
            self.saved[changed] = self.db.objects[changed].copy() if changed in self.db.objects else None
        self.check(Database(filter(None, self.saved.values()), self.db.max_object, self.db.players))

    def check(self, db):
        model = self.model
        assert (db.objects.keys(), db.players, db.max_object) == (model.things.keys(), model.players, model.max_object)
        for number, thing in model.things.items():
            record, line = db.objects[number], [model.things[above] for above in model.chain(number)]
            slots = {name: [s.value, s.owner, s.perms] for name in NAMES if (s := db.slot(record, name))}
            verbs = [[verb.names, verb.owner, verb.perms] for verb in record.verbs if verb.definer is number]
            links = record.parent, record.location, db.children(number), db.contents(number)
            assert Thing(record.owner, *links, list(record.defined), slots, verbs) == thing
            for name in NAMES:
                values = [above.slots[name][0] for above in line if name in above.slots]
                assert db.value(number, name) == next((value for value in values if value is not None), None)
                callable_ = [verb for above in line for verb in above.verbs if verb[0] == name and verb[2] & EXECUTE]
                verb = db.callable_verb(record, name)
                assert ([[verb.names, verb.owner, verb.perms]] if verb else []) == callable_[:1]


OPERATIONS = (
    "create create create add_property add_property set_info set_info write write chparent chparent chown move flag "
    "recycle rename_property add_verb change_verb renumber reset_max_object mark restore save"
).split()
PICK = st.integers(0, 7)


@seed(1)
@settings(max_examples=120, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(OPERATIONS), PICK, PICK, st.sampled_from(NAMES), PICK), min_size=60))
def test_the_database_agrees_with_a_dense_model(operations):
    pair = Pair()
    for operation, first, second, name, bits in operations:
        if not pair.model.things:
            pair.create(NOTHING, NOTHING, name, 0)
        numbers = [*pair.model.things, NOTHING]
        getattr(pair, operation)(numbers[first % (len(numbers) - 1)], numbers[second % len(numbers)], name, bits)
        pair.check(pair.db)
    pair.save(NOTHING, NOTHING, "", 0)
