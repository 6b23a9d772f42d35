"""Views as the contents of Jupyter's messages."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from moo_engine.views.data import Failure, Result, View, visible
from moo_engine.views.text import Line, lay_out, plain_text
from moo_kernel.markup import to_html

Content = dict[str, Any]

# A traceback stands on pink or on dark red, by the theme. No colour is easy to read on both.
_BOLD = "error", "strong"


def bundle(view: View) -> Content:
    return {"text/plain": plain_text(view), "text/html": to_html(view)}


def result_bundle(result: Result) -> Content:
    """Jupyter's prompt stands where the shell has its arrow."""
    return {"text/plain": plain_text(result).removeprefix("=> "), "text/html": to_html(result)}


def _in_ansi(line: Line) -> Iterator[str]:
    for is_bold, run in groupby(line, lambda span: span.style in _BOLD):
        text = "".join([span.text for span in run])
        yield f"\x1b[1m{text}\x1b[0m" if is_bold else text


def error_content(failure: Failure) -> Content:
    lines = ["".join(_in_ansi(line)) for line in lay_out(failure)]
    return {"ename": visible(failure.name), "evalue": visible(failure.summary), "traceback": lines}
