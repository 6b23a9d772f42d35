"""Lines that were run as code, but were meant as a command, a magic or a question."""

from __future__ import annotations

import re

from moo_engine.db.objects import Object
from moo_engine.syntax.line_forms import MAGIC, NAMED_LINE, OWN_LINE
from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace
from moo_engine.views.verbs import METHOD, specifiers_of
from moo_engine.world.command_parser import names_of

_NEARLY_NAMED = re.compile(r"\s*(\w[\w.-]*)\s*>(?!=)\s*(\S.*)")
_WORDS = re.compile(r"[A-Za-z][\w-]*(?: +[\w'-]+)+")
_ENCLOSED = (
    "A magic or a typed line cannot be inside a block, brackets or the body of a %% magic."
    " A line holding only a period ends a body."
)


def cell_line_hint(namespace: Namespace, line: str, column: int) -> str:
    """For a line, with an error at `column`, that is or is nearly one of a cell's own forms."""
    if (MAGIC.fullmatch(line) or OWN_LINE.fullmatch(line)) and not line[:column].strip():
        return _ENCLOSED
    if typed := _NEARLY_NAMED.fullmatch(line):
        name, is_exact = typed[1], NAMED_LINE.fullmatch(line)
        if namespace.simulation.connection(name):
            return _ENCLOSED if is_exact else f"To have {name} type this, write: {name}> {typed[2]}"
        value = namespace.resolve(name)
        if is_exact and (value is None or (type(value) is Obj and value in namespace.db.players)):
            return f"If {name} is a player, %connect {name} comes first."
    return ""


def command_hint(namespace: Namespace, line: str) -> str:
    """For a line that may be a player's command, or a magic without its %."""
    line = line.strip()
    if line.startswith("?"):
        subject = line.lstrip("? ")
        return f"The question mark goes last: {subject}?" if subject else "%help lists what a cell can hold."
    word = line.partition(" ")[0].lower()
    magic = namespace.magics().get(word)
    hints = [f"For the magic, write: {magic.title}{line[len(word) :]}"] if magic else []
    if line.startswith((":", '"', ".pr")) or _is_command(namespace, word):
        hints.append(f"To type this as a player's command, write: > {line}")
    elif not magic and _WORDS.fullmatch(line) and _may_be_command(namespace, line):
        hints.append(f"If this is a player's command, write: {namespace.current or ''}> {line}")
    return ". ".join(hints)


def nearby_hint(namespace: Namespace, name: str) -> str:
    """For a variable that was never set, when players know a thing by that name."""
    thing = next((each for each in _within_reach(namespace) if _answers_to(namespace, each, name.lower())), None)
    if thing is None:
        return ""
    return f"Commands find {namespace.label(thing.id)} by that name, but code needs a variable: {name} = {thing.id};"


def _within_reach(namespace: Namespace) -> list[Object]:
    """The current player, their room, and what is in either."""
    db = namespace.db
    connection = namespace.simulation.connection(namespace.current) if namespace.current else None
    player = db.objects.get(connection.player if connection else namespace.player)
    places = [each for each in (player, player and db.objects.get(player.location)) if each]
    return [*places, *[db.objects[number] for place in places for number in db.contents(place.id)]]


def _answers_to(namespace: Namespace, record: Object, word: str) -> bool:
    return word in map(str.lower, names_of(namespace.db, record.id))


def _is_command(namespace: Namespace, word: str) -> bool:
    db, reach = namespace.db, _within_reach(namespace)
    exits = [
        db.objects.get(each) for room in reach[1:2] for each in _items(db.value(room.id, "exits")) if type(each) is Obj
    ]
    return any(db.verbs_named(each, word) for each in reach) or any(
        _answers_to(namespace, each, word) for each in exits if each
    )


def _may_be_command(namespace: Namespace, line: str) -> bool:
    """Whether it has nothing of code about it, names a thing that is near, or starts with any object's command."""
    word, *rest = line.lower().split()
    if all(namespace.syntax.is_name(each) for each in (word, *rest)) and not _is_known(namespace, word):
        return True
    if any(_answers_to(namespace, each, name) for each in _within_reach(namespace) for name in rest):
        return True
    verbs = (verb for record in namespace.db.objects.values() for verb in record.verbs)
    return any(verb.names != "*" and verb.is_named(word) and specifiers_of(verb) != METHOD for verb in verbs)


def _is_known(namespace: Namespace, word: str) -> bool:
    """A variable or a built-in function may start code that lacks an operator or its brackets."""
    return namespace.resolve(word) is not None or word in namespace.dialect.builtins


def _items(value: object) -> list[object]:
    return value if type(value) is list else []
