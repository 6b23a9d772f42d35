"""What the kernel answers the extension, with no Jupyter in between."""

import html
import logging
import re
import subprocess
import sys

import pytest

from moo_kernel.replies import Replies
from tests.cells import LAMP
from tests.kernel import words
from tests.kernel.live import HOSTILE


class Page:
    def __init__(self):
        self.sent, self.answers = [], []
        self.replies = Replies(
            lambda *message: self.sent.append(message),
            lambda *_: self.answers.pop(0) if self.answers else None,
            logging.getLogger(),
        )
        self.replies.comms.receive("comm_open", {"comm_id": "a", "target_name": "moolab"})

    def run(self, cell, expressions=None):
        self.replies.notebook.begin_cell()
        reply = self.replies.execute(cell, 1, expressions)
        assert reply["status"] == "ok", reply
        return reply

    def answer(self, method, **params):
        self.replies.comms.receive("comm_msg", {"comm_id": "a", "data": {"id": 1, "method": method, "params": params}})
        return self.sent[-1][1]["data"]

    def ask(self, method, **params):
        answer = self.answer(method, **params)
        assert "result" in answer, answer
        return answer["result"]

    def shown(self, cell, *answers):
        """All that a cell prints, given these answers to its prompts."""
        self.sent, self.answers = [], [*answers]
        self.replies.notebook.begin_cell()
        self.replies.execute(cell, 1)
        return "".join(each.get("text") or each.get("data", {}).get("text/plain", "") for _, each in self.sent)

    def screen(self, name):
        return [text(each["html"]) for each in self.ask("screens", names=[name])]


def text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


@pytest.fixture
def page():
    page = Page()
    page.run(LAMP.partition("alice> ")[0] + "%play alice bob")
    yield page
    page.replies.shell.close()


def test_the_editors_words_are_the_engines():
    assert words.PATH.read_text() == words.text(), "run `python -m tests.kernel.words`, and build the extension"


def test_replies_need_nothing_that_a_browser_lacks():
    code = "import sys, moo_kernel.replies; print(*{'ipykernel', 'traitlets', 'tornado', 'zmq'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_play_goes_to_the_terminals_and_to_no_cell(page):
    page.sent.clear()
    assert page.ask("type", who="alice", text="light lamp")["nextTask"] == 60
    page.ask("wait", who="alice", seconds=60)
    page.replies.notebook.flush()
    assert {kind for kind, _ in page.sent} == {"comm_msg"}
    assert page.screen("bob") == ["alice lights the lamp.", "The lamp gutters out."]
    page.run("%world starter\n%play bob")
    assert page.screen("bob") == []


def test_a_typed_line_is_never_a_magic_or_code(page):
    page.ask("type", who="alice", text="say a\n%world minimal\rlamp.lit = 1;")
    assert page.run("1", {"lit": "lamp.lit"})["user_expressions"]["lit"]["data"]["text/plain"] == "0"
    assert "not connected" in page.answer("type", who="%world minimal\nx", text="look")["error"]


def test_keeping_takes_play_back_and_undo_returns_it(page):
    page.ask("type", who="alice", text="take lamp")
    assert page.ask("keep", as_test=False) == {"text": "%connect alice bob\nalice> take lamp", "run": True}
    page.run("%assert lamp.location != alice")
    page.run("%undo")
    page.run("%assert lamp.location == alice")


def test_a_cores_request_to_edit_becomes_an_editor(page):
    lines = '{"#$#mcp version: 2.1", "#$# edit name: the lamp upload: @program lamp:light", "x = 1;", "..", "."}'
    page.run(f"for line in ({lines}) notify(alice, line); endfor")
    (entry,) = page.ask("screens", names=["alice"])
    assert (entry["title"], entry["upload"], entry["lines"]) == ("the lamp", "@program lamp:light", ["x = 1;", "."])


def test_the_panel_pages_marks_and_searches(page):
    page.run("for i in [1..250] create(lamp); endfor")
    page.run("lamp.lit = 3;")
    (lamp,) = page.ask("changed")["rows"]
    assert lamp["alias"] == "lamp" and ".lit: 0 → 3" in text(page.ask("open", target="lamp")["html"])
    branch = page.ask("branch", by="parent", under=lamp["id"])
    assert (len(branch["rows"]), branch["total"]) == (100, 250)
    assert "The Courtyard" in [row["name"] for row in page.ask("branch", by="location")["rows"][:3]]
    assert "lamp:light" in text(page.ask("search", text="GUTTERS"))
    assert page.ask("open", target="lamp:light", line=2)["cell"]["line"] == 5
    assert page.ask("edit", target="$room:announce").startswith("%%verb $room:announce this none this\n")


@pytest.mark.parametrize("target", ["#999", "nothing", "lamp:zap", "create($thing)", ""])
def test_a_link_that_leads_nowhere_says_so_and_runs_nothing(page, target):
    assert "went wrong" not in page.answer("open", target=target)["error"]


def test_a_hostile_name_stays_text_in_every_answer(page):
    page.run(
        f'lamp.name = alice.location.name = "{HOSTILE}"; add_verb(lamp, {{player, "rx", "{HOSTILE}"}}, {{"this", "none", "this"}});'
    )
    page.ask("type", who="alice", text="look")
    markups = [
        page.ask("search", text="img"),
        page.ask("open", target="lamp")["html"],
        *page.ask("map", with_text=True).values(),
    ]
    for markup in *markups, "".join(each["html"] for each in page.ask("screens", names=["alice"])):
        assert "<img src=x" not in markup and HOSTILE in text(markup)


def test_the_panel_serves_cool_too(page):
    page.run("%world cool\n%play alice")
    (root, *_) = page.ask("branch", by="parent")["rows"]
    assert "method" in text(page.ask("open", target=root["id"])["html"])
    assert "alice" in page.ask("type", who="alice", text="look")["players"] and len(page.screen("alice")) > 1


def test_a_served_world_can_be_played_and_browsed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page.run("%serve 0")
    assert page.ask("type", who="alice", text="light lamp")["taskCount"] == 1
    assert "forked" in page.ask("status")["tasks"] and page.ask("changed")["total"]
    assert "alice> light lamp" in page.ask("keep", as_test=True)["text"]


@pytest.mark.parametrize("is_served", [False, True])
def test_debug_shows_the_objects_as_a_failed_test_left_them(page, tmp_path, monkeypatch, is_served):
    monkeypatch.chdir(tmp_path)
    page.run("%%verb lamp:burst this none this\nthis.lit = 77;\nreturn 1 / 0;")
    page.run("%break lamp:light" + ("\n%serve 0" if is_served else ""))
    page.shown("%%test\nlamp:burst();")
    page.run("lamp.lit = 5;")
    for _ in range(2):  # What one visit changes, the next does not see.
        shown = page.shown("%debug", "this.lit + 100", "this.lit = 3;", "b 2", "q")
        assert "=> 177" in shown and ("real players must wait" in shown) == is_served
    page.run("%assert lamp.lit == 5")
    listed = page.shown("%break")
    assert "lamp:light" in listed and "lamp:burst, line 2" in listed


def test_the_panel_is_told_which_branches_hold_an_object(page):
    above = page.ask("open", target="lamp:light")["above"]
    assert above["parent"][-1] == "#1" and above["location"] == [page.ask("open", target="$player_start")["object"]]
