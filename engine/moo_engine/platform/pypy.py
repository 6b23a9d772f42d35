"""What differs on PyPy, which turns hot Python into machine code, and does not count references."""

from __future__ import annotations

import re
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

IS_PYPY = sys.implementation.name == "pypy"
# PyPy takes the recursion limit for a size of stack, about 800 bytes each, and crashes past the usual 8 MB.
SAFE_RECURSION = 9000 if IS_PYPY else sys.maxsize
# The nested verb calls that Python has room for. Those through eval() or under a tool take more, and run out sooner.
MOST_CALLS = 1000 if IS_PYPY else 20_000


def new_globals() -> dict[str, Any]:
    """An empty namespace for a function. PyPy takes what is in one for constant only if it is a module's."""
    if not IS_PYPY:
        return {}
    names = vars(ModuleType("routine"))
    names.clear()
    return names


def tune_for_serving() -> None:
    """A world has thousands of small verbs and runs for hours, so compile sooner, and never forget what was warm."""
    if IS_PYPY:
        jit = import_module("pypyjit")
        jit.set_param(threshold=500, function_threshold=400, trace_eagerness=80, decay=0)


def _mend_possessive_repeats() -> None:
    """PyPy 7.3.20 and earlier let `x++` match no x at all (its issue 5504). Have `re` compile it as `(?=x)x*+`.

    This is done in `re` itself, and only where the fault shows, since lark compiles patterns of ours too.
    Those releases also misjudge a possessive group in `fullmatch`, so end such a pattern with `\\Z` and use `match`.
    """
    if not IS_PYPY or not re.match("a++", "b"):
        return
    compiler: Any = import_module("re._compiler")
    compile_ = compiler._compile

    def mended(code: list[int], pattern: Any, flags: int) -> None:
        parts = []
        for kind, detail in pattern:
            if kind is compiler.POSSESSIVE_REPEAT and detail[0]:
                least, most, item = detail
                parts.append((compiler.ASSERT, (1, [(compiler.MAX_REPEAT, (least, least, item))])))
                detail = 0, most, item
            parts.append((kind, detail))
        compile_(code, parts, flags)

    compiler._compile = mended


_mend_possessive_repeats()
