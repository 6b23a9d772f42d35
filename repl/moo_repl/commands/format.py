"""Indent and space the MOO code in scripts, notebooks, object files, source trees and projects.

Only white space changes. Code that does not parse is left as it is, and makes the command exit with 1.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from moo_engine.analysis.formatting import Formatted, format_outlined
from moo_engine.analysis.outline import is_foreign, outline_of_cell, outline_of_file
from moo_engine.formats import FormatError
from moo_engine.formats.catalogue import format_of
from moo_engine.formats.documents import NOTEBOOK, SCRIPT, defines_objects, files_under, read_document
from moo_engine.formats.files import printable, read_text
from moo_engine.formats.objdef import is_objdef
from moo_engine.formats.rewriting import rewrite_text
from moo_engine.project.config import find_project, shown
from moo_engine.syntax.rules import Syntax
from moo_engine.views.wording import counted
from moo_engine.world.language import language_named
from moo_repl.commands import CommandError, add_reading_options

_DIALECTS = ("lambdamoo", "toaststunt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a file or a folder (default: this project or folder)")
    parser.add_argument("--check", action="store_true", help="change nothing, and exit with 1 if a file would change")
    add_reading_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.dialect not in (None, *_DIALECTS):
        raise CommandError(f"only MOO code is formatted; choose a dialect from {', '.join(_DIALECTS)}")
    syntaxes = [language_named(name).dialect.syntax for name in _DIALECTS if options.dialect in (None, name)]
    paths = list(dict.fromkeys(_files(options.paths or [str(shown(find_project() or Path()))], options.encoding)))
    if not paths:
        raise CommandError("there is nothing to format: no .moo or .ipynb file is there")
    changed, faults = 0, list[str]()
    for path in paths:
        try:
            if _format(path, syntaxes, options, faults):
                changed += 1
                print(printable(f"{'Would format' if options.check else 'Formatted'} {path}"))
        except (FormatError, OSError) as error:
            faults.append(str(error) if isinstance(error, FormatError) else f"{path}: {error.strerror}")
    for fault in faults:
        print(printable(fault), file=sys.stderr)
    done = "would change" if options.check else "changed"
    print(f"{counted(changed, 'file', zero='No')} {done}, of {len(paths):,}.")
    return int(bool(faults or (options.check and changed)))


def _files(names: list[str], encoding: str) -> Iterator[Path]:
    for path in map(Path, names):
        if path.is_dir():
            yield from [
                each for each in files_under(path, lambda folder: False) if each.suffix.lower() in (SCRIPT, NOTEBOOK)
            ]
        elif not path.is_file():
            raise FormatError(path, "no such file")
        elif path.suffix.lower() not in (SCRIPT, NOTEBOOK) and format_of(path, encoding):
            raise FormatError(path, "a whole world in one file has no layout; `moolab convert` makes it a source tree")
        else:
            yield path


def _format(path: Path, syntaxes: list[Syntax], options: argparse.Namespace, faults: list[str]) -> bool:
    """Whether the file changes."""
    document, is_notebook = read_document(path, options.encoding), path.suffix.lower() == NOTEBOOK
    cells = [each for each in document.cells if document.kernel == "moo"]
    if any(is_foreign(each.text) for each in cells) or (defines_objects(document) and not is_objdef(cells[0].text)):
        return False  # An export is in the form that a server prints.
    results: dict[int, Formatted] = {}
    for cell in cells:
        outline = outline_of_cell(cell.text, None) if is_notebook else outline_of_file(cell.text)
        result = format_outlined(outline, syntaxes) if "\r" not in cell.text else Formatted(cell.text, [])
        for offset in result.skipped if not cell.may_fail else ():
            line = cell.text.count("\n", 0, offset) + 1
            place = f"{path}: cell {cell.number}, line {line}" if is_notebook else f"{path}:{line}"
            faults.append(f"{place}: this code does not parse, so it was left as it is. `moolab check` says why.")
        if result.text != cell.text:
            results[cell.number] = result
    if results and not options.check:
        text = _notebook(read_text(path), results) if is_notebook else results[0].text
        rewrite_text(path, text, "utf-8" if is_notebook else options.encoding)
    return bool(results)


def _notebook(text: str, results: dict[int, Formatted]) -> str:
    """As Jupyter writes one."""
    notebook = json.loads(text)
    for number, result in results.items():
        *lines, last = result.text.split("\n")
        notebook["cells"][number - 1]["source"] = [line + "\n" for line in lines] + ([last] if last else [])
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
