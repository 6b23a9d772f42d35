"""A Jupyter that knows only this checkout."""

import pytest

from tests.notebooks.refresh import own_jupyter


@pytest.fixture(autouse=True)
def jupyter(tmp_path_factory):
    with own_jupyter(tmp_path_factory.mktemp("jupyter")):
        yield
