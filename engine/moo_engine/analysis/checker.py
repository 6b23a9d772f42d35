"""Checks a program or a verb: its syntax, and then each rule in `lint.catalogue`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from moo_engine.analysis.hints.syntax import syntax_hints
from moo_engine.analysis.lint.catalogue import RULES, STRICT_CODES
from moo_engine.analysis.lint.context import LintContext
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.other_dialect import foreign_syntax
from moo_engine.analysis.receivers import Variables
from moo_engine.analysis.remarks import Remark, unsilenced
from moo_engine.db.objects import Verb
from moo_engine.syntax.check import ProgramTree
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.recovery import recover
from moo_engine.values.types import Value
from moo_engine.views.namespace import Namespace

Progress = Callable[[str], None]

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

    def verbs(self, verbs: Sequence[Verb], progress: Progress) -> Iterator[Finding]:
        for verb in counting(verbs, progress):
            yield from self.verb(verb)

    def verb(self, verb: Verb) -> list[Finding]:
        found = self.program(verb.program, verb) if verb.program else []
        return [each._replace(verb=self.members.verb_title(verb)) for each in found]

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
        code = LintContext(self.members, tree, verb, variables, mentioned, self._strict)
        found = unsilenced([*remarks, *[each for rule in RULES for each in rule(code)]], tree.body)
        return [each for each in found if self._strict or each.code not in STRICT_CODES]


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
