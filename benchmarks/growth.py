"""How each feature's processor time and memory grow with ten times the rows. A ratio of 10 is in step.

Run: python -m benchmarks.growth [--rows 1000000] [--only WORD ...]
It goes through the app's pages, API and jobs, in one process. Memory is the most that a feature adds to what
was held before it, such as its table, and leaves out child processes.
"""

import argparse
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import numpy as np
import psutil

from benchmarks.in_process import Analyst, busy_seconds, latest, saved
from benchmarks.tables import loans

WARM_UP_ROWS, GUIDE_ROWS = 5_000, 20_000
PAYOFF = {
    "accept": {"on_event": "-0.6 * amount0", "on_non_event": "0.1 * amount0"},
    "decline": {"on_event": 0, "on_non_event": 0},
}
ROLES = {"target": "bad", "ignore": ["day"]}


class Work:
    """One table, and the models that the features need. Each is made and measured when first asked for."""

    def __init__(self, analyst, folder, n_rows):
        self.analyst, self.figures = analyst, {}
        frame = loans(n_rows + n_rows // 4, 20)
        days = np.arange(len(frame)) * 365 // n_rows
        frame["day"] = np.datetime64("2023-01-01") + days.astype("timedelta64[D]")
        self.file, self.later = (
            saved(frame[:n_rows], folder / "a.csv"),
            saved(frame[n_rows:], folder / "b.csv"),
        )
        taught = frame[:GUIDE_ROWS].select_dtypes("number")
        guide = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(taught.drop(columns="bad"), taught["bad"])
        guide.booster_.save_model(folder / "guide.txt")
        self.guide = folder / "guide.txt"

    def measure(self, name, do, *arguments, **options):
        from trees import storage

        with _peak() as grown, storage.cache.working():  # as a large page or a job would
            start = busy_seconds()
            answer = do(*arguments, **options)
            seconds = busy_seconds() - start
        self.figures[name] = seconds, grown[0] / 2**20
        print(f"{name}: {seconds:.2f} s, {grown[0] / 2**20:,.0f} MB", file=sys.stderr, flush=True)
        return answer

    def page(self, name, route, *arguments, **query):
        self.measure(name, self.analyst.open, route, *arguments, **query)

    def post(self, name, path, **body):
        return self.measure(name, self.analyst.post, path, **body)

    def learn(self, name, verb, **body):
        return self.post(name, f"/tables/{self.table}/{verb}", roles=ROLES, **body)["model"]

    @cached_property
    def table(self):
        table = self.measure("Upload", self.analyst.send, f"/teams/{self.analyst.team}/tables", self.file)[
            "id"
        ]
        self.post(
            "Money: set payoffs", f"/tables/{table}/money", amount="amount0", payoff=PAYOFF, target="bad"
        )
        return table

    @cached_property
    def tree(self):
        return self.learn("CART, depth 6", "fit", params={"max_depth": 6, "prune": "none"})

    @cached_property
    def policy(self):
        return self.learn("Policy", "policy")

    @cached_property
    def card(self):
        return self.learn("Scorecard", "scorecard")


@contextmanager
def _peak():
    from trees.storage.resting import release_freed

    release_freed()
    process, over, grown = psutil.Process(), threading.Event(), [0]
    before = process.memory_info().rss

    def look():
        while not over.wait(0.02):
            grown[0] = max(grown[0], process.memory_info().rss - before)

    (thread := threading.Thread(target=look, daemon=True)).start()
    try:
        yield grown
    finally:
        over.set()
        thread.join()


def first(work):
    work.learn("Default CART", "fit")
    work.learn("Guided tree", "fit", params={"algorithm": "guided"})
    work.learn("Bins", "bin")
    work.measure("Score the file", work.analyst.send, f"{latest(work.tree)}/score-file", work.file)
    work.measure("Verify a tree", work.analyst.submit, "verify", work.tree)


def money(work):
    work.page("Money: the payoffs' page", "money", work.table)
    work.page("Money: a tree's rules", "tree_rules", work.tree)
    work.page("Money: the leaves' outcomes", "leaf_outcomes", work.tree)
    work.post("Money: give the outcomes", f"{latest(work.tree)}/outcomes")
    work.page("Money: a policy's rules", "rules", work.policy)


def swap(work):
    champion = {"model": work.card, "cut_off": 520}
    work.post("Swap sets", f"{latest(work.policy)}/swap", champion=champion, rows="all")
    work.analyst.post(f"/tables/{work.table}/in-force", policy={"formula": "ratio2 > 1.3"})
    work.page("Swap sets: the page, with retiring", "swap", work.policy)
    work.page("Swap sets: their rows", "swap_rows", work.policy, cell="swapped_in")
    work.analyst.post(f"/tables/{work.table}/in-force", policy=None)


def curve(work):
    job = work.post("Trade-off curve", f"/tables/{work.table}/trade-off", roles=ROLES)
    work.page("Trade-off curve: the page", "trade_off", job["id"])


def monitor(work):
    for kind, model in (("tree", work.tree), ("scorecard", work.card)):
        path = f"{latest(model)}/monitor/batches"
        work.measure(f"Monitor a {kind}: a quarter more rows", work.analyst.send, path, work.later, by="day")
        work.page(f"Monitor a {kind}: the page", "monitor", model)


def report(work):
    work.post("Report on a tree", f"{latest(work.tree)}/report")
    work.post("Report on a policy", f"{latest(work.policy)}/report")
    work.post("Report on a scorecard, as a workbook", f"{latest(work.card)}/report?format=xlsx&cut_off=520")


def extract(work):
    guide = work.analyst.send(f"/teams/{work.analyst.team}/guides", work.guide)["result"]["guide"]
    tree = work.learn("Extract a tree", "fit", params={"algorithm": "guided"}, guide={"file": guide})
    work.page("Extract: fidelity", "fidelity", tree)
    work.post("Extract: paths", f"/tables/{work.table}/mine", roles=ROLES, guide={"file": guide})


def unusual(work):
    found = work.post("Unusual rows", f"/tables/{work.table}/unusual", ignore=["bad", "day"])
    if found["model"]:
        work.page("Unusual rows: the page", "unusual", found["model"])


def soft(work):
    work.measure("Soft cuts", work.analyst.get, f"{latest(work.tree)}/soft-cuts")


def chaid(work):
    work.learn("CHAID", "fit", params={"algorithm": "chaid"})


def c50(work):
    work.learn("C5.0", "fit", params={"algorithm": "c50"})


def card(work):
    work.page("Scorecard: the page", "scorecard", work.card)
    work.page("Scorecard: quality", "card_quality", work.card)
    scale = {"base_points": 500, "base_odds": 20, "pdo": 40}
    for action, fields in (("drop", {"term": "ratio2"}), ("add", {"term": "ratio2"}), ("scale", scale)):
        work.measure(f"Scorecard: {action}", work.analyst.submit, "card_edit", work.card, action, **fields)


def refit(work):
    models = {"tree": work.tree, "policy": work.policy, "scorecard": work.card}
    work.measure("Append a quarter more rows", work.analyst.send, f"/tables/{work.table}/append", work.later)
    for kind, model in models.items():
        work.post(f"Refit a {kind}, keeping its cuts", f"{latest(model)}/refit")


FEATURES = [first, soft, money, swap, curve, monitor, report, extract, unusual, chaid, c50, card, refit]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="the larger size")
    parser.add_argument("--only", nargs="+", choices=[feature.__name__ for feature in FEATURES])
    options, analyst, lines = parser.parse_args(), Analyst(), defaultdict(list)
    from trees import storage

    sizes = options.rows // 10, options.rows
    for n_rows in (WARM_UP_ROWS, *sizes):
        print(f"\n{n_rows:,} rows", file=sys.stderr)
        storage.cache.clear()
        with TemporaryDirectory() as folder:
            work = Work(analyst, Path(folder), n_rows)
            for feature in FEATURES:
                if not options.only or feature.__name__ in options.only:
                    feature(work)
        for name, figures in work.figures.items():
            lines[name].append(figures)
    heads = (f"{unit} at {sizes[0]:,} | At {sizes[1]:,} | Ratio" for unit in ("Seconds", "MB"))
    print(f"| Feature | {' | '.join(heads)} |\n{'| --- ' * 7}|")
    for name in work.figures:
        (time, memory), (more_time, more_memory) = lines[name][-2:]
        times = f"{time:.2f} | {more_time:.2f} | {more_time / time:.1f}"
        ratio = f"{more_memory / memory:.1f}" if memory >= 5 else "–"  # less is noise
        print(f"| {name} | {times} | {memory:,.0f} | {more_memory:,.0f} | {ratio} |")


if __name__ == "__main__":
    main()
