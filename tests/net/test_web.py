"""The web port: who may see what, what a hand-in may be, and the connection that page and notebook share."""

import asyncio
import json
import re
import socket
import ssl
import sys
import time
from contextlib import closing
from html import unescape
from types import SimpleNamespace

import pytest
import websocket

from moo_engine.net.coursework import MOST_NOTEBOOK_BYTES, Coursework, Refused
from moo_engine.net.roster import Student
from moo_engine.net.web.page_socket import PageSocket
from moo_engine.shell.shell import Shell
from moo_engine.views.text import plain_text
from moo_engine.workspace.front_end import FrontEnd
from moo_kernel.teaching import prepare_class
from moo_kernel.teaching.course import lessons
from moo_repl.cli import main
from tests.net.web import Visitor, make_certificate
from tests.served import CASES, logins, serving

NOTEBOOK = json.dumps({"nbformat": 4, "cells": [{"source": "1"}]})
HAND_IN = "/hand-in?name=02-values.ipynb"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "roster.csv").write_text("Name\nAnn Lee\nBob <b>Bold</b>\nCy Ng\nDi Oh\n")
    (folder / "site").mkdir()
    with serving(folder, "--class", "roster.csv", "--web", 0, "--no-answers", "--pyodide", "site") as server:
        server.folder, server.sheet = folder, folder / "starter-logins.csv"
        server.visitor = lambda name: Visitor(server).log_in(name, logins(server.sheet)[name])
        yield server


def number_of(teacher, name):
    return re.search(rf'student\?player=(\d+)">{name}', teacher.ask("/teacher").text)[1]


def test_every_page_needs_a_login(school):
    stranger = Visitor(school)
    for path in "/", "/notebooks", "/work", "/teacher", "/student?player=36", "/slips", "/feedback", "/handed-in":
        assert stranger.ask(path).headers["Location"] == "./login"
    for path in "/site/files/01-tour.ipynb", "/site/api/contents/all.json", "/site/moolab-link", "/socket":
        assert stranger.ask(path).status == 401
    assert stranger.ask(HAND_IN, NOTEBOOK).status == 401
    assert stranger.ask("/login", {"name": "Ann", "password": ""}).status == 403
    assert [stranger.ask("/login", {"name": "Nobody", "password": "x"}).status for _ in range(12)].count(429) > 0


def test_other_origins_and_names_are_refused(school):
    ann = school.visitor("Ann")
    assert ann.ask("/", Host="evil.example").status == 403
    for origin in "http://evil.example", "http://127.0.0.1:1", "null":
        assert ann.ask(HAND_IN, NOTEBOOK, Origin=origin).status == 403
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            ann.play(origin=origin)


def test_a_hand_in_is_kept_with_its_earlier_versions_and_only_its_student_sees_it(school):
    ann, bob, teacher = map(school.visitor, ["Ann", "Bob", "Wizard"])
    for text in NOTEBOOK, NOTEBOOK, NOTEBOOK.replace('"1"', '"2"'):
        assert ann.ask(HAND_IN, text).status == 200
    links = [unescape(each) for each in re.findall(r'href="(handed-in[^"]*)', ann.ask("/work").text)]
    assert [json.loads(ann.ask(f"/{link}").text)["cells"][0]["source"] for link in links] == ["2", "1"]
    assert re.findall("none yet|replaced", ann.ask("/work").text) == ["none yet", "replaced"]
    assert bob.ask(f"{HAND_IN}&player={number_of(teacher, 'Ann')}", NOTEBOOK).status == 409  # From a tab of Ann's.
    assert (bob.ask(f"/{links[0]}").status, teacher.ask(f"/{links[0]}").status) == (404, 200)
    assert [bob.ask(path).status for path in ("/teacher", "/slips", "/student?player=36")] == [403] * 3
    assert bob.ask("/student?player=36", {"action": "password"}).status == 403
    assert bob.ask("/static/../../../__init__.py").status == 403
    assert bob.ask("/site/files/../source/02-values/02-values.ipynb").status == 404


@pytest.mark.parametrize(
    ("name", "body", "why"),
    [
        ("../../x.ipynb", NOTEBOOK, "not one of"),
        ("13-python.ipynb", NOTEBOOK, "not one of"),
        ("02-values.ipynb", "[]", "not a notebook"),
        ("02-values.ipynb", "[" * 100_000, "not a notebook"),
        ("02-values.ipynb", '{"nbformat": 4, "cells": {}}', "not a notebook"),
        ("02-values.ipynb", NOTEBOOK.replace('"1"', "1"), "not a notebook"),
        ("02-values.ipynb", NOTEBOOK.encode("utf-16"), "not a notebook"),
    ],
    ids=["path", "python", "list", "deep", "cells", "source", "utf-16"],
)
def test_a_bad_hand_in_is_refused(school, name, body, why):
    answer = school.visitor("Bob").ask(f"/hand-in?name={name}", body)
    assert answer.status == 400 and why in answer.text
    assert not [*school.folder.glob("starter-course/exchange/moo/*/Bob*")]


def test_the_limit_on_a_hand_in_is_stated(school):
    answer = school.visitor("Bob").ask(HAND_IN, b"", Content_Length=str(MOST_NOTEBOOK_BYTES + 1))
    assert answer.status == 413 and "5 MB" in answer.text


def test_what_is_released_is_offered_at_once_and_without_answers(school):
    ann = school.visitor("Ann")
    (released := school.folder / "starter-course/exchange/moo/outbound/week1/data").mkdir(parents=True)
    (released / "map.txt").write_text("here")
    names = [each["path"] for each in json.loads(ann.ask("/site/api/contents/all.json").text)["content"]]
    assert {"01-tour.ipynb", "week1"} <= {*names} and ann.ask("/site/files/week1/data/map.txt").text == "here"
    lesson = ann.ask("/site/files/02-values.ipynb").text
    assert "Hint 1" in lesson and "word[1] + word[$]" not in lesson


def test_the_teacher_sees_a_student_s_work_as_text_and_can_stop_it(school):
    bob, teacher = school.visitor("Bob"), school.visitor("Wizard")
    (terminal := bob.play()).send(
        '@create $thing named <i>imp\n@verb <i>imp:go tnt\n@program <i>imp:go\nfork (99) endfork raise("<script>");\n.\n;max_object():go()'
    )
    terminal.until("End of traceback")
    bob.ask("/progress?name=02-values.ipynb", json.dumps({"ends-check": True, "<u>": True}))
    student = f"/student?player={number_of(teacher, 'Bob')}"
    page = teacher.ask(student).text
    assert not [
        each
        for each in ["<b>Bold", "<i>imp", 'raise("<script>")', ":  <script>", "✓ ends", "○ turns"]
        if each not in unescape(page)
    ]
    assert not re.search("<(b|i|u|script)>", page + teacher.ask("/teacher").text + teacher.ask("/slips").text)
    assert "Stopped 1 task." in teacher.ask(student, {"action": "stop"}).text
    terminal.send("@forked")
    terminal.until("no waiting tasks")


def test_a_new_password_is_on_the_slip_and_ends_the_old_logins(school):
    cy, teacher, old = school.visitor("Cy"), school.visitor("Wizard"), logins(school.sheet)["Cy"]
    (terminal := cy.play()).until("Connected")
    page = teacher.ask(f"/student?player={number_of(teacher, 'Cy')}", {"action": "password"}).text
    assert (new := logins(school.sheet)["Cy"]) != old and new in page and new in teacher.ask("/slips").text
    terminal.until("Disconnected")
    assert cy.ask("/work").status == 303 and school.visitor("Cy").ask("/work").status == 200


def test_a_password_that_is_changed_in_the_world_leaves_the_sheet(school):
    before = logins(school.sheet)
    school.visitor("Di").play().send(f"@password {before['Di']} sesame")
    deadline = time.monotonic() + 30
    while logins(school.sheet) == before and time.monotonic() < deadline:
        time.sleep(0.05)
    assert logins(school.sheet) == before | {"Di": "(changed in the world)"}
    assert Visitor(school).log_in("Di", "sesame")


def test_page_and_notebook_share_a_connection(school):
    ann = school.visitor("Ann")
    (terminal := ann.play()).until("Exits")
    seen = ann.ask("/site/moolab-link", "SUFFIX done\r\n;6 * 7\r\n").text
    while "done" not in seen:
        seen += ann.ask("/site/moolab-link", "").text
    terminal.send("say one\n@program me:nothing")
    shown = terminal.until("Ignoring")
    assert "=> 42" in seen and "42" not in shown and "done" not in shown
    assert ann.ask("/site/moolab-link", ";1\r\n").status == 409
    assert school.visitor("Wizard").ask("/site/moolab-link", ";1\r\n").status == 403


def test_a_notebook_pushes_to_the_class_s_world_as_its_student(school, monkeypatch):
    ann, shell = school.visitor("Ann"), Shell(FrontEnd(), keeps_changes=False)
    shell.front.show = lambda view: None
    assert "only in the notebooks of a class" in shell.run("%remote class").failure.summary

    class Request:  # A browser's XMLHttpRequest.
        def open(self, method, url, is_async):
            self.url = url

        def send(self, body):
            self.status, self.responseText, headers = proxy_s_answer or ann.ask(self.url, body.encode())
            self.getResponseHeader = headers.get

    proxy_s_answer = None

    monkeypatch.setitem(sys.modules, "js", SimpleNamespace(XMLHttpRequest=SimpleNamespace(new=Request)))
    monkeypatch.setenv("MOOLAB_SITE_URL", "/site/")
    (terminal := ann.play()).until("Exits")
    assert not shell.run('%%object orb $thing "Ørb"\n.\n%remote class\n%push orb').failure
    terminal.send("@describe orb as Round.")
    assert "=>" not in terminal.until("Description set.")
    assert not shell.run("%pull orb\norb.description").failure and shell.last_value == "Round."
    proxy_s_answer = 502, "<html>Bad Gateway</html>", {"Content-Type": "text/html"}
    assert "does not answer" in shell.run("%there look").failure.summary
    shell.close()


def test_two_assignments_may_have_notebooks_of_one_name(tmp_path):
    notebook = json.dumps({**json.loads(NOTEBOOK), "metadata": {"kernelspec": {"name": "moo"}}})
    released = ["ps1/problem.ipynb", "ps2/problem.ipynb", "ps2/more/deep.ipynb", "01-tour/01-tour.ipynb"]
    for path in [tmp_path / "exchange/moo/outbound" / name for name in released]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook)
    coursework, names = Coursework(tmp_path, lessons()[:1]), [*released[:2], "01-tour.ipynb"]
    assert {*coursework.offered()} == {*names, released[2]}
    assert [coursework.hand_in("Ann", name, notebook.encode()).assignment for name in names] == [
        "ps1",
        "ps2",
        "01-tour",
    ]
    with pytest.raises(Refused, match="not one of"):
        coursework.hand_in("Ann", released[2], notebook.encode())


def test_an_id_in_the_gradebook_stays_with_its_student(tmp_path):
    ann, other, identify = Student("Ann Lee"), Student("Ann Poe"), Coursework(tmp_path).identify
    assert identify([(ann, None)]) == ["Ann"]
    assert identify([(other, 36), (ann, 39), (ann, 42)]) == ["Ann_Poe", "Ann", "Ann_Lee"]
    assert identify([(ann, 42), (ann, 39)]) == ["Ann_Lee", "Ann"]


@pytest.mark.slow
@pytest.mark.parametrize("core", ["LambdaCore", "ToastCore"])
def test_a_real_core_hears_of_a_login_as_usual(core, shared, tmp_path):
    (tmp_path / "roster.csv").write_text("Ann\n")
    (tmp_path / "site").mkdir()
    words = "--store", "w.moodb", "--class", "roster.csv", "--web", 0, "--pyodide", "site"
    with serving(tmp_path, shared / "worlds" / f"{core}.db", *words) as server:
        password = logins(tmp_path / "w-logins.csv")["Ann"]
        (terminal := Visitor(server).log_in("Ann", password).play()).send(";{time() - me.last_connect_time < 99, 42}")
        seen = terminal.until("42}")
        assert "{1, 42}" in seen and "broken" not in seen
        assert Visitor(server).log_in("Ann", password)


def test_without_a_class_it_is_an_ordinary_connection(tmp_path):
    with serving(tmp_path, CASES, "--store", "w.moodb", "--web", 0) as server:
        visitor = Visitor(server)
        assert [visitor.ask(path).status for path in ("/", "/teacher", "/login")] == [200, 404, 404]
        (terminal := visitor.play()).send("connect Wizard")
        terminal.until("*** Connected ***")
        terminal.send("\n".join([f';"{"x" * 200}";'] * 500 + [';return "Zoë";']))  # More than a queue holds.
        terminal.until("Zoë")


def test_a_page_s_socket_keeps_to_the_protocol(tmp_path):
    with serving(tmp_path, CASES, "--store", "w.moodb", "--web", 0) as server:
        visitor = Visitor(server)
        assert "must pass the Upgrade" in visitor.ask("/socket").text
        web, line = (terminal := visitor.play()).socket, 'connect Wizard\n;return "ë";'.encode()
        web.send_frame(websocket.ABNF.create_frame(line[:-3], websocket.ABNF.OPCODE_TEXT, fin=0))  # Half of the ë.
        web.ping("there?")
        assert (websocket.ABNF.OPCODE_PONG, b"there?") in iter(lambda: web.recv_data(control_frame=True), None)
        web.send_frame(websocket.ABNF.create_frame(line[-3:], websocket.ABNF.OPCODE_CONT))
        terminal.until('"ë"')
        (other := visitor.play()).send("connect Alice")
        other.until("Connected")
        other.socket.sock.sendall(b"\x81\xff" + (10**9).to_bytes(8, "big") + bytes(4))  # A gigabyte is to follow.
        assert other.closing_code() == 1009
        terminal.send(";boot_player(player);")
        assert terminal.closing_code() == 4000


def test_a_page_that_does_not_read_loses_only_its_oldest_output(tmp_path):
    with serving(tmp_path, CASES, "--store", "w.moodb", "--web", 0) as server:
        (terminal := Visitor(server).play()).send("connect Wizard")
        flood = f'for i in [1..3000] notify(player, "{"x" * 10_000}"); i % 5 || suspend(0); endfor'
        terminal.send(f';{flood} notify(player, "the end"); server_log("all sent");')
        server.await_log("all sent")
        assert "have been lost" in terminal.until("the end")


def test_a_browser_that_answers_no_ping_has_gone():
    ours, theirs = socket.socketpair()
    with ours, theirs, closing(asyncio.new_event_loop()) as loop:
        (page := PageSocket(ours, b"")).watch(loop, print, print)
        page.ping()
        theirs.sendall(websocket.ABNF.create_frame("", websocket.ABNF.OPCODE_PONG).format())
        assert page.receive() == ""
        page.ping()
        assert not page.has_gone and theirs.recv(99) == b"\x89\x00" * 2
        page.ping()
        assert page.has_gone


def test_a_notebook_serves_a_class_s_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.csv").write_text("Ann\n")
    shell, shown = Shell(FrontEnd()), []
    shell.front.show, shell.prepare_class = lambda view: shown.append(plain_text(view)), prepare_class
    monkeypatch.setattr("moo_kernel.teaching.class_setup._fill_gradebook", lambda folder: None)
    monkeypatch.setattr("moo_kernel.teaching.class_setup._site", lambda *given: None)
    server = SimpleNamespace(await_log=lambda pattern: [*re.finditer(pattern, "\n".join(shown))][-1])
    with closing(shell), socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--course needs --web" in shell.run("%serve 0 --course c").failure.summary
        assert "Cannot listen" in shell.run(f"%serve 0 --web {taken.getsockname()[1]}").failure.summary
        assert shell.session.tcp is None
        assert not shell.run("%serve 0 --class roster.csv --web 0").failure
        ann = Visitor(server).log_in("Ann", logins(tmp_path / "starter-logins.csv")["Ann"])
        (terminal := ann.play()).until("Exits")
        assert not shell.run('notify(connected_players()[1], "From a cell.");').failure
        terminal.until("From a cell.")

        (tmp_path / "roster.csv").write_text("Ann\nBob\n")
        assert not shell.run("%serve 0 --class roster.csv --web 0").failure
        bob = Visitor(server).log_in("Bob", logins(tmp_path / "starter-logins.csv")["Bob"])
        assert bob.ask(HAND_IN, NOTEBOOK).status == 200
        assert "already served, with --web 0" in shell.run("%serve 0 --web 0 --no-answers").failure.summary

        with socket.create_connection(("127.0.0.1", ann.port), 20) as idle:
            assert ann.ask("/work").status == 200 and not shell.run("%serve stop").failure
            assert terminal.closing_code() == 1001 and idle.recv(1) == b""
        assert not shell.run(f"%serve 0 --web {ann.port}").failure
        assert "02-values" in bob.ask("/work").text


def test_stopping_with_pages_open_says_goodbye_and_logs_no_fault(tmp_path):
    with serving(tmp_path, CASES, "--store", "w.moodb", "--web", 0) as server:
        (terminal := Visitor(server).play()).send("connect Wizard")
        terminal.until("*** Connected ***")
        assert server.stop() == 0
        terminal.until("Shutting down")
        assert "Saved the world" in server.log.splitlines()[-1]


def test_the_site_s_own_copy_of_a_lesson_is_not_served(tmp_path):
    (tmp_path / "roster.csv").write_text("Ann\n")
    (tmp_path / "starter-site/files").mkdir(parents=True)
    for name in "files/02-values.ipynb", "index.html", ".built":
        (tmp_path / "starter-site" / name).write_text("as built")
    (tmp_path / "starter-site/index.html.gz").write_text("packed")
    with serving(tmp_path, "--class", "roster.csv", "--web", 0, "--no-answers", "--pyodide", "none") as server:
        ann = Visitor(server).log_in("Ann", logins(tmp_path / "starter-logins.csv")["Ann"])
        assert ann.ask("/site/index.html").text == "as built"
        _, text, headers = ann.ask("/site/index.html", Accept_Encoding="gzip, br")
        assert (text, headers["Content-Encoding"], headers["Content-Type"]) == ("packed", "gzip", "text/html")
        assert "Hint 1" in ann.ask("/site/files/02-values.ipynb").text
        for folder in "./files", "%66iles", "lab/../files":
            assert ann.ask(f"/site/{folder}/02-values.ipynb").status == 404


def test_behind_a_proxy(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["--web", "0", "--web-url", "https://moo.example.edu/class/"]
    assert main(["serve", "--port", "0", *words]) == 1 and "without a password" in capsys.readouterr().err
    (tmp_path / "roster.csv").write_text("Ann\n")
    (tmp_path / "site").mkdir()
    with serving(tmp_path, "--class", "roster.csv", "--pyodide", "site", *words) as server:
        ann, form = Visitor(server), {"name": "Ann", "password": logins(tmp_path / "starter-logins.csv")["Ann"]}
        headers = {
            "Host": "moo.example.edu",
            "Origin": "https://moo.example.edu",
            "X_Forwarded_For": "1.1.1.1, 192.0.2.7",
        }
        assert ann.ask("/class/work", **headers).headers["Location"] == "./login"
        cookie = ann.ask("/class/login", form, **headers).headers["Set-Cookie"]
        assert "Secure" in cookie and "Path=/class/" in cookie and "from 192.0.2.7" in server.log
        assert ann.ask("/work").status == ann.ask("/class/work", **headers).status == 200


def test_tls_covers_both_ports(tmp_path):
    make_certificate(tmp_path)
    with serving(tmp_path, CASES, "--store", "w.moodb", "--web", 0, "--tls-cert", "cert", "--tls-key", "key") as server:
        with socket.create_connection(("127.0.0.1", server.port), 20) as plain:
            plain.sendall(b"connect Wizard\r\n")
            assert b"Connected" not in plain.makefile("rb").read()
        context = ssl.create_default_context(cafile=tmp_path / "cert")
        with context.wrap_socket(
            socket.create_connection(("127.0.0.1", server.port), 20), server_hostname="127.0.0.1"
        ) as mud:
            mud.sendall(b'connect Wizard\r\n;return "' + b"x" * 50_000 + b'";\r\n')
            lines = mud.makefile("rb")
            assert b"Connected" in lines.readline() and lines.readline().count(b"x") == 50_000
        (terminal := Visitor(server, tmp_path / "cert").play()).send("connect Alice")
        terminal.until("Connected")
