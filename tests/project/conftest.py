"""A project in a folder, and a live server for it with an ordinary programmer named alice."""

import io
import os
import shutil
import ssl
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout

import pytest

from moo_engine import World
from moo_engine.languages.lambdamoo.cores import core_of
from moo_engine.net.client import Client
from moo_engine.net.tcp import TcpServer
from moo_engine.project.lock import read_locks
from moo_engine.sync.remote import RemoteWorld
from moo_repl.cli import main
from tests.reference import command_of, serve

CREATE = "`player:_create(shop) ! E_VERBNF => create(shop)'"
SHOP = """\
// Money.
object $coins
  name: "coin utilities"
  parent: $root_class
  verb "say" (this none this)
    return tostr(args[1], " coins");
  endverb
endobject

object SHOP
  name: "The Shop"
  parent: $room
  property keeper = KEEPER;
  property takings = 0;
  property rate = 0.30000000000000004;

  verb "buy" (any none none)
    /* Count it. */
    this.takings = (this.takings + 1);

    player:tell(KEEPER.name, " takes ", $coins:say(1), ".");  /* Be polite. */
  endverb

  // Only the first wizard.
  verb "is_boss" (this none this)
    return args[1] == #2;
  endverb
endobject

object KEEPER
  name: "Mags"
  parent: $thing
  location: SHOP
  property shop = SHOP;
endobject

object CELLAR
  parent: $room
endobject

object DOWN
  parent: $exit
  override source = SHOP;
  override dest = CELLAR;
endobject
"""


@contextmanager
def target(kind, shared, folder, certificate=None):
    """Yields the port, and the core. Alice has no password, and a quota of 30 objects or 300,000 bytes."""
    name = {"lambdamoo": "LambdaCore.db", "toaststunt": "ToastCore.db"}.get(kind)
    command = kind != "starter" and command_of(f"MOOLAB_{kind.upper()}" if name else "MOOLAB_LAMBDAMOO")
    core = str(shared() / "worlds" / name) if name else os.environ.get("MOOLAB_JHCORE") if command else "starter"
    if not core:
        pytest.skip("set MOOLAB_JHCORE to the path of a JHCore database")
    world = World(core)
    alice = core_of(world.simulation).make_player("alice")
    world.eval("move(a, $player_start); `a.size_quota[1] = 300000 ! ANY => a.ownership_quota = 30';", a=alice)
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        command = command and command.replace("-p {port}", f"-r {certificate} -k {certificate} -t {{port}}")
    if command:
        world.save(path := folder / "real.db")
        with serve(command, path) as server:
            yield server.port, core
        return
    tcp = TcpServer(world.server, port=0, tls=certificate and tls)
    tcp.start()
    try:
        yield tcp.port, core
    finally:
        tcp.stop()
        tcp.join()


class Workshop:
    def __init__(self, folder, port, core):
        self.folder, self.port, self.core, self.file = folder, port, core, folder / "src" / "shop.moo"
        self.file.parent.mkdir(parents=True)
        self.file.write_text(SHOP)
        settings = f'core = "{core}"\n[targets.live]\naddress = "127.0.0.1:{port}"\nplayer = "alice"\n'
        (folder / "moolab.toml").write_text(settings)

    def run(self, *words, status=0):
        with redirect_stdout(text := io.StringIO()), redirect_stderr(text):
            found = main([str(word) for word in words])
        assert status is None or found == status, text.getvalue()
        return text.getvalue()

    def deploy(self, *words, status=0):
        return self.run("deploy", "live", "--yes", "--project", self.folder, *words, status=status)

    def pull(self, *words, status=0):
        return self.run("pull", "live", *words, "--project", self.folder, status=status)

    def edit(self, old, new):
        text = self.file.read_text()
        assert old in text
        self.file.write_text(text.replace(old, new))

    @contextmanager
    def connection(self, name="alice"):
        with closing(Client("127.0.0.1", self.port)) as client:
            client.log_in(name, "")
            yield RemoteWorld(client)

    def there(self, code, name="alice"):
        """The value of an expression, or of `r` after statements. The lock's labels are variables."""
        known = {label.lstrip("$"): each.number for label, each in read_locks(self.folder).get("live", {}).items()}
        with self.connection(name) as world:
            return world.run(code if code.endswith((";", "endfor")) else f"r = {code};", **known)

    def owned(self):
        with self.connection() as world:
            return sorted(name for _, name, _ in world.owned())

    def forget(self):
        (self.folder / "moolab.lock").unlink()

    def checkout(self, folder):
        shutil.copytree(self.folder, folder)
        self.folder, self.file = folder, folder / "src" / "shop.moo"


@pytest.fixture
def workshop(request, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOLAB_PASSWORD", "")
    with target(getattr(request, "param", "starter"), lambda: request.getfixturevalue("shared"), tmp_path) as found:
        yield Workshop(tmp_path / "shop", *found)


@pytest.fixture
def shop(workshop):
    workshop.deploy()
    return workshop


everywhere = pytest.mark.parametrize("workshop", ["starter", "lambdamoo", "toaststunt", "jhcore"], indirect=True)
