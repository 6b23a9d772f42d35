"""Finds the operator that carries out an instruction, under one world's dialect and options."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from moo_engine.compiler import ir
from moo_engine.compiler.builtin import Builtin
from moo_engine.compiler.facts import ANY, INT, KINDS, LIST, OTHER, Case, Facts, Operator, plain
from moo_engine.compiler.optimize.builtin_cases import checked_call
from moo_engine.compiler.options import Options
from moo_engine.compiler.target import Target


def select(instruction: ir.Op | ir.CallOp, dialect: Target, options: Options) -> Operator | None:
    """None for a call of a verb, which `pass` and a protected built-in are too."""
    if isinstance(instruction, ir.Op):
        found = dialect.cases[instruction.name]
        operator: Operator = found if type(found) is Operator else found(instruction.detail)
        return operator
    if (
        instruction.builtin is None
        or instruction.builtin == ir.ONWARD
        or instruction.builtin in options.protected_functions
    ):
        return None
    name, count = instruction.builtin, len(instruction.operands)
    short_cuts = dialect.cases.get(f"{name}()")
    if name == "pass" and dialect.traits.pass_is_call:
        return None
    return _for_builtin(
        dialect.builtins[name], short_cuts(count) if callable(short_cuts) else short_cuts, count, instruction.packed
    )


def _kinds(types: tuple[type, ...]) -> int:
    return sum({KINDS.get(kind, OTHER) for kind in types}) or ANY


@cache
def _for_builtin(builtin: Builtin, short_cuts: Operator | None, count: int, packed: bool) -> Operator:
    """A built-in's signature as an operator: when the types are right, call the function itself."""
    if short_cuts and (packed or len(short_cuts.cases[0].takes) != count):
        short_cuts = None
    if short_cuts and short_cuts.call:
        return short_cuts
    signature = builtin.signature
    operands = [f"{{{place}}}" for place in range(count)]
    checked = f"check_{builtin.name}(task, arguments({{0}}))" if packed else checked_call(builtin.name, count)
    gives = Facts(INT, 0, 0) if signature.returns is None else Facts(_kinds(signature.returns))
    has_effect = builtin.wizard or (signature.takes_task and not builtin.pure)
    borrows = () if has_effect or gives.kinds & ~sum(KINDS[kind] for kind in (int, float, str)) else (0, 1, 2, 3)
    if packed:
        spread = f"bf_{builtin.name}({'task, ' if signature.takes_task else ''}*{{0}})"
        if builtin.wizard or signature.parameters or not signature.rest or signature.returns is None:
            spread = f"check_{builtin.name}(task, {{0}})"
        return Operator(checked, (Case((LIST,), gives, plain(spread)),), borrows, (), has_effect, builtin.frame)
    if builtin.wizard or not builtin.accepts(count):
        return Operator(checked, (Case((ANY,) * count, gives),), borrows, (), has_effect, builtin.frame)
    takes = [_kinds(parameter.types) for parameter in signature.parameters[:count]]
    direct = f"bf_{builtin.name}({', '.join(['task', *operands] if signature.takes_task else operands)})"
    if short_cuts:
        gives = _widest(short_cuts, gives)
    # A dialect's operators give its classes to compiled code by name.
    own = [f"type({{{i}}}) is {signature.parameters[i].types[0].__name__}" for i, k in enumerate(takes) if k == OTHER]
    general = Case(
        (*takes, *[ANY] * (count - len(takes))),
        gives,
        plain(direct + (" or 0" if signature.returns is None else ""), *own),
    )
    quick = tuple([case for case in short_cuts.cases if case.inline]) if short_cuts else ()
    if short_cuts:
        cases, lent = (*quick, general), borrows or short_cuts.borrows
        return replace(short_cuts, call=checked, cases=cases, borrows=lent, has_effect=has_effect, outcomes={})
    return Operator(checked, (general,), borrows, (), has_effect, builtin.frame)


def _widest(short_cuts: Operator, declared: Facts) -> Facts:
    """What the built-in gives in all its cases: the last short cut's facts, if they only narrow those declared."""
    gives = short_cuts.cases[-1].gives
    return gives if isinstance(gives, Facts) else declared
