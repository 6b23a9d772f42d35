"""The teacher's pages: the class at a glance, one student, and login slips. Every wizard counts as a teacher."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from moo_engine.db.objects import Object, Verb
from moo_engine.db.prepositions import preposition_name
from moo_engine.net.classroom import enrolled, passwords_on, sheet_beside
from moo_engine.net.coursework import HandIn
from moo_engine.net.hosting import HostingError, give_password
from moo_engine.net.passwords import name_of, new_password
from moo_engine.net.web.pages import Page, PageError
from moo_engine.net.web.state import Mistake
from moo_engine.values.literals import literal_pieces
from moo_engine.values.types import Obj, Value

_MOST_OBJECTS, _WIDEST_VALUE, _MOST_CODE = 300, 200, 20_000


class Row(NamedTuple):
    number: int
    name: str
    player: str
    place: str
    idle: int | None  # Seconds. None if they are not connected.
    objects: int
    tasks: int
    progress: dict[str, dict[str, bool]]
    hand_ins: list[HandIn]
    mistakes: list[Mistake]

    @property
    def passed(self) -> int:
        return sum(sum(checks.values()) for checks in self.progress.values())


class ObjectSummary(NamedTuple):
    heading: str
    properties: list[tuple[str, str]]
    verbs: list[tuple[str, str]]


class TeacherPage(Page):
    def prepare(self) -> None:
        super().prepare()
        if not self.server.db.is_wizard(self.player):
            raise PageError(403, "This page is the teacher's.")

    def rows(self, only: Obj | None = None) -> list[Row]:
        server, class_, students = self.server, self.class_, enrolled(self.server)
        owned = Counter(each.owner for each in server.db.objects.values() if each.id != each.owner)
        rows = []
        for player in [each for each in students if only in (None, each)]:
            place = server.db.objects.get(server.db.objects[player].location)
            connection, id_ = server.connections.get(player), class_.ids[player]
            rows.append(Row(
                player.number, students[player].name, name_of(server, player), place.name[:80] if place else "nowhere",
                int(server.now() - connection.active_at) if connection else None, owned[player],
                server.scheduler.count(player), class_.coursework.progress(id_), class_.coursework.hand_ins(id_),
                class_.mistakes.of(player),
            ))  # fmt: skip
        return sorted(rows, key=lambda row: row.name.casefold())

    def chosen(self) -> Obj:
        number = self.get_argument("player", "")
        if (player := next((each for each in enrolled(self.server) if str(each.number) == number), None)) is None:
            raise PageError(404, "There is no such student.")
        return player


class Overview(TeacherPage):
    def get(self) -> None:
        with self.web.tcp.borrow():
            self.render("teacher.html", rows=self.rows(), url=self.web.url, course=self.class_.coursework.folder)


class OneStudent(TeacherPage):
    def get(self) -> None:
        with self.web.tcp.borrow():
            self._show(self.chosen(), "")

    def post(self) -> None:
        with self.web.tcp.borrow():
            player = self.chosen()
            match self.get_body_argument("action", ""):
                case "password":
                    news = self._new_password(player)
                case "stop":
                    news = self._stop_tasks(player)
                case _:
                    raise PageError(400, "There is no such action.")
            self.server.request_rest()
            self._show(player, news)

    def _new_password(self, player: Obj) -> str:
        try:
            self.server.log(give_password(self.server, player, password := new_password(), self.class_.store))
        except HostingError as error:
            raise PageError(500, str(error)) from None
        self.server.boot(player)
        return f"The new password is {password} and {name_of(self.server, player)} has been logged out everywhere."

    def _stop_tasks(self, player: Obj) -> str:
        """Also those that wait inside someone else's verb, which the student's code has called."""
        scheduler = self.server.scheduler
        tasks = [
            task.id for task in scheduler.all()
            if player in (task.owner, *[getattr(frame, "programmer", None) for frame in task.continuation.frames])
        ]  # fmt: skip
        self.server.evict(tasks)
        if queue := scheduler.queues.get(player):
            queue.clear()
        self.server.tell(player, ">> Your teacher has stopped your tasks. <<")
        self.server.log(f"{name_of(self.server, self.player)} stopped the tasks of {name_of(self.server, player)}.")
        return f"Stopped {len(tasks)} task{'' if len(tasks) == 1 else 's'}."

    def _show(self, player: Obj, news: str) -> None:
        objects = self.server.db.objects.values()
        own = [each for each in objects if player in (each.id, each.owner, *[verb.owner for verb in each.verbs])]
        things = [self._thing(each, player) for each in own[:_MOST_OBJECTS]]
        (row,) = self.rows(player)
        self.render(
            "student.html", row=row, things=things, more=len(own) - len(things), news=news,
            hand_ins=row.hand_ins, progress=row.progress, number=row.number,
        )  # fmt: skip

    def _thing(self, record: Object, player: Obj) -> ObjectSummary:
        parent, is_own = self.server.db.objects.get(record.parent), player in (record.id, record.owner)
        heading = f"{record.name[:80]} ({record.id})" + (f", a child of {parent.name[:80]}" if parent else "")
        values = [(key, slot.value) for key, slot in record.slots.items() if is_own and key != "password"]
        return ObjectSummary(
            heading,
            [(key[:80], _excerpt(value)) for key, value in values[:100] if value is not None],
            [_listing(verb) for verb in record.verbs if is_own or verb.owner == player][:100],
        )


def _excerpt(value: Value) -> str:
    text = ""
    for piece in literal_pieces(value):
        if len(text := text + piece) > _WIDEST_VALUE:
            return text[:_WIDEST_VALUE] + "…"
    return text


def _listing(verb: Verb) -> tuple[str, str]:
    source = verb.program.source if verb.program else ""
    heading = f"{verb.names[:80]} ({verb.dobj} {preposition_name(verb.preposition)} {verb.iobj})"
    return heading, source[:_MOST_CODE] + ("\n…" if len(source) > _MOST_CODE else "")


class Slips(TeacherPage):
    def get(self) -> None:
        with self.web.tcp.borrow():
            passwords = passwords_on(self.server, sheet_beside(self.class_.store))
            only = self.chosen() if self.get_argument("player", "") else None
            slips = [(row, passwords[Obj(row.number)]) for row in self.rows(only)]
        self.render("slips.html", slips=slips, url=self.web.url)
