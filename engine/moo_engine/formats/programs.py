"""Finding the verbs of a world that do not compile, and standing in for them."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from moo_engine.db.objects import Object, Verb
from moo_engine.formats.files import printable
from moo_engine.formats.screening import looks_listed
from moo_engine.platform.cache import recall, remember
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax
from moo_engine.values.literals import quote
from moo_engine.world.language import languages

_MOST_PARSED = 50_000  # Characters of new code, which take the parser about a twentieth of a second.
_MOST_NAMED, _MOST_TRIED = 5, 20


def compiles(program: Program) -> bool:
    try:
        program.tree()
    except CompileError:
        return False
    return True


def check_programs(path: Path, objects: Iterable[Object], syntax: Syntax) -> list[str]:
    """One note on the verbs read from `path` that do not compile or call unknown built-ins, if there are any.

    Parsing a whole core takes eight times as long as reading it. So only the verbs that are new since `path` was
    last opened are parsed. If those are too many, as at a core's first opening, only those that fail a screen.
    """
    verbs = [(verb, verb.program) for record in objects for verb in record.verbs if verb.program]
    marks = [fingerprint(program.source) for _, program in verbs]
    # By content too, so that a copy of a core is known.
    keys = [" ".join([name, *syntax.functions]) for name in (str(marks), str(path.resolve()))]
    passed = set(array("I", recall("passed", keys[0]) or recall("passed", keys[1]) or b""))
    if not (new := [each for each, mark in zip(verbs, marks, strict=True) if mark not in passed]):
        return []
    if sum([len(program.source) for _, program in new]) > _MOST_PARSED:
        new = [(verb, program) for verb, program in new if not looks_listed(program.source, syntax)]
    faulty = [(verb, program) for verb, program in new if not compiles(program) or program.tree().unknown_functions]
    sound = array("I", {*marks} - {fingerprint(each.source) for _, each in faulty}).tobytes()
    for key in keys:
        remember("passed", key, sound)
    return _note(faulty, syntax)


def _note(faulty: list[tuple[Verb, Program]], syntax: Syntax) -> list[str]:
    broken, calling, unknown, sources = [], [], set(), [program.source for _, program in faulty]
    for verb, program in faulty:
        name = f"{verb.definer}:{verb.names[:40].partition(' ')[0]}"
        try:
            unknown |= {f"{function[:40]}()" for function in program.tree().unknown_functions}
            calling.append(name)
        except CompileError as error:
            program.stored = False  # No server listed this, so no dump may hold it as it is.
            broken.append(f"{name} ({' '.join(error.messages()[0][:80].split())})")
    parts = []
    if broken:
        parts.append(f"{_verbs(broken, 'does', 'do')} not compile: {some(broken)}")
    if calling:
        parts.append(f"{_verbs(calling, 'calls', 'call')} unknown built-ins ({some(sorted(unknown))}): {some(calling)}")
        renamed = {
            name: get_close_matches(name[:-2], list(syntax.functions), 1, 0.9) for name in sorted(unknown)[:_MOST_NAMED]
        }
        parts += [f"this dialect has {alike[0]}(), which may do for {name}" for name, alike in renamed.items() if alike]
    return [printable("; ".join(parts)) + ". The text is kept." + _other_dialect(sources, syntax)] if parts else []


def _other_dialect(sources: list[str], syntax: Syntax) -> str:
    """Advice, if a larger dialect of MOO compiles some of them."""
    for dialect in [language.dialect for language in languages()]:
        is_larger = dialect.syntax.parse is None and len(dialect.syntax.functions) > len(syntax.functions)
        if is_larger and any(compiles(Program(source, dialect.syntax)) for source in sources[:_MOST_TRIED]):
            return f" If this world is from {dialect.title}, open it with --dialect {dialect.name}."
    return ""


def _verbs(names: list[str], singular: str, plural: str) -> str:
    return f"1 verb {singular}" if len(names) == 1 else f"{len(names)} verbs {plural}"


def some(names: list[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def stand_in(source: str) -> str:
    """A program that any server compiles, which shows `source` as comments and raises an error."""
    comments = [quote(printable(line)) + ";" for line in source.split("\n")]
    return "\n".join([*comments, 'raise(E_INVARG, "This verb does not compile");'])


def fingerprint(*texts: str) -> int:
    """Ties a text that is kept apart to the one that stands for it, so that an edit to that is noticed."""
    return zlib.crc32("\0".join(texts).encode("utf-8", "surrogatepass"))
