"""Edits, play, hotfixes, pulls and deploys that are cut short, in any order.

No live value is ever lost, and once all is settled the target has what a fresh build has.
"""

import os
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from moo_engine import World
from moo_engine.net.client import Client, RemoteError
from moo_engine.project.lock import read_locks
from moo_engine.sync import performing
from tests.project.conftest import Workshop, target

picks = st.integers(0, 99)


class Life(RuleBasedStateMachine):
    """The model is a dictionary of objects. Each property keeps one serial number through its renames."""

    def __init__(self):
        super().__init__()
        self.stack, self.serial = ExitStack(), 0
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.w = Workshop(folder / "p", *self.stack.enter_context(target("starter", None, folder)))
        self.objects, self.live = {}, {}
        for pick in 0, 0:
            self.add_object(pick)
            self.add_property(99)
            self.add_verb(99, 0)
        self.w.deploy()

    def fresh(self):
        self.serial += 1
        return self.serial

    def pick(self, number):
        return self.objects[sorted(self.objects)[number % len(self.objects) if number < 99 else -1]]

    def write(self):
        text = ""
        for label, it in self.objects.items():
            text += f"object {label.upper()}\n  parent: {it['parent'].upper().replace('$THING', '$thing')}\n"
            text += "".join(f"  property {name} = {value};\n" for name, value in it["properties"].values())
            for name, result in it["verbs"]:
                text += f'  verb "{name}" (this none this)\n    /* {name} */\n    return {result};\n  endverb\n'
            text += "endobject\n"
        self.w.file.write_text(text)

    @rule(parent=picks)
    def add_object(self, parent):
        parents = ["$thing", *self.objects]
        made = {"parent": parents[parent % len(parents)], "properties": {}, "verbs": []}
        self.objects[f"o{self.fresh():03}"] = made
        self.write()

    @rule(which=picks)
    def remove_object(self, which):
        label = sorted(self.objects)[which % len(self.objects)]
        if len(self.objects) > 1 and label not in repr([*self.objects.values()]).lower():
            del self.objects[label]
            self.write()

    @rule(which=picks, parent=picks)
    def change_parent(self, which, parent):
        label = sorted(self.objects)[which % len(self.objects)]
        parents = ["$thing", *[each for each in self.objects if each < label]]
        self.objects[label]["parent"] = parents[parent % len(parents)]
        self.write()

    @rule(which=picks)
    def add_property(self, which):
        serial = self.fresh()
        self.pick(which)["properties"][serial] = f"p{serial}", f"{{{serial}, {min(self.objects).upper()}}}"
        self.write()

    @rule(which=picks, place=picks, how=st.sampled_from(["rename", "value", "remove"]))
    def change_property(self, which, place, how):
        if properties := self.pick(which)["properties"]:
            serial = [*properties][place % len(properties)]
            name, value = properties[serial]
            properties[serial] = (f"p{self.fresh()}", value) if how == "rename" else (name, f"{{{self.fresh()}}}")
            if how == "remove":
                del properties[serial]
            self.write()

    @rule(which=picks, place=picks)
    def add_verb(self, which, place):
        verbs = self.pick(which)["verbs"]
        verbs.insert(place % (len(verbs) + 1), (f"v{self.fresh()}", self.serial))
        self.write()

    @rule(which=picks, place=picks, how=st.sampled_from(["code", "first", "remove"]))
    def change_verb(self, which, place, how):
        if verbs := self.pick(which)["verbs"]:
            name, result = verbs.pop(place := place % len(verbs))
            if how != "remove":
                verbs.insert(*((0, (name, result)) if how == "first" else (place, (name, self.fresh()))))
            self.write()

    def numbers(self):
        return {label: each.number for label, each in read_locks(self.w.folder)["live"].items()}

    @rule(which=picks, place=picks)
    def play(self, which, place):
        with self.w.connection() as world:
            self.set_value(world, which, place)

    def set_value(self, world, which, place):
        """A player's value goes into a property that the object defines or inherits."""
        numbers, value = [*self.numbers().values()], f"live {self.fresh()}"
        code = """if (valid(o) && !index(o.name, "being deployed")) names = {}; x = o;
            while (x != $thing) names = {@names, @properties(x)}; x = parent(x); endwhile
            if (names) n = names[place % length(names) + 1]; r = {is_clear_property(o, n) ? 0 | o.(n)}; o.(n) = v; endif
            endif"""
        if former := world.run(code, o=(number := numbers[which % len(numbers)]), place=place, v=value):
            self.live.pop(str(former[0]), None)
            self.live[value] = number

    @rule(which=picks, place=picks, side=st.sampled_from([1, 2]))
    def hotfix_and_pull(self, which, place, side):
        numbers, result = [*self.numbers().values()], self.fresh()
        code = """if (valid(o) && verbs(o) && !index(o.name, "being deployed"))
            set_verb_code(o, place % length(verbs(o)) + 1, {tostr("return ", v, ";")}); endif"""
        with self.w.connection() as world:
            world.run(code, o=numbers[which % len(numbers)], place=place, v=result)
        report = self.w.pull(status=None)
        assert "moolab:" not in report and "!" not in report, report
        text = re.sub(r"(?s)<{7} files\n(.*?)={7}\n(.*?)>{7} live\n", rf"\{side}", self.w.file.read_text())
        for label, body in re.findall(r"(?s)object (O\d+)\n(.*?)endobject", text):
            verbs = re.findall(r'verb "(\w+)".*\n(?:.*/\*.*\n)?\s*return (\d+);', body)
            self.objects[label.lower()]["verbs"] = verbs
            assert re.findall(r"property (\w+) = (.*);", body) == [*self.objects[label.lower()]["properties"].values()]
        self.write()

    @rule(after=st.integers(0, 9), arrives=st.booleans(), most=st.sampled_from([1, 400]))
    def deploy_and_cut(self, after, arrives, most):
        """The connection ends at some request that changes the target. `most` is the size of a request."""
        evaluate, count = Client.evaluate, iter(range(1000))

        def cut(client, statements):
            if "todo = " not in statements or next(count) < after:
                return evaluate(client, statements)
            if arrives:
                evaluate(client, statements)
            raise RemoteError("Cut.")

        with patch.object(Client, "evaluate", cut), patch.object(performing, "_MOST_ACTIONS", most):
            self.check_report(self.w.deploy(status=None))

    @rule(which=picks, place=picks, most=st.sampled_from([1, 400]))
    def deploy_during_play(self, which, place, most):
        """Someone plays just before each request that changes the target."""
        send, count = performing.Performer._send, iter(range(1000))

        def after_play(performer, batch, *, undoing):
            if not undoing:
                self.set_value(performer.world, which + next(count), place)
            return send(performer, batch, undoing=undoing)

        with patch.object(performing.Performer, "_send", after_play), patch.object(performing, "_MOST_ACTIONS", most):
            self.check_report(self.w.deploy(status=None))

    @rule()
    def deploy(self):
        report = self.check_report(self.w.deploy(status=None))
        if "Nothing was sent" not in report:
            self.compare()

    def check_report(self, report):
        """Only a live value, or a hotfix to an object that has left the files, may stand in the way."""
        problems = [line for line in report.splitlines() if line.startswith(("!", "moolab:"))]
        assert all(re.search("live value|changes made there|Cut|a moment ago", each) for each in problems), report
        assert self.live or not any("live value" in each for each in problems), report
        return report

    def target_state(self):
        with self.w.connection() as world:
            return world.read([number for number, _, _ in world.owned()])

    @invariant()
    def no_live_value_is_lost(self):
        if self.live:
            copies = self.target_state()
            for value, number in self.live.items():
                assert f'"{value}"' in [part.text for part in copies[number].parts.values()]

    def compare(self):
        built, numbers, copies = World(self.w.folder), self.numbers(), self.target_state()
        assert sorted(numbers) == sorted(self.objects) and {*copies} == {*numbers.values()}  # No second copies.
        there = {str(built[label].id): str(number) for label, number in numbers.items()}
        for label, number in numbers.items():
            parts, it = copies[number].parts, built[label]
            verbs = built.eval("r = {}; for v in (verbs(o)) r = {@r, {v, verb_code(o, v)[1]}}; endfor return r;", o=it)
            assert [[part.name, part.text] for key, part in parts.items() if key[0] == ":"] == verbs
            assert {key[1:] for key in parts if key[0] == "~"} == {*built.eval("properties(o)", o=it)}
            for name in "parent", "name", *built.eval("properties(o)", o=it):
                value = built.eval(f"toliteral({'parent(o)' if name == 'parent' else f'o.{name}'})", o=it)
                found = (parts.get(name) or parts[f".{name}"]).text
                assert found.strip('"') in self.live or found == re.sub(r"#\d+", lambda n: there.get(n[0], n[0]), value)

    def teardown(self):
        with self.stack:
            named = []
            while "Nothing was sent" in (report := self.check_report(self.w.deploy(*named, status=None))):
                more = {f"--overwrite={name}" for name in re.findall(r"--overwrite ([\w.]+)", report)}
                assert more - {*named}, report
                named += more
            assert "Nothing to send" in self.w.deploy(), report
            self.compare()


@pytest.mark.slow
def test_no_live_value_is_lost_and_the_target_ends_as_a_fresh_build(monkeypatch):
    monkeypatch.setenv("MOOLAB_PASSWORD", "")
    lives = int(os.environ.get("MOOLAB_LIVES", "0"))
    chosen = settings(
        max_examples=lives or 8, stateful_step_count=20, deadline=None, derandomize=not lives, database=None,
        suppress_health_check=list(HealthCheck), phases=["generate"],
    )  # fmt: skip
    run_state_machine_as_test(Life, settings=chosen)
