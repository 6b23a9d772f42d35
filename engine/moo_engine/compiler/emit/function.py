"""Puts a routine's code together as the text of one Python function.

A verb is entered as `function(up, this, verb, args, env, room)`: its caller's link, the command
variables, and how many more calls may be nested. Code that goes on from a saved frame is entered
as `function(up, frame, room, outcome)`.
"""

from __future__ import annotations

from types import CodeType
from typing import Any, NamedTuple

from moo_engine.compiler import ir
from moo_engine.compiler.emit.control_flow import LOCATE, Spot
from moo_engine.compiler.emit.emitter import Emitter
from moo_engine.compiler.emit.reshape import first_part, flatten, is_too_deep, remainder
from moo_engine.compiler.optimize.simplify import simplify
from moo_engine.compiler.options import Options
from moo_engine.compiler.routine import ENTRY, START, Routine
from moo_engine.compiler.target import Target
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.syntax.rules import COMMAND_VARIABLES


class Generated(NamedTuple):
    """It belongs to no world: among the constants a `TableName` stands for a cache, and a `Place` for a site."""

    code: CodeType
    constants: dict[str, Any]
    spots: dict[int, Spot]  # By line of Python.
    variables: list[str]


def generate(
    routine: Routine,
    site: int,
    dialect: Target,
    options: Options,
    emitter_class: type[Emitter] = Emitter,
) -> Generated:
    lowered: ir.Lowered = routine.lowered
    code, forked = (lowered.code, False) if site in (ENTRY, START) else remainder(lowered.code, site) or ([], False)
    if emitter_class.optimizes and site not in (ENTRY, START):  # An observer would see each part as a suspension.
        code = first_part(code)
    code = [*code, ir.Leave("None" if routine.program.is_cell else ir.Const(0))]
    if emitter_class.optimizes:
        code = simplify(code, dialect.traits, routine.debug, options.protected_functions)
    if is_too_deep(code):
        code = flatten(code)
    emitter = emitter_class(routine, code, site == ENTRY, dialect, options)
    emitter.margin = "   "
    emitter.block(code)

    variables = list(dict.fromkeys([*lowered.variables, *COMMAND_VARIABLES] if emitter.relays else lowered.variables))
    head = _entry(emitter, code, variables, dialect) if site == ENTRY else _resumption(routine, site, variables)
    head += [f"{name} = None" for name in (*emitter.owners.names.values(), *emitter.kept_links)]
    head += ["jump = 0"] if emitter.jumps_far else []
    tail = ["except Suspend as e: save(e, locals()); raise"] if emitter.suspends else []
    tail.append(f"except Unwind as e: {LOCATE}; raise")
    if routine.scope is not None and not forked:
        tail.append("finally: keep(locals())")
    parameters = "up, this, verb, v_args, env, room" if site == ENTRY else "up, frame, room, outcome"
    # The outer function only makes `ticks` a closure variable, so that all compiled code can share one.
    lines = ["def outer(ticks):", f" def routine({parameters}):", *([] if IS_PYPY else ["  nonlocal ticks"])]
    lines += ["  " + line for line in [*head, "try:"]]
    spots = {len(lines) + 1 + index: spot for index, spot in emitter.spots.items()}
    payments = {len(lines) + 1 + index: payment for index, payment in emitter.payments.items()}
    lines += emitter.lines + ["  " + line for line in tail]
    name = f"<{routine.definer}:{routine.names!r}>"
    compiled = _inner(_inner(compile("\n".join(lines), name, "exec", dont_inherit=True)))
    return Generated(compiled, {**emitter.constants, "payments": payments}, spots, variables)


def _inner(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))


def _entry(emitter: Emitter, code: ir.Code, variables: list[str], dialect: Target) -> list[str]:
    presets = {name: f"env[{place}]" for place, name in enumerate(COMMAND_VARIABLES)}
    presets.update(this="this", verb="verb", caller="up[2]")
    named = [(name.lower(), value) for name, value in dialect.syntax.constants.items()]
    presets.update({name: emitter.constant(value) for name, value in named if name in variables})
    lines = ["if room < 0: raise too_deep()"]
    lines += [f"v_{name} = {presets[name]}" for name in variables if name in presets]
    unset = {str(each.operands[0]) for each in ir.instructions(code) if isinstance(each, ir.Op) and each.name == "read"}
    lines += [f"{name} = None" for name in sorted(unset)]
    if emitter.lowered.changes_programmer:
        lines.append(f"progr = {emitter.constant(emitter.routine.owner)}")
    return lines


def _resumption(routine: Routine, site: int, variables: list[str]) -> list[str]:
    lowered: ir.Lowered = routine.lowered
    lines = ["this = frame.this; verb = frame.verb; env = frame.command"]
    lines.append(f"x = {'with_presets(frame)' if site == START else 'frame.variables'}.get")
    lines += [f"v_{name} = x({name!r})" for name in variables]
    if isinstance(call := lowered.sites.get(site), ir.CallOp):
        for name in call.live:
            saved = f"frame.temporaries.get({name!r})"
            lines.append(f"{name} = {f'thaw({saved})' if isinstance(name, ir.Walk) else saved}")
    if lowered.changes_programmer:
        lines.append("progr = frame.programmer")
    if routine.is_open:
        lines.append("onward = relay_saved(frame)")
    return lines
