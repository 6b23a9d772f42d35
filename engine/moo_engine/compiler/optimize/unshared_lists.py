"""Finds the variables whose lists may be changed in place, and the operations that end that.

While a variable `v_name` is the only holder of its list, `o_name` is that list too.
"""

from __future__ import annotations

from collections.abc import Callable

from moo_engine.compiler import ir
from moo_engine.compiler.facts import Operator
from moo_engine.syntax.rules import COMMAND_VARIABLES

_CHECKS = frozenset(["read", "scatter"])  # They give their operand, if anything reads their result.


class UnsharedLists:
    def __init__(self, code: ir.Code, select: Callable[[ir.Op | ir.CallOp], Operator | None]) -> None:
        updates: dict[ir.Op | ir.CallOp, Operator] = {}
        self._growing: set[ir.Operand | None] = set()  # Searched, and only ever added to: their indexes stay true.
        for each in ir.instructions(code):
            if (type(each) is ir.Op or type(each) is ir.CallOp) and (operator := select(each)):
                if operator.searches is not None:
                    self._growing.add(each.operands[operator.searches])
                if operator.in_place and _replaces_its_variable(each):
                    updates[each] = operator
        self._growing -= {each.result for each, operator in updates.items() if not operator.grows}
        self.updates = {each for each in updates if updates[each].searches is None or each.result in self._growing}
        self.names = {
            str(each.result): f"o_{each.result.key}"
            for each in updates
            if each in self.updates and isinstance(each.result, ir.Local)
        }

    def may_shrink(self, variable: str) -> str | None:
        return None if variable in self._growing else self.names.get(variable)

    def escaping(self, instruction: ir.Op | ir.CallOp, operator: Operator | None) -> list[str]:
        """The `o_` names of the lists that the operation may give another holder."""
        if not self.names or (instruction.result is None and getattr(instruction, "name", None) in _CHECKS):
            return []
        operands = instruction.operands
        kept = {*operator.borrows} if operator else set()
        if instruction in self.updates:
            kept.add(0)
        elif operator and operator.searches and operands[operator.searches] in self._growing:
            kept.add(operator.searches)
        return [self.names[each] for place, each in enumerate(operands) if place not in kept and each in self.names]


def _replaces_its_variable(instruction: ir.Op | ir.CallOp) -> bool:
    result, (first, *others) = instruction.result, instruction.operands
    is_variable = isinstance(result, ir.Local) and result.key not in COMMAND_VARIABLES
    return is_variable and result == first and result not in others
