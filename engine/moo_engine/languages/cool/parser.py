"""COOL text to nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from moo_engine.languages.cool import nodes as c
from moo_engine.syntax.parser import unexpected
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.size import check_size

if TYPE_CHECKING:
    from lark import Lark

COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
STRING = r'"(?:[^"\\\n]++|\\[\s\S])*+"?'
_OBJECT_ENDS = re.compile(rf"{STRING}|{COMMENT}|\b(endobject)\b", re.IGNORECASE | re.ASCII)
_BLANK = re.compile(rf"(?:\s++|{COMMENT}(?<=\*/))*+")
_HEADING = re.compile(r"object\b\s*+(#\s*+-?\s*+[0-9]+|[A-Za-z_]\w*)", re.IGNORECASE | re.ASCII)


@cache
def lark_parser() -> Lark:
    # Imported late: lark is slow to import.
    from moo_engine.languages.cool.builder import CoolBuilder
    from moo_engine.syntax.tables import lalr_parser

    grammar = Path(__file__).with_name("cool.lark").read_text(encoding="utf-8")
    return lalr_parser(grammar, CoolBuilder(), start=["method", "definition"], lexer="basic")


def parse_method(text: str) -> c.Method:
    """The text between `method NAME` and `endmethod`. Raises CompileError."""
    check_size(text)
    method: c.Method = _parse(text, "method")
    method.end = len(text)
    return method


def parse_definition(text: str) -> c.Definition:
    """One `object ... endobject`. Raises CompileError."""
    definition: c.Definition = _parse(text, "definition")
    return definition


class Chunk(NamedTuple):
    """What should be the text of one object."""

    text: str
    start: int
    heading: str  # The number or name that it starts by giving the object, if it does.


def chunks(text: str) -> Iterator[Chunk]:
    """Cut a text after each `endobject`, so that one object's mistake is not another's."""
    start = 0
    for end in [*[found.end() for found in _OBJECT_ENDS.finditer(text) if found[1]], len(text)]:
        blank = _BLANK.match(text, start, end)
        assert blank is not None
        if (start := blank.end()) < end:
            heading = _HEADING.match(text, start, end)
            yield Chunk(text[start:end], start, "".join(heading[1].split()) if heading else "")
        start = end


def _parse(text: str, start: str) -> Any:
    parser = lark_parser()
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        return parser.parse(text, start=start)
    except UnexpectedCharacters as error:
        problems = bad_characters(text, error.pos_in_stream or 0)
    except UnexpectedToken as error:
        problems = [unexpected(text, error.token, _describe(parser, error.accepts or error.expected))]
    except CompileError as error:
        problems = error.problems
    raise CompileError(text, problems)


def bad_characters(text: str, start: int) -> list[Problem]:
    if text.startswith('"', start):  # The string takes the rest of its statement with it.
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        return [Problem(message, start, end) for message in ("Missing quote", "syntax error")]
    if text.startswith("/*", start):
        return [Problem("End of program while in a comment", start, start + 2, at_end=True)]
    return [Problem("syntax error", start, start + 1)]


def _describe(parser: Lark, terminals: set[str]) -> frozenset[str]:
    """Terminals in a programmer's words: all that can start or extend an expression count as one."""
    fixed = {each.name: each.pattern.value for each in parser.terminals if each.pattern.type == "str"}
    words = {fixed[name] for name in terminals & fixed.keys()}
    if "OPERATOR" in terminals:
        words = words - {"-", "in", ".", ":", "[", "?", "=", "("} | {"an operator"}
    if "NUMBER" in terminals and "STRING" in terminals:
        return frozenset(words - {"-", "!", "(", "{", "[", "$", "pass", "parents"} | {"an expression"})
    kinds = {"NAME": "a name", "TYPE": "a type", "ERROR": "an error", "STRING": "a string", "NUMBER": "a number"}
    return frozenset(words | {word for name, word in kinds.items() if name in terminals})
