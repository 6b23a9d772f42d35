"""The subcommands of `moolab`. Each module has `add_arguments(parser)` and `run(options)`, and a row in `cli`."""

from __future__ import annotations

import argparse
import codecs


class CommandError(Exception):
    """Ends a command with its text as the one line shown, and exit status 1."""


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """The options of every command that opens a world."""
    parser.add_argument("--dialect", help="read the world as this dialect, whatever its file says")
    parser.add_argument("--encoding", type=_encoding, default="utf-8", help="the encoding of its text (default: utf-8)")


def _encoding(name: str) -> str:
    try:
        "".encode(codecs.lookup(name).name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name} is not a text encoding; try utf-8 or latin-1") from None
    return name
