"""Answers `EXPR?` and `EXPR??`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from moo_engine.shell.arguments import find_object, find_verb
from moo_engine.shell.help import help_for
from moo_engine.shell.looking import property_view, value_view, verb_view
from moo_engine.shell.views import View
from moo_engine.values.types import Obj

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell

_PATH = r"[#$]?-?\w+(?:\.\w+)*"


def answer(shell: Shell, subject: str, with_source: bool) -> View:
    session = shell.session
    if session.resolve(subject) is None and (view := help_for(session, subject)):
        return view
    if re.fullmatch(_PATH + r':(?:[^\s"()]+|"[^"]+")(?:\(\))?', subject):
        return verb_view(session, find_verb(shell, subject.removesuffix("()")), with_source)
    if session.dot_calls and (parts := re.fullmatch(r"([#$]?\w+)\.(\w+)(?:\(\))?", subject)):
        return property_view(session, find_object(shell, parts[1]), parts[2])  # Asking must not run it.
    value = shell.evaluate(subject, shell.line)
    if type(value) is not Obj and (parts := re.fullmatch(rf"({_PATH})\.([A-Za-z_]\w*)|\$(\w+)", subject)):
        return property_view(session, find_object(shell, parts[1] or "#0"), parts[2] or parts[3])
    return value_view(session, value, with_source)
