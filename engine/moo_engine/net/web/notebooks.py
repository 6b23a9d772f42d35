"""A student's notebooks: the site that runs them, handing one in, and what comes back."""

from __future__ import annotations

import json
import mimetypes
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tornado.http1connection import HTTP1Connection
from tornado.web import stream_request_body

from moo_engine.net.coursework import MOST_NOTEBOOK_BYTES, Refused
from moo_engine.net.passwords import name_of
from moo_engine.net.web.pages import Page, PageError, Static
from moo_engine.values.types import Obj

_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"  # For what others have written.


class Notebooks(Page):
    def get(self) -> None:
        if self.class_.site is None:
            raise PageError(503, "This server has no notebooks. Its log tells the teacher why.")
        self.render("notebooks.html", most_bytes=MOST_NOTEBOOK_BYTES)


class SiteFiles(Static):
    """A file's compressed copy is sent if it has one, since a whole class may be fetching it over one wireless link."""

    is_open = False
    policy = "frame-ancestors 'self'"

    def validate_absolute_path(self, root: str, absolute_path: str) -> str | None:
        """The site's own lessons have their answers. `OfferedFile` takes only the usual spelling of their paths."""
        lessons = Path(root, "files")
        found = super().validate_absolute_path(root, absolute_path)
        if found and lessons.exists() and any(map(lessons.samefile, Path(found).parents)):
            raise PageError(404, "There is no such file.")
        self.set_header("Vary", "Accept-Encoding")
        if found and "gzip" in self.request.headers.get("Accept-Encoding", "") and Path(f"{found}.gz").is_file():
            self.set_header("Content-Encoding", "gzip")
            return super().validate_absolute_path(root, f"{found}.gz")
        return found

    def get_content_type(self) -> str:
        return mimetypes.guess_type(self.absolute_path or "")[0] or "application/octet-stream"  # Of x, for x.gz.


class SiteSettings(Page):
    """A browser keeps each player's files apart, since a class may share its computers."""

    is_for_scripts = True

    def get(self, name: str) -> None:
        assert self.class_.site
        settings = json.loads((self.class_.site / name).read_bytes())
        who = self.class_.ids.get(self.player, str(self.player))
        store = f"moolab {self.class_.coursework.token} {who}"
        options = settings.setdefault("jupyter-config-data", {})
        options |= {f"{kind}StorageName": store for kind in ("contents", "settings", "workspaces")}
        options["exposeAppInBrowser"] = True
        self.finish(settings)


class FolderPage(Page):
    """A folder, as JupyterLite asks for it. It is made afresh, so that what the teacher releases appears at once."""

    is_for_scripts = True

    def get(self, folder: str) -> None:
        entries = {}
        for name, path in self.class_.coursework.offered().items():
            if name.startswith(folder):
                first, is_deeper, _ = name.removeprefix(folder).partition("/")
                entries[first] = _entry(folder + first, path, bool(is_deeper))
        listing = _entry(folder.rstrip("/"), self.class_.coursework.folder, True)
        self.finish(listing | {"content": [*entries.values()], "format": "json"})


def _entry(name: str, path: Path, is_folder: bool) -> dict[str, Any]:
    status = path.stat()
    changed = datetime.fromtimestamp(status.st_mtime, UTC).isoformat().replace("+00:00", "Z")
    kind = "directory" if is_folder else "notebook" if name.endswith(".ipynb") else "file"
    return {
        "name": name.rpartition("/")[2], "path": name, "type": kind, "content": None, "format": None,
        "mimetype": mimetypes.guess_type(name)[0] if kind == "file" else None, "writable": True,
        "size": None if is_folder else status.st_size, "created": changed, "last_modified": changed,
    }  # fmt: skip


class OfferedFile(Page):
    is_for_scripts, policy = True, _INERT

    def get(self, name: str) -> None:
        if (path := self.class_.coursework.offered().get(name)) is None:
            raise PageError(404, "There is no such file.")
        kind = "application/json" if path.suffix == ".ipynb" else mimetypes.guess_type(name)[0]
        self.set_header("Content-Type", kind or "application/octet-stream")
        self.finish(self.class_.coursework.content(path))


class StudentPage(Page):
    @property
    def student(self) -> str:
        if (student := self.class_.ids.get(self.player)) is None:
            raise PageError(403, "Only a student on the roster has work to hand in.")
        if self.get_query_argument("player", own := str(self.player.number)) != own:
            raise PageError(409, "Someone else has logged in since this page was opened. Log in again in another tab.")
        return student


@stream_request_body
class HandInPage(StudentPage):
    is_for_scripts = True

    def prepare(self) -> None:
        super().prepare()
        length, self._parts = self.request.headers.get("Content-Length", "0"), list[bytes]()
        if not (length.isdecimal() and len(length) < 20 and int(length) <= MOST_NOTEBOOK_BYTES):
            limit = f"A notebook may have at most {MOST_NOTEBOOK_BYTES // 10**6} MB."
            raise PageError(413, f"{limit} Clear its longest outputs, and try again.")
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(MOST_NOTEBOOK_BYTES)

    def data_received(self, chunk: bytes) -> None:
        self._parts.append(chunk)

    def post(self) -> None:
        name = self.get_query_argument("name", "")
        try:
            stored = self.class_.coursework.hand_in(self.student, name, b"".join(self._parts))
        except Refused as error:
            raise PageError(400, str(error)) from None
        except OSError as error:
            self.log(f"A hand-in of {self.student}'s could not be stored: {error}", True)
            raise PageError(507, "The server could not store it, so it is NOT handed in. Tell your teacher.") from None
        self.log(f"HANDED IN: {name} by {name_of(self.server, self.player)} ({self.player})")
        self.finish({"time": stored.time.isoformat()})


class Progress(StudentPage):
    is_for_scripts = True

    def post(self) -> None:
        try:
            results = dict(json.loads(self.request.body))
        except (ValueError, TypeError, RecursionError):
            raise PageError(400, "That is not a table of results.") from None
        self.class_.coursework.report(self.student, self.get_query_argument("name", ""), results)


class WorkPage(StudentPage):
    def get(self) -> None:
        coursework = self.class_.coursework
        hand_ins, progress = coursework.hand_ins(self.student), coursework.progress(self.student)
        self.render("work.html", hand_ins=hand_ins, progress=progress, number=self.player.number)


class StoredPage(Page):
    """A notebook that was handed in, or its feedback. The request only chooses among the student's own."""

    def get(self, kind: str) -> None:
        number, key, name = (self.get_query_argument(each, "") for each in ("player", "key", "name"))
        players: list[Obj] = [*self.class_.ids] if self.server.db.is_wizard(self.player) else [self.player]
        ids = [self.class_.ids[each] for each in players if str(each.number) == number and each in self.class_.ids]
        hand_ins = self.class_.coursework.hand_ins(ids[0]) if ids else []
        found = next((each for each in hand_ins if (each.key, each.path.name) == (key, name)), None)
        if not (path := found and (found.feedback if kind == "feedback" else found.path)):
            raise PageError(404, "You have no such file.")
        self.set_header("Content-Security-Policy", _INERT)
        if kind != "feedback":
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(path.name)}")
        self.finish(path.read_bytes())
