"""The call stack, as a chain of immutable links.

Each call hands its callee a link that describes the caller, so the stack can be read whether or
not the outer calls are on Python's stack. Links are bare tuples because one is built per call.
"""

from __future__ import annotations

from typing import Any, Final, NamedTuple, TypeAlias

from moo_engine.compiler.routine import Site
from moo_engine.values.types import NOTHING, Obj, Value

# (the link of this call's own caller, site, this, verb, programmer, command variables)
Link: TypeAlias = tuple[Any, Any, Any, str, Obj, "Command"]
UP: Final = 0
SITE: Final = 1
THIS: Final = 2
VERB: Final = 3
PERMS: Final = 4
COMMAND: Final = 5

# The values of `rules.COMMAND_VARIABLES`: player, argstr, dobj, dobjstr, prepstr, iobj, iobjstr.
Command: TypeAlias = tuple[Any, ...]


def no_command(player: Obj, argstr: str = "") -> Command:
    return (player, argstr, NOTHING, "", "", NOTHING, "")


def root_link(caller: Value, command: Command) -> Link:
    """What a task's first verb has for a caller."""
    return (None, None, caller, "", NOTHING, command)


class BuiltinSite(NamedTuple):
    """A built-in function that is calling a verb. `callers()` shows `stage` as its line."""

    name: str
    stage: int


class Activation(NamedTuple):
    """One entry of a stack. A built-in function's has #-1 for its objects and no site."""

    this: Value
    verb: str
    programmer: Obj
    definer: Obj
    player: Obj
    line: int
    site: Site | None

    def as_list(self, with_line: bool = True) -> list[Value]:
        """The entry as `callers()` gives it."""
        entry = [self.this, self.verb, self.programmer, self.definer, self.player]
        return [*entry, self.line] if with_line else entry


def entries(link: Link, with_lines: object = False) -> list[list[Any]]:
    """The stack that `link` describes, innermost first, as `callers()` gives it."""
    found: list[list[Any]] = []
    while link[0] is not None:
        link, site, this, verb, programmer, command = link
        if type(site) is Site:
            entry = [this, verb, programmer, site.routine.definer, command[0]]
        else:
            entry = [NOTHING, site.name, NOTHING, NOTHING, found[-1][4] if found else command[0]]
        if with_lines:
            entry.append(site[1])
        found.append(entry)
    return found


def activations(link: Link) -> list[Activation]:
    """The same stack, with its sites."""
    found: list[Activation] = []
    for entry in entries(link, True):
        link, site = link[UP], link[SITE]
        entry.append(site if type(site) is Site else None)
        found.append(tuple.__new__(Activation, entry))  # A third of the time of `Activation(*entry)`.
    return found


def traceback_lines(stack: list[Activation], message: str, names_heirs: bool = True) -> list[str]:
    """What the real server prints for an uncaught error. `names_heirs` says which verbs name their `this`."""
    lines: list[str] = []
    for entry in stack:
        if entry.site is None:
            place = f"built-in function {entry.verb}()"
        else:
            this = f" (this == {entry.this})" if (entry.this is not entry.definer) == names_heirs else ""
            place = f"{entry.definer}:{entry.site.routine.names}{this}, line {entry.line}"
        lines.append(f"... called from {place}" if lines else f"{place}:  {message}")
    return [*(lines or [message]), "(End of traceback)"]
