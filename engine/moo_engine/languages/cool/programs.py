"""A method's program: the author's text, and what the compiler fixed about its names.

What `pass()` and a symbolic name stand for is settled when a method is compiled. That is kept as the
source's last line, as in `#bound pass=#10 lamp=#12`, so that the text alone says all that the method does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import dedent

from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.errors import NEVER_IGNORED
from moo_engine.languages.cool.parser import parse_method
from moo_engine.languages.cool.values import AnyObj, Remote
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import DEEPEST_NESTING, ProgramTree
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import NOTHING, Err, Obj, Value

_BOUND = "\n#bound"
PASS = "pass"
MOST_NESTED_ARMS = 20


@dataclass
class MethodTree(ProgramTree):
    """`spellings` holds the method variables. Any other name is bound, or else is an object variable."""

    ignored: set[Err] = field(default_factory=set)
    bound: dict[str, Obj] = field(default_factory=dict)
    server: str = ""  # This server's name, if the text uses it.
    lent: set[str] = field(default_factory=set)  # The variables that a cell has from earlier cells.

    def value_of(self, literal: n.Literal) -> Value:
        value = literal.value
        return Obj(value.number) if type(value) is Remote and value.server == self.server else value

    def ancestor(self, node: c.Pass) -> Value:
        if isinstance(node.ancestor, n.Literal):
            return self.value_of(node.ancestor)
        return self.bound.get(node.ancestor.name.lower() if isinstance(node.ancestor, n.Variable) else PASS, NOTHING)


@dataclass
class Surroundings:
    """What a method's names are checked against."""

    has_variable: Callable[[str], bool]
    symbol: Callable[[str], Obj | None]
    parents: list[Obj]
    has_ancestor: Callable[[AnyObj], bool]
    servers: Collection[str]  # This one first.
    # A saved world may hold methods that name variables, ancestors and servers which have since gone.
    lenient: bool = False
    cell_variables: Collection[str] | None = None  # For a cell, where assigning to a name declares it.

    @property
    def server(self) -> str:
        return next(iter(self.servers))


def author_text(program: Program) -> str:
    return program.syntax.written(program.source)


def without_bindings(source: str) -> str:
    text, found, _ = source.rpartition(_BOUND)
    return text if found else source


def tree_of(program: Program) -> MethodTree:
    """Raises CompileError."""
    tree = program.tree()
    assert isinstance(tree, MethodTree)
    return tree


def read_program(program: Program) -> MethodTree:
    """For `Syntax.parse`: the tree of a program that `compile_method` made, here or before it was saved."""
    text = author_text(program)
    checker = _Checker(parse_method(text), program.syntax, None, program.is_cell)
    tree = checker.tree
    for name, meaning in re.findall(r"(\w+)=(var|server|#-?[0-9]{1,10})", program.source[len(text) :]):
        if meaning == "var":
            checker.lend(name)
        elif meaning == "server":
            tree.server = name
        else:
            tree.bound[name] = Obj(int(meaning[1:]))
    if problems := checker.check():
        raise CompileError(text, problems)
    return tree


def compile_method(text: str, method: c.Method, syntax: Syntax, surroundings: Surroundings) -> Program:
    """`method` is what was parsed from `text`, or from a part of it. Raises CompileError."""
    is_cell = surroundings.cell_variables is not None
    checker = _Checker(method, syntax, surroundings, is_cell)
    if problems := checker.check():
        raise CompileError(text, problems)
    tree = checker.tree
    meanings = [f" {name}={number}" for name, number in tree.bound.items()]
    meanings += [f" {name}=var" for name in sorted(tree.lent)] + ([f" {tree.server}=server"] if tree.server else [])
    own = text[method.start : method.end]
    if not is_cell and "\\\n" not in own:  # A string may go on over a line's end.
        own = dedent(own.replace("\r\n", "\n")).strip()
    return Program(own + _BOUND + "".join(meanings), syntax, is_cell=is_cell)


class _TooDeep(Exception):
    pass


class _Checker:
    """Without `surroundings`, only the rules that need none."""

    def __init__(self, method: c.Method, syntax: Syntax, surroundings: Surroundings | None, is_cell: bool) -> None:
        body = method.body
        if is_cell and body and isinstance(last := body[-1], n.Evaluate):
            body = (*body[:-1], n.Return(last.start, last.end, last.expression))
        self.tree = MethodTree(body)
        self._method, self._syntax, self._around, self._is_cell = method, syntax, surroundings, is_cell
        self._strict = surroundings is not None and not surroundings.lenient
        self._problems: list[Problem] = []
        self._loops = 0

    def check(self) -> list[Problem]:
        for declared in self._method.declarations:
            if isinstance(declared, c.Declaration):
                if (name := declared.variable.name).lower() in self.tree.spellings:
                    self._complain(declared.variable, f"Variable multiply defined:   {name}")
                self._declare(name)
            elif isinstance(declared, n.Literal) and isinstance(error := declared.value, Err):
                if error in NEVER_IGNORED:
                    self._complain(declared, f"Cannot catch or ignore: {error}")
                self.tree.ignored.add(error)
        with suppress(_TooDeep):
            self._block(self.tree.body, 0)
        return self._problems

    def lend(self, name: str) -> None:
        self.tree.spellings.setdefault(name.lower(), name)
        self.tree.lent.add(name.lower())

    def _declare(self, name: str) -> None:
        self.tree.spellings.setdefault(name.lower(), name)
        if name.lower() not in c.BUILT_IN_VARIABLES:
            self.tree.assigned.add(name.lower())

    def _complain(self, node: n.Node, message: str) -> None:
        self._problems.append(Problem(message, node.start, node.end))

    def _block(self, nodes: Collection[n.Node | None], depth: int) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node, depth + 1)

    def _loop(self, body: n.Block, loops: int, depth: int) -> None:
        outer, self._loops = self._loops, loops
        self._block(body, depth)
        self._loops = outer

    def _visit(self, node: n.Node, depth: int) -> None:
        if depth > DEEPEST_NESTING:
            self._complain(node, "Program is nested too deeply")
            raise _TooDeep
        match node:
            case n.Variable():
                self._use(node)
            case n.Literal():
                self._server(node)
            case c.Assignment():
                self._block([node.index, node.value], depth)
                self._assign(node)
            case c.For():
                self._block([node.first, node.last], depth)
                name = node.variable.name
                if self._around and self._strict and not self._is_cell and self._around.has_variable(name.lower()):
                    self._complain(node.variable, "'for' variable must be local")
                self._declare(name)
                self._loop(node.body, self._loops + 1, depth)
            case n.While():
                self._block([node.condition], depth)
                self._loop(node.body, self._loops + 1, depth)
            case c.DoWhile():
                self._loop(node.body, self._loops + 1, depth)
                self._block([node.condition], depth)
            case c.At():
                self._block([node.time], depth)
                self._loop(node.body, 0, depth)
            case c.CoolIf():  # Each `elseif` is inside the `else` before it, until there are enough to lay out flat.
                self._block(n.children(node), depth + min(len(node.arms), MOST_NESTED_ARMS) - 1)
            case c.CountedExit() if not 1 <= node.loops <= self._loops:
                self._complain(node, f"Invalid {node.keyword} statement.")
            case c.Pass():
                self._block(node.arguments, depth)
                self._pass(node)
            case n.Call():
                self._block(node.arguments, depth)
                self.tree.functions.add(node.name.lower())
                if node.name.lower() not in self._syntax.functions:
                    self._complain(node, f"Built-in function not found:   {node.name}")
            case _:
                self._block(n.children(node), depth)

    def _server(self, node: n.Literal) -> None:
        if self._around and type(remote := node.value) is Remote:
            if remote.server == self._around.server:
                self.tree.server = remote.server
            elif self._strict and remote.server not in self._around.servers:
                self._complain(node, f"Server not found: {remote.server}")

    def _use(self, node: n.Variable, *, may_be_symbol: bool = True) -> None:
        around, key = self._around, node.name.lower()
        if around is None or key in c.BUILT_IN_VARIABLES or key in self.tree.spellings:
            return
        if key in (around.cell_variables or ()):
            self.lend(key)
        elif not (around.has_variable(key) or (may_be_symbol and self._bind(node))) and self._strict:
            self._complain(node, f"Variable not declared:   {node.name}")

    def _bind(self, node: n.Variable) -> bool:
        if (number := self._around.symbol(node.name) if self._around else None) is not None:
            self.tree.bound[node.name.lower()] = number
        return number is not None

    def _assign(self, node: c.Assignment) -> None:
        variable, key = node.variable, node.variable.name.lower()
        if key in c.BUILT_IN_VARIABLES:
            if node.index or key != "player":
                kind = "index assign" if node.index else "assign to"
                self._complain(node, f"Cannot {kind} built-in variable {variable.name}")
        elif self._is_cell and not node.index and key not in self.tree.spellings:
            self.lend(key)
        else:
            self._use(variable, may_be_symbol=False)
        if key in self.tree.spellings:
            self._declare(key)

    def _pass(self, node: c.Pass) -> None:
        if (around := self._around) is None:
            return
        if node.ancestor is None:
            if around.parents:
                self.tree.bound[PASS] = around.parents[0]
            elif self._strict:
                self._complain(node, "Object has no parents to pass() to")
            return
        if isinstance(node.ancestor, n.Variable):
            self._bind(node.ancestor)
        elif isinstance(node.ancestor, n.Literal):
            self._server(node.ancestor)
        ancestor = self.tree.ancestor(node)
        if self._strict and not (isinstance(ancestor, Obj) and around.has_ancestor(ancestor)):
            self._complain(node, "Object doesn't have indicated parent")
