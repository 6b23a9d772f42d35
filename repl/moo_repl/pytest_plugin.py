"""The `moolab` fixture. pytest imports this wherever moolab is installed, so the engine is imported only on use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from moo_repl.bench import Bench


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("moolab_world", "the world that the moolab fixture opens, relative to the root folder")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "moolab(world, dialect, encoding): the world that the moolab fixture opens")


@pytest.fixture
def moolab(request: pytest.FixtureRequest) -> Iterator[Bench]:
    """A new MOO world, with `run(cell)`, `load(path)`, `test(body)`, `check()` and `world`."""
    from moo_repl.bench import Bench

    marker, config = request.node.get_closest_marker("moolab"), request.config
    if marker:
        bench = Bench(request.path.parent, *marker.args, **marker.kwargs)
    else:
        bench = Bench(request.path.parent, config.getini("moolab_world") or None, world_folder=config.rootpath)
    try:
        yield bench
    finally:
        bench.shell.close()
