"""From rules to production, as an analyst goes."""

import sqlite3
from contextlib import closing
from io import BytesIO

import pandas as pd
from playwright.sync_api import expect

from tests import datasets
from tests.browser.steps import downloaded, fit, open_tab, pick_sample, press


def test_picking_ordering_and_writing_rules(page):
    pick_sample(page, "Play ball")
    fit(page, algorithm="id3")
    open_tab(page, "Rules")
    rows = page.locator("#rules tbody tr")
    expect(rows).to_have_count(5)
    for words in ("sunny high", "strong"):  # a tick outlasts the search that found it
        with page.expect_response("**/leaves/?*"):
            page.get_by_label("Search the conditions").fill(words)
        expect(rows).to_have_count(1)
        expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
        rows.get_by_role("checkbox").check()
    page.get_by_label("with the outcome").fill("stay in")
    press(page, "Add")
    expect(page.locator("#rule-1")).to_contain_text("Outlook = Sunny and Humidity = High")

    page.locator("#down-1").press("Enter")
    expect(page.locator("#rule-1")).to_contain_text("Wind = Strong")
    press(page, "Undo")
    expect(page.locator("#rule-2")).to_contain_text("Wind = Strong")

    page.get_by_role("link", name="Write a rule").click()
    page.get_by_label("Column").select_option(label="Temperature")
    press(page, "Add a condition")
    expect(page.locator(".test select").first).to_have_value("run")  # its categories are in an order
    page.locator(".test select").first.select_option(label="is one of")
    page.get_by_role("checkbox", name="Hot").check()
    expect(page.locator("#figures tbody tr").first).to_have_text("Rows 4")
    page.get_by_label("Then").fill("review")
    page.get_by_label("Then").press("Enter")
    # Two of the four hot days were sunny and humid.
    expect(page.locator("#rule-3 [data-title=Rows]")).to_have_text("2")


def test_a_mined_rule_set_is_verified_exported_and_scored(open_page):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    pick_sample(page, "German credit")
    open_tab(page, "Find rules")
    press(page, "Mine rules")
    press(page, "Build the rule set")
    page.wait_for_url("**/models/*/rules/")

    open_tab(page, "Export")
    page.get_by_label("Table name").fill("loans")
    expect(page.locator("#preview")).to_contain_text('FROM "loans"')
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified")
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    press(page, "Copy")
    expect(page.locator("#copied")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == sql

    open_tab(page, "Score a file")
    page.get_by_label("A new file").set_input_files(datasets.path_of("credit-g.csv"))
    press(page, "Score")
    scores = pd.read_csv(BytesIO(downloaded(page, page.get_by_role("link", name="Download the scores"))))
    with closing(sqlite3.connect(":memory:")) as database:
        datasets.frame("credit-g").to_sql("loans", database)
        queried = pd.read_sql(sql, database)
    assert queried[["prediction", "rule_id"]].equals(scores[["prediction", "rule_id"]])
    assert 0 < (scores.prediction == "decline").sum() <= 100
