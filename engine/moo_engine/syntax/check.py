"""The rules that a grammar cannot state, and the names that a program uses."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from moo_engine.platform.pypy import SAFE_RECURSION
from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import Problem
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES, Syntax

DEEPEST_NESTING = 2500
MOST_TARGETS = 255

# Passes over a tree recurse a few calls for each level, as does a chain of verb calls.
sys.setrecursionlimit(max(sys.getrecursionlimit(), min(10 * DEEPEST_NESTING, SAFE_RECURSION)))


@dataclass(eq=False, repr=False)
class ProgramTree:
    """A parsed program. Variables are known by their names in lower case."""

    body: n.Block
    spellings: dict[str, str] = field(default_factory=dict)  # Every variable, as listings write it.
    assigned: set[str] = field(default_factory=set)
    assigned_within: set[str] = field(default_factory=set)  # Assigned inside a larger expression.
    functions: set[str] = field(default_factory=set)  # The built-ins that it calls.
    unknown_functions: set[str] = field(default_factory=set)


class _TooDeep(Exception):
    pass


class RuleChecker:
    def __init__(self, body: n.Block, syntax: Syntax, lenient: bool) -> None:
        self.tree = ProgramTree(body)
        self.problems: list[Problem] = []
        self._syntax, self._lenient = syntax, lenient
        self._standard = {name.lower(): name for name in (*syntax.constants, *CALL_VARIABLES, *COMMAND_VARIABLES)}
        self._loops: list[str | None] = []
        self._brackets = 0
        self._whole: n.Node | None = None
        self.check(body)

    def check(self, nodes: Sequence[n.Node]) -> None:
        with suppress(_TooDeep):
            self._visit_all(nodes, 0)

    def enter(self, opener: str, name: str | None) -> None:
        """Take what follows to be inside a construct that the program leaves unfinished."""
        if opener in ("for", "while"):
            self._loops.append(name and name.lower())
        elif opener == "fork":
            self._loops = []
        elif opener == "[":
            self._brackets += 1

    def _complain(self, node: n.Node, message: str) -> None:
        self.problems.append(Problem(message, node.start, node.end))

    def _use(self, name: str, node: n.Node) -> str:
        key = name.lower()
        if key not in self.tree.spellings:
            if not self._syntax.is_name(name):
                self._complain(node, "syntax error")
            self.tree.spellings[key] = self._standard.get(key, name)
        return key

    def _bind(self, name: str | None, node: n.Node) -> None:
        if name is not None:
            key = self._use(name, node)
            self.tree.assigned.add(key)
            if isinstance(node, n.Assign) and node is not self._whole:
                self.tree.assigned_within.add(key)

    def _visit(self, node: n.Node, depth: int) -> None:
        if depth > DEEPEST_NESTING:
            self._complain(node, f"Program is nested more than {DEEPEST_NESTING} levels deep")
            raise _TooDeep
        depth += 1
        match node:
            case n.Literal():
                if type(node.value) is float and math.isinf(node.value):
                    self._complain(node, "Floating-point literal out of range")
            case n.Variable():
                self._use(node.name, node)
            case n.Binary():
                self._visit(node.left, depth)
                self._visit(node.right, depth)
            case n.Evaluate():
                self._whole = node.expression
                self._visit(node.expression, depth)
            case n.Assign():
                self._assignment(node, depth)
            case n.Index() | n.Range():
                self._visit(node.sequence, depth)
                self._brackets += 1
                self._visit_all(n.children(node)[1:], depth)
                self._brackets -= 1
            case n.Call():
                self._visit_all(node.arguments, depth)
                self._function(node)
            case n.ForList() | n.ForRange() | n.While():
                names = [node.variable, node.key] if isinstance(node, n.ForList) else [node.variable]
                self._loops += [name and name.lower() for name in names]
                self._visit_all(n.children(node), depth)
                del self._loops[-len(names) :]
                for name in names:
                    self._bind(name, node)  # The real server takes its spelling from the body first.
            case n.Fork():
                outer, self._loops = self._loops, []
                self._visit_all(n.children(node), depth)
                self._loops = outer
                self._bind(node.variable, node)
            case n.TryExcept():
                self._visit_all(node.body, depth)
                self._handlers(node.handlers, depth)
            case n.Exit():
                self._exit(node)
            case n.Bound():
                if not self._brackets:
                    self._complain(node, f"Illegal context for `{node.symbol}' expression.")
            case n.OptionalTarget():
                self._complain(node, "syntax error")
            case _:
                self._visit_all(n.children(node), depth)

    def _visit_all(self, nodes: Sequence[n.Node], depth: int) -> None:
        for node in nodes:
            self._visit(node, depth)

    def _function(self, node: n.Call) -> None:
        if (name := node.name.lower()) in self._syntax.functions:
            self.tree.functions.add(name)
        elif self._lenient:
            self.tree.unknown_functions.add(node.name)
        else:
            self._complain(node, f"Unknown built-in function: {node.name}")

    def _handlers(self, handlers: tuple[n.Handler, ...], depth: int) -> None:
        for place, handler in enumerate(handlers):
            if place and not handlers[place - 1].codes:
                self._complain(handler, "Unreachable EXCEPT clause")
            elif place > MOST_TARGETS:
                self._complain(handler, f"Too many EXCEPT clauses (max. {MOST_TARGETS})")
            self._visit_all(n.children(handler), depth)
            self._bind(handler.variable, handler)

    def _exit(self, node: n.Exit) -> None:
        if node.loop is None:
            if not self._loops:
                self._complain(node, f"No enclosing loop for `{node.keyword}' statement")
        elif self._use(node.loop, node) not in self._loops:
            self._complain(node, f"Invalid loop name in `{node.keyword}' statement: {node.loop}")

    def _assignment(self, node: n.Assign, depth: int) -> None:
        target = node.target
        if isinstance(target, n.ListOf):
            self._scatter(node, target.items, depth)
        else:
            self._visit(target, depth)
            root = target.sequence if isinstance(target, n.Range) else target
            while isinstance(root, n.Index):
                root = root.sequence
            if isinstance(root, n.Variable):
                self._bind(root.name, node)
            elif not isinstance(root, n.Property):
                self._complain(target, "Illegal expression on left side of assignment.")
        self._visit(node.value, depth)

    def _scatter(self, node: n.Assign, targets: n.Items, depth: int) -> None:
        if not targets:
            self._complain(node.target, "Empty list in scattering assignment.")
        for target in targets:
            named = target.items if isinstance(target, n.Splice) else target
            if isinstance(target, n.OptionalTarget) and target.default:
                self._visit(target.default, depth)
            if not isinstance(named, n.Variable | n.OptionalTarget):
                self._complain(target, "Scattering assignment targets must be simple variables.")
                return
            self._bind(named.name, node)
        for extra in [target for target in targets if isinstance(target, n.Splice)][1:]:
            self._complain(extra, "More than one `@' target in scattering assignment.")
        if len(targets) > MOST_TARGETS:
            self._complain(node.target, "Too many targets in scattering assignment.")
