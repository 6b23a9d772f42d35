"""Methods as the server lists them."""

from __future__ import annotations

from collections.abc import Iterator

from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.programs import PASS, MethodTree, tree_of
from moo_engine.languages.cool.values import source_text
from moo_engine.syntax import nodes as n
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj


def list_method(
    program: Program, *, numbered: bool = False, brackets: bool = False, indent: int = 2, parent: Obj | None = None
) -> Iterator[str]:
    """`parent` is where `pass()` would go if the method were compiled now."""
    tree = tree_of(program)
    margin = " " * 6 if numbered else ""
    if tree.spellings:
        yield f"{margin}var {', '.join(tree.spellings.values())};"
    if tree.ignored:
        yield f"{margin}ignore {', '.join(map(repr, sorted(tree.ignored, key=lambda error: error.number)))};"
    lister = _Lister(tree, brackets, tree.bound.get(PASS) if parent is None else parent)
    lister.block(tree.body, 0)
    for number, (depth, text) in enumerate(lister.lines, 1):
        yield (f"{number:3}:  " if numbered else "") + " " * (depth * indent) + text


def program_listing(program: Program, parenthesize: bool, indent: bool) -> list[str]:
    """For `Syntax.listing`."""
    return [*list_method(program, brackets=parenthesize, indent=2 if indent else 0)]


class _Lister:
    def __init__(self, tree: MethodTree, brackets: bool, parent: Obj | None) -> None:
        self.lines: list[tuple[int, str]] = []  # Each with its depth.
        self._tree, self._brackets, self._parent = tree, brackets, parent

    def block(self, body: n.Block, depth: int) -> None:
        for statement in body:
            for text, inner in self._clauses(statement):
                self.lines.append((depth, text))
                self.block(inner, depth + 1)

    def _clauses(self, node: n.Statement) -> list[tuple[str, n.Block]]:
        show = self._show
        match node:
            case n.Evaluate():
                return [(f"{show(node.expression)};", ())]
            case c.Assignment():
                index = f"[{show(node.index)}]" if node.index else ""
                return [(f"{self._name(node.variable)}{index} = {show(node.value)};", ())]
            case n.Return():
                return [(f"return {show(node.value) if node.value else 0};", ())]
            case c.Raise():
                return [(f"raise {show(node.error)};", ())]
            case c.CountedExit():
                return [(f"{node.keyword}{f' {node.loops}' if node.loops > 1 else ''};", ())]
            case c.CoolIf():
                arms = [
                    (f"{'else' if i > 0 else ''}if ({show(arm.condition)})", arm.body)
                    for i, arm in enumerate(node.arms)
                ]
                return [*arms, *([] if node.otherwise is None else [("else", node.otherwise)]), ("endif", ())]
            case c.For():
                over = f"[{show(node.first)}..{show(node.last)}]" if node.last else f"({show(node.first)})"
                return [(f"for {self._name(node.variable)} in {over}", node.body), ("endfor", ())]
            case n.While():
                return [(f"while ({show(node.condition)})", node.body), ("endwhile", ())]
            case c.DoWhile():
                return [("do", node.body), (f"while ({show(node.condition)});", ())]
            case c.At():
                return [(f"at ({show(node.time)})", node.body), ("endat", ())]
        raise TypeError(node)

    def _name(self, node: n.Variable) -> str:
        key = node.name.lower()
        return key if key in c.BUILT_IN_VARIABLES else self._tree.spellings.get(key, node.name)

    def _items(self, items: n.Items) -> str:
        return ", ".join([self._show(item) for item in items])

    def _show(self, node: n.Expression, outer: int = 0) -> str:
        show = self._show
        match node:
            case n.Binary():
                level = c.PRECEDENCE[node.operator]
                text = f"{show(node.left, level)} {node.operator} {show(node.right, level + 1)}"
            case n.Unary():
                level, text = c.UNARY, node.operator + show(node.operand, c.UNARY)
            case n.Splice():
                level, text = c.UNARY, "@" + show(node.items, c.UNARY)
            case n.Conditional():
                level = c.CONDITIONAL
                text = f"{show(node.condition, level + 1)} ? {show(node.consequent)} | {show(node.alternative)}"
            case _:
                return self._primary(node)
        return f"({text})" if level < outer or self._brackets else text

    def _primary(self, node: n.Expression) -> str:
        show, tree = self._show, self._tree
        match node:
            case n.Literal():
                return source_text(tree.value_of(node))
            case n.Variable():
                key = node.name.lower()
                return str(tree.bound[key]) if key in tree.bound and key not in tree.spellings else self._name(node)
            case c.SystemVariable():
                return f"${node.name}"
            case c.Parents():
                return "parents"
            case n.ListOf():
                return f"{{{self._items(node.items)}}}"
            case n.MapOf():
                pairs = zip(node.items[::2], node.items[1::2], strict=True)
                return f"[{', '.join([f'{show(key)} => {show(value)}' for key, value in pairs])}]"
            case n.Index():
                return f"{show(node.sequence, c.POSTFIX)}[{show(node.index)}]"
            case c.Slice():
                first, last = (show(bound) if bound else "" for bound in (node.first, node.last))
                return f"{show(node.sequence, c.POSTFIX)}[{first}..{last}]"
            case n.Call():
                return f"{node.name.lower()}({self._items(node.arguments)})"
            case c.Pass():
                ancestor = tree.ancestor(node)
                return f"pass({self._items(node.arguments)})" + (
                    f" to {ancestor}" if ancestor is not self._parent else ""
                )
            case c.Send():
                name = node.name.value if isinstance(node.name, n.Literal) and not node.computed else None
                arguments = f"({self._items(node.arguments)})" if node.arguments else ""
                return f"{show(node.target, c.POSTFIX)}.{name or f'({show(node.name)})'}{arguments}"
        raise TypeError(node)
