"""Upload, fit on a worker, see the tree, export the rules, bin a column."""

import io
import sqlite3

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import binning_steps, steps

SIGNATURES = {"DOT": b"digraph", "SVG": b"<svg", "PNG": b"\x89PNG", "PDF": b"%PDF"}


def run_sql(query, frame):
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def download(page, name):
    return steps.downloaded(page, page.get_by_role("link", name=name, exact=True))


def scored_csv(page, path):
    steps.open_tab(page, "Score a file")
    page.set_input_files("input[type=file]", path)
    page.get_by_role("button", name="Score", exact=True).click()
    return download(page, "Download the scores")


def read_download(content):
    return pd.read_csv(io.BytesIO(content), encoding="utf-8-sig", keep_default_na=False, na_values=[""])


@pytest.mark.parametrize(
    ("name", "target", "algorithm", "column"),
    [
        ("credit-g", "class", "id3", "duration"),
        ("adult", "income", "c45", "age"),
        ("hmeq", "BAD", "cart", "DEBTINC"),
        ("titanic", "Survived", "cart", "Age"),
    ],
)
def test_the_job_from_upload_to_sql_that_agrees_on_every_row(page, name, target, algorithm, column):
    frame = datasets.frame(name)
    steps.upload(page, datasets.path_of(f"{name}.csv"))
    expect(page.locator("main")).to_contain_text(column)
    table = page.url
    steps.fit(page, target, algorithm, validation="none")
    expect(page.get_by_role("treeitem").first).to_contain_text(f"{len(frame):,} rows")
    for format, signature in SIGNATURES.items():
        page.get_by_text("Download picture").click()
        assert signature in steps.downloaded(page, page.get_by_role("link", name=format))[:600]
    steps.open_tab(page, "Rules")
    assert b" THEN " in download(page, "Download text")
    by_sql = run_sql(download(page, "Download SQL").decode(), frame)
    by_app = read_download(scored_csv(page, datasets.path_of(f"{name}.csv")))
    for result in ("prediction", "rule_id"):
        assert by_sql[result].tolist() == by_app[result].tolist()

    page.goto(table)
    binning_steps.bin_columns(page, column, validation="none")
    expect(page.locator("#bin-chart svg")).to_be_visible()
    on_screen = {
        label: int(row["Rows"].replace(",", "")) for label, row in binning_steps.bin_table(page).items()
    }
    labels = run_sql(binning_steps.bins_sql(page), frame)[f"{column}_bin"]
    assert labels.value_counts().to_dict() == {label: rows for label, rows in on_screen.items() if rows}
    binned = read_download(binning_steps.binned_csv(page))
    assert labels.tolist() in [binned[name].tolist() for name in binned if name.startswith(column)]


def test_id3_on_play_ball_gives_the_textbooks_five_rules(page):
    steps.pick_sample(page, "Play ball")
    steps.fit(page, algorithm="id3")
    expect(page.get_by_role("treeitem").first).to_contain_text("Entropy 0.940")
    steps.open_tab(page, "Rules")
    rules = download(page, "Download text").decode()
    assert rules.count(" THEN ") == 5
    assert "IF Outlook = Sunny and Humidity = High THEN PlayBall = No" in rules


def test_two_bins_of_age_are_cut_at_36_5(page):
    steps.pick_sample(page, "Age and sex")
    binning_steps.bin_columns(page, "年龄", max_bins=2)
    below, above = list(binning_steps.bin_table(page).items())[:2]
    assert ("36.5" in below[0], below[1]["Rows"], above[1]["Rows"]) == (True, "3", "7")


def test_a_long_fit_shows_progress_and_can_be_cancelled(page, tmp_path):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.normal(size=(40_000, 6)).round(4), columns=[*"abcdey"]).to_csv(
        tmp_path / "t.csv", index=False
    )
    steps.upload(page, tmp_path / "t.csv")
    steps.start_fit(page, "y", validation="kfold", folds=100, cv=100)
    expect(page.get_by_role("status")).to_contain_text("fold")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("main")).to_contain_text("Cancelled")


def test_a_failed_fit_names_its_cause(page, tmp_path):
    (tmp_path / "t.csv").write_text("x,z,y\n1,,a\n,2,b\n")
    steps.upload(page, tmp_path / "t.csv")
    steps.start_fit(page, "y", missing="drop")
    expect(page.get_by_role("alert")).to_contain_text("Every row has a blank")
