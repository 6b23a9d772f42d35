"""Source text to a checked tree."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from moo_engine.collector import paused_collector
from moo_engine.syntax.automaton import END, STRAY, Automaton, Grammar, Token, empty_token
from moo_engine.syntax.builder import Builder
from moo_engine.syntax.check import Checker, Tree
from moo_engine.syntax.nodes import Node
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.tables import tables_for

_CLOSERS = ("SEMICOLON", "CLOSE_PAREN", "CLOSE_BRACKET", "CLOSE_BRACE", "QUOTE", "VBAR", "BANG")


def grammar_text(syntax: Syntax) -> str:
    return Path(__file__).with_name("moo.lark").read_text(encoding="utf-8") + syntax.grammar


@cache
def _grammar(syntax: Syntax) -> Grammar:
    return Grammar(tables_for(grammar_text(syntax), "block"), Builder(syntax))


@paused_collector()
def parse(source: str, syntax: Syntax, *, lenient: bool = False) -> Tree:
    """Parse `source` or raise CompileError. If `lenient`, calls of unknown built-ins are let through."""
    automaton = Automaton(grammar := _grammar(syntax))
    try:
        misfit = automaton.feed(grammar.tokens(source))
    except CompileError as error:
        raise CompileError(source, error.problems) from None
    if misfit is None:
        checker = Checker(automaton.values[-1], syntax, lenient)
        if checker.problems:
            raise CompileError(source, checker.problems)
        return checker.tree
    start = misfit.start_pos
    if misfit.type != STRAY:
        expected = _describe(grammar, automaton.expected())
        if misfit.type == END:
            end = len(source.rstrip())
            problem = Problem("syntax error", end, end, expected, at_end=True)
        else:
            problem = Problem("syntax error", start, misfit.end_pos, expected)
        raise CompileError(source, [problem], [*_before(automaton, start, syntax, lenient), problem])
    problem = _bad_characters(source, start)
    could_end = _takes(automaton, END, start)
    earlier = _before(automaton, start, syntax, lenient)
    if problem.message == "Missing quote":
        problems = [problem, *_after_open_string(source, problem.end, syntax)]
        raise CompileError(source, problems, [*earlier, *[each for each in problems if each.end > problem.start]])
    listed = [*earlier, problem]
    # After a malformed token the real server sees the end of the program, which may come too soon.
    if problem.message != "syntax error" and not could_end:
        listed.append(replace(problem, message="syntax error", line=CompileError(source, []).line_of(problem)))
    raise CompileError(source, [problem], listed)


def _before(automaton: Automaton, position: int, syntax: Syntax, lenient: bool) -> list[Problem]:
    """The problems in what the parser had taken when it stopped, which the real server has by then reported."""
    # Our tables end an expression only at what may follow one. The real parser ends it before any stray token.
    any(_takes(automaton, closer, position) for closer in _CLOSERS)
    checker = Checker((), syntax, lenient)
    for part, following in pairwise([*automaton.values, None]):
        if isinstance(part, Token):
            checker.enter(
                part.lower(), following if isinstance(following, Token) and following.type == "NAME" else None
            )
        else:
            parts = part if isinstance(part, list | tuple) else [part]
            checker.check([each for each in parts if isinstance(each, Node)])
    return [problem for problem in checker.problems if problem.message != "syntax error"]


def _takes(automaton: Automaton, terminal: str, position: int) -> bool:
    """Give a stopped parser one more token, if it can take it."""
    try:
        return automaton.feed([empty_token(terminal, position)]) is None
    except CompileError:
        return False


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


def _describe(grammar: Grammar, terminals: set[str]) -> frozenset[str]:
    """Terminals in a programmer's words: all that can start or extend an expression count as one."""
    words = {word for word, terminal in grammar.tables.words.items() if terminal in terminals}
    if "OPERATOR" in terminals:
        words = words - {"-", "^", "in", ".", ":", "[", "?", "=", "("} | {"an operator"}
    if "INTEGER" in terminals:
        words = words - {"-", "!", "(", "{", "`", "$", "[", "^", "~"} | {"an expression"}
    elif "NAME" in terminals:
        words.add("a name")
    return frozenset(words)
