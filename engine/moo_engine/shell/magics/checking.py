"""Magics that check and test code."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Annotated

from moo_engine.analysis.baseline import Baseline
from moo_engine.analysis.checker import Checker
from moo_engine.analysis.drafts import as_it_was
from moo_engine.analysis.findings import report
from moo_engine.analysis.kept_findings import check_world
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.remarks import Edit, edited
from moo_engine.analysis.renaming import plan_renaming, verb_target
from moo_engine.analysis.searching import uses_view
from moo_engine.analysis.uses import NamedMember, verbs_of
from moo_engine.db.objects import WRITE, Slot, Verb
from moo_engine.platform.collector import sparing_collector
from moo_engine.project.watching import project_of
from moo_engine.shell.arguments import Integer, Phrase, Raw, Word, complete_verbs
from moo_engine.shell.batch.trial import TICKS, run_test
from moo_engine.shell.magic import magic
from moo_engine.shell.magics.looking import MemberName
from moo_engine.shell.renaming_files import rename_in_project
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument, Body
from moo_engine.syntax.program import Program
from moo_engine.tools.testing.assertion import Assertion
from moo_engine.values.types import SYSTEM
from moo_engine.views.data import Group, Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.wording import counted
from moo_engine.workspace.lookups import find_object, find_verb
from moo_engine.workspace.written import written_verbs

Subject = Annotated[str, Argument("OBJ", lambda shell, text: text, complete_verbs, greedy=True)]


@magic("understanding")
def check(
    shell: Shell, subject: Subject | None = None, *, all_: bool = False, strict: bool = False, baseline: bool = False
) -> View:
    """Look for mistakes in an object's verbs, or in one verb, without running them.

        %check lamp
        %check $room:look_self

    Alone, it checks the verbs written since the world was opened; if there are none, or with --all,
    every verb. In a project it checks the verbs of its files and those written since.
    --baseline checks every verb too, but hides what was wrong when the world was opened.
    --strict adds variables that are set on some paths only, and a wizard's unguarded setters.
    Where a finding is what you meant, put a comment with its code above the statement:
    `"check: ignore unreachable";`
    """

    def progress(text: str) -> None:
        shell.check_interrupt()
        shell.front.progress(text)

    namespace, is_whole = shell.namespace, False
    if subject is not None:
        if namespace.presentation.call_mark != ":":
            subject = re.sub(rf"{re.escape(namespace.presentation.call_mark)}(?=\w+$)", ":", subject)
        is_verb = re.fullmatch(r'.+:(?:".+"|[^\s"()]+)', subject)
        verbs = [find_verb(shell, subject)] if is_verb else list(find_object(shell, subject).verbs)
    elif not (all_ or baseline) and (project := project_of(shell.session)):
        verbs = list(dict.fromkeys([*[verb for verb, _ in project.verbs()], *written_verbs(shell.session)]))
    elif all_ or baseline or not (verbs := written_verbs(shell.session)):
        verbs, is_whole = namespace.db.all_verbs(), True
    with sparing_collector():
        if is_whole:
            found = check_world(namespace, strict, progress)
        else:
            found = list(Checker(namespace, strict).verbs(verbs, progress))
        if baseline and found:
            opening, titles = as_it_was(namespace, shell.session.opening.snapshot.mark), {each.verb for each in found}
            checker = Checker(opening, strict)
            former = opening.db.all_verbs()
            old = Baseline(
                checker.verbs([each for each in former if checker.members.verb_title(each) in titles], progress)
            )
            found = [each for each in found if not old.hides(each)]
        return report(found, len(verbs))


@magic("building")
def rename(shell: Shell, member: MemberName, new: Word) -> View:
    """Rename a verb, a property or a $name, and change the code that surely uses it.

        %rename $thing:drop put_down
        %rename $room.exits ways

    Verbs that override the verb are renamed with it, and a property keeps its values. The uses that
    are only possible are listed, and left as they are. `%undo` takes it all back.
    In a project it edits the files too, and `%undo` restores them.
    """
    namespace, (found, name) = shell.namespace, member
    members, db = MemberIndex(namespace), namespace.db
    target = verb_target(members, found, name) if isinstance(found, Verb) else NamedMember(found.id, name, False)
    new = new.removeprefix("$") if target.definer is SYSTEM else new
    with sparing_collector():
        plan = plan_renaming(members, target, new, verbs_of(members.db))
    title = f"{members.title(target.definer)}{':' if target.is_verb else '.'}{target.names}"
    edits: dict[Verb, list[Edit]] = {verb: [] for verb in plan.verbs}
    for code, edit in plan.edits:
        assert code.verb
        edits.setdefault(code.verb, []).append(edit)
    _require_permission(shell, list(edits), None if isinstance(found, Verb) else db.slot(found, name.lower()))
    left = [uses_view(members, plan.left, "possible", None, " left as written")] if plan.left else []
    in_files = rename_in_project(shell, plan, list(edits))
    for verb, own in edits.items():
        program = verb.program
        if program and own:
            former, program = program, Program(edited(program.source, own), program.syntax, stored=program.stored)
            program.origin = former.origin
        if verb in db.objects[verb.definer].verbs:  # Or it has been read again from its file.
            db.replace_verb(verb, replace(verb, names=plan.verbs.get(verb, verb.names), program=program))
    if not (isinstance(found, Verb) or in_files):
        db.rename_property(found, name.lower(), new)
    below = len([verb for verb in plan.verbs if verb.definer is not target.definer])
    overrides = f", with {counted(below, 'override')}" if below else ""
    changed = f"{counted(len(plan.edits), 'use', zero='no')} in {counted(sum(map(bool, edits.values())), 'verb')}"
    done = Notice(f"Renamed {title} to {new}{overrides}, and changed {changed if plan.edits else 'no code'}.")
    return Group([done, *in_files, *([Notice(plan.warning, "warning")] if plan.warning else []), *left])


def _require_permission(shell: Shell, verbs: list[Verb], slot: Slot | None) -> None:
    """Under `%as`, a rename changes all that it should, or nothing."""
    namespace = shell.namespace
    if namespace.db.is_wizard(who := namespace.player):
        return
    members = MemberIndex(namespace)
    barred = [members.verb_title(each) for each in verbs if each.owner is not who and not each.perms & WRITE]
    if slot and slot.owner is not who and not slot.perms & WRITE:
        barred.insert(0, "the property")
    if barred:
        raise ShellError(f"{namespace.label(who)} may not change {barred[0]}, so nothing was renamed.")


@magic("understanding")
def assert_(shell: Shell, expr: Raw) -> None:
    """Say nothing if an expression is true, and otherwise fail, showing both sides of a comparison.

    %assert lamp.lit == 1
    """

    Assertion(shell, expr).check()


@magic("understanding")
def expect(shell: Shell, error: Phrase = "") -> None:
    """Say that an error above, in a player's command or a fork, was meant to happen. It fails if there was none.

        alice> ;1 / 0
        %expect E_DIV

    ERROR is an error's name or a part of its message, or `not programmed` for code that did not
    compile. A script that has an error which no `%expect` claims runs on, and then exits with 1.
    """
    unexpected = shell.conversation.unexpected
    if not (matching := [each for each in unexpected if error.lower() in each.lower()]):
        hint = f"The latest error was: {unexpected[-1]}" if unexpected else "Put %expect after the line that fails."
        raise ShellError(f"No task has failed{f' with {error}' if error else ''}.", hint)
    unexpected.remove(matching[-1])


@magic("understanding")
def test(shell: Shell, name: Phrase = "", *, ticks: Integer | None = None, body: Body) -> View:
    """Run code and typed lines, check what players see, and then take it all back.

        %%test the lamp lights
        alice> light lamp
          bob: alice lights the lamp.
        %assert lamp.lit
        %wait 60
          alice~ .*gutters out.*

    Each player named under a line must see just those lines. After `~` comes a regular expression
    for a whole line. `bob: <nothing>` says that bob sees nothing, and `bob: <any lines>` skips lines.
    An error in any task fails the test, unless its traceback is expected; so does an endless loop.
    """

    if ticks is not None and ticks < 1:
        raise ShellError("--ticks needs a number above 0.", takes_back=True)
    name = name or f"the test on line {body.line}"
    checks = run_test(shell, name, body, ticks or TICKS)
    return Notice(
        f"Passed: {name} ({checks or 'no'} check{'s' if checks != 1 else ''})", "added" if checks else "warning"
    )
