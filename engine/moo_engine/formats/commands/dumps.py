"""Telling `@dump` output and exports, which can be read as objects, from commands that have to be run."""

from __future__ import annotations

import re

from moo_engine.formats.commands.writer import HEADING
from moo_engine.syntax.strings import STRING

_FINISHED = re.compile(r'^"\*\*\*finished\*\*\*\s*$', re.MULTILINE).search
_BY_NAME = re.compile(r"^@(?:prop|verb) +[^#\s]", re.MULTILINE).search
_PROGRAM = re.compile(r"^[ \t]*(?:@prog(?:ram)?|\.program) .*\n(?s:.*?)(?:^[ \t]*\.[ \t]*$|\Z)", re.MULTILINE | re.I)
_LINE = re.compile(  # With its strings emptied.
    r"""|;+[ ]*"";?
    |@create[ ].*
    |@(?:prop|property|verb|args|chmod|chown)[ ]+[^\s.:"]+[.:]\S.*
    |;+[ ]*[^\s.:"]+\.(?:\(""\)|\w+)[ ]*=[-+\w\s#$.,{}\[\]>"]*;?
    |;;o[ ]=[ ]player:my_match_object\(""\);.*""",
    re.VERBOSE | re.IGNORECASE,
).fullmatch
# How `@dump` starts a line about a member of the object that it knew by this number.
NUMBERED = re.compile(r'(?:@(?:prop|verb|args|chmod) |;;)#([1-9][0-9]{0,17})(?:[.:]"|\.\(")')


def is_dump(text: str) -> bool:
    """Whether `text` is whole output of `@dump` or `%export`, with no other command added."""
    if text.lstrip().startswith(HEADING):
        return _only_defines(text)
    is_script = has_create(text) and _BY_NAME(text)  # Someone has made the dump fit to paste, and tried it that way.
    return bool(_FINISHED(text)) and not is_script and _only_defines(text)


def has_create(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@create ", text))


def is_part_of_dump(text: str) -> bool:
    """The same, for output that may have lost its last line."""
    return is_dump(text) or bool(NUMBERED.search(text) and _only_defines(text))


def _only_defines(text: str) -> bool:
    lines = _PROGRAM.sub("", text).split("\n")
    return all(line.lstrip()[:1] == '"' or _LINE(re.sub(STRING, '""', line.strip())) for line in lines)
