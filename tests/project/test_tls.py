"""Deploying over TLS, to our server and to ToastStunt."""

import shutil
import subprocess
from contextlib import closing
from socket import create_server
from threading import Thread

import pytest

from moo_engine.net.client import Client, RemoteError
from tests.project.conftest import Workshop, target

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")]


def certificate_for(name, folder):
    """One file, with its key."""
    making = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name} -keyout -"
    (path := folder / "server.pem").write_bytes(subprocess.check_output(making.split(), stderr=subprocess.DEVNULL))
    return path


@pytest.mark.parametrize("kind", ["starter", "toaststunt"])
@pytest.mark.parametrize("name", ["IP:127.0.0.1", "DNS:moo.example.org"])
def test_a_deploy_checks_the_certificate(kind, name, request, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOLAB_PASSWORD", "")
    certificate = certificate_for(name, tmp_path)
    with target(kind, lambda: request.getfixturevalue("shared"), tmp_path, certificate) as found:
        shop = Workshop(tmp_path / "shop", *found)
        plain = (settings := shop.folder / "moolab.toml").read_text()
        assert "the password was not sent" in shop.deploy(status=1)
        settings.write_text(secure := plain.replace("127.0.0.1", "tls://127.0.0.1"))
        assert "cannot be trusted (self" in shop.deploy(status=1)
        settings.write_text(f'{plain}certificate = "../server.pem"')
        assert "line 5: a certificate is only for TLS" in shop.deploy(status=1)
        settings.write_text(f'{secure}certificate = "moolab.toml"')
        assert "holds no PEM certificate" in shop.deploy(status=1)
        settings.write_text(f'{secure}certificate = "../server.pem"')
        if name.startswith("DNS"):
            assert "not valid for '127.0.0.1'" in shop.deploy(status=1)
        else:
            assert "Deployed" in shop.deploy() and "Nothing to send" in shop.deploy()


def test_no_password_goes_to_a_silent_port():
    heard = []

    def listen():
        with listener.accept()[0] as peer:
            heard.append(peer.recv(1000))

    with create_server(("127.0.0.1", 0)) as listener:
        (thread := Thread(target=listen, daemon=True)).start()
        with closing(Client(*listener.getsockname())) as client, pytest.raises(RemoteError, match="tls://"):
            client.log_in("alice", "secret")
        thread.join()
    assert heard == [b"hello\r\n"]
