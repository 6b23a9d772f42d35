"""For each operator: the kinds that it takes and gives, and short cuts for the common ones.

`operators.py` defines what they mean. A dialect changes entries of this table to match its own.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from moo_engine.values.types import Err
from moo_engine.vm.builtin_cases import builtin_cases
from moo_engine.vm.facts import (
    ANY,
    ERR,
    FLOAT,
    INT,
    LENGTH,
    LIST,
    OBJ,
    SMALL,
    STR,
    TRUTH,
    Case,
    Facts,
    InBounds,
    Inline,
    Operator,
    Term,
    kind_test,
    plain,
)
from moo_engine.vm.searches import SHORTEST


def total(template: str, gives: Any, arity: int = 1, borrows: tuple[int, ...] = (0, 1)) -> Operator:
    """An operator that takes anything and cannot fail."""
    return Operator(template, (Case((ANY,) * arity, gives, plain(template), safe=True),), borrows)


def at_least(term: Term, least: int) -> list[str]:
    return [] if term.low >= least else [f"{term} >= {least}"]


def _search(value: Term, items: Term) -> Inline:
    return [], f"(position if len({items}) < {SHORTEST} else search)({value}, {items}) if {items} else 0"


def before(term: Term) -> str:
    return str(term.value - 1) if term.value is not None else f"{term} - 1"


class Integers:
    """Arithmetic at one width, on ranges and as Python."""

    def __init__(self, bits: int) -> None:
        self.least, self.most = -(1 << bits - 1), (1 << bits - 1) - 1
        self.quick = SMALL if bits <= 32 else self.most  # Results up to this take the short cut.

    def span(self, value: Facts | Term) -> tuple[int, int]:
        return max(value.low, self.least), min(value.high, self.most)

    def exact(self, symbol: str, left: Facts | Term, right: Facts | Term) -> tuple[int, int]:
        """The range of the result before it wraps."""
        (a, b), (c, d) = self.span(left), self.span(right)
        ends = {"+": (a + c, b + d), "-": (a - d, b - c), "*": (a * c, a * d, b * c, b * d)}[symbol]
        return min(ends), max(ends)

    def wrapping(self, symbol: str) -> Case:
        def gives(left: Facts, right: Facts) -> Facts:
            low, high = self.exact(symbol, left, right)
            return Facts(INT, low, high) if self.least <= low and high <= self.most else Facts(INT)

        def inline(left: Term, right: Term) -> Inline:
            low, high = self.exact(symbol, left, right)
            tests = [f" <= {self.quick}"] * (high > self.most) + [f" >= {-self.quick}"] * (low < self.least)
            code = f"{left} {symbol} {right}"
            return ([f"(x := {code}){tests[0]}", *[f"x{test}" for test in tests[1:]]], "x") if tests else ([], code)

        return Case((INT, INT), gives, inline, safe=True)

    def dividing(self, symbol: str) -> Case:
        def gives(left: Facts, right: Facts) -> Facts:
            (low, high), divisor = self.span(left), self.span(right)
            if symbol == "%":
                bound = max(map(abs, divisor)) - 1
                return Facts(INT, max(min(low, 0), -bound), min(max(high, 0), bound))
            return Facts(INT, min(low, 0), max(high, 0)) if divisor[0] >= 0 else Facts(INT)

        # Python rounds down where MOO rounds toward zero, which is the same while nothing is negative.
        return Case((INT, INT), gives, lambda a, b: (at_least(a, 0) + at_least(b, 1), f"{a} {symbol} {b}"))


def _floating(symbol: str, *conditions: str) -> Case:
    checked = plain("x", *conditions, f"(x := {{0}} {symbol} {{1}}) < 1e999", "x > -1e999")

    def inline(left: Term, right: Term) -> Inline:
        factors = [abs(term.value) for term in (left, right) if term.value is not None]
        shrinks = min(factors, default=2) <= 1 if symbol == "*" else symbol == "/" and abs(right.value or 0) >= 1
        nudges = symbol in "+-" and min(factors, default=1e300) < 1e200  # Too little to round up to infinity.
        return ([], f"{left} {symbol} {right}") if shrinks or nudges else checked(left, right)

    return Case((FLOAT, FLOAT), FLOAT, inline)


def _ordering(symbol: str, name: str) -> Operator:
    numbers = [Case((kind, kind), TRUTH, plain(f"{{0}} {symbol} {{1}}"), safe=True) for kind in (INT, FLOAT)]
    strings = Case((STR, STR), TRUTH, _ordered_strings(symbol), safe=True)
    others = [Case((kind, kind), TRUTH, safe=True) for kind in (OBJ, ERR)]
    return Operator(f"{name}({{0}}, {{1}})", (*numbers, strings, *others))


def _ordered_strings(symbol: str) -> Callable[[Term, Term], Inline]:
    return lambda left, right: ([], f"{_folded(left)} {symbol} {_folded(right)}")


def _folded(text: Term) -> str:
    return f"{text}.lower()" if text.value is None else repr(text.value.lower())


def equality(left: Term, right: Term) -> str:
    if left.value is not None or (right.value is None and right.kinds.bit_count() > left.kinds.bit_count()):
        left, right = right, left  # More is now known about the right.
    if not left.kinds & right.kinds:
        return "False"
    if not right.kinds & ~(OBJ | ERR) or not left.kinds & ~(OBJ | ERR):
        return f"{left} is {right}" if left.value is None or left.kinds & (OBJ | ERR) else f"{left} == {right}"
    if right.kinds in (INT, FLOAT):
        return " and ".join([f"{left} == {right}", *kind_test(left, right.kinds)])
    if right.value == [] or (
        type(right.value) is str and right.value.isascii() and right.value.lower() == right.value.upper()
    ):
        return f"{left} == {right}"
    if right.kinds == STR:
        return " and ".join([*kind_test(left, STR), f"{left}.lower() == {_folded(right)}"])
    if left.value is not None or right.value is not None:
        return f"equal({left}, {right})"
    return f"{left} is {right} or type({left}) is not Obj and equal({left}, {right})"


def _within(sequence: Term, index: Term) -> list[str]:
    return [sequence.code] if index.value == 1 else [*at_least(index, 1), InBounds(f"{index} <= len({sequence})")]


def _index(sequence: Term, index: Term) -> Inline:
    return _within(sequence, index), f"{sequence}[{before(index)}]"


def _range(sequence: Term, first: Term, last: Term) -> Inline:
    conditions = [*at_least(first, 1), *at_least(last, 0), f"{last} <= len({sequence})"]
    return conditions, f"{sequence}[{before(first)}:{last}]"


def _set_index(sequence: Term, index: Term, value: Term) -> Inline:
    return _within(sequence, index), f"{sequence}[{before(index)}] = {value}"


@cache
def _list(spliced: tuple[bool, ...]) -> Operator:
    operands = [f"{{{place}}}" for place in range(len(spliced))]
    display = "[" + ", ".join(["*" * star + operand for star, operand in zip(spliced, operands, strict=True)]) + "]"
    if not any(spliced):
        return total(display, LIST, len(spliced), ())
    if spliced == (True,):  # As in f(@args): the list itself will do.
        return Operator("splice({0})", (Case((LIST,), LIST, plain("{0}"), safe=True),), ())
    takes = tuple([LIST if star else ANY for star in spliced])
    size = " + ".join([f"len({operand})" for star, operand in zip(spliced, operands, strict=True) if star])
    fits = f"{size} + {spliced.count(False)} <= max_list".replace(" + 0 ", " ")
    grow = [f"{{0}}.{'extend' if star else 'append'}({o})" for star, o in zip(spliced[1:], operands[1:], strict=True)]
    return Operator(
        f"build_list({spliced}, [{', '.join(operands)}])",
        (Case(takes, LIST, plain(display, fits)),),
        tuple([place for place, star in enumerate(spliced) if star]),
        (Case(takes, LIST, plain("; ".join(grow), fits)),) if spliced[0] and grow else (),
    )


@cache
def _scatter(counts: tuple[int, int | None]) -> Operator:
    least, most = counts
    limits = [f"len({{0}}) == {least}"] if least == most else [f"len({{0}}) >= {least}"] * (least > 0)
    if most is not None and most != least:
        limits = [f"{least} <= " * (least > 0) + f"len({{0}}) <= {most}"]
    return Operator(f"scatter({{0}}, {least}, {most})", (Case((LIST,), LIST, plain("{0}", *limits)),), ())


@cache
def _has_type(detail: tuple[type, bool]) -> Operator:
    return total(f"type({{0}}) is {'' if detail[1] else 'not '}{detail[0].__name__}", TRUTH)


def _catches(error: Term, codes: Term) -> Inline:
    if type(codes.value) is list and len(codes.value) == 1 and type(codes.value[0]) is Err:
        return [], f"{error}.args[0] is {codes}[0]"
    return [], f"catches({error}, {codes})"


def _read(name: str) -> Operator:
    return Operator(f"unset({name!r})", (Case((ANY,), lambda same: same, plain("{0}", "{0} is not None")),), ())


def operator_cases(bits: int) -> dict[str, Operator | Callable[[Any], Operator]]:
    """Operators by name; a function makes one from an operation's detail. `name()` speeds up a built-in."""
    integers = Integers(bits)
    measure = tuple([Case((kind,), LENGTH, plain("len({0})"), safe=True) for kind in (LIST, STR)])
    concatenate = Case((STR, STR), STR, plain("{0} + {1}", "len({0}) + len({1}) <= max_string"))

    def binary(name: str, *cases: Case) -> Operator:
        return Operator(f"{name}({{0}}, {{1}})", cases)

    def walked(first: Facts, last: Facts) -> Facts:
        return Facts(INT, first.low, max(first.low, last.high))

    return {
        "+": binary("add", integers.wrapping("+"), concatenate, _floating("+")),
        "-": binary("subtract", integers.wrapping("-"), _floating("-")),
        "*": binary("multiply", integers.wrapping("*"), _floating("*")),
        "/": binary("divide", integers.dividing("//"), _floating("/", "{1}")),
        "%": binary("remainder", integers.dividing("%"), Case((FLOAT, FLOAT), FLOAT)),
        "^": binary("power", Case((INT, INT), INT), Case((FLOAT, INT | FLOAT), FLOAT)),
        "unary -": Operator(
            "negate({0})",
            (
                Case((INT,), INT, lambda a: (at_least(a, -SMALL), f"-{a}"), safe=True),
                Case((FLOAT,), FLOAT, plain("-{0}"), safe=True),
            ),
        ),
        "<": _ordering("<", "less"),
        "<=": _ordering("<=", "at_most"),
        ">": _ordering(">", "greater"),
        ">=": _ordering(">=", "at_least"),
        "==": Operator("", (Case((ANY, ANY), TRUTH, lambda a, b: ([], equality(a, b)), safe=True),)),
        "!=": Operator("", (Case((ANY, ANY), TRUTH, lambda a, b: ([], f"not ({equality(a, b)})"), safe=True),)),
        "in": Operator("member({0}, {1})", (Case((ANY, LIST), LENGTH, _search, safe=True),), (0,)),
        "!": total("not {0}", TRUTH),
        # A test as a MOO value. Without the `d` bit, a comparison may have given an error.
        "flag": Operator(
            "{0}", (Case((TRUTH,), Facts(INT, 0, 1), plain("1 if {0} else 0"), True), Case((ERR,), ERR, safe=True))
        ),
        "index": binary("index", Case((LIST, INT), ANY, _index), Case((STR, INT), STR, _index)),
        "part": binary("part", Case((LIST, INT), ANY, _index)),
        "range": Operator(
            "subrange({0}, {1}, {2})", (Case((STR, INT, INT), STR, _range), Case((LIST, INT, INT), LIST, _range))
        ),
        "last": Operator("last({0})", measure),
        "set index": Operator(
            "set_index({0}, {1}, {2})",
            (Case((LIST, INT, ANY), LIST), Case((STR, INT, STR), STR)),
            borrows=(0,),
            in_place=(Case((LIST, INT, ANY), LIST, _set_index),),
        ),
        "set range": Operator(
            "set_range({0}, {1}, {2}, {3})", tuple([Case((kind, INT, INT, kind), kind) for kind in (LIST, STR)])
        ),
        "list": _list,
        "splice": Operator("splice({0})", (Case((LIST,), LIST, plain("{0}"), safe=True),)),
        "property": Operator("read_property({0}, {1}, progr)", (Case((OBJ, STR), ANY),)),
        "set property": Operator(
            "write_property({0}, {1}, {2}, progr)", (Case((OBJ, STR, ANY), ANY),), borrows=(), has_effect=True
        ),
        "new fork": Operator("new_fork(progr, {0})", (Case((ANY,), INT),), has_effect=True),
        # A loop's position has the facts of its items.
        "walk": Operator("walk({0})", (Case((LIST,), ANY, plain("iter({0})"), safe=True),), borrows=()),
        "span": binary(
            "span",
            Case((INT, INT), walked, plain("iter(range({0}, {1} + 1))"), safe=True),
            Case((OBJ, OBJ), OBJ, safe=True),
        ),
        "scatter": _scatter,
        "align": cache(lambda shape: total(f"align({{0}}, {shape!r})", LIST)),
        "item": cache(lambda place: total(f"{{0}}[{place}]", ANY)),
        "rest": cache(lambda place: total(f"{{0}}[{place}:]", LIST)),
        "longer": cache(lambda count: total(f"len({{0}}) > {count}", TRUTH)),
        "is list": total("type({0}) is list", TRUTH),
        "read": _read,
        "move": total("{0}", lambda same: same, borrows=()),
        "catches": Operator("", (Case((ANY, ANY), TRUTH, _catches, safe=True),)),
        "caught": total("caught({0}, up)", LIST),
        "code": total("{0}.args[0]", ANY),
        "same": total("{0} == {1}", TRUTH, 2),
        "below": total("{0} < {1}", TRUTH, 2),
        "next": total("next({0}, None)", ANY),
        "is none": total("{0} is None", TRUTH),
        "lacks": Operator(
            "False", (Case((OBJ, STR), TRUTH, plain("{0} in missing({1}, ())")), Case((ANY, ANY), TRUTH))
        ),
        "has type": _has_type,
        **builtin_cases(),
    }
