"""Writes an operation as Python: its short cuts for the operands that it may have, and then its definition.

User text reaches Python only as constants and as names that start with `v_`.
"""

from __future__ import annotations

from itertools import chain
from operator import and_
from typing import Any

from moo_engine.compiler import ir
from moo_engine.compiler.emit.control_flow import ControlFlow, Spot
from moo_engine.compiler.facts import INT, STR, UNKNOWN, Case, InBounds, Operator, Term, Testable, facts_of, kind_test
from moo_engine.compiler.ir import Code
from moo_engine.compiler.optimize.fusion import Fused, Fuser
from moo_engine.compiler.optimize.inference import Inference, fixed_variables, outcome
from moo_engine.compiler.optimize.selection import select
from moo_engine.compiler.optimize.unshared_lists import UnsharedLists
from moo_engine.compiler.options import Options
from moo_engine.compiler.routine import Routine
from moo_engine.compiler.target import Target
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES
from moo_engine.values.types import NOTHING, Value

_LONGEST_INLINE_STRING = 60
_ARITHMETIC = frozenset(["move", "+", "-", "*", "/", "%"])
_DEFINED_BY_CALL = frozenset(["+", "-", "*", "/", "%", "^", "<", "<=", ">", ">=", "in", "index", "range", "last"])
LONG_CELL = 4000  # Characters.


def assigning(instruction: ir.Op | ir.CallOp) -> str:
    """What goes before the code of an instruction's value."""
    return f"{instruction.result} = " if instruction.result else ""


class ShortCuts(ControlFlow):
    """A variant that is not to move code or assume a variable's type, as a debugger's, sets `optimizes` to false."""

    optimizes = True

    def __init__(self, routine: Routine, code: Code, is_entry: bool, dialect: Target, options: Options) -> None:
        """`is_entry` says that `code` is run by a call, and not from a saved frame."""
        super().__init__()
        self.routine, self._dialect, self._options = routine, dialect, options
        self.lowered: ir.Lowered = routine.lowered
        self.constants: dict[str, Any] = {}
        self._names: dict[int, str] = {}
        self._operators: dict[ir.Instruction, Operator | None] = {}
        self._known_terms: dict[ir.Instruction, list[Term]] = {}
        self._fuser = Fuser(dialect.traits, self._terms, self._gives)
        self.owners = UnsharedLists(code, self._select)
        inference = Inference(self._select, routine.debug, dialect.traits.properties)
        self._facts = inference.operands
        self._fixed: dict[str, Value] = {}
        # Outside its loops a long cell's code runs once, so a short cut there takes longer to write than it saves.
        self._runs_once = routine.definer is NOTHING and len(routine.program.source) > LONG_CELL
        is_straight = self._runs_once and not any(type(each) is ir.Loop for each in ir.instructions(code))
        if self.optimizes and not is_straight:
            inference.run(code, {**dialect.traits.presets} if is_entry else {})
            if is_entry:
                self._fixed = fixed_variables(code, [*CALL_VARIABLES, *COMMAND_VARIABLES, *dialect.syntax.constants])

    def _select(self, instruction: ir.Op | ir.CallOp) -> Operator | None:
        if instruction not in self._operators:
            self._operators[instruction] = select(instruction, self._dialect, self._options)
        return self._operators[instruction]

    def block(self, code: Code, settled: bool = False) -> bool:
        return super().block(self._fuser.fuse(code) if self.optimizes and not self._is_cold else code, settled)

    @property
    def _is_cold(self) -> bool:
        return self._runs_once and not self.loop_depth

    def _skips_short_cuts(self, instruction: ir.Op | ir.CallOp) -> bool:
        return self._is_cold and (isinstance(instruction, ir.CallOp) or instruction.name in _DEFINED_BY_CALL)

    def _gives(self, instruction: ir.Op | ir.CallOp) -> int:
        operator, facts = self._select(instruction), self._facts.get(instruction)
        return outcome(operator, facts)[0].kinds if operator and facts else 0

    def constant(self, value: object) -> str:
        if id(value) not in self._names:
            self._names[id(value)] = name = f"k{len(self._names)}"
            self.constants[name] = value
        return self._names[id(value)]

    def operand(self, operand: ir.Operand) -> str:
        if isinstance(operand, str):
            return operand
        value = operand.value
        if type(value) is int or type(value) is float:
            return f"({value!r})" if repr(value)[0] == "-" else repr(value)
        return repr(value) if type(value) is str and len(value) <= _LONGEST_INLINE_STRING else self.constant(value)

    def _terms(self, instruction: ir.Op | ir.CallOp) -> list[Term]:
        if (terms := self._known_terms.get(instruction)) is None:
            facts = self._facts.get(instruction) or [UNKNOWN] * len(instruction.operands)
            fixed = {} if getattr(instruction, "name", None) == "read" else self._fixed
            terms = self._known_terms[instruction] = []
            constant = self.constant
            for place, operand in enumerate(instruction.operands):
                if isinstance(operand, str):
                    code, value = operand, fixed.get(operand)
                else:
                    code, value = self.operand(operand), operand.value
                kinds, low, high = facts[place] if value is None else facts_of(value)
                terms.append(Term(code, kinds, low, high, value, constant))
        return terms

    def cannot_fail(self, instruction: ir.Instruction) -> bool:
        if not (self.optimizes and isinstance(instruction, ir.Op) and instruction.name in _ARITHMETIC):
            return False
        terms = self._terms(instruction)
        return all(term.kinds == INT for term in terms) and (instruction.name not in "/%" or terms[1].low > 0)

    def _disown(self, owners: list[str]) -> None:
        if owners:
            self.write(" = ".join([*owners, "None"]))

    def _plain(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> None:
        """Write an operation that needs neither a frame nor a cache."""
        if operator.raises:
            self._guarded(instruction, [f"raise {self._expression(instruction, operator)}"])
        elif instruction in self.owners.updates or operator.on_copy:
            self._update(instruction, operator)
        elif self._skips_short_cuts(instruction):
            self._guarded(instruction, [assigning(instruction) + self._defined(instruction, operator)])
        elif self.loop_depth and isinstance(instruction, ir.Op) and instruction.name == "index":
            attempt, otherwise = (
                self._expression(instruction, operator, bold=True),
                self._defined(instruction, operator),
            )
            self._guarded(
                instruction,
                [f"try: {assigning(instruction)}{attempt}", f"except Slip: {assigning(instruction)}{otherwise}"],
            )
        elif not (self._appends(instruction, operator) or self._only_checks(instruction, operator)):
            self._guarded(instruction, [assigning(instruction) + self._expression(instruction, operator)])

    def _fused(self, fused: Fused) -> None:
        if self.owners.names:
            steps = [(step, self._select(step)) for step in fused.steps if isinstance(step, ir.Op | ir.CallOp)]
            self._disown([owner for step, operator in steps for owner in self.owners.escaping(step, operator)])
        result, value = fused.result, fused.value
        lines = [f"{result} = {value}"]
        if fused.appends:
            lines = [f"x = {value}", f"if len({result}) + len(x) > max_string: slip()", f"{result} = {result} + x"]
        elif fused.trim and (owner := self.owners.may_shrink(result)):
            lines = [f"if {result} is {owner} and type({result}) is list: {fused.trim}"]
            lines.append(f"else: {result} = {owner} = {value}")
        if not fused.slips:
            self.write(lines[0])
            self.owed += tuple([step.line for step in fused.steps if isinstance(step, ir.Tick)])
            return
        for line in [f"try: {lines[0]}"] if len(lines) == 1 else ["try:", *[f" {line}" for line in lines]]:
            self.write(line)
        self.write("except Slip:")
        self.margin += " "
        for step in fused.steps:
            if isinstance(step, ir.Tick):
                self.owed += (step.line,)
            elif isinstance(step, ir.Op | ir.CallOp) and (operator := self._select(step)):
                self._guarded(step, [assigning(step) + self._defined(step, operator)])
                if step.result is None:
                    break  # A scatter, whose check has failed.
        self.margin = self.margin[:-1]

    def _guarded(self, instruction: ir.Op | ir.CallOp, lines: list[str]) -> None:
        """Write the lines of one instruction, whose error becomes its value in a verb without the `d` bit."""
        call = instruction if isinstance(instruction, ir.CallOp) else None
        spot = Spot(instruction.place, self.owed, (call.site, call.live) if call else None)
        absorbs = call is not None and not self.routine.debug
        if absorbs:
            self.write("try:")
        for line in lines:
            self.write(f" {line}" if absorbs else line, spot)
        if absorbs:
            self.write(f"except MooError as e: {assigning(instruction)}absorb(e)")

    def _defined(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> str:
        """The call of its definition, which gives its error as its value in a verb without the `d` bit."""
        call = operator.call.format(*map(self.operand, instruction.operands))
        if self.routine.debug or isinstance(instruction, ir.CallOp) or call.isidentifier():
            return call
        return f"quietly.{call}"

    def _short_cuts(self, cases: tuple[Case, ...], terms: list[Term], bold: bool = False) -> list[tuple[str, str]]:
        """The conditions and code of the cases worth writing out. An empty condition always holds.

        If `bold`, the caller catches a slip.
        """
        found: dict[str, str] = {}
        have = [term.kinds for term in terms]
        for case in cases:
            if case.inline and all(map(and_, have, case.takes)):
                if (inline := case.inline(*terms)) is None:
                    continue
                tests = chain.from_iterable(map(kind_test, terms, case.takes))
                conditions, code = inline
                conditions = [each for each in conditions if type(each) is not InBounds] if bold else conditions
                found.setdefault(condition := " and ".join([*dict.fromkeys(tests), *conditions]), code)
                if not condition or len(found) > (2 if self.loop_depth else 1):
                    break
        return [*found.items()]

    def _expression(
        self, instruction: ir.Op | ir.CallOp, operator: Operator, *, bold: bool = False, as_test: bool = False
    ) -> str:
        text = self._defined(instruction, operator)
        if self._skips_short_cuts(instruction):
            return text
        terms = self._terms(instruction)
        for condition, code in reversed(self._short_cuts(operator.cases, terms, bold)):
            code = code.truth if as_test and isinstance(code, Testable) else code
            text = f"({code}) if {condition} else {text}" if condition else code
        return text

    def _update(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> None:
        """Change a list in place if its variable alone holds it; otherwise copy it, after which it does."""
        terms, variable, result = self._terms(instruction), instruction.result or "", assigning(instruction)
        changed, arms = self._expression(instruction, operator), []
        if instruction in self.owners.updates:
            owner = self.owners.names[variable]
            result += f"{owner} = "
            for condition, code in self._short_cuts(operator.in_place, terms):
                arms.append((f"{variable} is {owner} and {condition or True}", code))
            changed = changed if 0 in operator.borrows else f"[*({changed})]"  # It may give back the same list.
        arms += [(condition, f"{code}; {result}x") for condition, code in self._short_cuts(operator.on_copy, terms)]
        self._choose(instruction, arms, result + changed)

    def _choose(self, instruction: ir.Op | ir.CallOp, arms: list[tuple[str, str]], otherwise: str) -> None:
        lines = [f"{'elif' if place else 'if'} {condition}: {code}" for place, (condition, code) in enumerate(arms)]
        self._guarded(instruction, [*lines, ("else: " if lines else "") + otherwise])

    def _only_checks(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> bool:
        """Write an operation that just tests its operand, as before a splice, as that test."""
        if instruction.result or not isinstance(instruction, ir.Op):
            return False
        terms = self._terms(instruction)
        match self._short_cuts(operator.cases, terms):
            case [(condition, code)] if terms and code == terms[0].code:
                definition = self._defined(instruction, operator)
                self._guarded(instruction, [f"if not ({condition}): {definition}"] if condition else [])
                return True
        return False

    def _appends(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> bool:
        """Write `s = s + x` as just that statement, which is the one form that CPython does in place."""
        if not (
            isinstance(instruction, ir.Op) and instruction.name == "+" and instruction.result == instruction.operands[0]
        ):
            return False
        terms = self._terms(instruction)
        short_cuts = self._short_cuts(operator.cases, terms)
        if not (terms[0].kinds & terms[1].kinds & STR and all(condition for condition, _ in short_cuts)):
            return False
        definition = self._defined(instruction, operator)
        result = assigning(instruction)
        self._choose(instruction, [(condition, result + code) for condition, code in short_cuts], result + definition)
        return True
