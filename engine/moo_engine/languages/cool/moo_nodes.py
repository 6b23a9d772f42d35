"""A method's tree said in MOO's nodes, so that one analysis serves both languages. It is never compiled."""

from __future__ import annotations

from typing import Any

from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.programs import MethodTree
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import ProgramTree
from moo_engine.values.types import SYSTEM


def in_moo_nodes(tree: MethodTree) -> ProgramTree:
    body = _Translator(tree).part(tree.body)
    if body and any(error.name == "E_METHODNF" for error in tree.ignored):
        request = n.Literal(0, 0, "check: ignore unknown-verb everywhere")
        body = (n.Evaluate(0, 0, request), *body)
    return ProgramTree(body, {**tree.spellings, **dict.fromkeys(c.BUILT_IN_VARIABLES, "")}, tree.assigned)


class _Translator:
    def __init__(self, tree: MethodTree) -> None:
        self._tree = tree
        self._loops: list[str] = []  # MOO leaves a loop by name and COOL by count, so each is given a name.

    def part(self, part: Any) -> Any:
        if type(part) is tuple:
            return tuple([self.part(each) for each in part])
        return self._node(part) if isinstance(part, n.Node) else part

    def _loop(self, name: str, body: n.Block) -> n.Block:
        self._loops.append(name)
        made: n.Block = self.part(body)
        self._loops.pop()
        return made

    def _node(self, node: n.Node) -> n.Node:
        at, part, tree = (node.start, node.end), self.part, self._tree
        match node:
            case n.Literal():
                return n.Literal(*at, tree.value_of(node))
            case n.Variable() if (key := node.name.lower()) not in (*tree.spellings, *c.BUILT_IN_VARIABLES):
                return n.Literal(*at, tree.bound[key]) if key in tree.bound else n.Missing(*at)
            case c.SystemVariable():
                return n.Property(*at, n.Literal(*at, SYSTEM), n.Literal(node.start + 1, node.end, node.name))
            case c.Parents():
                return n.Missing(*at)
            case c.Send(name=n.Literal(value=str() as name)) if name.lower() == "call_verb":  # The server answers it.
                return n.VerbCall(*at, part(node.target), n.Missing(*at), part(node.arguments))
            case c.Send():
                return n.VerbCall(*at, part(node.target), part(node.name), part(node.arguments))
            case c.Pass():
                return n.Call(*at, "pass", part(node.arguments))
            case c.Slice():
                first, last = [part(each) or n.Missing(*at) for each in (node.first, node.last)]
                return n.Range(*at, part(node.sequence), first, last)
            case n.Binary(operator="+" | "-" | "&&" | "||"):  # Their results need not have MOO's types.
                return n.Binary(*at, f"{node.operator} ", part(node.left), part(node.right))
            case c.Assignment():
                target = n.Index(*at, part(node.variable), part(node.index)) if node.index else part(node.variable)
                return n.Evaluate(*at, n.Assign(*at, target, part(node.value)))
            case c.Raise():  # A method that ignores the error goes on.
                return n.Evaluate(*at, part(node.error)) if tree.ignored else n.Return(*at, part(node.error))
            case c.CountedExit():
                return n.Exit(*at, node.keyword, self._loops[-node.loops])
            case c.CoolIf():
                return n.If(*at, part(node.arms), part(node.otherwise or ()))
            case c.For():
                name, body = node.variable.name, self._loop(node.variable.name, node.body)
                if node.last:
                    return n.ForRange(*at, name, part(node.first), part(node.last), body)
                return n.ForList(*at, name, None, part(node.first), body)
            case n.While() | c.DoWhile():
                name = f"loop {node.start}"
                return n.While(*at, name, part(node.condition), self._loop(name, node.body))
            case c.At():
                return n.Fork(*at, None, part(node.time), part(node.body))
        return type(node)(*at, *[part(getattr(node, field)) for field in node.__slots__])  # type: ignore[attr-defined]
