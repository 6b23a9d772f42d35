"""The answer to each request, in the protocol's terms."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pygls.uris import from_fs_path, to_fs_path

from moo_engine.analysis.editor import navigation, structure, typing_help
from moo_engine.analysis.editor.file_set import FileSet, Location
from moo_engine.analysis.editor.fixes import fixes_for
from moo_engine.analysis.editor.symbols import Symbol, symbol_at
from moo_engine.analysis.formatting import format_outlined
from moo_engine.analysis.outline import Member, Subject
from moo_engine.analysis.remarks import Edit, Remark
from moo_engine.views.errors import ShellError
from moo_engine.views.text import plain_text
from moo_engine.views.wording import counted
from moo_repl.lsp.folders import Folders
from moo_repl.lsp.positions import Json, LineIndex, with_line_feeds

CAPABILITIES: Json = {
    "textDocumentSync": {"openClose": True, "change": 2, "save": True},
    "completionProvider": {"triggerCharacters": [".", ":", "$", "%"]},
    "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "renameProvider": {"prepareProvider": True},
    "semanticTokensProvider": {
        "legend": {"tokenTypes": structure.KINDS, "tokenModifiers": ["defaultLibrary"]},
        "full": True,
    },
    **{
        f"{name}Provider": True
        for name in "hover definition references documentSymbol workspaceSymbol foldingRange documentFormatting".split()
    },
}

# The protocol's numbers.
_ERROR, _WARNING, _UNNECESSARY = 1, 2, 1
_ITEM_KINDS = {"verb": 2, "function": 3, "variable": 6, "object": 7, "property": 10, "keyword": 14, "constant": 21}
_SYMBOL_KINDS = {"object": 5, "verb": 6, "property": 7, "override": 7, "define": 14}
_MOST_SYMBOLS = 300
_MOST_HOVER_LINES = 60


class Features:
    """`tell` shows the user a message."""

    def __init__(self, folders: Folders, tell: Callable[[str], None]) -> None:
        self.folders, self._tell = folders, tell
        self.encoding = "utf-16"
        self.roots: list[str] = []
        self.uris: dict[str, str] = {}  # As the editor wrote them, by key.
        self._returns: set[str] = set()  # The open documents whose lines end with a carriage return too.
        self._lines: dict[str, LineIndex] = {}

    # Documents

    def key(self, uri: str) -> str:
        path = to_fs_path(uri) if uri.startswith("file:") else None
        return os.path.normpath(path) if path and "\0" not in path else uri

    def uri(self, key: str) -> str:
        return self.uris.get(key) or from_fs_path(key) or key

    def lines(self, key: str) -> LineIndex:
        text = self.folders.text(key)
        if key not in self._lines or self._lines[key].text is not text:
            self._lines[key] = LineIndex(text, self.encoding)
        return self._lines[key]

    def change(self, uri: str, changes: Iterable[Json]) -> str:
        key = self.key(uri)
        self.uris[key] = uri
        for change in changes:
            text = with_line_feeds(change["text"])
            if change.get("range"):
                lines = LineIndex(self.folders.open.get(key, ""), self.encoding)
                start, end = sorted([lines.offset(change["range"][side]) for side in ("start", "end")])
                text = lines.text[:start] + text + lines.text[end:]
            else:
                self._returns.discard(key)
            if "\r\n" in change["text"]:
                self._returns.add(key)
            self.folders.open[key] = text
        return key

    def close(self, uri: str) -> None:
        self.folders.close(key := self.key(uri))
        self._lines.pop(key, None)

    def _document(self, params: Json) -> tuple[FileSet, str, LineIndex]:
        """One that is not open is read from the disk."""
        key = self.key(params["textDocument"]["uri"])
        return self.folders.files_of(key), key, self.lines(key)

    def _at(self, params: Json) -> tuple[FileSet, str, int]:
        files, key, lines = self._document(params)
        return files, key, lines.offset(params["position"])

    def _symbol(self, params: Json) -> tuple[FileSet, Symbol | None]:
        files, key, offset = self._at(params)
        return files, symbol_at(files, key, offset)

    def _locations(self, places: list[Location]) -> list[Json]:
        known = {key: (self.uri(key), self.lines(key)) for key in {each.document for each in places}}
        return [{"uri": known[key][0], "range": known[key][1].range(start, end)} for key, start, end in places]

    def _edits(self, key: str, edits: Iterable[Edit]) -> list[Json]:
        lines, ending = self.lines(key), "\r\n" if key in self._returns else "\n"
        return [{"range": lines.range(start, end), "newText": text.replace("\n", ending)} for start, end, text in edits]

    # Findings

    def diagnostics(self, key: str) -> list[Json]:
        return [self._diagnostic(key, each) for each in self.folders.remarks(key)]

    def _diagnostic(self, key: str, remark: Remark) -> Json:
        return {
            "range": self.lines(key).range(remark.start, remark.end),
            "severity": _ERROR if remark.is_error else _WARNING,
            "code": remark.code,
            "source": "moolab",
            "message": remark.message,
            "tags": [_UNNECESSARY] if remark.code == "unreachable" else [],
        }

    def code_actions(self, params: Json) -> list[Json]:
        """For the findings on the lines of the range."""
        files, key, lines = self._document(params)
        first, last = [int(params["range"][side]["line"]) for side in ("start", "end")]
        remarks = self.folders.remarks(key) if key in self.folders.open else []
        codes, actions = files.code_of(key), []
        for remark in [each for each in remarks if first <= lines.row(each.start) <= last][:20]:
            code = next((each for each in codes if 0 <= remark.start - each.start <= len(each.source)), None)
            for title, edit in fixes_for(files.outlines[key].text, remark, code, files.namespace.syntax):
                change = {"changes": {self.uri(key): self._edits(key, [edit])}}
                actions.append(
                    {"title": title, "kind": "quickfix", "diagnostics": [self._diagnostic(key, remark)], "edit": change}
                )
        return actions

    # While typing

    def completion(self, params: Json) -> Json:
        files, key, offset = self._at(params)
        start, end, items = typing_help.completions(files, key, offset)
        span = self.lines(key).range(start, end)
        listed = [
            {
                "label": text,
                "kind": _ITEM_KINDS.get(kind, 1),
                "detail": detail,
                "sortText": f"{place:04}",
                "filterText": text.removeprefix('("'),
                "textEdit": {"range": span, "newText": text},
            }
            for place, (text, kind, detail) in enumerate(items)
        ]
        return {"isIncomplete": len(items) >= 1000, "items": listed}

    def hover(self, params: Json) -> Json | None:
        if (view := typing_help.help_at(*self._at(params))) is None:
            return None
        text = "\n".join(plain_text(view).split("\n")[:_MOST_HOVER_LINES])
        fence = "`" * max(
            [3, *[len(each) + 1 for each in re.findall("`+", text)]]
        )  # So that a world's text stays text.
        return {"contents": {"kind": "markdown", "value": f"{fence}text\n{text}\n{fence}"}}

    def signature(self, params: Json) -> Json | None:
        if not (spans := typing_help.signature(*self._at(params))):
            return None
        names = [each for each in spans[2:-1:3] if each.text.strip()]
        active = next((place for place, each in enumerate(names) if each.style == "strong"), len(names))
        signature = {
            "label": "".join([each.text for each in spans]),
            "parameters": [{"label": each.text} for each in names],
        }
        return {"signatures": [signature], "activeSignature": 0, "activeParameter": active}

    # Finding one's way

    def definition(self, params: Json) -> list[Json]:
        files, symbol = self._symbol(params)
        return self._locations(navigation.definitions(files, symbol)) if symbol else []

    def references(self, params: Json) -> list[Json]:
        files, symbol = self._symbol(params)
        with_definitions = bool((params.get("context") or {}).get("includeDeclaration"))
        return self._locations(navigation.references(files, symbol, with_definitions)) if symbol else []

    def _renamable(self, params: Json) -> tuple[FileSet, str, Symbol]:
        files, key, offset = self._at(params)
        if self.folders.is_read_only(key):
            raise ShellError("This file only shows the core, so nothing in it can be renamed.")
        if (symbol := symbol_at(files, key, offset)) is None:
            raise ShellError("There is no verb, property, label or variable here.")
        navigation.require_renamable(files, symbol)
        return files, key, symbol

    def prepare_rename(self, params: Json) -> Json:
        _, key, symbol = self._renamable(params)
        return {"range": self.lines(key).range(*symbol.span), "placeholder": symbol.name}

    def rename(self, params: Json) -> Json:
        files, _, symbol = self._renamable(params)
        for key, (_, outline) in files.documents().items():
            if symbol.kind != "local" and not outline.text and key not in self.folders.open and os.path.getsize(key):
                raise ShellError(f"{key} cannot be read, so its uses cannot be renamed.")
        edits, plan = navigation.rename(files, symbol, str(params["newName"]).strip())
        if plan and (left := [each for each in plan.left if each.code.document]):
            places = [
                f"{Path(key).name}:{self.lines(key).row(start) + 1}"
                for key, start, _ in navigation.use_places(files, left)
            ]
            named = ", ".join(places[:20]) + (", ..." if places[20:] else ".")
            self._tell(f"Left {counted(len(left), 'possible use')} as written: {named}")
        if plan and plan.warning:
            self._tell(plan.warning)
        return {"changes": {self.uri(key): self._edits(key, sorted(set(each))) for key, each in edits.items()}}

    def document_symbols(self, params: Json) -> list[Json]:
        files, key, lines = self._document(params)

        def member(each: Member) -> Json:
            span, name = lines.range(each.head.start, max(each.end, each.name_span.end)), lines.range(*each.name_span)
            return {"name": each.name, "kind": _SYMBOL_KINDS[each.kind], "range": span, "selectionRange": name}

        def subject(each: Subject) -> Json:
            children = [member(one) for one in each.members if one.name.strip()]
            span, name = (
                lines.range(each.span.start, max(each.span.end, each.label_span.end)),
                lines.range(*each.label_span),
            )
            return {
                "name": each.label,
                "kind": _SYMBOL_KINDS["object"],
                "range": span,
                "selectionRange": name,
                "children": children,
            }

        outline = files.outlines[key]
        constants = [member(each) for each in outline.constants if each.name.strip()]
        return constants + [subject(each) for each in outline.subjects if each.label.strip()]

    def workspace_symbols(self, params: Json) -> list[Json]:
        """Those whose titles, such as `SHOP:buy`, hold the query. The core's verbs come last."""
        query, found = str(params.get("query") or "").lower(), dict[Location, tuple[str, str, str]]()
        sets = self.folders.whole_sets(self.roots)
        for key, subject, _ in [each for files in sets for each in files.subjects()]:
            if query in subject.label.lower() and subject.form != "verb" and subject.label:
                found[Location(key, *subject.label_span)] = subject.label, "object", ""
            for each in subject.members:
                title = f"{subject.label}{':' if each.kind == 'verb' else '.'}{each.name}"
                if each.kind in ("verb", "property") and each.name.strip() and query in title.lower().replace("*", ""):
                    found[Location(key, *each.name_span)] = each.name, each.kind, subject.label
        for files in sets if len(query) > 2 else ():
            title_of = files.members.title
            verbs = [
                verb for record in files.namespace.db.objects.values() for verb in record.verbs if verb.names.strip()
            ]
            fitting = [
                each
                for each in verbs
                if query in f"{title_of(each.definer) if ':' in query else ''}:{each.names}".lower().replace("*", "")
            ]
            for verb in fitting[:_MOST_SYMBOLS]:
                with suppress(OSError):
                    for place in navigation.verb_places(files, [verb]):
                        found.setdefault(place, (verb.names, "verb", title_of(verb.definer)))
        places = list(found)[:_MOST_SYMBOLS]
        return [
            {
                "name": found[place][0],
                "kind": _SYMBOL_KINDS[found[place][1]],
                "containerName": found[place][2],
                "location": location,
            }
            for place, location in zip(places, self._locations(places), strict=True)
        ]

    # Whole documents

    def folding(self, params: Json) -> list[Json]:
        files, key, lines = self._document(params)
        rows = {lines.row(start): lines.row(end) for start, end in structure.folds(files.outlines[key])}
        return [{"startLine": first, "endLine": last} for first, last in sorted(rows.items()) if last > first]

    def semantic_tokens(self, params: Json) -> Json:
        files, key, lines = self._document(params)
        data, row, column, passed = list[int](), 0, 0, 0  # The last three say where the latest token starts.
        for start, end, kind, is_built_in in structure.words(files.outlines[key], files.namespace.syntax):
            for part in re.compile("[^\n]+").finditer(lines.text, start, end):
                gap, passed = lines.text[passed : part.start()], part.start()
                row, column = gap.count("\n"), lines.width(gap.rpartition("\n")[2])
                data += [row, column, lines.width(part[0]), structure.KINDS.index(kind), int(is_built_in)]
        return {"data": data}

    def formatting(self, params: Json) -> list[Json]:
        """One edit, from the first character that changes to the last."""
        files, key, _ = self._document(params)
        old = files.outlines[key].text
        new = (
            old
            if self.folders.is_read_only(key)
            else format_outlined(files.outlines[key], [files.namespace.syntax]).text
        )
        start = _shared(old, new)
        same = _shared(old[start:][::-1], new[start:][::-1])
        return self._edits(key, [Edit(start, len(old) - same, new[start : len(new) - same])]) if new != old else []


def _shared(one: str, other: str) -> int:
    """How many characters they start with alike."""
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
