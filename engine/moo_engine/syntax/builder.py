"""Turns each rule of moo.lark into a node, as lark reduces it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from lark import Token, Transformer

from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import SYSTEM, Obj, parse_digits, wrap

Parts = list[Any]

_LAST_OPERAND = {n.Binary: "right", n.Unary: "operand", n.Conditional: "alternative"}


def _name(token: Token | None) -> str | None:
    return None if token is None else token.value


def _has_optional(node: n.Node) -> bool:
    return isinstance(node, n.ListOf) and any(type(item) is n.OptionalTarget for item in node.items)


class Builder(Transformer[Token, Any]):
    """One method for each rule. Named tokens are among the parts, for their places in the source."""

    def __init__(self, syntax: Syntax) -> None:
        super().__init__(visit_tokens=False)
        self.syntax = syntax

    def _word(self, token: Any) -> n.Literal:
        if token.upper() in self.syntax.errors:
            raise CompileError("", [Problem("syntax error", token.start_pos, token.end_pos, frozenset(["a name"]))])
        return n.Literal(token.start_pos, token.end_pos, token.value)

    def block(self, p: Parts) -> n.Block:
        return tuple([statement for statement in p if statement is not None])

    def items(self, p: Parts) -> n.Items:
        return tuple(p)

    codes = items

    def empty(self, p: Parts) -> None:
        return None

    def evaluate(self, p: Parts) -> n.Node:
        return n.Evaluate(p[0].start, p[0].end, p[0])

    def return_(self, p: Parts) -> n.Node:
        return n.Return(p[0].start_pos, p[1].end if p[1] else p[0].end_pos, p[1])

    def exit(self, p: Parts) -> n.Node:
        return n.Exit(p[0].start_pos, (p[1] or p[0]).end_pos, p[0].lower(), _name(p[1]))

    def elseif(self, p: Parts) -> n.Arm:
        return n.Arm(p[0].start_pos, p[1].end, p[1], p[2])

    def if_(self, p: Parts) -> n.Node:
        return n.If(p[0].start_pos, p[-1].end_pos, (self.elseif(p), *p[3:-2]), p[-2] or ())

    def for_list(self, p: Parts) -> n.Node:
        return n.ForList(p[0].start_pos, p[-1].end_pos, p[1].value, None, p[3], p[4])

    def for_pairs(self, p: Parts) -> n.Node:
        return n.ForList(p[0].start_pos, p[-1].end_pos, p[1].value, p[2].value, p[4], p[5])

    def for_range(self, p: Parts) -> n.Node:
        return n.ForRange(p[0].start_pos, p[-1].end_pos, p[1].value, p[3], p[4], p[5])

    def while_(self, p: Parts) -> n.Node:
        return n.While(p[0].start_pos, p[-1].end_pos, _name(p[1]), p[2], p[3])

    def fork(self, p: Parts) -> n.Node:
        return n.Fork(p[0].start_pos, p[-1].end_pos, _name(p[1]), p[2], p[3])

    def handler(self, p: Parts) -> n.Node:
        return n.Handler(p[0].start_pos, p[0].end_pos, _name(p[1]), p[2], p[3])

    def try_except(self, p: Parts) -> n.Node:
        return n.TryExcept(p[0].start_pos, p[-1].end_pos, p[1], tuple(p[2:-1]))

    def try_finally(self, p: Parts) -> n.Node:
        return n.TryFinally(p[0].start_pos, p[-1].end_pos, p[1], p[2])

    def conditional(self, p: Parts) -> n.Expression:
        return n.Conditional(p[0].start, p[2].end, p[0], p[1], p[2])

    def assign(self, p: Parts) -> n.Node:
        target, value = p
        # `{?a} = y` is an operand by itself, so in `x && {?a} = y` only the braces are assigned to.
        outer, last = [], target
        while (field := _LAST_OPERAND.get(type(last))) and getattr(last, field).end == last.end:
            outer.append(last)
            last = getattr(last, field)
        if not _has_optional(last):
            return n.Assign(target.start, value.end, target, value)
        whole: n.Node = n.Assign(last.start, value.end, last, value)
        for each in reversed(outer):
            whole = replace(each, end=value.end, **{_LAST_OPERAND[type(each)]: whole})
        return whole

    def assign_conditional(self, p: Parts) -> n.Node:
        return self.assign([self.conditional(p), p[3]])

    def chain(self, p: Parts) -> n.Expression:
        precedence = self.syntax.precedence
        operands: list[n.Expression] = [p[0]]
        operators: list[str] = []
        for place in range(1, len(p) + 1, 2):
            operator = p[place].lower() if place < len(p) else ""
            level = precedence.get(operator, 0) + (operator == "^")
            while operators and precedence[operators[-1]] >= level:
                right, left = operands.pop(), operands.pop()
                operands.append(n.Binary(left.start, right.end, operators.pop(), left, right))
            if operator:
                operators.append(operator)
                operands.append(p[place + 1])
        return operands[0]

    def unary(self, p: Parts) -> n.Node:
        operator, operand = p
        if operator == "-" and type(operand) is n.Literal:
            if type(operand.value) is int:
                return n.Literal(operator.start_pos, operand.end, wrap(-operand.value, self.syntax.integer_bits))
            if type(operand.value) is float:
                return n.Literal(operator.start_pos, operand.end, -operand.value)
        return n.Unary(operator.start_pos, operand.end, operator.value, operand)

    def variable(self, p: Parts) -> n.Node:
        if (error := self.syntax.errors.get(p[0].upper())) is not None:
            return n.Literal(p[0].start_pos, p[0].end_pos, error)
        return n.Variable(p[0].start_pos, p[0].end_pos, p[0].value)

    def integer(self, p: Parts) -> n.Node:
        return n.Literal(p[0].start_pos, p[0].end_pos, parse_digits(p[0], self.syntax.integer_bits))

    def float_(self, p: Parts) -> n.Node:
        return n.Literal(p[0].start_pos, p[0].end_pos, float(p[0]))

    def string(self, p: Parts) -> n.Node:
        text = p[0][1:-1]
        return n.Literal(p[0].start_pos, p[0].end_pos, re.sub(r"\\(.)", r"\1", text) if "\\" in text else text)

    def object_(self, p: Parts) -> n.Node:
        bits = self.syntax.integer_bits
        number = parse_digits(p[0].lstrip("#-"), bits)
        return n.Literal(p[0].start_pos, p[0].end_pos, Obj(wrap(-number, bits) if "-" in p[0] else number))

    def last(self, p: Parts) -> n.Node:
        return n.Bound(p[0].start_pos, p[0].end_pos, p[0].value)

    def system_property(self, p: Parts) -> n.Node:
        return self.property_([n.Literal(p[0].start_pos, p[0].end_pos, SYSTEM), p[1]])

    def system_call(self, p: Parts) -> n.Node:
        return self.verb_call([n.Literal(p[0].start_pos, p[0].end_pos, SYSTEM), *p[1:]])

    def call(self, p: Parts) -> n.Node:
        return n.Call(p[0].start_pos, p[2].end_pos, p[0].value, p[1])

    def group(self, p: Parts) -> Any:
        if _has_optional(p[1]):
            raise CompileError("", [Problem("syntax error", p[2].start_pos, p[2].end_pos, frozenset("="))])
        p[1].start, p[1].end = p[0].start_pos, p[2].end_pos
        return p[1]

    def list_(self, p: Parts) -> n.Node:
        return n.ListOf(p[0].start_pos, p[2].end_pos, p[1])

    def map_(self, p: Parts) -> n.Node:
        return n.MapOf(p[0].start_pos, p[-1].end_pos, tuple(p[1:-1]))

    def catch(self, p: Parts) -> n.Node:
        return n.Catch(p[0].start_pos, p[5].end_pos, p[1], p[3], p[4])

    def property_(self, p: Parts) -> n.Node:
        return n.Property(p[0].start, p[1].end_pos, p[0], self._word(p[1]))

    def waif_property(self, p: Parts) -> n.Node:
        name = n.Literal(p[1].start_pos - 1, p[1].end_pos, f":{self._word(p[1]).value}")
        return n.Property(p[0].start, p[1].end_pos, p[0], name)

    def computed_property(self, p: Parts) -> n.Node:
        return n.Property(p[0].start, p[2].end_pos, p[0], p[1])

    def verb_call(self, p: Parts) -> n.Node:
        return n.VerbCall(p[0].start, p[3].end_pos, p[0], self._word(p[1]), p[2])

    def computed_verb_call(self, p: Parts) -> n.Node:
        return n.VerbCall(p[0].start, p[3].end_pos, p[0], p[1], p[2])

    def index(self, p: Parts) -> n.Node:
        return n.Index(p[0].start, p[2].end_pos, p[0], p[1])

    def range_(self, p: Parts) -> n.Node:
        return n.Range(p[0].start, p[3].end_pos, p[0], p[1], p[2])

    def splice(self, p: Parts) -> n.Node:
        return n.Splice(p[0].start_pos, p[1].end, p[1])

    def optional(self, p: Parts) -> n.Node:
        return n.OptionalTarget(p[0].start_pos, p[2].end if p[2] else p[1].end_pos, p[1].value, p[2])
