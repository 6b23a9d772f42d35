"""What `%pull` does."""

from __future__ import annotations

from moo_engine.db.objects import PROPERTY_BITS, VERB_BITS, Object
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.db.prepositions import NO_PREPOSITION, parse_preposition
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, PropertyDefinition
from moo_engine.formats.portable import LiteralScanner, Part, keyed, renumbered
from moo_engine.sync.comparing import changes
from moo_engine.sync.importing import plain_parent, variable_for
from moo_engine.sync.links import ObjectLinks
from moo_engine.sync.matching import note_identity, survey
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
    Record,
    agree,
    digest,
    is_wording,
)
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Obj
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.spelling import did_you_mean
from moo_engine.workspace.building import apply_definition, new_object, put_verb, remove_property
from moo_engine.workspace.console import Console

_LEFT_THERE = ("location", "exit", *LISTS_OF_EXITS)


class Pull:
    def __init__(self, shell: Console, links: ObjectLinks) -> None:
        self.shell, self.namespace, self.links, self.world = shell, shell.namespace, links, links.world
        self.syntax = self.namespace.syntax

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
        """Take the server's parts. Those that only this world has ever had stay."""
        sent, foreign = self.link(record, copy), self.links.foreign.setdefault(str(record.id), [])
        verb = keyed(record.verbs).get(only or "")
        local = self.links.parts(record, verb) if verb or not only else {}
        gone = [key for key, base in reversed(sent.bases.items()) if base.there and key in local]
        keys = [only] if only else [key for key in dict.fromkeys([*copy.parts, *gone]) if key not in _LEFT_THERE]
        known_foreign, changed, skipped = len(foreign), [], dict[str, str]()
        for key in [each for each in keys if each[0] != "~"]:
            new, flags = self.translated(copy.parts[key], foreign) if key in copy.parts else None, f"~{key[1:]}"
            has_new_flags = key[0] == "." and flags in copy.parts and copy.parts[flags] != local.get(flags)
            if new and key not in local and is_blank(new):
                continue
            if has_new_flags or not agree(local.get(key), new, self.syntax):
                if problem := self.store(record, key, new):
                    skipped[key] = problem
                    if only:
                        raise ShellError(f"{copy.number}{key} cannot be pulled: {problem}.", takes_back=True)
                else:
                    changed.append((key, local.get(key), new))
        is_reordered = not only and self.follow(record, copy)
        self.remember(record, copy, [key for key in keys if key not in skipped], only)
        if changed and not quietly:
            self.shell.show(changes(changed, self.syntax))
        if skipped:
            reasons = [f"{key} ({why})" for key, why in skipped.items()]
            self.shell.show(Notice(f"Left out of {copy.number}: {listed(reasons)}.", "warning"))
        if kept := foreign[known_foreign:]:
            self.shell.show(Notice(f"These are the server's numbers, and were kept: {listed(kept)}.", "warning"))
        return bool(changed or is_reordered)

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
        shipment, sent = links.shipment(record, keyed(record.verbs).get(only or "")), links.lock[label]
        numbers = {each: links.lock[each].number if each in links.lock else NOTHING for each in shipment.things}
        numbering = Numbering(shipment, numbers, links.names_there, self.world.player, False)
        parts = shipment.things[label].parts
        for key in keys:
            here = digest(numbering.there(parts[key])) if key in parts else ""
            there, base = digest(copy.parts.get(key)), sent.bases.get(key, Base("", UNSEEN))
            # Having seen a live value is no leave to replace it: only naming it is.
            is_live = key[0] == "." and here and there != base.there and not is_wording(key)
            sent.bases[key] = base._replace(pulled=here) if is_live else Base(here, there)
            sent.pending.pop(key, None)
        if not only:
            sent.bases[ORDER] = Base(order_digest(parts), order_digest(parts))
        sent.bases = {key: base for key, base in sent.bases.items() if any(base)}
        links.save({label: sent}, [label], is_pushed=False)

    def translated(self, part: Part, foreign: list[Obj]) -> Part:
        def spell(number: Obj) -> Obj | str:
            if (here := self.links.here(number)) is None:
                foreign.extend([] if number in foreign else [number])
                return number
            dollar = self.links.dollar_of(here)  # Its uses went there as a number, if the server lacks the name.
            return (
                dollar if dollar and part.kind == "verb" and self.links.names_there.get(dollar) is not number else here
            )

        return part._replace(text=part.text and renumbered(part.text, spell))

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
