"""The record that gathers what the shell does otherwise in a COOL world."""

from __future__ import annotations

from functools import partial

from moo_engine.analysis.help_topics import TOPICS
from moo_engine.languages.cool.values import on_one_line
from moo_engine.languages.cool.workbench import diagnostics, looking, topics
from moo_engine.languages.cool.workbench.completion import cool_items
from moo_engine.languages.cool.workbench.magics import adapted, take_definitions
from moo_engine.languages.cool.workbench.namespace import CoolNamespace
from moo_engine.languages.cool.workbench.nesting import CoolNesting
from moo_engine.languages.cool.workbench.session import CoolSession
from moo_engine.shell.magics.catalogue import MAGICS
from moo_engine.shell.workbench import Workbench
from moo_engine.values.types import Value
from moo_engine.views import values
from moo_engine.views.data import Result
from moo_engine.views.presentation import Presentation, Topics


def _present(namespace: CoolNamespace) -> Presentation:
    def result(value: Value) -> Result:
        plain = values.result(namespace, value)
        return plain._replace(literal=on_one_line(plain.literal))

    return Presentation(
        result,
        partial(looking.object_view, namespace),
        partial(looking.method_view, namespace),
        partial(looking.member_view, namespace),
        lambda old, new, is_new: looking.changes(namespace, old, new),
        partial(diagnostics.syntax_failure, namespace),
        partial(diagnostics.task_failure, namespace),
        Topics(topics.TOPICS | {"cells": TOPICS["cells"]}, topics.TOPIC_NAMES, topics.ERROR_HELP),
        CoolNesting,
        call_mark=".",
        has_permissions=False,
        is_linted=False,
    )


WORKBENCH = Workbench(
    lambda server, name, encoding: CoolSession(CoolNamespace(server, _present, lambda: MAGICS), name, encoding),
    cool_items,
    adapted,
    take_definitions,
)
