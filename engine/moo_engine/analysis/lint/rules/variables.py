"""Finds variables that are read before they are set, and code that can never run."""

from __future__ import annotations

from collections.abc import Iterator

from moo_engine.analysis.lint.context import MOST_GUESSES, LintContext
from moo_engine.analysis.other_dialect import foreign_constant
from moo_engine.analysis.remarks import Edit, Remark, misspelt


def dead_or_doubtful(code: LintContext) -> Iterator[Remark]:
    """Code that is never reached, and variables that are set on only some paths."""
    yield from code.flow.remarks


def never_set(code: LintContext) -> Iterator[Remark]:
    for place, variable in enumerate(code.flow.unset):
        name, key = variable.name, variable.name.lower()
        remark = Remark("unset-variable", variable.start, variable.end, f"{name} is never set.", "E_VARNF")
        if key in code.tree.assigned:
            yield remark._replace(message=f"{name} is read before it is set.")
        elif foreign := foreign_constant(code.namespace, variable):
            yield foreign
        elif key in code.members.labels:
            message = f"{name} is never set. In a verb, the label is written {name.upper()}."
            yield remark._replace(message=message, fix=Edit(variable.start, variable.start + len(name), name.upper()))
        elif key in code.namespace.variables and key not in code.given:
            message = f"{name} is a variable of your cells, which verbs do not see. Use `this`, a property or a $name."
            yield remark._replace(message=message)
        else:
            alike = [*code.tree.assigned, *code.given] if place < MOST_GUESSES else []
            yield misspelt(remark, variable, name, alike, "{}")
