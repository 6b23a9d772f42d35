"""Run the language server on standard input and output. An editor starts it: see docs/editors.md."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from importlib.metadata import version

from moo_engine.formats import DEFAULT_WORLD
from moo_engine.formats.worlds import built_in_worlds
from moo_engine.platform.collector import paused_collector
from moo_repl.commands import add_reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--world", default=DEFAULT_WORLD, help="the world of files outside a project (default: starter)"
    )
    add_reading_options(parser)
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # Some editors always pass it.


def run(options: argparse.Namespace) -> int:
    with paused_collector():  # These make thousands of classes, and the editor is waiting.
        from moo_repl.lsp.folders import WorldChoice
        from moo_repl.lsp.server import LanguageServer

    if sys.stdin.isatty():
        print("This waits for an editor to speak to it. Ctrl-D ends it.", file=sys.stderr)
    logging.basicConfig(level=logging.ERROR)
    name = options.world if options.world in built_in_worlds() else os.path.abspath(os.path.expanduser(options.world))
    server = LanguageServer(WorldChoice(name, options.dialect, options.encoding), version("moolab"))
    server.start_io()
    return 0 if server.was_shut_down else 1
