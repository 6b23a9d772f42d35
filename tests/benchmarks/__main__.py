"""Measures moolab beside its peers, in one run: python -m tests.benchmarks [SECTION...]

MOOLAB_LAMBDAMOO and MOOLAB_TOASTSTUNT give the C servers' commands, with {db} and {port}. What needs
a server or a world that is absent is skipped. MOOLAB_PYPY gives a PyPy that has moolab installed.
"""

import os
import sys
from compileall import compile_dir

from tests.benchmarks import (
    browsers,
    compiling,
    cool,
    editing,
    front_ends,
    growth,
    live,
    projects,
    servers,
    site,
    tools,
)

SECTIONS = {
    "workloads": servers.workloads,
    "others": servers.others,
    "fresh": servers.fresh,
    "turns": servers.turns,
    "tuning": servers.tuning,
    "maps": servers.maps,
    "start": servers.first_look,
    "players": servers.many_players,
    "dumps": servers.large_dump,
    "kernel": front_ends.kernel,
    "shell": front_ends.shell_start,
    "large": front_ends.large_world,
    "growth": growth.growth,
    "compiling": compiling.first_calls,
    "checking": compiling.checking,
    "editing": editing.language_server,
    "projects": projects.large_project,
    "notebook": live.live_notebook,
    "rooms": live.large_map,
    "browsers": browsers.browsers,
    "tools": tools.overheads,
    "cool": cool.twins,
    "site": site.first_result,
}

if unknown := set(sys.argv[1:]) - SECTIONS.keys():
    sys.exit(f"no section {min(unknown)}; choose from {', '.join(SECTIONS)}")
for folder in "engine", "kernel", "repl":  # As installing a wheel does.
    compile_dir(os.path.join(servers.ROOT, folder), quiet=1)
for name in sys.argv[1:] or SECTIONS:
    print(f"\n## {name}\n", flush=True)
    try:
        SECTIONS[name]()
    except servers.Absent as reason:
        print(f"Skipped: {reason}.")
