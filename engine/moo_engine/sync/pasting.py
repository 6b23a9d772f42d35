"""What `%import` does with a file of commands: a player types its lines, as if pasting them into the MOO."""

from __future__ import annotations

import re
from pathlib import Path

from moo_engine.db.journal import Mark
from moo_engine.formats.commands.dumps import NUMBERED
from moo_engine.formats.files import FormatError, excerpt
from moo_engine.formats.portable import renumbered
from moo_engine.syntax.line_forms import PROGRAM_COMMAND
from moo_engine.syntax.pasted import has_prose
from moo_engine.values.types import Obj
from moo_engine.views.data import Notice
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.console import Console
from moo_engine.world import events
from moo_engine.world.connections import Connection

_CREATE = re.compile(r"(\s*@create\s+)\S+(\s.*)", re.IGNORECASE).fullmatch
_BAFFLED = re.compile(r"understand that|^Try this instead|^Huh\b").search  # Once no verb has matched.
_REFUSED = re.compile(  # How the common cores turn a command down.
    r"^(?:I see no|I don't see|I don't know which|There is no|Permission denied|Usage:|Sorry)"
    r"|^(?:More than one thing|Now ignoring code|Ignoring the code)"
    r"|^(?!You say).*(?:does not (?:exist|have|define)|defines no|not a valid|already exists)"
).search


def typist(namespace: Namespace) -> Obj:
    """The player whom `%as` chose, or else the current one."""
    if namespace.programmer is None and namespace.current:
        connection = namespace.simulation.connection(namespace.current)
        if connection and connection.player in namespace.db.objects:
            return connection.player
    return namespace.player


def _made_since(namespace: Namespace, mark: Mark) -> list[Obj]:
    """LambdaCore makes an object from a child of `$garbage` if it has one."""
    objects, garbage = namespace.db.objects, namespace.resolve("$garbage")
    return [
        number
        for number, original in mark.originals().items()
        if type(number) is Obj
        and (original is None or original.parent is garbage)
        and number in objects
        and objects[number].parent is not garbage
    ]


def _dumped_number(lines: list[str], place: int) -> Obj | None:
    """After its `@create`, a dump goes on with the number that the object had, which is another's here."""
    places = range(place + 1, len(lines))
    following = next((lines[each].strip() for each in places if re.match(r"\s*[@;]", lines[each])), "")
    return Obj(int(numbered[1])) if (numbered := NUMBERED.match(following)) else None


def misnumbered(namespace: Namespace, lines: list[str], start: Mark) -> list[Notice]:
    """For a cell that was run since `start`. Like a paste, it takes a dump's numbers as they stand."""
    numbers = [_dumped_number(lines, place) for place, line in enumerate(lines) if _CREATE(line)]
    made = _made_since(namespace, start) if {*numbers} - {None} else []
    if not made or (old := next((each for each in numbers if each is not None and each not in made), None)) is None:
        return []
    effect = f"went to {namespace.label(old)}" if old in namespace.db.objects else "did nothing"
    advice = "To load it under its new number, %undo this cell, save the text in a file and %import that."
    return [Notice(f"The dump calls its object {old}, so its lines {effect}, as in a paste. {advice}", "warning")]


class Paste:
    """Only the world reads the lines, so a file can use no magic, and has the rights of one player."""

    def __init__(self, shell: Console, path: Path, text: str) -> None:
        self._shell, self._namespace, self._path = shell, shell.namespace, path
        self._lines = text.removesuffix("\n").split("\n")
        self._place = 0
        self._is_doubted = self._is_input = False
        self._numbers: dict[Obj, Obj] = {}  # From a dump's numbers to those of the objects that it made here.
        self.made: list[Obj] = []
        self.troubles: dict[int, str] = {}  # By line, the first thing that went wrong with it.

    def run(self, parent: Obj | None) -> None:
        """`parent` replaces the parent in each `@create`. Raises FormatError."""
        namespace, lines = self._namespace, self._lines
        self._look_for_cut()
        self._connection = self._connect(typist(namespace))
        self._announce()
        self._start = namespace.db.mark()
        namespace.server.watchers.append(self._watch)
        try:
            for self._place, line in enumerate(lines):
                self._type(line, parent)
                self._shell.check_interrupt()
        finally:
            namespace.server.watchers.remove(self._watch)
        self.made = _made_since(self._namespace, self._start)

    def notices(self) -> list[Notice]:
        texts = [f"The file's {old} was taken to mean {new}, which it made." for old, new in self._numbers.items()]
        texts += [f"{self._path.name}, line {line}: {trouble}" for line, trouble in sorted(self.troubles.items())]
        if self._namespace.simulation.is_prompting(self._connection):
            who = self._connection.label
            texts.append(f"The file ended while {who} was being asked for input. Answer with {who}> TEXT")
        return [Notice(text, "warning") for text in texts]

    def _look_for_cut(self) -> None:
        """A script that ends inside a verb is damaged. Among prose, the command may be only an example."""
        lines, cause = self._lines, 'this verb\'s code is cut short: no line holds only "."'
        last = max((place for place, line in enumerate(lines) if line.strip() == "."), default=-1)
        cut = next((place for place in range(last + 1, len(lines)) if PROGRAM_COMMAND.fullmatch(lines[place])), None)
        if cut is None:
            return
        if not has_prose(lines[:cut], lambda name: False):
            raise FormatError(self._path, cause, cut + 1)
        self.troubles[cut + 1] = cause

    def _connect(self, player: Obj) -> Connection:
        """By number, since a connection keeps its label when its player is renamed."""
        namespace = self._namespace
        connection = namespace.server.connections.get(player)
        if not (connection and connection.wire.simulated and connection.label and not connection.booted):
            with self._shell.conversation.muted():
                connection = self._shell.session.connect(namespace.name_of(player))
        if connection.player is not player:
            raise FormatError(self._path, f"{namespace.label(player)} cannot type it: {connection.label} is another")
        if namespace.simulation.is_prompting(connection):
            who = connection.label
            raise FormatError(self._path, f"{who} is still being asked for input; answer first, with {who}> TEXT")
        return connection

    def _announce(self) -> None:
        who, is_wizard = self._connection.label, self._namespace.db.is_wizard(self._connection.player)
        rights = "with a wizard's rights (%as NAME chooses another player)" if is_wizard else "with their own rights"
        self._shell.show(Notice(f"{self._path.name} holds commands, so {who} types them, {rights}."))

    def _type(self, line: str, parent: Obj | None) -> None:
        namespace, connection = self._namespace, self._connection
        if not namespace.server.connections.is_open(connection):
            raise FormatError(self._path, f"this line disconnected {connection.label}", self._place)
        self._is_doubted, self._is_input = False, namespace.simulation.is_prompting(connection)
        if self._numbers:
            line = renumbered(line, lambda number: self._numbers.get(number, number))
        if self._is_input or not (creation := _CREATE(line)):
            namespace.simulation.type(connection, line)
            return
        mark = namespace.db.mark()
        namespace.simulation.type(connection, line if parent is None else f"{creation[1]}{parent}{creation[2]}")
        self._follow_dump(_made_since(self._namespace, mark))

    def _follow_dump(self, made: list[Obj]) -> None:
        if (old := _dumped_number(self._lines, self._place)) is None:
            return
        if made and made[0] is not old:
            self._numbers[old] = made[0]
        elif not made:
            own = _made_since(self._namespace, self._start)
            if not own or (old in self._namespace.db.objects and old not in own):
                cause = f"this made no object, so the lines about {old} would change another; try --parent"
                raise FormatError(self._path, cause, self._place + 1)
            self._note("this made no object")

    def _watch(self, event: events.Event) -> None:
        if getattr(event, "player", None) is not self._connection.player:
            return
        match event:
            case events.NotUnderstood():
                self._is_doubted = True
            case events.TaskFailed():
                self._note(event.failure.message)
            case events.NotProgrammed():
                what = "the code that ends here" if self._is_input else "this"
                self._note(f"{what} does not compile ({' '.join(event.error.messages()[0].split())})")
            case events.Sent() if self._is_doubted and _BAFFLED(event.line):
                self._note(f"the world did not understand {excerpt(self._lines[self._place].strip())}")
            case events.Sent() if not self._is_input and _REFUSED(event.line):
                self._note(event.line[:200])

    def _note(self, trouble: str) -> None:
        self.troubles.setdefault(self._place + 1, trouble)
