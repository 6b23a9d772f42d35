"""The block of property values that ends each object in a dump.

Nearly all of a large dump is inherited properties that are clear. Runs of those are read and
written as slices of the text that a new child would have, with no work for each one.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import accumulate

from moo_engine.db.objects import Object, Slot
from moo_engine.formats.dump.reader import CLEAR, Reader
from moo_engine.formats.dump.writer import Writer
from moo_engine.formats.inheritance import Heritage, Inheritance
from moo_engine.values.types import Obj

_CLEAR_RUN = re.compile(r"(?:5\n-?[0-9]{1,20}\n[0-9]{1,9}\n)++").match
_INFO = re.compile(r"(-?[0-9]{1,20})\n([0-9]{1,9})\n").match

Block = list[Slot | str]  # Slots that hold values, and the text of each run of clear ones.


class ClearBlocks:
    def __init__(self) -> None:
        self._offsets: dict[tuple[Heritage, int], tuple[list[str], list[int]]] = {}

    def of(self, heritage: Heritage, owner: Obj) -> tuple[str, list[int]]:
        """The block of a new child of `owner`, and where each property starts in it."""
        digits = str(owner.number)
        if (known := self._offsets.get((heritage, len(digits)))) is None:
            gap = "?" * len(digits)
            slots = [f"5\n{gap if who is None else who.number}\n{perms}\n" for who, perms in heritage.info.values()]
            known = "".join(slots).split(gap), [0, *accumulate(map(len, slots))]
            self._offsets[heritage, len(digits)] = known
        return digits.join(known[0]), known[1]


class SlotReader:
    """Gives each object its slots as soon as its ancestors, which may come later, have theirs."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._done: dict[Obj, Object] = {}
        self._waiting: dict[Obj, list[tuple[Object, Block, int, int]]] = {}
        self._inheritance, self._clear = Inheritance(self._done), ClearBlocks()

    def read(self, record: Object) -> None:
        start = self._reader.at
        count = self._reader.count("property values")
        ready = [(record, self._block(count), count, start)]
        while ready:
            entry = ready.pop()
            for parent in entry[0].parents:
                if parent not in self._done:
                    self._waiting.setdefault(parent, []).append(entry)
                    break
            else:
                self._fill(*entry)
                self._done[entry[0].id] = entry[0]
                ready += self._waiting.pop(entry[0].id, ())

    def _block(self, count: int) -> Block:
        reader, text, objects = self._reader, self._reader.text, self._reader.objects
        block: Block = []
        while count > 0:
            if run := _CLEAR_RUN(text, reader.at):
                block.append(lines := run[0])
                count -= lines.count("\n") // 3
                reader.at = run.end()
                continue
            value = reader.value(CLEAR)
            if (info := _INFO(text, reader.at)) is None:
                reader.number("a property's owner")
                reader.expected("a property's permission bits")
            block.append(Slot(value, objects[info[1]], int(info[2])))
            count -= 1
            reader.at = info.end()
        if count < 0:
            reader.fail(f"{reader.within} has more property values than its count says", reader.at - 1)
        return block

    def _fill(self, record: Object, block: Block, count: int, start: int) -> None:
        fail, slots = self._reader.fail, record.slots
        heritage, own = self._inheritance.from_parents(record.parents), len(record.defined)
        keys = heritage.keys
        if count != own + len(keys):
            fail(f"{record.id} has {count} property values, but defines {own} and inherits {len(keys)}", start)
        for name, slot in zip(record.defined, block, strict=False):
            if isinstance(slot, str):
                fail(f"{record.id}.{name} is clear on the object that defines it", start)
            if (key := name.lower()) in slots or key in heritage.info:
                fail(f"{record.id}.{name} is defined twice, here or on an ancestor", start)
            slots[key] = slot
        expected, offsets = self._clear.of(heritage, record.owner)
        place = 0
        for part in block[own:]:
            if not isinstance(part, str):
                slots[keys[place]] = part
                place += 1
            elif expected.startswith(part, offsets[place]):
                place += part.count("\n") // 3
            else:
                lines = part.split("\n")
                for digits, bits in zip(lines[1::3], lines[2::3], strict=True):
                    owner, perms = self._reader.objects[digits], int(bits)
                    if not heritage.is_default(keys[place], record, owner, perms):
                        slots[keys[place]] = Slot(None, owner, perms)
                    place += 1


class SlotWriter:
    def __init__(self, writer: Writer, objects: Mapping[Obj, Object]) -> None:
        self._writer, self._inheritance, self._clear = writer, Inheritance(objects), ClearBlocks()

    def write(self, record: Object) -> None:
        heritage, put = self._inheritance.from_parents(record.parents), self._writer.put
        put(f"{len(record.defined) + len(heritage.keys)}\n")
        for name in record.defined:
            self._slot(record, name.lower())
        clear, offsets = self._clear.of(heritage, record.owner)
        places, start = heritage.places, 0
        for place in sorted([places[key] for key in record.slots if key in places]):
            put(clear[start : offsets[place]])
            self._slot(record, heritage.keys[place])
            start = offsets[place + 1]
        put(clear[start:])

    def _slot(self, record: Object, key: str) -> None:
        slot = record.slots[key]
        self._writer.value(slot.value, f"#{record.id.number}.{key}")
        self._writer.put(f"{slot.owner.number}\n{slot.perms}\n")
