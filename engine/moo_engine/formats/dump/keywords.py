"""Programs from before a word was a keyword, which may use it as a name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.strings import OPEN_STRING

# The format in which each became a keyword.
_SINCE = dict.fromkeys(["try", "except", "finally", "endtry", "any"], 1)
_SINCE |= {"break": 2, "continue": 2, "e_float": 3, "e_file": 8, "e_exec": 9, "e_intrpt": 10}
_WORD = re.compile(rf"{OPEN_STRING}|\.\.|([.:$]\s*)?([A-Za-z_][A-Za-z0-9_]*)(\s*\()?")


@cache
def _later_keywords(version: int, syntax: Syntax) -> set[str]:
    return {word for word, since in _SINCE.items() if since > version and not syntax.is_name(word)}


def modernize(source: str, version: int, syntax: Syntax, variables: Iterable[str] = ()) -> tuple[str, dict[str, str]]:
    """`source` in today's language, and each renamed variable's new name by its old one in lower case.

    As on the real server, a variable gets underscores until its name is free, and a property or
    verb is named by a string.
    """
    if not (keywords := _later_keywords(version, syntax)):
        return source, {}
    names = {name.lower(): name for name in variables}
    if not any(word in names or word in source.lower() for word in keywords):
        return source, {}
    for mark, word, _ in _WORD.findall(source):
        if not mark:
            names.setdefault(word.lower(), word)
    renamed = {}
    for key in keywords & names.keys():
        renamed[key] = names[key]
        while renamed[key].lower() in names:
            renamed[key] += "_"

    def rewrite(found: re.Match[str]) -> str:
        mark, word, call = found.groups("")
        if word.lower() not in keywords:
            return found[0]
        if mark.startswith("$"):
            mark = "#0:" if call else "#0."
        return f'{mark}("{word}"){call}' if mark else renamed[word.lower()] + call

    return _WORD.sub(rewrite, source), renamed
