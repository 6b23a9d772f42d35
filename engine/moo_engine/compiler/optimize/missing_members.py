"""When a property or verb that is known to be missing would be caught at once, goes straight to the handler.

Cores ask whether an object has one by trying it, and an error costs as much as a dozen verb calls.
"""

from __future__ import annotations

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Code, Const
from moo_engine.values.errors import E_PROPNF, E_VERBNF
from moo_engine.values.types import Err

_LONGEST_HANDLER = 8  # It is copied.
_ABOUT_VERBS = frozenset(["verb_info", "verb_args", "verb_code"])


def with_absence_test(attempt: ir.Try, protected: frozenset[str]) -> Code:
    place = ir.first_work(attempt.body)
    match first := attempt.body[place] if place is not None else None:
        case ir.Op(name="property"):
            test, error = "lacks", E_PROPNF
        case ir.CallOp(builtin=str(name), operands=(_, _), packed=False) if name in _ABOUT_VERBS - protected:
            test, error = "lacks verb", E_VERBNF
        case _:
            return [attempt]
    handler = _handler_of(error, attempt.handler)
    if handler is None or len(handler) > _LONGEST_HANDLER:
        return [attempt]
    copied = attempt.body[:place]
    for each in handler:
        if isinstance(each, ir.Op) and each.name == "code":
            each = ir.Op(each.result, "move", (Const(error),), each.place)
        if isinstance(each, ir.Reraise) or ir.bodies(each) or (isinstance(each, ir.Op) and each.name == "caught"):
            return [attempt]
        copied.append(each)
    return [ir.Op("absent", test, first.operands, first.place), ir.Branch("absent", copied, [attempt], True)]


def _handler_of(error: Err, handler: Code) -> Code | None:
    """The part of a handler that `error` reaches, if that is known now."""
    match handler:
        case [ir.Op(name="catches", operands=(_, Const(value=list(codes)))), ir.Branch(then=then)]:
            return then if error in codes else None
    return handler
