"""The findings in a whole text: a cell, a script or a file of objects. No code is run."""

from __future__ import annotations

from collections.abc import Iterator

from moo_engine.analysis.checker import Checker
from moo_engine.analysis.drafts import DraftWorld
from moo_engine.analysis.lint.rules.references import mentions
from moo_engine.analysis.outline import Outline, outline_of_cell, plain
from moo_engine.analysis.receivers import CodeUnit
from moo_engine.analysis.remarks import Edit, Remark
from moo_engine.db.objects import Verb
from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.recovery import recover
from moo_engine.values.types import Value
from moo_engine.views.namespace import Namespace
from moo_engine.views.spelling import did_you_mean

Known = dict[Verb, tuple[str, list[Remark]]]  # A verb's source, and the remarks on it.

MOST_REMARKS = 200
_ABOUT_THE_WORLD = frozenset(["unknown-name", "unknown-property", "unknown-verb", "not-executable"])


def code_in(outline: Outline, draft: DraftWorld) -> tuple[list[CodeUnit], set[str]]:
    """All the code of a text, and the names of members that its cell code or commands may add."""
    namespace, text = draft.namespace, outline.text
    found = [
        CodeUnit(text[start:end], draft.verbs.get(member), None, start) for _, member, (start, end) in outline.verbs()
    ]
    variables: dict[str, Value | None] = {name: namespace.resolve(name) for name in ("me", "here")}
    variables |= dict.fromkeys(outline.players) | namespace.variables
    added = set(outline.commanded)
    for start, end in outline.code:
        found.append(CodeUnit(text[start:end], None, variables, start))
        if len(outline.code) > 1 or outline.subjects:
            tree = recover(text[start:end], namespace.syntax, is_cell=True).tree
            variables = variables | dict.fromkeys(tree.assigned)
            added |= mentions(n.walk(*tree.body))
    return found, added


def remarks_on(outline: Outline, draft: DraftWorld, checker: Checker, known: Known) -> list[Remark]:
    """`known` keeps each verb's remarks, for as long as the caller finds that they hold."""
    found = [*outline.problems, *_faults(outline, draft), *_unknown_magics(outline, draft.namespace)]
    codes, added = code_in(outline, draft)
    for source, verb, variables, start, _ in codes:
        if len(found) > MOST_REMARKS:
            break
        if verb and verb in known and known[verb][0] == source:
            remarks = known[verb][1]
        else:
            remarks = checker.text(source, verb, variables, added)
            if verb:
                known[verb] = source, remarks
        if start > outline.foreseen:
            doubtful = _ABOUT_THE_WORLD | ({"unset-variable"} if variables is not None else set())
            remarks = [each for each in remarks if each.code not in doubtful and each.code != "dialect"]
        found += [each.moved(start) for each in remarks]
    return [_visible(each, outline.text) for each in sorted(found, key=lambda each: each.start)[:MOST_REMARKS]]


def _faults(outline: Outline, draft: DraftWorld) -> Iterator[Remark]:
    for member in [*outline.constants, *[each for subject in outline.subjects for each in subject.members]]:
        # Cell code above it may set the names that a value uses.
        is_doubtful = member.head.start > min([outline.foreseen, *[each.start for each in outline.code[:1]]])
        if (fault := draft.faults.get(member)) and not (fault.code != "syntax" and (is_doubtful or outline.players)):
            yield fault.moved(member.head.start)
    for subject in outline.subjects:
        if fault := draft.faults.get(subject):
            yield fault.moved(subject.label_span.start)


def _unknown_magics(outline: Outline, namespace: Namespace) -> Iterator[Remark]:
    for call, line in outline.magics[:MOST_REMARKS]:
        if call.name not in namespace.magics():
            hint = did_you_mean(call.name, namespace.magics(), "%{}")
            end = outline.text.index("%", line.start) + len(call.name) + 1 + (call.body is not None)
            fix = Edit(end - len(call.name), end, hint.rpartition("%")[2][:-1]) if hint else None
            yield Remark("syntax", line.start, end, f"There is no magic %{call.name}. {hint}".strip(), fix=fix)


def _visible(remark: Remark, text: str) -> Remark:
    """An underline needs a character above it."""
    start, end = min(remark.start, len(text)), min(remark.end, len(text))
    if not text[start:end].strip() and (before := len(text[:start].rstrip())):
        start, end = before - 1, before
    return remark._replace(start=start, end=end)


def remarks_on_cell(namespace: Namespace, cell: str, is_playing: bool = False) -> list[Remark]:
    outline = outline_of_cell(plain(cell), namespace.players(), is_playing, namespace.presentation.nesting)
    if namespace.presentation.is_linted:
        draft = DraftWorld(namespace, [outline])
        found = remarks_on(outline, draft, Checker(draft.namespace), {})
    else:
        found = [
            _visible(each, outline.text)
            for each in (*_unknown_magics(outline, namespace), *_compiled(namespace, outline))
        ]
    # Another world may have another language.
    end = min([line.end for call, line in outline.magics if call.name in ("world", "resume")], default=len(cell))
    return [each for each in found if each.start <= end]


def _compiled(namespace: Namespace, outline: Outline) -> list[Remark]:
    """For a language whose compiler checks names. Only a cell's first piece is sure to mean now what it will then."""
    if not outline.code or any(line.start < outline.code[0].start for _, line in outline.magics):
        return []
    (start, end), checker = outline.code[0], Checker(namespace)
    source = outline.text[start:end]
    try:
        program = namespace.compile(source)
        compiled, remarks = program.syntax.written(program.source), checker.compiled(program, None, namespace.variables)
    except CompileError as error:
        compiled, remarks = error.source, checker.syntax_remarks(error)
    # It compiles only the last part of code that defines objects, and the names there are those of objects to come.
    shift = max(0, source.rfind(compiled.rstrip("\n;")))
    return [each.moved(start + shift) for each in remarks if not shift or each.message.startswith("Syntax error")]
