"""Answers for someone who is typing a cell, from `analysis`. No MOO code is run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from moo_engine.analysis import completion, hover, indentation
from moo_engine.analysis.completion import Completions, Item
from moo_engine.analysis.cursor_context import CursorContext, context_at
from moo_engine.analysis.cursor_place import InCode, place_of
from moo_engine.analysis.documents import remarks_on_cell
from moo_engine.analysis.remarks import Remark
from moo_engine.shell.shell import Shell
from moo_engine.views.data import Span, View


@contextmanager
def peeking(shell: Shell) -> Iterator[None]:
    """Read the world on behalf of someone who is typing. A failure ends the block quietly: it must not stop them."""
    try:
        with nullcontext() if shell.is_running else shell.session.exclusive():
            yield
    except Exception:
        if os.environ.get("MOOLAB_DEBUG"):
            raise


def complete(shell: Shell, text: str, cursor: int) -> Completions:
    def find(context: CursorContext) -> Iterable[Item]:
        return _arguments(shell, context) if context.kind == "argument" else shell.items_for(context)

    cursor = max(0, min(cursor, len(text)))
    with peeking(shell):
        return completion.complete(context_at(place_of(shell.namespace, text, cursor, shell.playing)), cursor, find)
    return Completions(cursor, cursor, [])


def _arguments(shell: Shell, context: CursorContext) -> Iterator[Item]:
    assert context.magic and context.parameter
    for word in context.magic.argument(context.parameter).complete(shell, context.typed):
        if context.typed.startswith("~"):
            word = context.typed + word[len(os.path.expanduser(context.typed)) :]
        yield Item(word, "argument")


def findings_in(shell: Shell, text: str) -> list[Remark]:
    """What is wrong with a cell, against the world as it is and as the cell would leave it. Offsets are into `text`."""
    with peeking(shell):
        return remarks_on_cell(shell.namespace, text, shell.playing)
    return []


def inspect_at(shell: Shell, text: str, cursor: int, with_source: bool = False) -> View | None:
    with peeking(shell):
        return hover.inspect_at(shell.namespace, text, cursor, with_source, shell.playing)
    return None


def signature_at(shell: Shell, text: str, cursor: int) -> list[Span]:
    with peeking(shell):
        return hover.signature_of(context_at(place_of(shell.namespace, text, cursor, shell.playing)))
    return []


def own_indent(shell: Shell, text: str) -> str:
    with peeking(shell):
        return indentation.own_indent(shell.namespace, text, shell.playing)
    return ""


def next_indent(shell: Shell, text: str) -> str:
    """The indent of a new line after `text`."""
    return own_indent(shell, text + "\n")


def ends_with_input(shell: Shell, text: str) -> bool:
    """Whether the last line is one that a player types after `@program`."""
    with peeking(shell):
        place = place_of(shell.namespace, text, len(text), shell.playing)
        return isinstance(place, InCode) and place.is_input
    return False
