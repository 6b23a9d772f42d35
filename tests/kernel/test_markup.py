"""Views as HTML and as pictures."""

import html
import re
import typing
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from moo_engine.analysis.diagnostics import excerpt
from moo_engine.views import data as v
from moo_kernel.bundles import bundle, error_content
from moo_kernel.colours import COLOURS
from moo_kernel.markup import to_html
from moo_kernel.picture import to_svg

SCRIPT, ESCAPES = "<script>alert(1)</script>", "a\x1b[2J\x07\u202e\"'&lt;"
SVG = "{http://www.w3.org/2000/svg}"


def every_view(text):
    parts = [text, v.Span(text, "code"), v.Span(text, "strong")]
    return [
        v.Lines([parts]),
        v.Lines([parts] * 2000),
        v.Notice(text),
        v.Result(text, text, text),
        v.Result(text * 100),
        v.Transcript([v.Said(text, "player0", text, kind) for kind in ("typed", "output", "server")]),
        v.Transcript([v.Said(text, "player0", text)] * 2000),
        v.Table([text], [[parts]]),
        v.Table([text], [[parts]] * 2000),
        v.Listing(text, margins=[text]),
        v.Tree([(0, parts), (1, text)]),
        v.RoomMap([v.Room(0, 0, text, [v.Span(text)]), v.Room(1, 0, text)], [v.Way(0, 1, text), v.Way(0, 0, text)]),
        v.Section(parts, [v.Notice(text)], folded=True),
        v.Terminals([text]),
        v.Lines([v.Span(text, link=v.Link(text, 1, 1, text)), v.Span(text, "code", whole=text)]),
        v.Group([v.Notice(text)]),
        v.Failure(text, text, [parts]),
    ]


def words(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def pictures(markup):
    return [ElementTree.fromstring(b64decode(data)) for data in re.findall('base64,([^"]*)', markup)]


def test_every_kind_of_view_is_tried():
    assert {type(view) for view in every_view("")} == set(typing.get_args(v.View))


@pytest.mark.parametrize("text", [SCRIPT, ESCAPES])
def test_text_stays_text(text):
    for view in every_view(text):
        data = bundle(view)
        assert "<script" not in data["text/html"] and v.visible(text) in words(data["text/html"])
        assert not re.search("[\x1b\x07\u202e]", "".join(data.values()))
        for picture in pictures(data["text/html"]):
            assert {each.tag.removeprefix(SVG) for each in picture.iter()} == {
                "svg",
                "marker",
                "path",
                "rect",
                "text",
                "g",
                "style",
                "title",
            }


def test_a_traceback_has_no_escape_codes_but_its_colours():
    content = error_content(v.Failure(ESCAPES, ESCAPES, [v.Span(ESCAPES, "error")]))
    shown = re.sub("\x1b\\[[0-9;]*m", "", content["traceback"][0])
    assert shown == content["ename"] == content["evalue"] == v.visible(ESCAPES)


@pytest.mark.parametrize("name", ['"<script>alert(1)</script>"', '"a\x1b[2J"'])
def test_an_objects_name_stays_text_in_every_magic(kernel, name):
    assert kernel.run(f"x = alice.location; x.name = {name};").reply["status"] == "ok"
    for cell in "x", "x??", "%show alice", "%tree", "%map", "%who", "%diff", "alice> look", "x.nothing", "%help x":
        ran = kernel.run(cell)
        assert ran.outputs
        for content in ran.contents("display_data", "execute_result"):
            assert "<script" not in content["data"]["text/html"]
            assert "\x1b" not in "".join(content["data"].values())
        assert "\x1b[2J" not in "".join(ran.reply.get("traceback", []))


@pytest.mark.parametrize("count", [10, 200, 25_000])
def test_folding_keeps_every_line_in_order(count):
    markup = to_html(v.Lines([f"line {n}" for n in range(count)]))
    assert re.findall(r"line (\d+)", markup) == [str(n) for n in range(count)]
    assert ("<details>" in markup) == (count > 10)


def test_a_listing_is_highlighted_whole():
    markup = to_html(v.Listing("/* one\nif */\nif (1)"))
    assert re.findall('"moo-keyword"[^>]*>(\\w+)', markup) == ["if"]
    assert words(markup).strip() == "1  /* one\n2  if */\n3  if (1)"


def test_a_pair_of_ways_is_one_line_with_both_names():
    rooms = [v.Room(0, 0, "Hall", [v.Span("alice", "player0")]), v.Room(0, 1, "Cellar"), v.Room(1, 0, "Yard")]
    picture = ElementTree.fromstring(
        to_svg(v.RoomMap(rooms, [v.Way(0, 1, "down"), v.Way(1, 0, "up"), v.Way(0, 2, "out")]))
    )
    assert ["marker-start" in line.attrib for line in picture.findall(f"{SVG}path")] == [True, False]
    heights = {text.text.split()[0]: int(text.get("y")) for text in picture.iter(f"{SVG}text")}
    assert heights["Hall"] < heights["alice"] < heights["down"] < heights["up"] < heights["Cellar"]


@pytest.mark.parametrize("colour", sorted(set(COLOURS.values())))
def test_colours_can_be_read_on_light_and_dark(colour):
    def lightness(code):
        linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in bytes.fromhex(code[1:])]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    assert lightness("#ffffff") / lightness(colour) >= 4 and lightness(colour) / lightness("#111111") >= 4


@pytest.mark.parametrize(
    ("source", "start", "end", "marked"),
    [("x = this.lit;", 4, 12, ["this.lit"]), ('"灯" + zap;', 6, 9, ["zap"]), ("x = ", 4, 4, [])],
)
def test_what_carets_point_at_is_underlined(source, start, end, marked):
    markup = to_html(v.Lines(excerpt(source, start, end)))
    assert [*map(words, re.findall("<u .*?</u>", markup))] == marked and ("moo-carets" in markup) == bool(marked)
    assert source.strip() in words(markup)


def test_a_room_is_described_in_words():
    rooms = [v.Room(0, 0, "Hall", [v.Span("alice", "player0")]), v.Room(0, 1, "Cellar")]
    picture = ElementTree.fromstring(to_svg(v.RoomMap(rooms, [v.Way(0, 1, "down")])))
    titles = [title.text for title in picture.iter(f"{SVG}title")]
    assert titles == ["Hall. Here: alice. Exits: down to Cellar.", "Cellar. No exits."]
