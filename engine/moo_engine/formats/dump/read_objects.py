"""The objects and programs of a dump."""

from __future__ import annotations

import re

from moo_engine.db.objects import ARGUMENT_SPECIFIERS, Object, Verb
from moo_engine.db.prepositions import ANY_PREPOSITION, PREPOSITIONS
from moo_engine.formats.dump.keywords import modernize
from moo_engine.formats.dump.reader import Reader
from moo_engine.formats.dump.slots import SlotReader
from moo_engine.formats.inheritance import find_bad_link
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Obj

_LINKS = ("owner", "location", "first content", "next content", "parent", "first child", "next sibling")
_HEAD = re.compile(r".*\n([0-9]{1,9})\n" + r"(-?[0-9]{1,20})\n" * len(_LINKS)).match
_VERB = re.compile(r"(-?[0-9]{1,20})\n" * 3).match
_PROGRAM = re.compile(r"#([0-9]{1,20}):([0-9]{1,9})\n").match

Chain = dict[Obj, Obj]  # Formats 1 to 4 keep children and contents as linked lists. #-1 is left out.


def read_objects(reader: Reader, count: int) -> dict[Obj, Object]:
    """The objects of formats 1 to 4, checked, and each in its place among its siblings and neighbours."""
    objects: dict[Obj, Object] = {}
    starts: dict[Obj, int] = {}
    chains: tuple[Chain, ...] = ({}, {}, {}, {})
    lone_parents: dict[Obj, tuple[Obj, ...]] = {NOTHING: ()}
    slots, numbered = SlotReader(reader), reader.objects.__getitem__
    for index in range(count):
        start, reader.within = reader.at, "the list of objects"
        if (line := reader.line()) != f"#{index}":
            if line == f"#{index} recycled":
                continue
            reader.expected(f"#{index}", start)
        reader.within, number, name = f"object {line}", numbered(line[1:]), reader.line()
        if (head := _HEAD(reader.text, reader.at)) is None:
            _explain_head(reader)
            reader.expected("flags and links")
        reader.at = head.end()
        owner, location, content, neighbour, parent, child, sibling = map(numbered, head.groups()[1:])
        for chain, link in zip(chains, (content, neighbour, child, sibling), strict=True):
            if link is not NOTHING:
                chain[number] = link
        parents = lone_parents.setdefault(parent, (parent,))
        record = objects[number] = Object(number, name, owner, int(head[1]), parents, 0, location)
        starts[number] = start
        read_definitions(reader, record)
        slots.read(record)
    if fault := find_bad_link(objects):
        reader.fail(fault[1], starts[fault[0]])
    _follow(reader, objects, starts, chains[0], chains[1], "contents", "location", "content_order")
    _follow(reader, objects, starts, chains[2], chains[3], "children", "parent", "child_order")
    return objects


def read_definitions(reader: Reader, record: Object) -> None:
    """The verbs and the names of the properties that `record` defines."""
    if count := reader.count("verbs"):
        record.verbs = tuple([_read_verb(reader, record.id) for _ in range(count)])
    if count := reader.count("properties"):
        record.defined = tuple([reader.line() for _ in range(count)])


def read_programs(reader: Reader, objects: dict[Obj, Object], count: int) -> None:
    for _ in range(count):
        reader.within = "the list of programs"
        if (head := _PROGRAM(reader.text, reader.at)) is None:
            reader.expected("a verb such as #1:0")
        record, index, name = objects.get(reader.objects[head[1]]), int(head[2]), head[0].strip()
        if record is None or index >= len(record.verbs):
            reader.fail(f"there is a program for {name}, but no such {'verb' if record else 'object'}")
        if record.verbs[index].program is not None:
            reader.fail(f"there are two programs for {name}")
        reader.at, reader.within = head.end(), f"the program of {name}"
        source, _ = modernize(reader.program(), reader.version, reader.syntax)
        record.verbs[index].program = Program(source, reader.syntax, stored=True)


def _read_verb(reader: Reader, definer: Obj) -> Verb:
    names, start = reader.line(), reader.at
    if (numbers := _VERB(reader.text, start)) is None:
        for what in "a verb's owner", "a verb's permission bits", "a preposition":
            reader.number(what)
        reader.expected("a verb", start)
    owner, bits, preposition, reader.at = reader.objects[numbers[1]], int(numbers[2]), int(numbers[3]), numbers.end()
    dobj, iobj = bits >> 4 & 3, bits >> 6
    if not (dobj < len(ARGUMENT_SPECIFIERS) and 0 <= iobj < len(ARGUMENT_SPECIFIERS)):
        reader.expected("a verb's permission bits", numbers.start(2))
    if not ANY_PREPOSITION <= preposition < len(PREPOSITIONS):
        reader.expected("a preposition", numbers.start(3))
    return Verb(definer, names, owner, bits & 15, ARGUMENT_SPECIFIERS[dobj], preposition, ARGUMENT_SPECIFIERS[iobj])


def _explain_head(reader: Reader) -> None:
    """Go through the lines that `_HEAD` did not match, to fail at the right one."""
    reader.line()
    reader.count("the flags")
    for link in _LINKS:
        reader.number(f"its {link}")


def _follow(
    reader: Reader, objects: dict[Obj, Object], starts: dict[Obj, int], first: Chain, following: Chain,
    members: str, link: str, order: str,
) -> None:  # fmt: skip
    """Number each object by its place in a linked list, which must agree with its own `link`."""
    for holder, head in first.items():
        place, previous, number = 0, holder, head
        while number is not NOTHING:
            if (record := objects.get(number)) is None:
                reader.fail(f"the {members} of {holder} include {number}, which does not exist", starts[previous])
            if getattr(record, link) is not holder:
                cause = f"the {members} of {holder} include {number}, whose {link} is {getattr(record, link)}"
                reader.fail(cause, starts[number])
            if getattr(record, order):
                reader.fail(f"the {members} of {holder} run in a cycle through {number}", starts[previous])
            setattr(record, order, place := place + 1)
            previous, number = number, following.get(number, NOTHING)
    for number, record in objects.items():
        if not getattr(record, order) and (holder := getattr(record, link)) is not NOTHING:
            reader.fail(f"the {link} of {number} is {holder}, whose {members} leave it out", starts[number])
