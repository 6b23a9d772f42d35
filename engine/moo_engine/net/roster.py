"""Reading a class list, as a spreadsheet or a course system exports it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.files import FormatError, excerpt, read_text

MOST_STUDENTS = 2000
_MOST_BYTES = 10_000_000
_HEADINGS = {  # Without accents, spaces or punctuation. Where a file has several of a kind, the earliest here wins.
    "name": "fullname name studentname student displayname sortablename fullnames names studentnames students pupil"
    " pupils learner learners participant participants",
    "first": "firstname givenname first forename preferredname vorname prenom nombre",
    "last": "lastname surname familyname last nachname nom apellidos apellido",
    "login": "username login loginid sisloginid netid user player usernames logins users players",
    "email": "email emailaddress mail studentemail emails emailaddresses",
    "id": "studentid studentnumber idnumber sisuserid orgdefinedid userid id",
}
_NOT_STUDENTS = ("points possible", "test student")  # Rows of a Canvas grade book.
_UNACCENTED = {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i"}
_LETTERS = str.maketrans(
    _UNACCENTED | {old.upper(): new.title() for old, new in _UNACCENTED.items() if old not in "ßı"}
)
_LIST_HEADING = re.compile(r"(?:.*\W)?(?:students|names|pupils|roster|class ?list)(?:\W.*)?|class", re.IGNORECASE)
_UNCLOSED = "\ufffeunclosed"
# Control characters, and the invisible ones that come with text pasted from a web page. Joiners are part of some names.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

_Row = tuple[int, list[str]]


class Student(NamedTuple):
    name: str
    login: str = ""
    email: str = ""
    id: str = ""

    def marks(self) -> dict[str, str]:
        """What tells this student from another of the same name."""
        return {kind: _as_mark(value) for kind, value in zip(self._fields[1:], self[1:], strict=True) if value}


def _as_mark(text: str) -> str:
    """A spreadsheet may save the number 00123 again as 123 or 123.0."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", text.casefold())


class Roster(NamedTuple):
    students: list[Student]
    notes: list[str]


def unaccented(text: str) -> str:
    """`text` in ASCII, less whatever has no ASCII form."""
    return unicodedata.normalize("NFKD", text.translate(_LETTERS)).encode("ascii", "ignore").decode()


def read_roster(path: Path, encoding: str = "utf-8") -> Roster:
    """Raises FormatError, which names the row if one is at fault."""
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise FormatError(path, f"a roster may have at most {_MOST_BYTES:,} bytes")
    try:
        text = read_text(path, encoding)
    except FormatError as error:
        if "--encoding" not in error.cause:
            raise
        advice = "export it as CSV UTF-8, or name its encoding with --roster-encoding, such as cp1252 or utf-16"
        raise FormatError(path, f"this is not {encoding} text; {advice}", error.line) from None
    columns, width, rows = _table(path, text)
    roster = Roster([], [])
    seen: dict[tuple[str, str], tuple[int, Student]] = {}
    for number, cells in rows:
        if cells[-1] == _UNCLOSED:
            raise FormatError(path, f"row {number} opens a quotation mark and never closes it")
        if any(cells[width:]):
            raise FormatError(path, f"row {number} has more cells than there are headings; is a name missing quotes?")
        values = {kind: cells[place] for kind, place in columns.items() if place < len(cells)}
        if not any(values.values()):
            continue
        if (student := _student(values)).name.lower() in _NOT_STUDENTS:
            if student.name.lower() == "test student":
                roster.notes.append(f"Row {number} of {path.name} is Canvas's test student, and was left out.")
            continue
        if not student.name:
            raise FormatError(path, f"row {number} has no name, user name or email address")
        marks = student.marks() or {"name": student.name.casefold()}
        if mark := next((mark for mark in marks.items() if mark in seen), None):
            earlier, other = seen[mark]
            if mark[0] == "name":
                roster.notes.append(f"Rows {earlier} and {number} of {path.name} have one name. Each gets a player.")
            elif (other.name.casefold(), other.marks()) == (student.name.casefold(), marks):
                roster.notes.append(f"Row {number} of {path.name} repeats row {earlier}, and was left out.")
                continue
            else:
                same = f"the same {mark[0]}, {excerpt(mark[1])}"
                raise FormatError(path, f"row {number} has {same}, as row {earlier}; are they one student or two?")
        seen |= dict.fromkeys(marks.items(), (number, student))
        roster.students.append(student)
    if not 0 < len(roster.students) <= MOST_STUDENTS:
        raise FormatError(path, f"it lists {len(roster.students):,} students; a class has from 1 to {MOST_STUDENTS:,}")
    return roster


def _table(path: Path, text: str) -> tuple[dict[str, int], int, list[_Row]]:
    """The column of each kind, the number of columns, and the rows under the headings."""
    readings = [_rows(path, text, delimiter) for delimiter in ",;\t"]
    found = []
    for rows in readings:
        for place, (number, cells) in enumerate(rows[:10]):  # A title may come first.
            if columns := _columns(path, number, cells):
                fits = not any(any(row[len(cells) :]) for _, row in rows[place + 1 :])
                found.append(((len(columns), len(cells), fits, -place), columns, len(cells), rows[place + 1 :]))
    if found:
        return max(found, key=lambda each: each[0])[1:]
    for number, cells in [row for rows in readings for row in rows]:
        if any(cells[1:]) and cells[-1] != _UNCLOSED:
            advice = "put a row above it with headings such as Name, First name, Last name, Username or Email"
            raise FormatError(path, f"row {number} has several columns, and nothing says which is which; {advice}")
    rows = readings[0]
    return {"name": 0}, 1, rows[1:] if rows and _LIST_HEADING.fullmatch(rows[0][1][0]) else rows


def _rows(path: Path, text: str, delimiter: str) -> list[_Row]:
    """Those that are not blank or a mere rule, numbered as a spreadsheet shows them."""
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    rows: list[_Row] = []
    try:
        for number, cells in enumerate(reader, 1):
            if (
                cells and cells[-1].endswith("\n") and stream.tell() == len(stream.getvalue())
            ):  # The file ended inside quotes.
                cells.append(_UNCLOSED)
            rows.append((number, [*map(_tidied, cells)]))
    except csv.Error as error:
        raise FormatError(path, f"row {len(rows) + 1} cannot be read: {error}") from None
    return [row for row in rows if re.search(r"\w", "".join(row[1]))]


def _tidied(cell: str) -> str:
    words = [_UNSEEN.sub("", word) for word in _COLOUR.sub("", cell).split()]
    return unicodedata.normalize("NFC", " ".join(filter(None, words)))


def _columns(path: Path, number: int, cells: list[str]) -> dict[str, int]:
    headings = [re.sub(r"[^a-z]", "", unaccented(cell).lower()) for cell in cells]
    columns = {}
    for kind, known in _HEADINGS.items():
        if heading := next((each for each in known.split() if each in headings), None):
            if headings.count(heading) > 1:
                raise FormatError(path, f"row {number} has two headings {excerpt(cells[headings.index(heading)])}")
            columns[kind] = headings.index(heading)
    return columns if columns.keys() - {"id"} else {}


def _student(values: dict[str, str]) -> Student:
    name, first, last, login, email, number = (values.get(kind, "") for kind in _HEADINGS)
    if first and (last or first not in name):  # Beside a first name alone, "Name" is the last.
        name = f"{first} {last or name}".strip()
    elif name.count(",") == 1 and name[0].isalpha():
        name = " ".join(name.split(",")[::-1]).strip()
    return Student(name or last or login or email, login, email, number)
