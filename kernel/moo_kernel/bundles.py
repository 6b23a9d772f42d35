"""Views as the contents of Jupyter's messages."""

from __future__ import annotations

from typing import Any

from moo_engine.shell.layout import lay_out, plain_text
from moo_engine.shell.views import Failure, Result, View, visible
from moo_kernel.colours import highlighted, to_ansi
from moo_kernel.markup import to_html

Content = dict[str, Any]


def bundle(view: View) -> Content:
    return {"text/plain": plain_text(view), "text/html": to_html(view)}


def result_bundle(result: Result) -> Content:
    """Jupyter's prompt stands where the shell has its arrow."""
    return {"text/plain": plain_text(result).removeprefix("=> "), "text/html": to_html(result)}


def error_content(failure: Failure) -> Content:
    lines = [to_ansi(highlighted(line)) for line in lay_out(failure)]
    return {"ename": visible(failure.name), "evalue": visible(failure.summary), "traceback": lines}
