"""Checks calls of built-in functions against their declarations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from moo_engine.analysis.hints.syntax import syntax_hints
from moo_engine.analysis.lint.context import MOST_GUESSES, LintContext
from moo_engine.analysis.lint.flow import bindings_in
from moo_engine.analysis.other_dialect import foreign_function
from moo_engine.analysis.remarks import Edit, Remark, misspelt
from moo_engine.compiler.builtin import Builtin
from moo_engine.syntax import nodes as n
from moo_engine.syntax.problems import Problem
from moo_engine.values.maps import Map
from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace
from moo_engine.views.values import TYPE_PHRASES

_PRESETS: dict[str, type] = {
    **dict.fromkeys(("argstr", "dobjstr", "prepstr", "iobjstr", "verb"), str),
    **dict.fromkeys(("player", "dobj", "iobj"), Obj),
    "args": list,
}
_SETTERS = (n.Assign, n.ForList, n.ForRange, n.While, n.Fork, n.Handler)
_SEQUENCES = (str, list, Map)  # length() is declared to take anything, as function_info() says, and checks for itself.


def wrong_calls(code: LintContext) -> Iterator[Remark]:
    builtins, guesses = code.namespace.dialect.builtins, MOST_GUESSES
    calls = _BuiltinCalls(code.nodes, builtins, is_open=code.is_cell or not code.is_moo)
    for node in code.nodes:
        if isinstance(node, n.Call) and (code.is_moo or node.name != "pass"):
            if builtin := builtins.get(node.name.lower()):
                yield from calls.check(node, builtin)
            else:
                yield _unknown(code.namespace, node, (guesses := guesses - 1) >= 0)


def _unknown(namespace: Namespace, call: n.Call, may_guess: bool) -> Remark:
    if message := foreign_function(namespace, call.name):
        return Remark("dialect", call.start, call.end, message)
    remark = Remark("unknown-builtin", call.start, call.start + len(call.name), f"There is no built-in {call.name}().")
    unknown = Problem(f"Unknown built-in function: {call.name}", 0, len(call.name))
    hints = syntax_hints(namespace, call.name, unknown, 0)[2] if may_guess else []
    if habit := re.fullmatch(r"MOO writes that as (?:([\w:]+)\()?.*", "".join(hints)):
        fix = Edit(remark.start, remark.end, habit[1]) if habit[1] else None
        return remark._replace(message=f"{remark.message} {habit[0]}", fix=fix)
    return misspelt(remark, call, call.name, namespace.dialect.builtins if may_guess else (), "{}()")


class _BuiltinCalls:
    """With `is_open`, as in a cell, any variable may hold anything from before."""

    def __init__(self, nodes: list[n.Node], builtins: Mapping[str, Builtin], is_open: bool) -> None:
        self._builtins = builtins
        self._variables: dict[str, type | None] = {}
        if not is_open:
            setters = [each for each in nodes if isinstance(each, _SETTERS)]
            bound = [(key, self._type(value) if value else None) for key, value in bindings_in(setters)]
            self._variables = dict(_PRESETS)
            for key, kind in bound:
                self._variables[key] = kind if self._variables.get(key, kind) is kind else None

    def check(self, call: n.Call, builtin: Builtin) -> Iterator[Remark]:
        _, parameters, required, rest, _ = builtin.signature
        if fault := wrong_count(call.arguments, required, None if rest else len(parameters)):
            yield Remark("argument-count", call.start, call.end, f"{builtin.name}() {fault}", "E_ARGS")
            return
        for place, (argument, parameter) in enumerate(zip(call.arguments, parameters, strict=False), 1):
            if isinstance(argument, n.Splice):
                return
            wanted = _SEQUENCES if builtin.name == "length" else parameter.types
            if wanted and (kind := self._type(argument)) and kind not in wanted:
                choices = " or ".join(
                    [TYPE_PHRASES[each] for each in wanted if each in TYPE_PHRASES] or map(_name, wanted)
                )
                message = f"Argument {place} of {builtin.name}() must be {choices}, and this is {_name(kind)}."
                yield Remark("argument-type", argument.start, argument.end, message, "E_TYPE")

    def _type(self, node: n.Expression) -> type | None:
        """The type that it always has, if that is plain to see."""
        match node:
            case n.Literal():
                return type(node.value)
            case n.Variable():
                return self._variables.get(node.name.lower())
            case n.ListOf():
                return list
            case n.MapOf():
                return Map
            case n.Unary(operator="!") | n.Binary(operator="==" | "!=" | "<" | "<=" | ">" | ">=" | "in"):
                return int
            case n.Binary(operator="+" | "-" | "*" | "/" | "%"):
                return kind if (kind := self._type(node.left)) in (int, float, str) else None
            case n.Assign():
                return self._type(node.value)
            case n.Call() if builtin := self._builtins.get(node.name.lower()):
                returns = builtin.signature.returns
                return returns[0] if returns and len(returns) == 1 else None
        return None


def wrong_count(arguments: n.Items, least: int, most: int | None) -> str:
    """The end of a sentence, if the arguments cannot be as many as are wanted."""
    count = sum([not isinstance(each, n.Splice) for each in arguments])
    is_exact = count == len(arguments)
    if not ((count < least and is_exact) or (most is not None and count > most)):
        return ""
    takes = f"at least {least}" if most is None else _span(least, most)
    plural = "s" if takes.split()[-1] != "1" else ""
    return f"takes {takes} argument{plural}, not {count}{' or more' if not is_exact else ''}."


def _span(least: int, most: int) -> str:
    return str(most) if least == most else f"{least} {'or' if most == least + 1 else 'to'} {most}"


def _name(kind: type) -> str:
    return TYPE_PHRASES.get(kind) or f"a value of type {kind.__name__.upper()}"
