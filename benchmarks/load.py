"""Analysts browse a server of this script's own on loopback, while it is idle and while fits queue.

python -m benchmarks.load [--services]
"""

import argparse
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
from pathlib import Path

import numpy as np
import requests

from tests import databases
from tests.remote import Person, noise
from tests.server import Server
from tests.services import Redis, new_database

MOST_SECONDS = 600  # of browsing, whatever happens
PAUSE = 1.0  # an analyst's mean seconds between pages

Visit = tuple[float, bool]  # its seconds, and whether the page came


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


def browse(analyst: Person, pages: list[str], seed: int, stop: threading.Event) -> list[Visit]:
    dice, visits, deadline = random.Random(seed), [], time.monotonic() + MOST_SECONDS
    while not stop.wait(dice.uniform(0, 2 * PAUSE)) and time.monotonic() < deadline:
        started = time.perf_counter()
        try:
            came = analyst.session.get(analyst.url + dice.choice(pages), timeout=60).status_code == 200
        except requests.RequestException:
            came = False
        visits.append((time.perf_counter() - started, came))
    return visits


def browsing_during(work: Callable[[], object], analysts: list[Person], pages: list[str]) -> list[Visit]:
    stop = threading.Event()
    with ThreadPoolExecutor(len(analysts)) as pool:
        running = [pool.submit(browse, analyst, pages, seed, stop) for seed, analyst in enumerate(analysts)]
        try:
            work()
        finally:
            stop.set()
    return [visit for one in running for visit in one.result()]


def measure(site: Server, options: argparse.Namespace) -> bool:
    owner = Person(site.url).sign_up(site.setup_url)
    table = owner.upload(noise(options.rows))
    model = owner.fitted(table, params={"max_depth": 5, "prune": "none"})
    pages = [f"/teams/{owner.team}/", f"/teams/{owner.team}/jobs/", f"/tables/{table}/"]
    pages += [f"/models/{model}/{tab}/" for tab in ("tree", "leaves", "quality", "export", "history")]
    for page in pages:
        owner.session.get(site.url + page).raise_for_status()
    analysts = [invited(owner, f"analyst{number}") for number in range(options.analysts)]
    states: list[str] = []

    def fit_all() -> None:
        jobs = [
            analysts[seed % len(analysts)].fit(table, params={"random_state": seed})
            for seed in range(options.fits)
        ]
        states.extend(owner.ended(job)["state"] for job in jobs)

    idle = browsing_during(lambda: time.sleep(options.idle), analysts, pages)
    started = time.perf_counter()
    loaded = browsing_during(fit_all, analysts, pages)
    print(f"{options.fits} fits of {options.rows:,} rows took {time.perf_counter() - started:.1f} s.")
    report(idle, loaded)
    errors = sum(not came for _, came in idle + loaded) + site.log.read_text().count("Traceback")
    done, models = states.count("done"), owner.count_models() - 1
    print(f"{errors} server errors; {done} jobs done and {models} models stored, of {options.fits}.")
    return errors == 0 and done == models == options.fits


def report(idle: list[Visit], loaded: list[Visit]) -> None:
    print(f"{len(idle)} pages while idle and {len(loaded)} under load, on {os.cpu_count()} cores.")
    for name, share in (("median", 50), ("95th percentile", 95)):
        calm, busy = (
            1000 * np.percentile([seconds for seconds, _ in visits], share) for visits in (idle, loaded)
        )
        print(f"{name:>16}: {calm:5.0f} ms idle, {busy:5.0f} ms under load, ratio {busy / calm:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--services", action="store_true", help="Start and use PostgreSQL and Redis.")
    parser.add_argument("--analysts", type=int, default=20)
    parser.add_argument("--fits", type=int, default=50)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--idle", type=float, default=15, help="Seconds of browsing before the fits.")
    options = parser.parse_args()
    with server(options.services) as site:
        passed = measure(site, options)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
