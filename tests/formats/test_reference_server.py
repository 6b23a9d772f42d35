"""The real server loads what we write, and runs our forks."""

import os
import shlex
import socket
import subprocess

import pytest

from moo_engine import World
from moo_engine.db.objects import Verb
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj

COMMAND = os.environ.get("MOOLAB_LAMBDAMOO")
pytestmark = pytest.mark.skipif(not COMMAND, reason="needs a server's command in MOOLAB_LAMBDAMOO")

SOURCES = {
    "broken": "if (x\n.\n",
    "unknown": "return mystery(1);",
    "later": """items = {1, 2.5, E_PERM, #0, "text"}; /* for the fork */
        fork me (1)
          results = {items, me == task_id(), this, verb, args, `unset ! ANY', `this:broken() ! ANY', this.odd};
          server_log("FORK " + toliteral(results));
          shutdown();
        endfork""",
}


@pytest.mark.parametrize("name", ["minimal", "starter", "LambdaCore.db"])
def test_a_saved_world_runs_there(name, request, tmp_path):
    world = World(request.getfixturevalue("shared") / "worlds" / name if "." in name else name)
    db, wizard = world.server.db, world.eval("player")
    for names, source in SOURCES.items():
        program = Program(source, world.server.dialect.syntax, stored=names == "unknown")
        db.add_verb(Verb(Obj(0), names, wizard, 13, "this", -1, "this", program))
    db.add_property(db.objects[Obj(0)], "odd", "two\nlines\0", wizard, 1)
    world.eval("#0:later(7); fork (0) suspend(1000); endfork")
    world.save(tmp_path / "ours.db")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [word.format(db=tmp_path / "ours.db", port=port) for word in shlex.split(COMMAND)]
    log = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=30, check=False).stderr
    assert 'FORK {{1, 2.5, E_PERM, #0, "text"}, 1, #0, "later", {7}, E_VARNF, E_INVARG, "two lines "}' in log
