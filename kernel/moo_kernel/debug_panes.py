"""What the visual debugger's panes show: the call stack, variables, and the source of verbs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import islice

from moo_engine.db.objects import Object, Verb
from moo_engine.runtime.inspection import Frame
from moo_engine.shell.shell import Shell
from moo_engine.tools.debugger.breakpoints import document_of
from moo_engine.tools.debugger.stop import Stop
from moo_engine.values.types import NOTHING, Extension, Obj, Value
from moo_engine.views.data import Lines
from moo_engine.views.errors import CellError
from moo_engine.views.objects import value_text
from moo_engine.views.sources import Titles, line_of, text_of
from moo_engine.views.text import plain_text
from moo_engine.views.verbs import source_of
from moo_kernel.bundles import Content
from moo_kernel.debug_paths import cell_path, verb_path

Members = Iterable[tuple[str, Value]]
_MOST_MEMBERS = 500
_MOST_FRAMES = 200
_MOST_VERBS = 3000


class RequestError(Exception):
    """A request that cannot be met. Its text is for the user."""


def _path_of(verb: Verb) -> str:
    return verb_path(verb.definer, verb.names, verb.program.source if verb.program else "")


class Panes:
    """`has_lost` says whether a cell's text has left the notebook. Its verbs are then shown by themselves."""

    def __init__(self, shell: Shell, has_lost: Callable[[str], bool]) -> None:
        self.shell, self._has_lost = shell, has_lost
        self._stop: Stop | None = None
        self._expandable: list[Callable[[], Members]] = []  # By reference, less one.
        self.texts: dict[str, str] = {}  # What stacks have shown, by path: a cell may since have been edited.

    def show(self, stop: Stop | None) -> None:
        self._stop, self._expandable = stop, []

    def answer(self, method: str, arguments: Content) -> Content:
        with nullcontext() if self._stop else self.shell.session.exclusive():
            body: Content = getattr(self, method)(arguments)
        return body

    def stack(self, arguments: Content) -> Content:
        frames: list[Content] = []
        for place, frame in enumerate(self._stop.frames[:_MOST_FRAMES] if self._stop else ()):
            assert self._stop is not None
            routine = frame.site.routine
            document, offset = document_of(routine)
            if isinstance(document, str) and routine.definer is not NOTHING and self._has_lost(document):
                document, offset = (routine.definer, routine.names), 0
            path = cell_path(document) if isinstance(document, str) else verb_path(*document, routine.program.source)
            self.texts[path] = document if isinstance(document, str) else text_of(routine.program)
            name = self._stop.name_of(frame)
            if place == 0 and self._stop.reason == "exception":
                name = f"{self._stop.title} in {name}"
            where = {"source": {"path": path}, "line": line_of(frame.site) + offset, "column": 1}
            frames.append({"id": place + 1, "name": name, **where})
        return {"stackFrames": frames, "totalFrames": len(frames)}

    def scopes(self, arguments: Content) -> Content:
        if self._stop is None:
            return {"scopes": []}
        stop, frame = self._stop, self._frame(arguments)
        scopes = {"Locals": lambda: stop.variables(frame).items(), "Cells": self.shell.namespace.variables.items}
        return {
            "scopes": [
                {"name": name, "variablesReference": self._refer(members), "expensive": False}
                for name, members in scopes.items()
            ]
        }

    def variables(self, arguments: Content) -> Content:
        place = arguments["variablesReference"] - 1
        return self._listed(self._expandable[place]() if 0 <= place < len(self._expandable) else ())

    def cell_variables(self, arguments: Content) -> Content:
        if self._stop is None:
            self._expandable = []
        return self._listed(sorted(self.shell.namespace.variables.items()))

    def evaluate(self, arguments: Content) -> Content:
        if self._stop is None:
            raise RequestError("No task is stopped. Run the code in a cell.")
        try:
            value = self._stop.evaluate(self._frame(arguments), arguments["expression"])
        except CellError as error:  # JupyterLab shows nothing of a request that fails.
            return {"result": plain_text(error.failure), "variablesReference": 0}
        finally:
            self.shell.conversation.flush()
        if value is None:
            return {"result": "", "variablesReference": 0}
        return {"result": self._text(value, "", 10_000), "variablesReference": self._reference(value)}

    def verbs(self, arguments: Content) -> Content:
        """JupyterLab lists these as the kernel's sources, and opens one with a gutter."""
        titles, modules = Titles(self.shell.namespace), list[Content]()
        for verb in islice(self._verbs(), _MOST_VERBS):
            origin = verb.program and verb.program.origin
            origin = None if origin and self._has_lost(origin[0]) else origin
            if origin:
                self.texts[cell_path(origin[0])] = origin[0]
            path = cell_path(origin[0]) if origin else _path_of(verb)
            modules.append(
                {"id": len(modules), "name": f"{titles.name(verb.definer)}{titles.mark}{verb.names}", "path": path}
            )
        return {"modules": modules}

    def source(self, arguments: Content) -> Content:
        path = arguments["source"]["path"]
        text = self.texts.get(path)
        if text is None:
            named = (source_of(verb) for verb in self._verbs() if _path_of(verb) == path)
            text = next(named, None)
        if text is None:
            raise RequestError(f"No cell or verb has the path {path}.")
        return {"content": text, "mimeType": "text/x-moo"}

    def _verbs(self) -> Iterator[Verb]:
        return (verb for record in self.shell.session.db.objects.values() for verb in record.verbs)

    def _frame(self, arguments: Content) -> Frame:
        assert self._stop is not None
        if not 0 < (number := arguments.get("frameId") or 1) <= len(self._stop.frames):
            raise RequestError(f"There is no frame {number}.")
        frame: Frame = self._stop.frames[number - 1]
        return frame

    def _listed(self, members: Members) -> Content:
        # With a type, JupyterLab would show that in place of the value.
        listed = [
            {
                "name": name,
                "evaluateName": name,
                "value": self._text(value, name, 200),
                "variablesReference": self._reference(value),
            }
            for name, value in islice(members, _MOST_MEMBERS + 1)
        ]
        if len(listed) > _MOST_MEMBERS:
            listed[-1] = {"name": "…", "value": f"Only the first {_MOST_MEMBERS} are shown.", "variablesReference": 0}
        return {"variables": listed}

    def _text(self, value: Value, name: str, limit: int) -> str:
        key = name[1:].lower() if name.startswith(".") else ""
        return plain_text(Lines([value_text(self.shell.namespace, value, key, limit)]))

    def _reference(self, value: Value) -> int:
        """0 for a value with nothing inside."""
        if type(value) is Obj and (record := self.shell.session.db.objects.get(value)):
            return self._refer(partial(self._properties, record))
        parts = [part for _, part in value.literal() if part is not None] if isinstance(value, Extension) else value
        if type(parts) is list and parts:
            return self._refer(lambda: ((f"[{place}]", item) for place, item in enumerate(parts, 1)))
        return 0

    def _refer(self, members: Callable[[], Members]) -> int:
        self._expandable.append(members)
        return len(self._expandable)

    def _properties(self, record: Object) -> Iterator[tuple[str, Value]]:
        db = self.shell.session.db
        yield ".name", record.name
        yield from {".owner": record.owner, ".location": record.location}.items()
        yield ".contents", [*db.contents(record.id)]
        for name in db.property_names(record):
            if (value := db.value(record.id, name.lower())) is not None:
                yield f".{name}", value
