"""Finds a wizard's verb that lets any caller choose what it changes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from moo_engine.analysis.lint.context import LintContext
from moo_engine.analysis.receivers import Receivers
from moo_engine.analysis.remarks import Remark
from moo_engine.db.objects import EXECUTE
from moo_engine.syntax import nodes as n

# Built-ins whose first argument says what is changed, or what is run.
_CHANGERS = frozenset(
    "recycle move chparent chparents renumber set_player_flag boot_player force_input kill_task eval call_function "
    "add_property delete_property clear_property set_property_info "
    "add_verb delete_verb set_verb_info set_verb_args set_verb_code".split()
)
_POWERS = frozenset(["wizard", "programmer"])
_ASKS_WHO = frozenset(["caller_perms", "callers", "set_task_perms"])
_GUARD = re.compile(r"perm|control|trust|allow|auth|secur|guard|check|^(?:ok|may|can)(?:_|$)|_ok$|writ(?:e)?able|owner")


def unguarded_changes(code: LintContext) -> Iterator[Remark]:
    """Any look at who is calling counts as a guard.

    Only when `strict` does a setter count, whose caller chooses just the value: most verbs in cells are a wizard's.
    """
    verb, has_permissions = code.receivers.verb, code.namespace.presentation.has_permissions
    if not (has_permissions and verb and verb.perms & EXECUTE and code.members.db.is_wizard(verb.owner)):
        return
    chosen = _Chosen(code.receivers)
    for node in code.nodes:
        if what := _change(node, chosen, code.strict):
            if not any(map(_is_guard, code.nodes)):
                message = (
                    f"Any code can call this wizard's verb, and so {what}. "
                    "Test caller_perms() first, or start with set_task_perms(caller_perms())."
                )
                yield Remark("unguarded", node.start, node.end, message)
            return


def _change(node: n.Node, chosen: _Chosen, strict: bool) -> str:
    if type(node) is n.Call:
        name = node.name.lower()
        if name == "shutdown":
            return "shut the server down"
        if name in _CHANGERS and node.arguments and chosen(node.arguments[0]):
            return f"use {name}() on whatever it likes"
    elif type(node) is n.Assign:
        target = node.target
        while isinstance(target, n.Index | n.Range):
            target = target.sequence
        match target:
            case n.Property(name=n.Literal(value=str() as name)):
                if chosen(target.target):
                    return f"set .{name} on any object"
                if strict and any(map(chosen, n.walk(node.value))):
                    return f"choose the value of .{name}"
                if name.lower() in _POWERS and not (isinstance(node.value, n.Literal) and node.value.value == 0):
                    return f"set a {name.lower()} bit"
            case n.Property() if chosen(target.target) or chosen(target.name):
                return "set a property of its choice"
    return ""


def _is_guard(node: n.Node) -> bool:
    match node:
        case n.Variable():
            return node.name.lower() == "caller"
        case n.Call():
            return node.name.lower() in _ASKS_WHO
        case n.VerbCall(name=n.Literal(value=str() as name)):
            return _GUARD.search(name.lower()) is not None
        case n.If():  # As in `if (!player.wizard)`.
            inside = n.walk(*[arm.condition for arm in node.arms])
            return any(isinstance(each, n.Literal) and each.value in ("wizard", "owner") for each in inside)
    return False


class _Chosen:
    """Says whether a value comes straight from the verb's arguments."""

    def __init__(self, receivers: Receivers) -> None:
        self._sources = receivers.sources
        self._known = {"args": True}

    def __call__(self, node: n.Node | None) -> bool:
        match node:
            case n.Variable():
                if (key := node.name.lower()) not in self._known:
                    self._known[key] = False
                    self._known[key] = any(map(self, self._sources(key)))
                return self._known[key]
            case n.Index() | n.Range():
                return self(node.sequence)
            case n.Splice():
                return self(node.items)
            case n.Assign():
                return self(node.value)
            case n.Conditional():
                return self(node.consequent) or self(node.alternative)
            case n.Call(arguments=[first]) if node.name.lower() == "toobj":
                return self(first)
        return False
