"""Whole jobs, as a new user does them."""

import sqlite3
from contextlib import closing
from io import BytesIO

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import binning_steps, steps
from tests.browser.steps import downloaded, follow, open_tab, press


@pytest.mark.parametrize("sample", ["German credit", "Play ball", "Chinese weather", "Wine", "Age and sex"])
def test_a_sample_leads_to_a_tree_and_its_rules_in_three_clicks(page, sample):
    page.get_by_role("button", name=sample).click()
    press(page, "Grow a tree")
    expect(page.get_by_role("treeitem", level=2).first).to_be_visible()
    open_tab(page, "Rules")
    expect(page.locator("#rules tbody tr").nth(1)).to_be_visible()


def test_a_risk_analyst_goes_from_a_file_to_a_shared_and_verified_policy(page, open_page, tmp_path):
    loans = datasets.frame("hmeq")
    steps.upload(page, datasets.path_of("hmeq.csv"))
    steps.predict(page)
    follow(page, "Strength (IV)")
    expect(page.locator(".screening tbody tr").first).to_contain_text("DEBTINC")

    binning_steps.bin_columns(page, "DEBTINC", monotonic="auto")
    expect(page.locator("#bin-chart svg")).to_be_visible()
    bins = binning_steps.bin_table(page)
    rates = [float(row["Rate"].rstrip("%")) for label, row in bins.items() if label != "missing"]
    assert len(rates) > 1
    assert rates == sorted(rates)

    follow(page, "hmeq")
    steps.fit(page)
    press(page, "Edit")
    expect(page.get_by_label("Column", exact=True)).to_have_value("DEBTINC")
    page.get_by_label("Cuts").fill("45")
    expect(page.locator(".preview")).to_contain_text("≤ 45")
    press(page, "Apply the split")
    expect(page.get_by_role("treeitem", level=2).first).to_contain_text("≤ 45")

    follow(page, "hmeq")
    steps.open_tab(page, "Find rules")
    press(page, "Mine rules")
    page.get_by_label("Maximum share of rows").fill("10")
    press(page, "Build the rule set")
    page.wait_for_url("**/models/*/rules/")
    policy = page.url

    open_tab(page, "Share")
    follow(page, "See or invite members")
    viewer = steps.invite_viewer(page, open_page, "auditor")
    viewer.goto(policy)
    expect(viewer.locator(".policy")).to_contain_text("decline")
    expect(viewer.get_by_role("link", name="Write a rule")).to_have_count(0)

    page.goto(policy)
    open_tab(page, "Export")
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified")
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    with closing(sqlite3.connect(":memory:")) as database:
        loans.to_sql("data", database, index=False)
        decided = pd.read_sql(sql, database)
    declined = decided[decided.prediction == "decline"]
    assert len(declined) <= 0.1 * len(loans)
    # Declining a tenth at random would catch a tenth of the defaults, and a perfect policy half.
    assert declined.BAD.sum() > loans.BAD.sum() / 3

    loans.drop(columns="BAD").tail(500).to_csv(tmp_path / "applicants.csv", index=False)
    open_tab(page, "Score a file")
    page.get_by_label("A new file").set_input_files(tmp_path / "applicants.csv")
    press(page, "Score")
    scores = pd.read_csv(BytesIO(downloaded(page, page.get_by_role("link", name="Download the scores"))))
    assert scores.prediction.tolist() == decided.prediction.tail(500).tolist()
