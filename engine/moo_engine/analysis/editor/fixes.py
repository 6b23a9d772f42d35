"""Quick fixes: the edits that a finding's hint describes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from moo_engine.analysis.receivers import CodeUnit
from moo_engine.analysis.remarks import Edit, Remark, edited
from moo_engine.syntax.clauses import clauses_of
from moo_engine.syntax.recovery import recover
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.scan import OPENERS
from moo_engine.syntax.strings import STRING

# The habits of other languages. Each is tried on the line of a syntax error, and offered if it mends something.
_HABITS = [
    ("Use straight quotes", r"[“”„]", '"'),
    ("Use double quotes", r"['‘]([^'’\"`!]*)['’]", r'"\1"'),
    ("Write &&", r"\band\b|(?<!&)&(?!&)", "&&"),
    ("Write ||", r"\bor\b", "||"),
    ("Write !(x in list)", r"([\w.$]+)\s+not\s+in\s+([\w.$]+)", r"!(\1 in \2)"),
    ("Write !", r"\bnot\s+", "!"),
    ("Write out the assignment", r"([\w.$]+)\s*([-+*/%])=\s*([\w.$\"]+)(?=\s*;)", r"\1 = \1 \2 \3"),
    ("Write out the assignment", r"([\w.$]+)\s*([-+*/%])=\s*(.+?)(?=\s*;\s*$)", r"\1 = \1 \2 (\3)"),
    ("Write out the assignment", r"([\w.$]+)([-+])\2", r"\1 = \1 \2 1"),
    ("Write ^", r"\*\*", "^"),
    ("Write == or !=", r"([=!]=)=", r"\1"),
    ("Write !=", r"<>", "!="),
    ("Write elseif", r"\b(?:elif|elsif)\b", "elseif"),
    ("Join the two words", r"\bend\s+(if|for|while|fork|try)\b", r"end\1"),
    ("Put the condition in brackets", r"^(\s*(?:if|elseif|while))\s+(.*?)\s*:?\s*$", r"\1 (\2)"),
    ("Remove the declaration", r"^(\s*)(?:var|let|const|int|local)\s+", r"\1"),
    ("Write a MOO comment", r"(?://|#(?!-?\d))\s*(.*?)\s*$", r"/* \1 */"),
    ("Add to the list with {@items, x}", r"([\w.$]+)\.(?:append|push)\((.*)\)", r"\1 = {@\1, \2}"),
    ("Call the verb with a colon", r"\.(\w+\s*\()", r":\1"),
    ("Add the call's brackets", r"(:\w++)(?!\s*\()", r"\1()"),
    ("Write the list in braces", r"(?<![\w)\]])\[([^\]]*)\]", r"{\1}"),
    ("Write the range with two dots", r"(\[[^\]:]*):([^\]:(]*\])", r"\1..\2"),
    ("Write the conditional with |", r"(\?[^|:]*):", r"\1|"),
    ("Remove the last comma", r",(\s*[)}])", r"\1"),
    ("Close the string", r'"([^"]*?)(\)*;)\s*$', r'"\1"\2'),
]
_LONGEST_LINE = 1000


def fixes_for(text: str, remark: Remark, code: CodeUnit | None, syntax: Syntax) -> Iterator[tuple[str, Edit]]:
    """Each with its title. `code` is what the remark is in. Offsets are into the document's `text`."""
    if remark.fix:
        yield f"Write {remark.fix.text.strip()}", remark.fix
    if code is None:
        return
    if remark.code == "syntax":
        titles = set()
        before = recover(code.source, syntax, is_cell=code.variables is not None).problems
        for title, edit in _candidates(text, remark, code):
            source = edited(code.source, [Edit(edit.start - code.start, edit.end - code.start, edit.text)])
            if title not in titles and len(recover(source, syntax, is_cell=code.variables is not None).problems) < len(
                before
            ):
                titles.add(title)
                yield title, edit
    elif not remark.is_error:
        starts = [
            code.start + each.start for each in clauses_of(code.source) if each.keyword not in ("elseif", "except")
        ]
        if remark.code == "unguarded":
            first = next(each for each in starts if text[each] != '"')
            yield "Run with the caller's permissions", _line_before(text, first, "set_task_perms(caller_perms());")
        clause = next((each for each in clauses_of(code.source) if code.start + each.end > remark.start), None)
        if clause and code.start + clause.start in starts:
            comment = f'"check: ignore {remark.code}";'
            yield f"Ignore {remark.code} in this statement", _line_before(text, code.start + clause.start, comment)


def _line_before(text: str, start: int, line: str) -> Edit:
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    return Edit(start, start, line + (" " if margin.strip() else "\n" + margin))


def _candidates(text: str, remark: Remark, code: CodeUnit) -> Iterator[tuple[str, Edit]]:
    last = code.start + len(code.source)
    start, end = (
        max(code.start, text.rfind("\n", 0, remark.start) + 1),
        min(last, (text + "\n").index("\n", remark.start)),
    )
    line = text[start:end]
    for title, pattern, replacement in _HABITS if len(line) < _LONGEST_LINE else ():
        strings = [range(*each.span()) for each in re.finditer(STRING, line)]
        edits = [
            Edit(*found.span(), found.expand(replacement))
            for found in re.finditer(pattern, line, re.IGNORECASE)
            if not any(found.start() in each for each in strings)
        ]
        if edits:
            yield title, Edit(start, end, edited(line, edits))
    if "semicolon" in remark.message:
        yield "Add the semicolon", Edit(remark.end, remark.end, ";")
    if unclosed := re.search(r"The `(\S+)` on line (\d+) has no `(\S+)`", remark.message):
        if unclosed[1].lower() not in OPENERS:
            place = remark.end if remark.is_unfinished else remark.start
            yield f"Add the {unclosed[3]}", Edit(place, place, unclosed[3])
        else:
            opener = code.source.split("\n")[int(unclosed[2]) - 1]
            closer = opener.removesuffix(opener.lstrip()) + unclosed[3]
            yield (
                f"Add the {unclosed[3]}",
                Edit(end, end, "\n" + closer) if remark.is_unfinished else Edit(start, start, closer + "\n"),
            )
