"""The client of live servers, against servers that misbehave."""

import re
import socket
from contextlib import contextmanager
from threading import Thread

import pytest

from moo_engine.net.client import Client, RemoteError


@contextmanager
def client_of(reply, **options):
    """A client whose server answers one request with `reply`, in which MARK is the request's mark."""

    def serve():
        with listener.accept()[0] as peer, peer.makefile("rb") as lines:
            mark = re.search(rb"[0-9a-f]{16}", lines.readline())[0]
            lines.readline()
            if reply is not None:
                peer.sendall(reply.replace(b"MARK", mark))
                lines.read()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=serve, daemon=True).start()
        client = Client("127.0.0.1", listener.getsockname()[1], **options)
        try:
            yield client
        finally:
            client.close()


def test_the_answer_is_found_among_chatter_and_negotiation():
    with client_of(b'Bob says, "MARK=1"\r\nMARK>\r\nMARK.\r\n\xff\xfb\x01MARK="\x1b\xff\xfd\x18a"\r\n') as client:
        assert client.evaluate("r = 1;") == '"\x1ba"'


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "has closed"),
        (b"", "did not answer"),
        (b"MARK.\r\n", "would not evaluate"),
        (b"MARK>\r\n#-1:Input to EVAL, line 3:  Task ran out of ticks\r\n", "ran out of ticks"),
    ],
)
def test_failures(reply, message):
    with client_of(reply, timeout=0.3) as client, pytest.raises(RemoteError, match=message):
        client.evaluate("r = 1;")


def test_a_wait_can_be_interrupted():
    pauses = iter(range(3))
    with client_of(b"", pause=lambda: next(pauses)) as client, pytest.raises(StopIteration):
        client.evaluate("r = 1;")


def test_text_cannot_become_a_second_command():
    with client_of(b"MARK=1\r\n") as client:
        with pytest.raises(RemoteError, match="Control characters"):
            client.evaluate('r = "\n@recycle me";')
        assert client.evaluate("r = 1;") == "1"
