"""Rosters as spreadsheets and course systems export them."""

import pytest

from moo_engine.formats import FormatError
from moo_engine.net.roster import Student, read_roster

ADA, ZOE = Student("Ada Lovelace", email="ada@example.org"), Student("Zoë Ørn", email="zoe@example.org")


@pytest.fixture
def read(tmp_path):
    def read(text, written="utf-8", encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(written))
        return read_roster(tmp_path / "roster.csv", encoding)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "name,email\nAda Lovelace,ada@example.org\nZoë Ørn,zoe@example.org\n",
        "\ufeffE-Mail;NAME\r\n\r\nada@example.org;Ada Lovelace\r\n;\r\nzoe@example.org; Zoë  Ørn ",
        "Last Name\tFirst name\tEmail address\rLovelace\tAda\tada@example.org\rØrn\tZoe\u0308\tzoe@example.org\r",
        "sep=;\nName;Vorname;Mail;Note\nLovelace;Ada;ada@example.org;1,5\nØrn;Zoë;zoe@example.org;2,0\n",
        'Student,Email,Essay\n    Points Possible,,10\n"Lovelace, Ada",ada@example.org,"a\nb"\n"Ørn, Zoë",zoe@example.org',
        "Autumn class,,\n,,\nName,Email,\nAda Lovelace,ada@example.org,\n,,\nZoë Ørn,zoe@example.org,\n",
        "Name;Email\nLovelace, Ada;ada@example.org\nØrn, Zoë;zoe@example.org\n",
        "Name,Email\nAda\x07 \x1b[31mLove\xadlace\x00,\u200bada@example.org\n\u202eZoë\x0bØrn\x7f,zoe@example.org\n\x1a",
    ],
)
def test_the_same_class_however_it_was_saved(read, text):
    assert read(text) == ([ADA, ZOE], [])


@pytest.mark.parametrize(
    ("text", "names", "note"),
    [
        ("Ada\n\nBo Li\n", ["Ada", "Bo Li"], None),
        ("Name\nLovelace, Ada\nBo\n", ["Ada Lovelace", "Bo"], None),
        ("username\nal12\n", ["al12"], None),
        ("name\nBo\nBo\n", ["Bo", "Bo"], "Rows 2 and 3"),
        ("name,id\nBo,1\nBo,2\n", ["Bo", "Bo"], None),
        ("name,id\nBo,1\nBo,1\n", ["Bo"], "Row 3 of roster.csv repeats row 2"),
    ],
)
def test_lists_of_names(read, text, names, note):
    students, notes = read(text)
    assert [student.name for student in students] == names
    assert note in notes[0] if note else not notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada,Lovelace\nBo,Li\n", "row 1 has several columns"),
        ("name,email\nAda,a@x\n\nBo,A@x\n", 'row 4 has the same email, "a@x", as row 2'),
        ("name,email\nLovelace, Ada,a@x\n", "row 2 has more cells"),
        ("name,id\nAda,1\n,2\n", "row 3 has no name"),
        ('name,id\n"Ada,1\nBo,2\n', "row 2 opens a quotation mark"),
        ("Name,name\nAda,Bo\n", "row 1 has two headings"),
        ("name\n", "lists 0 students"),
        ("", "lists 0 students"),
    ],
)
def test_what_is_ambiguous_names_its_row(read, text, message):
    with pytest.raises(FormatError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for(read, encoding):
    with pytest.raises(FormatError, match="--roster-encoding"):
        read("name\nZoë\n", encoding)
    assert read("name\nZoë\n", encoding, encoding).students == [Student("Zoë")]


@pytest.mark.parametrize("heading", ["Students", "Names", "Student names", "Class list", "Year 9 students:", "Pupils"])
def test_the_heading_of_a_single_column_is_no_student(read, heading):
    assert [each.name for each in read(f"{heading}\nAda Lovelace\nZoë Ørn\n").students] == ["Ada Lovelace", "Zoë Ørn"]


def test_canvas_s_test_student_is_left_out(read):
    roster = read('Student,ID,SIS Login ID\n"Lovelace, Ada",1,ada\n"Student, Test",2,0f3a9c\n')
    assert [each.name for each in roster.students] == ["Ada Lovelace"] and "test student" in roster.notes[0]
