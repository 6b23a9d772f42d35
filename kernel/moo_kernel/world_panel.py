"""The kernel's side of the world panel, of links, and of maps that follow the players. Nothing here changes a world."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import wraps
from itertools import islice

from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.searching import finds_view, text_finder, text_finds
from moo_engine.db.database import Database
from moo_engine.db.journal import Mark
from moo_engine.db.objects import Object, Verb
from moo_engine.project.watching import project_of
from moo_engine.shell.shell import Shell
from moo_engine.values.types import NOTHING, Obj
from moo_engine.views import data as v
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.maps import room_map
from moo_engine.views.verbs import link_to
from moo_engine.workspace.lookups import verb_of
from moo_kernel.bundles import Content
from moo_kernel.comms import Comms
from moo_kernel.markup import map_text, to_html
from moo_kernel.notebook import Notebook, file_at
from moo_kernel.picture import to_svg

PAGE = 100  # Objects that one branch of the tree shows at a time.
_MOST_FOUND = 40
_DEEPEST = 30  # Branches that are opened to show an object.
_TARGET = re.compile(r"(#-?[0-9]{1,18}|\$?\w+)(?:([:.])(.+))?", re.DOTALL)


class WorldPanel:
    def __init__(self, shell: Shell, notebook: Notebook, comms: Comms) -> None:
        self._shell, self._notebook = shell, notebook
        self._before: tuple[Database, Mark] | None = None
        self._changes: dict[Obj, Object | None] = {}
        for method in self.branch, self.changed, self.search, self.open, self.map:
            comms.methods[method.__name__] = self._exclusively(method)
        comms.methods["edit"] = self.edit

    def begin_cell(self) -> None:
        with self._shell.session.exclusive():
            self._gather()
            self._before = (db := self._shell.session.db), db.mark()

    def branch(self, by: str, under: str = "", most: int = PAGE) -> Content:
        """The children of an object, or by "location" its contents. With no object, those at the top."""
        db = self._shell.session.db
        below = db.contents if by == "location" else db.children
        if under:
            numbers = [each for each in below(self._object(under).id) if type(each) is Obj]
        elif by == "location":
            numbers = [number for number, record in db.objects.items() if record.location is NOTHING]
            numbers = sorted(
                [each for each in numbers if type(each) is Obj], key=lambda each: db.first_content(each) is NOTHING
            )
        else:
            numbers = [number for number, record in db.objects.items() if not record.parents and type(number) is Obj]
        names = self._names()
        rows = [{**self._row(each, names), "count": len(below(each))} for each in numbers[:most]]
        return {"rows": rows, "total": len(numbers)}

    def changed(self) -> Content:
        objects, names = self._shell.session.db.objects, self._names()
        numbers = [each for each in self._changes if type(each) is Obj and each in objects]
        return {"rows": [self._row(each, names) for each in numbers[:_MOST_FOUND]], "total": len(numbers)}

    def search(self, text: str) -> str:
        namespace, wanted, names = self._shell.namespace, text.lower(), self._names()
        find = text_finder(text)
        records = [record for number, record in namespace.db.objects.items() if type(number) is Obj]

        def line(link: v.Link, before: str, name: str) -> v.Text:
            start, end = find(name := name[:200]) or (0, 0)
            parts = (before, "dim"), (name[:start], ""), (name[start:end], "match"), (name[end:], "")
            return [v.Span(part, style, link) for part, style in parts if part]

        def title(record: Object) -> str:
            return names.get(record.id, str(record.id))

        found = {
            "Objects": (
                line(v.Link(str(each.id)), f"{title(each)} ", each.name)
                for each in records
                if wanted in each.name.lower()
                or wanted in names.get(each.id, "")
                or (text[:1] == "#" and text == str(each.id))
            ),
            "Verbs": (
                line(link_to(namespace.db, verb), f"{title(each)}:", verb.names)
                for each in records
                for verb in each.verbs
                if wanted in verb.names.lower().replace("*", "")
            ),
            "Properties": (
                line(v.Link(f"{each.id}.{name}"), f"{title(each)}.", name)
                for each in records
                for name in each.defined
                if wanted in name.lower()
            ),
        }
        parts: list[v.View] = []
        for heading, matches in found.items():
            if lines := [*islice(matches, _MOST_FOUND + 1)]:
                lines[_MOST_FOUND:] = [v.Span("There are more.", "dim")] if len(lines) > _MOST_FOUND else []
                parts.append(v.Section(v.Span(heading, "strong"), [v.Lines(lines)]))
        if finds := [*islice(text_finds(MemberIndex(namespace), records, find, wanted, False), 2 * _MOST_FOUND + 1)]:
            more = [v.Notice("There is more, which %grep shows.")] if len(finds) > 2 * _MOST_FOUND else []
            parts.append(v.Section(v.Span("Code", "strong"), [finds_view(finds[: 2 * _MOST_FOUND]), *more]))
        return to_html(v.Group(parts or [v.Notice("No name or verb holds that.")]))

    def open(self, target: str, line: int = 0) -> Content:
        """What a link leads to. For a verb, `cell` and `file` say where it was written."""
        presentation = self._shell.namespace.presentation
        record, mark, name = self._parts(target)
        place = {"object": str(record.id), "above": self._above(record)}
        if mark == ".":
            return {**place, "html": to_html(presentation.property_view(record, name))}
        if mark == ":":
            verb = verb_of(self._shell, record, name)
            return {**place, "html": to_html(presentation.verb_view(verb, True)), **self._homes(verb, line)}
        parts = [presentation.object_view(record, False)]
        if record.id in self._changes:
            old = self._changes[record.id]
            lines = [*islice(presentation.object_changes(old or Object(record.id), record, old is None), 200)]
            title = v.Span(f"Just {'changed' if old else 'made'}", "warning")
            parts.insert(0, v.Section(title, [v.Lines(lines)], folded=old is None))
        return {**place, "html": to_html(v.Group(parts))}

    def edit(self, target: str) -> str:
        """The cell that `%edit` would make."""
        with self._shell.session.exclusive():
            record, _, name = self._parts(target)
            link = link_to(self._shell.session.db, verb_of(self._shell, record, name))
        with self._notebook.diverted(lambda view: None):
            self._notebook.next_cells = []
            if failure := self._shell.run(f"%edit {link.target}").failure:
                raise CellError(failure)
        return self._notebook.next_cells.pop()

    def map(self, start: str = "", with_text: bool = False) -> Content:
        """The text is slower to make than the picture, and is usually folded away."""
        room = self._object(start).id if start else None
        view = room_map(self._shell.namespace, room, self._shell.conversation.voice)
        return {"svg": to_svg(view), "text": map_text(view) if with_text else ""}

    def _exclusively(self, method: Callable[..., object]) -> Callable[..., object]:
        @wraps(method)
        def reading(**params: object) -> object:
            with self._shell.session.exclusive():
                self._gather()
                return method(**params)

        return reading

    def _above(self, record: Object) -> dict[str, list[str]]:
        """For each way to arrange the tree, the branches that hold an object."""
        db, holders = self._shell.session.db, list[str]()
        holder = record
        while len(holders) < _DEEPEST and holder.location in db.objects:
            holder = db.objects[holder.location]
            holders.append(str(holder.id))
        return {"parent": [str(each.id) for each in db.lineage(record)[1:][-_DEEPEST:]], "location": holders}

    def _homes(self, verb: Verb, line: int) -> Content:
        homes: Content = {"isVerb": True}
        if verb.program and verb.program.origin:
            cell, above = verb.program.origin
            homes["cell"] = {"text": cell, "line": above + max(line, 1)}
        project = project_of(self._shell.session)
        if project and (place := project.place_of(verb.definer, verb)):
            homes["file"] = file_at(place.path, place.code_line + max(line, 1) - 1)
        return homes

    def _parts(self, target: str) -> tuple[Object, str, str]:
        if not (parts := _TARGET.fullmatch(target)):
            raise ShellError(f"{target} names no object.")
        return self._object(parts[1]), parts[2] or "", parts[3] or ""

    def _object(self, name: str) -> Object:
        namespace = self._shell.namespace
        value = Obj(int(name[1:])) if name.startswith("#") else namespace.resolve(name)
        if type(value) is not Obj or value not in namespace.db.objects:
            raise ShellError(f"This world has no object {name}.")
        return namespace.db.objects[value]

    def _names(self) -> dict[Obj, str]:
        """What `Namespace.expression_for` gives, for all objects at once."""
        namespace = self._shell.namespace
        names = [*namespace.bound(), *[f"${name}" for name in namespace.db.system_names()]]
        return {value: name for name in reversed(names) if type(value := namespace.resolve(name)) is Obj}

    def _row(self, number: Obj, names: dict[Obj, str]) -> Content:
        return {
            "id": str(number),
            "name": v.visible(self._shell.namespace.name_of(number)[:200]),
            "alias": v.visible(names.get(number, "")),
            "isChanged": number in self._changes,
        }

    def _gather(self) -> None:
        """Note the objects that the last cell or played line changed, as they were. One that only looks is skipped."""
        if self._before and self._before[0] is self._shell.session.db:
            self._changes = self._before[1].originals() or self._changes
        else:
            self._changes = {}
