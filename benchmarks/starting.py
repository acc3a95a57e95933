"""What Rulewood costs before and between its work: file commands, a first start, and an idle server.

python -m benchmarks.starting [commands] [cold] [idle] [--redis]
"""

import argparse
import compileall
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median

import psutil

from tests.datasets import ROOT
from tests.remote import Person, noise
from tests.server import COMMAND, Server, environment, wait_for
from tests.services import Redis

SAMPLES = ROOT / "trees" / "samples"
PEER = [sys.executable, "-c", "import pandas, sklearn.tree"]
WARM = [sys.executable, "-m", "trees.core.warm"]
REST_AFTER = 20  # seconds, in place of the default five minutes
WATCH = 12


def timed(command, variables, folder):
    """Seconds by the clock, and of processor time where the system counts it for children."""
    began, before = time.perf_counter(), os.times()
    subprocess.run([*map(str, command)], env=variables, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def commands(folder, options):
    tiny, credit = SAMPLES / "play_ball.csv", SAMPLES / "credit-g.csv"
    work = {
        "`fit`, 14 rows": ["fit", tiny, "--target", "PlayBall", "--out", "tree.json"],
        "`describe`": ["describe", tiny],
        "`export` as SQL": ["export", "tree.json", "--format", "sql"],
        "`score`": ["score", "tree.json", tiny, "--out", "scored.csv"],
        "`bin`": ["bin", tiny, "--target", "PlayBall"],
        "`verify`": ["verify", "tree.json", tiny],
        "`fit`, 1,000 rows": ["fit", credit, "--target", "class"],
        "`policy`, 1,000 rows": ["policy", credit, "--target", "class"],
        "`scorecard`, 1,000 rows": ["scorecard", credit, "--target", "class"],
    }
    variables = environment(folder / "home")
    every = [PEER, *([*COMMAND, *arguments] for arguments in work.values())]
    rounds = [[timed(command, variables, folder) for command in every] for _ in range(options.repeats + 1)]
    peer, *ours = ([*map(min, zip(*runs, strict=True))] for runs in zip(*rounds[1:], strict=True))
    print(f"Importing pandas and sklearn.tree takes {peer[0]:.2f} s.\n")
    print("| Command | Seconds | Times as fast | By processor time |\n| --- | --- | --- | --- |")
    for name, (clock, processor) in zip(work, ours, strict=True):
        print(f"| {name} | {clock:.2f} | {peer[0] / clock:.1f} | {peer[1] / max(processor, 1e-9):.1f} |")


def cold(folder, options):
    print("Seconds from the first `serve`, with nothing compiled, for a new account and German credit.\n")
    print("| Tree | A worker is ready | The tree is shown | All is compiled |\n| --- | --- | --- | --- |")
    for algorithm in ("cart", "guided"):
        (own := folder / algorithm).mkdir()
        print(f"| {algorithm} |", *(f"{seconds:.1f} |" for seconds in first_start(own, algorithm)))


def first_start(folder, algorithm):
    began = time.perf_counter()
    with Server(folder, NUMBA_CACHE_DIR=str(folder / "kernels")) as server:
        yield time.perf_counter() - began
        person = Person(server.url).sign_up(server.setup_url)
        table = person.upload((SAMPLES / "credit-g.csv").read_bytes())
        model = person.fitted(table, "class", params={"algorithm": algorithm})
        person.session.get(f"{server.url}/models/{model}/tree/").raise_for_status()
        yield time.perf_counter() - began
        wait_for(lambda: not server.children("trees.core.warm"), 600)
        yield time.perf_counter() - began


@contextmanager
def serving(folder, options):
    variables = {"RULEWOOD_IDLE_SECONDS": str(REST_AFTER)}
    with ExitStack() as stack:
        if options.redis:
            variables["REDIS_URL"] = stack.enter_context(Redis(folder)).url
        yield stack.enter_context(Server(folder, **variables))


def watch(server, when):
    """Of the server and all that it started. A shared page counts once in PSS, and for each in RSS."""
    own = psutil.Process(server.process.pid)
    before = {process: sum(process.cpu_times()[:2]) for process in [own, *own.children(recursive=True)]}
    time.sleep(WATCH)
    family = [own, *own.children(recursive=True)]  # a child that rests may have ended
    share = sum(sum(process.cpu_times()[:2]) - before.get(process, 0) for process in family) / WATCH
    held = [process.memory_full_info() for process in family]
    rss, pss = (sum(getattr(one, name, 0) for one in held) / 1e6 for name in ("rss", "pss"))
    print(f"| {when} | {len(family)} | {share:.2%} | {rss:.0f} | {pss:.0f} |")


def waits(server):
    """The median milliseconds after which the fits of the tiny table started, and were done."""
    query = "SELECT created_at, started_at, finished_at FROM trees_job WHERE arguments LIKE '%PlayBall%'"
    with closing(sqlite3.connect(server.home / "rulewood.sqlite3")) as database:
        jobs = [[*map(datetime.fromisoformat, row)] for row in database.execute(query)]
    return [1000 * median((job[place] - job[0]).total_seconds() for job in jobs) for place in (1, 2)]


def idle(folder, options):
    with serving(folder, options) as server:
        person = Person(server.url).sign_up(server.setup_url)
        print("| Idle | Processes | Of a core | RSS, MB | PSS, MB |\n| --- | --- | --- | --- | --- |")
        time.sleep(3)
        watch(server, "After starting")
        table = person.upload((SAMPLES / "play_ball.csv").read_bytes())
        for rows in (20_000, 200_000):
            model = person.fitted(person.upload(noise(rows)), params={"max_depth": 6})
            person.session.get(f"{server.url}/models/{model}/tree/0/details/").raise_for_status()
        time.sleep(REST_AFTER + 10)
        watch(server, "Rested after fits of 20,000 and 200,000 rows")
        for _ in range(options.repeats):
            person.fitted(table, "PlayBall")
            time.sleep(3)
        watch(server, "Straight after some small fits")
        started, done = waits(server)
    print(f"\nA small fit then starts after {started:.0f} ms, and is done after {done:.0f} ms.")


PARTS = {"commands": commands, "cold": cold, "idle": idle}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    parser.add_argument("--redis", action="store_true", help="in place of the embedded broker")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    for package in ("dtsite", "trees"):  # an installation has bytecode, which a checkout may lack
        compileall.compile_dir(ROOT / package, quiet=1)
    subprocess.run(WARM, cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as name:
        for part in options.parts or PARTS:
            (folder := Path(name, part)).mkdir()
            PARTS[part](folder, options)
            print()


if __name__ == "__main__":
    main()
