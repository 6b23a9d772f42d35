"""Telling commands from code in a cell that holds text written to be pasted into a MOO.

Such text uses the core's commands and editors, and has remarks that no one expects the MOO to understand.
In the cell, a line is code if it reads as code and no prose has come before it. The current player types the others.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from moo_engine.syntax.line_forms import MAGIC, OWN_LINE, PROGRAM_COMMAND
from moo_engine.syntax.scan import Nesting, Token, solid_tokens
from moo_engine.syntax.strings import STRING

COMMAND = re.compile(r"\s*(?:@[A-Za-z]|;+\s*[^\s;]|\.pr\w*\s)", re.IGNORECASE).match
_CLAUSE = re.compile(
    r"\s*(?:(?:if|elseif|(?:while|fork|except)(?:\s+\w+)?)\s*\(|for\s+\w+(?:\s*,\s*\w+)?\s+in\s*[(\[]|/\*"
    r"|(?:try|else|finally|end(?:if|for|while|fork|try))\s*;?\s*$|try\s.*;)",
    re.IGNORECASE,
).match
_STATEMENT = re.compile(rf'\s*(?:(?:{STRING}\s*;\s*)+|(?!//|[";:]).*[(=].*;\s*)').fullmatch
_QUESTION = re.compile(r"\s*[^\s?]+\?\??\s*").fullmatch
_USE_OF_NAME = re.compile(r"\s*\w+(?:[(\[]|\.[\w(]|:\w*\(|\s*=(?![=>]))").match
_CALL_OR_ASSIGNMENT = re.compile(r"\s*\w+(?:[.:]\w+)*(?:(\()|\s*[-+*/]?=(?![=>]))").match
_EVALUATION = re.compile(r"\s*;(?!;)").match
_REMARK = re.compile(r'\s*(?:```|(?![":/])(?:\S+\s+\S|\S+:\s*$))').match
_FENCE = re.compile(r"\s*```[^!]*").fullmatch  # Around an example in Markdown.
_SAID = re.compile(r'\s*".*";\s*').fullmatch  # A remark with quotes inside, which may happen to read as a sum.
_SHARED = ("me", "here", "player")  # Variables that a core's `;` command has too.
_STRING = re.compile(STRING).fullmatch
_OPERANDS = ("name", "number", "object", "string")
_OPENING, _CLOSING, _PREFIXES = tuple("([{`"), tuple(")]}'"), tuple("-!~$")


class MooNesting(Nesting):
    """For the cells of a MOO world. `is_known` says what names mean something there.

    They are variables, constants, magics as `%name`, and built-ins as `name(`.
    """

    def __init__(self, is_known: Callable[[str], bool], compiles: Callable[[str], bool] | None = None) -> None:
        super().__init__()
        self.is_known, self._compiles = is_known, compiles

    def could_run(self, code: str) -> bool:
        """Not if it is a tutorial's example or the rest of a wrapped line, which a MOO would pass over."""
        if self._compiles is None:
            return True
        mentioned, assigned = _variables(code)
        is_bound = all(self.is_known(name) or self.is_known(name.upper()) for name in mentioned - assigned)
        return is_bound and self._compiles(code)


def holds_commands(lines: Sequence[str], is_known: Callable[[str], bool]) -> bool:
    """Whether a cell is read as pasted text.

    Lines that start with `;` are also code, with an empty statement before it. They are taken so if there is only
    one, or if they use the cell's variables, which no typed line can see.
    """
    commands = []
    for line in filter(COMMAND, _outside_code(lines, is_known)):
        if not _EVALUATION(line) and (line.lstrip()[0] == "@" or len(lines) > 1):
            return True
        commands.append(line)
    if not commands or sum(bool(each.strip()) for each in lines) == 1:
        return False
    if has_prose(lines, is_known):
        return True
    assigned = {name for line in lines for name in _variables(line)[1]}
    return not any(_needs_cell(line, lambda name: name in assigned or is_known(name)) for line in commands)


def has_prose(lines: Sequence[str], is_known: Callable[[str], bool]) -> bool:
    """Whether there is a sentence among the lines, other than in a verb's code."""
    is_program = False
    for line in _outside_code(lines, is_known):
        is_program = line.strip() != "." and (is_program or bool(PROGRAM_COMMAND.fullmatch(line)))
        if not is_program and is_prose(line) and _has_phrase(solid_tokens(line)) and is_command(line, is_known):
            return True
    return False


def _outside_code(lines: Sequence[str], is_known: Callable[[str], bool]) -> Iterator[str]:
    """Leaves out what is in brackets, blocks, comments and magics' bodies, where `@` starts no command."""
    nesting, is_body, has_words = Nesting(), False, False
    for line in lines:
        if is_body:
            is_body = line.strip() != "."
        elif not nesting.is_at_rest:
            nesting.feed(line)
        elif magic := MAGIC.fullmatch(line):
            is_body = magic[1] == "%%"
        else:
            yield line
            if is_command(line, is_known):
                has_words = has_words or _has_phrase(solid_tokens(line))
            elif not has_words:  # Among prose, an example may leave a bracket open.
                nesting.feed(line)


def _variables(line: str) -> tuple[set[str], set[str]]:
    """Those that a line mentions, and those of them that it gives a value, in lower case."""
    tokens, mentioned, assigned = solid_tokens(line), set(), set()
    texts = ["", *[token.text.lower() for token in tokens], "", ""]
    scatters = {place for place in range(len(texts)) if texts[place : place + 2] == ["}", "="]}
    last_scatter = max(scatters, default=0)
    for place, token in enumerate(tokens, 1):
        before, name, after = texts[place - 1 : place + 2]
        if (
            token.kind == "name"
            and before not in (".", ":", "$")
            and (after != "(" or before in ("except", "fork", "while"))
        ):
            mentioned.add(name)
            is_target = before in ("{", ",", "?", "@") and place < last_scatter and texts.index("}", place) in scatters
            is_key = before == "," and texts[place - 3] == "for"
            if after == "=" or before in ("for", "except", "fork", "while") or is_key or is_target:
                assigned.add(name)
    return mentioned, assigned


def assigned_in(line: str) -> set[str]:
    return _variables(line)[1]


def _needs_cell(line: str, is_known: Callable[[str], bool]) -> bool:
    """Whether a line that starts with `;` reads a variable of the cell's."""
    mentioned, assigned = _variables(line)
    return any(is_known(name) for name in mentioned - assigned if name not in _SHARED)


def with_plain_spaces(line: str) -> str:
    """Text that is copied from a web page has no-break spaces. Those in strings are left."""
    return re.sub(rf"({STRING})|\xa0", lambda found: found[1] or " ", line) if "\xa0" in line else line


def program_end(lines: Sequence[str], place: int) -> int | None:
    """If the line at `place` is a command such as `@program`, the place of the period that ends the code."""
    if not PROGRAM_COMMAND.fullmatch(lines[place]):
        return None
    return next((end for end in range(place + 1, len(lines)) if lines[end].strip() == "."), None)


def is_command(line: str, is_known: Callable[[str], bool]) -> bool:
    """For a line that is not inside code, in a cell that `holds_commands`."""
    if COMMAND(line):
        return not (_EVALUATION(line) and _needs_cell(line, is_known))
    if _FENCE(line):
        return True
    if not line.strip("; \t") or _CLAUSE(line) or _STATEMENT(line) or _QUESTION(line):
        return False
    if _SAID(line):
        return True
    if not (tokens := solid_tokens(line)):
        return False
    first = tokens[0]
    if first.text.lower() == "return":
        return bool(tokens[1:]) and tokens[1].text != ";" and not _alternates(tokens[1:])
    if first.kind == "name":
        is_built_in = line[first.start + len(first.text) :].lstrip().startswith("(") and is_known(f"{first.text}(")
        is_meant = is_built_in or is_known(first.text)
        if (start := _CALL_OR_ASSIGNMENT(line)) and (is_meant or not start[1]) and not _has_phrase(tokens):
            return False  # Even with a mistake in it, which the parser explains better than the world would.
        if not (is_meant or _USE_OF_NAME(line)):
            return True
    if first.kind == "string" and not tokens[1:]:
        return True  # It is `say`, with a quote of its own at the end.
    return not _alternates(tokens)


def is_prose(line: str) -> bool:
    """For a line that is not code. People type commands in lower case, and write sentences and headings otherwise."""
    return bool(_REMARK(line)) and not (line.lstrip()[0].islower() or COMMAND(line) or OWN_LINE.fullmatch(line))


def continues(code: str, line: str) -> bool:
    """Whether `line` goes on with the statement that the line `code` left without its semicolon."""
    before, after = solid_tokens(code), solid_tokens(line)
    if not (before and after) or COMMAND(line) or before[-1].text == ";" or before[-1].kind == "keyword":
        return False
    return after[0].kind != "name" and _alternates([Token("name", "x", 0), *after])


def _has_phrase(tokens: list[Token]) -> bool:
    """Whether two words stand side by side before any semicolon, as they never do in code."""
    for one, other in pairwise(tokens):
        if one.text == ";":
            break
        if one.kind == other.kind == "name":
            return True
    return False


def _alternates(tokens: list[Token]) -> bool:
    """Whether operands and operators take turns, as they do in code and seldom in prose."""
    wants_operand, depth, previous = True, 0, ""
    for kind, text, _ in tokens:
        if kind == "other" or (kind == "string" and not _STRING(text)):
            return False
        if kind in _OPERANDS or (kind == "keyword" and text.lower() != "in"):
            if not wants_operand:
                return False
            wants_operand = False
        elif text in _OPENING:
            depth, wants_operand = depth + 1, True
        elif text in _CLOSING:
            if not depth or (wants_operand and previous not in (*_OPENING, "$", "^")):
                return False
            depth, wants_operand = depth - 1, False
        elif (text == "," and not depth) or (wants_operand and not depth and text not in _PREFIXES):
            return False
        else:
            wants_operand = True
        previous = text
    return bool(depth) or not wants_operand or previous in (";", "=", "+", "&&", "||")
