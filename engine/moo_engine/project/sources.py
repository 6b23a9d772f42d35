"""The objects that a project's files define, and where each part of them is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn

from moo_engine.formats.documents import files_under
from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, PropertyDefinition, VerbDefinition
from moo_engine.formats.objdef.parser import _Parser
from moo_engine.formats.objdef.read_tree import included
from moo_engine.formats.portable import keyed, references
from moo_engine.project.config import SOURCES, Config, refuse_markers, shown
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Obj, Value

# Until a project is built or deployed, each name in its files stands for a number from here up.
_FIRST_STAND_IN = 1_900_000_000
_VARIABLES = frozenset("player this caller verb args argstr dobj dobjstr prepstr iobj iobjstr me here".split())


class Place(NamedTuple):
    path: Path  # Absolute.
    line: int  # From 1.
    code_line: int = 0  # Of a verb: the line of the file that holds the first line of its code.


@dataclass(eq=False)
class Source:
    """One object. A `key` is an attribute such as `name`, a property such as `.lit`, or a verb such as `:light`."""

    file: SourceFile
    definition: ObjectDefinition
    start: int
    end: int  # Where `endobject` starts.
    spans: dict[str, tuple[int, int]]  # By key.
    uses: dict[str, int]  # Each name in its attributes and values, in lower case, and where it first is.

    @property
    def label(self) -> str:
        """`shop` for SHOP, as cells know it, or `$coins`."""
        return self.definition.label.lower()

    @cached_property
    def verbs(self) -> dict[str, VerbDefinition]:
        return keyed(self.definition.verbs)

    def place(self, key: str = "") -> Place:
        """Where that part starts, or the object if the file does not give the part."""
        file, verb = self.file, self.verbs.get(key)
        start = self.spans[key][0] if key in self.spans else self.start
        return Place(file.path, file.line(start), file.line(verb.source_offset) if verb else 0)

    def fail(self, cause: str, key: str = "") -> NoReturn:
        raise FormatError(shown(self.file.path), cause, self.place(key).line) from None


@dataclass(eq=False)
class SourceFile:
    path: Path
    text: str
    objects: list[Source] = field(default_factory=list)
    included: str = ""  # All that its `include!` brought in.

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def fail(self, cause: str, offset: int) -> NoReturn:
        raise FormatError(shown(self.path), cause, self.line(offset)) from None


class _Reader(_Parser):
    """Also notes where each member starts and ends."""

    def __init__(self, file: SourceFile, syntax: Syntax, stand_in: Callable[[str], Obj], config: Config) -> None:
        self.file, self.spans, self.uses = file, dict[str, tuple[int, int]](), dict[str, int]()
        self.verb_spans: list[tuple[int, int]] = []
        self.is_export = file.text.startswith("// Exported by moolab")

        def resolve(name: str) -> Value:
            if (text := included(config.folder / SOURCES, file.path, config.encoding, name)) is not None:
                file.included += text
                return text
            self.uses.setdefault(name.lower(), self.start)
            return stand_in(name)

        super().__init__(file.text, syntax, resolve, {})

    def read(self) -> None:
        while self.kind != "end":
            start = self.start
            if self.accept("define"):
                self.constant()
                continue
            self.require("object")
            self.check_label()
            definition = ObjectDefinition(self.start, self.advance())
            self.members(definition)
            self.spans |= zip(keyed(definition.verbs), self.verb_spans, strict=True)
            self.file.objects.append(Source(self.file, definition, start, self.start, self.spans, self.uses))
            self.require("endobject")
            self.spans, self.uses, self.verb_spans = {}, dict(self.uses) if self.constants else {}, []

    def check_label(self) -> None:
        if self.kind != "name":
            advice = "; %export --source writes such a file if its path is in src/" if self.is_export else ""
            self.fail(f"an object of a project has a label such as SHOP, or a $name, and no number{advice}")
        if self.token[0] != "$" and (not is_label(self.token, self.syntax) or self.token.lower() in self.constants):
            self.fail(f"{self.token} already means something in MOO; choose another label")

    def attribute(self, definition: ObjectDefinition, word: str) -> None:
        start = self.start
        super().attribute(definition, word)
        self.spans["parent" if word == "parents" else word] = start, self.previous_end

    def property(self) -> PropertyDefinition:
        start, made = self.start, super().property()
        self.spans[f".{made.name.lower()}"] = start, self.previous_end
        return made

    def verb(self) -> VerbDefinition:
        start, made = self.start, super().verb()
        self.verb_spans.append((start, self.previous_end))
        return made


def is_label(word: str, syntax: Syntax) -> bool:
    reserved = word.lower() in _VARIABLES or word.upper() in syntax.constants or word.lower() in syntax.constants
    return syntax.is_name(word) and not reserved and word.lower() not in ("true", "false")


class Sources:
    """`objects` has them by label, parents first. A file is parsed again only when its text has changed."""

    def __init__(self, config: Config, syntax: Syntax) -> None:
        self.config, self.syntax = config, syntax
        self.objects: dict[str, Source] = {}
        self.names: dict[Obj, str] = {}  # What each stand-in stands for: a label or a `$name`, in lower case.
        self.files: dict[Path, SourceFile] = {}
        self._stand_ins: dict[str, Obj] = {}

    def stand_in(self, name: str) -> Obj:
        if (key := name.lower()) not in self._stand_ins:
            self._stand_ins[key] = number = Obj(_FIRST_STAND_IN + len(self._stand_ins))
            self.names[number] = key
        return self._stand_ins[key]

    def paths(self) -> Iterator[Path]:
        if (folder := self.config.folder / SOURCES).is_dir():
            yield from [path for path in files_under(folder, lambda each: False) if path.suffix.lower() == ".moo"]

    def read(self, texts: Mapping[Path, str] | None = None) -> None:
        """`texts` takes the place of what is on the disk, as an editor's unsaved text does.

        Raises FormatError, and then changes nothing.
        """
        files, found, texts = {}, dict[str, Source](), texts or {}
        for path in sorted({*self.paths(), *texts}):
            text = texts[path] if path in texts else read_text(shown(path), self.config.encoding)
            known = self.files.get(path)
            files[path] = known if known and known.text == text and not known.included else self.parse(path, text)
            for source in files[path].objects:
                if (first := found.setdefault(source.label, source)) is not source:
                    other = first.place()
                    source.fail(f"{source.definition.label} is also defined in {shown(other.path)}, line {other.line}")
        self.objects, self.files = self._parents_first(found), files

    def parse(self, path: Path, text: str) -> SourceFile:
        refuse_markers(path, text, "keep one side of the conflict, or join the two")
        file = SourceFile(path, text)
        if found := re.search(
            r"//[^\n]*\r[^\n]", text
        ):  # The comment would swallow objects, and a deploy recycle them.
            file.fail(
                "a line ends with a carriage return alone; save the file with LF or CRLF line ends", found.start()
            )
        try:
            _Reader(file, self.syntax, self.stand_in, self.config).read()
        except ObjdefError as error:
            file.fail(error.message, error.start)
        return file

    def _parents_first(self, found: dict[str, Source]) -> dict[str, Source]:
        ordered: dict[str, Source] = {}
        for first in found:
            trail = [first]
            while trail:
                source = found[trail[-1]]
                parents = [self.names.get(each, "") for each in parents_of(source.definition)]
                waiting = next((each for each in parents if each in found and each not in ordered), None)
                if waiting is None:
                    ordered[trail.pop()] = source
                elif waiting in trail:
                    ring = [found[each].definition.label for each in (*trail[trail.index(waiting) :], waiting)]
                    source.fail(f"an object cannot descend from itself: {' -> '.join(ring)}", "parent")
                else:
                    trail.append(waiting)
        return ordered

    def code(self, source: str, number_of: Callable[[str], Obj]) -> str:
        """A verb's code with a number for each label in it. There a label is written in capitals."""
        pieces, done = list[str](), 0
        for name, start in references(source):
            if name[0] != "$" and name.lower() in self.objects:
                pieces += source[done:start], str(number_of(name.lower()))
                done = start + len(name)
        return "".join([*pieces, source[done:]])


def parents_of(definition: ObjectDefinition) -> list[Obj]:
    given = [] if definition.parent is None else [definition.parent, *definition.more_parents]
    return [each for each in given if each.number >= 0]
