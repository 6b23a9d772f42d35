"""Giving each student of a roster a player, and the teacher a sheet of their logins."""

from __future__ import annotations

import csv
import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TextIO

from moo_engine.formats.files import printable, replacing, set_aside
from moo_engine.net.passwords import is_password, lacks_password, name_of, new_password
from moo_engine.net.roster import Student, unaccented
from moo_engine.platform.system import make_private
from moo_engine.values.types import Obj, Value
from moo_engine.world.core import Core
from moo_engine.world.language import core_for, simulation_for
from moo_engine.world.ledger import Account
from moo_engine.world.server import Server
from moo_engine.world.simulation import SimulationError

WIZARDS: Account[list[Obj]] = Account("class wizards", list)  # Those whom a class gave passwords.
_STUDENTS: Account[dict[Obj, Student]] = Account(
    "class students",
    lambda entries: {player: Student(*known) for player, *known in entries},
    lambda students: [[player, *known] for player, known in students.items()],
)
_HEADINGS = ("Name", "Player", "Password", "Email", "ID")
CHANGED, _UNCHANGED = "(changed in the world)", "(unchanged)"  # In place of a password.
_CHECK_SECONDS = 0.03
_LONGEST_NAME = 30
_MOST_REFUSALS = 5
_MOST_NAMED = 10


def sheet_beside(store: Path) -> Path:
    return store.with_name(f"{store.stem}-logins.csv")


def enrolled(server: Server) -> dict[Obj, Student]:
    return {
        player: each for player, each in (server.ledger.get(_STUDENTS) or {}).items() if player in server.db.players
    }


def is_class(server: Server) -> bool:
    return server.ledger.get(WIZARDS) is not None


def enrol(server: Server, students: list[Student], sheet: Path, quota: int) -> tuple[int, list[str]]:
    """Make the players that are missing, give the wizards passwords, and add them all to `sheet`.

    Returns how many students are new, and what to tell the teacher of those who were enrolled before.
    Raises SimulationError or OSError.
    """
    if not is_class(server) and sheet.exists():  # It is another world's.
        set_aside(sheet)
    # It is detached so that no player is stored or reached before it has a password.
    with (
        server.detached(watched=True),
        open(sheet, "a+", encoding="utf-8", errors="replace", newline="", opener=_private) as file,
    ):
        enrolment = _Enrolment(server, core_for(simulation_for(server)), file)
        enrolment.secure_wizards()
        new = enrolment.newcomers(students)
        for student in new:
            enrolment.add(student, quota)
        os.fsync(file.fileno())
    return len(new), enrolment.notes


class _Sheet:
    """The sheet as it is now, with whatever else the teacher has put there. Raises OSError or csv.Error."""

    def __init__(self, server: Server, path: Path) -> None:
        self._server, self._path, self._students = server, path, enrolled(server)
        text = path.read_bytes().decode(errors="surrogateescape")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._delimiter = max(",;\t", key=text.partition("\n")[0].count)  # A spreadsheet may have saved it its own way.
        rows = self._rows = [*csv.reader(io.StringIO(text[len(self._mark) :], newline=""), delimiter=self._delimiter)]
        self._names, self._passwords = (
            rows[0].index(each) if rows and each in rows[0] else _HEADINGS.index(each) for each in _HEADINGS[1:3]
        )

    def _rows_of(self, player: Obj) -> list[list[str]]:
        """By the player's name, or if that has changed, by the student's."""
        name, student = self._server.db.objects[player].name.lower(), self._students.get(player, Student(""))
        rows = [row for row in self._rows[1:] if len(row) > max(self._names, self._passwords)]
        own = [row for row in rows if row[self._names].lower() == name]
        namesakes = [row for row in rows if student.name and row[0] == _cell(student.name)]
        in_use = {self._server.db.objects[each].name.lower() for each in self._students} if namesakes else ()
        return (
            [row for row in namesakes if row in own]
            or [row for row in namesakes if row[self._names].lower() not in in_use][:1]
            or own
        )

    def password(self, player: Obj) -> str | None:
        rows = self._rows_of(player)
        shown = rows[-1][self._passwords] if rows else CHANGED
        return None if shown in (CHANGED, _UNCHANGED) else re.sub(r"^'(?=[=+\-@])", "", shown)

    def put(self, player: Obj, password: str) -> None:
        name, student = self._server.db.objects[player].name, self._students.get(player, Student(""))
        for row in (own := self._rows_of(player)):
            row[self._names], row[self._passwords] = name, _cell(password)
        self._rows += [] if own else [[*map(_cell, (student.name, name, password, student.email, student.id))]]

    def save(self) -> None:
        with replacing(self._path, "utf-8", private=True) as file:
            written = io.StringIO(newline="")
            written.write(self._mark)
            for row in self._rows:
                _write_row(written, row, self._delimiter)
            file.buffer.write(written.getvalue().encode(errors="surrogateescape"))


def change_login(server: Server, path: Path, player: Obj, password: str) -> None:
    sheet = _Sheet(server, path)
    sheet.put(player, password)
    sheet.save()


def passwords_on(server: Server, path: Path) -> dict[Obj, str | None]:
    """Each student's password, or None if the sheet does not have it."""
    try:
        sheet = _Sheet(server, path)
    except (OSError, csv.Error):
        return dict.fromkeys(enrolled(server))
    return {player: sheet.password(player) for player in enrolled(server)}


class SheetCheck:
    """Strikes a password off the sheet once it no longer works, however it was changed.

    The new one is not put there: only its hash reaches us, and a student's own choice is no business of the sheet's.
    """

    def __init__(self, server: Server, path: Path) -> None:
        self._server, self._path = server, path
        self._checked: dict[Obj, Value | None] = {}  # Each hash that has been compared with the sheet.

    def run(self) -> None:
        """Hashing is slow, so a call does only a little, and the next goes on."""
        server = self._server
        hashes = {player: server.db.value(player, "password") for player in [*enrolled(server), *server.wizards()]}
        if not (due := [each for each in reversed(hashes) if self._checked.get(each) != hashes[each]]):
            return
        due.sort(key=lambda player: player not in self._checked)  # Those that are known to have changed come first.
        with suppress(OSError, csv.Error):  # It has been moved, or a spreadsheet has it locked: try again later.
            sheet, deadline = _Sheet(server, self._path), time.monotonic() + _CHECK_SECONDS
            for player in due:
                if (shown := sheet.password(player)) is not None and not is_password(server, player, shown):
                    sheet.put(player, CHANGED)
                    sheet.save()
                self._checked[player] = hashes[player]
                if time.monotonic() > deadline:
                    break


def _cell(text: str) -> str:
    """A spreadsheet would run a cell that starts with one of these."""
    return re.sub(r"^(?=[=+\-@])", "'", printable(text))


def _write_row(file: TextIO, cells: list[str], delimiter: str = ",") -> None:
    may_split = ";" in "".join(cells)  # A spreadsheet may split a row at a bare semicolon.
    csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL if may_split else csv.QUOTE_MINIMAL).writerow(cells)


def _private(path: str, flags: int) -> int:
    descriptor = os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)
    make_private(Path(path))
    return descriptor


class _Enrolment:
    """Rows are only ever added to the sheet, since the world keeps no password that could be read back."""

    def __init__(self, server: Server, core: Core, file: TextIO) -> None:
        self._server, self._core, self._file = server, core, file
        self._enrolled = enrolled(server)
        self.notes: list[str] = []
        self._secured = server.ledger.get(WIZARDS) or []
        file.seek(0)
        if not (text := file.read()):
            self._secured = []  # The teacher must have a way in.
            file.write("\ufeff")  # Excel reads a file as UTF-8 only if it starts so.
            self._write(*_HEADINGS)
            for player, student in self._enrolled.items():
                self._write_login(student, player, _UNCHANGED)
        elif not text.endswith("\n"):
            file.write("\r\n")

    def secure_wizards(self) -> None:
        server = self._server
        for wizard in server.wizards():
            if lacks_password(server, wizard) or not (wizard in self._secured or wizard in self._enrolled):
                self._give_password(Student("(wizard)"), wizard)
        if not is_class(server):
            self._core.close_registration()
        server.ledger.put(WIZARDS, "", server.wizards())

    def newcomers(self, students: list[Student]) -> list[Student]:
        """A student is known by a user name, an email address or a number; failing those, by name."""
        unclaimed = dict(self._enrolled)
        by_mark = {mark: player for player, known in unclaimed.items() for mark in known.marks().items()}
        strangers, new = [], []
        for student in students:
            players = [by_mark[mark] for mark in student.marks().items() if mark in by_mark]
            if (player := next((each for each in players if each in unclaimed), None)) is None:
                strangers.append(student)
            else:
                self._update(player, unclaimed.pop(player), student)
        for student in strangers:
            namesakes = (player for player, known in unclaimed.items() if _could_be(known, student))
            if (player := next(namesakes, None)) is None:
                new.append(student)
            else:
                self._update(player, unclaimed.pop(player), student)
        if unclaimed:
            names = [f"{known.name} ({name_of(self._server, player)})" for player, known in unclaimed.items()]
            more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            listed = ", ".join(names[:_MOST_NAMED]) + more
            self.notes.append(f"No longer on the roster, but still in the class, with their work: {listed}.")
        return new

    def _update(self, player: Obj, known: Student, student: Student) -> None:
        """The roster's details win, but one that it no longer has is kept."""
        name = known.name if student.name in (student.login, student.email) else student.name  # It has no name.
        updated = Student(name, *[now or then for now, then in zip(student[1:], known[1:], strict=True)])
        if name != known.name:
            self.notes.append(f"{known.name} is now called {name}, and still plays {name_of(self._server, player)}.")
        if updated != known:
            self._record(player, updated)

    def add(self, student: Student, quota: int) -> None:
        db = self._server.db
        before = set(db.players)
        try:
            self._give_password(student, player := self._make_player(student))
        except BaseException:  # Even Ctrl-C must not leave a programmer whom anyone can log in as.
            for made in set(db.players) - before:
                db.set_value(db.objects[made], "password", "*")
            raise
        self._record(player, student)
        self._core.give_home(player, quota)

    def _record(self, player: Obj, student: Student) -> None:
        self._enrolled[player] = student
        self._server.ledger.put(_STUDENTS, "", self._enrolled)

    def _make_player(self, student: Student) -> Obj:
        refusals, taken = 0, {self._server.db.objects[player].name.lower() for player in self._server.db.players}
        names = (name for name in player_names(student) if name.lower() not in taken)
        while True:
            try:
                return self._core.make_player(next(names))
            except SimulationError:  # A core may reserve a name.
                if (refusals := refusals + 1) == _MOST_REFUSALS:
                    raise

    def _give_password(self, student: Student, player: Obj) -> None:
        self._core.set_password(player, password := new_password())
        self._write_login(student, player, password)

    def _write_login(self, student: Student, player: Obj, password: str) -> None:
        self._write(student.name, self._server.db.objects[player].name, password, student.email, student.id)

    def _write(self, *cells: str) -> None:
        _write_row(self._file, [*map(_cell, cells)])
        self._file.flush()


def _could_be(known: Student, student: Student) -> bool:
    return known.name.casefold() == student.name.casefold() and not known.marks().keys() & student.marks().keys()


def player_names(student: Student) -> Iterator[str]:
    """Names that any core takes, best first and without end."""
    login, name, address = student.login.partition("@")[0], student.name.partition("@")[0], student.email
    wishes = [login] if _plain(login) else [*name.split()[:1], name] if _plain(name) else [address.partition("@")[0]]
    names = [*filter(None, map(_plain, wishes))] or ["student"]
    yield from dict.fromkeys(names)
    for number in count(2):
        yield f"{names[-1]}{number}"


def _plain(text: str) -> str:
    return re.sub(r"^[^A-Za-z]+|[^\w.-]", "", "_".join(unaccented(text).split()))[:_LONGEST_NAME].rstrip("_.-")
