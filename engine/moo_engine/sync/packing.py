"""Objects that were made in cells, as a shipment for the planner."""

from __future__ import annotations

from functools import partial

from moo_engine.db.objects import PLAYER, Object, Verb
from moo_engine.formats.portable import Part, keyed, references, renumbered
from moo_engine.sync.parts import descends, dollar_names, is_portable, link_exits, parts_of, verb_part
from moo_engine.sync.planning import numbers_in
from moo_engine.sync.states import Lock, Parts, Shipment, Thing, by_key
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.views.errors import ShellError
from moo_engine.workspace.building import last_run
from moo_engine.workspace.session import Session
from moo_engine.world.ledger import Account

# By key: the target's numbers that a pull left as they were. Under "" is an earlier release's list for all parts.
Foreign = dict[str, list[Obj]]

_STAND_INS = 1_000_000_000  # Added to a number that is to be translated, to tell it from one that is to be kept.
_ME = Obj(_STAND_INS)
_MOST_OBJECTS = 500
MADE_NAMES: Account[int] = Account("made name ", int)  # Each `$name` that a project has added to its core.


def is_users(session: Session, name: str) -> bool:
    """Whether a `$name` was made in this world, by a cell or a project's file, and is not the core's."""
    run, original = last_run(session.namespace, name), session.opening.snapshot.mark.originals().get(SYSTEM)
    is_in_files = session.server.ledger.get(MADE_NAMES, name) is not None
    is_built = is_in_files or (run.record is not None and not run.is_adopted)
    is_new = original is not None and not original.defines(name[1:]) and session.namespace.resolve(name) is not None
    return bool(is_built or is_new)


class Packer:
    """For a target that has the `$names` in `names_there`. An object's label is its local number."""

    def __init__(self, session: Session, names_there: dict[str, Obj | None]) -> None:
        self.session, self.namespace, self.db = session, session.namespace, session.db
        self.names_there, self.dollars = names_there, dollar_names(self.namespace)
        self.lock: Lock = {}
        self.foreign: dict[str, Foreign] = {}  # By label.

    def is_foreign(self, label: str, key: str, number: Obj) -> bool:
        known = self.foreign.get(label, {})
        return number in known[key] if key in known else number in known.get("", ()) and str(number) != label

    def guess(self, record: Object) -> Obj | None:
        """Where the object may be on the target."""
        return None

    def dollar_of(self, number: Obj) -> str:
        names = [name for name, each in self.dollars.items() if each is number]
        return next((name for name in names if self.names_there.get(name) is not None), names[0] if names else "")

    def parts(self, record: Object, verb: Verb | None = None) -> Parts:
        if verb:
            return {[*keyed(record.verbs)][record.verbs.index(verb)]: verb_part(verb)}
        parts = by_key(parts_of(record))
        link_exits(self.db, record, parts, self.db.objects.values())
        return parts

    def shipment(self, subject: Object, verb: Verb | None, *, takes_along: bool = True) -> Shipment:
        """`subject`, and whatever it needs that the server lacks. What it has already is only looked up."""
        shipment, waiting = Shipment({}, {_ME: "me"}, self.namespace.syntax), [subject]
        for record in waiting:
            label, dollar = str(record.id), self.dollar_of(record.id)
            is_player, is_known = bool(record.flags & PLAYER), label in self.lock
            is_borrowed = is_player or (self.names_there.get(dollar) is not None and not is_users(self.session, dollar))
            only = verb if record is subject and (is_known or is_borrowed) else None
            thing = Thing(
                label, self.namespace.expression_for(record.id), self.parts(record, only), dollar, is_borrowed
            )
            if record is not subject and is_known:
                thing.scope = ()
            elif record is subject and verb:
                thing.scope = (*self.parts(record, verb),)
            thing.guess = self.guess(record)
            shipment.things[label] = thing
            if thing.scope != () and takes_along:
                waiting += [each for each in self.needs(record, thing) if each not in waiting]
            if len(waiting) > _MOST_OBJECTS:
                message = f"{shipment.things[str(subject.id)].title} leads to over {_MOST_OBJECTS} objects."
                raise ShellError(message, "Clear the properties that point to what should stay here.")
        self._translate(shipment, subject)
        depths = {str(each.id): len(self.db.lineage(each)) for each in waiting}
        shipment.things = dict(sorted(shipment.things.items(), key=lambda entry: depths[entry[0]]))
        return shipment

    def needs(self, record: Object, thing: Thing) -> list[Object]:
        """What its values and `$names` lead to. A number in code is taken along only if it has been shipped."""
        found = list[Obj]()
        for key, part in thing.parts.items():
            numbers = [each for each in numbers_in(part) if not self.is_foreign(thing.label, key, each)]
            found += [each for each in numbers if part.kind != "verb" or str(each) in self.lock]
            names = [name.lower() for name, _ in references(part.text or "")] if part.kind == "verb" else []
            found += [self.dollars[name] for name in names if name in self.dollars]
        if thing.scope is None and descends(self.db, record, "room"):
            exits = self.db.value(record.id, "exits")
            found += [each for each in exits if type(each) is Obj] if type(exits) is list else []
        found += [record.location] if str(record.location) in self.lock else []
        return [self.db.objects[each] for each in dict.fromkeys(found) if self._travels(each)]

    def _travels(self, number: Obj) -> bool:
        if (record := self.db.objects.get(number)) is None or record.flags & PLAYER or number is SYSTEM:
            return False
        dollar = self.dollar_of(number)
        return str(number) in self.lock or not dollar or is_users(self.session, dollar)

    def _translate(self, shipment: Shipment, subject: Object) -> None:
        for label, thing in shipment.things.items():
            record = self.db.objects[Obj(int(label[1:]))]
            if label not in self.lock and not thing.is_borrowed:  # Only a new object is put anywhere.
                is_placed = str(record.location) in shipment.things
                if is_placed or is_portable(self.namespace, record):
                    thing.parts["location"] = Part("location", "location", str(record.location if is_placed else _ME))

            def stand_in(label: str, key: str, number: Obj) -> Obj:
                is_shipped = str(number) in shipment.things and not (number is subject.id and subject.flags & PLAYER)
                meaning = str(number) if is_shipped else self.dollar_of(number)
                if not meaning or self.is_foreign(label, key, number):
                    return number
                shipment.meaning[made := Obj(_STAND_INS + number.number)] = meaning
                return made

            thing.parts = {
                key: it._replace(text=renumbered(it.text or "", partial(stand_in, label, key)))
                for key, it in thing.parts.items()
            }
