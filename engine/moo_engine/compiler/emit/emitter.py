"""Writes calls, properties and forks as Python, and leaves other instructions to its base classes."""

from __future__ import annotations

from moo_engine.compiler import ir
from moo_engine.compiler.emit.short_cuts import ShortCuts, assigning
from moo_engine.compiler.facts import Operator, Term
from moo_engine.compiler.ir import Code
from moo_engine.compiler.lower.statements import PERMISSION_CHANGERS
from moo_engine.compiler.optimize.fusion import Fused
from moo_engine.compiler.options import Options
from moo_engine.compiler.routine import Routine
from moo_engine.compiler.target import Target
from moo_engine.db.caches import TableName
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.syntax.rules import COMMAND_VARIABLES
from moo_engine.values.types import Obj


def _changes_programmer(instruction: ir.Instruction) -> bool:
    return isinstance(instruction, ir.CallOp) and instruction.builtin in PERMISSION_CHANGERS


def _changes_link(instruction: ir.Instruction) -> bool:
    return _changes_programmer(instruction) or ir.written(instruction) == "env"


class Emitter(ShortCuts):
    def __init__(self, routine: Routine, code: Code, is_entry: bool, dialect: Target, options: Options) -> None:
        super().__init__(routine, code, is_entry, dialect, options)
        self._tables: dict[TableName, str] = {}
        self.suspends = False
        self.relays = not self.lowered.assigned.isdisjoint(COMMAND_VARIABLES)
        # A call in a loop has the same link each time, unless the loop changes a part of it.
        self.kept_links: list[str] = []
        self._keeps_links = not (dialect.traits.assigns_command or self.lowered.changes_programmer) or not any(
            any(map(_changes_link, ir.instructions(each.body)))
            for each in ir.instructions(code)
            if isinstance(each, ir.Loop)
        )
        # Whether the code being written is sure to run with the permissions of the routine's owner.
        self._is_as_owner = not self.lowered.changes_programmer or (is_entry and self._keeps_links)

    def simple(self, instruction: ir.Instruction) -> None:
        match instruction:
            case ir.Op() | ir.CallOp():
                self._operation(instruction)
            case Fused():
                self._fused(instruction)
            case ir.Receive():
                self._guarded(instruction.call, [assigning(instruction.call) + "receive(outcome)"])
            case ir.Spawn():
                self._disown([*self.owners.names.values()])
                task_id, delay = self.operand(instruction.task_id), self.operand(instruction.delay)
                self.write(f"fork({task_id}, {delay}, {instruction.site}, locals())")

    def as_test(self, instruction: ir.Op | ir.CallOp) -> str | None:
        operator = self._select(instruction)
        is_call = isinstance(instruction, ir.CallOp)
        if operator is None or operator.has_effect or operator.raises or self._cached(instruction):
            return None
        if is_call and (not self.routine.debug or _changes_programmer(instruction)):
            return None
        self._disown(self.owners.escaping(instruction, operator))
        return self._expression(instruction, operator, as_test=True)

    def _operation(self, instruction: ir.Op | ir.CallOp) -> None:
        operator = self._select(instruction)
        self._disown(self.owners.escaping(instruction, operator))
        if operator is None:
            assert isinstance(instruction, ir.CallOp)
            self._call(instruction)
            return
        if operator.has_effect:
            self.settle()
            if isinstance(instruction, ir.CallOp):
                self.write("task.programmer = progr")
        if operator.needs_frame:
            assert isinstance(instruction, ir.CallOp)
            link, onward = self._context(instruction)
            self.write(f"task.link = {link}; task.command = {onward}; task.room = room")
            result = assigning(instruction) + "finish(x) if type(x) is Invoke else x"
            self._guarded(instruction, [f"x = {self._expression(instruction, operator)}", result])
        elif self._cached(instruction):
            self._property(instruction, operator)
        else:
            self._plain(instruction, operator)
        self._follow_permissions(instruction, operator.has_effect)

    def _follow_permissions(self, instruction: ir.Op | ir.CallOp, through_task: bool = True) -> None:
        if _changes_programmer(instruction):
            self._is_as_owner = not self.lowered.changes_programmer
            if through_task and self.lowered.changes_programmer:
                self.write("progr = task.programmer")

    @staticmethod
    def _cached(instruction: ir.Op | ir.CallOp) -> bool:
        return isinstance(instruction, ir.Op) and instruction.name in ("property", "set property")

    def _table(self, use: str, name: Term, programmer: str) -> str:
        """The cache for a name, found now as far as the name and the programmer are known."""
        if type(name.value) is not str:
            return f"{self._cache(use)}[{name}][{programmer}]"
        if programmer == "progr" and not self._is_as_owner:
            return f"{self._cache(use, name.value.lower())}[progr]"
        owner = self.routine.owner if programmer == "progr" else None
        return self._cache(use, name.value.lower(), owner)

    def _cache(self, *keys: str | Obj | None) -> str:
        if (table := TableName(keys)) not in self._tables:
            self._tables[table] = self.constant(table)
        return self._tables[table]

    def _property(self, instruction: ir.Op | ir.CallOp, operator: Operator) -> None:
        target, name, *value = self._terms(instruction)
        miss = assigning(instruction) + self._defined(instruction, operator)
        if value and type(name.value) is str and name.value.lower() in self._dialect.properties:  # Never cached.
            self._guarded(instruction, [miss])
            return
        slot = f"{self._table('write' if value else 'read', name, 'progr')}[{target}].value"
        hit = f"{slot} = {assigning(instruction)}{value[0]}" if value else assigning(instruction) + slot
        self._guarded(instruction, [f"try: {hit}", f"except Miss: {miss}"])

    def _context(self, call: ir.CallOp) -> tuple[str, str]:
        """The link that describes this call, and the command variables that go with it."""
        self.suspends = True
        link = f"(up, {self.constant(call.place)}, this, verb, progr, env)"
        if self.loop_depth and self._keeps_links and not IS_PYPY:  # Which does not build a tuple that no one reads.
            self.kept_links.append(kept := f"link{len(self.kept_links)}")
            link = f"({kept} or ({kept} := {link}))"
        if self.relays:
            return link, f"relay(env, progr, ({', '.join([f'v_{name}' for name in COMMAND_VARIABLES])}))"
        return link, "onward" if self.routine.is_open else "env"

    def _call(self, call: ir.CallOp) -> None:
        self.settle()
        terms, (link, onward) = self._terms(call), self._context(call)
        if call.builtin == ir.ONWARD:
            self._guarded(call, [f"raise Onward({terms[0]})"])
            return
        given = terms if call.builtin else terms[2:]
        arguments = given[0].code if call.packed else f"[{', '.join([term.code for term in given])}]"
        lines = [f"arguments({arguments})"] if call.packed and not self.routine.debug else []
        if call.builtin is None:
            target, name = terms[:2]
            cached, find = f"{self._table('call', name, 'None')}[{target}]", f"find_verb({target}, {name})"
            receiver = f"{target}, {name}"
        elif call.builtin == "pass" and "pass" not in self._options.protected_functions:
            definer, receiver = self.constant(self.routine.definer), "this, verb"
            word = self._dialect.traits.passed_name
            cached = f"{self._cache('pass')}[{word}][None][{definer}]"
            find = f"find_overridden({definer}, {word}, this)"
        else:
            self._guarded(
                call, [*lines, f"{assigning(call)}invoke({call.builtin!r}, {link}, {onward}, room, {arguments})"]
            )
            self._follow_permissions(call)
            return
        lines += [f"try: x = {cached}", f"except Miss: x = {find}"]
        self._guarded(call, [*lines, f"{assigning(call)}x({link}, {receiver}, {arguments}, {onward}, room - 1)"])
