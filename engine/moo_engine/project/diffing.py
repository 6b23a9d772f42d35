"""What `moolab diff` does: how two worlds differ, by object, verb and property."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from moo_engine.db.objects import PROPERTY_BITS, SHADOWED, VERB_BITS, Object, letters
from moo_engine.db.prepositions import preposition_name
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.portable import Part, exact_literal, keyed, renumbered
from moo_engine.sync.comparing import change_lines
from moo_engine.sync.parts import named_objects
from moo_engine.sync.remote import parent_part
from moo_engine.sync.states import ORDER, Parts, by_key, full_title, hashed, listing, verbs_in
from moo_engine.values.errors import TooLarge
from moo_engine.values.literals import quote
from moo_engine.values.types import Obj
from moo_engine.views.data import Span, Text
from moo_engine.views.values import short_literal
from moo_engine.world.image import Image
from moo_engine.world.ledger import CELL_NAMES, Ledger

_ONLY_IN_OLD = 1_000_000_000  # Added to a number that the new world has for another object.


def world_differences(old: Image, new: Image) -> Iterator[Text]:
    titles = _titles(old), _titles(new)
    pairs, syntax = _pairs(old, new, *titles), new.dialect.syntax
    names = {pairs[number]: title for number, title in titles[0].items() if number in pairs} | titles[1]
    matched = {after: before for before, after in pairs.items()}

    def title_of(record: Object, known: dict[Obj, str]) -> str:
        return known.get(record.id, str(record.id))

    def translated(number: Obj) -> Obj:
        is_other = number in old.db.objects and number not in pairs and number in new.db.objects
        return Obj(_ONLY_IN_OLD + number.number) if is_other else pairs.get(number, number)

    def spelled(number: Obj) -> str:
        if (former := Obj(number.number - _ONLY_IN_OLD)) in old.db.objects:
            return titles[0].get(former, f"{former} (as it was)")
        return names.get(number, str(number))

    def in_code(number: Obj) -> str:
        """A `$name` would hide a change from the number to that name."""
        title = spelled(number).partition(" ")[0]
        return str(Obj(number.number % _ONLY_IN_OLD)) if title[0] == "$" else title

    for record in old.db.objects.values():
        if record.id not in pairs and type(record.id) is Obj:
            yield Span(f"- {title_of(record, titles[0])}: {quote(record.name)}", "removed")
    for number, record in sorted(new.db.objects.items(), key=lambda entry: entry[0].number):
        if type(number) is not Obj:
            continue
        if number not in matched:
            yield Span(
                f"+ {title_of(record, names)}: {quote(record.name)}, a child of {spelled(record.parent)}", "added"
            )
            continue
        before, after = _parts(old.db.objects[matched[number]], translated), _parts(record, lambda each: each)
        if [key for key in verbs_in(before) if key in after] != [key for key in verbs_in(after) if key in before]:
            before[ORDER], after[ORDER] = [Part("name", ORDER, " ".join(verbs_in(each))) for each in (before, after)]
        for key in dict.fromkeys([*before, *after]):
            was, now = before.get(key), after.get(key)
            if was == now or (key[0] in "~@" and not (was and now)):
                continue
            is_alike = was and now and was.kind == "verb" and was._replace(text="") == now._replace(text="")
            if was and now and is_alike and listing(was.text or "", syntax) == listing(now.text or "", syntax):
                continue
            was, now = [
                each and each._replace(text=renumbered(each.text or "", in_code if each.kind == "verb" else spelled))
                for each in (was, now)
            ]
            name = title_of(record, names)
            yield from change_lines(
                f"{name}{key[1:]} (its owner)" if key[0] == "@" else full_title(name, key), was, now, syntax
            )


def _titles(image: Image) -> dict[Obj, str]:
    db = image.db
    known = [*Ledger(image.names).all(CELL_NAMES).items(), *named_objects(db).items()]
    return {number: name for name, number in reversed(known) if type(number) is Obj and number in db.objects}


def _pairs(old: Image, new: Image, old_titles: dict[Obj, str], new_titles: dict[Obj, str]) -> dict[Obj, Obj]:
    """By label or `$name`; then by number and name; then by a name that only one has; then by number."""
    pairs: dict[Obj, Obj] = {}
    marks: list[Callable[[Object, dict[Obj, str]], object]] = [
        lambda record, titles: titles.get(record.id),
        lambda record, titles: (record.id, record.name),
        lambda record, titles: record.name,
        lambda record, titles: None if record.id in titles else record.id,
    ]
    for mark in marks:
        sides = []
        for image, titles, taken in (old, old_titles, {*pairs}), (new, new_titles, {*pairs.values()}):
            found = {number: mark(record, titles) for number, record in image.db.objects.items() if number not in taken}
            counts = Counter(found.values())
            sides.append({each: number for number, each in found.items() if each is not None and counts[each] == 1})
        pairs |= {number: sides[1][each] for each, number in sides[0].items() if each in sides[1]}
    return pairs


def _parts(record: Object, translate: Callable[[Obj], Obj]) -> Parts:
    """A key that starts with `@` is for the owner of a verb or a property."""
    flags = " ".join([word for word, bit in FLAG_ATTRIBUTES.items() if record.flags & bit])
    parts = [
        Part("name", "name", quote(record.name)),
        parent_part(record.parents),
        Part("flags", "flags", quote(flags)),
    ]
    parts.append(Part("location", "location", str(record.location)))
    owners = {"owner": record.owner}
    for key, slot in record.slots.items():
        if slot.value is not None and not key.endswith(SHADOWED) and key != "object_size":
            try:
                text = exact_literal(slot.value)
            except TooLarge:
                text = f"{short_literal(slot.value)} (too large to compare)"
            text = f'"(hidden {hashed(text)[:4]})"' if key == "password" and slot.value else text
            parts.append(
                Part("property", key, text, letters(slot.perms, PROPERTY_BITS) if record.defines(key) else None)
            )
            owners |= {f"@.{key}": slot.owner} if slot.owner is not record.owner else {}
    for key, verb in keyed(record.verbs).items():
        arguments = verb.dobj, preposition_name(verb.preposition), verb.iobj
        code = verb.program.source if verb.program else ""
        parts.append(Part("verb", verb.names, code, letters(verb.perms, VERB_BITS), arguments))
        owners[f"@{key}"] = verb.owner
    found = by_key(parts) | {key: Part("name", key, str(owner)) for key, owner in owners.items()}
    return {key: part._replace(text=renumbered(part.text or "", translate)) for key, part in found.items()}
