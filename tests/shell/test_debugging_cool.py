"""Tracing, profiling and debugging COOL's methods."""

import re

import pytest

from tests.shell.test_debugger import Answering, stops

TOY = """object toy
  parents #1;
  num count = 0;
  method play
    var n, i;
    for i in [1..2]
      n = n + this.double(i);
    endfor
    count = n;
    return n;
  endmethod
  method double
    return args[1] * 2;
  endmethod
  method race
    at (time() + 5)
      this.play();
    endat
    at (time() + 5)
      this.play();
    endat
  endmethod
endobject"""


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setenv("MOOLAB_DEBUG", "1")
    cells = Answering("cool")
    cells(TOY)
    return cells


def test_threads_that_take_turns_are_traced_apart(run):
    thread = """'s fork from line {}, 5 seconds in
└─ toy.race
   └─ toy.play()  => 6
      ├─ toy.double(1)  => 2
      ├─ toy.double(2)  => 4
      └─ toy.count = 6  (was {}, line 5)"""
    text = run("%%trace\ntoy.race();\n%wait 5")
    assert thread.format(1, 0) in text and thread.format(4, 6) in text


def test_taking_turns_does_not_change_a_profile(run):
    def row(text):
        return [int(number) for number in re.search(r"(\d+) +(\d+) +(\d+) +[\d.]+ +\d+%.*toy\.play", text).groups()]

    alone = row(run("%%profile\ntoy.play();"))
    assert row(run("%%profile\ntoy.race();\n%wait 5")) == [2 * number for number in alone]


def test_a_method_is_stepped_and_its_variables_changed(run):
    text = run.debug("%break toy.play:3 if i == 2\ntoy.play()", "n = n + count + 100;", "s", "u", "i", "d", "o", "c")
    assert stops(text) == "play3 double1 play3 double1 play3" and "=> 2\n" in text and text.endswith("=> 106")


def test_a_step_follows_its_own_thread(run):
    text = run.debug("%break toy.play:3\ntoy.race();\n%wait 5", "clear", "s", "w", "o", "c")
    assert stops(text) == "play3 double1 play3" and re.search(r"toy\.race, line 2 +this\.play", text)
