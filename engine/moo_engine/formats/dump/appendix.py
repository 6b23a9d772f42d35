"""What a dump has no place for: a title and one line of JSON after its end, where the C servers stop reading."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from typing import Any

from moo_engine.formats.dump.reader import Reader
from moo_engine.formats.dump.write_objects import Original
from moo_engine.formats.dump.write_tasks import has_place, whole_second
from moo_engine.formats.dump.writer import STAND_IN, Writer, one_line
from moo_engine.formats.packing import checked, moment, pack, pack_task, typed, unpack, unpack_task
from moo_engine.formats.programs import compiles, fingerprint
from moo_engine.runtime.saved import KnownRoutines
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj
from moo_engine.world.image import Image

VERSION = 2  # Version 1 has no "values", and is still written when there are none.
_TITLE = "** moolab appendix, version "
_APPENDIX = re.compile(re.escape(_TITLE) + r"([0-9]{1,9}) \*\*\n(\{.*)\n\s*").fullmatch


def write_appendix(writer: Writer, image: Image, originals: list[Original], **more: Any) -> None:
    parts = {
        "strings": writer.exact,
        "values": [(line, pack(value)) for line, value in writer.packed],
        "programs": originals,
        "tasks": [(place, pack_task(task)) for place, task in enumerate(image.tasks) if not has_place(task)],
        "wakes": {task.id: task.wakes for task in image.tasks if has_place(task) and task.wakes != whole_second(task)},
        "names": {name: pack(value) for name, value in image.names.items()},
        **more,
    }
    if needed := {name: part for name, part in parts.items() if part}:
        writer.put(f"{_TITLE}{VERSION if writer.packed else 1} **\n{json.dumps(needed, separators=(',', ':'))}\n")


class Appendix:
    """Made before the dump is read, since it holds some of the dump's strings."""

    def __init__(self, reader: Reader) -> None:
        self._reader, text = reader, reader.text
        self._parts: dict[str, Any] = {}
        self._start, self._line, self._notes = len(text), 0, list[str]()
        start = text.rfind("\n" + _TITLE) + 1
        if start and (found := _APPENDIX(text, start)):
            if int(found[1]) > VERSION:
                reader.fail("a newer release of moolab wrote this dump; upgrade to load it", start)
            self._start, self._line = start, text.count("\n", 0, start) + 2
            with checked(reader.path, "the appendix", self._line):
                self._parts = json.loads(found[2])
                self._place_strings()

    def integers(self, name: str) -> list[int]:
        """A part that a later format adds."""
        with checked(self._reader.path, "the appendix", self._line):
            return [typed(each, int) for each in typed(self._parts.get(name, []), list)]

    def _place_strings(self) -> None:
        text, line, at = self._reader.text, 1, 0
        values = {number: unpack(data, self._reader.syntax) for number, data in self._parts.get("values", ())}
        for number, string in sorted([*map(tuple, self._parts.get("strings", ())), *[(n, STAND_IN) for n in values]]):
            while line < number < self._line:
                line, at = line + 1, text.index("\n", at) + 1
            if line == number and text.startswith(one_line(string) + "\n", at):
                self._reader.exact[at] = values.get(number, string)
            elif number in values:
                raise ValueError("lines were added to the dump or removed, so a value has lost its place")
            else:
                self._notes = ["The dump was edited, so some strings have spaces where they had line breaks."]

    def apply(self, image: Image) -> None:
        """Call once the reader is at the dump's normal end."""
        reader = self._reader
        if stray := reader.text[reader.at : self._start].strip():
            if _TITLE.startswith(stray[: len(_TITLE)]):
                reader.fail("the appendix is damaged or cut short")
            line = reader.text.count("\n", 0, reader.at) + 1
            image.notes.append(f"The text from line {line} comes after the end of the dump, and was ignored.")
        image.notes += self._notes
        with checked(reader.path, "the appendix", self._line):
            self._restore_programs(image)
            wakes = {int(task_id): moment(time) for task_id, time in self._parts.get("wakes", {}).items()}
            image.tasks = [replace(task, wakes=wakes[task.id]) if task.id in wakes else task for task in image.tasks]
            known = KnownRoutines()
            for place, data in self._parts.get("tasks", ()):
                image.tasks.insert(place, unpack_task(data, image.dialect, known))
            image.names = {name: unpack(data, reader.syntax) for name, data in self._parts.get("names", {}).items()}

    def _restore_programs(self, image: Image) -> None:
        """An author's text is used only if neither it nor the dumped program has been edited."""
        for number, index, mark, stored, source in self._parts.get("programs", ()):
            record = image.db.objects.get(Obj(typed(number, int)))
            for verb in record.verbs[index : index + 1] if record else ():
                if verb.program and fingerprint(verb.program.source, source) == mark:
                    verb.program = Program(source, image.dialect.syntax, stored=bool(stored))
                    verb.program.stored = verb.program.stored and compiles(verb.program)
