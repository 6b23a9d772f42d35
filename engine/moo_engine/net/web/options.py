"""What `moolab serve` and `%serve` can be told about the web port. Importing this loads no web library."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from moo_engine.net.hosting import HostingError
from moo_engine.net.web.address import WebAddress
from moo_engine.platform.system import quoted

Say = Callable[[str, bool], None]  # Takes a line for the teacher, and whether it tells of a problem.


class WebOptions(NamedTuple):
    """Each field is named after its option."""

    web: int | None = None
    web_url: str | None = None
    course: Path | None = None
    no_answers: bool = False
    pyodide: Path | None = None

    def check(self, host: str, mud_port: int) -> None:
        """For use before anything is changed. Raises HostingError."""
        if self.web is None and (given := self.words()):
            raise HostingError(f"{given.split()[0]} needs --web PORT.")
        if self.web and self.web == mud_port:
            raise HostingError(f"Port {self.web} is for MUD clients. Give --web another, such as 8080.")
        WebAddress(host, self.web_url, False)

    def words(self) -> str:
        return option_words(**self._asdict())


def option_words(**options: object) -> str:
    """Those that were given, as they are typed, each after a space."""
    return "".join(
        f" --{name.replace('_', '-')}" + ("" if value is True else f" {quoted(str(value))}")
        for name, value in options.items()
        if value is not None and value is not False
    )
