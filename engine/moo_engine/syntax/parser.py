"""Source text to a checked tree."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moo_engine.platform.collector import paused_collector
from moo_engine.syntax.check import ProgramTree, RuleChecker
from moo_engine.syntax.nodes import Block, Node
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.rules import STRAY, Syntax

if TYPE_CHECKING:
    from lark import Lark, Token, UnexpectedToken

_CLOSERS = ("SEMICOLON", "CLOSE_PAREN", "CLOSE_BRACKET", "CLOSE_BRACE", "QUOTE", "VBAR", "BANG")


@cache
def lark_parser(syntax: Syntax) -> Lark:
    # Imported late: a world loads and saves without lark.
    from moo_engine.syntax.builder import Builder
    from moo_engine.syntax.tables import lalr_parser
    from moo_engine.syntax.tokens import Tokenizer

    grammar = Path(__file__).with_name("moo.lark").read_text(encoding="utf-8") + syntax.grammar
    return lalr_parser(grammar, Builder(syntax), start="block", lexer=Tokenizer)


@paused_collector()
def parse(source: str, syntax: Syntax, *, lenient: bool = False) -> ProgramTree:
    """Parse `source` or raise CompileError. If `lenient`, calls of unknown built-ins are let through."""
    parser = lark_parser(syntax)
    from lark import UnexpectedToken

    try:
        body: Any = parser.parse(source)
    except UnexpectedToken as error:
        problem = _stopped_by(error, source, parser)
        if error.token.type != STRAY:
            raise CompileError(source, [problem], [*_before(error.state, syntax, lenient), problem]) from None
        could_end = _takes(error.state, "$END")
        earlier = _before(error.state, syntax, lenient)
        if problem.message == "Missing quote":
            problems = [problem, *_after_open_string(source, problem.end, syntax)]
            listed = [*earlier, *[each for each in problems if each.end > problem.start]]
            raise CompileError(source, problems, listed) from None
        listed = [*earlier, problem]
        # After a malformed token the real server sees the end of the program, which may come too soon.
        if problem.message != "syntax error" and not could_end:
            listed.append(replace(problem, message="syntax error", line=CompileError(source, []).line_of(problem)))
        raise CompileError(source, [problem], listed) from None
    except CompileError as error:
        raise CompileError(source, error.problems) from None
    checker = RuleChecker(body, syntax, lenient)
    if checker.problems:
        raise CompileError(source, checker.problems)
    return checker.tree


def parse_unchecked(source: str, syntax: Syntax) -> Block | Problem:
    """By the grammar alone: the statements, or what stops them."""
    parser = lark_parser(syntax)
    from lark import UnexpectedToken

    try:
        body: Any = parser.parse(source)
    except UnexpectedToken as error:
        return _stopped_by(error, source, parser)
    except CompileError as error:
        return error.problems[0]
    return tuple(body)


def _stopped_by(error: UnexpectedToken, source: str, parser: Lark) -> Problem:
    if error.token.type == STRAY:
        return _bad_characters(source, error.token.start_pos or 0)
    return unexpected(source, error.token, _describe(parser, error.accepts or error.expected))


def unexpected(text: str, token: Token, expected: frozenset[str] = frozenset()) -> Problem:
    if token.type == "$END":
        return Problem("syntax error", len(text.rstrip()), len(text.rstrip()), expected, at_end=True)
    return Problem("syntax error", token.start_pos or 0, token.end_pos or 0, expected)


def _before(state: Any, syntax: Syntax, lenient: bool) -> list[Problem]:
    """The problems in what the parser had taken when it stopped, which the real server has by then reported."""
    from lark import Token
    from lark import Tree as Repetition

    # Lark ends an expression only when it sees what may follow one. The real parser ends it before any stray token.
    any(_takes(state, closer) for closer in _CLOSERS)
    checker = RuleChecker((), syntax, lenient)
    for part, following in pairwise([*state.value_stack, None]):
        if isinstance(part, Token):
            checker.enter(
                part.lower(), following if isinstance(following, Token) and following.type == "NAME" else None
            )
        else:
            parts = part.children if isinstance(part, Repetition) else part if isinstance(part, tuple) else [part]
            checker.check([each for each in parts if isinstance(each, Node)])
    return [problem for problem in checker.problems if problem.message != "syntax error"]


def _takes(state: Any, terminal: str) -> bool:
    """Give a stopped parser one more token, if it can take it."""
    from lark import Token, UnexpectedToken

    try:
        state.feed_token(Token(terminal, ""), is_end=terminal == "$END")
    except (UnexpectedToken, CompileError):
        return False
    return True


def _after_open_string(source: str, end: int, syntax: Syntax) -> list[Problem]:
    """The real server takes the line's end for the missing quote, so it loses count of that line, and goes on."""
    line_start = source.rfind("\n", 0, end) + 1
    mended = source[:end].removesuffix("\\").ljust(end) + '"' + source[end + 1 :]
    if source.count('"', line_start, end) > 20:  # Each open string joins another line to this one: enough.
        return []
    try:
        parse(mended, syntax)
    except CompileError as error:
        lost = end == len(source)
        return [
            replace(each, line=each.line or error.line_of(each) - (lost and each.at_end)) for each in error.problems
        ]
    return []


def _bad_characters(source: str, start: int) -> Problem:
    rest = source[start:].partition("\n")[0]
    if rest.startswith('"'):
        return Problem("Missing quote", start, start + len(rest))
    if rest.startswith("/*"):
        return Problem("End of program while in a comment", start, start + 2, at_end=True)
    if rest.startswith("#"):
        return Problem("Malformed object number", start, start + 1)
    if number := re.match(r"[0-9]+[eE]", rest):
        return Problem("Malformed floating-point literal", start, start + number.end())
    return Problem("syntax error", start, start + 1)


def _describe(parser: Lark, terminals: set[str]) -> frozenset[str]:
    """Terminals in a programmer's words: all that can start or extend an expression count as one."""
    words = {
        terminal.pattern.value
        for terminal in parser.terminals
        if terminal.name in terminals and terminal.pattern.type == "str"
    }
    if "OPERATOR" in terminals:
        words = words - {"-", "^", "in", ".", ":", "[", "?", "=", "("} | {"an operator"}
    if "INTEGER" in terminals:
        words = words - {"-", "!", "(", "{", "`", "$", "[", "^", "~"} | {"an expression"}
    elif "NAME" in terminals:
        words.add("a name")
    return frozenset(words)
