"""Answers `EXPR?` and `EXPR??`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from moo_engine.shell.results import result
from moo_engine.shell.views import View

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell


def answer(shell: Shell, subject: str, with_source: bool) -> View:
    return result(shell.session, shell.evaluate(subject))
