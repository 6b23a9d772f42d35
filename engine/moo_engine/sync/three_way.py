"""Merging a verb that has changed both here and on the target. git does it, line by line."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from moo_engine.formats.portable import Part
from moo_engine.sync.states import line_marks, listing
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax


def merged_verbs(ours: Part, theirs: Part, marks: str, syntax: Syntax) -> tuple[Part, Part] | None:
    """Each side with the other's changes, keeping its own where they clash. So the two are equal if none does.

    `marks` are those of the verb as both sides last had it. None if git is missing, or a result does not compile.
    """
    sides = [each._replace(text="\n".join(listing(each.text or "", syntax))) for each in (ours, theirs)]
    texts = [[line.strip() for line in (each.text or "").split("\n") if line] for each in sides]
    base, found = marks.split(), [line_marks(each).split() for each in sides]
    # The lock has no text. But a line that neither side has kept needs only to differ from all of theirs.
    known = {mark: line for each, lines in zip(found, texts, strict=True) for mark, line in zip(each[3:], lines)}  # noqa: B905
    former = [known.get(mark, f"\t{mark}") for mark in base[3:]]
    results = []
    for side, option in enumerate(("--ours", "--theirs")):
        if (code := _merge_file(option, texts[0], former, texts[1])) is None:
            return None
        try:
            verb = sides[side]._replace(text="\n".join(Program.compile(code, syntax).listing()))
        except CompileError:
            return None
        name, flags, arguments = [sides[1 - side] if found[side][n] == base[n] else verb for n in range(3)]
        results.append(verb._replace(name=name.name, flags=flags.flags, arguments=arguments.arguments))
    return results[0], results[1]


def _merge_file(option: str, *versions: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        names = ["ours", "base", "theirs"]
        for name, lines in zip(names, versions, strict=True):
            Path(folder, name).write_bytes("".join([f"{line}\n" for line in lines]).encode())
        try:
            done = subprocess.run(["git", "merge-file", "-p", option, *names], cwd=folder, capture_output=True)
        except OSError:
            return None
    return None if done.returncode else done.stdout.decode()
