"""Fixtures for every package's tests."""

import platform
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Keeps the shell's history, saved work and compiled verbs out of the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=platform.python_implementation() == "PyPy")
def no_toaststunt():
    """PyPy refuses that dialect, so a test that opens such a world is skipped there."""
    with pytest.MonkeyPatch.context() as patch:
        place = "moo_engine.languages.toaststunt.server.server.Instances"
        patch.setattr(place, lambda *_: pytest.skip("ToastStunt needs CPython"))
        yield


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    """A cache folder for this test alone."""
    from moo_engine.platform import cache

    (folder := tmp_path / "cache").mkdir()
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: folder)
    cache._folder.cache_clear()
    yield folder
    cache._folder.cache_clear()


@pytest.fixture
def moo():
    """A new world: #0 system, #1 root, #2 room, #3 Wizard, #4 Alice and #5 Bob (programmers), #6 Carol, #7 options."""
    from moo_engine import World

    return World(TESTS / "worlds" / "cases.db")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's worlds and transcripts, beside the checkout."""
    folder = TESTS.parent.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder ../shared beside the checkout")
    return folder
