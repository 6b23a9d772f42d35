"""Checks that the properties and verbs which code names are in the world, and that calls fit their verbs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from moo_engine.analysis.lint.context import MOST_GUESSES, LintContext
from moo_engine.analysis.lint.rules.builtin_calls import wrong_count
from moo_engine.analysis.members import ObjectSet
from moo_engine.analysis.remarks import Remark, comment_text, misspelt
from moo_engine.db.objects import DEBUG, EXECUTE, Verb, full_names
from moo_engine.syntax import nodes as n
from moo_engine.syntax.clauses import clauses_of, parse_clause
from moo_engine.syntax.rules import Syntax
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM


def missing_members(code: LintContext) -> Iterator[Remark]:
    references = _References(code)
    for node in code.nodes:
        if isinstance(node, n.Call | n.VerbCall | n.Property):
            yield from references.check(node)


class _References:
    def __init__(self, code: LintContext) -> None:
        self._receivers, self._members, self._namespace = code.receivers, code.members, code.namespace
        self._mentioned = mentions(code.nodes).union(code.mentioned)  # It may well test for these, or add them.
        self._raises = code.raises  # Code without the d bit asks for what some objects have, and takes an error for no.
        self._guesses = 0

    def check(self, node: n.Node) -> Iterator[Remark]:
        match node:
            case n.Property(name=n.Literal(value=str() as name)) if self._is_checked(node.target, name):
                yield from self._property(node, name)
            case n.VerbCall(name=n.Literal(value=str() as name)) if self._is_checked(node.target, name):
                yield from self._verb(node, name)
            case n.Call() if node.name.lower() == "pass" and self._receivers.definer and self._receivers.verb:
                yield from self._pass(node, self._receivers.verb)

    def _is_checked(self, target: n.Expression, name: str) -> bool:
        if name.lower() in self._mentioned:
            return False
        return self._raises or (_is_fixed(target) and self._receivers.of(target) is not None)

    def _is_absent(self, node: n.Expression) -> bool:
        """Whether it leads through an object that is not here, so that nothing can be said of its members.

        That is a `$name` or a setting that no site has filled in, a missing property, or a lone verb's `this`.
        """
        match node:
            case n.Literal():
                return self._receivers.of(node) is None
            case n.Variable():
                return node.name.lower() == "this" and self._receivers.of(node) is None
            case n.Property(name=n.Literal(value=str() as name)) if self._receivers.of(node) is None:
                owners, key = self._receivers.of(node.target), name.lower()
                if key in self._namespace.dialect.properties or owners is None:
                    return self._is_absent(node.target)
                return _is_fixed(node) or not self._members.is_written(key)
        return False

    def _property(self, node: n.Property, name: str) -> Iterator[Remark]:
        key, members, dialect = name.lower(), self._members, self._namespace.dialect
        if key in dialect.properties or key.startswith(":"):
            return
        objects = self._receivers.of(node.target)
        if members.definers(objects, key) or (objects is None and self._is_absent(node.target)):
            return
        may_be_waif = "new_waif" in dialect.builtins and not (objects and not objects.families)
        if may_be_waif and (key == "class" or members.definers(objects, f":{key}")):
            return
        known = members.property_names(objects) if self._may_guess() else set()
        if isinstance(node.target, n.Literal) and node.target.value is SYSTEM:
            remark = Remark("unknown-name", node.start, node.end, f"There is no ${name}.", "E_PROPNF")
            yield misspelt(remark, node.name, name, known, "${}")
        else:
            message = f"{self._lacks(objects)} property {quote(name)}."
            remark = Remark("unknown-property", node.name.start, node.name.end, message, "E_PROPNF")
            yield misspelt(remark, node.name, name, [*known, *dialect.properties])

    def _verb(self, node: n.VerbCall, name: str) -> Iterator[Remark]:
        key, members, objects = name.lower(), self._members, self._receivers.of(node.target)
        if objects is None and self._is_absent(node.target):
            return
        verbs = members.verbs(objects, key)
        if not verbs and not (objects and not objects.families):
            verbs = members.verbs(objects, f":{key}")  # A waif's.
        if not verbs:
            message = f"{self._lacks(objects)} {self._noun} {quote(name)}."
            remark = Remark("unknown-verb", node.name.start, node.name.end, message, "E_VERBNF", is_hook=not objects)
            yield misspelt(remark, node.name, name, members.verb_names(objects) if self._may_guess() else ())
        elif self._namespace.presentation.has_permissions and not verbs[0].perms & EXECUTE:
            if objects:
                yield self._not_executable(node.name, verbs[0])
        elif objects or not self._has_prototypes:
            yield from self._count(node, name, verbs)

    def _pass(self, node: n.Call, own: Verb) -> Iterator[Remark]:
        words = [form for word in own.names.lower().split() for form in (word.replace("*", ""), word.partition("*")[0])]
        verbs = [verb for word in dict.fromkeys(words) for verb in self._members.passed_to(own.definer, word)]
        if not verbs:
            if not any(word.endswith("*") for word in own.names.split()):
                title = self._members.title(own.definer)
                message = f"pass() has nothing to call: no ancestor of {title} has this {self._noun}."
                yield Remark("unknown-verb", node.start, node.end, message, "E_VERBNF")
        elif self._namespace.presentation.has_permissions and not any(verb.perms & EXECUTE for verb in verbs):
            yield self._not_executable(node, verbs[0])
        else:
            yield from self._count(node, words[0], verbs)

    def _count(self, call: n.Call | n.VerbCall, name: str, verbs: list[Verb]) -> Iterator[Remark]:
        """Only if the call fits none of the verbs that it could run."""
        faults = []
        for verb in verbs:
            program = verb.program
            takes = (
                program and verb.perms & DEBUG and not program.syntax.parse and arity(program.source, program.syntax)
            )
            if not (takes and (fault := wrong_count(call.arguments, *takes))):
                return
            faults.append(fault)
        message = f"{self._members.title(verbs[0].definer)}:{name}() {faults[0]}"
        yield Remark(
            "argument-count",
            call.name.start if isinstance(call, n.VerbCall) else call.start,
            call.end,
            message,
            "E_ARGS",
        )

    def _not_executable(self, node: n.Node, verb: Verb) -> Remark:
        message = f"{self._members.title(verb.definer)}:{verb.names} lacks the x bit, so code cannot call it."
        return Remark("not-executable", node.start, node.end, message, "E_VERBNF")

    @property
    def _has_prototypes(self) -> bool:
        """Whether a call on a string or a list may go to a verb, which gets that value as one more argument."""
        kinds = ("str", "list", "int", "float", "map")
        return any(self._members.db.value(SYSTEM, f"{kind}_proto") is not None for kind in kinds)

    @property
    def _noun(self) -> str:
        return "verb" if self._namespace.presentation.call_mark == ":" else "method"

    def _may_guess(self) -> bool:
        self._guesses += 1
        return self._guesses <= MOST_GUESSES

    def _lacks(self, objects: ObjectSet | None) -> str:
        if objects is None:
            return "No object has a"
        if objects == self._members.players:
            return "No player has a"
        first, *others = [self._members.title(each) for each in sorted(objects.exact | objects.families, key=repr)[:4]]
        return (
            f"None of {', '.join([first, *others[:2]])}{', ...' if others[2:] else ''} has a"
            if others
            else f"{first} has no"
        )


def _is_fixed(node: n.Expression) -> bool:
    """A literal or a `$name`."""
    match node:
        case n.Literal():
            return True
        case n.Property(target=n.Literal(value=owner)):
            return owner is SYSTEM
    return False


@lru_cache(maxsize=4096)
def arity(source: str, syntax: Syntax) -> tuple[int, int | None] | None:
    """The least and most arguments of a verb that always starts by scattering them."""
    if "args" not in source.lower():
        return None
    for keyword, start, end in clauses_of(source):
        node = None if keyword else parse_clause(keyword, source[start:end], syntax)
        match node:
            case n.Evaluate(expression=n.Assign(target=n.ListOf(items=items), value=n.Variable(name=name))) if (
                name.lower() == "args"
            ):
                has_rest = any(isinstance(each, n.Splice) for each in items)
                return sum([isinstance(each, n.Variable) for each in items]), None if has_rest else len(items)
            case n.Evaluate() if comment_text(node) is not None or "args" not in source[start:end].lower():
                continue
        break
    return None


def mentions(nodes: Iterable[n.Node]) -> set[str]:
    """The strings that are given to a call that tests for, or adds, a property or a verb."""
    words: set[str] = set()
    for node in [each for each in nodes if isinstance(each, n.Call | n.VerbCall | n.Binary)]:
        match node:
            case n.Call(name=name) | n.VerbCall(name=n.Literal(value=str() as name)) if _is_reflection(name.lower()):
                strings = [each.value for each in n.walk(*node.arguments) if isinstance(each, n.Literal)]
                words.update(*[full_names(each.lower()) for each in strings if type(each) is str])
            case n.Binary(operator="in", left=n.Literal(value=str() as word), right=n.Call() | n.VerbCall()):
                words.add(word.lower())
    return words


def _is_reflection(name: str) -> bool:
    return (
        "prop" in name
        or "verb" in name
        or "method" in name
        or name in ("respond_to", "responds_to", "compile", "setvar")
    )
