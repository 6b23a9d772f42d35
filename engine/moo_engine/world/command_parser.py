"""How a typed line finds its verb (manual, chapter 3). Nothing here changes the world or runs code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moo_engine.db.database import Database
from moo_engine.db.objects import Verb
from moo_engine.db.prepositions import ANY_PREPOSITION, NO_PREPOSITION, find_preposition
from moo_engine.runtime.stack import Command
from moo_engine.values.types import AMBIGUOUS, FAILED_MATCH, NOTHING, Obj

_SHORTHANDS = {'"': "say ", ":": "emote ", ";": "eval "}
_WORD = re.compile(r'(?:[^ "\\]++|\\.?|"(?:[^"\\]++|\\.?)*+"?)++', re.DOTALL)
_QUOTING = re.compile(r'"|\\(.?)', re.DOTALL)
_NUMBER = re.compile(r"#(?:\s*([-+]?[0-9]{1,18}))?")
_MOST_CACHED_WORDS = 500


@dataclass(slots=True)  # Quicker to make and to read than a named tuple.
class ParsedCommand:
    player: Obj
    verb: str
    args: list[str]
    argstr: str
    dobjstr: str
    dobj: Obj
    prepstr: str
    preposition: int  # See db/prepositions.py.
    iobjstr: str
    iobj: Obj
    location: Obj  # Where the player typed it, wherever $do_command then moves them.

    @property
    def variables(self) -> Command:
        return (self.player, self.argstr, self.dobj, self.dobjstr, self.prepstr, self.iobj, self.iobjstr)


@dataclass(slots=True)
class Candidate:
    """A verb with the right name."""

    role: str  # Why `this` was searched: "player", "location", "dobj" or "iobj".
    this: Obj
    verb: Verb
    misfits: tuple[str, ...]  # Which of "dobj", "preposition" and "iobj" the command does not fit.


def split_words(text: str) -> list[str]:
    """Words end at spaces, except within double quotes or after a backslash."""
    if '"' not in text and "\\" not in text:
        words = text.split(" ")
        return [*filter(None, words)] if "" in words else words
    return [_QUOTING.sub(r"\1", word) for word in _WORD.findall(text)]


def parse_command(db: Database, player: Obj, line: str) -> ParsedCommand | None:
    """None for a blank line."""
    line = line.lstrip(" ")
    if not line:
        return None
    if line[0] in _SHORTHANDS:
        argstr, line = line[1:], _SHORTHANDS[line[0]] + line[1:]
    else:
        argstr = line[first.end() :].lstrip(" ") if " " in line and (first := _WORD.match(line)) else ""
    verb, *args = split_words(line)
    location = record.location if (record := db.objects.get(player)) else NOTHING
    if not args:
        return ParsedCommand(player, verb, args, argstr, "", NOTHING, "", NO_PREPOSITION, "", NOTHING, location)
    preposition, start, end = find_preposition(args)
    dobj = match_object(db, player, dobjstr := " ".join(args[:start]))
    prepstr, iobjstr = (" ".join(args[start:end]), " ".join(args[end:])) if start < end else ("", "")
    iobj = match_object(db, player, iobjstr) if iobjstr else NOTHING
    return ParsedCommand(player, verb, args, argstr, dobjstr, dobj, prepstr, preposition, iobjstr, iobj, location)


def match_object(db: Database, player: Obj, name: str) -> Obj:
    """What `name` means to `player`: an object, or #-1 (no name), #-2 (ambiguous) or #-3 (no match)."""
    if not name:
        return NOTHING
    if name[0] == "#":
        number = Obj(int(found[1] or 0)) if (found := _NUMBER.fullmatch(name)) else FAILED_MATCH
        return number if number in db.objects else FAILED_MATCH
    if player not in db.objects:
        return FAILED_MATCH
    if name.lower() in ("me", "here"):
        return player if name.lower() == "me" else db.objects[player].location
    matches = nearby_matches(db, player, name)
    return matches[0] if len(matches) == 1 else AMBIGUOUS if matches else FAILED_MATCH


def within_reach(db: Database, player: Obj) -> list[Obj]:
    """What the player holds, and then what is in their room."""
    location = db.objects[player].location
    return db.contents(player) + (db.contents(location) if location in db.objects else [])


def names_of(db: Database, number: Obj) -> list[str]:
    record = db.objects[number]
    names, aliases = [record.name], db.value(number, "aliases")
    for alias in aliases if type(aliases) is list else ():
        if type(alias) is str:
            names.append(alias)
    return names


def nearby_matches(db: Database, player: Obj, name: str) -> list[Obj]:
    """The objects within reach that have `name`; if none has, those with a name that starts so."""
    wanted = name.lower()
    exact: dict[Obj, bool] = {}
    partial: dict[Obj, bool] = {}
    for number in within_reach(db, player):
        for known in names_of(db, number):
            if wanted in (known := known.lower()) and known.startswith(wanted):  # The first test is the quicker.
                (exact if known == wanted else partial)[number] = True
    return list(exact or partial)


def candidates(db: Database, command: ParsedCommand) -> Iterator[Candidate]:
    """Each verb of the command's name, in the order of search."""
    for role, this in _searched(command):
        for verb in _verbs_named(db, this, command.verb):
            yield Candidate(role, this, verb, _misfits(verb, this, command))


def find_verb(db: Database, command: ParsedCommand) -> Candidate | None:
    """The first candidate with no misfits."""
    for role, this in _searched(command):  # Leaving `candidates` half way would cost as much as the search.
        for verb in _verbs_named(db, this, command.verb):
            if not _misfits(verb, this, command):
                return Candidate(role, this, verb, ())
    return None


def _searched(command: ParsedCommand) -> tuple[tuple[str, Obj], ...]:
    return ("player", command.player), ("location", command.location), ("dobj", command.dobj), ("iobj", command.iobj)


def _verbs_named(db: Database, this: Obj, word: str) -> Sequence[Verb]:
    """Cached, since on LambdaCore comparing names would take a third of each command's time."""
    if (record := db.objects.get(this)) is None:
        return ()
    while not record.verbs and len(record.parents) == 1:
        record = db.objects[record.parents[0]]
    if (known := db.caches.commands.get(record.id)) and (verbs := known.get(word)) is not None:
        return verbs  # type: ignore[no-any-return]
    return db.caches.by_word(db.caches.commands, record, word, _MOST_CACHED_WORDS, db.verbs_named)


def _misfits(verb: Verb, this: Obj, command: ParsedCommand) -> tuple[str, ...]:
    misfits: tuple[str, ...] = ()
    if verb.dobj != "any" and command.dobj is not (this if verb.dobj == "this" else NOTHING):
        misfits += ("dobj",)
    if verb.preposition != ANY_PREPOSITION and verb.preposition != command.preposition:
        misfits += ("preposition",)
    if verb.iobj != "any" and command.iobj is not (this if verb.iobj == "this" else NOTHING):
        misfits += ("iobj",)
    return misfits


INTRINSIC_COMMANDS = (".program", "PREFIX", "SUFFIX", "OUTPUTPREFIX", "OUTPUTSUFFIX")


def intrinsic_named(word: str) -> str:
    """The server's own command that `word` stands for, or ""."""
    if word[:1] == "." and len(word) >= len(".pr") and ".program".startswith(word.lower()):
        return ".program"
    return word if word in INTRINSIC_COMMANDS else ""


OUT_OF_BAND, QUOTED = "#$#", '#$"'
