"""The kinds of file that hold a world, and choosing among them.

A new `Format` is written in a module of this package, and listed here. One that only a single language can use, such
as its server's own dump, is in that language's package, and listed in its `language.py`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from moo_engine.formats.files import FormatError
from moo_engine.formats.objdef.codec import SOURCE_TREE
from moo_engine.formats.store.codec import STORE
from moo_engine.runtime.dialect import Dialect
from moo_engine.world.language import LANGUAGES, Format, language_named

FOR_MOO = (SOURCE_TREE,)  # In either dialect.
FOR_EVERY_LANGUAGE = (STORE,)


def format_of(path: Path, encoding: str, dialect: str | None = None) -> Format | None:
    """What a file holds, or else what its name says."""
    return format_held(path, encoding, dialect) or _named(path.name, _all_formats(dialect))


def formats_of(dialect: str | None) -> list[Format]:
    return [*language_named(dialect or next(iter(LANGUAGES))).formats, *FOR_EVERY_LANGUAGE]


def _all_formats(first: str | None) -> Iterator[Format]:
    """A language is imported only if the formats of those before it will not do."""
    for name in first, *LANGUAGES:
        yield from formats_of(name)


def _named(name: str, formats: Iterable[Format]) -> Format | None:
    return next((form for form in formats if name.lower().replace(os.sep, "/").endswith(form.endings)), None)


def format_held(path: Path, encoding: str, first: str | None = None) -> Format | None:
    return next((form for form in _all_formats(first) if form.holds_world(path, encoding)), None)


def is_alike(one: Format | None, other: Format) -> bool:
    return one is not None and one.name == other.name


def format_to_write(place: str | os.PathLike[str], dialect: Dialect, encoding: str) -> Format:
    name, path, own = os.fspath(place), Path(place).expanduser(), formats_of(dialect.name)
    form = _named(name, _all_formats(dialect.name)) or (format_held(path, encoding) if path.is_file() else None)
    if form is None and name and (path.is_dir() or not path.suffix):  # A `Path` drops the final slash.
        form = SOURCE_TREE
    if form is None:
        choices = ", ".join([f"{each.endings[0]} for a {each.name}" for each in own])
        raise FormatError(place, f"the name does not say which format to write; end it with {choices}")
    if suited := next((each for each in own if is_alike(each, form)), None):
        return suited
    raise FormatError(place, f"a {form.name} cannot hold a {dialect.name} world; use {own[0].endings[0]} or .moodb")
