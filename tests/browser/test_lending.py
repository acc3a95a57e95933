"""A credit analyst's job: a population, a ratio, a policy by amount, and its swap sets."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests import datasets
from tests.browser import steps
from tests.browser.steps import downloaded, fill_in, follow, open_tab, press
from tests.browser.test_main_job import read_download, run_sql


def table_on(page, selector):
    """Each line's cells, by its first."""
    lines = page.locator(f"{selector} tbody tr").all()
    return {
        line.locator("th").inner_text(): [*map(str.strip, line.locator("td").all_inner_texts())]
        for line in lines
    }


def describe_the_lending(page):
    steps.predict(page)
    open_tab(page, "Population")
    page.get_by_label("Formula of exclusion 1").fill("application_type = 'joint'")
    press(page, "Save the population")
    open_tab(page, "Derive")
    fill_in(page, formula="installment * 12 / annual_income", name="burden")
    press(page, "Add the column")
    page.wait_for_url("**/?name=burden")
    open_tab(page, "Money")
    fill_in(page, amount="loan_amount")
    press(page, "Lending")
    page.get_by_label("On an event, line 1").fill("-loan_amount")
    page.get_by_label("On a non-event, line 1").fill("loan_amount * interest_rate / 400")
    press(page, "Save")


def test_a_policy_by_amount_against_the_one_in_force(page):
    loans = datasets.frame("loans")
    steps.upload(page, datasets.path_of("loans.csv"))
    describe_the_lending(page)
    steps.open_settings(page, "Build a policy")
    fill_in(page, aim="amount", budget_in="amount", budget=10)
    press(page, "Build the policy")
    page.wait_for_url("**/models/*/rules/")
    follow(page, "Write a rule")  # so that the SQL must compute the ratio, whatever the search chose
    page.get_by_label("Column").select_option(label="burden")
    press(page, "Add a condition")
    page.locator("[name$=-low]").fill("0.18")
    press(page, "Save the rule")
    expect(page.locator(".policy")).to_contain_text("burden > 0.18")

    open_tab(page, "Export")
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    loans["new"] = run_sql(sql, loans).prediction == "accept"
    assert not loans.new[loans.installment * 12 > 0.181 * loans.annual_income.replace(0, np.nan)].any()
    loans["old"] = loans.interest_rate <= 19
    loans["profit"] = loans.loan_amount * np.where(loans.bad, -1, loans.interest_rate / 400)
    loans = loans[loans.application_type != "joint"]

    open_tab(page, "Swap sets")
    fill_in(page, formula="interest_rate > 19", rows="all")
    press(page, "Compare")
    expect(page.locator("#sets")).to_be_visible()
    sets = {
        "Kept": loans[loans.old & loans.new],
        "Swapped in": loans[~loans.old & loans.new],
        "Swapped out": loans[loans.old & ~loans.new],
        "Accepted by neither": loans[~loans.old & ~loans.new],
    }
    assert table_on(page, "#sets") == {
        name: [
            f"{len(rows):,}",
            f"{len(rows) / len(loans):.1%}",
            f"{rows.bad.sum():,}",
            f"{rows.bad.mean():.2%}",
            *(f"{amount.sum():,.0f}" for amount in (rows.loan_amount, rows.loan_amount * rows.bad)),
            *(f"{rows.profit[side].sum():,.0f}" for side in (rows.old, rows.new)),
        ]
        for name, rows in sets.items()
    }
    differences = table_on(page, "#differences")
    assert differences["Accepted event rate"][:2] == [
        f"{loans.bad[side].mean():.2%}" for side in (loans.old, loans.new)
    ]
    assert differences["Profit"][:2] == [
        f"{loans.profit[side].sum():,.0f}" for side in (loans.old, loans.new)
    ]

    page.locator("#sets .swapped_in a").click()
    rows = read_download(downloaded(page, page.get_by_role("link", name="Download CSV")))
    expected = sets["Swapped in"]
    pd.testing.assert_series_equal(rows.installment, expected.installment, check_index=False)
    assert np.allclose(rows.burden, expected.installment * 12 / expected.annual_income)

    follow(page, "Back to the comparison")
    page.get_by_role("button", name="Put in force").first.click()
    expect(page.locator("#in-force")).to_contain_text(f"{loans.old.sum():,}")
    follow(page, "Find rules on top")
    fill_in(page, validation="none")
    press(page, "Build the policy")
    page.wait_for_url("**/models/*/rules/")
    expect(page.locator("#opening")).to_contain_text(f"{loans.old.sum():,}")
    follow(page, "See what they add")
    expect(page.locator("#verdict")).to_contain_text("swaps in 0 rows")
