"""Help on what is under the cursor, or on the call around it. No MOO code is run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from moo_engine.analysis.cursor_context import CursorContext, context_at
from moo_engine.analysis.cursor_place import InCode, place_of
from moo_engine.analysis.help import help_for, signature
from moo_engine.analysis.static_values import Known, Sketch, opener_of
from moo_engine.db.objects import Verb
from moo_engine.syntax.scan import BRACKETS, scan, solid_tokens
from moo_engine.values.types import Obj
from moo_engine.views.data import Span, View, visible
from moo_engine.views.namespace import Namespace
from moo_engine.views.objects import value_view
from moo_engine.world.command_parser import candidates, find_verb, parse_command

_REST_OF_NAME = re.compile(r"(?:[$#]|%%?)?\w*")
_NUMBER = re.compile(r"#[0-9]{1,18}\Z")
_SCATTER = re.compile(r"^\s*\{(.*)\}\s*=\s*args\s*;", re.MULTILINE)
_NTH_ARGUMENT = re.compile(r"^\s*(\w+)\s*=\s*args\[([0-9])\]\s*;", re.MULTILINE)
_MOST_CALLS = 10  # Brackets that are looked out through.


def inspect_at(
    namespace: Namespace, text: str, cursor: int, with_source: bool = False, is_playing: bool = False
) -> View | None:
    cursor = max(0, min(cursor, len(text)))
    end = rest.end() if (rest := _REST_OF_NAME.match(text, cursor)) else cursor
    context = context_at(place_of(namespace, text, end, is_playing))
    if context.kind in ("command", "thing"):  # Its objects decide which verb a command runs.
        context = context._replace(code=context.code + text[end:].partition("\n")[0])
    if (view := help_on(context, text[end:].lstrip().startswith("("), with_source)) is not None:
        return view
    for callee, _ in _calls_around(context):
        if (view := help_on(callee, True, with_source)) is not None:
            return view
    return help_for(namespace, f"%{context.magic.name}") if context.magic else None


def signature_of(context: CursorContext) -> list[Span]:
    """One line on how to write the call or magic that the cursor is in, with the present argument made strong."""
    namespace = context.namespace
    for callee, commas in _calls_around(context):
        if callee.kind in ("name", "start") and (builtin := namespace.dialect.builtins.get(callee.typed.lower())):
            return _marked(signature(builtin), commas)
        if callee.kind in ("call", "system") and (verb := _verb(callee)):
            return [*_marked(f"{callee.typed}({parameters_of(verb)})", commas), Span(f"  on {verb.definer}", "dim")]
    magic = context.magic or (namespace.magics().get(context.typed.lstrip("%")) if context.kind == "magic" else None)
    return [Span(magic.usage)] if magic else []


def _calls_around(context: CursorContext) -> Iterator[tuple[CursorContext, int]]:
    """What each open call calls, innermost first, and how many arguments it has had."""
    tokens = solid_tokens(context.code)
    end = len(tokens)
    for _ in range(_MOST_CALLS):
        if (start := opener_of(tokens, end)) < 1:
            return
        if tokens[start].text == "(" and tokens[start - 1].kind == "name":
            arguments = context.code[tokens[start].start + 1 :]
            commas = len(_split_at_commas(arguments)) - 1
            yield context_at(InCode(context.scope, context.code[: tokens[start].start].rstrip())), commas
        end = start


def _verb(context: CursorContext) -> Verb | None:
    db, record = context.scope.namespace.db, context.scope.record(context.owner)
    return next(iter(db.verbs_named(record, context.typed)), None) if record and context.typed else None


def parameters_of(verb: Verb, room: int = 60) -> str:
    """A verb declares no parameters, but most start by naming their arguments. Defaults are left out if long."""
    source = verb.program.source if verb.program else ""
    if scatter := _SCATTER.search(source):
        if len(scatter[1]) <= room:
            return scatter[1]
        return ", ".join([part.partition("=")[0].strip() for part in _split_at_commas(scatter[1])])
    named = {int(place): variable for variable, place in reversed(_NTH_ARGUMENT.findall(source))}
    listed = ", ".join([named.get(place, "_") for place in range(1, max(named, default=0) + 1)])
    return listed or ("..." if "args" in source else "")


def _split_at_commas(code: str) -> list[str]:
    """But for those in strings and brackets."""
    parts, depth = [""], 0
    for _, text, _ in scan(code):
        depth += (text in BRACKETS) - (text in BRACKETS.values())
        if text == "," and not depth:
            parts.append("")
        else:
            parts[-1] += text
    return parts


def _marked(line: str, argument: int) -> list[Span]:
    head, bracket, rest = visible(line).partition("(")
    inside, closer, tail = rest.rpartition(")")
    parts = inside.split(",") if "[" in inside and "?" not in inside else _split_at_commas(inside)
    place = min(argument, len(parts) - 1) if re.search(r"@|\.\.\.", parts[-1]) else argument
    spans = [Span(head + bracket)]
    for number, part in enumerate(parts):
        before, name, after = part.partition(part.strip(" []") or " ")
        spans += [Span(("," if number else "") + before), Span(name, "strong" if number == place else ""), Span(after)]
    return [*spans, Span(closer + tail)]


def help_on(context: CursorContext, is_called: bool, with_source: bool = False) -> View | None:
    """On just the word that has been typed."""
    namespace, scope, name = context.namespace, context.scope, context.typed
    record = scope.record(context.owner)
    known: Known = None
    verb = None
    match context.kind:
        case "magic":
            return help_for(namespace, "%" + name.lstrip("%"))
        case "name" | "start" | "object" if name:
            if is_called or (known := scope.look_up(name)) is None:
                return help_for(namespace, name)
        case "system" if not is_called:
            known = scope.look_up(f"${name}")
        case "system" | "call" | "verb":
            verb = _verb(context)
        case "property" if record and scope.property_of(record.id, name) is not None:
            return namespace.presentation.property_view(record, name)
        case "command" | "thing" if record and (command := parse_command(namespace.db, record.id, context.code)):
            if context.kind == "thing" and name.strip():
                known = command.dobj if command.dobjstr.startswith(name.strip()) else command.iobj
            if not scope.record(known):
                found = find_verb(namespace.db, command) or next(candidates(namespace.db, command), None)
                known, verb = None, found.verb if found else None
        case "nothing" if number := _NUMBER.search(context.code[-20:]):
            known = Obj(int(number[0][1:]))
    if verb:
        return namespace.presentation.verb_view(verb, with_source)
    if record := scope.record(known):
        return namespace.presentation.object_view(record, with_source)
    return None if known is None or isinstance(known, Sketch) else value_view(namespace, known)
