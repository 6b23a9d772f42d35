"""COOL's errors as the user reads them: where, what, and what to try."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any

from moo_engine.analysis.diagnostics import excerpt, locate
from moo_engine.analysis.help import signature
from moo_engine.analysis.hints.ticks import where_ticks_went
from moo_engine.languages.cool.values import Remote, on_one_line, type_name
from moo_engine.languages.cool.workbench.namespace import CoolNamespace
from moo_engine.runtime.stack import Activation
from moo_engine.runtime.task import Failed
from moo_engine.syntax.line_forms import NAMED_LINE
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.values.errors import Abort
from moo_engine.values.types import Obj, Value
from moo_engine.views.data import Failure, Span, Text
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.values import short_literal

_MOST_CALLS = 8

# Each is tried on the line, with § where the parser stopped.
_HABITS = {
    r"\d\.§\d": "COOL has no floats.",
    r"§(var|ignore)\b": "`var` and `ignore` lines come before a method's first statement.",
    r"§(num|str|obj|list|map|err|verb)\b": "An object's variables and verbs come before its methods.",
    r"§method\b": "A method goes inside `object NAME ... endobject`, or in a %%verb OBJ.NAME cell.",
    r"\bvar\b.*§\w": "That word is reserved, so it cannot name a variable.",
    r"\.\w+\s*§=": "Only an object's own methods can set its variables. Send it a message that does.",
    r"\]\s*\[.*§=": "Only one index can be assigned. Copy the inner list out, change it, and put it back.",
    r"\$\w+\s*§=": "Only #0's own methods can set its variables.",
    r"§=": "Assignment is a statement, not an expression. Equality is ==.",
    r"§`|\btry\b": "COOL has no try or catch: `ignore E_DIV;` at a method's start makes that error a value.",
    r"\bfork\b": "A new thread is at (time() + 5) ... endat.",
    r"-§>": "A map is written [key => value].",
    r"\$§\]": "To the end is written items[2..], and the last is items[lengthof(items)].",
    r"§//|/§/": 'A comment is /* like this */, or a string by itself: "Like this.";',
}
_MOO_NAMES = {
    "length": "lengthof(x)",
    "notify": "echo(text)",
    "create": "clone()",
    "recycle": "destroy()",
    "suspend": "sleep(seconds)",
    "toint": "tonum(x)",
    "toliteral": "tostr(x)",
    "listset": "listassign()",
    "chparent": "chparents(list)",
    "kill_task": "kill(id)",
    "queued_tasks": "ps()",
    "print": "echo(text)",
}
_ABORTS = {
    "ticks": "A thread's ticks are shared by all its calls. Look for an endless loop, or renew them with sleep(1).",
    "seconds": "The thread worked on very large values for too long.",
}


def syntax_failure(namespace: CoolNamespace, error: CompileError, lines_above: int) -> Failure:
    problem, source = error.problems[0], error.source
    line = lines_above + source.count("\n", 0, problem.start) + 1
    message = " ".join(problem.message.split())
    summary = f"Line {line}:  {message[0].upper()}{message[1:]}"
    hints = [Span(hint, "hint") for hint in _syntax_hints(namespace, source, problem) if hint]
    return Failure(
        "Syntax error", summary, [Span(summary, "error"), *excerpt(source, problem.start, problem.end), *hints]
    )


def _syntax_hints(namespace: CoolNamespace, source: str, problem: Problem) -> list[str]:
    first = source.rfind("\n", 0, problem.start) + 1
    before, after = source[first : problem.start][-500:], source[problem.start :][:500].partition("\n")[0]
    kind, _, name = " ".join(problem.message.split()).partition(": ")
    if (typed := NAMED_LINE.fullmatch(before + after)) and namespace.resolve(typed[1]) is None:
        return [f"If {typed[1]} is a player, %connect {typed[1]} comes first."]
    if kind == "Built-in function not found":
        if name.lower() in _MOO_NAMES:
            return [f"COOL writes that as {_MOO_NAMES[name.lower()]}."]
        nearest = did_you_mean(name, namespace.syntax.functions, "{}()")
        return [nearest or f"A method is sent to an object, as in this.{name}(). %help builtins lists the functions."]
    if kind == "Variable not declared":
        known = [*namespace.variables, *re.findall(r"[A-Za-z_]\w*", source[: problem.start][-5000:])]
        nearest = did_you_mean(name, [each for each in known if each.lower() != name.lower()])
        return [nearest or f"A method declares it with `var {name};`, and an object with its type: `num {name};`."]
    if kind == "Server not found":
        return [f"The servers are {', '.join(namespace.server.links.servers)}. %server {name} adds one."]
    if kind != "syntax error":
        return []
    if (far := re.match(r"@(\w+)", after)) and (named := re.search(r"\$?[A-Za-z_]\w*$", before)):
        if far[1].lower() in namespace.members():
            return [f"There is no object {named[0]} on {far[1]}."]
        return [f"The server {far[1]} is not in this shell, so write a number there, as in #13@{far[1]}."]
    words = set(problem.expected)
    if "if" in words:
        words = {each for each in words if each.startswith(("end", "else"))} | {"a statement"}
    expected = " or ".join(sorted([word if " " in word else f"`{word}`" for word in words - {"@"}]))
    habit = next((hint for pattern, hint in _HABITS.items() if re.search(pattern, f"{before}§{after}", re.I)), "")
    return [f"Expected {expected}." if expected else "", habit]


def task_failure(namespace: CoolNamespace, failure: Failed, player: Obj | None) -> Failure:
    """`player` is given for a thread other than the cell's own."""
    error, message = failure.error, failure.message
    home = _home(namespace, failure)
    if isinstance(error, Abort):
        name = {"interrupted": "Interrupted", "ticks": "E_TICKS"}.get(error.reason, "Aborted")
        summary, hints = name if name == "Interrupted" else message, [_ABORTS.get(error.reason, "")]
        hints += where_ticks_went(home) if error.reason == "ticks" else []
    else:
        name, summary, hints = repr(error.code), f"{message} ({error.code!r})", _hints(home, *error.cause or [""])
    lines: list[Text] = []
    if player is not None:
        where = f" on {home.server.links.name}" if home is not namespace else ""
        lines.append(Span(f"In a thread of {home.name_of(player) or player}'s{where}:", "dim"))
    runs = [[*run] for _, run in groupby(failure.stack, lambda entry: (entry.definer, entry.verb, entry.line))]
    for place, (entry, *repeats) in enumerate(runs[:_MOST_CALLS]):
        line, shown = locate(entry.site) if entry.site else (entry.line, [])
        where = f"{_title(home, entry)}, line {line}"
        lines += (
            [Span(f"... called from {where}", "dim"), *shown[:1]]
            if place
            else [Span(f"{where}:  {summary}", "error"), *shown]
        )
        lines += [Span(f"... and so on, {len(repeats)} more times", "dim")] if repeats else []
    lines += [Span(f"... {len(runs) - _MOST_CALLS} more calls", "dim")] if len(runs) > _MOST_CALLS else []
    return Failure(
        name, message, [*(lines if runs else [Span(summary, "error")]), *[Span(h, "hint") for h in hints if h]]
    )


def _home(namespace: CoolNamespace, failure: Failed) -> CoolNamespace:
    """The server on which a thread began."""
    site = failure.stack[-1].site if failure.stack else None
    for member in namespace.members().values() if site else ():
        record = member.db.objects.get(failure.stack[-1].definer)
        if site and record and any(method.routine is site.routine for method in record.verbs):
            return member
    return namespace


def _title(namespace: CoolNamespace, entry: Activation) -> str:
    if entry.site and entry.site.routine.program.is_cell:
        return "Cell"
    definer: Any = entry.definer
    name = entry.site.routine.names if entry.site else entry.verb
    inherited = f" (this == {entry.this})" if entry.this is not definer else ""
    return f"{definer if isinstance(definer, Remote) else namespace.expression_for(definer)}.{name}{inherited}"


def _shown(value: Value) -> str:
    return (
        f"{'an' if type_name(value)[0] in 'oe' else 'a'} {type_name(value)} ({on_one_line(short_literal(value, 30))})"
    )


def _hints(namespace: CoolNamespace, subject: str, *facts: Any) -> list[str]:
    """See `MooError` for the subjects and their facts. COOL adds "method"."""
    objects, builtins = namespace.server.objects, namespace.dialect.builtins
    match subject, facts:
        case "because", [sentence]:
            return [sentence.replace("Verb calls", "Messages").replace("a verb", "a method")]
        case "operands", [operator, *values]:
            mixes_text = operator == "+" and any(type(value) is str for value in values)
            return [
                f"{operator} cannot take {' and '.join(map(_shown, values))}.",
                "tostr(x) makes text." if mixes_text else "",
            ]
        case "index", [sequence, index]:
            return [f"There is no element {index}: they count from 1, and this has {len(sequence):,}."]
        case "object", [number]:
            return [f"There is no object {number}."]
        case "arguments", [name, count]:
            return [f"It was given {count}, and is written {signature(builtins[name])}."]
        case "argument", [name, place, value]:
            usage = "" if name == "at" else f" It is written {signature(builtins[name])}."
            return [f"Argument {place} of {name}() cannot be {_shown(value)}.{usage}"]
        case "method", [number, name] if record := objects.find(number):
            if objects.holder(record, name.lower()):
                return [f"{name} is a variable of {namespace.label(number)}, which only its own methods can read."]
            names = [method.names for each in objects.search_order(record) for method in each.verbs]
            return [f'{namespace.label(number)} has no method "{name[:60]}". {did_you_mean(name, names)}'.rstrip()]
    return []
