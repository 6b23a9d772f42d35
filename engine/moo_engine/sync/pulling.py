"""What `%pull` does."""

from __future__ import annotations

from collections.abc import Sequence

from moo_engine.db.objects import PROPERTY_BITS, VERB_BITS, Object
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.db.prepositions import NO_PREPOSITION, parse_preposition
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, PropertyDefinition
from moo_engine.formats.portable import LiteralScanner, Part, keyed, renumbered
from moo_engine.sync.comparing import changes
from moo_engine.sync.importing import plain_parent, variable_for
from moo_engine.sync.links import ObjectLinks
from moo_engine.sync.matching import note_identity, survey
from moo_engine.sync.merging import merged
from moo_engine.sync.parts import is_blank, listed
from moo_engine.sync.planning import numbers_in, order_digest
from moo_engine.sync.states import (
    LISTS_OF_EXITS,
    ORDER,
    UNSEEN,
    Base,
    Choices,
    Copy,
    Numbering,
    Parts,
    Record,
    agree,
    digest,
)
from moo_engine.sync.three_way import merged_verbs
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Obj
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.spelling import did_you_mean
from moo_engine.workspace.building import apply_definition, new_object, put_verb, remove_property
from moo_engine.workspace.console import Console

_LEFT_THERE = ("location", "exit", *LISTS_OF_EXITS)
_UNSENT = 2_000_000_000


class Pull:
    def __init__(self, shell: Console, links: ObjectLinks) -> None:
        self.shell, self.namespace, self.links, self.world = shell, shell.namespace, links, links.world
        self.syntax = self.namespace.syntax
        self.has_differences = False  # Some were left as they are.

    def counterpart(self, record: Object) -> Obj | None:
        """The server's object that a push would change."""
        found = survey(self.world, self.links.shipment(record, None, takes_along=False), self.links.lock, Choices())
        if found.problems:
            raise ShellError(found.problems[0].cause, "Pull it by its number there.", takes_back=True)
        if (label := str(record.id)) not in found.lock:
            return None
        self.links.save(found.lock, [label], is_pushed=False)
        return found.lock[label].number

    def read(self, number: Obj) -> Copy:
        if (copy := self.world.read([number]).get(number)) is None:
            raise ShellError(f"{self.world.address} has no object {number}.", takes_back=True)
        return copy

    def run(self, number: Obj, verb: str | None, name: str | None) -> View:
        namespace, copy = self.namespace, self.read(number)
        record = self.find_here(copy) if not name or self.links.here(number) is not None else None
        if copy.is_player and not (verb and record):
            raise ShellError(f"{number} is a player.", "Pull one of your own verbs, as in: %pull me:wave")
        is_new = record is None
        chosen = self.find_verb(copy.parts, verb, number) if verb else None
        if record is None or not verb:
            self.bring_ancestors(copy)
        record = record or self.make(copy, name)
        if name:
            namespace.bind(name, record.id)
        changed = self.update(record, copy, None if is_new else chosen, quietly=is_new)
        title = namespace.expression_for(record.id) + (chosen if chosen and not is_new else "")
        if not (changed or is_new):
            if self.has_differences:
                return Notice(f"Nothing was taken for {title} from {self.world.address}.")
            return Notice(f"{title} is the same here as on {self.world.address}.")
        done = f"Made {title}, {namespace.label(record.id)}," if is_new else f"Updated {title}"
        return Notice(f"{done} from {number} on {self.world.address}.")

    def find_here(self, copy: Copy) -> Object | None:
        """The known counterpart, or its twin if this world is a copy of that one."""
        objects = self.namespace.db.objects
        if (
            known := self.namespace.player if copy.number is self.world.player else self.links.here(copy.number)
        ) is not None:
            return objects.get(known)
        twin = objects.get(copy.number)
        is_twin = twin and (twin.name, twin.owner) == (copy.name, copy.owner)
        return twin if is_twin and str(copy.number) not in self.links.lock else None

    def find_verb(self, remote: dict[str, Part], word: str, number: Obj) -> str:
        names = {key: part.name.lower().replace("*", "").split() for key, part in remote.items() if key[0] == ":"}
        if key := next((key for key in names if word.lower().replace("*", "").partition(" ")[0] in names[key]), None):
            return key
        hint = did_you_mean(word, [name for each in names.values() for name in each])
        raise ShellError(f'{number} on {self.world.address} defines no verb "{word}".', hint, takes_back=True)

    def link(self, record: Object, copy: Copy) -> Record:
        known = self.links.lock.get(label := str(record.id))
        if known is None or known.number is not copy.number:
            is_borrowed = copy.is_player or self.links.names_there.get(self.links.dollar_of(record.id)) is copy.number
            known = self.links.lock[label] = Record(copy.number, copy.owner, is_borrowed)
        note_identity(known, copy)
        return known

    def bring_ancestors(self, heir: Copy) -> None:
        for number in numbers_in(heir.parts["parent"]):
            if self.links.here(number) is not None:
                continue
            if record := self.find_here(copy := self.read(number)):
                self.link(record, copy).is_borrowed = True
                self.links.save(self.links.lock.copy(), [str(record.id)], is_pushed=False)
                continue
            self.bring_ancestors(copy)
            self.update(record := self.make(copy, None), copy, None, quietly=True)
            self.shell.show(Notice(f"Made its ancestor {self.namespace.label(record.id)} from {number}."))

    def make(self, copy: Copy, name: str | None) -> Object:
        namespace, parent = self.namespace, self.links.here([*numbers_in(copy.parts["parent"]), NOTHING][0])
        with self.shell.conversation.muted():
            parent = plain_parent(namespace) if parent is None or parent is NOTHING else parent
            made = new_object(namespace, parent, copy.name)
        usual = variable_for(namespace, copy.name)
        namespace.bind(name or (usual if namespace.resolve(usual) is None else f"{usual}_{made.id.number}"), made.id)
        self.links.foreign.pop(str(made.id), None)
        self.links.lock.pop(str(made.id), None)
        return made

    def update(self, record: Object, copy: Copy, only: str | None, *, quietly: bool) -> bool:
        """Take the server's parts. Those that only this world has ever had stay, as do edits of verbs not named."""
        sent, foreign = self.link(record, copy), self.links.foreign.setdefault(str(record.id), {})
        verb, title = keyed(record.verbs).get(only or ""), self.namespace.expression_for(record.id)
        local = self.links.parts(record, verb) if verb or not only else {}
        gone = [key for key, base in reversed(sent.bases.items()) if base.there and key in local]
        keys = [only] if only else [key for key in dict.fromkeys([*copy.parts, *gone]) if key not in _LEFT_THERE]
        edits, known_foreign = self.edits(record, copy, only), {each for found in foreign.values() for each in found}
        changed, skipped, kept, merges = [], dict[str, str](), list[str](), dict[str, Base]()
        for key in [each for each in keys if each[0] != "~"]:
            theirs, flags = copy.parts.get(key), f"~{key[1:]}"
            if key in edits and not only:
                if (theirs := self.merge(edits[key], theirs, sent.bases[key])) is None:
                    kept.append(key)
                    continue
                merges[key] = Base(UNSEEN, digest(copy.parts[key]))
            new, strangers, twofold = self.translated(theirs) if theirs else (None, [], [])
            if new and key in merges:
                lines = merged((local[key].text or "").split("\n"), (new.text or "").split("\n"), "", self.syntax)
                new = new._replace(text="\n".join(lines))
            has_new_flags = key[0] == "." and flags in copy.parts and copy.parts[flags] != local.get(flags)
            if new and key not in local and is_blank(new):
                continue
            problem = twofold and f"{twofold[0]} would mean two objects in it, the server's and one of yours"
            if not problem and (has_new_flags or not agree(local.get(key), new, self.syntax)):
                problem = self.store(record, key, new) or ""
                changed += [] if problem else [(key, local.get(key), new)]
            if problem and only:
                raise ShellError(f"{copy.number}{key} cannot be pulled: {problem}.", takes_back=True)
            if problem:
                skipped[key] = problem
                merges.pop(key, None)
            else:
                foreign[key] = strangers
        is_reordered = not only and self.follow(record, copy)
        clashes = [key for key in kept if digest(copy.parts.get(key)) != sent.bases[key].there]
        sent.bases |= merges
        self.has_differences = bool(kept or skipped or merges)
        self.remember(record, copy, [key for key in keys if key not in (*skipped, *kept, *merges)], only)
        if changed and not quietly:
            self.shell.show(changes(changed, self.syntax))
        warnings: dict[str, Sequence[object]] = {
            f"Left out of {copy.number}: {{}}.": [f"{key} ({why})" for key, why in skipped.items()],
            "These are the server's numbers, and were kept: {}.": [
                *dict.fromkeys([each for found in foreign.values() for each in found if each not in known_foreign])
            ],
            "Changed on both sides, and merged: {}. Test, then push.": [title + key for key in merges],
            "Changed only here, so kept: {}.": [title + key for key in kept if key not in clashes],
            "Changed on both sides and not merged, so yours was kept: {}. %pull OBJ:VERB takes the server's.": [
                title + key for key in clashes
            ],
            "This replaced your changes to {}. %undo brings them back.": [title + key for key in edits if only],
        }
        for text, names in warnings.items():
            if names:
                self.shell.show(Notice(text.format(listed(names)), "warning"))
        return bool(changed or is_reordered)

    def wanted(self, record: Object, only: str | None) -> Parts:
        """Its parts with the server's numbers. Objects that are not there yet have numbers from `_UNSENT` up."""
        links = self.links
        shipment = links.shipment(record, keyed(record.verbs).get(only or ""))
        numbers = {
            label: links.lock[label].number if label in links.lock else Obj(_UNSENT + int(label[1:]))
            for label in shipment.things
        }
        numbering = Numbering(shipment, numbers, links.names_there, self.world.player, False)
        return {key: numbering.there(part) for key, part in shipment.things[str(record.id)].parts.items()}

    def edits(self, record: Object, copy: Copy, only: str | None) -> dict[str, Part | None]:
        """The verbs that have changed here since they were last pushed or pulled, and differ from the server's."""
        bases = self.links.lock[str(record.id)].bases
        keys = [key for key, base in bases.items() if key[0] == ":" and base.here and only in (None, key)]
        ours = self.wanted(record, only) if keys and (not only or only in keyed(record.verbs)) else {}
        return {
            key: ours.get(key)
            for key in keys
            if bases[key].is_edit(digest(ours.get(key))) and not agree(ours.get(key), copy.parts.get(key), self.syntax)
        }

    def merge(self, ours: Part | None, theirs: Part | None, base: Base) -> Part | None:
        """None if the server has nothing new, or the changes clash."""
        if not (ours and theirs and theirs.text is not None and base.lines) or digest(theirs) == base.there:
            return None
        sides = merged_verbs(ours, theirs, base.lines, self.syntax)
        return sides[0] if sides and sides[0] == sides[1] else None

    def follow(self, record: Object, copy: Copy) -> bool:
        """Take the server's order of verbs, and its rooms for an exit. Returns whether the order changed."""
        db, verbs = self.namespace.db, keyed(record.verbs)
        for room, key in zip(numbers_in(copy.parts.get("exit")), ("exits", "entrances"), strict=False):
            here = self.links.here(room)
            is_end = here is db.value(record.id, "source" if key == "exits" else "dest")
            if here is not None and is_end and type(held := db.value(here, key)) is list and record.id not in held:
                db.set_value(db.objects[here], key, [*held, record.id])
        theirs = iter([verbs[key] for key in copy.parts if key in verbs])
        ordered = tuple([next(theirs) if key in copy.parts else verb for key, verb in verbs.items()])
        if is_reordered := ordered != record.verbs:
            db.set_verbs(record, ordered)
        return is_reordered

    def remember(self, record: Object, copy: Copy, keys: list[str], only: str | None) -> None:
        links, label = self.links, str(record.id)
        parts, sent = self.wanted(record, only), links.lock[label]
        for key in keys:
            sent.note_copied(key, digest(parts.get(key)), digest(copy.parts.get(key)))
            sent.pending.pop(key, None)
        if not only:
            sent.bases[ORDER] = Base(order_digest(parts), order_digest(parts))
        sent.bases = {key: base for key, base in sent.bases.items() if any(base)}
        sent.note_verbs(copy)
        links.save({label: sent}, [label], is_pushed=False)

    def translated(self, part: Part) -> tuple[Part, list[Obj], list[Obj]]:
        """Also the numbers that stay the server's, and those of them that the part now has in both meanings."""
        strangers, ours = list[Obj](), set[Obj]()

        def spell(number: Obj) -> Obj | str:
            here = Obj(number.number - _UNSENT) if part.kind == "verb" and number.number >= _UNSENT else None
            if here is None and (here := self.links.here(number)) is None:
                strangers.append(number)
                return number
            dollar = self.links.dollar_of(here)  # Its uses went there as a number, if the server lacks the name.
            if dollar and part.kind == "verb" and self.links.names_there.get(dollar) is not number:
                return dollar
            ours.add(here)
            return here

        text = part.text and renumbered(part.text, spell)
        return part._replace(text=text), [*dict.fromkeys(strangers)], [each for each in strangers if each in ours]

    def store(self, record: Object, key: str, part: Part | None) -> str | None:
        """Returns why not, if it cannot be done."""
        namespace = self.namespace
        old = keyed(record.verbs).get(key)
        if part is None and old:
            namespace.db.replace_verb(old, None)
        elif part is None:
            remove_property(namespace, record, key[1:])
        elif part.text is None:
            return "you may not read it"
        elif part.kind == "verb":
            program = Program(part.text, self.syntax, stored=True)
            try:
                program.tree()
            except CompileError as error:
                return f"it does not compile here: {error.problems[0].message}"
            dobj, phrases, iobj = part.arguments
            preposition = NO_PREPOSITION if (found := parse_preposition(phrases)) is None else found
            put_verb(
                namespace,
                record,
                old,
                part.name,
                (dobj, preposition, iobj),
                program,
                None,
                _bits(part.flags, VERB_BITS),
            )
        else:
            try:
                apply_definition(namespace, record, self.definition(part), [])
            except ObjdefError as error:
                has_instance = "[[class = #" in part.text or "*anonymous*" in part.text
                return "it holds a waif or an anonymous object" if has_instance else error.message
        return None

    def definition(self, part: Part) -> ObjectDefinition:
        value, made = LiteralScanner(part.text or "", self.syntax, None, {}).value(), ObjectDefinition()
        if part.kind == "property":
            made.properties.append(
                PropertyDefinition(0, part.name, False, value, None, _bits(part.flags, PROPERTY_BITS))
            )
        elif part.kind == "flags":
            made.flags = {bit: letter in str(value) for letter, bit in OBJECT_BITS.items()}
        elif part.kind == "parent" and isinstance(value, list):
            made.parent, made.more_parents = value[0], tuple(value[1:])
        else:
            setattr(made, part.kind, value)
        return made


def _bits(letters: str | None, bits: dict[str, int]) -> int | None:
    return None if letters is None else sum([bit for letter, bit in bits.items() if letter in letters])
