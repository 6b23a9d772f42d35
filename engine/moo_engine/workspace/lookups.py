"""Finding the object or the verb that the user has named."""

from __future__ import annotations

import re
from typing import NamedTuple

from moo_engine.db.objects import Object, Verb
from moo_engine.syntax.strings import VERB_NAME, unquoted
from moo_engine.values.types import Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.values import describe_type, short_literal
from moo_engine.workspace.console import Console


def find_object(shell: Console, text: str) -> Object:
    return as_object(shell, text, shell.evaluate(text, shell.line))


def as_object(shell: Console, text: str, value: Value) -> Object:
    """The object that is the value of `text`."""
    if type(value) is not Obj:
        if shell.namespace.elsewhere(text):
            server = short_literal(value).partition("@")[2]
            raise ShellError(f"{text} is on another server.", f"{text}? shows it, and %server {server} goes there.")
        shown = describe_type(value) if short_literal(value) == text else short_literal(value)
        raise ShellError(f"{text} is {shown}, not an object.")
    if (record := shell.namespace.db.objects.get(value)) is None:
        raise ShellError(f"There is no object {value}." + ("" if text == str(value) else f" It is what {text} names."))
    return record


class VerbName(NamedTuple):
    target: Object
    name: str  # As written, so it may be several names in quotes.


def verb_name(shell: Console, text: str) -> VerbName:
    if not (parts := re.fullmatch(f"(.+?):({VERB_NAME})", text)):
        raise ShellError(f"{text} does not name a verb.", "Write the object, a colon and the name, as in $room:look.")
    return VerbName(find_object(shell, parts[1]), unquoted(parts[2]))


def find_verb(shell: Console, text: str) -> Verb:
    return verb_of(shell, *verb_name(shell, text))


def verb_of(shell: Console, target: Object, name: str) -> Verb:
    """The verb that the object has, its own or inherited."""
    db = shell.namespace.db
    found = db.verbs_named(target, (name.split() or [""])[0].replace("*", ""))
    is_number = name.isdecimal() and len(name) < 9 and 0 < int(name) <= len(target.verbs)
    if is_number and not any(name in each.names.split() for each in found):  # A verb called * takes any name.
        return target.verbs[int(name) - 1]
    exact = [each for above in db.lineage(target) for each in above.verbs if each.names.lower() == name.lower()]
    if found := exact if exact and not re.fullmatch(r"[^\s*]+", name) else found:
        return found[0]
    hint = did_you_mean(name, db.verb_names(target))
    raise ShellError(f'{shell.namespace.label(target.id)} has no verb "{name}".', hint)
