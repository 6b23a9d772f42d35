"""What the commands that work with a live MOO share."""

from __future__ import annotations

import argparse
import getpass
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from moo_engine.net.client import Client, RemoteError, parse_address
from moo_engine.project.config import CONFIG, DeployTarget, find_project
from moo_engine.sync.deploying import DeployError
from moo_engine.sync.live import credentials
from moo_engine.sync.remote import RemoteWorld
from moo_engine.views.data import visible
from moo_engine.views.errors import ShellError
from moo_engine.views.text import plain_text
from moo_repl.commands import CommandError
from moo_repl.reporting import Report


class Dialogue(Report):
    def ask(self, prompt: str, *, secret: bool = False) -> str | None:
        self.progress("")
        if not (sys.stdin and sys.stdin.isatty()):
            return None
        try:
            return getpass.getpass(prompt) if secret else input(prompt)
        except EOFError:
            return None


def add_target_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help=f"a [targets.NAME] of {CONFIG}")
    parser.add_argument("--project", default=".", metavar="DIR", help="the project (default: the one you are in)")
    for option, metavar, text in (
        ("--adopt", "LABEL=#N", "this object of the target is that one of the project"),
        ("--new", "LABEL", "no object of the target is this one"),
    ):
        parser.add_argument(option, action="append", default=[], metavar=metavar, help=text)


def project_folder(place: str) -> Path:
    if not Path(place).exists() or (folder := find_project(place)) is None:
        raise CommandError(
            f"there is no {CONFIG} in {Path(place).absolute()} or above it; `moolab new DIR` starts a project"
        )
    return folder


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ShellError as error:
        raise CommandError(" ".join(plain_text(error.failure).split("\n"))) from None
    except (RemoteError, DeployError) as error:
        raise CommandError(visible(" ".join(error.args))) from None


@contextmanager
def logged_in(target: DeployTarget, front: Dialogue) -> Iterator[RemoteWorld]:
    if (place := parse_address(target.address)) is None:
        raise CommandError("give the server as HOST:PORT or tls://HOST:PORT")
    name, password = credentials(front, target.address, target.player)
    front.progress(f"Logging in to {target.address}")
    try:
        client = Client(
            place.host, place.port, target.encoding, is_secure=place.is_secure, certificate=target.certificate
        )
        with closing(client):
            client.log_in(name, password)
            front.progress(f"Reading {target.address}")
            yield RemoteWorld(client)
    finally:
        front.progress("")
