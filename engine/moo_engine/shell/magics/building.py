"""Magics that write objects and verbs."""

from __future__ import annotations

from typing import Annotated

from moo_engine.analysis.findings import on_saving
from moo_engine.db.objects import ARGUMENT_SPECIFIERS, CHOWN, READ, Object, Verb, full_names
from moo_engine.db.prepositions import PREPOSITIONS, parse_preposition
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, VerbDefinition, parse_body
from moo_engine.shell.arguments import Integer, NewVerb, Parent, Phrase, Word
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument, Body
from moo_engine.syntax.problems import CompileError, Problem
from moo_engine.syntax.program import Program
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.views.verbs import METHOD, Specifiers, source_of, specifiers_of, specifiers_text
from moo_engine.workspace.building import define, last_run, new_object, put_verb, set_parent, withdraw

_WORDS = (*ARGUMENT_SPECIFIERS, *[phrase for group in PREPOSITIONS for phrase in group.split("/") if " " not in phrase])


def _specifiers(shell: Shell, text: str) -> Specifiers:
    words = text.lower().strip("()").replace('"', "").split()
    if words == ["tnt"]:
        return METHOD
    if len(words) < 3 or not {words[0], words[-1]} <= set(ARGUMENT_SPECIFIERS):
        hint = 'Give "this", "any" or "none" on each side of a preposition, as in: this with any'
        raise ShellError(f"{quote(text)} does not say what arguments the verb takes.", hint, takes_back=True)
    if (preposition := parse_preposition(phrase := " ".join(words[1:-1]))) is None:
        hint = f"Choose from: none, any, {', '.join(PREPOSITIONS)}."
        raise ShellError(f"{quote(phrase)} is not a preposition.", hint, takes_back=True)
    return words[0], preposition, words[-1]


Arguments = Annotated[Specifiers, Argument("dobj prep iobj", _specifiers, lambda shell, text: _WORDS, greedy=True)]


def _compile(shell: Shell, source: str, lines_above: int) -> Program:
    try:
        with shell.compiling(source):
            program = Program.compile(source, shell.namespace.syntax)
    except CompileError as error:
        raise shell.syntax_error(error, lines_above) from None
    program.origin = shell.cell, lines_above
    return program


@magic("building")
def verb(
    shell: Shell, name: NewVerb, arguments: Arguments | None = None, *, nth: Integer | None = None, body: Body
) -> View:
    """Write a verb, or replace the one of that name.

        %%verb $room:wave none none none
        this:announce_all(player.name, " waves.");

    Without arguments it keeps those that it had or inherits, or else is `this none this`, which
    only code can call. Give several names in quotes, as in `lamp:"l*ight ignite"`.
    A verb is never replaced by one that lacks any of its names. Among verbs with the same names
    and arguments, `--nth 2` chooses the second.
    """
    namespace, (target, names) = shell.namespace, name
    old = _meant(namespace, target, names, arguments, nth)
    is_same = old is not None and source_of(old).rstrip() == body.text.rstrip()
    program = old.program if old and is_same else _compile(shell, body.text, body.line)
    if not (words := full_names(names.lower())) and old is None and "*" not in names:
        raise ShellError("A verb needs a name.", takes_back=True)
    named = [
        each
        for word in words
        for each in namespace.db.verbs_named(target, word)
        if word in full_names(each.names.lower())
    ]
    inherited = next((each for each in named if each.definer is not target.id), None)
    specifiers = arguments or (specifiers_of(model) if (model := old or inherited) else METHOD)
    names = old.names if old and words == [names.lower()] else names
    title = f"{namespace.expression_for(target.id)}:{names} ({specifiers_text(specifiers)})"
    if old and is_same and (old.names, specifiers_of(old)) == (names, specifiers):
        if program and not program.stored:
            program.origin = shell.cell, body.line
        return on_saving(namespace, f"{title} is unchanged.", [] if program is None or program.stored else [old])
    made, note = put_verb(namespace, target, old, names, specifiers, program), ""
    if old and specifiers_of(old) != specifiers:
        note = f", which was ({specifiers_text(specifiers_of(old))})"
    elif not old and (earlier := next((each for each in named if each.definer is target.id), None)):
        other = f"{quote(earlier.names)} ({specifiers_text(specifiers_of(earlier))})"
        note = f", after {other}, which shares a name and is tried first"
    elif not old and inherited and not arguments and specifiers != METHOD:
        note = f", with the arguments of the inherited {namespace.expression_for(inherited.definer)}:{inherited.names}"
    return on_saving(namespace, f"{'Updated' if old else 'Added'} {title}{note}.", [made])


def _meant(
    namespace: Namespace, target: Object, names: str, arguments: Specifiers | None, nth: int | None
) -> Verb | None:
    """The verb that a header names: by all its names, by one of them in full, or by all of them and more."""
    words = {*full_names(names.lower())}
    exact = [each for each in target.verbs if each.names.lower() == names.lower()]
    spelled = [(each, {*full_names(each.names.lower())}) for each in target.verbs if each not in exact]
    others = [each for each, own in spelled if own and (own <= words or (words == {names.lower()} and words <= own))]
    fitting = [[each for each in group if specifiers_of(each) == arguments] for group in (exact, others)]
    if nth is not None:
        if not 0 < nth <= len(alike := fitting[0] if arguments else exact):
            raise ShellError(
                f"{namespace.label(target.id)} has no verb {nth} of those names and arguments.", takes_back=True
            )
        return alike[nth - 1]
    if alike := fitting[0] or fitting[1]:
        return alike[0]
    if len(alike := [*exact, *others]) > 1 and arguments is None and len({*map(specifiers_of, alike)}) > 1:
        choices = " or ".join(dict.fromkeys([specifiers_text(specifiers_of(each)) for each in alike]))
        raise ShellError(
            f"{namespace.label(target.id)} has several verbs called {quote(names)}.",
            f"Say which, by putting its arguments after the name: {choices}",
            takes_back=True,
        )
    return alike[0] if len(alike) == 1 or (alike and arguments is None) else None


def edit_and_run(shell: Shell, text: str) -> View | None:
    edited = shell.front.edit(text)
    if edited is None:
        return None
    if edited.strip() in ("", text.strip()):
        return Notice("Nothing was changed.")
    shell.cell = edited
    return shell.run_text(edited)


@magic("building")
def object_(shell: Shell, name: Word, parent: Parent, title: Phrase | None = None, *, body: Body) -> View:
    """Make an object with properties and verbs, and call it NAME in cells. Running it again updates the object.

        %%object lamp $thing "brass lamp"
        property lit = 0;
        verb "light" (this none none)
          this.lit = 1;
        endverb

    What an earlier run defined and this one leaves out is removed. A NAME such as `$lamp` is
    one that verbs can use too.
    """
    namespace = shell.namespace
    if not namespace.syntax.is_name(name.removeprefix("$")):
        hint = 'Use letters, digits and underscores, and put its full name last: %%object lamp $thing "brass lamp"'
        raise ShellError(f"{quote(name)} cannot be a variable's name.", hint, takes_back=True)
    earlier = last_run(namespace, name)
    record = earlier.record
    if record and earlier.is_adopted and record.parent is not parent.id:
        own = f"%%object {name} {namespace.expression_for(record.parent)}"
        message = f"{name} is already {namespace.label(record.id)}, which has another parent."
        raise ShellError(message, f"Choose another name. To add to that object, write {own}", takes_back=True)
    is_new = record is None
    with shell.conversation.muted():
        if record is None:
            record = new_object(namespace, parent.id, title or name.lstrip("$"))
    _bind(namespace, name, record)
    definition = _parse(shell, body)
    programs = [_verb_program(shell, each, body) for each in definition.verbs]
    withdraw(namespace, record, earlier, definition)
    set_parent(namespace, record, parent.id)
    _rename(namespace, record, name.lstrip("$"), title or record.name)
    define(namespace, name, record, earlier, definition, programs)
    written = [each for each in record.verbs if each.program in programs]
    return on_saving(namespace, f"{'Made' if is_new else 'Updated'} {name}, {namespace.label(record.id)}.", written)


def _bind(namespace: Namespace, name: str, record: Object) -> None:
    db, system = namespace.db, namespace.db.objects.get(SYSTEM)
    if name[0] != "$":
        namespace.bind(name, record.id)
    elif system and db.slot(system, name[1:].lower()):
        db.set_value(system, name[1:].lower(), record.id)
    elif system and not db.is_taken(system, name[1:].lower()) and name[1:].lower() not in namespace.dialect.properties:
        db.add_property(system, name[1:], record.id, system.owner, READ | CHOWN)
    else:
        raise ShellError(f"{name} cannot be defined in this world.", "Choose another name.", takes_back=True)


def _parse(shell: Shell, body: Body) -> ObjectDefinition:
    try:
        return parse_body(body.text, shell.namespace.syntax, shell.namespace.resolve)
    except ObjdefError as error:
        problem = Problem(error.message, error.start, error.end)
        raise shell.syntax_error(CompileError(body.text, [problem]), body.line) from None


def _verb_program(shell: Shell, definition: VerbDefinition, body: Body) -> Program:
    return _compile(shell, definition.source, body.line + body.text.count("\n", 0, definition.source_offset))


def _rename(namespace: Namespace, record: Object, name: str, title: str) -> None:
    """Players can call it by its title or by its name in cells."""
    db, former = namespace.db, record.name
    db.set_name(record, title)
    if type(aliases := db.value(record.id, "aliases")) is list:
        inherited = db.value(record.parent, "aliases")
        dropped = [former, title, name, *(inherited if type(inherited) is list else ())]
        kept = [alias for alias in aliases if type(alias) is str and alias not in dropped]
        db.set_value(record, "aliases", [*dict.fromkeys([title, name]), *kept])
