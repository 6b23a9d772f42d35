"""What the pages of one web port share."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from moo_engine.net.coursework import Coursework
from moo_engine.net.tcp import TcpServer
from moo_engine.net.web.address import WebAddress
from moo_engine.net.web.options import Say, WebOptions
from moo_engine.net.web.sessions import Sessions
from moo_engine.values.types import Obj
from moo_engine.world.events import Event, NotProgrammed, TaskFailed
from moo_engine.world.server import Server

_MOST_MISTAKES, _MOST_LINES, _WIDEST = 10, 12, 300


class Mistake(NamedTuple):
    time: datetime
    lines: list[str]


class Mistakes:
    """The latest errors of each player: those that they met, and those in their code."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._latest: dict[Obj, deque[Mistake]] = defaultdict(lambda: deque(maxlen=_MOST_MISTAKES))
        server.watchers.append(self._watch)

    def of(self, player: Obj) -> list[Mistake]:
        return [*self._latest.get(player, ())]

    def close(self) -> None:
        self._server.watchers.remove(self._watch)

    def _watch(self, event: Event) -> None:
        if type(event) is TaskFailed:
            _, message, _, stack = event.failure
            lines = self._server.dialect.traceback_lines(stack, message) if stack else [message]
            concerned = {event.player, *[frame.programmer for frame in stack]}
        elif type(event) is NotProgrammed:
            lines, concerned = event.error.messages(), {event.player}
        else:
            return
        mistake = Mistake(datetime.now(UTC), [line[:_WIDEST] for line in lines[:_MOST_LINES]])
        for player in concerned.intersection(self._server.db.players):
            self._latest[player].appendleft(mistake)


class Class(NamedTuple):
    store: Path
    coursework: Coursework
    ids: dict[Obj, str]  # Each student's, in the gradebook.
    site: Path | None  # What `moolab site` built, if it could.
    sessions: Sessions
    mistakes: Mistakes
    enrolment_changed: Callable[[], None]  # It fills `ids`, and the gradebook.


# A front end supplies this, since the lessons and the notebooks' site are not the engine's. The path is the store's.
PrepareClass = Callable[[Server, Path, WebOptions, Say], Class]


@dataclass
class Web:
    tcp: TcpServer
    address: WebAddress
    title: str
    port: int
    url: str  # What to write on the board.
    class_: Class | None
    options: WebOptions
    closers: list[Callable[[], None]] = field(default_factory=list)

    def close(self) -> None:
        for close in self.closers:
            close()
        if self.class_:
            self.class_.mistakes.close()
