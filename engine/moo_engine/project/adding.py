"""What `%export --source` writes into a project: an object, and all that it needs which the project lacks."""

from __future__ import annotations

from pathlib import Path

from moo_engine.db.objects import PLAYER, Object
from moo_engine.formats.portable import Part, references
from moo_engine.project.building import BUILT, Built, open_core
from moo_engine.project.config import SOURCES, find_project, read_config, shown
from moo_engine.project.sources import Sources, is_label
from moo_engine.project.spelling import Speller
from moo_engine.project.watching import watcher_of
from moo_engine.sync.exporting import deliver, refuse_player
from moo_engine.sync.importing import variable_for
from moo_engine.sync.parts import dollar_names, listed, parts_of
from moo_engine.sync.planning import numbers_in
from moo_engine.sync.states import by_key
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.views.data import View
from moo_engine.views.errors import ShellError
from moo_engine.workspace.console import Console


def project_for(shell: Console, path: str | None) -> Path | None:
    """The project that will read a file at `path`. Text that is only shown is for the open project."""
    if path is None:
        return watcher.project.folder if (watcher := watcher_of(shell.session)) else None
    folder = find_project((place := Path(path).resolve()).parent)
    return folder if folder and place.is_relative_to(folder / SOURCES) else None


class Addition:
    """Every method can raise FormatError or ShellError."""

    def __init__(self, shell: Console, folder: Path, path: str | None) -> None:
        self.shell, self.namespace, self.path = shell, shell.namespace, path
        config, watcher = read_config(folder), watcher_of(shell.session)
        self.core, sources = open_core(config).db, Sources(config, self.namespace.syntax)
        sources.read({Path(path).resolve(): ""} if path else None)  # What that file has now is being replaced.
        self.defined = sources.objects
        self.project = watcher.project if watcher and watcher.project.folder == folder else None
        self.built = {number: label for label, number in self.project.numbers().items()} if self.project else {}
        self.dollars = dollar_names(self.namespace)
        self.speller = Speller({}, {**self.dollars}, self.core)

    def run(self, subject: Object, *, force: bool) -> View:
        namespace, labels = self.namespace, self.speller.labels
        refuse_player(namespace, subject)
        if (source := self.defined.get(self.label(subject).lower())) and self.path:
            raise ShellError(f"{namespace.label(subject.id)} is already in {shown(source.file.path)}.")
        found, waiting, kept = {}, [subject.id], list[Obj]()
        for number in waiting:
            record = namespace.db.objects.get(number)
            if number is not subject.id and self.is_in_core(number):
                continue
            if record is None or record.flags & PLAYER:
                kept.append(number)
                continue
            labels[number] = label = self.label(record)
            if number is subject.id or label.lower() not in self.defined:
                found[number] = by_key([*parts_of(record), Part("location", "location", str(record.location))])
                waiting += [each for each in self.leads(record, found[number]) if each not in waiting]
        text = "\n".join([self.speller.object(labels[number], parts) for number, parts in found.items()]).rstrip()
        notes = [f"The project lacks what it needs, so these are included: {listed(others)}."] if (
            others := [labels[number] for number in found if number is not subject.id]
        ) else []  # fmt: skip
        notes += [f"These numbers were kept, and may mean other objects there: {listed(kept)}."] if kept else []
        view = deliver(self.shell, subject, text, notes, self.path, force=force)
        for number in found if self.project and self.path else ():
            if number not in self.built and number not in self.speller.dollars:  # Or the reload would make a twin.
                namespace.server.ledger.put(BUILT, labels[number].lower(), Built(number, False, {}))
                namespace.bind(labels[number], number)
        return view

    def is_in_core(self, number: Obj) -> bool:
        twin, record = self.core.objects.get(number), self.namespace.db.objects.get(number)
        is_same = twin and record and (twin.name, twin.owner) == (record.name, record.owner)
        return bool(is_same or number is SYSTEM or number in self.speller.dollars)

    def leads(self, record: Object, parts: dict[str, Part]) -> list[Obj]:
        objects, found = self.namespace.db.objects, list[Obj]()
        for key, part in parts.items():
            found += numbers_in(part) if key != "location" else ()
            names = [name.lower() for name, _ in references(part.text or "")] if key[0] == ":" else []
            found += [self.dollars[name] for name in names if name in self.dollars]
        found += [each for each in self.namespace.db.contents(record.id) if not objects[each].flags & PLAYER]
        return [*dict.fromkeys(found)]

    def label(self, record: Object) -> str:
        """Its `$name`, or else its name in cells. A label that the files have for another object is avoided."""
        if known := self.built.get(record.id):
            return known if known[0] == "$" else known.upper()
        dollar = next((name for name, each in self.dollars.items() if each is record.id), None)
        if dollar := self.speller.dollars.get(record.id, dollar):
            return dollar
        word = self.namespace.expression_for(record.id)
        label = (variable_for(self.namespace, record.name) if word[0] == "#" else word).upper()
        label = label if is_label(label, self.namespace.syntax) else f"THE_{label}"
        source = self.defined.get(label.lower())
        is_taken = source is not None and (self.project is not None or source.definition.name != record.name)
        is_taken |= label in self.speller.labels.values() or self.namespace.resolve(label) not in (None, record.id)
        return f"{label}_{record.id.number}" if is_taken else label
