"""Rewrites of lowered code: entering it half way, and making it shallow enough for Python."""

from __future__ import annotations

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Code, Const, Position

# CPython allows 20 nested loops and `try`s and 100 indents; generated code adds a few of its own.
_MOST_BLOCKS, _MOST_INDENTS = 13, 80
_NOWHERE = Position(0, None)
_PART = 50  # Instructions, or about ten lines.
_WAITING = (None, "suspend", "read", "sleep")  # Calls that may stop their task. None is that of a verb.


def remainder(code: Code, site: int) -> tuple[Code, bool] | None:
    """What is left to run from `site` on, and whether that is in a forked task; None if it is not in `code`."""
    for place, instruction in enumerate(code):
        if type(instruction) is ir.Op or type(instruction) is ir.Tick:
            continue
        if isinstance(instruction, ir.Spawn):
            inner = (instruction.body, True) if instruction.site == site else remainder(instruction.body, site)
            if inner:
                return inner[0], True
        elif isinstance(instruction, ir.CallOp) and instruction.site == site:
            return [ir.Receive(instruction), *code[place + 1 :]], False
        for body in ir.bodies(instruction):
            if inner := remainder(body, site):
                rest, forked = inner
                return inner if forked else ([*_around(instruction, body, rest), *code[place + 1 :]], False)
    return None


def first_part(code: Code) -> Code:
    """The start of a long remainder, which then goes onward as if one of its calls had suspended.

    Otherwise code with n suspensions in a row would be compiled n times over.
    """
    for place in range(_PART, len(code) - _PART):
        if isinstance(call := code[place], ir.CallOp) and call.builtin in _WAITING:
            result = call.result or Const(0)
            return [*code[: place + 1], ir.CallOp(None, ir.ONWARD, (result,), False, call.place, call.site, call.live)]
    return code


def _around(instruction: ir.Instruction, body: Code, rest: Code) -> Code:
    """`instruction`, entered at the `rest` of one of its bodies."""
    match instruction:
        case ir.Loop():
            return [ir.Block(instruction.done, [ir.Block(instruction.again, rest), instruction])]
        case ir.Block():
            return [ir.Block(instruction.done, rest)]
        case ir.Try() if body is instruction.body:
            return [ir.Try(rest, instruction.error, instruction.handler, instruction.postpones)]
    return rest


def is_too_deep(code: Code) -> bool:
    pending = [(code, 0, 0)]
    while pending:
        body, blocks, indents = pending.pop()
        if blocks > _MOST_BLOCKS or indents > _MOST_INDENTS:
            return True
        for instruction in body:
            for inner in () if type(instruction) in ir.STRAIGHT else ir.bodies(instruction):
                pending.append((inner, blocks + (type(instruction) is not ir.Branch), indents + 1))
    return False


def flatten(code: Code) -> Code:
    """The same code as one loop that picks the next straight run by number. Slower, but of any depth."""
    flattener = _Flattener()
    flattener.add(code)
    return [_op("run", "move", Const(0)), ir.Loop(_AGAIN, _AGAIN - 1, flattener.dispatch(0, len(flattener.runs)))]


_AGAIN = -2


def _op(result: str, name: str, *operands: ir.Operand) -> ir.Op:
    return ir.Op(result, name, operands, _NOWHERE)


def _go(run: int) -> Code:
    return [_op("run", "move", Const(run)), ir.Jump(_AGAIN)]


class _Flattener:
    def __init__(self) -> None:
        self.runs: list[Code] = []
        self._targets: dict[int, int] = {}
        self._handler: tuple[str, int] | None = None
        self._current: Code = []
        self._enter(self._new())

    def _new(self) -> int:
        self.runs.append([])
        return len(self.runs) - 1

    def _enter(self, run: int) -> None:
        self._current = self.runs[run]
        if self._handler:
            self._current = []
            self.runs[run].append(ir.Try(self._current, self._handler[0], _go(self._handler[1])))

    def _add_run(self, run: int, code: Code, following: int, targets: dict[int, int] | None = None) -> None:
        outer, self._targets = self._targets, self._targets | (targets or {})
        self._enter(run)
        self.add(code)
        self._current += _go(following)
        self._targets = outer

    def add(self, code: Code) -> None:
        for instruction in code:
            if isinstance(instruction, ir.Jump):
                self._current += _go(self._targets[instruction.target])
            elif not ir.bodies(instruction):
                self._current.append(instruction)
            else:
                after = self._new()
                self._add_nested(instruction, self._new(), after)
                self._enter(after)

    def _add_nested(self, instruction: ir.Instruction, first: int, after: int) -> None:
        if isinstance(instruction, ir.Branch):
            second = self._new()
            self._current.append(ir.Branch(instruction.test, _go(first), _go(second), instruction.last_use))
            self._add_run(first, instruction.then, after)
            self._add_run(second, instruction.otherwise, after)
            return
        self._current += _go(first)
        if isinstance(instruction, ir.Block):
            self._add_run(first, instruction.body, after, {instruction.done: after})
        elif isinstance(instruction, ir.Loop):
            body = instruction.body
            if instruction.walk:
                ended = ir.Branch("ended", [ir.Jump(instruction.done)], [], True)
                fetch = [_op("item", "next", instruction.walk), _op("ended", "is none", "item"), ended]
                body = [*fetch, _op(instruction.item, "move", "item"), *body]
            self._add_run(first, body, first, {instruction.again: first, instruction.done: after})
        elif isinstance(instruction, ir.Try):
            outer, self._handler = self._handler, (instruction.error, handler := self._new())
            self._add_run(first, instruction.body, after)
            self._handler = outer
            self._add_run(handler, instruction.handler, after)

    def dispatch(self, low: int, high: int) -> Code:
        if high - low == 1:
            return self.runs[low]
        middle = (low + high) // 2
        halves = ir.Branch("early", self.dispatch(low, middle), self.dispatch(middle, high), True)
        return [_op("early", "below", "run", Const(middle)), halves]
