"""A world as it would be with the objects of some texts in it. The world itself is not touched, and no code is run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Literal

from moo_engine.analysis.outline import Member, Outline, Subject
from moo_engine.analysis.remarks import Remark
from moo_engine.analysis.static_values import Scope
from moo_engine.db.database import Database
from moo_engine.db.journal import Mark
from moo_engine.db.objects import DEBUG, EXECUTE, READ, Object, Verb, full_names
from moo_engine.db.overlay import Overlay
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, parse_body, parse_objects
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value, numbered
from moo_engine.views.namespace import Namespace
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.verbs import METHOD

# What `object #12` means: the world's own #12, a new object, or #12 of a world that has only these texts' objects.
Numbers = Literal["world's", "new", "whole"]


def _on(base: Namespace, db: Database, labels: Mapping[str, Value]) -> Namespace:
    """The same names and more, for another database."""
    twin = copy(base)
    twin.db, twin.variables = db, dict(base.variables)
    vars(twin)["bound"] = lambda: {**base.bound(), **labels}
    twin.presentation = vars(base)["_present"](twin)
    return twin


def as_it_was(namespace: Namespace, mark: Mark) -> Namespace:
    records = {**namespace.db.objects, **mark.originals()}
    return _on(namespace, Database(filter(None, records.values()), mark.max_object, mark.players), {})


class DraftWorld:
    """`records` and `verbs` say what the texts' subjects and verbs became. What is wrong is in `faults`."""

    def __init__(self, base: Namespace, outlines: Sequence[Outline], numbers: Numbers = "new") -> None:
        self._base, self._numbers = base, numbers
        self._db = Overlay(Database() if numbers == "whole" else base.db)
        self.labels: dict[str, Value] = {}  # In lower case.
        self.namespace = _on(base, self._db, self.labels)
        self.records: dict[Subject, Object] = {}
        self.verbs: dict[Member, Verb] = {}
        self.faults: dict[Member | Subject, Remark] = {}  # Each at an offset from the start of its head or label.
        self._names: dict[str, Value] = {}  # Labels, constants and new `$names`, in lower case.
        self._defined: set[Obj] = set()
        for outline in outlines:
            self._read_constants(outline)
        taken = [*self._names.values(), *[self._number(each.label) for one in outlines for each in one.subjects]]
        self._db.max_object = max([self._db.max_object, *[each.number for each in taken if type(each) is Obj]])
        for outline in outlines:
            for subject in outline.subjects:
                self._make(subject)
        said = {
            subject: [(each, self._read(outline, subject, each)) for each in subject.members]
            for outline in outlines
            for subject in outline.subjects
        }
        for subject, record in self.records.items():
            self._set_attributes(subject, record, said[subject])
        self._add_system_names()
        for subject in sorted(self.records, key=lambda each: len(self._db.lineage(self.records[each]))):
            self._add_properties(subject, self.records[subject], said[subject])
        for outline in outlines:
            for subject in outline.subjects:
                self._add_verbs(outline, subject, said[subject])
        self._db.caches.forget_all()

    def follow(self, old: Outline, new: Outline) -> None:
        """Take a text's next version, whose `shape` is the same."""
        pairs = list(zip(old.constants, new.constants, strict=True))
        for was, now in zip(old.subjects, new.subjects, strict=True):
            pairs += zip(was.members, now.members, strict=True)
            if was in self.records:
                self.records[now] = self.records.pop(was)
            if was in self.faults:
                self.faults[now] = self.faults.pop(was)
        for before, after in pairs:
            if before in self.faults:
                self.faults[after] = self.faults.pop(before)
            if before in self.verbs:
                verb = self.verbs[after] = self.verbs.pop(before)
                verb.program = self._program(new, after)  # In place, since the verb is this draft's own.

    def resolve(self, name: str) -> Value | None:
        if (key := name.lower()) in self._names:
            return self._names[key]
        return None if self._numbers == "whole" else self._base.resolve(name)

    # Objects

    def _read_constants(self, outline: Outline) -> None:
        for member in outline.constants:
            try:
                parse_objects(outline.text[slice(*member.head)], self._base.syntax, self.resolve, self._names)
            except ObjdefError as error:
                self.faults[member] = _remark(error)

    def _number(self, label: str) -> Obj | None:
        return Obj(int(label[1:])) if label[:1] == "#" and label[1:].isdecimal() and len(label) < 19 else None

    def _object_meant(self, expression: str) -> Obj | None:
        scope = Scope(self._base)
        scope.names.update(self._names)
        return number if type(number := scope.value_of(expression)) is Obj else None

    def _make(self, subject: Subject) -> None:
        label, key, db = subject.label, subject.label.lower(), self._db
        if subject.form == "verb":
            if (number := self._object_meant(label)) is not None and number in db.objects:
                self.records[subject] = self._db.own(number)
            return
        meant = self._names.get(key, self._number(label))
        if meant is None and (label[:1] == "$" or subject.form == "%%object"):
            meant = self.resolve(label)
        if subject.form == "object" and type(meant) is Obj and meant in self._defined:
            self.faults[subject] = Remark("syntax", 0, len(label), f"{label} is defined twice.")
            meant, key = None, ""
        if self._numbers == "new" and subject.form == "object" and label[:1] != "$":
            meant = None
        if type(meant) is not Obj or meant.number < 0 or (meant not in db.objects and self._numbers != "whole"):
            db.max_object += 1
            meant = numbered(db.max_object)
        if meant not in db.objects:
            db.put(Object(meant, label.lstrip("$"), NOTHING if self._numbers == "whole" else self._base.player), ())
        self.records[subject] = self._db.own(meant)
        self._defined.add(meant)
        if key and key[0] != "#":
            self._names[key] = meant
            if key[0] != "$":
                self.namespace.variables[key] = meant
                if self._numbers != "whole":
                    self.labels[key] = meant

    def _read(self, outline: Outline, subject: Subject, member: Member) -> ObjectDefinition:
        text = outline.text[slice(*member.head)]
        if subject.form == "verb":
            text = f"verb x ({member.specifiers})"
        unknown: list[str] = []

        def resolve(name: str) -> Value:
            if (value := self.resolve(name)) is None:
                unknown.append(name)
            return NOTHING if value is None else value

        try:
            definition = parse_body(text + ("\nendverb" if member.kind == "verb" else ""), self._base.syntax, resolve)
        except ObjdefError as error:
            if subject.form != "verb":
                self.faults[member] = _remark(error)
            return ObjectDefinition()
        if unknown:
            name, start = unknown[0], text.rfind(unknown[0])
            message = f"{name} is not defined. {did_you_mean(name, self._names, '{}')}".strip()
            self.faults[member] = Remark("unknown-name", start, start + len(name), message)
        return definition

    def _set_attributes(
        self, subject: Subject, record: Object, said: Iterable[tuple[Member, ObjectDefinition]]
    ) -> None:
        db = self._db
        if subject.parent and (parent := self._object_meant(subject.parent)) is not None:
            self._set_parents(record, [parent])
        for member, each in said:
            db.put_attributes(record, each.name, each.owner, each.location)
            for bit, is_set in each.flags.items():
                db.set_flags(record, record.flags | bit if is_set else record.flags & ~bit)
            if each.parent is not None and not self._set_parents(record, [each.parent, *each.more_parents]):
                length = member.head.end - member.head.start
                self.faults[member] = Remark("syntax", 0, length, "An object cannot descend from itself.")

    def _set_parents(self, record: Object, numbers: list[Obj]) -> bool:
        db = self._db
        parents = [db.objects[each] for each in numbers if each in db.objects]
        if any(record in db.lineage(each) for each in parents):
            return False
        db.put(record, tuple([each.id for each in parents]))
        return True

    # Members

    def _add_system_names(self) -> None:
        for key, value in self._names.items():
            if key[0] == "$" and SYSTEM in self._db.objects:
                self._db.put_property(self._db.own(SYSTEM), key[1:], value)

    def _add_properties(
        self, subject: Subject, record: Object, said: Iterable[tuple[Member, ObjectDefinition]]
    ) -> None:
        for member, definition in said:
            if member.kind not in ("property", "override") or not member.name:
                continue
            if member.kind == "override" and record.parents and not self._db.nearest_slot(record, member.name.lower()):
                start, end = [each - member.head.start for each in member.name_span]
                hint = did_you_mean(member.name, self._db.property_names(record)) or "Write `property` to define it."
                message = f'{subject.label} inherits no property "{member.name}". {hint}'
                self.faults.setdefault(member, Remark("unknown-property", start, end, message))
            self._db.put_property(
                record, member.name, definition.properties[0].value if definition.properties else None
            )

    def _program(self, outline: Outline, member: Member) -> Program | None:
        return Program(outline.text[slice(*member.code)], self._base.syntax) if member.code else None

    def _add_verbs(self, outline: Outline, subject: Subject, said: Iterable[tuple[Member, ObjectDefinition]]) -> None:
        record = self.records.get(subject)
        verbs = list(record.verbs if record else ())
        earlier = {verb.names.lower(): place for place, verb in reversed([*enumerate(verbs)])}
        owner = record.owner if record and subject.form == "object" else self._base.player
        for member, definition in said:
            if member.kind != "verb":
                continue
            key = member.name.lower()
            place = earlier.pop(key, None)
            if place is None and subject.form == "verb":
                place = next((at for at, verb in enumerate(verbs) if key in full_names(verb.names.lower())), None)
            verb = Verb(record.id if record else NOTHING, member.name, owner, READ | EXECUTE | DEBUG, *METHOD)
            verb = replace(verb if place is None else verbs[place], program=self._program(outline, member))
            for each in definition.verbs:
                verb.dobj, verb.preposition, verb.iobj = each.dobj, each.preposition, each.iobj
                verb.owner = verb.owner if each.owner is None else each.owner
                verb.perms = verb.perms if each.perms is None else each.perms
            self.verbs[member] = verb
            if place is None:
                verbs.append(verb)
            else:
                verbs[place] = verb
        if record:
            self._db.set_verbs(record, tuple(verbs))


def _remark(error: ObjdefError) -> Remark:
    return Remark("syntax", error.start, error.end, f"{error.message[0].upper()}{error.message[1:]}.")
