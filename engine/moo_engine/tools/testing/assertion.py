"""`%assert`: evaluating a claim part by part, so that a failure can show the parts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from operator import eq

from moo_engine.runtime.task import Failed, Returned
from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.unparse import unparse
from moo_engine.values.equality import equal, fold
from moo_engine.values.types import Err, Obj, Value
from moo_engine.views.data import Failure, Span, Text
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.sources import line_heading
from moo_engine.views.values import short_literal
from moo_engine.workspace.console import Console

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")
_LONGEST_VALUE = 400
_NEVER_TRUE: dict[type, str] = {
    Obj: "An object is never true. valid() says whether it exists.",
    Err: "An error is never true. Compare it with ==.",
}


def refuse_assignment(claim: Program) -> None:
    """`x = 1` would change what it is meant to look at, and be true."""
    match claim.tree().body:
        case [n.Return(value=n.Assign(target=n.Variable() | n.Property() | n.Index()))]:
            raise ShellError("This assigns, and does not compare.", "Write == to compare.", takes_back=True)


def refuse_idle_comparison(code: Program, lines_above: int) -> None:
    """In a test, a comparison that stands as a statement looks like a check, and is none."""
    body = code.tree().body
    claims = [each.expression for each in n.walk(*body) if isinstance(each, n.Evaluate)]
    for claim in [*claims, *[each.value for each in body if isinstance(each, n.Return) and each.value]]:
        if all(isinstance(part, n.Binary) and part.operator in COMPARISONS for part in _conjuncts(claim)):
            line = lines_above + code.source.count("\n", 0, claim.start) + 1
            raise ShellError(f"Line {line}:  Nothing checks this comparison.", "Put %assert before it.")


class Assertion:
    def __init__(self, shell: Console, text: str) -> None:
        self._shell, self._text, self._line = shell, text, shell.line
        self._program = self._compile()

    def check(self) -> None:
        """Raises CellError unless it is true."""
        refuse_assignment(self._program)
        match self._program.tree().body:
            case [n.Return(value=n.Expression() as claim)]:
                for part in _conjuncts(claim):
                    self._check(part)
            case _:
                raise ShellError("%assert takes one expression.", "For example: %assert lamp.lit == 1", takes_back=True)

    def _check(self, claim: n.Expression) -> None:
        match claim:
            case n.Binary() if claim.operator in COMPARISONS:
                self._compare(claim)
            case n.Unary(operator="!"):
                if value := self._evaluate(claim.operand):
                    raise self._failure([(self._source(claim.operand), value)])
            case _:
                self._require(self._evaluate(claim), self._source(claim))

    def _require(self, value: Value, label: str) -> None:
        if not value:
            raise self._failure([(label, value)], _NEVER_TRUE.get(type(value), ""))

    def _compare(self, claim: n.Binary) -> None:
        sides = self._evaluate(n.ListOf(claim.start, claim.end, (claim.left, claim.right)))
        assert isinstance(sides, list)
        left, right = sides
        namespace, scope = self._shell.namespace, {"left": left, "right": right}
        comparison = namespace.server.compile_cell(f"left {claim.operator} right", scope, namespace.player)
        outcome = namespace.simulation.run(comparison, scope, namespace.player).outcome
        if isinstance(outcome, Returned) and outcome.value:
            return
        remark = _difference(left, right) if claim.operator == "==" else ""
        if claim.operator == "==" and isinstance(claim.left, n.VerbCall) and left == 0 and type(right) in (str, list):
            remark = "A verb gives 0 if it ends without a `return`."
        if isinstance(outcome, Failed):
            remark = f"They cannot be compared with {claim.operator}: {outcome.message}."
        raise self._failure([("left side", left), ("right side", right)], remark)

    def _compile(self) -> Program:
        try:
            return self._shell.namespace.compile(self._text)
        except CompileError as error:
            raise self._shell.syntax_error(error, self._line) from None

    def _evaluate(self, part: n.Expression) -> Value:
        program = self._compile()  # The whole text, so that an error is shown in its place there.
        program.tree().body = (n.Return(part.start, part.end, part),)
        return self._run(program)

    def _run(self, program: Program) -> Value:
        if (value := self._shell.execute(program, self._line)) is None:
            raise ShellError(f"This gave no value to test: {self._text}")
        return value

    def _source(self, part: n.Expression) -> str:
        if self._program.syntax.listing:  # It has a listing of its own, which MOO's would misspell.
            return self._text[part.start : part.end]
        return unparse((n.Evaluate(0, 0, part),), self._program.tree().spellings, self._program.syntax)[0][:-1]

    def _failure(self, values: list[tuple[str, Value]], remark: str = "") -> CellError:
        heading = line_heading(self._shell.cell, self._line + 1, self._text)
        lines: list[Text] = [[*heading, Span("Assertion failed: ", "error"), Span(self._text, "code")]]
        look_alike = len(values) == 2 and _look_alike(values[0][1], values[1][1])
        width, told = max([len(label) for label, _ in values]), []
        for label, value in values:
            literal = repr(value) if look_alike else short_literal(value, _LONGEST_VALUE)
            name = self._shell.namespace.name_of(value)
            lines.append([f"    {label:>{width}} is ", Span(literal, "code"), Span(name and f"  ({name})", "dim")])
            told.append(f"{label} is {literal if look_alike else short_literal(value)}")
        lines += [Span(remark, "hint")] if remark else []
        return CellError(Failure("Assertion failed", f"{self._text}: {', '.join(told)}", lines))


def _conjuncts(claim: n.Expression) -> Iterator[n.Expression]:
    if isinstance(claim, n.Binary) and claim.operator == "&&":
        yield from _conjuncts(claim.left)
        yield from _conjuncts(claim.right)
    else:
        yield claim


def _look_alike(left: Value, right: Value) -> bool:
    """Whether they are floats that differ only beyond the digits that MOO prints."""
    return type(left) is type(right) is float and left != right and short_literal(left) == short_literal(right)


def _difference(left: Value, right: Value) -> str:
    """Where two unequal values part, when that is hard to see."""
    if {type(left), type(right)} == {int, float}:
        return "An integer never equals a float."
    if _look_alike(left, right):
        return f"MOO prints 15 digits, so both look like {short_literal(left)}. Compare floats with abs(a - b) < 1e-9."
    if type(left) is str and type(right) is str and min(len(left), len(right)) > 20:
        same = takewhile(bool, map(eq, fold(left), fold(right)))
        return f"They first differ at character {sum(same) + 1:,}."
    if (
        type(left) is list
        and type(right) is list
        and (min(len(left), len(right)) > 3 or short_literal(left) == short_literal(right))
    ):
        for place, (one, other) in enumerate(zip(left, right, strict=False), 1):
            if not equal(one, other):
                if type(one) is float and type(other) is float:
                    return f"They first differ at item {place}: {one!r} and {other!r}."
                return f"They first differ at item {place}: {short_literal(one)} and {short_literal(other)}."
        return f"The left has {len(left):,} items and the right {len(right):,}."
    return ""
