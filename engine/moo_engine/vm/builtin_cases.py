"""Short cuts for the most used built-ins. Whatever they do not cover goes to the function itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from moo_engine.vm.facts import (
    ANY,
    FLOAT,
    INT,
    LENGTH,
    LIST,
    OBJ,
    SMALL,
    STR,
    Case,
    Facts,
    Inline,
    Operator,
    Term,
    plain,
)

_MOST_JOINED = 8  # The length is checked only once the pieces are joined.


def _index(subject: Term, what: Term, case_matters: Term | None = None) -> Inline:
    if case_matters and case_matters.value != 0:
        return [] if case_matters.value else [case_matters.code], f"{subject}.find({what}) + 1"
    if what.value is not None and what.value.isascii() and what.value.lower() == what.value.upper():
        return [], f"{subject}.find({what}) + 1"
    known = [term.value is not None and term.value.isascii() and len(term.value) < 100 for term in (subject, what)]
    folded = [repr(t.value.lower()) if k else f"{t}.lower()" for t, k in zip((subject, what), known, strict=True)]
    conditions = [f"{term}.isascii()" for term, k in zip((subject, what), known, strict=True) if not k]
    return conditions, f"{folded[0]}.find({folded[1]}) + 1"


def _piece(term: Term) -> str:
    if not term.code.isidentifier():
        return repr(str(term.value)) if term.kinds != FLOAT else f'f"{{to_str({term})}}"'
    if not term.kinds & ~(STR | INT):
        return f'f"{{{term}}}"'
    if term.kinds == OBJ:
        return f'f"#{{{term}.number}}"'
    return f'f"{{{term} if type({term}) is str or type({term}) is int else to_str({term})}}"'


@cache
def _tostr(count: int) -> Operator | None:
    def inline(*terms: Term) -> Inline:
        return [f"len(x := {' '.join(map(_piece, terms))}) <= max_string"], "x"

    return Operator("", (Case((ANY,) * count, STR, inline),)) if 0 < count <= _MOST_JOINED else None


def _extreme(symbol: str, pick: Callable[[int, int], int]) -> Operator:
    def gives(one: Facts, other: Facts) -> Facts:
        return Facts(INT, pick(one.low, other.low), pick(one.high, other.high))

    return Operator("", (Case((INT, INT), gives, plain(f"{{1}} if {{1}} {symbol} {{0}} else {{0}}"), safe=True),))


def builtin_cases() -> dict[str, Any]:
    """By "name()": an operator for one number of arguments, or a function from that number to one or None."""
    searches = {count: Operator("", (Case((STR, STR, ANY)[:count], LENGTH, _index, safe=True),)) for count in (2, 3)}
    measure = [Case((kind,), LENGTH, plain("len({0})"), safe=True) for kind in (LIST, STR)]
    append = Case((LIST, ANY), LIST, plain("{0}.append({1})", "len({0}) < max_list"))
    return {
        "length()": Operator("", (*measure, Case((ANY & ~(LIST | STR),), LENGTH))),
        "typeof()": Operator("", (Case((ANY,), Facts(INT, 0, 20), plain("x", "(x := codes(type({0}))) is not None")),)),
        "valid()": Operator("", (Case((OBJ,), Facts(INT, 0, 1), plain("1 if {0} in objects else 0"), safe=True),)),
        "listappend()": Operator("", (Case((LIST, ANY), LIST),), (0,), (append,)),
        "caller_perms()": Operator("up[4]", (Case((), OBJ, plain("up[4]"), safe=True),)),
        "index()": searches.get,
        "tostr()": _tostr,
        "abs()": Operator("", (Case((INT,), INT, plain("{0} if {0} >= 0 else -{0}", f"{{0}} >= {-SMALL}")),)),
        "min()": _extreme("<", min),
        "max()": _extreme(">", max),
        "pass()": {}.get,  # No short cut: the emitter calls the overridden verb directly.
    }
