"""Look for mistakes in scripts, notebooks, object files, source trees and whole worlds. Exits with 1 on a finding."""

from __future__ import annotations

import argparse
import codecs
import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from moo_engine.analysis.baseline import Baseline
from moo_engine.analysis.checker import Finding
from moo_engine.analysis.findings import finding_lines
from moo_engine.analysis.lint.catalogue import CODES
from moo_engine.formats import FormatError
from moo_engine.formats.documents import NOTEBOOK, read_document
from moo_engine.formats.files import read_text
from moo_engine.platform.collector import sparing_collector
from moo_engine.project.config import default_world, find_project, shown
from moo_engine.shell.batch.check_files import FileChecker
from moo_engine.views.data import Lines, Notice
from moo_engine.views.wording import counted
from moo_repl.commands import CommandError, add_reading_options
from moo_repl.reporting import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a file, a folder, or a built-in world's name (default: this project)"
    )
    parser.add_argument("--world", help="the world that scripts and loose objects are meant for (default: starter)")
    add_reading_options(parser)
    parser.add_argument(
        "--ignore", type=_codes, action="extend", default=[], metavar="CODES", help=f"leave out: {', '.join(CODES)}"
    )
    parser.add_argument("--strict", action="store_true", help="also report variables that only some paths set")
    parser.add_argument(
        "--baseline", metavar="OLD", help="hide the findings that OLD has too: a world, or a file of --json output"
    )
    parser.add_argument("--json", action="store_true", help="write each finding as a line of JSON")


def _codes(text: str) -> list[str]:
    codes = text.replace(",", " ").split()
    if unknown := [code for code in codes if code not in CODES]:
        raise argparse.ArgumentTypeError(f"{unknown[0]} is not a code; choose from {', '.join(CODES)}")
    return codes


@sparing_collector()
def run(options: argparse.Namespace) -> int:
    if not (paths := options.paths or [str(shown(each)) for each in [find_project()] if each]):
        raise CommandError("name a file, a folder or a world to check, or run this inside a project")
    report, count = Report(), 0
    settings = options.world or default_world(), options.dialect, options.encoding, options.strict, report.progress
    files = FileChecker(*settings)
    try:
        old = Baseline(_old_findings(options.baseline, FileChecker(*settings)) if options.baseline else ())
        for finding in (finding for path in paths for finding in files.check(path)):
            if finding.code not in options.ignore and not old.hides(finding):
                count += 1
                if options.json:
                    report.progress("")
                    print(
                        json.dumps(
                            {
                                key: value
                                for key, value in _in_file(finding, options.encoding)._asdict().items()
                                if key != "indent"
                            }
                        )
                    )
                else:
                    report.show(Lines(finding_lines(finding)))
    finally:
        report.progress("")
    if not (files.files or count):
        raise CommandError("there is nothing to check: no .moo, .ipynb or .cool file is there")
    if not options.json:
        checked = f"{counted(files.verbs, 'verb', zero='no')} in {counted(files.files, 'file', zero='no')}"
        hidden = f", besides {old.hidden:,} in the baseline" if old.hidden else ""
        report.show(Notice(f"Checked {checked}: {counted(count, 'finding', zero='no')}{hidden}."))
    return int(count > 0)


def _in_file(finding: Finding, encoding: str) -> Finding:
    """A verb is checked without the margin that it has in its object, so its columns lack that."""
    if finding.verb or not finding.column:
        return finding
    lines = _cells(finding.path, encoding).get(finding.cell, [])
    if not 0 < finding.line <= len(lines):
        return finding
    line = lines[finding.line - 1]
    start = line.find(finding.source) if finding.source in line else len(line) - len(line.lstrip())
    return finding.moved(0, start - finding.indent)


@lru_cache(maxsize=1)
def _cells(path: str, encoding: str) -> dict[int, list[str]]:
    with suppress(FormatError):
        return {each.number: each.text.split("\n") for each in read_document(Path(path), encoding).cells}
    return {}


def _old_findings(name: str, files: FileChecker) -> list[Finding]:
    path = Path(name)
    if path.is_file() and path.suffix.lower() != NOTEBOOK:
        with path.open("rb") as file:
            start = file.read(64)
        encoding = "utf-16" if start.startswith(codecs.BOM_UTF16_LE) else "utf-8"  # As PowerShell's > writes it.
        if start.decode(encoding, "ignore").lstrip("\ufeff \r\n")[:2] in ("", '{"'):
            lines = enumerate(read_text(path, encoding).removeprefix("\ufeff").split("\n"), 1)
            return [_read_finding(path, number, line) for number, line in lines if line.strip()]
    found = list(files.check(name))
    if not files.files:
        raise CommandError(f"the baseline {name} cannot be read: {found[0].message if found else 'it holds no code'}")
    return found


def _read_finding(path: Path, number: int, line: str) -> Finding:
    try:
        fields = json.loads(line)
        return Finding(str(fields["code"]), str(fields["message"]), 0, str(fields["source"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FormatError(path, "this is not a finding as `moolab check --json` writes one", number) from None
