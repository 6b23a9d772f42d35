"""Fixtures for the formats' tests."""

import pytest

from moo_engine.formats import load, save


@pytest.fixture
def image():
    """The minimal world: #0 system, #1 root, #2 room, #3 wizard."""
    return load("minimal")


@pytest.fixture(params=["world.db", "tree/"])
def target(request, tmp_path):
    """Where to save, once for each format."""
    return f"{tmp_path}/{request.param}"


@pytest.fixture
def reload(target):
    def reload(image):
        save(image, target)
        return load(target)

    return reload
