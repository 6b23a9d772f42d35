"""Finding which of the target's objects is which of a shipment's. A number or a name alone proves nothing."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from moo_engine.formats.portable import Part
from moo_engine.sync.parts import listed
from moo_engine.sync.remote import Known, RemoteWorld
from moo_engine.sync.states import (
    ORDER,
    Base,
    Choices,
    Copy,
    Lock,
    Numbering,
    Obstacle,
    Record,
    Shipment,
    Thing,
    digest,
    staged_name,
)
from moo_engine.values.literals import quote
from moo_engine.values.types import NOTHING, Obj

_FIRST_UNMADE = 2_000_000_000  # Until they are made, new objects have numbers from here up.


@dataclass
class Survey:
    """The target, as far as a plan needs it. What is not in `lock` is yet to be made."""

    shipment: Shipment
    player: Obj
    is_wizard: bool
    may_name: bool
    names: dict[str, Obj | None]
    lock: Lock = field(default_factory=dict)
    copies: dict[str, Copy] = field(default_factory=dict)  # By label.
    former: dict[str, Obj] = field(default_factory=dict)  # By label: the number that is no longer that object.
    adopted: list[str] = field(default_factory=list)
    problems: list[Obstacle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    at_stake: dict[tuple[str, str], int] = field(default_factory=dict)  # By label and key: ticks for the last check.

    def numbering(self) -> Numbering:
        unmade = {label: Obj(_FIRST_UNMADE + place) for place, label in enumerate(self.shipment.things)}
        numbers = unmade | {label: record.number for label, record in self.lock.items()}
        return Numbering(self.shipment, numbers, self.names, self.player, self.may_name)

    def title(self, label: str) -> str:
        return thing.title if (thing := self.shipment.things.get(label)) else label

    def is_staged(self, label: str) -> bool:
        return label not in self.copies or self.copies[label].name == staged_name(self.title(label))

    def controls(self, copy: Copy) -> bool:
        return self.is_wizard or copy.owner is self.player


def likely_properties(shipment: Shipment) -> set[str]:
    return {key[1:] for thing in shipment.things.values() for key in thing.parts if key[0] == "."}


def survey(world: RemoteWorld, shipment: Shipment, lock: Lock, choices: Choices) -> Survey:
    """Reads, and changes nothing. Raises RemoteError."""
    found = Survey(shipment, world.player, bool(world.is_wizard), bool(world.may_name), world.dollar_names())
    _Matcher(world, found, choices).run(lock)
    return found


def settled(record: Record, copy: Copy) -> Record:
    """What the lock would have, had it been written as a deploy was cut short."""
    record = record.copy()
    for key, sent in record.pending.items():
        if key != ORDER and digest(part := copy.parts.get(key), loosely=True) == sent.there:
            record.bases[key] = Base(sent.here, digest(part))
        elif key[0] == "." and sent.here and key not in record.bases and key in copy.parts:
            record.bases[key] = sent  # It arrived, and a player has changed it since.
    if ORDER in record.pending:
        record.bases.pop(ORDER, None)
    record.bases, record.pending = {key: base for key, base in record.bases.items() if any(base)}, {}
    return record


def note_identity(record: Record, copy: Copy) -> None:
    """If only a verb is shipped, the lock still needs enough to recognise its object."""
    for key in "name", "parent":
        record.bases.setdefault(key, Base("", digest(copy.parts[key])))


def is_member(key: str) -> bool:
    """Whether the key shows a verb or a property that the object itself defines."""
    return key[0] in ":~"


def _is_the_same(record: Record, copy: Copy) -> bool | None:
    """None if the signs point both ways."""

    def holds(key: str) -> bool:
        base = record.bases.get(key, Base())
        return key in copy.parts and digest(copy.parts[key]) in (base.there, base.pulled)

    members = [key for key, base in record.bases.items() if is_member(key) and base.there]
    present = [key for key in members if key in copy.parts]
    has_our_text = any(holds(key if key[0] == ":" else f".{key[1:]}") for key in present)
    if copy.owner is not record.owner:
        return bool(members) and holds("name") and present == members
    if members:
        is_mostly_there = 2 * len(present) >= len(members)
        if (present and holds("name")) or (is_mostly_there and holds("parent") and (has_our_text or present[1:])):
            return True
        return None if present or holds("name") else False
    if ".source" in record.bases and not (holds(".source") or holds(".dest")):
        return False
    if holds("parent") and (holds("name") or holds(".description")):
        return True
    return None if holds("parent") or holds("name") else False


class _Matcher:
    def __init__(self, world: RemoteWorld, found: Survey, choices: Choices) -> None:
        self.world, self.found, self.choices, self.things = world, found, choices, found.shipment.things
        self.read: dict[Obj, Copy] = {}
        self.has_lock = False

    def fetch(self, numbers: list[Obj | None], known: Known | None = None) -> None:
        wanted = [each for each in numbers if each is not None and each not in self.read]
        self.read |= self.world.read(wanted, likely_properties(self.found.shipment), known)

    def known_code(self, lock: Lock) -> Known:
        """Of the verbs that are here just as the target last listed them."""
        numbering, known = replace(self.found, lock=lock).numbering(), Known()
        for label in lock.keys() & self.things.keys():
            parts, stamps = self.things[label].parts, known.setdefault(lock[label].number, {})
            for key, base in lock[label].bases.items():
                if base.stamp and key in parts and digest(verb := numbering.there(parts[key])) == base.there:
                    stamps[base.stamp] = verb.text or ""
        return known

    def run(self, lock: Lock) -> None:
        found, titles = self.found, {thing.title.lower(): label for label, thing in self.things.items()}
        for title in sorted({*dict(self.choices.adopt), *self.choices.new} - {*titles}):
            found.problems.append(Obstacle(f"There is no object {title} to adopt or to make.", "Check its spelling."))
        chosen = {titles[title]: number for title, number in self.choices.adopt if title in titles}
        anew = {titles[title] for title in self.choices.new if title in titles}
        lock = {label: each for label, each in lock.items() if label in self.things or found.shipment.is_whole}
        self.has_lock = bool(lock)
        self.fetch([*[each.number for each in lock.values()], *chosen.values()], self.known_code(lock))
        self.fetch([found.names.get(thing.dollar) for label, thing in self.things.items() if label not in lock])
        for label, record in lock.items():
            if label not in anew and chosen.get(label, record.number) is record.number:
                self.verify(label, record, is_vouched_for=record.number in chosen.values())
        for label, number in chosen.items():
            if number not in self.read:
                found.problems.append(Obstacle(f"There is no object {number} to adopt.", "Check the number."))
            elif label not in found.lock:
                self.bind(label, self.read[number])
        waiting = [thing for label, thing in self.things.items() if label not in {*found.lock, *chosen}]
        if waiting:
            self.search(waiting, anew)

    def verify(self, label: str, record: Record, *, is_vouched_for: bool) -> None:
        found, copy, title = self.found, self.read.get(record.number), self.found.title(label)
        record = settled(record, copy) if copy else record
        if copy is None:
            verdict: bool | None = False
        elif record.is_borrowed:
            dollar = self.things[label].dollar if label in self.things else label
            verdict = is_vouched_for or found.names.get(dollar, record.number) is record.number
        else:
            is_staged = copy.name == staged_name(title) and copy.owner is found.player
            verdict = is_staged or is_vouched_for or _is_the_same(record, copy)
        if copy and verdict is None and label in self.things:
            cause = f"{record.number} was {title}, and now looks like another object: {quote(copy.name)}."
            remedy = f"If it is the same, add --adopt {title}={record.number}. If not, add --new {title}."
            found.problems.append(Obstacle(cause, remedy))
        elif not verdict:
            now = f"is now another object, {quote(copy.name)}, which is left alone" if copy else "has been recycled"
            found.notes.append(f"{record.number}, which was {title}, {now}.")
            self.found.former[label] = record.number
            return
        assert copy
        record.owner = copy.owner
        found.lock[label], found.copies[label] = record, copy

    def bind(self, label: str, copy: Copy, *, is_adopted: bool = True) -> None:
        """An object that the lock has under a label which is gone brings its record along."""
        found, thing = self.found, self.things[label]
        former = next((name for name, each in found.lock.items() if each.number is copy.number), None)
        if former in self.things:
            cause = f"{copy.number} cannot be both {found.title(former or '')} and {thing.title}."
            found.problems.append(Obstacle(cause, "Choose another."))
            return
        found.lock[label] = found.lock.pop(former) if former else Record(copy.number, copy.owner, thing.is_borrowed)
        if thing.scope is not None:
            note_identity(found.lock[label], copy)
        found.copies.pop(former or "", None)
        found.copies[label] = copy
        if former:
            found.notes.append(f"{thing.title} is {copy.number}, which was called {former}.")
        elif is_adopted:
            found.adopted.append(label)

    def search(self, waiting: list[Thing], anew: set[str]) -> None:
        found, by_name = self.found, dict[str, list[Obj]]()
        for number, name, _ in self.world.owned():
            by_name.setdefault(quote(name), []).append(number)
        staged = {thing.label: by_name.get(quote(staged_name(thing.title)), []) for thing in waiting}
        named = {thing.label: by_name.get(_name_of(thing), []) for thing in waiting}
        self.fetch([each for numbers in (*staged.values(), *named.values()) for each in numbers])
        self.fetch([each for thing in waiting for each in (thing.guess, found.names.get(thing.dollar))])
        # An exit is told from others of its name by its rooms, so those come first.
        for thing in sorted(waiting, key=lambda each: "exit" in each.parts):
            if copy := next((self.read[each] for each in staged[thing.label] if each in self.read), None):
                self.bind(thing.label, copy, is_adopted=False)
            elif thing.is_borrowed:
                self.borrow(thing)
            elif thing.label not in anew:
                self.adopt(thing, named[thing.label])

    def borrow(self, thing: Thing) -> None:
        number = self.found.names.get(thing.dollar) if thing.dollar else thing.guess
        if number is not None and number in self.read:
            self.bind(thing.label, self.read[number], is_adopted=False)
        else:
            cause = f"{thing.title} belongs to the core here, and the target has no {thing.title}."
            self.found.problems.append(Obstacle(cause, "Give your object a name of its own, or use the target's core."))

    def adopt(self, thing: Thing, namesakes: list[Obj]) -> None:
        found = self.found
        taken = {each.number for label, each in found.lock.items() if label in self.things}
        taken |= {self.found.former.get(thing.label, NOTHING)}
        orphans = [each.number for label, each in found.lock.items() if label not in self.things]
        dollar, numbering = found.names.get(thing.dollar), found.numbering()
        numbers = dict.fromkeys([thing.guess, dollar, *namesakes, *orphans])
        copies = [self.read[each] for each in numbers if each is not None and each in self.read and each not in taken]
        wanted = {key: numbering.there(part) for key, part in thing.parts.items()} if copies else {}
        scores = {each.number: _likeness(wanted, each) for each in copies if found.controls(each)}
        if thing.guess is not None and scores.get(thing.guess):
            scores[thing.guess] += 1000
        best = [number for number, score in scores.items() if score == max(scores.values()) and score > 0]
        # With nothing but a name and a parent in common, it may be another object that the player made.
        is_doubtful = best and scores[best[0]] == 1 and found.shipment.is_whole
        is_doubtful = is_doubtful and (self.has_lock or any(map(is_member, wanted)))
        if not best and dollar in scores:
            best, is_doubtful = [dollar], True
        if best[1:] or is_doubtful:
            cause = f"You already own {listed(best)} there, which may be {thing.title}."
            remedy = f"Add --adopt {thing.title}={best[0]} to use that one, or --new {thing.title} to make another."
            found.problems.append(Obstacle(cause, remedy))
        elif best:
            self.bind(thing.label, self.read[best[0]])


def _name_of(thing: Thing) -> str:
    return (thing.parts["name"].text or "") if "name" in thing.parts else ""


def _likeness(wanted: dict[str, Part], copy: Copy) -> int:
    """0 if it is not that object."""

    def same(key: str) -> bool:
        return key in wanted and digest(wanted[key]) == digest(copy.parts.get(key))

    members = [key for key in wanted if is_member(key)]
    shared = [key for key in members if key in copy.parts]
    if ".source" in wanted and wanted[".source"].text != str(NOTHING) and not same(".source"):
        return 0
    if same("name") and (shared or same("parent")):
        return 1 + 2 * len(shared) + sum(map(same, (".description", ".dest", "location")))
    theirs = [key for key in copy.parts if is_member(key)]
    has_same_code = any(same(key) for key in shared if key[0] == ":")
    return 2 if same("parent") and has_same_code and {*members} == {*theirs} else 0
