"""Users' regular expressions, with a time limit: by `regex`, or by `re` where that cannot be installed."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from moo_engine.platform.background import time_limit


@cache
def _library() -> Any:
    try:
        import regex
    except ImportError:
        return re
    return regex


def compiled(pattern: str, flags: int = 0) -> Any:
    """Raises ValueError if it is not one."""
    try:
        return _library().compile(pattern, flags)
    except (_library().error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None


def within(seconds: float, search: Callable[..., Any], text: str) -> Any:
    """Call a method of a `compiled` pattern, such as its `search`. Raises TimeoutError."""
    if _library() is not re:
        return search(text, timeout=seconds)
    with time_limit(seconds):
        return search(text)
