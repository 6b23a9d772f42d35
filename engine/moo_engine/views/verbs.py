"""A verb's header and source, as they are shown."""

from __future__ import annotations

from moo_engine.db.database import Database
from moo_engine.db.objects import Verb
from moo_engine.db.prepositions import NO_PREPOSITION, preposition_name
from moo_engine.syntax.problems import CompileError
from moo_engine.views.data import Link

Specifiers = tuple[str, int, str]


METHOD: Specifiers = ("this", NO_PREPOSITION, "this")  # No command can match it.


def specifiers_of(verb: Verb) -> Specifiers:
    return verb.dobj, verb.preposition, verb.iobj


def specifiers_text(specifiers: Specifiers) -> str:
    dobj, preposition, iobj = specifiers
    return f"{dobj} {preposition_name(preposition)} {iobj}"


def source_of(verb: Verb) -> str:
    """A verb's text as its author wrote it, or for one that came from a dump, as `verb_code()` lists it."""
    program = verb.program
    if program is None:
        return ""
    try:
        return "\n".join(program.listing()) if program.stored else program.syntax.written(program.source).rstrip("\n")
    except CompileError:
        return program.source.rstrip("\n")


def link_to(db: Database, verb: Verb) -> Link:
    """By its place, since verbs can share a name."""
    return Link(f"{verb.definer}:{db.objects[verb.definer].verbs.index(verb) + 1}")
