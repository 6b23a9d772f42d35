"""Fixtures for the ToastStunt dialect's tests."""

import pytest

from moo_engine import World
from tests.toaststunt.worlds import CASES, FURNISHINGS


@pytest.fixture
def toast():
    """The world of the `moo` fixture, with #8 as $waif."""
    return World(CASES, dialect="toaststunt")


@pytest.fixture
def furnished(toast):
    toast.eval(FURNISHINGS)
    return toast
