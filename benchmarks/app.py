"""Seconds that a user waits for each feature, in Chromium, through the API and at the command line.

Run: python -m benchmarks.app [ROWSxCOLUMNS ...]
It starts a server of its own on loopback. The tables are unlike those that the engine was tuned on.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import expect, sync_playwright

from benchmarks.tables import loans
from tests.browser import binning_steps, steps
from tests.browser.steps import press
from tests.remote import Person
from tests.server import COMMAND, Server
from trees.estimators import Binner, RulePolicy, Scorecard, TreeClassifier

SIZES = ["1000x20", "100000x20", "1000000x20", "5000x2000"]
PATIENCE = 1000 * int(os.environ.get("TEST_PATIENCE", 600))  # milliseconds
GOALS = {  # the second and the third find the first one's guide
    "guided tree": ("Grow a tree", "tree"),
    "policy": ("Build a policy", "rules"),
    "scorecard": ("Build a scorecard", "card"),
}
seconds = defaultdict(dict)


@contextmanager
def timing(work, size):
    start = perf_counter()
    yield
    seconds[work][size] = perf_counter() - start


def in_the_browser(page, path, size):
    def shown(selector):
        page.locator(selector).first.wait_for()

    with timing("Browser: upload", size):
        steps.upload(page, path)
    table = page.url
    with timing("Browser: screen the columns", size):
        steps.predict(page, "bad")
        shown("#screening:not(:has(#waiting))")
    for work, (goal, address) in GOALS.items():
        with timing(f"Browser: {work}", size):
            page.get_by_role("button", name=goal).first.click()
            page.wait_for_url(f"**/models/*/{address}/")
        model = page.url
        page.goto(table)
    page.goto(model)
    with timing("Browser: those three side by side", size):
        steps.open_tab(page, "Side by side")
        page.wait_for_load_state()
    page.goto(table)
    steps.open_settings(page, "Grow a tree")
    page.check("[name=algorithm][value=cart]")
    with timing("Browser: from Fit to CART's tree", size):
        press(page, "Fit the tree")
        shown("[role=treeitem]")
    shown("#panel[aria-busy=false]")
    with timing("Browser: open a node", size), page.expect_response("**/node/*"):
        page.locator("[role=treeitem] .box").last.click()
    with timing("Browser: its split details, the first time", size):
        press(page, "Split details")
        shown(".rivals")
    page.get_by_role("treeitem").first.click()
    press(page, "Edit")
    shown("#column")
    with timing("Browser: apply an edit", size):
        with page.expect_navigation():
            press(page, "Apply the split")
        shown("[role=treeitem]")
    with timing("Browser: rule table", size):
        steps.open_tab(page, "Rules")
        shown("#rules")
    rules = page.url
    with timing("Browser: simplify", size):
        page.get_by_role("button", name="Simplify").click()
        page.wait_for_url("**/models/*/rules/")
    page.goto(rules)
    with timing("Browser: export SQL", size):
        steps.downloaded(page, page.get_by_role("link", name="Download SQL"))
    steps.open_tab(page, "Export")
    with timing("Browser: verify", size):
        press(page, "Verify")
        expect(page.locator("#verify")).to_contain_text("Verified", timeout=PATIENCE)
    page.goto(table)
    steps.open_tab(page, "Find rules")
    with timing("Browser: mine rules", size):
        press(page, "Mine rules")
        page.get_by_role("button", name="Build the rule set").wait_for()
    page.goto(table)
    steps.open_settings(page, "Bin columns")
    with timing("Browser: bin all columns", size):
        press(page, "Find the bins")
        shown("table.ranking")
    binning_steps.open_column(page, "ratio2")
    with (
        timing("Browser: move a cut", size),
        page.expect_response(lambda answer: answer.request.method == "POST"),
    ):
        page.get_by_role("slider", name="Cut 1").press("ArrowRight")
        page.keyboard.press("Enter")


def through_the_api(person, path, size):
    with timing("API: upload", size):
        table = person.upload(path.read_bytes())
    with timing("API: default CART", size):
        model = person.fitted(table, "bad")
    for work, verb in zip(GOALS, ("fit", "policy", "scorecard"), strict=True):
        params = {"algorithm": "guided"} if verb == "fit" else {}
        with timing(f"API: {work}", size):
            job = person.post(f"/tables/{table}/{verb}", roles={"target": "bad"}, params=params)
            assert person.ended(job["id"])["state"] == "done"
    with timing("API: score the file", size):
        person.scored(model, path.read_bytes())
    return table


def explorer_against_a_fit(person, table, frame, size):
    """The server's time for a node and for an edit, on a tree of depth 8 grown on all rows."""
    settings = {"prune": "none", "max_depth": 8}
    model = person.fitted(table, "bad", params=settings, validation={"validation": "none"})
    url, X, y = f"{person.url}/models/{model}/tree/", frame.drop(columns="bad"), frame["bad"]
    split = {"csrfmiddlewaretoken": person.session.cookies["rulewood_csrf"], "column": "amount0"}
    work = {
        "Estimator: fit of depth 8": lambda: TreeClassifier(**settings).fit(X, y),
        "Server: open its root": lambda: person.session.get(f"{url}0/node/"),
        "Server: open a node at depth 3": lambda: person.session.get(f"{url}9/node/"),
        "Server: the root's split details": lambda: person.session.get(f"{url}0/details/"),
        "Server: split a node at depth 3": lambda: person.session.post(
            f"{url}9/split/", split | {"filled_for": "amount0", "cuts": "3000"}
        ),
    }
    for name, do in work.items():
        runs = []
        for _ in range(5):
            with timing(name, size):
                assert getattr(do(), "ok", True)
            runs.append(seconds[name][size])
        seconds[name][size] = np.median(runs)


def in_python(frame, size):
    X, y = frame.drop(columns="bad"), frame["bad"]
    with timing("Estimator: default CART", size):
        tree = TreeClassifier().fit(X, y)
    for work, estimator in zip(GOALS, (TreeClassifier("guided"), RulePolicy(), Scorecard()), strict=True):
        with timing(f"Estimator: {work}", size):
            estimator.fit(X, y)
    with timing("Estimator: predict", size):
        tree.predict_proba(X)
    with timing("Estimator: bin and transform", size):
        Binner().fit_transform(X, y)


def at_the_command_line(path, size):
    model, target = path.with_suffix(".json"), ("--target", "bad")
    run(("describe", path), size)
    run(("fit", path, *target, "--out", model), size)
    for command in ("policy", "scorecard", "bin"):
        run((command, path, *target), size)
    run(("export", model, "--format", "sql"), size)
    run(("score", model, path), size)


def run(arguments, size):
    with timing(f"Command: {arguments[0]}", size):
        subprocess.run(
            [*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )


def main(sizes):
    with tempfile.TemporaryDirectory() as name, Server(Path(name)) as server, sync_playwright() as playwright:
        person = Person(server.url).sign_up(server.setup_url)
        window = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context(
            base_url=server.url
        )
        window.add_cookies(
            [{"name": k, "value": v, "url": server.url} for k, v in person.session.cookies.items()]
        )
        window.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        in_python(loans(300, 8), "warm-up")
        for size in sizes:
            frame, path = loans(*map(int, size.split("x"))), Path(name, "loans.csv")
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)
            with window.new_page() as page:
                in_the_browser(page, path, size)
            explorer_against_a_fit(person, through_the_api(person, path, size), frame, size)
            in_python(frame, size)
            at_the_command_line(path, size)
    print("| Seconds |", " | ".join(sizes), "|\n|" + " --- |" * (len(sizes) + 1))
    for work in sorted(seconds, key=lambda work: work.split(":")[0]):
        print(f"| {work} |", " | ".join(f"{seconds[work][size]:.2f}" for size in sizes), "|")


if __name__ == "__main__":
    main(sys.argv[1:] or SIZES)
