"""Working on a MOO world in the shell."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial

from moo_engine.analysis import diagnostics, help_topics
from moo_engine.shell.workbench import Workbench
from moo_engine.syntax.magics import Magic
from moo_engine.syntax.pasted import MooNesting
from moo_engine.syntax.problems import CompileError
from moo_engine.views import differences, objects, values
from moo_engine.views.namespace import Namespace
from moo_engine.views.presentation import Presentation, Topics
from moo_engine.workspace.session import Session
from moo_engine.world.language import language_named


def _magics() -> Mapping[str, Magic]:
    from moo_engine.shell.magics.catalogue import MAGICS  # Late, since many a cell uses none.

    return MAGICS


@cache
def moo_workbench(relative: str) -> Workbench:
    """`relative` names the other dialect of MOO."""

    def present(namespace: Namespace) -> Presentation:
        def is_known(name: str) -> bool:
            if name[0] == "%":
                return name[1:] in namespace.magics()
            if name[-1] == "(":
                return name[:-1].lower() in namespace.syntax.functions
            is_constant = name in namespace.syntax.constants or name in namespace.syntax.errors
            return is_constant or namespace.resolve(name) is not None

        def compiles(code: str) -> bool:
            try:
                namespace.compile(code)
            except CompileError:
                return False
            return True

        return Presentation(
            partial(values.result, namespace),
            partial(objects.object_view, namespace),
            partial(objects.verb_view, namespace),
            partial(objects.property_view, namespace),
            partial(differences.object_changes, namespace),
            partial(diagnostics.syntax_failure, namespace),
            partial(diagnostics.task_failure, namespace),
            Topics(help_topics.TOPICS, help_topics.TOPIC_NAMES, help_topics.ERROR_HELP),
            partial(MooNesting, is_known, compiles),
            relative=lambda: language_named(relative).dialect,
        )

    return Workbench(lambda server, name, encoding: Session(Namespace(server, present, _magics), name, encoding))
