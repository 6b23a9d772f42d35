"""Opens the kernel's ports before ipykernel is imported.

A ZeroMQ client that finds a port closed waits up to 0.2 s to try again. At an open one, it is answered as soon as
the kernel is ready.
"""

from __future__ import annotations

import json
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress

_CHANNELS = ("shell", "iopub", "stdin", "control")


def open_ports(arguments: Sequence[str]) -> dict[tuple[str, int], socket.socket]:
    """By address, those that the connection file names. Any left out, ipykernel opens or complains of."""
    opened = {}
    if len(arguments) == 2 and arguments[0] == "-f" and sys.platform != "win32":  # Other options may change them.
        with suppress(OSError, ValueError, LookupError, TypeError), open(arguments[1], "rb") as file:
            connection = json.load(file)
            for channel in _CHANNELS:
                address = connection["ip"], connection[f"{channel}_port"]
                if connection["transport"] == "tcp" and address[0] == "127.0.0.1" and address[1] > 0:
                    opened[address] = socket.create_server(address)
                    opened[address].setblocking(False)
    return opened
