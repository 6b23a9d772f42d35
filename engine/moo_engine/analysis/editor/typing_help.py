"""Completion, hover and signatures at an offset in a document."""

from __future__ import annotations

import re

from moo_engine.analysis import completion, hover
from moo_engine.analysis.completion import Completions
from moo_engine.analysis.cursor_context import CursorContext, context_at
from moo_engine.analysis.cursor_place import InCode, InDefinition, place_of
from moo_engine.analysis.editor.file_set import FileSet
from moo_engine.analysis.editor.symbols import symbol_at
from moo_engine.analysis.static_values import Scope
from moo_engine.views.data import Group, Span, View
from moo_engine.views.verbs import specifiers_of, specifiers_text

_REST_OF_NAME = re.compile(r"(?:[$#]|%%?)?\w*").match
_FARTHEST = 50_000  # Characters above the cursor that are read for the variables which they set.
_OF_A_VERB = re.compile(r"\b(?:this|args|caller|dobj|iobj|argstr|dobjstr|iobjstr)\b", re.IGNORECASE).search
_MOST_SHOWN = 3


def _context(files: FileSet, key: str, offset: int) -> CursorContext:
    outline, namespace = files.outlines[key], files.namespace
    text, scope = outline.text, Scope(namespace)

    def lead(start: int) -> str:
        return text[
            start if offset - start < _FARTHEST else text.find("\n", offset - _FARTHEST, offset) + 1 or offset : offset
        ]

    for subject, member, code in outline.verbs():
        if code.holds(offset) or (code.end < offset < member.end - len("endverb") and subject.form != "verb"):
            verb = files.draft.verbs[member]
            inner = scope.for_verb(verb.definer, specifiers_text(specifiers_of(verb)))
            inner.names |= files.members.labels
            return context_at(InCode(inner, lead(code.start)))
    if not outline.is_script:
        record = next((files.draft.records[each] for each in outline.subjects if each.span.holds(offset)), None)
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        return context_at(InDefinition(scope, line[-_FARTHEST:], record.id if record else None))
    if not (outline.magics or outline.subjects or outline.code[1:]) and _OF_A_VERB(text):
        return context_at(InCode(scope.for_verb(None), lead(0)))
    above = lead(0)
    return context_at(place_of(namespace, above + text[offset : offset + _FARTHEST], len(above)))


def completions(files: FileSet, key: str, offset: int) -> Completions:
    context = _context(files, key, offset)
    found = completion.complete(context, offset, completion.items_for)
    is_shouted = not files.outlines[key].is_script  # A file of objects writes its labels in capitals.
    labels = files.draft.labels if files.numbers != "whole" else files.namespace.variables
    items = [
        each._replace(text=each.text.upper())
        if is_shouted and each.kind == "variable" and each.text in labels
        else each
        for each in found.items
    ]
    return found._replace(items=items)


def signature(files: FileSet, key: str, offset: int) -> list[Span]:
    return hover.signature_of(_context(files, key, offset))


def help_at(files: FileSet, key: str, offset: int) -> View | None:
    text, presentation = files.outlines[key].text, files.namespace.presentation
    symbol = symbol_at(files, key, offset)
    if symbol and symbol.verbs:
        return Group([presentation.verb_view(each, False) for each in symbol.verbs[:_MOST_SHOWN]])
    end = rest.end() if (rest := _REST_OF_NAME(text, offset)) else offset
    context = _context(files, key, end)
    if (
        context.kind in ("declaration", "specifier")
        or (view := hover.help_on(context, text[end : end + 40].lstrip().startswith("("))) is None
    ):
        if symbol and symbol.definers:
            return Group([presentation.property_view(each, symbol.name) for each in symbol.definers[:_MOST_SHOWN]])
        record = (
            Scope(files.namespace).record(files.draft.resolve(symbol.name))
            if symbol and symbol.kind == "label"
            else None
        )
        return presentation.object_view(record, False) if record else None
    return view
