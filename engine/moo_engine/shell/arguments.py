"""The kinds of argument that magics take."""

from __future__ import annotations

import glob
import math
import os
import re
from collections.abc import Iterable
from typing import Annotated

from moo_engine.db.objects import Object, Verb
from moo_engine.platform.system import IS_WINDOWS
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument
from moo_engine.syntax.strings import unquoted
from moo_engine.values.types import Extension, Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.workspace.lookups import VerbName, as_object, find_object, find_verb, verb_name

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800, "years": 31_536_000}


def _showable(shell: Shell, text: str) -> Value:
    """An object, a waif or an anonymous object."""
    value = shell.evaluate(text, shell.line)
    return value if isinstance(value, Extension) and value.members() else as_object(shell, text, value).id


def _objects(shell: Shell, text: str) -> Iterable[str]:
    namespace = shell.namespace
    names = [f"${name}" for name in namespace.db.system_names() if type(namespace.resolve(f"${name}")) is Obj]
    return [*[name for name, value in namespace.variables.items() if type(value) is Obj], "me", "here", *names]


def complete_verbs(shell: Shell, text: str) -> Iterable[str]:
    target, colon, _ = text.rpartition(":")
    if not colon:
        return _objects(shell, text)
    namespace = shell.namespace
    number = Obj(int(target[1:])) if re.fullmatch("#[0-9]{1,18}", target) else namespace.resolve(target)
    record = namespace.db.objects.get(number) if type(number) is Obj else None
    return [f"{target}:{name}" for name in namespace.db.verb_names(record)] if record else []


def _integer(shell: Shell, text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", text):
        raise ShellError(f"{text} is not a whole number.", takes_back=True)
    return int(text)


def parse_seconds(shell: Shell, text: str) -> float:
    """A number, a number with a unit as in `5m`, or an expression."""
    if number := re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) *([a-z]*)", text.lower()):
        unit = number[2][:-1] if len(number[2]) > 2 and number[2].endswith("s") else number[2]
        sizes = [size for name, size in _UNITS.items() if name.startswith(unit)]
        seconds: object = float(number[1]) * sizes[0] if sizes else None
    else:
        seconds = shell.evaluate(text, shell.line)
    if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
        raise ShellError(f"{text} is not a length of time.", "Give seconds, or a unit as in 5m, 2h or 1d.")
    return seconds


def _path(shell: Shell, text: str) -> str:
    """On Windows a backslash is part of the path, in quotes too."""
    return os.path.expanduser(unquoted(text.replace("\\", "\\\\") if IS_WINDOWS and text[:1] in "\"'" else text))


def _paths(shell: Shell, text: str) -> Iterable[str]:
    found = glob.glob(glob.escape(os.path.expanduser(text)) + "*")
    return sorted([path + (os.sep if os.path.isdir(path) else "") for path in found])


def choice(label: str, options: Iterable[str]) -> Argument:
    known = tuple(options)

    def parse(shell: Shell, text: str) -> str:
        if text.lower() not in known:
            raise ShellError(f"{text} is not one of {', '.join(known)}.", takes_back=True)
        return text.lower()

    return Argument(label, parse, lambda shell, text: known)


Word = Annotated[str, Argument("", lambda shell, text: unquoted(text))]
Phrase = Annotated[str, Argument("", lambda shell, text: unquoted(text), greedy=True)]
Raw = Annotated[str, Argument("", lambda shell, text: text, greedy=True)]
Integer = Annotated[int, Argument("N", _integer)]
Seconds = Annotated[float, Argument("SECONDS", parse_seconds, greedy=True)]
PathName = Annotated[str, Argument("PATH", _path, _paths, greedy=True)]
PlayerName = Annotated[
    str,
    Argument(
        "NAME",
        lambda shell, text: unquoted(text.rstrip(",")),
        lambda shell, text: [
            *shell.namespace.players(),
            *map(shell.namespace.name_of, shell.namespace.db.players[:500]),
        ],
    ),
]
ObjectRef = Annotated[Object, Argument("OBJ", find_object, _objects, greedy=True)]
Showable = Annotated[Value, Argument("OBJ", _showable, _objects, greedy=True)]
Parent = Annotated[Object, Argument("PARENT", find_object, _objects)]
NewVerb = Annotated[VerbName, Argument("OBJ:NAME", verb_name, complete_verbs)]
VerbRef = Annotated[Verb, Argument("OBJ:VERB", find_verb, complete_verbs)]
