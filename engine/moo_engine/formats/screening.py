"""Picks out, from a whole core's verbs, the few that the parser should read.

It decides nothing about a verb that it doubts. The parser cannot do this itself: reading every verb would make a
core's first opening ten times as slow.
"""

from __future__ import annotations

import re

from moo_engine.syntax.rules import KEYWORDS, Syntax
from moo_engine.syntax.strings import STRING

# One statement or clause a line, with operands and operators in turn. Nesting is checked apart.
_NAME = rf"(?=[a-z_])(?!(?:{'|'.join(sorted(KEYWORDS - {'any'}))})\b)[a-z0-9_]++"
_OPEN = rf"[-!({{`@ ]*+(?:\?(?={_NAME}))?+"
_ATOM = rf'(?:\$?{_NAME}|"|[0-9]++(?:\.[0-9]++)?+(?:e[-+]?[0-9]++)?+|#-?[0-9]++|\$(?!:|\.[^.])|(?<={{)}})'
_CLOSE = rf"(?:[)\]}}']|\.{_NAME}|:{_NAME}(?=\()|(?<=[a-z0-9_)])\(\))*+"
_JOIN = r"(?:, | (?:[-+*/%^?|!=<>]|[=!<>]=|&&|\|\||=>|in) |\[|\.\.|[.:]\(|(?<=[a-z0-9_)])\()"
_EXPRESSION = rf"{_OPEN}{_ATOM}{_CLOSE}(?:{_JOIN}{_OPEN}{_ATOM}{_CLOSE})*+"
_LINES = (  # Compiled on first use, since that takes 5 ms.
    rf"(?: *+(?:\"|(?:return|(?:break|continue)(?: {_NAME})?))(?=;);\n"
    rf"| *+(?:end(?:if|for|while|fork|try)|else|try|finally|)\n"
    rf"| *+(?:if|elseif|for {_NAME} in|(?:while|fork|except)(?: {_NAME})?) [(\[]{_EXPRESSION}(?<=[)\]])\n"
    rf"| *+(?:return )?{_EXPRESSION};\n)*+"
)
_INDEX = r"\[(?:[^\[\]=]|\[[^\[\]=]*+\])*+\]"
_ASSIGNMENT = (  # To a target that plainly is one; or the default of an optional one.
    rf"(?m)(?:^ *+(?:return )?|(?<=[(\[{{`?])|(?<=[,=] |\.\.))"
    rf"\$?{_NAME}(?:\.{_NAME}|\.\([^()=]*+\)|{_INDEX})*+ = "
)
_SCATTER = rf"(?m)(?:^ *+|(?<=[(`]))\{{(?:(?:@?{_NAME}|\?{_NAME}(?: = [^,\n]+?)?)(?:, |(?=\}} = )))++\}} = "
_STRING = re.compile(STRING)
_CALLED = re.compile(r"\(([a-z0-9_]++)(?![:$])").findall  # In reversed text, so that a search skips to each bracket.
_CLAUSE = re.compile(
    r"\n *+(end(?:if|fork?|while|try)|if|else(?:if)?|fork?|while|try|except|finally|break|continue)\b"
).findall
# Letters mark what pairs up as brackets do: the halves of `? |`, and a computed verb name with its arguments.
_MARKS = {" ? ": "Q", " | ": "E", ")(": ")A", ":(": "V"}
_ONLY_BRACKETS = {code: None for code in range(128) if chr(code) not in "()[]{}`'QEAV\n"}
_REDUCTIONS = {"V)A": "(", "()": "", "[]": "", "{}": "", "`'": "", "QE": ""}
# The clauses that each may follow in its statement.
_FOLLOWS = {
    "elseif": ("if", "elseif"),
    "else": ("if", "elseif"),
    "endif": ("if", "elseif", "else"),
    "except": ("try", "except"),
    "finally": ("try",),
    "endtry": ("except", "finally"),
    "endfor": ("for",),
    "endwhile": ("while",),
    "endfork": ("fork",),
}


def looks_listed(source: str, syntax: Syntax) -> bool:
    """Whether `source` has the shape of a listing, balances, and calls only built-ins that exist."""
    text = _STRING.sub("\1", source)
    if '"' in text or "\1" in source or not text.isascii():
        return False
    text = text.replace("\1", '"').lower() + "\n"
    if not re.match(rf"{_LINES}\Z", text):
        return False
    if re.search(r" \| [^()\n,|]* \? ", text):  # `? |` does not chain.
        return False
    if text.count(" = ") != len(re.findall(_ASSIGNMENT, text)) + len(re.findall(_SCATTER, text)):
        return False
    if any(name[::-1] not in syntax.functions and name[::-1] not in KEYWORDS for name in set(_CALLED(text[::-1]))):
        return False
    return _brackets_balance(text) and _blocks_balance(_CLAUSE("\n" + text))


def _brackets_balance(text: str) -> bool:
    """On each line. Very deep nesting counts as unbalanced, and is left to the parser."""
    for symbol, mark in _MARKS.items():
        text = text.replace(symbol, mark)
    text = text.translate(_ONLY_BRACKETS)
    for _ in range(20):
        for pair, rest in _REDUCTIONS.items():
            text = text.replace(pair, rest)
        if text.isspace():
            return True
    return False


def _blocks_balance(clauses: list[str]) -> bool:
    inside: list[str] = []
    for clause in clauses:
        if clause in ("break", "continue"):
            if "for" not in inside and "while" not in inside:
                return False
            continue
        if clause in _FOLLOWS and not (inside and inside.pop() in _FOLLOWS[clause]):
            return False
        if not clause.startswith("end"):
            inside.append(clause)
    return not inside
