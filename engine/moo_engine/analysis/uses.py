"""Finds the code that uses a verb or a property, and tells the sure uses from the possible ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from moo_engine.analysis.members import MemberIndex, ObjectSet
from moo_engine.analysis.receivers import CodeUnit, Receivers, Sources, sources_in, sources_of
from moo_engine.db.database import Database
from moo_engine.db.objects import Verb
from moo_engine.syntax import nodes as n
from moo_engine.syntax.clauses import Clause, clauses_of, parse_clause
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Obj

_Site = n.VerbCall | n.Property | n.Literal | n.Missing

_ANYTHING = "\0"  # In a computed name, a part that is not known.
_MEMBER = re.compile(r"[.:$]\s*(\w+)").finditer
_MOST_SPELLINGS = 40
_VAGUE = "computed name, on an unknown object"


class NamedMember(NamedTuple):
    """A property, or the verbs of one object that answer to some names."""

    definer: Obj
    names: str  # As a verb's are written, with spaces and stars.
    is_verb: bool

    def words(self) -> list[str]:
        """Every spelling in lower case. One that ends with a star stands for longer ones too."""
        if not self.is_verb:
            return [self.names.lower()]
        found = []
        for name in self.names.lower().split():
            whole, least = name.replace("*", ""), max(name.find("*"), 1) if "*" in name else len(name)
            found += [whole[:length] for length in range(least, len(whole) + 1)] + ([name] if name[-1] == "*" else [])
        return found


class Use(NamedTuple):
    code: CodeUnit
    start: int  # In the code's source.
    end: int
    is_sure: bool
    note: str = ""  # Why it is not sure, or how a sure one comes about.
    name: str = ""  # As it is written there, if it is.


def verbs_of(db: Database) -> list[CodeUnit]:
    return [CodeUnit(verb.program.source, verb) for verb in db.all_verbs() if verb.program]


def uses_of(members: MemberIndex, target: NamedMember, codes: Iterable[CodeUnit]) -> list[Use]:
    """The sure ones first, and the vaguest last."""
    search = _Search(members, target)
    found = [use for code in codes for use in search.uses_in(code)]
    return sorted(found, key=lambda use: (not use.is_sure, use.note == _VAGUE))


def receivers_in(members: MemberIndex, code: CodeUnit) -> Receivers:
    """It parses only the clauses that set the variables which it is asked about."""
    source, syntax = code.source, members.namespace.syntax
    sources: Sources = sources_of(_whole(source, syntax)) if syntax.parse else lambda key: _sources(source, syntax, key)
    return Receivers(members, code.verb, code.variables, sources)


class _Search:
    def __init__(self, members: MemberIndex, target: NamedMember) -> None:
        self._members, self._target, self._syntax = members, target, members.namespace.syntax
        self._words = frozenset(target.words())
        self._stems = tuple([word[:-1].replace("*", "") for word in self._words if target.is_verb and word[-1] == "*"])
        forms = [*map(re.escape, sorted(self._words)), *[re.escape(stem) + r"\w*" for stem in sorted(self._stems)]]
        computed = r":\s*\(" if target.is_verb else r"\.(?<!\.\.)\s*\("
        self._pattern = rf"(?:{'|'.join(forms)})(?!\w)|{computed}"
        self._verdicts: dict[tuple[ObjectSet | None, str], tuple[bool, str] | None] = {}

    def _is_meant(self, name: str) -> bool:
        return (key := name.lower()) in self._words or key.startswith(self._stems)

    def uses_in(self, code: CodeUnit) -> Iterator[Use]:
        verb, is_verb = code.verb, self._target.is_verb
        sites = _sites(code.source, self._syntax, self._pattern, is_verb)
        passed = [word for word in self._words if verb.is_named(word)] if verb and is_verb else []
        if verb and passed and verb.definer in self._members.db.objects:
            parents = ObjectSet(frozenset(self._members.db.objects[verb.definer].parents))
            if verdict := self._verdict(parents, passed[0]):
                for offset, call in _passes(code.source, self._syntax):
                    yield Use(code, offset + call.start, offset + call.start + 4, verdict[0], "pass()")
        receivers = receivers_in(self._members, code) if sites else None
        for offset, node in sites:
            assert receivers
            if isinstance(node, n.Missing):
                for word in _MEMBER(code.source, offset, offset + node.end):
                    if self._is_meant(word[1]):
                        yield Use(code, *word.span(1), False, "in code that does not parse", word[1])
                continue
            if isinstance(node, n.Literal):
                if self._is_meant(str(node.value)):
                    yield Use(code, offset + node.start, offset + node.end, False, "named in a string")
                continue
            start, end = offset + node.name.start, offset + node.name.end
            if isinstance(node.name, n.Literal):
                name = node.name.value
                if (
                    type(name) is str
                    and self._is_meant(name)
                    and (verdict := self._verdict(receivers.of(node.target), name.lower()))
                ):
                    yield Use(code, start, end, *verdict, name)
            elif key := self._fitting(spellings := _spellings(node.name, receivers, set())):
                objects = receivers.of(node.target)
                if self._verdict(objects, key):
                    is_vague = objects is None and _ANYTHING in spellings
                    yield Use(code, start, end, False, _VAGUE if is_vague else "computed name")

    def _fitting(self, spellings: set[str]) -> str:
        """A name of the target's that a computed name could come to."""
        for spelling in spellings:
            first, *others = spelling.split(_ANYTHING)
            for word in self._words:
                if word == first if not others else word.startswith(first) and word.endswith(others[-1]):
                    return word
        return ""

    def _verdict(self, objects: ObjectSet | None, key: str) -> tuple[bool, str] | None:
        """Whether a use of `key` on these objects is surely one of the target, and a note. None if it cannot be."""
        if (objects, key) not in self._verdicts:
            self._verdicts[objects, key] = self._judge(objects, key) if objects else (False, "unknown object")
        return self._verdicts[objects, key]

    def _judge(self, objects: ObjectSet, key: str) -> tuple[bool, str] | None:
        members, definer = self._members, self._target.definer
        if self._target.is_verb:
            reached = [each.definer for each in members.verbs(objects, key) if each.names.strip(" *")]
        else:
            reached = [each.id for each in members.definers(objects, key)]
        ours = [each for each in reached if members.descends(each, definer)]
        if not ours:
            return None
        if others := [each for each in reached if each not in ours]:
            return False, f"or that of {members.title(others[0])}"
        return True, "" if definer in ours else f"as overridden by {members.title(ours[0])}"


def _spellings(node: n.Node | None, receivers: Receivers, seen: set[str]) -> set[str]:
    """The strings that an expression can come to, in lower case."""
    parts: list[n.Node | None]
    match node:
        case n.Literal(value=str() as text):
            return {text.lower()}
        case n.Variable() if (key := node.name.lower()) not in seen and len(seen) < 20:
            seen.add(key)
            found = set[str]().union(*[_spellings(each, receivers, seen) for each in receivers.sources(key)])
            if key == "verb" and receivers.verb:
                words = NamedMember(receivers.verb.definer, receivers.verb.names, True).words()
                return found | {word.replace("*", _ANYTHING) for word in words}
            return found if found and key not in receivers.given else {_ANYTHING}
        case n.Assign():
            return _spellings(node.value, receivers, seen)
        case n.Conditional():
            return _spellings(node.consequent, receivers, seen) | _spellings(node.alternative, receivers, seen)
        case n.Index(sequence=n.ListOf() as choices):
            return _spellings(choices, receivers, seen)
        case n.ListOf(items=[_, *_]):  # As a loop or a scattering takes its items.
            return set[str]().union(*[_spellings(each, receivers, seen) for each in node.items])
        case n.Binary(operator="+"):
            parts = [node.left, node.right]
        case n.Call() if node.name.lower() == "tostr":
            parts = list(node.arguments)
        case _:
            return {_ANYTHING}
    found = {""}
    for part in parts:
        found = {one + other for one, other in product(found, _spellings(part, receivers, seen))}
        if len(found) > _MOST_SPELLINGS:
            return {_ANYTHING}
    return found


# What these find depends on the text alone, so it is kept from one search to the next.


@lru_cache(maxsize=20_000)
def _clauses(source: str) -> tuple[Clause, ...]:
    return tuple(clauses_of(source))


@lru_cache(maxsize=2000)
def _whole(source: str, syntax: Syntax) -> list[n.Node]:
    with suppress(CompileError):
        return list(n.walk(*syntax.in_moo_nodes(Program(source, syntax).tree()).body))
    return []


def nodes_near(source: str, syntax: Syntax, pattern: str) -> Iterator[tuple[int, Iterable[n.Node]]]:
    """The nodes of each clause in which the pattern is found, with the offset that theirs count from."""
    search = re.compile(pattern, re.IGNORECASE).search
    if not (found := search(source)):
        return
    if syntax.parse:
        yield 0, _whole(source, syntax)
        return
    for keyword, start, end in _clauses(source):
        if found.start() < end:
            yield start, nodes_of_clause(keyword, source[start:end], syntax)
            if not (found := search(source, end)):
                return


def nodes_of_clause(keyword: str, text: str, syntax: Syntax) -> Iterable[n.Node]:
    node = parse_clause(keyword, text, syntax)
    if not isinstance(node, n.Node):  # It may lack only its semicolon.
        node = parse_clause(keyword, text + "\n;", syntax)
    return n.walk(node) if isinstance(node, n.Node) else [n.Missing(0, len(text))]


@lru_cache(maxsize=50_000)
def _sites(source: str, syntax: Syntax, pattern: str, is_verb: bool) -> list[tuple[int, _Site]]:
    """Calls or properties, the strings that are neither comments nor their names, and broken clauses."""
    found: list[tuple[int, _Site]] = []
    for offset, nodes in nodes_near(source, syntax, pattern):
        passed = set[n.Node]()
        for node in nodes:
            if type(node) is n.Literal:
                if type(node.value) is str and node not in passed and re.match(pattern, node.value, re.IGNORECASE):
                    found.append((offset, node))
            elif isinstance(node, n.VerbCall | n.Property):
                passed.add(node.name)
                if isinstance(node, n.VerbCall) == is_verb:
                    found.append((offset, node))
            elif type(node) is n.Missing and not syntax.parse:
                found.append((offset, node))
            elif type(node) is n.Evaluate:
                passed.add(node.expression)
    return found


def _passes(source: str, syntax: Syntax) -> Iterator[tuple[int, n.Call]]:
    for offset, nodes in nodes_near(source, syntax, r"pass\b"):
        yield from [(offset, each) for each in nodes if isinstance(each, n.Call) and each.name.lower() == "pass"]


@lru_cache(maxsize=50_000)
def _sources(source: str, syntax: Syntax, key: str) -> list[n.Expression | None]:
    if key not in source.lower():
        return []
    pattern = rf"{key}\s*+(?:=(?!=)|\[|/\*)|\}}\s*+(?:=(?!=)|/\*)|(?:for|while|fork|except)\b[^(\[;]*{key}"
    near = nodes_near(source, syntax, pattern)
    return [value for _, nodes in near for name, value in sources_in(nodes) if name == key]


def overriders(members: MemberIndex, target: NamedMember) -> list[Verb]:
    """The target's verbs, and those of its descendants that answer to the same names."""
    named = dict.fromkeys([verb for word in target.words() for verb in members.named(word.replace("*", ""))])
    return [each for each in named if each.names.strip(" *") and members.descends(each.definer, target.definer)]
