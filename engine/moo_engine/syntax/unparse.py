"""A tree as the canonical text that the real server lists."""

from __future__ import annotations

from collections.abc import Mapping

from moo_engine.syntax import nodes as n
from moo_engine.syntax.rules import ASSIGNMENT, CONDITIONAL, POSTFIX, UNARY, Syntax
from moo_engine.values.literals import quote, to_literal
from moo_engine.values.types import SYSTEM

# ToastStunt gives a map no precedence, so as an operand it is always listed in brackets.
_LEVELS: dict[type, int] = {n.Assign: ASSIGNMENT, n.MapOf: ASSIGNMENT, n.Conditional: CONDITIONAL, n.Unary: UNARY}


def unparse(
    body: n.Block, spellings: Mapping[str, str], syntax: Syntax, *, parenthesize: bool = False, indent: bool = True
) -> list[str]:
    unparser = _Unparser(spellings, syntax, parenthesize, "  " if indent else "")
    unparser.block(body, "")
    return unparser.lines


class _Unparser:
    def __init__(self, spellings: Mapping[str, str], syntax: Syntax, parenthesize: bool, step: str) -> None:
        self.spellings, self.syntax, self.parenthesize, self.step = spellings, syntax, parenthesize, step
        self.lines: list[str] = []

    def variable(self, name: str | None, before: str = "") -> str:
        return "" if name is None else before + self.spellings[name.lower()]

    def block(self, body: n.Block, margin: str) -> None:
        for statement in body:
            for text, inner in self.clauses(statement):
                self.lines.append(margin + text)
                self.block(inner, margin + self.step)

    def clauses(self, node: n.Statement) -> list[tuple[str, n.Block]]:
        """Each line of a statement, with the block that follows it."""
        text, name = self.text, self.variable
        match node:
            case n.Evaluate():
                return [(text(node.expression) + ";", ())]
            case n.Return():
                return [(f"return {text(node.value)};" if node.value else "return;", ())]
            case n.Exit():
                return [(f"{node.keyword}{name(node.loop, ' ')};", ())]
            case n.If():
                arms = [
                    (f"{'elseif' if place else 'if'} ({text(arm.condition)})", arm.body)
                    for place, arm in enumerate(node.arms)
                ]
                return [*arms, *([("else", node.otherwise)] if node.otherwise else []), ("endif", ())]
            case n.ForList():
                head = f"for {name(node.variable)}{name(node.key, ', ')} in ({text(node.items)})"
                return [(head, node.body), ("endfor", ())]
            case n.ForRange():
                head = f"for {name(node.variable)} in [{text(node.first)}..{text(node.last)}]"
                return [(head, node.body), ("endfor", ())]
            case n.While():
                return [(f"while{name(node.variable, ' ')} ({text(node.condition)})", node.body), ("endwhile", ())]
            case n.Fork():
                return [(f"fork{name(node.variable, ' ')} ({text(node.delay)})", node.body), ("endfork", ())]
            case n.TryExcept():
                handlers = [
                    (f"except{name(handler.variable, ' ')} ({self.items(handler.codes) or 'ANY'})", handler.body)
                    for handler in node.handlers
                ]
                return [("try", node.body), *handlers, ("endtry", ())]
            case n.TryFinally():
                return [("try", node.body), ("finally", node.cleanup), ("endtry", ())]
        raise TypeError(node)

    def items(self, items: n.Items) -> str:
        return ", ".join([self.text(item) for item in items])

    def operand(self, node: n.Expression, least: int) -> str:
        """`node`, in brackets unless it binds at least as tightly as `least`."""
        if isinstance(node, n.Binary):
            level = self.syntax.precedence[node.operator]
        else:
            level = _LEVELS.get(type(node), POSTFIX)
        return f"({self.text(node)})" if level < (POSTFIX if self.parenthesize else least) else self.text(node)

    def member(self, target: n.Expression, mark: str, name: n.Expression) -> str:
        bare = isinstance(name, n.Literal) and isinstance(name.value, str) and self.syntax.is_name(name.value)
        word = self.text(name)[1:-1] if bare else f"({self.text(name)})"
        if isinstance(target, n.Literal):
            if bare and target.value is SYSTEM:
                return "$" + word
            if mark == "." and type(target.value) is int:
                mark = " ."  # Or it would read as a float.
        return self.operand(target, POSTFIX) + mark + word

    def text(self, node: n.Expression) -> str:
        text, operand = self.text, self.operand
        match node:
            case n.Literal():
                return quote(node.value) if isinstance(node.value, str) else to_literal(node.value)
            case n.Variable():
                return self.variable(node.name)
            case n.Binary():
                level, rightward = self.syntax.precedence[node.operator], node.operator == "^"
                left, right = operand(node.left, level + rightward), operand(node.right, level + 1 - rightward)
                return f"{left} {node.operator} {right}"
            case n.Property():
                return self.member(node.target, ".", node.name)
            case n.VerbCall():
                return f"{self.member(node.target, ':', node.name)}({self.items(node.arguments)})"
            case n.Call():
                if node.name.lower() in self.syntax.functions:
                    return f"{node.name.lower()}({self.items(node.arguments)})"
                return f"call_function({self.items((n.Literal(0, 0, node.name), *node.arguments))})"
            case n.Assign():
                return f"{text(node.target)} = {text(node.value)}"
            case n.Index():
                return f"{operand(node.sequence, POSTFIX)}[{text(node.index)}]"
            case n.Range():
                return f"{operand(node.sequence, POSTFIX)}[{text(node.first)}..{text(node.last)}]"
            case n.ListOf():
                return "{" + self.items(node.items) + "}"
            case n.MapOf():
                pairs = zip(node.items[::2], node.items[1::2], strict=True)
                return "[" + ", ".join([f"{text(key)} -> {text(value)}" for key, value in pairs]) + "]"
            case n.Unary():
                return node.operator + operand(node.operand, UNARY)
            case n.Conditional():
                condition = operand(node.condition, CONDITIONAL + 1)
                return f"{condition} ? {text(node.consequent)} | {operand(node.alternative, CONDITIONAL + 1)}"
            case n.Splice():
                return "@" + text(node.items)
            case n.OptionalTarget():
                return self.variable(node.name, "?") + (f" = {text(node.default)}" if node.default else "")
            case n.Catch():
                default = f" => {text(node.default)}" if node.default else ""
                return f"`{text(node.body)} ! {self.items(node.codes) or 'ANY'}{default}'"
            case n.Bound():
                return node.symbol
        raise TypeError(node)
