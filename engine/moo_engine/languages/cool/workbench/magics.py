"""Defining objects in cells, and the magics that work otherwise in a COOL world."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, NamedTuple

from moo_engine.analysis.findings import on_saving
from moo_engine.db.objects import Object, Verb
from moo_engine.languages.cool.definitions import SYMBOLS, written_lines
from moo_engine.languages.cool.objects import is_blocked, new_method
from moo_engine.languages.cool.parser import chunks
from moo_engine.languages.cool.waiting import Thread, calls_of, id_of
from moo_engine.languages.cool.workbench.linking import link_served
from moo_engine.languages.cool.workbench.looking import method_view
from moo_engine.languages.cool.workbench.namespace import CoolNamespace, namespace_of
from moo_engine.languages.cool.workbench.nesting import divide
from moo_engine.shell.arguments import ObjectRef, Phrase, Word
from moo_engine.shell.magic import magic, magics_in
from moo_engine.shell.magics.building import edit_and_run
from moo_engine.shell.shell import Shell
from moo_engine.syntax.cells import Code
from moo_engine.syntax.magics import Argument, Body, Magic
from moo_engine.syntax.problems import CompileError
from moo_engine.values.literals import quote
from moo_engine.values.types import Obj
from moo_engine.views.data import Notice, Span, Table, Text, View
from moo_engine.views.errors import ShellError
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.wording import duration
from moo_engine.workspace.console import Console
from moo_engine.workspace.lookups import find_object

_MOST_ROWS = 200
_ONLY_FOR_MOO = {
    **dict.fromkeys(("export", "import"), "%save NAME.cool writes the world's source, and a cell takes any of it."),
    **dict.fromkeys(("remote", "pull", "push", "practice", "there"), "COOL servers link instead: see %help server."),
    "explain": "A COOL world parses commands itself. %%trace shows the methods that one runs.",
    "rename": "%callers OBJ.METHOD lists the methods to edit.",
    "map": "%tree shows the objects, and %who where the players are.",
}


def adapted(original: Magic) -> Magic:
    if original.name in _ONLY_FOR_MOO:
        raise ShellError(f"{original.title} is for MOO worlds.", _ONLY_FOR_MOO[original.name], takes_back=True)
    if original.name == "serve":
        return replace(original, function=_then_linking(original.function))
    return _OWN.get(original.name, original)


def _then_linking(serve: Callable[..., View | None]) -> Callable[..., View | None]:

    @wraps(serve)
    def serve_and_link(shell: Shell, *args: Any, **options: Any) -> View | None:
        view = serve(shell, *args, **options)
        link_served(shell)
        return view

    return serve_and_link


def take_definitions(shell: Console, piece: Code) -> Code | None:
    text = piece.text
    for start, end, defines in divide(text):
        part = piece._replace(text=text[start:end].rstrip(), line=piece.line + text.count("\n", 0, start))
        if defines:
            shell.show(define_objects(shell, part.text, part.line))
        elif end == len(text):
            return part
        elif part.text:
            shell.evaluate(part.text, part.line)
    return None


def define_objects(shell: Console, text: str, lines_above: int) -> View:
    """Make or redefine each object in `text`. Values that it gives win, and a new object is sent `init`."""
    namespace = namespace_of(shell)
    text = namespace.with_far_names(text)
    server, compiler, definitions = namespace.server, namespace.server.programming.compiler(), [*chunks(text)]
    former_names = server.ledger.entries
    compiler.name_objects(definitions)
    made: list[Obj] = []
    updated: list[Obj] = []
    for chunk in definitions:
        try:
            compiled = compiler.definition(chunk)
        except CompileError as error:
            server.ledger.entries = former_names
            raise shell.syntax_error(error, lines_above + text.count("\n", 0, chunk.start)) from None
        for method, start in zip(compiled.methods, compiled.starts, strict=True):
            assert method.program is not None
            method.program.origin = shell.cell, lines_above + text.count("\n", 0, chunk.start + start)
        former = server.objects.find(compiled.number)
        if former and not server.objects.may_program(namespace.player, former):
            who, what = namespace.label(namespace.player), namespace.label(former.id)
            raise ShellError(f"{who} is not a wizard, nor among the `owners` of {what}.", takes_back=True)
        record = compiler.install(compiled, keep_values=False)
        (updated if former else made).append(record.id)
        if server.ledger.get(SYMBOLS, chunk.heading.lower()) is not None:
            namespace.variables[chunk.heading.lower()] = record.id
    for number in made:
        server.initialise(number)
    namespace.simulation.settle()
    done = {"Made": made, "Updated": updated}
    return Notice(" ".join([f"{verb} {', '.join(map(namespace.label, each))}." for verb, each in done.items() if each]))


class MethodName(NamedTuple):
    target: Object
    name: str


def _method_name(shell: Shell, text: str) -> MethodName:
    if not (parts := re.fullmatch(r"(.+)[.:]([A-Za-z_][A-Za-z0-9_]*)", text)):
        hint = "Write the object, a period and the name, as in $room.look."
        raise ShellError(f"{text} does not name a method.", hint, takes_back=True)
    return MethodName(find_object(shell, parts[1]), parts[2])


def _method(shell: Shell, text: str) -> tuple[CoolNamespace, Verb]:
    """It may be on another of the shell's servers."""
    namespace = namespace_of(shell)
    if (far := namespace.elsewhere(text)) and far[2]:
        return far[0], _find_method(far[0], MethodName(*far[1:]))
    return namespace, _find_method(namespace, _method_name(shell, text))


def _find_method(namespace: CoolNamespace, named: MethodName) -> Verb:
    target, name = named
    if (method := namespace.server.objects.method(target, name)) is None:
        hint = did_you_mean(name, namespace.db.verb_names(target))
        raise ShellError(f'{namespace.label(target.id)} has no method "{name}".', hint)
    return method


NewMethod = Annotated[MethodName, Argument("OBJ.NAME", _method_name)]
MethodRef = Annotated[tuple[CoolNamespace, Verb], Argument("OBJ.METHOD", _method)]


@magic("building")
def verb(shell: Shell, name: NewMethod, *, body: Body) -> View:
    """Write one method, or replace the one of that name."""
    namespace, (target, word) = namespace_of(shell), name
    objects = namespace.server.objects
    try:
        program = namespace.server.programming.compiler().method(target, namespace.with_far_names(body.text))
    except CompileError as error:
        raise shell.syntax_error(error, body.line) from None
    program.origin = shell.cell, body.line + body.text.count("\n", 0, len(body.text) - len(body.text.lstrip()))
    old = objects.own_method(target, word)
    objects.put_method(new_method(target.id, word, program, blocked=old is not None and is_blocked(old)))
    saved = f"{'Updated' if old else 'Added'} {namespace.expression_for(target.id)}.{word}."
    return on_saving(namespace, saved, [each for each in target.verbs if each.program is program])


@magic("building")
def object_(shell: Shell, name: Word, parent: ObjectRef, title: Phrase | None = None, *, body: Body) -> View:
    """The same as `object NAME parents PARENT; ... endobject`."""
    named = f"str name = {quote(title)};" if title else ""
    return define_objects(shell, f"object {name} parents {parent.id}; {named}\n{body.text}\nendobject", body.line - 1)


@magic("building")
def edit(shell: Shell, name: NewMethod) -> View | None:
    """Edit a method. If the object only inherits it, you edit a version of its own."""
    namespace = namespace_of(shell)
    method = _find_method(namespace, name)
    own, definer = namespace.expression_for(name.target.id), namespace.expression_for(method.definer)
    header = f"%%verb {own}.{method.names}"
    if method.definer is not name.target.id:
        original = f"To change it for all that inherit it: %edit {definer}.{method.names}"
        shell.show(
            Notice(f"{own} inherits this method from {definer}, so this is a version for {own} alone. {original}")
        )
    return edit_and_run(shell, "\n".join([header, *written_lines(namespace.server.objects, method)]))


@magic("looking")
def list_(shell: Shell, method: MethodRef) -> View:
    """List the method that a message would run."""
    return method_view(*method, True)


@magic("looking")
def tasks(shell: Shell) -> View:
    """The waiting threads of every server, by the ids that kill() takes."""
    rows: list[tuple[Text, ...]] = []
    for name, namespace in namespace_of(shell).members().items():
        for waiting in namespace.server.scheduler.all()[:_MOST_ROWS]:
            thread, call = Thread.of(waiting), calls_of(waiting.continuation)[-1]
            reason = "its turn"
            if waiting.wakes is not None and thread.state == "timer":
                reason = duration(max(0, waiting.wakes - namespace.server.now()))
            elif thread.state in ("lock", "remote"):
                what, key = thread.detail[:2]
                reason = f'the lock "{key}" of {what}' if thread.state == "lock" else f"a reply from {what}"
            line = namespace.server.task.stack_of(waiting.continuation)[0].line
            owner = "" if call.routine.program.is_cell else f"{namespace.expression_for(call.routine.definer)}."
            where = f"{owner}{call.routine.names}, line {line}"
            rows.append((str(id_of(call)), name, reason, namespace.label(call.command[0]), where))
    return Table(("Id", "Server", "Waits for", "Player", "At"), rows) if rows else Notice("No thread is waiting.")


@magic("looking")
def who(shell: Shell) -> View:
    """Who is connected to every server, and where they are."""
    rows: list[tuple[Text, ...]] = []
    for name, namespace in namespace_of(shell).members().items():
        for connection in namespace.server.connections.values():
            owner, place = connection.listener, namespace.db.value(connection.listener, "location")
            title = namespace.name_of(owner) if connection.logged_in_at is not None else "(not logged in)"
            where = "" if place is None else f"{place} ({namespace.name_of(place)})".removesuffix(" ()")
            link = "simulated" if connection.wire.simulated else connection.wire.host
            rows.append(([Span(title, shell.conversation.voice(title)), Span(f" ({owner})", "dim")], name, where, link))
    if not rows:
        return Notice("No one is connected. %connect alice connects someone.")
    return Table(("Player", "Server", "Location", "Connection"), rows)


_OWN = magics_in(sys.modules[__name__])
