"""The lowered form as text, for `disassemble()`."""

from __future__ import annotations

from moo_engine.compiler import ir
from moo_engine.values.literals import to_literal


def describe(code: ir.Code, margin: str = "") -> list[str]:
    lines = []
    for instruction in code:
        for text, body in _clauses(instruction):
            lines += [margin + text, *describe(body, margin + "  ")]
    return lines


def _show(*operands: ir.Operand) -> str:
    return ", ".join([each if isinstance(each, str) else to_literal(each.value) for each in operands])


def _clauses(instruction: ir.Instruction) -> list[tuple[str, ir.Code]]:
    match instruction:
        case ir.Line():
            return [(f"line {instruction.place.line}", [])]
        case ir.Tick():
            return [("tick", [])]
        case ir.Op() | ir.CallOp():
            if isinstance(instruction, ir.Op):
                name = instruction.name
            else:
                name = f"site {instruction.site}: call {instruction.builtin or 'verb'}"
            result = f" -> {instruction.result}" if instruction.result else ""
            return [(f"{name} {_show(*instruction.operands)}".rstrip() + result, [])]
        case ir.Spawn():
            return [(f"site {instruction.site}: fork {_show(instruction.delay)}", instruction.body)]
        case ir.Branch():
            otherwise = [("else", instruction.otherwise)] if instruction.otherwise else []
            return [(f"if {_show(instruction.test)}", instruction.then), *otherwise]
        case ir.Loop():
            walk = f" {instruction.item} in {instruction.walk}" if instruction.walk else ""
            return [(f"loop{walk} (again {instruction.again}, done {instruction.done})", instruction.body)]
        case ir.Block():
            return [(f"block (done {instruction.done})", instruction.body)]
        case ir.Jump():
            return [(f"jump {instruction.target}", [])]
        case ir.Try():
            return [("try", instruction.body), (f"except -> {instruction.error}", instruction.handler)]
        case ir.Leave():
            return [(f"return {_show(instruction.value)}", [])]
        case ir.Reraise():
            return [(f"raise {instruction.error}", [])]
    raise TypeError(instruction)
