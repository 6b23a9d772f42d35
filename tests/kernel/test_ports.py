"""The ports that are opened ahead of ipykernel."""

import json
import socket

import pytest
from jupyter_client.connect import write_connection_file

from moo_kernel.ports import open_ports


def test_a_client_can_connect_at_once(tmp_path):
    name, connection = write_connection_file(str(tmp_path / "kernel.json"), ip="127.0.0.1")
    opened = open_ports(["-f", name])
    assert ("127.0.0.1", connection["shell_port"]) in opened and len(opened) == 4
    for address, listening in opened.items():
        with listening:
            socket.create_connection(address).close()


@pytest.mark.parametrize("changes", [{"transport": "ipc"}, {"shell_port": "x"}, {"ip": "localhost"}, None])
def test_anything_unusual_is_left_to_ipykernel(tmp_path, changes):
    _, connection = write_connection_file(str(path := tmp_path / "kernel.json"), ip="127.0.0.1")
    assert open_ports(["-f", str(path), "--shell=1"]) == open_ports(["-f", str(tmp_path / "absent")]) == {}
    path.write_text(json.dumps(changes and connection | changes))
    assert open_ports(["-f", str(path)]) == {}
