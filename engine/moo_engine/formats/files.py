"""Reading and replacing files, and the one error that says why it could not be done."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

CORES = Path(__file__).parent.parent / "cores"  # The built-in worlds, a source tree each.


class FormatError(Exception):
    """As text, one line that names the file, the line if there is one, and the cause."""

    def __init__(self, path: str | os.PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = os.fspath(path), cause, line

    def __str__(self) -> str:
        return printable(f"{self.path}{f', line {self.line}' if self.line else ''}: {self.cause}")


class Unwritable(Exception):
    """A world holds something that a format has no place for. The text says what."""


def printable(text: str) -> str:
    return "".join([each if each.isprintable() else ascii(each)[1:-1] for each in text])


def excerpt(text: str) -> str:
    """A piece of a file, short enough for a message."""
    return f'"{text[:40]}..."' if len(text) > 40 else f'"{text}"'


def check_encoding(path: str | os.PathLike[str], encoding: str) -> None:
    try:
        "\n".encode(encoding)
    except (LookupError, ValueError):
        raise FormatError(path, f"{excerpt(encoding)} is not an encoding; try --encoding latin-1") from None


def read_text(path: Path, encoding: str = "utf-8", stream: BinaryIO | None = None) -> str:
    """The text of a file, or of an open `stream`, with no byte order mark and every line ended by a line feed."""
    check_encoding(path, encoding)
    try:
        data = (stream.read() if stream else path.read_bytes()).removeprefix(codecs.BOM_UTF8)
        text = data.decode(encoding)
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"this is not {encoding} text; name its encoding with --encoding, such as latin-1 or utf-16"
        raise FormatError(path, cause, line) from None
    del data
    if not text.endswith("\n"):
        text += "\n"
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


@contextmanager
def replacing(path: Path, encoding: str, *, private: bool = False) -> Iterator[TextIO]:
    """A file that takes the place of `path` once it is whole and on the disk. It keeps an old file's permissions."""
    path = path.resolve()  # A link stays a link.
    draft = path.with_name(f".moolab-{os.urandom(6).hex()}.tmp")
    try:
        draft.touch(0o600 if private or path.exists() else 0o666, exist_ok=False)
        with draft.open("w", encoding=encoding, newline="\n") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
