"""Follows control through a program: which variables are set at each point, and which points are reached."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from moo_engine.analysis.remarks import Remark, comment_text
from moo_engine.syntax import nodes as n


class State(NamedTuple):
    """Sets of variables, with a bit for each. Where control cannot come, the state is None."""

    perhaps: int = 0
    surely: int = 0

    def setting(self, bits: int) -> State:
        return State(self.perhaps | bits, self.surely | bits)

    def allowing(self, bits: int) -> State:
        return State(self.perhaps | bits, self.surely)


def _either(*states: State | None) -> State | None:
    if not (live := [state for state in states if state is not None]):
        return None
    perhaps, surely = zip(*live, strict=True)
    return State(reduce(or_, perhaps), reduce(and_, surely))


class _Loop(NamedTuple):
    name: str
    sets: int  # What an earlier round of this loop, or of one around it, may have set.
    breaks: list[State]


class Flow:
    """`given` are set from the start. Without the `d` bit, `raises` is false: `raise()` then only returns."""

    def __init__(self, body: n.Block, given: Collection[str], *, raises: bool = True) -> None:
        self.unset: list[n.Variable] = []  # The first read of each variable that nothing can have set.
        self.remarks: list[Remark] = []
        self.conditions: list[tuple[n.Expression, State]] = []
        self._given, self._raises = given, raises
        self._loops: list[_Loop] = []
        self._told: set[tuple[str, bool]] = set()
        self._places: dict[str, int] = {}  # Of each variable's bit, by name in lower case.
        self._block(body, State())

    def bits(self, *names: str | None) -> int:
        places = self._places
        return reduce(or_, [1 << places.setdefault(name.lower(), len(places)) for name in names if name], 0)

    def _set_in(self, nodes: Iterable[n.Node]) -> int:
        """What these can set for the first time, which `n = n + 1` cannot."""
        return self.bits(*[key for key, value in bindings_in(n.walk(*nodes)) if not (value and _needs(value, key))])

    def _block(self, block: n.Block, start: State) -> State | None:
        state: State | None = start
        for statement in block:
            if state is not None:
                state = self._statement(statement, state)
            elif comment_text(statement) is None:
                message = "This can never run: the code before it always leaves, or never ends."
                self.remarks.append(Remark("unreachable", statement.start, block[-1].end, message))
                break
        return state

    def _branch(self, state: State) -> State:
        """Code that may be passed over in a loop's first round can rely on what any round sets."""
        return state.allowing(self._loops[-1].sets) if self._loops else state

    def _statement(self, node: n.Statement, state: State) -> State | None:
        match node:
            case n.Evaluate():
                state, call = self._expression(node.expression, state), node.expression
                return None if self._raises and isinstance(call, n.Call) and call.name.lower() == "raise" else state
            case n.Return():
                self._all(n.children(node), state)
                return None
            case n.Exit():
                if node.keyword == "break":
                    loops = [each for each in self._loops if not node.loop or each.name == node.loop.lower()]
                    loops[-1].breaks.append(state)
                return None
            case n.If():
                ends = []
                for arm in node.arms:
                    when_true, state = map(self._branch, self._condition(arm.condition, state))
                    ends.append(self._block(arm.body, when_true))
                return _either(*ends, self._block(node.otherwise, state))
            case n.ForList():
                state = self._expression(node.items, state)
                return self._loop(node, state.setting(self.bits(node.variable, node.key)), state)
            case n.ForRange():
                state = self._all((node.first, node.last), state)
                return self._loop(node, state.setting(self.bits(node.variable)), state)
            case n.While():
                inside, after = [
                    each.setting(self.bits(node.variable)) for each in self._condition(node.condition, state)
                ]
                is_endless = isinstance(node.condition, n.Literal) and bool(node.condition.value)
                return self._loop(node, inside, None if is_endless else after)
            case n.Fork():
                state = self._expression(node.delay, state).setting(self.bits(node.variable))
                self._block(node.body, state)  # It works on a copy of the variables.
                return state
            case n.TryExcept():
                state = self._all([code for handler in node.handlers for code in handler.codes], state)
                midway = self._branch(state).allowing(self._set_in(node.body))
                ends = [self._block(node.body, self._branch(state))]
                return _either(
                    *ends, *[self._block(each.body, midway.setting(self.bits(each.variable))) for each in node.handlers]
                )
            case n.TryFinally():
                end = self._block(node.body, state)
                cleaned = self._block(node.cleanup, state.allowing(self._set_in(node.body)))
                for loop in self._loops:  # A `break` in the body goes through the cleanup.
                    loop.breaks[:] = [each.allowing(self._set_in(node.cleanup)) for each in loop.breaks]
                return end and cleaned and cleaned.setting(end.surely)
        return state

    def _loop(self, node: n.ForList | n.ForRange | n.While, inside: State, skipped: State | None) -> State | None:
        own, inside = self._set_in([node]), self._branch(inside)
        loop = _Loop((node.variable or "").lower(), self._branch(State(own)).perhaps, [])
        self._loops.append(loop)
        self._block(node.body, inside)
        self._loops.pop()
        end = _either(skipped, *loop.breaks)
        return end and end.allowing(loop.sets)

    def _condition(self, node: n.Expression, state: State) -> tuple[State, State]:
        self.conditions.append((node, state))
        return self._test(node, state)

    def _test(self, node: n.Node, state: State) -> tuple[State, State]:
        """The states after an expression has come out true, and false."""
        if isinstance(node, n.Unary) and node.operator == "!":
            return self._test(node.operand, state)[::-1]
        if isinstance(node, n.Binary) and node.operator in ("&&", "||"):
            true, false = self._test(node.left, state)
            then_true, then_false = self._test(node.right, self._branch(true if node.operator == "&&" else false))
            if node.operator == "&&":
                return then_true, _either(false, then_false) or state
            return _either(true, then_true) or state, then_false
        state = self._expression(node, state)
        return state, state

    def _all(self, nodes: Iterable[n.Node], state: State) -> State:
        for node in nodes:
            state = self._expression(node, state)
        return state

    def _expression(self, node: n.Node, state: State) -> State:
        match node:
            case n.Literal():
                return state
            case n.Variable():
                self._read(node, state)
                return state
            case n.Binary(operator="&&" | "||"):
                return _either(*self._test(node, state)) or state
            case n.Conditional():
                true, false = map(self._branch, self._condition(node.condition, state))
                ends = self._expression(node.consequent, true), self._expression(node.alternative, false)
                return _either(*ends) or state
            case n.Catch():
                state = self._branch(self._all(node.codes, state))
                done = self._expression(node.body, state)
                return _either(done, self._all(filter(None, [node.default]), state.allowing(done.perhaps))) or state
            case n.Assign(target=n.Variable() as target):
                return self._expression(node.value, state).setting(self.bits(target.name))
            case n.Assign(target=n.ListOf() as targets):
                state = self._expression(node.value, state)
                state = state.setting(
                    self.bits(*_targets(targets, lambda each: not isinstance(each, n.OptionalTarget)))
                )
                state = state.allowing(self.bits(*_targets(targets)))
                for each in targets.items:
                    if isinstance(each, n.OptionalTarget) and each.default:
                        state = self._expression(each.default, state).setting(self.bits(each.name))
                return state
        return self._all(n.children(node), state)

    def _read(self, node: n.Variable, state: State) -> None:
        key = node.name.lower()
        if key in self._given or state.surely & (bit := self.bits(key)):
            return
        is_possible = state.perhaps & bit != 0
        if (key, is_possible) in self._told:
            return
        self._told.add((key, is_possible))
        if is_possible:
            message = f"{node.name} is not set on every path that leads here."
            self.remarks.append(Remark("maybe-unset", node.start, node.end, message, "E_VARNF"))
        else:
            self.unset.append(node)


def _targets(targets: n.ListOf, wanted: Callable[[n.Node], bool] = lambda each: True) -> Iterator[str]:
    for each in filter(wanted, targets.items):
        named = each.items if isinstance(each, n.Splice) else each
        if isinstance(named, n.Variable | n.OptionalTarget):
            yield named.name.lower()


def bindings_in(nodes: Iterable[n.Node]) -> Iterator[tuple[str, n.Expression | None]]:
    """Each variable that these very nodes give a whole value, with that value where one expression is it."""
    for node in nodes:
        match node:
            case n.Assign(target=n.Variable() as target):
                yield target.name.lower(), node.value
            case n.Assign(target=n.ListOf() as targets):
                yield from [(name, None) for name in _targets(targets)]
            case n.ForList() | n.ForRange() | n.While() | n.Fork() | n.Handler():
                yield from [(name.lower(), None) for name in (node.variable, getattr(node, "key", None)) if name]


def _needs(node: n.Node, key: str) -> bool:
    match node:
        case n.Variable():
            return node.name.lower() == key
        case n.Catch() | n.Assign():
            return False
        case n.Conditional() | n.Binary(operator="&&" | "||"):
            return _needs(n.children(node)[0], key)
    return any(_needs(child, key) for child in n.children(node))
