"""Each job at two sizes through each interface. Ten times the job should take at most about ten times as long."""

import subprocess
import sys
import time
from pathlib import Path

from moo_engine import World
from moo_engine.values.literals import quote
from tests.benchmarks.front_ends import own_kernel_spec, timed
from tests.benchmarks.servers import OURS, find_world, row, table
from tests.kernel.conftest import started
from tests.reference import compare, serve


def long_code(count):
    return "x = 0;\n" + "\n".join(f"if (x < {n}) x = x + length(tostr({n})); endif" for n in range(count))


def output(count):
    return f'for i in [1..{count}] notify(player, tostr("line ", i)); endfor'


def tasks(count):
    return f"for i in [1..{count}] fork (1000 + i) endfork endfor"


ROOMS = """last = here; for i in [1..%d] room = create($room, #-1); way = create($exit, #-1); way.name = "east";
way.dest = room; last.exits = {way}; last = room; add_verb(room, {me, "rxd", "v"}, {"this", "none", "this"});
set_verb_code(room, "v", {tostr("return ", i, ";")}); endfor"""
DIGGING = "%connect wizard\n" + "".join(f"> @dig east|west to Room {n}\n> east\n" for n in range(100))
BURN = "lamp = create($thing);\n%%verb lamp:burn\na = args[1];\nreturn a;\n.\n"
BREAK, BURNING = BURN + "%break lamp:burn:2 if a < 0", "for i in [1..%d] lamp:burn(i); endfor"
HOURLY = "fork (0) while (1) suspend(3600); endwhile endfork"

# Each is the large size, what prepares a size, and what is timed.
JOBS = {
    "a cell of {} lines": (5000, lambda n: "1", long_code),
    "{} lines of output": (100_000, lambda n: "%connect wizard", output),
    "forking {} tasks": (10_000, lambda n: "1", tasks),
    "`%wait` through {} tasks": (10_000, tasks, lambda n: "%wait 1d"),
    "`%wait` of {} days, with an hourly task": (365, lambda n: HOURLY, lambda n: f"%wait {n}d"),
    "a cell of {} typed lines": (5000, lambda n: "%connect alice bob", lambda n: "alice> say Hello\n" * n),
    "`%%trace` of {} calls": (100_000, lambda n: BURN, lambda n: f"%%trace\n{BURNING % n}"),
    "`%%profile` of {} calls": (100_000, lambda n: BURN, lambda n: f"%%profile\n{BURNING % n}"),
    "{} tests of a breakpoint's condition": (30_000, lambda n: BREAK, lambda n: BURNING % n),
    "`%grep` in {} verbs": (10_000, lambda n: ROOMS % n, lambda n: "%grep return 77"),
    "`%map` of {} rooms": (10_000, lambda n: ROOMS % n, lambda n: "%map"),
}
CORE_JOBS = {
    "`%grep announce_all_but`": ("1", "%grep announce_all_but"),
    "`%grep player`": ("1", "%grep player"),
    "`%map`": ("1", "%map"),
    "`%map` after digging 100 rooms": (DIGGING, "%map"),
    "`%check --all`": ("1", "%check --all"),
}
UNLIMITED = "me.queued_task_limit = 1000000;"


def through_kernel(running, setup, job):
    assert running.run(f"%world starter\n{UNLIMITED}\n{setup}").reply["status"] == "ok"
    start = time.perf_counter()
    assert running.run(job).reply["status"] == "ok"
    return time.perf_counter() - start


def through_shell(setup, job):
    mark = 'player:tell("<timed>");'
    command = [Path(sys.executable).with_name("moo-repl"), "-c", f"{UNLIMITED}\n{setup}", "-c", mark, "-f", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as shell:
        shell.stdin.write(job)
        shell.stdin.close()
        next(line for line in shell.stdout if "<timed>" in line)
        seconds = timed(shell.stdout.read)
    assert shell.returncode == 0
    return seconds


def through_python(setup, job):
    world = World(find_world("cases.db"))
    world.connect("wizard")
    return timed(world.eval, job)


def through_tcp(setup, job):
    with serve(OURS, find_world("cases.db")) as server:
        client = compare.log_in(server.port)
        start = time.perf_counter()
        client.send(";" + job.replace("\n", " ") + '\r\n;notify(player, "finished");')
        client.read_through("finished", 120)
        return time.perf_counter() - start


def on_a_core(running):
    """Each on a world that is newly opened, so that no verb has yet been parsed."""
    setup = f"%world {quote(str(find_world('LambdaCore.db')))}\n"
    table("on LambdaCore; seconds", "kernel", "shell")
    for title, (more, job) in CORE_JOBS.items():
        times = through_kernel(running, setup + more, job), through_shell(setup + more, job)
        row(title, *[f"{each:.2f}" for each in times])


def growth():
    table("job, and a tenth of it; seconds", "kernel", "shell", "Python", "TCP")
    with own_kernel_spec(), started("moo") as running:
        for place, (title, (size, setup, job)) in enumerate(JOBS.items()):
            interfaces = [lambda *texts: through_kernel(running, *texts), through_shell]
            interfaces += [through_python, through_tcp] if place < 3 else []  # The rest need magics.
            cells = [", ".join(f"{each(setup(n), job(n)):.2f}" for n in (size, size // 10)) for each in interfaces]
            row(title.format(f"{size:,}"), *cells, *[""] * (4 - len(cells)))
        print()
        on_a_core(running)
