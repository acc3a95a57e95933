"""Analysts browse a server of this script's own on loopback, while it is idle and for a minute under load.

In that minute fits queue, and one person makes the heaviest requests known, over and over.

python -m benchmarks.load [--services]
"""

import argparse
import json
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import requests

from tests import databases
from tests.remote import FULLY_GROWN, Person, noise, wide
from tests.server import Server
from tests.services import Redis, new_database

MOST_RATIO = 3
PAUSE = 1.0  # an analyst's mean seconds between pages
BATCH = 10  # fits that are queued together


class Visit(NamedTuple):
    page: str
    seconds: float
    came: bool


@contextmanager
def server(services: bool) -> Iterator[Server]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = {"RULEWOOD_API_RATE": "100000"}
        if services:
            postgresql = stack.enter_context(contextmanager(databases.postgresql.__wrapped__)())
            variables["DATABASE_URL"] = new_database(postgresql, "load")
            variables["REDIS_URL"] = stack.enter_context(Redis(folder)).url
        yield stack.enter_context(Server(folder, **variables))


def invited(owner: Person, name: str) -> Person:
    team = f"{owner.url}/teams/{owner.team}"
    page = owner.submit(f"{team}/invite/", f"{team}/members/", role=2, days=1)
    return Person(owner.url).sign_up(re.findall(r'http://[^"]+/join/[^"]+', page.text)[0], name)


def browse(analyst: Person, pages: list[str], seed: int, seconds: float) -> list[Visit]:
    dice, visits, deadline = random.Random(seed), [], time.monotonic() + seconds
    while time.monotonic() + (pause := dice.uniform(0, 2 * PAUSE)) < deadline:
        time.sleep(pause)
        page, started = dice.choice(pages), time.perf_counter()
        try:
            came = analyst.session.get(analyst.url + page, timeout=60).status_code == 200
        except requests.RequestException:
            came = False
        visits.append(Visit(page, time.perf_counter() - started, came))
    return visits


def browsing(analysts: list[Person], pages: list[str], seconds: float) -> list[Visit]:
    with ThreadPoolExecutor(len(analysts)) as pool:
        running = [pool.submit(browse, one, pages, seed, seconds) for seed, one in enumerate(analysts)]
    return [visit for one in running for visit in one.result()]


@contextmanager
def repeating(works: list[Callable[[], object]]) -> Iterator[None]:
    """Each in a thread of its own, until the block ends."""
    stop = threading.Event()

    def repeat(work: Callable[[], object]) -> None:
        while not stop.is_set():
            work()
            stop.wait(PAUSE)

    with ThreadPoolExecutor(len(works)) as pool:
        running = [pool.submit(repeat, work) for work in works]
        try:
            yield
        finally:
            stop.set()
    for one in running:
        one.result()


def heaviest_requests(person: Person, small: str, rows: int) -> list[Callable[[], object]]:
    """Nothing is asked of the huge tree beforehand, so all the work on it falls in the loaded phase."""
    huge = person.fitted(person.upload(noise(rows)), **FULLY_GROWN)
    print("The huge tree:", person.get(f"/models/{huge}")["headline"])
    model = person.get(f"/models/{small}/revisions/latest/export/json")
    empty_nodes, columns = json.dumps(model | {"nodes": [{}] * 1_000_000}).encode(), wide()

    def visit(*pages: str) -> None:
        for page in pages:
            person.session.get(person.url + page, timeout=600).raise_for_status()

    def export() -> None:
        visit(f"/models/{huge}/export/", f"/models/{huge}/export/?format=xlsx")
        person.call("GET", f"/models/{huge}/revisions/latest/export/xlsx")

    def explore() -> None:
        visit(*(f"/models/{huge}/{page}" for page in ("tree/", "leaves/", "tree/0/node/", "tree/0/rows.csv")))

    def import_model() -> None:
        assert "damaged" in person.ended(person.import_model(empty_nodes).url.split("/")[-2])["error"]

    return [*[export] * 8, explore, import_model, lambda: visit(f"/tables/{person.upload(columns)}/")]


def measure(site: Server, options: argparse.Namespace) -> bool:
    owner = Person(site.url).sign_up(site.setup_url)
    table = owner.upload(noise(options.rows))
    model = owner.fitted(table, params={"max_depth": 5, "prune": "none"})
    heaviest = heaviest_requests(owner, model, options.huge_rows)
    panel = f"/models/{model}/tree/1/node/"  # it counts the table's rows
    pages = [panel, f"/teams/{owner.team}/", f"/teams/{owner.team}/jobs/", f"/tables/{table}/"]
    pages += [f"/models/{model}/{tab}/" for tab in ("tree", "leaves", "quality", "export", "history")]
    for page in pages:
        owner.session.get(site.url + page).raise_for_status()
    analysts = [invited(owner, f"analyst{number}") for number in range(options.analysts)]
    states, seeds, before = list[str](), count(), owner.count_models()

    def fit_some() -> None:
        jobs = [owner.fit(table, params={"random_state": next(seeds)}) for _ in range(BATCH)]
        states.extend(owner.ended(job)["state"] for job in jobs)

    idle = browsing(analysts, pages, options.idle)
    with repeating([fit_some, *heaviest]):
        loaded = browsing(analysts, pages, options.seconds)
        memory = psutil.Process(site.process.pid).memory_info().rss
        print(f"{len(idle)} pages while idle and {len(loaded)} under load, on {os.cpu_count()} cores.")
        ratio = report("All pages", idle, loaded)
        report(
            "Only the node's panel", *([one for one in all if one.page == panel] for all in (idle, loaded))
        )
        print("Waiting for the work that was begun to end.")
    errors = sum(not visit.came for visit in idle + loaded) + site.log.read_text().count("Traceback")
    done, models = states.count("done"), owner.count_models() - before
    print(f"The web process held {memory >> 20} MB. {errors} server errors.")
    print(f"Of {len(states)} fits, {done} were done and {models} stored.")
    return errors == 0 and done == models == len(states) and ratio <= MOST_RATIO


def report(title: str, idle: list[Visit], loaded: list[Visit]) -> float:
    """Gives the worse ratio."""
    print(title)
    ratios = []
    for name, share in (("median", 50), ("95th percentile", 95)):
        calm, busy = (1000 * np.percentile([one.seconds for one in all], share) for all in (idle, loaded))
        print(f"{name:>17}: {calm:5.0f} ms idle, {busy:5.0f} ms under load, ratio {busy / calm:.1f}")
        ratios.append(busy / calm)
    return max(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", action="store_true", help="Start and use PostgreSQL and Redis.")
    parser.add_argument("--analysts", type=int, default=20)
    parser.add_argument("--rows", type=int, default=100_000, help="Of the table that they browse and fit.")
    parser.add_argument("--huge-rows", type=int, default=540_000, help="Of the huge tree's table.")
    parser.add_argument("--idle", type=float, default=30, help="Seconds of browsing before the load.")
    parser.add_argument("--seconds", type=float, default=60, help="Seconds of browsing under load.")
    options = parser.parse_args()
    with server(options.services) as site:
        passed = measure(site, options)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
