"""The `moo-repl` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return _run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it once more as it exits.
        return 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="moo-repl",
        description="A shell for MOO. With -c, -f or piped input it prints plain text, and exits with 1 on an error.",
    )
    parser.add_argument("world", nargs="?", metavar="WORLD", help="a file, a source tree, or a built-in world's name")
    parser.set_defaults(cells=[])
    parser.add_argument("-c", dest="cells", action="append", metavar="CELL", help="run a cell; may be repeated")
    parser.add_argument(
        "-f", dest="cells", action="append", type=Path, metavar="FILE", help="run a file as a cell; - is standard input"
    )
    parser.add_argument("--dialect", help="the world's dialect, instead of the one that its file implies")
    parser.add_argument("--encoding", default="utf-8", help="of the world and of scripts (default: utf-8)")
    return parser


def _run(options: argparse.Namespace) -> int:
    from moo_engine.formats import DEFAULT_WORLD, FormatError
    from moo_engine.shell.shell import Shell
    from moo_repl import script

    sources = options.cells or ([] if sys.stdin.isatty() else [script.STANDARD_INPUT])
    front: script.Plain
    if sources:
        front = script.Plain()
    else:
        from moo_repl.terminal import Terminal

        front = Terminal()
    shell = Shell(front, options.world or DEFAULT_WORLD, options.dialect, options.encoding)
    try:
        cells = [script.read(each, options.encoding) if isinstance(each, Path) else each for each in sources]
        if options.world or not sources:
            shell.session  # noqa: B018  A world that cannot be opened is reported before anything runs.
        if sources:
            return script.run(shell, front, cells)
        from moo_repl.interactive import Interactive

        Interactive(shell, front).run()
        return 0
    except FormatError as error:
        print(f"moo-repl: {error}", file=sys.stderr)
        return 1
    finally:
        shell.close()


if __name__ == "__main__":
    sys.exit(main())
