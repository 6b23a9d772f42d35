"""Joins a run of operations that have no effect into one Python expression, which tests as little as it can.

Python checks much that MOO does: `l[i - 1]` raises unless `l` is a sequence and `i` an integer in
range. So the expression either gives the run's value or raises one of SLIPS, and then the operations
run one at a time, by their definitions. `...` and `None` stand where a value is wanted that must slip.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from moo_engine.compiler import ir
from moo_engine.compiler.facts import FLOAT, INT, LIST, OTHER, SMALL, STR, Check, Term, checked, class_check, kind_test
from moo_engine.compiler.integers import Integers
from moo_engine.compiler.ir import Code
from moo_engine.compiler.traits import Traits
from moo_engine.syntax.nodes import node

SLIPS = (LookupError, TypeError, ValueError)

_MOST_STEPS = 8  # Which also bounds the strings and integers that are built before they are checked.
_SEQUENCE = LIST | STR
_ARITHMETIC = {"+": (INT, FLOAT, STR), "-": (INT, FLOAT), "*": (INT, FLOAT)}
_OPERANDS = {"index": (_SEQUENCE, INT), "range": (_SEQUENCE, INT, INT), "last": (_SEQUENCE,), "length": (_SEQUENCE,)}

Step = ir.Op | ir.CallOp


@node
class Fused(ir.Instruction):
    steps: Code  # With their ticks.
    result: str
    value: str
    slips: bool
    appends: bool = False  # `value` is to be added to the string in `result`.
    trim: str = ""  # The statement that has the same effect on the list in `result` itself.


class _Tree(NamedTuple):
    name: str
    kind: int  # Of the operands of arithmetic.
    operands: list[_Tree | Term]


class _Sum(NamedTuple):
    """`base + offset`, not yet wrapped. Unless it is `sure` to be an integer, it may be whatever Python can add."""

    base: str
    offset: int
    low: int
    high: int
    sure: bool

    def checks(self) -> list[Check]:
        return [] if self.sure else [class_check("int")]

    def plus(self, offset: int = 0) -> str:
        offset += self.offset
        if not self.base:
            return f"({offset})" if offset < 0 else str(offset)
        return f"({self.base} {'+-'[offset < 0]} {abs(offset)})" if offset else self.base


class Fuser:
    """`terms` and `gives` say what inference found of an instruction. `gives` is 0 for a call of a verb."""

    def __init__(self, traits: Traits, terms: Callable[[Step], list[Term]], gives: Callable[[Step], int]) -> None:
        self._traits, self._terms, self._gives = traits, terms, gives

    def fuse(self, code: Code) -> Code:
        fused: Code = []
        end = len(code)
        while end:
            last = code[end - 1]
            start, one = end - 1, None
            if (type(last) is ir.Op or type(last) is ir.CallOp) and last.result and _may_end_run(last):
                start, one = self._unpacking(code, end) or self._expression(code, end, last) or (start, None)
            fused.append(one or last)
            end = start
        return fused[::-1]

    def _unpacking(self, code: Code, end: int) -> tuple[int, Fused] | None:
        """A scatter with only required targets."""
        start, targets = end - 1, []
        while start > 0 and type(step := code[start]) is ir.Op and step.name == "item":
            targets.append(f"{step.result}, ")
            start -= 1
        check = code[start]
        if not (targets and type(check) is ir.Op and check.name == "scatter" and not check.result):
            return None
        (whole,) = self._terms(check)
        if check.detail != (len(targets), len(targets)) or not whole.kinds & LIST:
            return None
        value = "".join([whole.code, *[f" if {test} else None" for test in kind_test(whole, LIST)]])
        return start, Fused(code[start:end], "".join(reversed(targets)), value, slips=True)

    def _expression(self, code: Code, end: int, root: Step) -> tuple[int, Fused] | None:
        steps: list[int] = []
        tree = self._tree(code, end - 1, 0, steps, set())
        result = root.result or ""
        appends = (
            tree is not None and tree.kind == STR and isinstance(result, ir.Local) and _is(_pieces(tree)[0], result)
        )
        if tree is None or (len(steps) == 1 and (appends or tree.kind in (INT, FLOAT))):
            return None  # Its own cases do as well.
        # What one step learns of a variable by not failing is not known here.
        leaves: dict[str, Term] = {}
        for place in reversed(steps):
            for term in self._terms(code[place]):  # type: ignore[arg-type]
                leaves.setdefault(term.code, term)
        writer, run = _Writer(self._traits.integers, leaves), code[steps[-1] : end]
        if appends:
            added = _tested(" + ".join(map(writer.value, _pieces(tree)[1:])), writer.string_test(tree), "None")
            return steps[-1], Fused(run, result, added, slips=True, appends=True)
        value = writer.value(tree)
        trim = writer.trim(tree) if tree.name == "range" and _is(tree.operands[0], result) else ""
        return steps[-1], Fused(run, result, value, writer.slips, trim=trim)

    def _tree(self, code: Code, place: int, wanted: int, steps: list[int], read: set[str]) -> _Tree | None:
        """The operation at `place` with those just before it that make its operands. Adds their places to `steps`."""
        step = code[place]
        if type(step) is ir.Op:
            name = step.name
        elif type(step) is ir.CallOp and step.builtin == "length" and not step.packed and len(step.operands) == 1:
            name = "length"
        else:
            return None
        if name not in self._traits.fuses or len(steps) >= _MOST_STEPS or not (gives := self._gives(step)):
            return None
        kind = 0
        if name in _ARITHMETIC:
            # This is only the likeliest kind, so the expression must make sure of it.
            likeliest = gives if gives & STR else gives & ~LIST
            if (kind := wanted if wanted in (INT, FLOAT, STR) else likeliest) not in _ARITHMETIC[name]:
                return None
            takes: tuple[int, ...] = (kind, kind)
        elif not (takes := _OPERANDS.get(name, ())):
            return None
        terms = self._terms(step)
        if not all(term.kinds & kinds for term, kinds in zip(terms, takes, strict=True)):
            return None
        if self._traits.has_maps and terms[0].kinds & OTHER and name in ("index", "last"):
            ranges = [each.operands[0] for at in steps if type(each := code[at]) is ir.Op and each.name == "range"]
            if name == "index" or step.operands[0] not in ranges:  # A range of a map slips, whatever its `$` is.
                return None
        steps.append(place)
        operands: list[_Tree | Term] = [*terms]
        for number in reversed(range(len(terms))):
            if not isinstance(temporary := terms[number].code, ir.Temporary):
                continue
            before = steps[-1] - 1
            while before >= 0 and type(code[before]) is ir.Tick:
                before -= 1
            # Each temporary is read once, except a sequence that `$` measures. A range may measure its own.
            is_last_use = temporary not in read and not (number == 0 and name in ("last", "range"))
            is_made_here = is_last_use and before >= 0 and getattr(code[before], "result", None) == temporary
            if not (is_made_here and (inner := self._tree(code, before, takes[number], steps, read))):
                break
            operands[number] = inner
        read.update([operand.code for operand in operands if isinstance(operand, Term)])
        return _Tree(name, kind, operands)


def _may_end_run(step: Step) -> bool:
    """A quick test, which most fail."""
    name = step.name if type(step) is ir.Op else step.builtin if type(step) is ir.CallOp else None
    return name in _ARITHMETIC or name in _OPERANDS or name == "item"


def _is(operand: _Tree | Term, name: str) -> bool:
    return isinstance(operand, Term) and operand.code == name


def _pieces(text: _Tree | Term) -> list[_Tree | Term]:
    if isinstance(text, _Tree) and text.kind == STR:
        return [piece for operand in text.operands for piece in _pieces(operand)]
    return [text]


class _Writer:
    def __init__(self, integers: Integers, leaves: dict[str, Term]) -> None:
        self._integers, self._leaves = integers, leaves
        self.slips = False

    def _kinds(self, operand: _Tree | Term) -> int:
        return self._leaves[operand.code].kinds if isinstance(operand, Term) else operand.kind or -1

    def value(self, tree: _Tree | Term) -> str:
        if isinstance(tree, Term):
            return tree.code
        if tree.kind == INT:
            total = self._sum(tree)
            tests = total.checks()
            tests += self._integers.limits(total.low, total.high)
            self.slips |= not total.sure
            conditions, name = checked(total.plus(), tests)
            return f"({name} if {' and '.join(conditions)} else fit({name}))" if tests else total.plus()
        first = tree.operands[0]
        self.slips |= tree.name not in ("last", "length") or self._kinds(first) & ~_SEQUENCE != 0
        if tree.kind == FLOAT:
            return _tested(self._float(tree), [Check(" < 1e999"), Check(" > -1e999")], "slip()")
        if tree.kind == STR:
            tests = [*self.string_test(tree), Check(") <= max_string", "len(")]
            return _tested(" + ".join(map(self.value, _pieces(tree))), tests, "slip()")
        sequence = self.value(first)
        if tree.name == "index":
            place = self._sum(tree.operands[1])
            from_end = isinstance(first, Term) and place.base == f"len({sequence})" and place.offset <= 0
            return f"{sequence}[{place.offset - 1 if from_end else _from_zero(place)}]"
        return f"{sequence}[{':'.join(self._bounds(tree))}]" if tree.name == "range" else f"len({sequence})"

    def string_test(self, tree: _Tree) -> list[Check]:
        """Python adds lists too, but adds nothing else to a string."""
        has_string = any(isinstance(piece, Term) and self._kinds(piece) == STR for piece in _pieces(tree))
        return [] if has_string else [class_check("str")]

    def trim(self, tree: _Tree) -> str:
        first, last = self._bounds(tree)
        return "" if bool(first) == bool(last) else f"del {self.value(tree.operands[0])}[{last}:{first}]"

    def _bounds(self, tree: _Tree) -> tuple[str, str]:
        """A slice that is too long is no error to Python."""
        size = f"len({self.value(tree.operands[0])})"
        first, last = map(self._sum, tree.operands[1:])
        start = _from_zero(first, may_wrap=first.high > self._integers.most)
        if last.base == size and -SMALL <= last.offset <= 0:
            stop = str(last.offset or "")
        else:
            least = [Check(" >= 0")] if last.low < 0 else []
            stop = _tested(last.plus(), [*least, Check(f" <= {size}")], "...")
        return "" if start == "0" else start, stop

    def _sum(self, tree: _Tree | Term) -> _Sum:
        """Wrapping can wait until the end of a run of `+`, `-` and `*`, and so can finding a float among the terms."""
        integers = self._integers
        if isinstance(tree, Term):
            term = self._leaves[tree.code]
            if term.value is not None:
                return _Sum("", term.value, term.value, term.value, True)
            return _Sum(term.code, 0, *integers.span(term), term.kinds == INT)
        if tree.kind != INT:
            measures = tree.name in ("last", "length")
            return _Sum(self.value(tree), 0, *((0, SMALL) if measures else (integers.least, integers.most)), measures)
        a, b = map(self._sum, tree.operands)
        low, high = integers.exact(tree.name, (a.low, a.high), (b.low, b.high))
        if tree.name == "*":  # Which would repeat a string.
            self.slips |= not (a.sure and b.sure)
            left, right = (_tested(x.plus(), x.checks(), "None") for x in (a, b))
            return _Sum(f"({left} * {right})", 0, low, high, True)
        sure, offset = a.sure and b.sure, a.offset + b.offset if tree.name == "+" else a.offset - b.offset
        if b.base and not a.base and tree.name == "-":
            return _Sum(f"({offset} - {b.base})", 0, low, high, sure)
        base = f"({a.base} {tree.name} {b.base})" if a.base and b.base else a.base or b.base
        return _Sum(base, offset, low, high, sure)

    def _float(self, tree: _Tree | Term) -> str:
        """A result that is too large stays infinite, or becomes no number at all."""
        if isinstance(tree, _Tree) and tree.kind == FLOAT:
            return f"({f' {tree.name} '.join(map(self._float, tree.operands))})"
        return _tested(self.value(tree), [] if self._kinds(tree) == FLOAT else [class_check("float")], "None")


def _from_zero(place: _Sum, may_wrap: bool = False) -> str:
    """A position as Python counts it. Python would count a negative one from the end."""
    if not place.base:
        return place.plus(-1) if 0 < place.offset <= SMALL else "slip()"
    is_name = place.base.isidentifier()
    shift = 1 - place.offset if is_name else 0
    tests = [Check(f" >= {shift}")] if place.low < 1 else []
    if may_wrap:
        tests.append(Check(f" < {SMALL + shift}"))
    if tests and is_name:
        return f"({place.plus(-1)} if {' and '.join(checked(place.base, tests)[0])} else ...)"
    return _tested(place.plus(-1), tests, "...")


def _tested(code: str, tests: list[Check], otherwise: str) -> str:
    """`code`, if it passes the tests."""
    if not tests:
        return code
    conditions, name = checked(code, tests)
    return f"({name} if {' and '.join(conditions)} else {otherwise})"


def slip() -> None:
    raise TypeError
