"""A grammar as plain tables, which lark works out once and the user's cache folder keeps."""

from __future__ import annotations

import marshal
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from zlib import crc32

if TYPE_CHECKING:
    from lark import Lark
    from lark.grammar import Rule as LarkRule

_VERSION = 1  # Of what `_work_out` makes.

# The symbol that it makes, how many it takes, the method that builds it or "", and what that is given. Each of those
# is a place among the symbols, or None for an absent `[option]`, and whether the place holds a list to splice.
Rule: TypeAlias = tuple[str, int, str, list[tuple[int | None, bool]]]


class Tables(NamedTuple):
    pattern: str  # Matches each token, or else one stray character. A group names the terminal, unless it is a word.
    words: dict[str, str]  # The terminals that are fixed texts, by the text in lower case.
    ignored: list[str]
    rules: list[Rule]
    states: list[dict[str, int]]  # By symbol, the next state, or the complement of a rule's number.
    first: int
    last: int


def tables_for(grammar: str, start: str) -> Tables:
    name = tables_file(f"{grammar}{start}{_VERSION}")
    if name:
        with suppress(OSError, EOFError, TypeError, ValueError):
            return Tables(*marshal.loads(Path(name).read_bytes()))
    tables = _work_out(grammar, start)
    if name:
        with suppress(OSError):
            draft = Path(f"{name}.{os.getpid()}")
            draft.write_bytes(marshal.dumps(tuple(tables)))
            draft.replace(name)
    return tables


def tables_file(grammar: str) -> str:
    """Where a grammar's tables may be kept, since they take 0.1 s to build; empty if nowhere.

    The file is trusted, so it goes in the user's own folder and not, as is lark's default, in a shared one.
    """
    from platformdirs import user_cache_path

    try:
        folder = user_cache_path("moolab", ensure_exists=True)
    except OSError:
        return ""
    return str(folder / f"tables-{crc32(f'{grammar}{sys.version}'.encode()):08x}")


def _work_out(grammar: str, start: str) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, start=start, parser="lalr", lexer="basic")
    table = lark.parse_interactive("").parser_state.parse_conf
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    states = [
        {_plain(symbol): to if action is Shift else ~numbers[to] for symbol, (action, to) in actions.items()}
        for _, actions in sorted(table.states.items())
    ]
    words = {each.pattern.value.lower(): _plain(each.name) for each in lark.terminals if each.pattern.type == "str"}
    ignored, rules = [*map(_plain, lark.ignore_tokens)], [*map(_rule, lark.rules)]
    return Tables(_pattern(lark), words, ignored, rules, states, table.start_state, table.end_state)


def _pattern(lark: Lark) -> str:
    """The terminals in lark's order of precedence. A keyword is left out, since it is matched as a name."""
    ranked = sorted(lark.terminals, key=lambda t: (-t.priority, -t.pattern.max_width, -len(t.pattern.value), t.name))
    patterns = {each.name: each.pattern.to_regexp() for each in ranked if each.pattern.type == "re"}
    choices = [
        f"(?P<{each.name}>{patterns[each.name]})" if each.name in patterns else each.pattern.to_regexp()
        for each in ranked
        if each.name in patterns or not any(re.fullmatch(other, each.pattern.value) for other in patterns.values())
    ]
    return "|".join([*choices, "(?s:.)"])


def _rule(rule: LarkRule) -> Rule:
    """As lark shapes a tree: `_rule` is spliced, `?rule` of one part is that part, and punctuation is dropped."""
    symbols = enumerate(rule.expansion)
    parts: list[tuple[int | None, bool]] = []
    for is_absent in rule.options.empty_indices or [False] * len(rule.expansion):
        place, symbol = (None, None) if is_absent else next(symbols)
        if not getattr(symbol, "filter_out", False):
            parts.append((place, symbol is not None and not symbol.is_term and symbol.name.startswith("_")))
    is_bare = rule.options.expand1 and len(rule.expansion) == 1 and parts == [(0, False)]
    method = rule.alias or ("" if is_bare else rule.origin.name)
    return _plain(rule.origin.name), len(rule.expansion), _plain(method), parts


def _plain(name: str) -> str:
    return sys.intern(str(name))  # Some are lark's tokens.
