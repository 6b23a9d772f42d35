from contextlib import ExitStack

import pytest

from tests.served import Client


@pytest.fixture
def client():
    with ExitStack() as stack:

        def connect(*arguments):
            stack.callback((made := Client(*arguments)).close)
            return made

        yield connect
