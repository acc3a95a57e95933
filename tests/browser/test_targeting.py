"""Choosing whom to contact, for most profit."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import downloaded, fill_in, open_tab, press
from tests.customers import COST, PAYOFF, SAVED, chance, customers, profit


def test_a_marketer_chooses_whom_to_contact_for_most_profit(page, tmp_path):
    table = customers(4500).assign(part=np.tile(["train", "train", "test"], 1500))
    table.to_csv(tmp_path / "customers.csv", index=False)
    steps.upload(page, tmp_path / "customers.csv")
    steps.predict(page)
    open_tab(page, "Money")
    press(page, "A campaign")
    for side, formula in zip(("On an event", "On a non-event"), PAYOFF["contact"], strict=True):
        page.get_by_label(f"{side}, line 1").fill(formula)
    page.get_by_role("button", name="Save", exact=True).click()

    steps.open_settings(page, "Build a policy")
    fill_in(page, split_by="part", training_label="train")
    press(page, "Show the trade-off curve")
    page.wait_for_url("**/trade-off/")
    chart = page.locator("[data-figure=profit]")
    expect(chart.locator("svg")).to_be_visible()
    rows = [row.locator("td").all_inner_texts() for row in page.locator("#points tr.point").all()]
    *_, share, caught, response, earned, _button = max(rows, key=lambda row: float(row[-2].replace(",", "")))
    peak = """element => {
        const drawn = echarts.getInstanceByDom(element);
        const values = drawn.getOption().series[0].data.map((point) => point.value);
        return drawn.convertToPixel("grid", values.reduce((a, b) => (b[1] > a[1] ? b : a)));
    }"""
    chart.click(position=dict(zip("xy", chart.evaluate(peak), strict=True)))
    page.wait_for_url("**/models/*/rules/")
    expect(page.locator("main")).to_contain_text("Validation (seen)")
    open_tab(page, "Quality")
    expect(page.get_by_role("row", name="This policy")).to_contain_text(earned)

    open_tab(page, "Export")
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("data", database, index=False)
        held = pd.read_sql(sql, database).query("part == 'test'")
    contacted = held.prediction == "contact"
    assert {*held.prediction} == {"contact", "skip"}
    assert [share, caught, response, earned] == [
        f"{contacted.mean():.2%}",
        f"{held.churn[contacted].sum() / held.churn.sum():.1%}",
        f"{held.churn[contacted].mean():.2%}",
        f"{profit(held, contacted):,.0f}",
    ]
    best = profit(held, SAVED * chance(held) * held.value > COST, chance(held))
    assert profit(held, contacted, chance(held)) > 0.9 * best
