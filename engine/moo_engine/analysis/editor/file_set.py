"""Texts that are understood together, on top of a world: a project's, a source tree's, or one by itself."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from moo_engine.analysis.checker import Checker
from moo_engine.analysis.documents import Known, code_in, remarks_on
from moo_engine.analysis.drafts import DraftWorld, Numbers
from moo_engine.analysis.editor.core_files import CoreFiles
from moo_engine.analysis.lint.rules.references import arity
from moo_engine.analysis.members import MemberIndex, written_in
from moo_engine.analysis.outline import Member, Outline, Subject
from moo_engine.analysis.receivers import CodeUnit
from moo_engine.analysis.remarks import Remark
from moo_engine.analysis.uses import verbs_of
from moo_engine.db.objects import Verb
from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace


class Location(NamedTuple):
    document: str
    start: int
    end: int


class BaseWorld:
    """A world under some files. It does not change."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace, self.files = namespace, CoreFiles(namespace)


class Understanding:
    """All that is worked out from one shape of the texts."""

    def __init__(self, base: Namespace, outlines: list[Outline], numbers: Numbers) -> None:
        self.base, self.numbers = base, numbers
        self.draft = DraftWorld(base, outlines, numbers)
        self.known: Known = {}

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.draft.namespace, labels=self.draft.labels if self.numbers == "world's" else None)

    def forget(self) -> None:
        self.known = {}
        vars(self).pop("checker", None)


class FileSet:
    """`under` is a world, or for a script that runs in a project, that project. A document's key is any string."""

    def __init__(self, under: BaseWorld | FileSet, numbers: Numbers = "new") -> None:
        self.parent = under if isinstance(under, FileSet) else None
        self.core: BaseWorld = under.core if isinstance(under, FileSet) else under
        self.numbers = numbers
        self.outlines: dict[str, Outline] = {}
        self.scripts: dict[str, Outline] = {}  # A project's tests, which use its objects and add none.
        self._understanding: Understanding | None = None

    def put(self, key: str, outline: Outline | None) -> None:
        """Add or replace a document, or with None remove it. An edit inside a verb keeps nearly all that is known."""
        if (old := self.outlines.get(key)) is outline:
            return
        if outline is None:
            del self.outlines[key]
        else:
            self.outlines[key] = outline
        if not (self._understanding and old and outline and not outline.is_script and old.shape() == outline.shape()):
            self._understanding = None
            return
        self._understanding.draft.follow(old, outline)
        if self._promises(old) != self._promises(outline):
            self._understanding.forget()

    def _promises(self, outline: Outline) -> list[object]:
        """What the code of its verbs tells the analysis of other verbs."""
        sources = [outline.text[start:end] for _, _, (start, end) in outline.verbs()]
        return [(arity(each, self.core.namespace.syntax), written_in(each)) for each in sources]

    @property
    def understanding(self) -> Understanding:
        base = self.parent.namespace if self.parent else self.core.namespace
        if self._understanding is None or self._understanding.base is not base:
            self._understanding = Understanding(
                base, [self.outlines[key] for key in sorted(self.outlines)], self.numbers
            )
        return self._understanding

    @property
    def draft(self) -> DraftWorld:
        return self.understanding.draft

    @property
    def namespace(self) -> Namespace:
        return self.draft.namespace

    @property
    def members(self) -> MemberIndex:
        return self.understanding.checker.members

    def remarks(self, key: str) -> list[Remark]:
        now = self.understanding
        return remarks_on(self.outlines[key], now.draft, now.checker, now.known)

    def layers(self) -> list[FileSet]:
        return [self, *(self.parent.layers() if self.parent else ())]

    def documents(self) -> dict[str, tuple[FileSet, Outline]]:
        """Its own, and those of the project under it."""
        layers = self.layers()[::-1]
        return {key: (each, outline) for each in layers for key, outline in (each.scripts | each.outlines).items()}

    def code_of(self, key: str) -> list[CodeUnit]:
        owner, outline = self.documents()[key]
        return [each._replace(document=key) for each in code_in(outline, owner.draft)[0]]

    def all_code(self) -> list[CodeUnit]:
        """That of the documents, and then the core's."""
        found = [
            each._replace(document=key)
            for key, (owner, outline) in self.documents().items()
            for each in code_in(outline, owner.draft)[0]
        ]
        own = {each.verb for each in found}
        return found + [each for each in verbs_of(self.namespace.db) if each.verb not in own]

    def subjects(self) -> Iterator[tuple[str, Subject, Obj]]:
        for layer in self.layers():
            records = layer.draft.records
            for key, outline in layer.outlines.items():
                yield from [(key, each, records[each].id) for each in outline.subjects if each in records]

    def verb_members(self) -> dict[Verb, tuple[str, Member]]:
        return {
            verb: (key, member)
            for layer in self.layers()
            for verbs in [layer.draft.verbs]
            for key, outline in layer.outlines.items()
            for subject in outline.subjects
            for member in subject.members
            if (verb := verbs.get(member))
        }
