"""A store's SQLite file: its schema, its one writer, and commits that happen whole or not at all.

It uses a rollback journal. Unlike a write-ahead log, that leaves all that is committed in the one
file after a kill, and works on network drives.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from moo_engine.formats.files import FormatError
from moo_engine.formats.packing import checked
from moo_engine.formats.store.entries import Key
from moo_engine.formats.store.parts import to_text

VERSION = 1
APPLICATION_ID = int.from_bytes(b"MOOL")
_SCHEMA = (
    "CREATE TABLE entries (kind TEXT NOT NULL, number INTEGER NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL,"
    " PRIMARY KEY (kind, number, name))"
)
_BATCH_ROWS, _BATCH_CHARACTERS = 4000, 4_000_000


class Busy(FormatError):
    """A store has its one writer already."""


def _connect(path: Path, timeout: float = 10) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"  # Never creates it; reads it even if it is read-only.
    # A cached statement would hold on to the text last bound to it.
    return sqlite3.connect(
        address, timeout=timeout, isolation_level=None, check_same_thread=False, cached_statements=0, uri=True
    )


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


@contextmanager
def _reporting(path: Path, done: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        raise FormatError(path, f"cannot be {done}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    with _reporting(path, "read"), closing(_connect(path)) as connection:
        connection.execute("BEGIN")
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise FormatError(path, "this is not a moolab store")
        if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise FormatError(path, "a newer release of moolab wrote this store; upgrade to open it")
        # A view or a trigger would be code that the file runs.
        if connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall() != [(_SCHEMA,)]:
            raise FormatError(path, "the store is damaged: its tables are not the expected ones")
        yield connection


def fetch(path: Path) -> list[tuple[Any, Any, Any, Any]]:
    """Every entry, as of one commit. Raises FormatError."""
    with _reading(path) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise FormatError(path, "the store is damaged: SQLite's check of its pages fails")
        return connection.execute("SELECT kind, number, name, data FROM entries").fetchall()


def fact(path: Path, name: str) -> Any:
    """One "world" entry as plain JSON data, or None. Raises FormatError."""
    with _reading(path) as connection, checked(path, "the store"):
        query = "SELECT data FROM entries WHERE kind = 'world' AND number = 0 AND name = ?"
        row = connection.execute(query, (name,)).fetchone()
        return row and json.loads(row[0])


class StoreFile:
    """The right to write a store, until `close`. Every method raises FormatError.

    The lock is a transaction left open on a second file, so the system frees it if the process is
    killed, and anyone may still read the store.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._real = path, path.resolve()
        self.is_syncing = False  # A commit is waiting for the disk, and needs no processor.
        self._connection: sqlite3.Connection | None = None
        self._lock_path = _beside(self._real, "-lock")
        with _reporting(path, "written"):
            if self._real.exists() and not os.access(self._real, os.W_OK):
                raise FormatError(path, "cannot be written: it is read-only")
            if not self._lock_path.exists():  # Opening it here would drop any lock that this process has on it.
                self._lock_path.touch()
            self._lock = _connect(self._lock_path, timeout=0.1)
            try:
                self._take_lock()
            except BaseException:
                self._lock.close()
                raise

    def _take_lock(self) -> None:
        lock = self._lock
        try:
            lock.execute("PRAGMA synchronous = OFF")
            lock.execute(f"PRAGMA user_version = {os.getpid()}")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            holder = lock.execute("PRAGMA user_version").fetchone()[0]
            who = "this process" if holder == os.getpid() else f"another moolab (process {holder})"
            raise Busy(self.path, f"{who} is already writing this store; stop that, or work on a copy") from None

    def replace(self, entries: Mapping[Key, Any]) -> None:
        """Put a new store in the place of whatever is there."""
        draft = _beside(self._real, "-draft")
        with _reporting(self.path, "written"):
            draft.unlink(missing_ok=True)
            try:
                draft.touch(self._real.stat().st_mode & 0o777 if self._real.exists() else 0o600)  # It has passwords.
                with closing(_connect(draft)) as connection:
                    connection.execute("PRAGMA journal_mode = MEMORY")
                    header = f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {VERSION}"
                    _write(connection, entries, *header, _SCHEMA)
                    connection.execute("COMMIT")
                self._disconnect()
                _beside(self._real, "-journal").unlink(missing_ok=True)  # It would be played into the new file.
                draft.replace(self._real)
            finally:
                draft.unlink(missing_ok=True)

    def update(self, entries: Mapping[Key, Any]) -> None:
        with _reporting(self.path, "written"):
            try:
                self._connection = self._connection or _connect(self._real)
                _write(self._connection, entries)
                self.is_syncing = True
                self._connection.execute("COMMIT")
            except BaseException:
                self._disconnect()  # Which rolls back.
                raise
            finally:
                self.is_syncing = False

    def close(self) -> None:
        self._disconnect()
        with suppress(OSError):
            self._lock_path.unlink()
        self._lock.close()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _write(connection: sqlite3.Connection, entries: Mapping[Key, Any], *first: str) -> None:
    connection.execute("BEGIN IMMEDIATE")
    for statement in first:
        connection.execute(statement)
    for rows, values in _batches(key for key, form in entries.items() if form is None):
        gone = f"SELECT entries.rowid FROM (VALUES {rows}) CROSS JOIN entries"
        match = "kind = column1 AND number = column2 AND name = column3"
        connection.execute(f"DELETE FROM entries WHERE rowid IN ({gone} ON {match})", values)
    for rows, values in _batches((*key, to_text(form)) for key, form in entries.items() if form is not None):
        connection.execute(f"INSERT OR REPLACE INTO entries VALUES {rows}", values)


def _batches(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[str, list[Any]]]:
    """Placeholders and values for many rows at a time.

    Each statement lets go of Python's lock, and waits 5 ms to have it back while a task is running.
    """
    values: list[Any] = []
    count = size = 0
    for row in chain(rows, [()]):
        values += row
        count, size = count + bool(row), size + (len(row[-1]) if row else _BATCH_CHARACTERS)
        if count and (count == _BATCH_ROWS or size >= _BATCH_CHARACTERS):
            yield ",".join([f"({','.join('?' * (len(values) // count))})"] * count), values
            values, count, size = [], 0, 0
