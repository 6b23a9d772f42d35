"""Writes lowered operations as Python.

User text reaches Python only as constants and as names that start with `v_`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from moo_engine.db.caches import Caches
from moo_engine.syntax.rules import COMMAND_VARIABLES
from moo_engine.values.types import Value
from moo_engine.vm import lowered as ir
from moo_engine.vm.dialect import Dialect
from moo_engine.vm.facts import INT, STR, UNKNOWN, Case, Facts, InBounds, Operator, Term, Testable, facts_of, kind_test
from moo_engine.vm.flow import Flow, Spot
from moo_engine.vm.fusion import Fused, Fuser
from moo_engine.vm.inference import outcome
from moo_engine.vm.lowered import Code
from moo_engine.vm.lowering import PERMISSION_CHANGERS
from moo_engine.vm.owners import Owners
from moo_engine.vm.stack import Routine, Site

_LONGEST_INLINE_STRING = 60
_ARITHMETIC = frozenset(["move", "+", "-", "*", "/", "%"])
_RESULT = "\0"  # No constant holds it, since repr() escapes it.


def _changes_programmer(instruction: ir.Instruction) -> bool:
    return isinstance(instruction, ir.Call) and instruction.builtin in PERMISSION_CHANGERS


class Emitter(Flow):
    """A variant that is not to move code or assume a variable's type, as a debugger's, sets `optimizes` to false."""

    optimizes = True

    def __init__(
        self,
        routine: Routine,
        code: Code,
        select: Callable[[ir.Op | ir.Call], Operator | None],
        facts: Mapping[ir.Instruction, tuple[Facts, ...]],
        caches: Caches,
        dialect: Dialect,
    ) -> None:
        super().__init__()
        self.routine, self._select, self._facts, self._caches = routine, select, facts, caches
        self._dialect = dialect
        self.lowered: ir.Lowered = routine.lowered
        self.constants: dict[str, Any] = {}
        self.suspends = False
        self.protected: frozenset[str] = frozenset()  # The built-ins that may be verbs.
        self.relays = not self.lowered.assigned.isdisjoint(COMMAND_VARIABLES)
        self._names: dict[int, str] = {}
        self._known_terms: dict[ir.Instruction, list[Term]] = {}
        self._fuser = Fuser(dialect.cases["fusion"], self._terms, self._gives)
        self.owners = Owners(code, select)
        # A call in a loop has the same link each time, unless the loop changes the programmer.
        self.kept_links: list[str] = []
        self._keeps_links = not self.lowered.changes_programmer or not any(
            any(map(_changes_programmer, ir.instructions(each.body)))
            for each in ir.instructions(code)
            if isinstance(each, ir.Loop)
        )
        self.programmer_varies = not self._keeps_links  # From the routine's owner, at the code being written.
        self.fixed: dict[str, Value] = {}  # The variables that can have only one value.

    def block(self, code: Code, settled: bool = False) -> bool:
        return super().block(self._fuser.fuse(code) if self.optimizes else code, settled)

    def _gives(self, instruction: ir.Op | ir.Call) -> int:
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

    def _terms(self, instruction: ir.Op | ir.Call) -> list[Term]:
        if (terms := self._known_terms.get(instruction)) is None:
            facts = self._facts.get(instruction) or [UNKNOWN] * len(instruction.operands)
            fixed = {} if getattr(instruction, "name", None) == "read" else self.fixed
            terms = self._known_terms[instruction] = []
            for operand, known in zip(instruction.operands, facts, strict=True):
                value = fixed.get(operand) if isinstance(operand, str) else operand.value
                known = known if value is None else facts_of(value)
                terms.append(Term(self.operand(operand), *known, value, self.constant))
        return terms

    def simple(self, instruction: ir.Instruction) -> None:
        match instruction:
            case ir.Op() | ir.Call():
                self._operation(instruction)
            case Fused():
                self._fused(instruction)
            case ir.Receive():
                self._guarded(instruction.call, [_RESULT + "receive(outcome)"])
            case ir.Fork():
                self._disown([*self.owners.names.values()])
                task_id, delay = self.operand(instruction.task_id), self.operand(instruction.delay)
                self.write(f"fork({task_id}, {delay}, {instruction.site}, locals())")

    def as_test(self, instruction: ir.Op | ir.Call) -> str | None:
        operator = self._select(instruction)
        is_call = isinstance(instruction, ir.Call)
        if operator is None or operator.has_effect or operator.raises or self._cached(instruction):
            return None
        if is_call and (not self.routine.debug or _changes_programmer(instruction)):
            return None
        self._disown(self.owners.escaping(instruction, operator))
        return self._expression(instruction, operator, as_test=True)

    def cannot_fail(self, instruction: ir.Instruction) -> bool:
        if not (self.optimizes and isinstance(instruction, ir.Op) and instruction.name in _ARITHMETIC):
            return False
        terms = self._terms(instruction)
        return all(term.kinds == INT for term in terms) and (instruction.name not in "/%" or terms[1].low > 0)

    def _disown(self, owners: list[str]) -> None:
        if owners:
            self.write(" = ".join([*owners, "None"]))

    def _fused(self, fused: Fused) -> None:
        steps = [(step, self._select(step)) for step in fused.steps if isinstance(step, ir.Op | ir.Call)]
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
            elif isinstance(step, ir.Op | ir.Call) and (operator := self._select(step)):
                self._guarded(step, [_RESULT + self._definition(step, operator.call.format(*self._terms(step)))])
                if step.result is None:
                    break  # A scatter, whose check has failed.
        self.margin = self.margin[:-1]

    def _operation(self, instruction: ir.Op | ir.Call) -> None:
        operator = self._select(instruction)
        self._disown(self.owners.escaping(instruction, operator))
        if operator is None:
            assert isinstance(instruction, ir.Call)
            self._call(instruction)
            return
        if operator.has_effect:
            self.settle()
            if isinstance(instruction, ir.Call):
                self.write("task.programmer = progr")
        if operator.needs_frame:
            assert isinstance(instruction, ir.Call)
            link, onward = self._context(instruction)
            self.write(f"task.link = {link}; task.command = {onward}; task.room = room")
            result = _RESULT + "finish(x) if type(x) is Invoke else x"
            self._guarded(instruction, [f"x = {self._expression(instruction, operator)}", result])
        elif operator.raises:
            self._guarded(instruction, [f"raise {self._expression(instruction, operator)}"])
        elif self._cached(instruction):
            self._property(instruction)
        elif instruction in self.owners.updates or operator.on_copy:
            self._update(instruction, operator)
        elif self.loop_depth and isinstance(instruction, ir.Op) and instruction.name == "index":
            definition = self._definition(instruction, operator.call.format(*self._terms(instruction)))
            attempt = self._expression(instruction, operator, bold=True)
            self._guarded(instruction, [f"try: {_RESULT}{attempt}", f"except Slip: {_RESULT}{definition}"])
        elif not (self._appends(instruction, operator) or self._only_checks(instruction, operator)):
            self._guarded(instruction, [_RESULT + self._expression(instruction, operator)])
        self._follow_permissions(instruction, operator.has_effect)

    def _follow_permissions(self, instruction: ir.Op | ir.Call, through_task: bool = True) -> None:
        if _changes_programmer(instruction):
            self.programmer_varies = True
            if through_task and self.lowered.changes_programmer:
                self.write("progr = task.programmer")

    def _guarded(self, instruction: ir.Op | ir.Call, templates: list[str]) -> None:
        """Write the lines of one instruction; `_RESULT` stands for the assignment of its result."""
        call = instruction if isinstance(instruction, ir.Call) else None
        assignment = f"{instruction.result} = " if instruction.result else ""
        spot = Spot(instruction.place, self.owed, call)
        absorbs = call is not None and not self.routine.debug
        if absorbs:
            self.write("try:")
        for template in templates:
            self.write(" " * absorbs + template.replace(_RESULT, assignment), spot)
        if absorbs:
            self.write(f"except MooError as e: {assignment}absorb(e)")

    def _definition(self, instruction: ir.Op | ir.Call, call: str) -> str:
        """`call`, made to give its error as its value in a verb without the `d` bit."""
        if self.routine.debug or isinstance(instruction, ir.Call) or call.isidentifier():
            return call
        return "quietly(" + call.replace("(", ", ", 1)

    def _short_cuts(self, cases: tuple[Case, ...], terms: list[Term], bold: bool = False) -> list[tuple[str, str]]:
        """The conditions and code of the cases worth writing out. An empty condition always holds.

        If `bold`, the caller catches IndexError.
        """
        found: dict[str, str] = {}
        for case in cases:
            if case.inline and all(term.kinds & kinds for term, kinds in zip(terms, case.takes, strict=True)):
                if (inline := case.inline(*terms)) is None:
                    continue
                tests = [test for term, kinds in zip(terms, case.takes, strict=True) for test in kind_test(term, kinds)]
                conditions, code = inline
                conditions = [each for each in conditions if type(each) is not InBounds] if bold else conditions
                found.setdefault(condition := " and ".join([*dict.fromkeys(tests), *conditions]), code)
                if not condition or len(found) > (2 if self.loop_depth else 1):
                    break
        return [*found.items()]

    def _expression(
        self, instruction: ir.Op | ir.Call, operator: Operator, *, bold: bool = False, as_test: bool = False
    ) -> str:
        terms = self._terms(instruction)
        text = self._definition(instruction, operator.call.format(*terms))
        for condition, code in reversed(self._short_cuts(operator.cases, terms, bold)):
            code = code.truth if as_test and isinstance(code, Testable) else code
            text = f"({code}) if {condition} else {text}" if condition else code
        return text

    def _update(self, instruction: ir.Op | ir.Call, operator: Operator) -> None:
        """Change a list in place if its variable alone holds it; otherwise copy it, after which it does."""
        terms, variable, result = self._terms(instruction), instruction.result or "", _RESULT
        changed, arms = self._expression(instruction, operator), []
        if instruction in self.owners.updates:
            owner = self.owners.names[variable]
            result += f"{owner} = "
            for condition, code in self._short_cuts(operator.in_place, terms):
                arms.append((f"{variable} is {owner} and {condition or True}", code))
            changed = changed if 0 in operator.borrows else f"[*({changed})]"  # It may give back the same list.
        arms += [(condition, f"{code}; {result}x") for condition, code in self._short_cuts(operator.on_copy, terms)]
        self._choose(instruction, arms, result + changed)

    def _choose(self, instruction: ir.Op | ir.Call, arms: list[tuple[str, str]], otherwise: str) -> None:
        lines = [f"{'elif' if place else 'if'} {condition}: {code}" for place, (condition, code) in enumerate(arms)]
        self._guarded(instruction, [*lines, "else: " * bool(lines) + otherwise])

    def _only_checks(self, instruction: ir.Op | ir.Call, operator: Operator) -> bool:
        """Write an operation that just tests its operand, as before a splice, as that test."""
        if instruction.result or not isinstance(instruction, ir.Op):
            return False
        terms = self._terms(instruction)
        match self._short_cuts(operator.cases, terms):
            case [(condition, code)] if terms and code == terms[0].code:
                definition = self._definition(instruction, operator.call.format(*terms))
                self._guarded(instruction, [f"if not ({condition}): {definition}"] if condition else [])
                return True
        return False

    def _appends(self, instruction: ir.Op | ir.Call, operator: Operator) -> bool:
        """Write `s = s + x` as just that statement, which is the one form that CPython does in place."""
        if not (
            isinstance(instruction, ir.Op) and instruction.name == "+" and instruction.result == instruction.operands[0]
        ):
            return False
        terms = self._terms(instruction)
        short_cuts = self._short_cuts(operator.cases, terms)
        if not (terms[0].kinds & terms[1].kinds & STR and all(condition for condition, _ in short_cuts)):
            return False
        definition = self._definition(instruction, operator.call.format(*terms))
        self._choose(instruction, [(condition, _RESULT + code) for condition, code in short_cuts], _RESULT + definition)
        return True

    @staticmethod
    def _cached(instruction: ir.Op | ir.Call) -> bool:
        return isinstance(instruction, ir.Op) and instruction.name in ("property", "set property")

    def _table(self, use: str, name: Term, programmer: str) -> str:
        """The cache for a name, found now as far as the name and the programmer are known."""
        if type(name.value) is not str:
            return f"{self.constant(self._caches.by_name(use))}[{name}][{programmer}]"
        if programmer == "progr" and self.lowered.changes_programmer and self.programmer_varies:
            return f"{self.constant(self._caches.by_programmer(use, name.value.lower()))}[progr]"
        owner = self.routine.owner if programmer == "progr" else None
        return self.constant(self._caches.table(use, name.value.lower(), owner))

    def _property(self, instruction: ir.Op | ir.Call) -> None:
        target, name, *value = self._terms(instruction)
        if value and type(name.value) is str and name.value.lower() in self._dialect.properties:  # Never cached.
            write = f"write_property({target}, {name}, {value[0]}, progr)"
            self._guarded(instruction, [_RESULT + self._definition(instruction, write)])
            return
        slot = f"{self._table('write' if value else 'read', name, 'progr')}[{target}].value"
        if value:
            hit, miss = f"{slot} = {_RESULT}{value[0]}", f"write_property({target}, {name}, {value[0]}, progr)"
        else:
            hit, miss = _RESULT + slot, f"read_property({target}, {name}, progr)"
        self._guarded(instruction, ["try: " + hit, "except Miss: " + _RESULT + self._definition(instruction, miss)])

    def _context(self, call: ir.Call) -> tuple[str, str]:
        """The link that describes this call, and the command variables that go with it."""
        self.suspends = True
        link = f"(up, {self.constant(Site(self.routine, *call.place))}, this, verb, progr, env)"
        if self.loop_depth and self._keeps_links:
            self.kept_links.append(kept := f"link{len(self.kept_links)}")
            link = f"({kept} or ({kept} := {link}))"
        if self.relays:
            return link, f"relay(env, progr, ({', '.join([f'v_{name}' for name in COMMAND_VARIABLES])}))"
        return link, "onward" if self.routine.is_open else "env"

    def _call(self, call: ir.Call) -> None:
        self.settle()
        terms, (link, onward) = self._terms(call), self._context(call)
        given = terms if call.builtin else terms[2:]
        arguments = given[0].code if call.packed else f"[{', '.join([term.code for term in given])}]"
        lines = [f"arguments({arguments})"] if call.packed and not self.routine.debug else []
        if call.builtin is None:
            target, name = terms[:2]
            cached, find = f"{self._table('call', name, 'None')}[{target}]", f"find_verb({target}, {name})"
            receiver = f"{target}, {name}"
        elif call.builtin == "pass" and "pass" not in self.protected:
            definer, receiver = self.constant(self.routine.definer), "this, verb"
            word = self._dialect.cases["passed name"]
            cached = f"{self.constant(self._caches.by_name('pass'))}[{word}][None][{definer}]"
            find = f"find_overridden({definer}, {word}, this)"
        else:
            self._guarded(call, [*lines, f"{_RESULT}invoke({call.builtin!r}, {link}, {onward}, room, {arguments})"])
            self._follow_permissions(call)
            return
        lines += [f"try: x = {cached}", f"except Miss: x = {find}"]
        self._guarded(call, [*lines, f"{_RESULT}x({link}, {receiver}, {arguments}, {onward}, room - 1)"])
