"""What the name at an offset stands for, and where else that name is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from moo_engine.analysis.editor.file_set import FileSet, Location
from moo_engine.analysis.outline import Extent, Member, Outline, Subject
from moo_engine.analysis.receivers import CodeUnit
from moo_engine.analysis.uses import nodes_of_clause, receivers_in
from moo_engine.db.objects import Object, Verb, full_names
from moo_engine.syntax import nodes as n
from moo_engine.syntax.clauses import clauses_of
from moo_engine.syntax.scan import Token, solid_tokens
from moo_engine.syntax.strings import OPEN_STRING
from moo_engine.values.types import SYSTEM, Obj

_HEAD_NAME = re.compile(
    rf"{OPEN_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)|((?<![\w.])(?:\$?[A-Za-z_]\w*+|#[0-9]{{1,18}}))(?!\s*+:\s)"
)
_TAKE_OBJECTS = frozenset("object verb show list edit tree map check callers rename break export push".split())


class Symbol(NamedTuple):
    """A verb or a property has all the definitions that the name could mean. A label may be a cell's variable."""

    kind: str  # "verb", "property", "local", "label" or "object".
    name: str
    span: Extent
    verbs: tuple[Verb, ...] = ()
    definers: tuple[Object, ...] = ()
    code: CodeUnit | None = None  # Of a local.


def symbol_at(files: FileSet, key: str, offset: int) -> Symbol | None:
    outline = files.outlines[key]
    for code in files.code_of(key):
        if code.start <= offset <= code.start + len(code.source):
            return _in_code(files, code, offset - code.start)
    for subject, member in [(one, each) for one in outline.subjects for each in one.members]:
        if member.name and member.name_span.holds(offset):
            return _defined(files, outline, subject, member, offset)
    return next((_named(files, *each) for each in names_outside_code(outline) if each[1].holds(offset)), None)


def _named(files: FileSet, name: str, span: Extent) -> Symbol:
    if name[0] == "$":
        definers = [
            each for each in files.members.definers(None, name[1:].lower()) if files.members.descends(SYSTEM, each.id)
        ]
        return Symbol("property", name[1:], Extent(span.start + 1, span.end), definers=tuple(definers))
    return Symbol("object" if name[0] == "#" else "label", name, span)


def _defined(files: FileSet, outline: Outline, subject: Subject, member: Member, offset: int) -> Symbol | None:
    if member.kind != "verb":
        record = files.draft.records.get(subject)
        definer = record and files.namespace.db.definer(record, member.name.lower())
        return Symbol("property", member.name, member.name_span, definers=(definer,)) if definer else None
    for word in re.compile(r"\S+").finditer(outline.text, *member.name_span):
        if (
            word.start() <= offset <= word.end()
            and (verb := files.draft.verbs[member]).definer in files.namespace.db.objects
        ):
            return Symbol("verb", word[0], Extent(*word.span()), (verb,))
    return None


def _in_code(files: FileSet, code: CodeUnit, position: int) -> Symbol | None:
    members, source = files.members, code.source
    clause = max(
        [each for each in clauses_of(source) if each.start <= position <= each.end],
        key=lambda each: each.start,
        default=None,
    )
    if clause is None:
        return None
    at, shift = position - clause.start, code.start + clause.start
    text = source[clause.start : clause.end]
    for node in [*nodes_of_clause(clause.keyword, text, members.namespace.syntax)][::-1]:
        match node:
            case n.VerbCall(name=n.Literal(value=str() as name)) | n.Property(name=n.Literal(value=str() as name)):
                is_system = text[node.name.start - 1] == "$"
                if not node.name.start - is_system <= at <= node.name.end:
                    continue
                objects, span = receivers_in(members, code).of(node.target), _bare(text, node.name, shift)
                if isinstance(node, n.VerbCall):
                    return Symbol("verb", name, span, tuple(members.verbs(objects, name.lower())))
                return Symbol("property", name, span, definers=tuple(members.definers(objects, name.lower())))
            case n.Call() if node.name.lower() == "pass" and node.start <= at <= node.start + 4:
                if code.verb and code.verb.definer in members.db.objects:
                    name = (full_names(code.verb.names) or [""])[0]
                    span = Extent(shift + node.start, shift + node.start + 4)
                    return Symbol("verb", name, span, tuple(members.passed_to(code.verb.definer, name.lower())))
            case n.Literal() if type(node.value) is Obj and text[node.start] == "#" and node.start <= at <= node.end:
                return Symbol("object", str(node.value), Extent(shift + node.start, shift + node.end))
    for _, name, start in variables_in(text):
        if start <= at <= start + len(name) and members.namespace.syntax.is_name(name):
            is_label = code.variables is not None or (name.isupper() and name.lower() in members.labels)
            return Symbol(
                "label" if is_label else "local", name, Extent(shift + start, shift + start + len(name)), code=code
            )
    return None


def _bare(text: str, name: n.Node, shift: int) -> Extent:
    written = text[name.start : name.end]
    start = name.start + len(written) - len(written.lstrip('(" '))
    return Extent(shift + start, shift + start + len(written.strip('()" ')))


def variables_in(source: str) -> Iterator[Token]:
    """By their neighbours alone, so that code need not parse."""
    tokens = solid_tokens(source)
    texts = [token.text.lower() for token in tokens] + [""]
    for place, token in enumerate(tokens):
        before, after = texts[place - 1], texts[place + 1]
        if (
            token.kind == "name"
            and before not in (".", ":", "$")
            and (after != "(" or before in ("while", "fork", "except"))
        ):
            yield token


def names_outside_code(outline: Outline) -> Iterator[tuple[str, Extent]]:
    """The labels, `$names` and numbers in headings, attributes, values and the arguments of magics."""
    spans = [
        each.label_span for each in outline.subjects if each.form == "object" or outline.text[each.span.start] != "%"
    ]
    spans += [
        Extent(line.start + outline.text[slice(*line)].lower().index(call.name) + len(call.name), line.end)
        for call, line in outline.magics
        if call.name in _TAKE_OBJECTS
    ]
    for member in [
        *outline.constants,
        *[each for one in outline.subjects if one.form != "verb" for each in one.members],
    ]:
        start = member.name_span.end + (outline.text[member.name_span.start - 1] == '"')
        if member.kind in ("define", "attribute"):
            start = max(member.head.start, member.name_span.start)
        elif member.kind == "verb":
            start = outline.text.find(")", start, member.head.end) + 1 or member.head.end
        spans.append(Extent(start, member.head.end))
    for span in spans:
        for found in _HEAD_NAME.finditer(outline.text, *span):
            if found[1] and not (found.start() and outline.text[found.start() - 1] == ":" and outline.is_script):
                yield found[1], Extent(*found.span(1))


def label_places(files: FileSet, name: str) -> Iterator[Location]:
    """Of a label, a cell's variable, or a `$name` outside code."""
    key = name.lower()
    for document, (_, outline) in files.documents().items():
        if key in outline.text.lower():
            yield from [Location(document, *span) for each, span in names_outside_code(outline) if each.lower() == key]
            for code in files.code_of(document) if key[0] not in "$#" else ():
                for _, text, start in variables_in(code.source):
                    if text.lower() == key and (
                        code.variables is not None or (text.isupper() and key in files.members.labels)
                    ):
                        yield Location(document, code.start + start, code.start + start + len(text))


def local_places(files: FileSet, code: CodeUnit, name: str) -> list[Location]:
    """In a verb, `keeper` is a variable even where `KEEPER` is a label."""
    key = name.lower()
    tokens = [each for each in variables_in(code.source) if each.text.lower() == key]
    tokens = [each for each in tokens if not (each.text.isupper() and key in files.members.labels)]
    return [Location(code.document, code.start + start, code.start + start + len(text)) for _, text, start in tokens]
