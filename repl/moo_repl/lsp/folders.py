"""Which files a document is understood with, and on which world."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from moo_engine.analysis.drafts import Numbers
from moo_engine.analysis.editor import core_files
from moo_engine.analysis.editor.file_set import BaseWorld, FileSet
from moo_engine.analysis.outline import Outline, is_foreign, outline_of_file, plain
from moo_engine.analysis.remarks import Remark
from moo_engine.formats import DEFAULT_WORLD, FormatError
from moo_engine.formats.documents import SCRIPT, files_under
from moo_engine.formats.files import read_text
from moo_engine.formats.objdef.codec import holds_world
from moo_engine.formats.objdef.manifest import Manifest
from moo_engine.formats.objdef.read_tree import source_files
from moo_engine.formats.worlds import built_in_worlds
from moo_engine.project.config import SOURCES, TESTS, find_project, is_project, read_config
from moo_engine.shell.workbench import open_session
from moo_repl.lsp.positions import with_line_feeds

LONGEST = 5_000_000  # Characters. A longer text is not looked into.
_MOST_CORES = 4


class WorldChoice(NamedTuple):
    name: str = DEFAULT_WORLD
    dialect: str | None = None
    encoding: str = "utf-8"


class _Read(NamedTuple):
    stamp: object  # The editor's text, or the time and size of the file.
    outline: Outline


def _stamp(path: str | Path) -> object:
    with suppress(OSError, ValueError):
        facts = os.stat(path)
        return facts.st_mtime_ns, facts.st_size
    return None


class Folders:
    """A document's key is its path, or its URI if it is not a file. `world` is for those outside any project."""

    def __init__(self, world: WorldChoice) -> None:
        self.open: dict[str, str] = {}  # The editor's texts, with line feeds.
        self._world = world
        self._cores: dict[WorldChoice, tuple[object, BaseWorld | FormatError]] = {}
        self._sets: dict[str, FileSet] = {}  # By the folder of a project or tree, or the key of any other document.
        self._read: dict[str, _Read] = {}
        self._faults: dict[str, str] = {}  # Why a document's world cannot be opened.

    def text(self, key: str) -> str:
        """Of any document that an answer has named."""
        if key in self.open:
            return self.open[key]
        return core.files.texts[key] if (core := self._showing(key)) else self._read[key].outline.text

    def _showing(self, key: str) -> BaseWorld | None:
        """The core that this is a read-only file of."""
        cores = [core for _, core in self._cores.values() if isinstance(core, BaseWorld)]
        return next((each for each in cores if key in each.files.texts), None)

    def close(self, key: str) -> None:
        for table in self.open, self._sets, self._read, self._faults:
            table.pop(key, None)

    def is_read_only(self, key: str) -> bool:
        return Path(key).is_relative_to(core_files.folder())

    def remarks(self, key: str) -> list[Remark]:
        files = self.files_of(key)
        if self.is_read_only(key):
            return []
        if len(self.open[key]) > LONGEST:
            return [Remark("unreadable", 0, 1, f"This text is not checked: it has over {LONGEST:,} characters.")]
        if fault := self._faults.get(key):  # Nothing is then known of the objects, and the syntax is in doubt too.
            found = [each for each in files.remarks(key) if each.code in ("syntax", "unreachable")]
            return [Remark("unreadable", 0, min(1, len(self.open[key])), fault), *found]
        return files.remarks(key)

    def files_of(self, key: str) -> FileSet:
        """Up to date with the editor and the disk."""
        self._faults.pop(key, None)
        path = Path(key) if os.path.isabs(key) else None
        project = path and find_project(path.parent)
        if path and project and path.suffix.lower() == SCRIPT and path.is_relative_to(project / SOURCES):
            return self._project(project, key)
        if path and not project and not self._outline(key).is_script and self._is_tree(path.parent):
            return self._tree(path.parent, key)
        outline, core = self._outline(key), self._showing(key)
        if core:
            files = self._set(key, core, "world's")
        else:
            files = self._set(key, self._under(outline, path.parent if path else Path.cwd(), project, key), "new")
        files.put(key, outline)
        return files

    def whole_sets(self, roots: Iterable[str]) -> list[FileSet]:
        """Those of the open documents, and of the editor's folders that are projects or source trees."""
        found = [self.files_of(key) for key in self.open if not self.is_read_only(key)]
        for root in map(Path, roots):
            if project := find_project(root):
                found.append(self._project(project, ""))
            elif self._is_tree(root):
                found.append(self._tree(root, ""))
        return list(dict.fromkeys(found))

    # Kinds of set

    def _under(self, outline: Outline, folder: Path, project: Path | None, key: str) -> BaseWorld | FileSet:
        if not outline.world:
            return self._project(project, "", key) if project else self._core(self._world, key)
        words = [part for word in outline.world for part in (word.split("=", 1) if word[:2] == "--" else [word])]
        options = {flag: value for flag, value in pairwise(words) if flag[:2] == "--"}
        name = (
            " ".join([each for each in words if each not in options and each not in options.values()]) or DEFAULT_WORLD
        )
        if name not in built_in_worlds():
            name = os.path.normpath(folder / os.path.expanduser(name))
            if is_project(name):
                return self._project(Path(name), "", key)
        return self._core(WorldChoice(name, options.get("--dialect"), options.get("--encoding", "utf-8")), key)

    def _project(self, folder: Path, key: str, asker: str = "") -> FileSet:
        try:
            config = read_config(folder)
            world = WorldChoice(config.core, config.dialect, config.encoding)
        except FormatError as error:
            world, self._faults[key or asker] = WorldChoice(), str(error)
        files = self._set(str(folder), self._core(world, key or asker), "world's")
        self._fill(files, [*self._under_folder(folder / SOURCES), *filter(None, [key])], world.encoding)
        files.scripts = {each: self._outline(each, world.encoding) for each in self._under_folder(folder / TESTS)}
        return files

    def _under_folder(self, folder: Path) -> list[str]:
        found = [
            each for each in self.open if each.startswith(os.path.join(folder, "")) and each.lower().endswith(SCRIPT)
        ]
        with suppress(FormatError):
            found += [str(each) for each in files_under(folder, lambda each: False) if each.suffix.lower() == SCRIPT]
        return found

    def _is_tree(self, folder: Path) -> bool:
        with suppress(OSError, ValueError):
            return holds_world(folder, self._world.encoding)
        return False

    def _tree(self, folder: Path, key: str) -> FileSet:
        dialect = self._world.dialect
        with suppress(FormatError):
            dialect = dialect or Manifest(folder).dialect
        files = self._set(str(folder), self._core(WorldChoice("minimal", dialect), key), "whole")
        keys = [*map(str, source_files(folder)), *[each for each in self.open if Path(each).parent == folder]]
        self._fill(files, [each for each in keys if not self._outline(each).is_script], self._world.encoding)
        return files

    def _set(self, name: str, under: BaseWorld | FileSet, numbers: Numbers) -> FileSet:
        known = self._sets.get(name)
        if known is None or (known.parent or known.core) is not under or known.numbers != numbers:
            known = self._sets[name] = FileSet(under, numbers)
        return known

    def _fill(self, files: FileSet, keys: list[str], encoding: str) -> None:
        for key in files.outlines.keys() - set(keys):
            files.put(key, None)
        for key in keys:
            files.put(key, self._outline(key, encoding))

    # Reading

    def _outline(self, key: str, encoding: str = "") -> Outline:
        stamp = self.open[key] if key in self.open else _stamp(key)
        if key not in self._read or self._read[key].stamp != stamp:
            text = self.open.get(key, "")
            if key not in self.open:
                with suppress(FormatError):  # The editor says what is wrong with it, once it is opened.
                    text = with_line_feeds(read_text(Path(key), encoding or self._world.encoding))
            is_read = len(text) <= LONGEST and not is_foreign(text)
            self._read[key] = _Read(stamp, outline_of_file(plain(text)) if is_read else Outline(text))
        return self._read[key].outline

    def _core(self, world: WorldChoice, key: str) -> BaseWorld:
        """If it cannot be opened, that is noted for the document, and the default world stands in."""
        stamp = None if world.name in built_in_worlds() else _stamp(world.name)
        known = self._cores.pop(world, None)
        if known is None or known[0] != stamp:
            known = stamp, _open(world)
        self._cores[world] = known
        if len(self._cores) > _MOST_CORES:
            del self._cores[next(iter(self._cores))]
        if isinstance(known[1], BaseWorld):
            return known[1]
        self._faults[key] = str(known[1])
        return self._core(WorldChoice(), key)


def _open(world: WorldChoice) -> BaseWorld | FormatError:
    """The world is read and never started, so none of its code runs."""
    try:
        namespace = open_session(*world, keeps=False).namespace
    except FormatError as error:
        return error
    is_moo = namespace.presentation.is_linted
    return BaseWorld(namespace) if is_moo else FormatError(world.name, "the language server is for MOO worlds")
