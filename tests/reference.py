"""Starts the servers that tests compare moolab with, where the environment names them."""

import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).with_name("tools")))

import compare
from loopback import Connection, serve

__all__ = ["Connection", "command_of", "compare", "serve"]


def command_of(variable):
    if not (command := os.environ.get(variable)):
        pytest.skip(f"set {variable} to a server's command, with {{db}} and {{port}}")
    return command
