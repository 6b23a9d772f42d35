"""Follows objects through code: which ones an expression can stand for. No code is run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from moo_engine.analysis.members import MemberIndex, ObjectSet
from moo_engine.db.objects import Verb
from moo_engine.syntax import nodes as n
from moo_engine.syntax.rules import PRESET_VARIABLES
from moo_engine.values.types import Obj, Value

Variables = Mapping[str, Value | None]  # A cell's, by name in lower case. None is a value that is not known.
Sources = Callable[[str], Sequence[n.Expression | None]]  # All that the code puts in a variable.

_NONE = ObjectSet()


class CodeUnit(NamedTuple):
    """A verb's code, or with `variables`, a cell's."""

    source: str
    verb: Verb | None
    variables: Variables | None = None
    start: int = 0  # In its document, if it is in one.
    document: str = ""


def sources_in(nodes: Iterable[n.Node]) -> Iterator[tuple[str, n.Expression | None]]:
    """Each variable that these very nodes set or change, with the expression that the value is, or is an item of."""
    for node in nodes:
        if type(node) is n.Assign:
            target = node.target
            while isinstance(target, n.Index | n.Range):
                target = target.sequence
            for each in target.items if isinstance(target, n.ListOf) else [target]:
                named = each.items if isinstance(each, n.Splice) else each
                if isinstance(named, n.Variable | n.OptionalTarget):
                    yield named.name.lower(), node.value
                if isinstance(named, n.OptionalTarget) and named.default:
                    yield named.name.lower(), named.default
        elif type(node) is n.ForList:
            yield node.variable.lower(), node.items
            if node.key:
                yield node.key.lower(), None
        elif isinstance(node, n.ForRange | n.While | n.Fork | n.Handler) and node.variable:
            yield node.variable.lower(), None


def sources_of(nodes: Iterable[n.Node]) -> Sources:
    """Given every node of a program."""
    found: dict[str, list[n.Expression | None]] = {}
    for key, value in sources_in(nodes):
        found.setdefault(key, []).append(value)
    return lambda key: found.get(key, ())


class Receivers:
    """For the code of one verb, or given `variables`, of a cell.

    A variable stands for all that is put in it anywhere in the code, and a list stands for its items.
    """

    def __init__(self, members: MemberIndex, verb: Verb | None, variables: Variables | None, sources: Sources) -> None:
        self.members, self.verb, self.sources, self._variables = members, verb, sources, variables or {}
        self.definer = members.db.objects.get(verb.definer) if verb else None
        self.given = PRESET_VARIABLES.union(variables) if variables else PRESET_VARIABLES  # Set before the code starts.
        self._known: dict[str, ObjectSet | None] = {}

    def of(self, node: n.Node) -> ObjectSet | None:
        found = self._follow(node)
        return None if found == _NONE else found

    def _follow(self, node: n.Node | None) -> ObjectSet | None:
        match node:
            case n.Variable() if self.verb and node.name.isupper() and node.name.lower() in self.members.labels:
                return self.members.objects_in([self.members.labels[node.name.lower()]])  # Not the local `keeper`.
            case n.Variable():
                return self._variable(node.name.lower())
            case n.Literal():
                is_object = type(node.value) is Obj
                return self.members.objects_in([node.value]) if is_object else _NONE
            case n.Property(name=n.Literal(value=str() as name)):
                owner = self.of(node.target)
                return owner and self.members.held(owner, name.lower())
            case n.Assign():
                return self._follow(node.value)
            case n.Conditional():
                return self._any([node.consequent, node.alternative])
            case n.Binary(operator="||" | "&&"):
                return self._any([node.left, node.right])
            case n.Catch():
                return self._any([node.body, node.default] if node.default else [node.body])
            case n.ListOf():
                return self._any(node.items)
            case n.Splice():
                return self._follow(node.items)
            case n.Index() | n.Range():
                return self._follow(node.sequence)
            case n.Call(arguments=[parent, *_]) if node.name.lower() == "create":
                made = self.of(parent)
                return made and ObjectSet(families=made.exact | made.families)
        return None

    def _any(self, nodes: Iterable[n.Node | None], found: ObjectSet | None = _NONE) -> ObjectSet | None:
        for node in nodes:
            if found is None or (more := self._follow(node)) is None:
                return None
            found = found.joined(more)
        return found

    def _variable(self, key: str) -> ObjectSet | None:
        if key not in self._known:
            self._known[key] = None  # What is made from itself, as in `x = x.next`, can be anything.
            self._known[key] = self._any(self.sources(key), self._at_first(key))
        return self._known[key]

    def _at_first(self, key: str) -> ObjectSet | None:
        if key == "player":
            return self.members.players
        if key in self._variables:
            return self.members.objects_in([self._variables[key]])
        if key in self.members.labels and not (self.verb and self.sources(key)):
            return self.members.objects_in([self.members.labels[key]])
        if key == "this" and self.definer:
            return ObjectSet(families=frozenset([self.definer.id]))
        return None if key in PRESET_VARIABLES else _NONE
