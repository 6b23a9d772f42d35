"""Tells `if (x = 1)`, a slip, from `if (x = f())`, an idiom."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from moo_engine.analysis.lint.context import LintContext
from moo_engine.analysis.lint.flow import Flow, State
from moo_engine.analysis.remarks import Edit, Remark
from moo_engine.syntax import nodes as n
from moo_engine.syntax.rules import PRESET_VARIABLES
from moo_engine.values.types import SYSTEM


def slipped_assignments(code: LintContext) -> Iterator[Remark]:
    for condition, state in code.flow.conditions:
        if isinstance(condition, n.Assign) and _looks_like_comparison(condition, code.flow, state, code.constants):
            message = "This assigns, and then tests the value. To compare, write ==."
            fix = Edit(condition.target.end, condition.value.start, " == ")
            yield Remark("assignment-in-condition", condition.start, condition.end, message, fix=fix)


def _looks_like_comparison(node: n.Assign, flow: Flow, state: State, constants: Collection[str]) -> bool:
    target, value = node.target, node.value
    if isinstance(target, n.ListOf):
        return False
    while isinstance(value, n.Binary) and value.operator in ("&&", "||"):  # `a = 1 && b` is `a = (1 && b)`.
        value = value.left
    match value:
        case n.Literal() | n.ListOf(items=()) | n.Unary(operand=n.Literal()):
            return True
        case n.Property(target=n.Literal(value=owner)) if owner is SYSTEM:
            return True
        case n.Variable() if value.name.lower() in (*constants, "player", "this", "caller", "dobj", "iobj"):
            return True  # An object is never true.
        case n.Variable() | n.Property():  # Copying one is of use only to give it a new name.
            if not isinstance(target, n.Variable):
                return True
            return target.name.lower() in PRESET_VARIABLES or state.surely & flow.bits(target.name) != 0
    return False
