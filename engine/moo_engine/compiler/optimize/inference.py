"""Works out what is known about the operands of each instruction, so that tests of them can be left out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce

from moo_engine.compiler import ir
from moo_engine.compiler.facts import ANY, ERR, HUGE, INT, KINDS, OTHER, SMALL, UNKNOWN, Facts, Operator, facts_of
from moo_engine.compiler.ir import Code, Local
from moo_engine.values.types import Value

State = dict[str, Facts]  # What is absent is unknown. None in place of a state means "never reached".

_ROUNDS_BEFORE_WIDENING = 2
_MOST_FACTS = 150  # States are copied at each branch, so a long program forgets its oldest variables.
_MOST_CACHED = 2000
_TELLING = frozenset(["index", "part", "walk", "property"])  # See `_learn`.
_ORDERINGS = ("<", "<=", ">", ">=")


class Inference:
    def __init__(
        self, select: Callable[[ir.Op | ir.CallOp], Operator | None], debug: bool, properties: Mapping[str, Facts]
    ) -> None:
        self.operands: dict[ir.Instruction, tuple[Facts, ...]] = {}
        self._select, self._debug, self._properties = select, debug, properties
        self._heads: dict[ir.Loop, tuple[State, int]] = {}
        self._arrivals: dict[int, State | None] = {}
        self._compared: list[tuple[ir.Operand, Facts]] = []  # The operands of the latest test.

    def run(self, code: Code, state: State | None) -> State | None:
        """Follow `code` from `state`, which it changes, and return the state at its end."""
        previous: ir.Instruction | None = None
        for instruction in code:
            if state is None:
                break
            if type(instruction) is ir.Tick or type(instruction) is ir.Line:
                continue
            match instruction:
                case ir.Op() | ir.CallOp():
                    self._operation(instruction, state)
                    if self._debug and (operator := self._select(instruction)) and operator.raises:
                        return None
                case ir.Branch():
                    state = self._branch(instruction, previous, state)
                case ir.Loop():
                    state = self._loop(instruction, state)
                case ir.Block():
                    outer = self._open(instruction.done)
                    state = _join(self.run(instruction.body, state), self._close(instruction.done, outer))
                case ir.Jump():
                    self._arrivals[instruction.target] = _join(self._arrivals[instruction.target], state)
                    return None
                case ir.Try():
                    written = {ir.written(inner) for inner in ir.instructions(instruction.body)} | {instruction.error}
                    failed = {name: facts for name, facts in state.items() if name not in written}
                    state = _join(self.run(instruction.body, state), self.run(instruction.handler, failed))
                case ir.Leave() | ir.Reraise():
                    return None
            previous = instruction
        return state

    def _operation(self, instruction: ir.Op | ir.CallOp, state: State) -> None:
        operands = instruction.operands
        facts = tuple([state.get(o, UNKNOWN) if isinstance(o, str) else facts_of(o.value) for o in operands])
        earlier = self.operands.setdefault(instruction, facts)
        if earlier != facts:
            self.operands[instruction] = tuple(map(Facts.join, earlier, facts))
        result = UNKNOWN
        if (operator := self._select(instruction)) is not None:
            result, narrowed, safe = outcome(operator, facts)
            if self._debug:
                for operand, before, kinds in zip(operands, facts, narrowed, strict=True):
                    if kinds != before.kinds and isinstance(operand, str):
                        state[operand] = Facts(kinds, before.low, before.high)
                if isinstance(instruction, ir.Op) and instruction.name in _TELLING:
                    result = self._learn(instruction, narrowed, state) or result
            elif not safe:
                result = result.join(Facts(ERR))
        if isinstance(instruction, ir.Op) and instruction.name in _ORDERINGS:
            self._compared = [
                (o, state.get(o, had) if isinstance(o, str) else had) for o, had in zip(operands, facts, strict=True)
            ]
        if instruction.result is not None:
            state.pop(instruction.result, None)
            if result.kinds != ANY:
                state[instruction.result] = result
                if len(state) > _MOST_FACTS:
                    del state[next(iter(state))]

    def _learn(self, op: ir.Op, kinds: list[int], state: State) -> Facts | None:
        """Note what else an operation's success shows, and return any closer facts of its result."""
        match op:
            case ir.Op(name="index" | "part", operands=(_, str(place))) if not kinds[0] & OTHER and kinds[1] == INT:
                _, low, high = state.get(place, UNKNOWN)
                if low <= SMALL and high >= 1:
                    state[place] = Facts(INT, max(low, 1), min(high, SMALL))
            case ir.Op(name="walk", operands=(ir.Const(value=[_, *_] as items),)):
                return reduce(Facts.join, map(facts_of, items))
            case ir.Op(name="property", operands=(_, ir.Const(value=str(name)))):
                return self._properties.get(name.lower())
        return None

    def _branch(self, branch: ir.Branch, previous: ir.Instruction | None, state: State) -> State | None:
        otherwise = dict(state)
        if isinstance(previous, ir.Op) and previous.result == branch.test and previous.name in _ORDERINGS:
            rising = self._compared[:: 1 if previous.name[0] == "<" else -1]
            strict = len(previous.name) == 1
            _order(state, rising, strict)
            _order(otherwise, reversed(rising), not strict)
        elif isinstance(previous, ir.Op) and previous.result == branch.test and previous.name == "has type":
            (tested,), (kind, holds) = previous.operands, previous.detail
            if (
                isinstance(tested, str)
                and isinstance(tested, Local)
                and (known := state.get(tested, UNKNOWN)).kinds & KINDS[kind]
            ):
                (state if holds else otherwise)[tested] = Facts(KINDS[kind], known.low, known.high)
        return _join(self.run(branch.then, state), self.run(branch.otherwise, otherwise))

    def _open(self, target: int) -> State | None:
        outer, self._arrivals[target] = self._arrivals.get(target), None
        return outer

    def _close(self, target: int, outer: State | None) -> State | None:
        arrived, self._arrivals[target] = self._arrivals[target], outer
        return arrived

    def _loop(self, loop: ir.Loop, state: State) -> State | None:
        # A loop's head outlasts each visit, or nested loops would take exponentially many rounds.
        head, rounds = self._heads.get(loop, (state, 0))
        head = _joined(head, state)
        outer_done = self._open(loop.done)
        while True:
            inside = dict(head)
            if loop.walk:
                inside[loop.item] = head.get(loop.walk, UNKNOWN)
            outer = self._open(loop.again)
            end = _join(self.run(loop.body, inside), self._close(loop.again, outer))
            grown = head if end is None else _joined(head, end)
            if grown == head:
                break
            rounds += 1
            head = grown if rounds < _ROUNDS_BEFORE_WIDENING else _widened(head, grown)
        self._heads[loop] = head, rounds
        return _join(dict(head) if loop.walk else None, self._close(loop.done, outer_done))


def fixed_variables(code: Code, presets: Iterable[str]) -> dict[str, Value]:
    """The variables that are set in just one place, and there to a constant."""
    values: dict[str | None, Value | None] = {Local.named(name): None for name in presets}
    for each in ir.instructions(code):
        if name := ir.written(each):
            source = each.operands[0] if isinstance(each, ir.Op) and each.name == "move" else None
            values[name] = source.value if isinstance(source, ir.Const) and name not in values else None
    return {name: value for name, value in values.items() if value is not None and isinstance(name, Local)}


def outcome(operator: Operator, facts: tuple[Facts, ...]) -> tuple[Facts, list[int], bool]:
    """The result, the kinds that the operands must have had if there is one, and whether there always is."""
    known: tuple[Facts, list[int], bool] | None = operator.outcomes.get(facts)
    if known is None:
        result, narrowed, safe = None, [0] * len(facts), False
        for case in operator.cases:
            fitting = [have.kinds & wanted for have, wanted in zip(facts, case.takes, strict=True)]
            if all(fitting):
                gives = case.gives(*facts) if callable(case.gives) else case.gives
                gives = Facts(gives) if isinstance(gives, int) else gives
                result = gives if result is None else result.join(gives)
                narrowed = [so_far | kinds for so_far, kinds in zip(narrowed, fitting, strict=True)]
                if fitting == [have.kinds for have in facts]:
                    safe = case.safe
                    break  # Any later case is only a more general one.
        if len(operator.outcomes) > _MOST_CACHED:
            operator.outcomes.clear()
        known = (result, narrowed, safe) if result else (UNKNOWN, [have.kinds for have in facts], False)
        operator.outcomes[facts] = known
    return known


def _order(state: State, operands: Iterable[tuple[ir.Operand, Facts]], strict: bool) -> None:
    """Narrow the ranges of integer variables, given that one operand is below the next, or no more than it."""
    (small, a), (large, b) = operands
    if a.kinds == b.kinds == INT and a.low + strict <= b.high:
        if isinstance(small, Local) and b.high < HUGE:
            state[small] = Facts(INT, a.low, min(a.high, b.high - strict))
        if isinstance(large, Local) and a.low > -HUGE:
            state[large] = Facts(INT, max(b.low, a.low + strict), b.high)


def _joined(one: State, other: State) -> State:
    return {name: facts.join(other[name]) for name, facts in one.items() if name in other}


def _join(one: State | None, other: State | None) -> State | None:
    return other if one is None else one if other is None else _joined(one, other)


def _widened(old: State, new: State) -> State:
    return {
        name: Facts(kinds, -HUGE if low < old[name].low else low, HUGE if high > old[name].high else high)
        for name, (kinds, low, high) in new.items()
    }
