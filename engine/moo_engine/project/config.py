"""Finding a project, and reading its moolab.toml."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from moo_engine.formats.files import FormatError, check_encoding, excerpt, read_text
from moo_engine.formats.worlds import DEFAULT_WORLD, PROJECT_FILE, built_in_worlds
from moo_engine.net.client import parse_address
from moo_engine.views.spelling import did_you_mean
from moo_engine.world.language import LANGUAGES

CONFIG, SOURCES, TESTS = PROJECT_FILE, "src", "tests"
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE).search


class DeployTarget(NamedTuple):
    name: str
    address: str
    player: str | None
    encoding: str
    certificate: Path | None  # Trusted in place of the system's authorities.


class Config(NamedTuple):
    folder: Path
    core: str  # A built-in world's name, or an absolute path.
    dialect: str | None
    encoding: str
    targets: dict[str, DeployTarget]

    def target(self, name: str) -> DeployTarget:
        if name not in self.targets:
            known = f"choose from {', '.join(self.targets)}" if self.targets else "add one with an address and a player"
            raise FormatError(shown(self.folder / CONFIG), f"there is no [targets.{name}]; {known}")
        return self.targets[name]


def is_project(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.join(os.path.expanduser(path), CONFIG))


def find_project(path: str | os.PathLike[str] = ".") -> Path | None:
    """The folder of the project that a file or folder is in."""
    start = Path(os.path.abspath(path))
    return next((each for each in (start, *start.parents) if is_project(each)), None)


def default_world() -> str:
    """Inside a project, that project."""
    folder = find_project()
    return DEFAULT_WORLD if folder is None else os.path.join(folder, "")


def shown(path: Path) -> Path:
    """A path as a message should give it: short, if it is below the working folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def refuse_markers(path: Path, text: str, advice: str) -> None:
    if found := _MARKER(text):
        line = text.count("\n", 0, found.start()) + 1
        raise FormatError(shown(path), f"this is a conflict marker; {advice}", line)


def read_toml(path: Path, advice: str) -> tuple[dict[str, Any], str]:
    text = read_text(shown(path))
    refuse_markers(path, text, advice)
    try:
        return tomllib.loads(text), text
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = int(found[0]) if (found := re.search(r"\d+", place)) else text.count("\n")
        raise FormatError(shown(path), f"this is not TOML: {cause[:1].lower()}{cause[1:]}", line) from None


def read_config(folder: Path) -> Config:
    """Raises FormatError."""
    path = folder / CONFIG
    table, text = read_toml(path, "keep one side of the conflict")

    def fail(cause: str, key: str, section: str = "") -> NoReturn:
        start = max(text.find(f"targets.{section}"), 0) if section else 0
        found = re.compile(rf"^[^#\n]*?\b{re.escape(key)}\b", re.MULTILINE).search(text, text.rfind("\n", 0, start) + 1)
        raise FormatError(shown(path), cause, text.count("\n", 0, found.start() if found else start) + 1)

    def check(settings: dict[str, Any], keys: tuple[str, ...], section: str = "") -> None:
        for key, value in settings.items():
            if key == "password":
                fail(
                    "a password does not belong in a file; it is asked for, or read from MOOLAB_PASSWORD", key, section
                )
            if key not in keys:
                advice = did_you_mean(key, keys) or f"The settings here are {', '.join(keys)}."
                fail(f"{excerpt(key)} is not a setting. {advice}", key, section)
            if type(value) is not str or not value or "\0" in value:
                fail(f'{key} takes a string, as in {key} = "..."', key, section)
        try:
            check_encoding(path, settings.get("encoding", "utf-8"))
        except FormatError:
            fail(f'{excerpt(settings["encoding"])} is not an encoding; try "latin-1"', "encoding", section)

    sections = table.pop("targets", {})
    if type(sections) is not dict or any(type(each) is not dict for each in sections.values()):
        fail("each target is a section of its own, as in [targets.live]", "targets")
    check(table, ("core", "dialect", "encoding"))
    core, encoding, targets = table.get("core", DEFAULT_WORLD), table.get("encoding", "utf-8"), {}
    if core not in built_in_worlds():
        core = os.path.normpath(folder / os.path.expanduser(core))
        if not os.path.exists(core):
            fail(f"the core {core} does not exist; the built-in worlds are {', '.join(built_in_worlds())}", "core")
    if table.get("dialect") not in (None, *LANGUAGES):
        fail(f"{excerpt(table['dialect'])} is not a dialect; choose from {', '.join(LANGUAGES)}", "dialect")
    for name, settings in sections.items():
        check(settings, ("address", "player", "encoding", "certificate"), name)
        if (place := parse_address(settings.get("address", ""))) is None:
            fail(f'the target {name} needs address = "HOST:PORT" or "tls://HOST:PORT"', "address", name)
        if "certificate" in settings and not place.is_secure:
            fail("a certificate is only for TLS, so start the address with tls://", "certificate", name)
        certificate = folder / settings["certificate"] if "certificate" in settings else None
        player = settings.get("player")
        targets[name] = DeployTarget(name, settings["address"], player, settings.get("encoding", encoding), certificate)
    return Config(folder, core, table.get("dialect"), encoding, targets)
