"""Why an error was raised, in a sentence or two. MOO code never sees these."""

from __future__ import annotations

import re
from typing import Any

from moo_engine.analysis.help import signature
from moo_engine.analysis.hints.misplaced import cell_line_hint, command_hint, nearby_hint
from moo_engine.analysis.hints.ticks import tick_limit, where_ticks_went
from moo_engine.runtime.stack import Activation
from moo_engine.runtime.task import Failed
from moo_engine.syntax import nodes as n
from moo_engine.syntax.cells import cell_lines
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES
from moo_engine.values.errors import MooError
from moo_engine.values.types import AMBIGUOUS, FAILED_MATCH, NOTHING, SYSTEM, Err, Obj, Value
from moo_engine.views.namespace import Namespace
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.values import describe_type, short_literal
from moo_engine.views.wording import counted

_ABORTS = {
    "memory": "The task was using more memory than the server can spare.",
    "seconds": "The task ran for too long, or tried to build a string or list larger than the server allows.",
}
_NO_OBJECT = {
    NOTHING: "#-1 means no object at all, as when a thing is nowhere or a command names nothing.",
    AMBIGUOUS: "#-2 means that the words of a command matched more than one object.",
    FAILED_MATCH: "#-3 means that the words of a command matched no object.",
}
_OTHER_LANGUAGES = {
    **dict.fromkeys(("true", "false"), "MOO has no true or false: use 1 and 0."),
    **dict.fromkeys(("none", "null", "nil"), "MOO has no null: use 0, or #-1 for no object."),
    "self": "The object that a verb runs on is called `this`.",
}
_NEEDS = {
    "[]": "Only a list or a string can be indexed, and only by an integer",
    "[..]": "A range is taken from a list or a string, between two integers",
    "[] =": "A character of a string can be replaced only by a string",
    "[..] =": "A range of a list is replaced by a list, and of a string by a string",
    ".": "A property is read from an object, by a name that is a string",
    ":": "A verb is called on an object, by a name that is a string",
    "$": "$ is the length of a list or a string",
    "@": "@ splices only a list",
    "{} =": "A scattering assignment takes apart only a list",
    "for": "A loop goes through a list, or a range between two integers or two objects",
    "in": "`in` looks in a list; to look in a string, use index(text, part)",
}


def runtime_hints(namespace: Namespace, failure: Failed) -> list[str]:
    error = failure.error
    if not isinstance(error, MooError):
        if error.reason == "ticks":
            return [tick_limit(namespace), *where_ticks_went(namespace)]
        return [_ABORTS.get(error.reason, "")]
    top = next((entry for entry in failure.stack if entry.site), None)
    if top is None or not error.cause:
        return []
    subject, *facts = error.cause
    explain = getattr(_Explainer(namespace, top), subject, None)
    return explain(*facts) if explain else []


def _shown(value: Value) -> str:
    return f"{describe_type(value)} ({short_literal(value, 30)})"


class _Explainer:
    """One method for each subject of `MooError`."""

    def __init__(self, namespace: Namespace, top: Activation) -> None:
        assert top.site is not None
        self._namespace, self._db, self._top, self._site = namespace, namespace.db, top, top.site

    def quota(self, owner: Obj, quota: int) -> list[str]:
        hints = [f"{owner}.ownership_quota is {quota}, so {owner} may own no more objects."]
        recycler = self._namespace.resolve("$recycler")
        record = self._db.objects.get(recycler) if type(recycler) is Obj else None
        if quota < 0 and record and self._db.callable_verb(record, "_create"):
            hints.append(
                "This core counts bytes instead, and bars create(). Use $recycler:_create(parent), or %%object."
            )
        return hints

    def because(self, sentence: str) -> list[str]:
        return [sentence]

    def operands(self, operator: str, *values: Value) -> list[str]:
        kinds = {type(value) for value in values}
        if operator in (".", ":") and type(values[0]) is not Obj:
            values = values[:1]
        given = " and ".join(map(_shown, values))
        if operator == "for" and kinds == {str} and len(values) == 1:
            return [
                f"{_NEEDS[operator]}. This has {given}.",
                "For its characters, loop with: for i in [1..length(text)]",
            ]
        if operator in _NEEDS:
            advice = (
                "To measure a list or a string, use length(x)." if operator == "." and bool(kinds & {list, str}) else ""
            )
            return [f"{_NEEDS[operator]}. This has {given}.", self._stray_error(kinds) or advice]
        advice = self._stray_error(kinds)
        if kinds == {int, float}:
            advice = "Integers and floats do not mix. Convert one with tofloat() or toint()."
        elif operator == "+" and list in kinds:
            advice = "To add an item to a list, write {@items, item}; to join two lists, {@one, @other}."
        elif operator == "+" and str in kinds:
            advice = 'To join values as text, use tostr(), as in tostr("total: ", 3).'
        elif (
            operator == "*"
            and kinds == {int, str}
            and not any(str(each).isdecimal() for each in values if type(each) is str)
        ):
            advice = "* does not repeat a string. Join copies with + in a loop."
        elif kinds == {int, str} and not advice:
            advice = "toint() turns a string of digits into a number."
        return [f"{operator} cannot take {given}.", advice]

    @staticmethod
    def _stray_error(kinds: set[Any]) -> str:
        return "Something earlier gave an error as its value, without raising it." if Err in kinds else ""

    def index(self, sequence: Any, index: int) -> list[str]:
        if index < 1:
            return ["MOO counts from 1: the first item is [1], and the last is [$]."]
        noun = "character" if type(sequence) is str else "item"
        hints = [f"There is no {noun} {index}: {short_literal(sequence, 40)} has {counted(len(sequence), noun)}."]
        node = self._site.node
        is_assigned = node and re.match(r"\s*=(?![=>])", self._site.routine.program.source[node.end :])
        if is_assigned and noun == "item":
            hints.append("Assigning does not make a list longer. To add an item, write items = {@items, item};")
        return hints

    def range(self, sequence: Any, first: int, last: int) -> list[str]:
        return self.index(sequence, min(first, last) if min(first, last) < 1 else max(first, last))

    def scatter(self, items: list[Value], least: int, most: int | None) -> list[str]:
        wanted = f"at least {least}" if most is None else str(least) if least == most else f"{least} to {most}"
        return [f"The left side takes {wanted}, but {short_literal(items, 40)} has {counted(len(items), 'item')}."]

    def variable(self, name: str) -> list[str]:
        namespace, program, key = self._namespace, self._site.routine.program, name.lower()
        if key in _OTHER_LANGUAGES:
            return [_OTHER_LANGUAGES[key]]
        if not program.is_cell and namespace.resolve(key) is not None and key not in program.tree().assigned:
            return [f'"{name}" is a variable of cells, and verbs do not see those. Use `this`, a $name or a property.']
        line = self._cell_line()
        if hint := cell_line_hint(namespace, line, len(line)) or (
            line.strip(" ;") == name and command_hint(namespace, name)
        ):
            return [hint]
        if key in program.tree().assigned:
            return [f'"{name}" is read here before anything has been assigned to it.']
        if key in namespace.dialect.builtins:
            return [f"{name} is a built-in function: call it with brackets, or ask about it with {name}?"]
        if namespace.resolve(f"${name}") is not None:
            return [f'Nothing is called "{name}". Did you mean ${name}?']
        known = [
            *program.tree().assigned,
            *CALL_VARIABLES,
            *COMMAND_VARIABLES,
            *(namespace.variables if program.is_cell else ()),
        ]
        advice = (program.is_cell and nearby_hint(namespace, name)) or did_you_mean(name, known)
        hints = [f'Nothing has been assigned to "{name}". {advice}'.strip()]
        if program.is_cell and not (advice or namespace.variables or program.tree().assigned):
            hints.append("No cell has defined a name in this world yet. If an earlier cell should, run that first.")
        return hints

    def _cell_line(self) -> str:
        """The whole line as it was typed, which is more than the code if that is a magic's argument."""
        program, node = self._site.routine.program, self._site.node
        if not (program.is_cell and program.origin and node):
            return ""
        cell, above = program.origin
        return "".join(cell_lines(cell)[above + program.source.count("\n", 0, node.start) :][:1])

    def object(self, number: Obj) -> list[str]:
        node, program = self._site.node, self._site.routine.program
        if number is NOTHING and program.is_cell and node and re.match(r"this\s*[.:]", program.source[node.start :]):
            return ["`this` means an object only inside one of its verbs. In a cell, use the object's name."]
        if number in _NO_OBJECT:
            return [_NO_OBJECT[number], "valid(x) tests for that."]
        was = "has been recycled" if 0 <= number.number <= self._db.max_object else "does not exist"
        return [f"{number} {was}. valid(x) tests for that."]

    def property(self, number: Obj, name: str) -> list[str]:
        missing = f'{self._namespace.label(number)} has no property "{name}".'
        if (record := self._db.objects.get(number)) is None:
            return [missing]
        if self._db.verbs_named(record, name):
            return [f"{missing} It has a verb of that name, which is called with a colon: :{name}()"]
        known = [*self._db.property_names(record), *self._namespace.dialect.properties]
        if number is SYSTEM and (nearest := did_you_mean(name, record.defined, "${}")):
            return [f"{missing} {nearest}"]
        return [f"{missing} {did_you_mean(name, known) or 'add_property() or %%object defines one.'}"]

    def verb(self, number: Obj, name: Value) -> list[str]:
        label, record = self._namespace.label(number), self._db.objects.get(number)
        if record is None or not isinstance(name, str):
            return [f"{label} has no verb {short_literal(name)}."]
        found = self._db.verbs_named(record, name)
        if found and isinstance(node := self._site.node, n.Call) and node.name.lower() != "pass":
            return [
                f'{label} does not define "{name}" itself:'
                f" it inherits it from {self._namespace.label(found[0].definer)}."
            ]
        if found:
            where = f"{self._namespace.expression_for(found[0].definer)}:{found[0].names}"
            return [f"{where} exists, but code can call a verb only if it has the x bit, and this one does not."]
        if self._db.slot(record, name.lower()):
            return [f'{label} has no verb "{name}". It has a property of that name, which is read with a dot: .{name}']
        advice, place = did_you_mean(name, self._db.verb_names(record)), self._db.objects.get(record.location)
        if not advice and place and self._db.callable_verb(place, name):
            advice = f"Its .location, {self._namespace.label(place.id)}, has one."
        return [f'{label} has no verb "{name}". {advice}'.strip()]

    def arguments(self, name: str, count: int) -> list[str]:
        builtin = self._namespace.dialect.builtins[name]
        return [f"{name}() was given {counted(count, 'argument')}. It is called as {signature(builtin)}."]

    def argument(self, name: str, position: int, value: Value) -> list[str]:
        builtin = self._namespace.dialect.builtins.get(name)
        usage = f" It is called as {signature(builtin)}." if builtin else ""
        return [f"Argument {position} of {name}() cannot be {_shown(value)}.{usage}"]

    def _running_as(self) -> str:
        top, label = self._top, self._namespace.label(self._top.programmer)
        is_owner = top.definer is not NOTHING and top.programmer is self._site.routine.owner
        return f"This ran with the permissions of {label}{', who owns the verb' if is_owner else ''}."

    def wizard(self, action: str) -> list[str]:
        return [f"Only a wizard may {action}.", self._running_as()]

    def denied(self, kind: str, number: Obj, name: str, owner: Obj, bit: str) -> list[str]:
        label = self._namespace.label
        thing = label(number) if kind == "object" else f'The {kind} "{name}" of {label(number)}'
        remedy = (
            f"Its {bit} bit would allow this, but is not set." if bit else "Only its owner or a wizard may do this."
        )
        return [f"{thing} is owned by {label(owner)}. {remedy}", self._running_as()]
