"""The `moo-repl` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from moo_engine.formats import FormatError, full_name
from moo_engine.formats.files import data_folder
from moo_engine.formats.recent import SHELL, Recent, recent_worlds
from moo_engine.platform import collector
from moo_engine.platform.system import quoted
from moo_engine.project.config import default_world
from moo_engine.shell.shell import Shell
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.world.simulation import SimulationError
from moo_kernel.teaching import prepare_class
from moo_repl import script


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if sys.stdout is None:
        return _fail("standard output is closed")
    try:
        return _run(options)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it once more as it exits.
        if isinstance(error, BrokenPipeError):
            return 141
        return _fail(str(error.strerror or error))


def _fail(reason: str) -> int:
    print(f"moo-repl: {reason}", file=sys.stderr)
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="moo-repl",
        description="A shell for MOO. With -c, -f or piped input it prints plain text, and exits with 1 on an error.",
    )
    parser.add_argument("world", nargs="?", metavar="WORLD", help="a file, a folder, or a built-in world's name")
    parser.set_defaults(cells=[])
    parser.add_argument("-c", dest="cells", action="append", metavar="CELL", help="run a cell; may be repeated")
    parser.add_argument(
        "-f", dest="cells", action="append", type=Path, metavar="FILE", help="run a file as a cell; - is standard input"
    )
    parser.add_argument(
        "--resume", action="store_true", help="reopen the work of the latest shell (on WORLD, if given)"
    )
    parser.add_argument("--dialect", help="the world's dialect, instead of the one that its file implies")
    parser.add_argument("--encoding", default="utf-8", help="of the world and of scripts (default: utf-8)")
    return parser


def _run(options: argparse.Namespace) -> int:

    try:
        resumed = _latest_work(options.world) if options.resume else None
        world = (
            str(resumed.store) if resumed else options.world or default_world(),
            options.dialect,
            options.encoding,
            resumed,
        )
        if sources := options.cells or ([] if sys.stdin and sys.stdin.isatty() else [script.STANDARD_INPUT]):
            cells = [script.read(each, options.encoding) if isinstance(each, Path) else each for each in sources]
            front = script.Plain()
            front.document = " ".join(
                [str(each.absolute()) for each in sources if isinstance(each, Path) and each != script.STANDARD_INPUT]
            )
            with _opened(front, *world) as shell:
                return script.run(shell, front, cells)

        from moo_repl.interactive import Interactive  # Late, since prompt_toolkit takes a tenth of a second.
        from moo_repl.terminal import Terminal

        with _opened(terminal := Terminal(), *world) as shell:
            Interactive(shell, terminal).run()
        if (kept := shell.session.autosave).path:
            again = (
                "moo-repl --resume" if kept.is_own_choice or options.resume else f"moo-repl {quoted(str(kept.path))}"
            )
            print(f"Your work is kept in {kept.path}\nTo go on with it: {again}")
        return 0
    except (FormatError, SimulationError) as error:
        is_script = options.world and options.world.endswith(".moo") and not options.cells
        return _fail(f"{error}{'; to run it as a script, put -f before it' if is_script else ''}")


def _latest_work(world: str | None) -> Recent:

    for each in recent_worlds(SHELL):
        if world is None or full_name(world) in (each.world, str(each.store)):
            return each
    raise FormatError(data_folder("worlds"), f"no shell has kept any work{f' on {world}' if world else ''} here")


@contextmanager
def _opened(front: FrontEnd, world: str, dialect: str | None, encoding: str, resumed: Recent | None) -> Iterator[Shell]:

    shell = Shell(front, world, dialect, encoding)
    shell.prepare_class = prepare_class
    shell.open(world, dialect, encoding, resumed)
    collector.freeze()  # The collector need not search the world again and again.
    try:
        yield shell
    finally:
        shell.close()


if __name__ == "__main__":
    sys.exit(main())
