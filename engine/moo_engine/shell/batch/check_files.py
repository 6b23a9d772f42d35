"""What `moolab check` does with each kind of path."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import chdir, closing
from dataclasses import dataclass, field
from pathlib import Path

from moo_engine.analysis.checker import Checker, Finding, Progress
from moo_engine.db.objects import DEBUG, EXECUTE, READ, Verb
from moo_engine.formats import DEFAULT_WORLD, FormatError
from moo_engine.formats.catalogue import format_of
from moo_engine.formats.commands.reader import read_commands
from moo_engine.formats.documents import NOTEBOOK, SCRIPT, Cell, Document, defines_objects, files_under, read_document
from moo_engine.formats.files import read_text
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, is_objdef, parse_objects
from moo_engine.formats.objdef.codec import holds_world
from moo_engine.formats.objdef.read_tree import CONSTANTS, source_files
from moo_engine.formats.portable import keyed
from moo_engine.formats.worlds import built_in_worlds
from moo_engine.project.building import Project, build
from moo_engine.project.config import SOURCES, find_project, is_project
from moo_engine.shell.batch.rehearsal import Rehearsal
from moo_engine.shell.workbench import open_session, workbench_of
from moo_engine.syntax.program import Program
from moo_engine.values.literals import quote
from moo_engine.values.types import NOTHING, Value
from moo_engine.workspace.session import Session
from moo_engine.workspace.written import written_verbs
from moo_engine.world.language import LANGUAGES, server_for

_ENDINGS = (SCRIPT, NOTEBOOK, *[ending for each in LANGUAGES.values() for ending in each.source_endings])
_MOO_CELL = re.compile(r"\s*?%%moo\b[ \t]*")


def anchored(world: str) -> str:
    """A world's name that stays good when the working folder changes."""
    return world if world in built_in_worlds() else os.path.abspath(os.path.expanduser(world))


@dataclass
class FileChecker:
    """`world` is where scripts and loose objects find their `$names`."""

    world: str = DEFAULT_WORLD
    dialect: str | None = None
    encoding: str = "utf-8"
    strict: bool = False
    progress: Progress = lambda text: None
    verbs: int = 0  # How many have been checked.
    files: int = 0
    _trees: dict[Path, Session] = field(default_factory=dict)
    _projects: dict[Path, tuple[Project, Checker]] = field(default_factory=dict)
    _broken: set[Path] = field(default_factory=set)  # Projects that do not build, which has been reported.

    def check(self, name: str) -> Iterator[Finding]:
        """A file that cannot be read is a finding too."""
        path = Path(name)
        try:
            if name in built_in_worlds() and not path.exists():
                yield from self._world(name)
            elif path.is_dir():
                yield from self._folder(path)
            else:
                yield from self._file(path)
        except FormatError as error:
            yield _unreadable(error)

    def _folder(self, folder: Path) -> Iterator[Finding]:
        broken, home = set[Path](), find_project(folder)
        for path in files_under(
            folder, lambda each: self._is_tree(each) or is_project(each) or (home is not None and each == folder)
        ):
            if path.is_dir() and (project := find_project(path)) and not self._is_tree(path):
                try:
                    self._project(project)
                except FormatError as error:
                    yield _unreadable(error)
                    self._broken.add(project)
            elif path.is_dir():
                try:
                    self._tree(path)
                except FormatError as error:
                    broken.add(path)
                    yield _unreadable(error)
            elif path.suffix.lower() in _ENDINGS and path.parent not in broken:
                project = find_project(path)
                if project in self._broken and not (project in self._projects and SOURCES in path.parts):
                    continue
                yield from self.check(str(path))

    def _is_tree(self, folder: Path) -> bool:
        return holds_world(folder, self.encoding)

    def _tree(self, folder: Path) -> Session:
        if folder not in self._trees:
            self._trees = {folder: open_session(os.path.join(folder, ""), self.dialect, self.encoding, keeps=False)}
        return self._trees[folder]

    def _project(self, folder: Path) -> tuple[Project, Checker]:
        """Verbs that do not compile are built too, so that each of their mistakes is found."""
        if folder not in self._projects:
            project, image = build(folder, self.dialect, compiles=False)
            server = server_for(image)
            namespace = workbench_of(server).session(server, str(folder), self.encoding).namespace
            labels = {label: each for label, each in project.numbers().items() if label[0] != "$"}
            self._projects[folder] = project, Checker(namespace, self.strict, labels)
        return self._projects[folder]

    def _project_file(self, folder: Path, path: Path) -> list[Finding]:
        project, checker = self._project(folder)
        numbers, found = project.numbers(), list[Finding]()
        file = project.sources.files[path]
        lines = file.text.split("\n")
        for source in file.objects:
            verbs = keyed(project.db.objects[numbers[source.label]].verbs)
            for key, definition in source.verbs.items():
                written, first = definition.source, source.place(key).code_line
                for each in checker.program(Program(written, project.dialect.syntax), verbs[key]):
                    line = lines[first + each.line - 2] if each.line else ""
                    margin = len(line) - len(written.split("\n")[each.line - 1]) if each.line else 0
                    found.append(each.moved(first - 1, margin))
                self.verbs += 1
        if any(each.code == "syntax" for each in found):
            self._broken.add(folder)  # Its tests cannot be rehearsed.
        return found

    def _file(self, path: Path) -> Iterator[Finding]:
        if not path.is_file():
            raise FormatError(path, f"no such file; the built-in worlds are {', '.join(built_in_worlds())}")
        self.progress(f"Checking {path}")
        suffix = path.suffix.lower()
        if suffix not in (SCRIPT, NOTEBOOK) and format_of(path, self.encoding):
            yield from self._world(os.path.join(".", path) if str(path) in built_in_worlds() else str(path))
            return
        if (
            (folder := find_project(path))
            and path.resolve().is_relative_to((folder / SOURCES).resolve())
            and suffix == SCRIPT
        ):
            self.files += 1
            inside = folder.resolve() / Path(os.path.abspath(path)).relative_to(folder)
            yield from [each._replace(path=str(path)) for each in self._project_file(folder, inside)]
            return
        document = read_document(path, self.encoding)
        self.files += 1
        if not defines_objects(document):
            found = self._cells(document)
        elif is_objdef(document.cells[0].text) and self._is_tree(path.parent) and path in source_files(path.parent):
            found = self._tree_file(path, document.cells[0].text)
        else:
            try:
                found = self._loose_objects(path, document.cells[0].text)
            except FormatError as error:
                if is_objdef(document.cells[0].text) or error.path != str(path):
                    raise
                found = [_unreadable(error)]  # A paste would go on to the verbs.
                found += self._cells(document)
        yield from [each._replace(path=str(path)) for each in found]

    def _world(self, name: str) -> Iterator[Finding]:
        self.progress(f"Reading {name}")
        session = open_session(name, self.dialect, self.encoding, keeps=False)
        verbs = session.db.all_verbs()
        self.files, self.verbs = self.files + 1, self.verbs + len(verbs)
        for finding in Checker(session.namespace, self.strict).verbs(verbs, self.progress):
            yield finding._replace(path=name)

    def _rehearsal(self, path: Path) -> closing[Rehearsal]:
        world = str(find_project(path) or self.world) if self.world == DEFAULT_WORLD else self.world
        return closing(Rehearsal(anchored(world), self.dialect, self.encoding, self.strict))

    def _cells(self, document: Document) -> list[Finding]:
        cells = document.cells
        if document.kernel != "moo":  # Its MOO is in `%%moo` cells.
            cells = [
                each._replace(text=_MOO_CELL.sub("", each.text, 1)) for each in cells if _MOO_CELL.match(each.text)
            ]
        with self._rehearsal(document.path) as rehearsal, chdir(document.path.parent):
            found = rehearsal.check(cells, has_other_code=document.kernel != "moo")
        self.verbs += rehearsal.verbs
        return found

    def _tree_file(self, path: Path, text: str) -> list[Finding]:
        session = self._tree(path.parent)
        definitions = self._definitions(path, text, session)
        records = [session.db.objects[each.number] for each in definitions if each.number is not None]
        return self._objects(session, text, definitions, [verb for record in records for verb in record.verbs])

    def _loose_objects(self, path: Path, text: str) -> list[Finding]:
        with self._rehearsal(path) as rehearsal:
            refusals = rehearsal.check([Cell(f"%import {quote(str(path))} --encoding {self.encoding}")])
            session = rehearsal.shell.session
            found = self._objects(session, text, self._definitions(path, text, session), written_verbs(session))
        return found or [Finding(each.code, each.message.removeprefix(str(path)).lstrip(",: "), 0) for each in refusals]

    def _definitions(self, path: Path, text: str, session: Session) -> list[ObjectDefinition]:
        constants: dict[str, Value] = {}
        syntax, shared = session.server.dialect.syntax, path.with_name(CONSTANTS)
        sources = [(shared, read_text(shared, self.encoding))] if shared != path and shared.is_file() else []

        def in_dump(name: str) -> Value | None:
            """A missing parent is reported by the import."""
            is_known = session.namespace.resolve(name) is not None or f"@create {name} " in text
            return NOTHING if name[0] == "$" and is_known else None

        for place, source in [*sources, (path, text)]:
            try:
                if is_objdef(text):
                    definitions = parse_objects(source, syntax, lambda name: NOTHING, constants)
                elif source is text:
                    definitions, _ = read_commands(text, syntax, in_dump)
            except ObjdefError as error:
                raise FormatError(place, error.message, source.count("\n", 0, error.start) + 1) from None
        return definitions

    def _objects(
        self, session: Session, text: str, definitions: list[ObjectDefinition], saved: list[Verb]
    ) -> list[Finding]:
        checker, found, known = Checker(session.namespace, self.strict), [], dict[tuple[str, str], list[Verb]]()
        for verb in reversed(saved):
            known.setdefault((verb.names, verb.program.source if verb.program else ""), []).append(verb)
        line_ends = [end.start() for end in re.finditer("\n", text)]
        for each in [verb for definition in definitions for verb in definition.verbs]:
            line = bisect_left(line_ends, each.source_offset)
            perms = READ | EXECUTE | DEBUG if each.perms is None else each.perms
            homeless = Verb(NOTHING, each.names, NOTHING, perms, each.dobj, each.preposition, each.iobj)
            verb = (known.get((each.names, each.source)) or [homeless]).pop()
            program = verb.program or Program(each.source, session.server.dialect.syntax)
            found += [finding.moved(line) for finding in checker.program(program, verb)]
            self.verbs += 1
        return found


def _unreadable(error: FormatError) -> Finding:
    return Finding("syntax" if error.line else "unreadable", error.cause, error.line or 0, path=error.path)
