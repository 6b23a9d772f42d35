"""A server's settings, as `NAME.cfg` gives them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.files import FormatError
from moo_engine.languages.cool.values import IDENTIFIER
from moo_engine.world.ledger import Account

CONFIG: Account[str] = Account("cool config", str)  # The text of its settings, so that they are saved with it.
LOCAL = "local"  # The name of a server that has none.

_NUMBERS = ("player_port", "max_ticks", "max_age", "sleep_to_refresh")
_DEEPEST = 2000
# Servers that are not listed are never admitted, and those that are must write from their own address.
_WITHOUT_EFFECT = re.compile(r"cache\s+(depth|width)\s+[0-9]+|promiscuous|verify_servers|corefile|registration")


class ServerAddress(NamedTuple):
    host: str
    port: int


@dataclass
class CoolConfig:
    servers: dict[str, ServerAddress] = field(default_factory=dict)  # This one first.
    player_port: int = 7777
    max_ticks: int = 10_000
    max_age: int = 20
    sleep_to_refresh: int = 1
    promiscuous: bool = False

    @property
    def name(self) -> str:
        return next(iter(self.servers), LOCAL)

    def server_names(self) -> list[str]:
        return [*self.servers] or [LOCAL]


def parse_config(text: str, path: Path | str = "the saved settings") -> CoolConfig:
    """Raises FormatError."""
    config = CoolConfig()
    for number, line in enumerate(text.splitlines(), 1):
        setting = line.partition("#")[0].strip().lower()
        match setting.split():
            case ["server", name, host, port] if IDENTIFIER.fullmatch(name) and _within(port, 65_535):
                if name in config.servers:
                    raise FormatError(path, f"the server {name} is listed twice", number)
                config.servers[name] = ServerAddress(host, int(port))
            case ["server", *_]:
                raise FormatError(path, "write `server NAME HOST PORT`, with one word for a name", number)
            case [name, *value] if name in _NUMBERS:
                most = {"player_port": 65_535, "max_age": _DEEPEST}.get(name, 2**31 - 1)
                if len(value) != 1 or not _within(value[0], most):
                    raise FormatError(path, f"{name} takes a number from 0 to {most}", number)
                setattr(config, name, int(value[0]))
            case [_, *_] if not _WITHOUT_EFFECT.fullmatch(setting):
                raise FormatError(path, f"this is not a setting; they include server, {', '.join(_NUMBERS)}", number)
        config.promiscuous |= setting == "promiscuous"
    config.max_age = config.max_age or _DEEPEST  # 0 is for no limit.
    return config


def _within(digits: str, most: int) -> bool:
    return bool(re.fullmatch("[0-9]{1,10}", digits)) and int(digits) <= most
