"""Answers `EXPR?` and `EXPR??`."""

from __future__ import annotations

import re

from moo_engine.analysis.help import help_for
from moo_engine.values.types import Obj
from moo_engine.views.data import View
from moo_engine.views.objects import value_view
from moo_engine.workspace.console import Console
from moo_engine.workspace.lookups import find_object, find_verb
from moo_engine.world.language import core_for

_PATH = r"[#$]?-?\w+(?:\.\w+)*"


def answer(shell: Console, subject: str, with_source: bool) -> View:
    namespace = shell.namespace
    if namespace.resolve(subject) is None and (view := help_for(namespace, subject)):
        return view
    if namespace.resolve(subject) is None and re.fullmatch(r"[A-Za-z][\w.-]*", subject):
        player = core_for(namespace.simulation).find_player(subject)
        if player is not None:  # Such as a student, whom no cell has named.
            return value_view(namespace, player, with_source)
    if far := namespace.elsewhere(subject):
        home, record, name = far
        return home.presentation.property_view(record, name) if name else value_view(home, record.id, with_source)
    if re.fullmatch(_PATH + r':(?:[^\s"()]+|"[^"]+")(?:\(\))?', subject):
        return namespace.presentation.verb_view(find_verb(shell, subject.removesuffix("()")), with_source)
    if namespace.presentation.call_mark == "." and (parts := re.fullmatch(r"([#$]?\w+)\.(\w+)(?:\(\))?", subject)):
        return namespace.presentation.property_view(find_object(shell, parts[1]), parts[2])  # Asking must not run it.
    value = shell.evaluate(subject, shell.line)
    if type(value) is not Obj and (parts := re.fullmatch(rf"({_PATH})\.([A-Za-z_]\w*)|\$(\w+)", subject)):
        return namespace.presentation.property_view(find_object(shell, parts[1] or "#0"), parts[2] or parts[3])
    return value_view(namespace, value, with_source)
