"""Getting ready what a class's pages need: the course, the gradebook and the notebooks' site."""

from __future__ import annotations

import gzip
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import moo_engine
import moo_kernel
from moo_engine.formats.files import replacing
from moo_engine.net.classroom import enrolled
from moo_engine.net.coursework import Coursework
from moo_engine.net.hosting import HostingError
from moo_engine.net.web.options import Say, WebOptions
from moo_engine.net.web.sessions import Sessions
from moo_engine.net.web.state import Class, Mistakes
from moo_engine.values.types import Obj
from moo_engine.world.server import Server
from moo_kernel.shipped import LAB_EXTENSION, folder_of
from moo_kernel.teaching import gradebook
from moo_kernel.teaching.course import is_course, lessons, make_course, outdated_settings

_COMPRESSIBLE = ".js", ".mjs", ".wasm", ".css"
_SMALL = 20_000  # Bytes.


def prepare_class(server: Server, store: Path, options: WebOptions, say: Say) -> Class:
    folder = (options.course or store.with_name(f"{store.stem}-course")).expanduser().resolve()
    if not is_course(folder):
        if folder.exists() and any(folder.iterdir()) and not (folder / "source").is_dir():
            raise HostingError(f"{folder} holds other files, and is no course. Name a new folder with --course.")
        make_course(folder)
    for note in outdated_settings(folder):
        say(note, True)
    coursework, ids = Coursework(folder, lessons(), shows_answers=not options.no_answers), dict[Obj, str]()
    can_grade = find_spec("nbgrader") is not None

    def enrolment_changed() -> None:
        students = enrolled(server)
        known = coursework.identify([(student, player.number) for player, student in students.items()])
        ids.update(zip(students, known, strict=True))
        is_filled = _is_newer(folder / gradebook.FILLED, [folder / "students.json"])
        if can_grade and not (is_filled and (folder / "gradebook.db").exists()):
            Thread(target=_fill_gradebook, args=(folder,), daemon=True).start()

    enrolment_changed()
    if not can_grade:
        say("Hand-ins are kept, but grading them needs nbgrader, which is moolab's extra, [teach].", True)
    sessions = Sessions(server, store.with_name(f"{store.stem}-sessions.json"))
    site = _site(store.with_name(f"{store.stem}-site").resolve(), options.pyodide, say)
    return Class(store, coursework, ids, site, sessions, Mistakes(server), enrolment_changed)


def _fill_gradebook(folder: Path) -> None:
    done = subprocess.run([sys.executable, "-P", "-m", gradebook.__name__, folder], capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        print(f"The students are not in the gradebook yet; the next start tries again. {reason}", file=sys.stderr)


def _is_newer(stamp: Path, sources: list[Path]) -> bool:
    """Work that has been done is not done again, since a class may be waiting for a restart."""
    return stamp.exists() and all(path.stat().st_mtime <= stamp.stat().st_mtime for path in sources)


def _site(folder: Path, pyodide: Path | None, say: Say) -> Path | None:
    """A class can play without one, so failing to build it does not stop the server."""
    from moo_kernel.site.build import SiteError, build  # It is slow to import.

    packages = [Path(package.__file__ or "").parent for package in (moo_engine, moo_kernel)]
    sources = [path for each in [*packages, folder_of(LAB_EXTENSION)] for path in each.rglob("*.*")]
    if _is_newer(built := folder / ".built", [path for path in sources if path.suffix != ".pyc"]):
        return folder
    try:
        say(f"Building the notebooks' site in {folder}", False)
        for path in [path for path in folder.rglob("*.gz") if Path(path.stem).suffix in _COMPRESSIBLE]:
            path.unlink()  # It would be sent in place of a newer file.
        build(folder, pyodide=pyodide, say=lambda line: say(line, False))
        _compress(folder)
        built.touch()
    except (SiteError, OSError) as error:
        is_built = (folder / "jupyter-lite.json").is_file()
        say(f"{'The earlier notebooks are used' if is_built else 'The class has no notebooks'}: {error}", True)
        return folder if is_built else None
    return folder


def _compress(site: Path) -> None:
    for path in [path for path in site.rglob("*") if path.suffix in _COMPRESSIBLE and path.stat().st_size > _SMALL]:
        with replacing(path.with_name(f"{path.name}.gz"), "utf-8") as file:
            file.buffer.write(gzip.compress(path.read_bytes(), 4))
