"""Writing the objects and programs of a dump."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise

from moo_engine.db.database import Database
from moo_engine.db.objects import ARGUMENT_SPECIFIERS, Object
from moo_engine.formats.dump.slots import SlotWriter
from moo_engine.formats.dump.writer import Writer
from moo_engine.formats.files import Unwritable
from moo_engine.formats.programs import compiles, fingerprint, stand_in
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj

MOST_RECYCLED = 10_000_000  # A dump has a line for each.

Original = tuple[int, int, int, bool, str]  # Object, verb index, fingerprint, whether stored, the author's text.


def in_order(records: Iterable[Object]) -> list[Object]:
    return sorted(records, key=lambda record: record.id.number)


def require_few_recycled(db: Database) -> None:
    if db.max_object - len(db.objects) > MOST_RECYCLED:
        raise Unwritable(f"a dump has a line for each number up to #{db.max_object}, and too many are unused")


def write_objects(writer: Writer, db: Database) -> None:
    """The objects as formats 1 to 4 have them."""
    require_few_recycled(db)
    records, put, slots = in_order(db.objects.values()), writer.put, SlotWriter(writer, db.objects)
    content, neighbour = _chains({record.location for record in records}, db.contents)
    child, sibling = _chains({record.parent for record in records}, db.children)
    written = 0
    for record in records:
        number = record.id
        if len(record.parents) > 1:
            raise Unwritable(f"{number} has several parents, which format 4 has no place for")
        if written < number.number:
            _write_recycled(writer, range(written, number.number))
        written = number.number + 1
        put(f"#{number.number}\n")
        writer.line(record.name)
        put(
            f"\n{record.flags}\n{record.owner.number}\n"
            f"{record.location.number}\n{content.get(number, -1)}\n{neighbour.get(number, -1)}\n"
            f"{record.parent.number}\n{child.get(number, -1)}\n{sibling.get(number, -1)}\n"
        )
        write_definitions(writer, record)
        slots.write(record)
        writer.flush_if_full()
    _write_recycled(writer, range(written, db.max_object + 1))


def write_definitions(writer: Writer, record: Object) -> None:
    writer.put(f"{len(record.verbs)}\n")
    for verb in record.verbs:
        writer.line(verb.names)
        bits = verb.perms | ARGUMENT_SPECIFIERS.index(verb.dobj) << 4 | ARGUMENT_SPECIFIERS.index(verb.iobj) << 6
        writer.put(f"{verb.owner.number}\n{bits}\n{verb.preposition}\n")
    writer.put(f"{len(record.defined)}\n")
    for name in record.defined:
        writer.line(name)


def write_programs(writer: Writer, records: Iterable[Object]) -> list[Original]:
    """Returns the texts that the programs as written do not give back."""
    originals: list[Original] = []
    for record in in_order(records):
        for index, verb in enumerate(record.verbs):
            if (program := verb.program) is None:
                continue
            text = dumped_text(program)
            writer.put(f"{record.id}:{index}\n{ended(text)}")
            if text != program.source and not (compiles(program) and program.source == "\n".join(program.listing())):
                originals.append(
                    (record.id.number, index, fingerprint(text, program.source), program.stored, program.source)
                )
            writer.flush_if_full()
    return originals


def dumped_text(program: Program) -> str:
    """What a dump holds for `program`: text that the real server compiles."""
    source = program.source
    if program.stored and "\n." not in "\n" + source and "\r\n" not in source + "\n":
        return source  # Unparsed, or a checkpoint would hold up the players: see `check_programs`.
    if not compiles(program):
        return stand_in(source)
    return "\n".join(program.listing(parenthesize=True, indent=False))


def ended(text: str) -> str:
    return text + "\n.\n" if text else ".\n"


def _chains(holders: set[Obj], members: Callable[[Obj], list[Obj]]) -> tuple[dict[Obj, int], dict[Obj, int]]:
    """Each holder's first member, and each member's next."""
    first, following = {}, {}
    for holder in holders:
        if listed := members(holder):
            first[holder] = listed[0].number
            following.update({member: after.number for member, after in pairwise(listed)})
    return first, following


def _write_recycled(writer: Writer, numbers: range) -> None:
    for number in numbers:
        writer.put(f"#{number} recycled\n")
        writer.flush_if_full()
