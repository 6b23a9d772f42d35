"""Rewrites lowered code into an equal form that runs faster. Sites and saved temporaries stay as they are."""

from __future__ import annotations

from typing import Any

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Code, Const
from moo_engine.compiler.optimize.missing_members import with_absence_test
from moo_engine.compiler.traits import Traits
from moo_engine.values.types import TYPE_CODES

_TYPES = {code: kind for kind, code in TYPE_CODES.items()}
_MOST_COPIED = 8
_LAST_USES = frozenset(["list", "in", "==", "!=", "walk"])  # Nothing reads their temporaries after them.


def simplify(code: Code, traits: Traits, debug: bool, protected: frozenset[str]) -> Code:
    """`protected` has the built-ins that may be verbs."""

    def inner(part: Code) -> Code:  # Neither `partial` nor a generator: each recurses on the small C stack.
        return simplify(part, traits, debug, protected)

    result: Code = []  # Built backwards, so that a chain of tests folds into one nest.
    for instruction in reversed(_fold_lists(code)):
        kind = type(instruction)
        if kind is ir.Tick or kind is ir.Line:
            result.append(instruction)
        elif isinstance(instruction, ir.Op):
            rewrite = _REWRITES.get(instruction.name)
            if not (
                rewrite
                and (instruction.name == "!" or (traits.rewrites_tests and debug))
                and rewrite(instruction, result)
            ):
                result.append(instruction)
        elif isinstance(instruction, ir.CallOp):
            is_typeof = traits.tests_types and instruction.builtin == "typeof" and "typeof" not in protected
            if not (is_typeof and _fuse_type_test(instruction, result)):
                result.append(instruction)
        elif isinstance(instruction, ir.Branch):
            arms = _absorb_test(instruction, result) or _absorb_exit(instruction, result)
            then, otherwise = inner(instruction.then), inner(instruction.otherwise)
            result.append(ir.Branch(instruction.test, *_extended(then, otherwise, arms), instruction.last_use))
        elif isinstance(instruction, ir.Loop):
            body = inner(instruction.body)
            result.append(ir.Loop(instruction.again, instruction.done, body, instruction.walk, instruction.item))
        elif isinstance(instruction, ir.Block):
            result.append(ir.Block(instruction.done, inner(instruction.body)))
        elif isinstance(instruction, ir.Try):
            body, handler = inner(instruction.body), inner(instruction.handler)
            attempt = ir.Try(body, instruction.error, handler, instruction.postpones)
            may_skip_error = traits.foresees_absence and debug and not attempt.postpones
            result += reversed(with_absence_test(attempt, protected) if may_skip_error else [attempt])
        else:
            result.append(instruction)
    return result[::-1]


def _fold_lists(code: Code) -> Code:
    """Make each list of constants a constant, and give it straight to an operation that can make use of that."""
    folded: list[ir.Instruction | None] = []
    made: dict[ir.Operand, tuple[int, Const]] = {}  # By temporary: where it was set, and to what.
    for each in code:
        if type(each) is not ir.Op:
            if made and type(each) is not ir.Tick:
                made = {}
        elif made or each.name == "list":
            given = {operand: made.pop(operand) for operand in each.operands if operand in made}
            if given and (each.name in _LAST_USES or each.name == "set range"):
                operands = tuple([given[operand][1] if operand in given else operand for operand in each.operands])
                each = ir.Op(each.result, each.name, operands, each.place, each.detail)
                for place, _ in given.values() if each.name in _LAST_USES else ():
                    folded[place] = None
            made.pop(each.result or "", None)
            values = [operand.value for operand in each.operands if type(operand) is Const]
            if each.name == "list" and len(values) == len(each.operands) and not any(each.detail):
                each = ir.Op(each.result, "move", (constant := Const(values),), each.place)
                if isinstance(each.result, ir.Temporary):
                    made[each.result] = len(folded), constant
        folded.append(each)
    return [each for each in folded if each]


def _branch_on(result: str | None, following: Code) -> tuple[int, ir.Branch] | None:
    place = _next_place(following)
    branch = following[place] if place >= 0 else None
    return (place, branch) if isinstance(branch, ir.Branch) and branch.test == result else None


def _swap_arms(negation: ir.Op, following: Code) -> bool:
    """`if (!x)` tests x itself."""
    if not (found := _branch_on(negation.result, following)) or not found[1].last_use:
        return False
    (place, branch), (test,) = found, negation.operands
    following[place] = ir.Branch(test, branch.otherwise, branch.then, isinstance(test, ir.Temporary))
    return True


def _flag_in_arms(flag: ir.Op, following: Code) -> bool:
    """In `a < b || c`, test the comparison itself, and let each arm make its 1 or 0."""
    if not (found := _branch_on(flag.result, following)) or not isinstance(flag.result, ir.Temporary):
        return False
    place, branch = found
    one, zero = ([ir.Op(flag.result, "move", (Const(value),), flag.place)] for value in (1, 0))
    following[place] = ir.Branch(flag.operands[0], one + branch.then, zero + branch.otherwise, True)
    return True


def _scatter_by_size(check: ir.Op, following: Code) -> bool:
    """`{a, ?b} = l` as a plain scatter when all the optional targets are given, and another when none is."""
    (least, most), (whole,) = check.detail, check.operands
    if most is None or most == least or len(following) < (count := least + 2 * (most - least)):
        return False
    steps = following[-count:][::-1]
    required, choices = steps[:least], [each for each in steps[least + 1 :: 2] if isinstance(each, ir.Branch)]
    names = [getattr(each, "name", None) for each in (*required, *steps[least::2])]
    if names != ["item"] * least + ["longer"] * (most - least) or any(len(each.then) != 1 for each in choices):
        return False
    defaults = [step for choice in choices for step in choice.otherwise]
    if len(choices) != most - least or any(type(step) not in (ir.Op, ir.Tick) for step in defaults):
        return False

    def if_size(size: int, then: Code, otherwise: Code) -> Code:
        exact = ir.Op(None, "scatter", (whole,), check.place, (size, size))
        test = ir.Op("fits", "same", ("size", Const(size)), check.place)
        return [test, ir.Branch("fits", [exact, *then] if size else then, otherwise, True)]

    full = if_size(most, required + [choice.then[0] for choice in choices], [check, *steps])
    following[-count:] = if_size(least, required + defaults, full)[::-1]
    following.append(ir.Op("size", "size", (whole,), check.place))
    return True


def _is_word_test(test: ir.Instruction, variable: ir.Operand) -> bool:
    match test:
        case ir.Op(name="==", operands=(str(name), Const(value=str(word)))):
            return name == variable and isinstance(name, ir.Local) and len(word) > 1
    return False


def _fold_once(test: ir.Op, following: Code) -> bool:
    """Put x in lower case just once for `if (x == "get") ... elseif (x == "put")`."""
    variable, found = test.operands[0], _branch_on(test.result, following)
    if not (found and _is_word_test(test, variable)):
        return False

    def on_folded(test: Any) -> ir.Op:
        return ir.Op(test.result, "same", ("folded", Const(test.operands[1].value.lower())), test.place)

    rest = found[1].otherwise
    if (place := ir.first_work(rest)) is None:
        return False
    match rest[place]:
        case ir.Op(name="fold", operands=(name,)) if name == variable:
            del rest[place]
        case second if _is_word_test(second, variable):
            rest[place] = on_folded(second)
        case _:
            return False
    following += [on_folded(test), ir.Op("folded", "fold", (variable,), test.place)]
    return True


_REWRITES = {"!": _swap_arms, "==": _fold_once, "flag": _flag_in_arms, "scatter": _scatter_by_size}

Tails = tuple[Code, Code, int | None]  # What follows each arm, and which arm, if any, it replaces.


def _extended(then: Code, otherwise: Code, tails: Tails | None) -> tuple[Code, Code]:
    if tails is None:
        return then, otherwise
    return (then if tails[2] != 0 else []) + tails[0], (otherwise if tails[2] != 1 else []) + tails[1]


def _next_place(following: Code) -> int:
    """Where the first instruction other than a tick is, in code that is backwards; -1 if there is none."""
    place = len(following) - 1
    while place >= 0 and type(following[place]) is ir.Tick:
        place -= 1
    return place


def _take(following: Code, place: int) -> Code:
    taken = following[place:][::-1]
    del following[place:]
    return taken


def _absorb_test(branch: ir.Branch, following: Code) -> Tails | None:
    """`if (a && b)` as one test inside another: the arm that has decided the matter skips the second test."""
    place = _next_place(following)
    second = following[place] if place >= 0 else None
    if not (isinstance(second, ir.Branch) and second.last_use):
        return None
    for side, arm in enumerate((branch.then, branch.otherwise)):
        move = arm[0] if len(arm) == 1 else None
        if isinstance(move, ir.Op) and move.name == "move" and move.result == second.test:
            if not isinstance(value := move.operands[0], Const):
                continue
            chosen = second.then if value.value else second.otherwise
            if len(chosen) <= _MOST_COPIED and not any(map(ir.bodies, chosen)):
                rest = _take(following, place)
                decided = [*rest[:-1], *chosen]
                return (decided, rest, 0) if side == 0 else (rest, decided, 1)
    return None


def _absorb_exit(branch: ir.Branch, following: Code) -> Tails | None:
    """Return from each arm, so that it pays its ticks once."""
    place = _next_place(following)
    if place < 0 or type(following[place]) is not ir.Leave:
        return None
    rest = _take(following, place)
    return rest, rest, None


def _fuse_type_test(call: ir.CallOp, following: Code) -> bool:
    """`typeof(x) == LIST` as one test of x."""
    place = _next_place(following)
    test = following[place] if place >= 0 else None
    if call.packed or len(call.operands) != 1 or not isinstance(call.result, ir.Temporary):
        return False
    if not (isinstance(test, ir.Op) and test.name in ("==", "!=") and test.operands[0] == call.result):
        return False
    code = test.operands[1]
    if not (isinstance(code, Const) and type(code.value) is int and code.value in _TYPES):
        return False
    following[place] = ir.Op(
        test.result, "has type", call.operands, test.place, (_TYPES[code.value], test.name == "==")
    )
    return True
