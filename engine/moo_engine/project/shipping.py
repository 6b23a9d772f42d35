"""A project as a shipment for the planner."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from moo_engine.db.objects import PROPERTY_BITS, Object, letters
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.formats.files import FormatError
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.portable import BOOKKEEPING, Part, exact_literal, keyed, references, renumbered, with_leaves
from moo_engine.project.building import BUILT, Project, require_compiling
from moo_engine.project.config import shown
from moo_engine.project.sources import Source, is_label, parents_of
from moo_engine.sync.parts import link_exits, verb_part
from moo_engine.sync.planning import Plan
from moo_engine.sync.remote import parent_part
from moo_engine.sync.states import Parts, Shipment, Thing, by_key, listing
from moo_engine.syntax.program import Program
from moo_engine.values.errors import TooLarge
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.views.spelling import did_you_mean


def shipment_of(project: Project) -> Shipment:
    """`project` is newly built. Its files say what is meant by a number, which the built world cannot."""
    sources, built, things = project.sources, project.ledger.all(BUILT), {}
    labels = {each.number: label for label, each in built.items()}
    records = [project.db.objects[number] for number in labels]
    for label, source in sources.objects.items():
        record, is_borrowed = project.db.objects[built[label].number], built[label].is_borrowed
        parts = _parts(project, source, record, is_borrowed)
        if not is_borrowed:
            link_exits(project.db, record, parts, records)
        if "exit" in parts:
            parts["exit"] = _with_stand_ins(project, source, parts["exit"], labels)
        things[label] = Thing(label, label, parts, label if label[0] == "$" else "", is_borrowed)
    return Shipment(things, dict(sources.names), sources.syntax, is_whole=True)


def check_changed_verbs(project: Project, plan: Plan) -> None:
    """What has not changed was checked when it was sent. Raises FormatError."""
    sources = project.sources
    for label, work in plan.work.items():
        for key in [key for key, _, new in work.changes if new and key[0] == ":"]:
            source = sources.objects[label]
            code = source.verbs[key].source
            require_compiling(source, key, Program(sources.code(code, sources.stand_in), sources.syntax))
            for word, start in references(code):
                if word[0] != "$" and word.lower() not in sources.objects and is_label(word, sources.syntax):
                    advice = did_you_mean(word, [each.definition.label for each in sources.objects.values()])
                    line = source.place(key).code_line + code.count("\n", 0, start)
                    raise FormatError(
                        shown(source.file.path), f"no object has the label {word}. {advice}".strip(), line
                    )


def _with_stand_ins(project: Project, source: Source, part: Part, labels: dict[Obj, str]) -> Part:
    """For a part that was read from the built world."""
    sources, known = project.sources, dict[Obj, str]()
    for name in *sources.names.values(), *source.uses:
        if name[0] == "$" and type(number := project.db.value(SYSTEM, name[1:])) is Obj:
            known[number] = name
    known |= labels
    return part._replace(text=renumbered(part.text or "", lambda n: sources.stand_in(known[n]) if n in known else n))


def _parts(project: Project, source: Source, record: Object, is_borrowed: bool) -> Parts:
    definition, sources = source.definition, project.sources

    def leaf(item: Any) -> Value:
        """A `$name` such as `$nothing` or `$maxint` stands for a plain value."""
        name = sources.names.get(item, "") if type(item) is Obj else ""
        value = project.db.value(SYSTEM, name[1:]) if name[:1] == "$" else None
        is_plain = value is not None and not (type(value) is Obj and value.number > 0)
        return value if value is not None and is_plain else item

    def literal(value: Value, key: str) -> str:
        try:
            return exact_literal(with_leaves(value, leaf))
        except TooLarge:
            source.fail("this value is too large to ship", key)

    for word, bit in FLAG_ATTRIBUTES.items():
        if definition.flags.get(bit) and bit not in OBJECT_BITS.values():
            source.fail(f"a deploy cannot make a {word}; make that object in a test instead", word)
    parents: Any = with_leaves([*parents_of(definition)], leaf)
    parts = [Part("name", "name", quote(record.name))] if not is_borrowed or definition.name is not None else []
    parts += [] if is_borrowed else [parent_part(parents)]
    if definition.flags or not is_borrowed:
        parts.append(Part("flags", "flags", quote(letters(record.flags, OBJECT_BITS))))
    if definition.location is not None:
        parts.append(Part("location", "location", literal(definition.location, "location")))
    for each in definition.properties:
        key, is_own = each.name.lower(), record.defines(each.name.lower())
        if is_own or (each.value is not None and key not in BOOKKEEPING):
            flags = letters(record.slots[key].perms, PROPERTY_BITS) if is_own else None
            parts.append(
                Part("property", each.name, literal(0 if each.value is None else each.value, f".{key}"), flags)
            )
    aliases = record.slots.get("aliases")
    if aliases and aliases.value is not None and not is_borrowed and ".aliases" not in source.spans:
        parts.append(Part("property", "aliases", literal(aliases.value, "name")))
    found = by_key(parts)
    for key, verb in keyed(record.verbs).items():
        if key in source.verbs:
            code = sources.code(source.verbs[key].source, sources.stand_in)
            code = code if code.isascii() else "\n".join(listing(code, sources.syntax))  # It may be in a comment.
            found[key] = verb_part(replace(verb, program=None))._replace(text=code)
    return found
