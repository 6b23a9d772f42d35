"""Runs every check on a program or a verb."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from moo_engine.analysis.hints.syntax import syntax_hints
from moo_engine.analysis.lint.builtin_calls import BuiltinCalls
from moo_engine.analysis.lint.conditions import slipped_assignments
from moo_engine.analysis.lint.flow import Flow
from moo_engine.analysis.lint.permissions import unguarded_changes
from moo_engine.analysis.lint.references import References
from moo_engine.analysis.lint.remarks import STRICT_CODES, Edit, Remark, misspelt, unsilenced
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.other_dialect import foreign_constant, foreign_function, foreign_syntax
from moo_engine.analysis.receivers import Receivers, Variables, sources_of
from moo_engine.db.objects import DEBUG, Verb
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import ProgramTree
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.program import Program
from moo_engine.syntax.recovery import recover
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES
from moo_engine.values.types import Value
from moo_engine.views.namespace import Namespace

Progress = Callable[[str], None]

_MOST_GUESSES = 20  # At misspelt variables in one program, since each looks at all of its names.
_HINTED = 20_000  # How many characters above a syntax error its hint reads.


class Finding(NamedTuple):
    code: str
    message: str
    line: int  # In the text as its author wrote it; 0 if it is about no one line.
    source: str = ""  # That line, without its indentation.
    verb: str = ""
    cell: int = 0  # Of a notebook, from 1.
    path: str = ""
    column: int = 0  # In characters, from 1; 0 if it is about no one place.
    end_column: int = 0  # Just after it, or after its first line.
    indent: int = 0  # How many characters of the line come before `source`.

    def moved(self, lines: int, columns: int = 0) -> Finding:
        by = columns if self.column else 0
        return self._replace(
            line=self.line + lines, column=self.column + by, end_column=self.end_column + by, indent=self.indent + by
        )


class Checker:
    """Made for one state of a world. `strict` adds the codes that are often wrong."""

    def __init__(self, namespace: Namespace, strict: bool = False, labels: Mapping[str, Value] | None = None) -> None:
        self._namespace, self._strict, self._dialect = namespace, strict, namespace.dialect
        self._is_moo = namespace.presentation.is_linted
        self.members = MemberIndex(namespace, labels)
        self._constants = frozenset([name.lower() for name in self._dialect.syntax.constants])
        self._presets = self._constants | {*CALL_VARIABLES, *COMMAND_VARIABLES}

    def title(self, verb: Verb) -> str:
        return self.members.verb_title(verb)

    def verbs(self, verbs: Sequence[Verb], progress: Progress) -> Iterator[Finding]:
        for verb in counting(verbs, progress):
            yield from self.verb(verb)

    def verb(self, verb: Verb) -> list[Finding]:
        found = self.program(verb.program, verb) if verb.program else []
        return [each._replace(verb=self.title(verb)) for each in found]

    def program(self, program: Program, verb: Verb | None = None, variables: Variables | None = None) -> list[Finding]:
        """Check a verb's code or, given the `variables` that it finds set, a cell's."""
        try:
            remarks = self.compiled(program, verb, variables)
        except CompileError as error:
            remarks = self.text(program.source, verb, variables) if self._is_moo else self.syntax_remarks(error)
        return findings(program.syntax.written(program.source), remarks)

    def compiled(self, program: Program, verb: Verb | None, variables: Variables | None) -> list[Remark]:
        """Raises CompileError."""
        return self._lint(program.syntax.in_moo_nodes(program.tree()), [], verb, variables, ())

    def text(
        self, source: str, verb: Verb | None, variables: Variables | None = None, mentioned: Collection[str] = ()
    ) -> list[Remark]:
        """For MOO code that may be broken. Nothing is said of the members whose names are `mentioned`."""
        tree, problems, is_nested_right = recover(source, self._dialect.syntax, is_cell=variables is not None)
        ending = "" if variables is None else "\n;"
        if problems and tree.body and (foreign := foreign_syntax(self._namespace, source + ending)):
            return self._lint(*foreign, verb, variables, mentioned)
        remarks = self._lint(tree, [], verb, variables, mentioned)
        if problems:  # What seems dead may follow a misspelt `else`.
            remarks = [
                each
                for each in remarks
                if each.code != "unreachable"
                or (is_nested_right and not any(each.start <= one.start <= each.end + 1 for one in problems))
            ]
        return sorted([*self.syntax_remarks(CompileError(source, problems)), *remarks], key=lambda each: each.start)

    def syntax_remarks(self, error: CompileError) -> list[Remark]:
        """One for each line that has a problem: any others there mostly follow from the first."""
        remarks = [self.syntax_remark(CompileError(error.source, [each])) for each in reversed(error.problems)]
        return [*{error.source.count("\n", 0, each.start): each for each in remarks}.values()][::-1]

    def syntax_remark(self, error: CompileError) -> Remark:
        problem, source = error.problems[0], error.source
        above = source.rfind("\n", 0, max(0, problem.start - _HINTED)) + 1
        near = replace(problem, start=problem.start - above, end=problem.end - above)
        start, end, hints = syntax_hints(self._namespace, source[above:], near, source.count("\n", 0, above))
        message = f"{problem.message[0].upper()}{problem.message[1:].rstrip('.')}."
        return Remark("syntax", start + above, end + above, " ".join([message, *hints]), is_unfinished=problem.at_end)

    def _lint(
        self, tree: ProgramTree, remarks: list[Remark], verb: Verb | None, variables: Variables | None,
        mentioned: Collection[str],
    ) -> list[Remark]:  # fmt: skip
        found = unsilenced([*remarks, *self._remarks(tree, verb, variables, mentioned)], tree.body)
        return [each for each in found if self._strict or each.code not in STRICT_CODES]

    def _remarks(
        self, tree: ProgramTree, verb: Verb | None, variables: Variables | None, mentioned: Collection[str]
    ) -> Iterator[Remark]:
        given = self._presets.union(variables or (), () if self._is_moo else tree.spellings)
        if labels := self.members.labels:
            read = [each.name for each in n.walk(*tree.body) if isinstance(each, n.Variable)]
            given |= {name.lower() for name in read if name.isupper() and name.lower() in labels}
        raises = verb is None or not self._is_moo or verb.perms & DEBUG != 0
        flow = Flow(tree.body, given, raises=raises)
        yield from flow.remarks
        yield from slipped_assignments(flow, self._constants)
        for place, variable in enumerate(flow.unset):
            yield self._unset(variable, tree, given, [*tree.assigned, *given] if place < _MOST_GUESSES else [])
        nodes = list(n.walk(*tree.body))
        receivers = Receivers(self.members, verb, variables, sources_of(nodes))
        named = [each for each in nodes if isinstance(each, n.Call | n.VerbCall | n.Property | n.Binary)]
        references = References(receivers, mentions(named).union(mentioned), raises)
        calls = BuiltinCalls(nodes, self._dialect.builtins, is_open=variables is not None or not self._is_moo)
        guesses = _MOST_GUESSES
        for node in named:
            yield from references.check(node)
            if isinstance(node, n.Call) and (self._is_moo or node.name != "pass"):
                if builtin := self._dialect.builtins.get(node.name.lower()):
                    yield from calls.check(node, builtin)
                else:
                    yield self._unknown(node, (guesses := guesses - 1) >= 0)
        if self._namespace.presentation.has_permissions:
            yield from unguarded_changes(nodes, receivers, self._strict)

    def _unset(self, variable: n.Variable, tree: ProgramTree, given: Collection[str], alike: list[str]) -> Remark:
        name, key = variable.name, variable.name.lower()
        remark = Remark("unset-variable", variable.start, variable.end, f"{name} is never set.", "E_VARNF")
        if key in tree.assigned:
            return remark._replace(message=f"{name} is read before it is set.")
        if foreign := foreign_constant(self._namespace, variable):
            return foreign
        if key in self.members.labels:
            message = f"{name} is never set. In a verb, the label is written {name.upper()}."
            return remark._replace(message=message, fix=Edit(variable.start, variable.start + len(name), name.upper()))
        if key in self._namespace.variables and key not in given:
            message = f"{name} is a variable of your cells, which verbs do not see. Use `this`, a property or a $name."
            return remark._replace(message=message)
        return misspelt(remark, variable, name, alike, "{}")

    def _unknown(self, call: n.Call, may_guess: bool) -> Remark:
        if message := foreign_function(self._namespace, call.name):
            return Remark("dialect", call.start, call.end, message)
        remark = Remark(
            "unknown-builtin", call.start, call.start + len(call.name), f"There is no built-in {call.name}()."
        )
        unknown = Problem(f"Unknown built-in function: {call.name}", 0, len(call.name))
        hints = syntax_hints(self._namespace, call.name, unknown, 0)[2] if may_guess else []
        if habit := re.fullmatch(r"MOO writes that as (?:([\w:]+)\()?.*", "".join(hints)):
            fix = Edit(remark.start, remark.end, habit[1]) if habit[1] else None
            return remark._replace(message=f"{remark.message} {habit[0]}", fix=fix)
        return misspelt(remark, call, call.name, self._dialect.builtins if may_guess else (), "{}()")


def counting(verbs: Sequence[Verb], progress: Progress) -> Iterator[Verb]:
    for done, verb in enumerate(verbs):
        if done % 50 == 49:
            progress(f"Checked {done + 1:,} of {len(verbs):,} verbs")
        yield verb
    progress("")


def findings(source: str, remarks: Sequence[Remark]) -> list[Finding]:
    """In order. One cause, such as a missing property, is told once."""
    lines, found = source.split("\n") if remarks else [], dict[object, Finding]()
    row = position = 0
    for remark in sorted(remarks, key=lambda each: each.start):
        row, position = row + source.count("\n", position, remark.start), remark.start
        cause = remark.message, remark.code.startswith(("unknown", "not-")) or row + 2
        if cause not in found:
            line, column = lines[row], position - source.rfind("\n", 0, position)
            end = max(column + 1, min(column + remark.end - position, len(line) + 1))
            found[cause] = Finding(
                remark.code, remark.message, row + 1, line.strip()[:200],
                column=column, end_column=end, indent=len(line) - len(line.lstrip()),
            )  # fmt: skip
    return list(found.values())


def mentions(nodes: Iterable[n.Node]) -> set[str]:
    """The strings that are given to a call that tests for, or adds, a property or a verb."""
    words: set[str] = set()
    for node in nodes:
        match node:
            case n.Call(name=name) | n.VerbCall(name=n.Literal(value=str() as name)) if _is_reflection(name.lower()):
                strings = [each.value for each in n.walk(*node.arguments) if isinstance(each, n.Literal)]
                words.update(*[each.lower().replace("*", "").split() for each in strings if type(each) is str])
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
