"""For each operator: the kinds that it takes and gives, and short cuts for the common ones.

`operators.py` defines what they mean. A dialect changes entries of this table to match its own.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from moo_engine.compiler.facts import (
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
    plain,
)
from moo_engine.compiler.integers import Integers, at_least, before
from moo_engine.compiler.optimize.builtin_cases import MEASURES, builtin_cases
from moo_engine.compiler.optimize.comparisons import equality, membership, ordering
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.values.types import Err

_LIMITS = {STR: "max_string", LIST: "max_list"}
_READY = 256


def total(template: str, gives: Any, arity: int = 1, borrows: tuple[int, ...] = (0, 1)) -> Operator:
    """An operator that takes anything and cannot fail."""
    return Operator(template, (Case((ANY,) * arity, gives, plain(template), safe=True),), borrows)


def _floating(symbol: str, *conditions: str) -> Case:
    checked = plain("x", *conditions, f"(x := {{0}} {symbol} {{1}}) < 1e999", "x > -1e999")

    def inline(left: Term, right: Term) -> Inline:
        factors = [abs(term.value) for term in (left, right) if term.value is not None]
        shrinks = min(factors, default=2) <= 1 if symbol == "*" else symbol == "/" and abs(right.value or 0) >= 1
        nudges = symbol in "+-" and min(factors, default=1e300) < 1e200  # Too little to round up to infinity.
        return ([], f"{left} {symbol} {right}") if shrinks or nudges else checked(left, right)

    return Case((FLOAT, FLOAT), FLOAT, inline)


def _float_power(base: Term, exponent: Term) -> Inline | None:
    return ([f"-1e99 < {base} < 1e99"], f"{base} ** {exponent}") if exponent.value in (2, 3) else None


def _within(sequence: Term, index: Term) -> list[str]:
    return [sequence.code] if index.value == 1 else [*at_least(index, 1), InBounds(f"{index} <= len({sequence})")]


def _index(sequence: Term, index: Term) -> Inline:
    return _within(sequence, index), f"{sequence}[{before(index)}]"


def _range(sequence: Term, first: Term, last: Term) -> Inline:
    conditions = [*at_least(first, 1), *at_least(last, 0), f"{last} <= len({sequence})"]
    return conditions, f"{sequence}[{before(first)}:{last}]"


def _set_index(sequence: Term, index: Term, value: Term) -> Inline:
    return _within(sequence, index), f"{sequence}[{before(index)}] = {value}"


def _set_index_of_copy(items: Term, index: Term, value: Term) -> Inline:
    # A dialect may want to hear of a list that is put inside itself, which doubles its size.
    is_other = [f"{value} is not {items}"] if value.kinds & LIST else []
    return [*_within(items, index), *is_other], f"x = {items}.copy(); x[{before(index)}] = {value}"


def _set_range(limit: str, sequence: Term, first: Term, last: Term, value: Term) -> Inline:
    """With the range in order, the result is no longer than the two together."""
    conditions = at_least(last, 0) if first.value == 1 else [*at_least(first, 1), f"{first} - 1 <= {last}"]
    pieces = []
    if first.value != 1:
        conditions.append(f"{first} <= len({sequence})")
        pieces.append(f"{sequence}[:{before(first)}]")
    if value.value not in ("", []):
        pieces.append(value.code)
        conditions.append(f"len({sequence}) + len({value}) <= {limit}")
    return conditions, " + ".join([*pieces, f"{sequence}[{last}:]"])


def _set_character(text: Term, index: Term, value: Term) -> Inline:
    conditions = [*at_least(index, 1), f"{index} <= len({text})", f"len({value}) == 1"]
    return conditions, f"{text}[:{before(index)}] + {value} + {text}[{index}:]"


def _span(first: Term, last: Term) -> Inline:
    """On CPython, making a range costs several rounds of a loop, so the short ones are kept ready."""
    if first.value is not None and last.value is not None and not IS_PYPY:
        return [], f"iter({first.constant(range(first.value, last.value + 1))})"
    made = f"range({first}, {last} + 1)"
    if first.value not in (0, 1, 2) or IS_PYPY:
        return [], f"iter({made})"
    is_short = " and ".join([f"{last} < {_READY}", *at_least(last, 0)])
    return [], f"iter(ranges{first.value}[{last}] if {is_short} else {made})"


@cache
def ready_ranges(first: int) -> tuple[range, ...]:
    return tuple([range(first, last + 1) for last in range(_READY)])


@cache
def _list(spliced: tuple[bool, ...]) -> Operator:
    operands = [f"{{{place}}}" for place in range(len(spliced))]
    display = (
        "["
        + ", ".join([("*" if star else "") + operand for star, operand in zip(spliced, operands, strict=True)])
        + "]"
    )
    if not any(spliced):
        return total(display, LIST, len(spliced), ())
    if spliced == (True,):  # As in f(@args): the list itself will do.
        return Operator("splice({0})", (Case((LIST,), LIST, plain("{0}"), safe=True),), ())
    takes = tuple([LIST if star else ANY for star in spliced])
    size = " + ".join([f"len({operand})" for star, operand in zip(spliced, operands, strict=True) if star])
    singles = spliced.count(False)
    fits = f"{size} {'<' if singles == 1 else f'+ {singles} <=' if singles else '<='} max_list"
    grow = [f"{{0}}.{'extend' if star else 'append'}({o})" for star, o in zip(spliced[1:], operands[1:], strict=True)]
    return Operator(
        f"build_list({spliced}, [{', '.join(operands)}])",
        (Case(takes, LIST, plain(display, fits)),),
        tuple([place for place, star in enumerate(spliced) if star]),
        (Case(takes, LIST, plain("; ".join(grow), fits)),) if spliced[0] and grow else (),
        grows=True,
    )


@cache
def _scatter(counts: tuple[int, int | None]) -> Operator:
    least, most = counts
    limits = [f"len({{0}}) == {least}"] if least == most else ([f"len({{0}}) >= {least}"] if least > 0 else [])
    if most is not None and most != least:
        limits = [(f"{least} <= " if least > 0 else "") + f"len({{0}}) <= {most}"]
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
    concatenate = Case((STR, STR), STR, plain("{0} + {1}", "len({0}) + len({1}) <= max_string"))

    def binary(name: str, *cases: Case) -> Operator:
        return Operator(f"{name}({{0}}, {{1}})", cases)

    def small_power(base: Term, exponent: Term) -> Inline | None:
        times: Any = integers.wrapping("*").inline
        if exponent.value == 2:
            return times(base, base)  # type: ignore[no-any-return]
        limits = [*at_least(exponent, 0), *([f"{exponent} < 31"] if exponent.high >= 31 else [])]
        return (limits, f"1 << {exponent}") if base.value == 2 else None

    def walked(first: Facts, last: Facts) -> Facts:
        return Facts(INT, first.low, max(first.low, last.high))

    return {
        "+": binary("add", integers.wrapping("+"), concatenate, _floating("+")),
        "-": binary("subtract", integers.wrapping("-"), _floating("-")),
        "*": binary("multiply", integers.wrapping("*"), _floating("*")),
        "/": binary("divide", integers.dividing("//"), _floating("/", "{1}")),
        "%": binary("remainder", integers.dividing("%"), Case((FLOAT, FLOAT), FLOAT)),
        "^": binary("power", Case((INT, INT), INT, small_power), Case((FLOAT, INT | FLOAT), FLOAT, _float_power)),
        "unary -": Operator(
            "negate({0})",
            (
                Case((INT,), INT, lambda a: (at_least(a, -SMALL), f"-{a}"), safe=True),
                Case((FLOAT,), FLOAT, plain("-{0}"), safe=True),
            ),
        ),
        "<": ordering("<", "less"),
        "<=": ordering("<=", "at_most"),
        ">": ordering(">", "greater"),
        ">=": ordering(">=", "at_least"),
        "==": Operator("", (Case((ANY, ANY), TRUTH, lambda a, b: ([], equality(a, b)), safe=True),)),
        "!=": Operator("", (Case((ANY, ANY), TRUTH, lambda a, b: ([], f"not ({equality(a, b)})"), safe=True),)),
        "in": Operator("member({0}, {1})", (Case((ANY, LIST), LENGTH, membership, safe=True),), (0,), searches=1),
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
        "last": Operator("last({0})", MEASURES),
        "set index": Operator(
            "set_index({0}, {1}, {2})",
            (Case((LIST, INT, ANY), LIST), Case((STR, INT, STR), STR, _set_character)),
            borrows=(0,),
            in_place=(Case((LIST, INT, ANY), LIST, _set_index),),
            on_copy=(Case((LIST, INT, ANY), LIST, _set_index_of_copy),),
        ),
        "set range": Operator(
            "set_range({0}, {1}, {2}, {3})",
            tuple([Case((kind, INT, INT, kind), kind, partial(_set_range, most)) for kind, most in _LIMITS.items()]),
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
            Case((INT, INT), walked, _span, safe=True),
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
        # A name below "A" might be a verb's number.
        "lacks verb": Operator(
            "False",
            (
                Case((OBJ, STR), TRUTH, plain("x.get({1}, 0) is None and {1} >= 'A'", "(x := defined({0}))")),
                Case((ANY, ANY), TRUTH),
            ),
        ),
        "has type": _has_type,
        "size": Operator("-1", (Case((LIST,), LENGTH, plain("len({0})"), safe=True), Case((ANY,), INT, safe=True))),
        "fold": Operator("''", (Case((STR,), STR, plain("{0}.lower()"), safe=True), Case((ANY,), STR, safe=True))),
        **builtin_cases(),
    }
