"""Make a project from all that you own on a live MOO, or from some objects and what they lead to."""

from __future__ import annotations

import argparse
from pathlib import Path

from moo_engine.formats import DEFAULT_WORLD
from moo_engine.project.cloning import Clone
from moo_engine.project.config import DeployTarget
from moo_engine.sync.parts import listed
from moo_engine.views.data import Notice
from moo_engine.views.wording import counted
from moo_repl.commands import add_reading_options
from moo_repl.commands.targets import Dialogue, logged_in, plain_errors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("address", metavar="HOST:PORT", help="the server; tls://HOST:PORT for a port with TLS")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder")
    parser.add_argument("objects", nargs="*", metavar="OBJECT", help="a number, a $name, or the name of one of yours")
    parser.add_argument("--player", help="whom to log in as (default: MOOLAB_PLAYER, or ask)")
    parser.add_argument("--core", default=DEFAULT_WORLD, metavar="WORLD", help="what to build on (default: starter)")
    parser.add_argument("--certificate", type=Path, metavar="FILE", help="trust this certificate for TLS")
    add_reading_options(parser)


@plain_errors()
def run(options: argparse.Namespace) -> None:
    front, clone = Dialogue(), Clone(options.folder, options.core, options.dialect, options.encoding)
    certificate = options.certificate and options.certificate.absolute()
    target = DeployTarget("live", options.address, options.player, options.encoding, certificate)
    with logged_in(target, front) as world:
        labels = clone.run(world, target, options.objects)
    for note in clone.notes:
        front.show(Notice(note, "warning"))
    front.show(Notice(f"Cloned {counted(len(labels), 'object')} into {options.folder}: {listed(labels.values())}."))
    front.show(Notice("The files hold their present values. Look for private ones before you commit.", "dim"))
