"""A credit analyst's job: a policy and a scorecard, compared with the policy in force, and delivered."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from tests import datasets
from tests.browser import steps
from tests.browser.steps import downloaded, fill_in, follow, open_tab, press
from tests.browser.test_main_job import read_download, run_sql


def build(page, table, goal, ending):
    page.goto(table)
    press(page, goal)
    page.wait_for_url(f"**/models/*/{ending}/")
    expect(page.locator("#gains-chart svg")).to_be_visible()
    return page.url


def next_step(page, words):
    page.get_by_role("navigation", name="Next steps").get_by_role("link", name=words).click()


def exported(page, model, rows):
    """What the model's SQL says of these rows."""
    page.goto(model)
    open_tab(page, "Export")
    page.get_by_label("Table name").fill("loans")
    expect(page.locator("#preview")).to_contain_text('FROM "loans"')
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy")
    expect(page.locator("#copied")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == sql
    return run_sql(sql.replace('"loans"', '"data"'), rows)


def held_out(page, policy):
    """The validation rows, as the four swap sets give them."""
    page.goto(policy)
    open_tab(page, "Swap sets")
    expect(page.locator("#verdict")).to_contain_text("The challenger swaps in")
    parts = []
    for url in page.locator("#sets tbody a").evaluate_all("links => links.map(link => link.href)"):
        page.goto(url)
        parts.append(read_download(downloaded(page, page.get_by_role("link", name="Download CSV"))))
    return pd.concat(parts, ignore_index=True)


def lineup(page):
    """Each line's cells by their headings, under the text of its first."""
    expect(page.locator("#lineup")).to_be_visible()
    titles = page.locator("#lineup thead th").all_inner_texts()[1:]
    return {
        line.locator("th").inner_text(): dict(zip(titles, line.locator("td").all_inner_texts(), strict=True))
        for line in page.locator("#lineup tbody tr").all()
    }


def check_the_comparison(page, policy, card, in_force, earned):
    """Against a recount of the validation rows, as the exported SQL decides them."""
    rows = held_out(page, policy)
    declined, points = exported(page, policy, rows).prediction == "decline", exported(page, card, rows).points
    caught, rest = declined[rows.bad == 1].mean(), rows.bad[~declined].mean()
    page.goto(policy)
    expect(page.locator("#opening .lead")).to_have_text(
        f"Declining {declined.mean():.1%} of the rows avoids {caught:.1%} of the events, "
        f"and the event rate of the rest falls from {rows.bad.mean():.1%} to {rest:.1%}."
    )
    next_step(page, "Compare with the policy in force")
    lines = lineup(page)
    expect(page.locator("#verdict")).to_contain_text(f"the same {len(rows):,} rows, which had no part")

    def line(words):
        [found] = (cells for name, cells in lines.items() if re.search(words, name))
        return found

    cut_off = int(re.search(r"cut-off (\d+)", " ".join(lines))[1])
    flags = {r"\d rules?,": declined, "cut-off": points <= cut_off, "In force": in_force(rows)}
    profits = {words: earned(rows)[~flagged].sum() for words, flagged in flags.items()}
    assert {words: line(words)["Profit"] for words in flags} == {w: f"{p:,.0f}" for w, p in profits.items()}
    assert line("cut-off")["AUC"] == f"{roc_auc_score(rows.bad, -points):.3f}"
    assert line("Best") == line(max(profits, key=profits.get))


def deliver(page, model, dates):
    """By the steps that the pages suggest. Gives the report."""
    page.goto(model)
    next_step(page, "Export and verify")
    press(page, "Verify")
    expect(page.locator("#verify .tag")).to_have_text("Verified")
    next_step(page, "Write the report")
    press(page, "Report as a page")
    report = downloaded(page, page.get_by_role("link", name="Download")).decode()
    page.goto(model)
    next_step(page, "Publish it")
    press(page, "Publish revision 1")
    expect(page.locator("main")).to_contain_text("Revision 1 is published.")
    next_step(page, "Monitor new rows")
    press(page, f"Monitor by {dates}")
    expect(page.locator("#rate svg")).to_be_visible()
    return report


def rates_by_month(page):
    lines = page.locator("#periods tbody tr").all()
    return {line.locator("th").inner_text(): line.locator("td").nth(-4).inner_text() for line in lines}


def recounted(rows, months):
    return {
        month: f"{rate:.1%}" for month, rate in rows.bad.groupby(months.dt.strftime("%Y-%m")).mean().items()
    }


def test_real_loans_from_the_upload_on(page):
    loans = datasets.frame("loans")
    steps.upload(page, datasets.path_of("loans.csv"))
    steps.predict(page, "bad")
    policy = build(page, table := page.url, "Build a policy", "rules")

    follow(page, "Add the policy in force")
    fill_in(page, formula="grade >= 'E'")
    press(page, "Put in force")
    expect(page.locator(".gains figcaption")).to_contain_text("Policy in force")
    follow(page, "Add amounts and profit")
    fill_in(page, amount="loan_amount")
    press(page, "Lending")
    page.get_by_label("On an event, line 1").fill("-loan_amount")
    page.get_by_label("On a non-event, line 1").fill("loan_amount * interest_rate / 400")
    press(page, "Save")
    expect(page).to_have_url(policy)
    expect(page.locator("#opening")).to_contain_text("not chosen for profit")

    card = build(page, table, "Build a scorecard", "card")
    check_the_comparison(
        page,
        policy,
        card,
        in_force=lambda rows: rows.grade >= "E",
        earned=lambda rows: rows.loan_amount * np.where(rows.bad, -1, rows.interest_rate / 400),
    )
    for model in (policy, card):
        assert "The challenger swaps in" in deliver(page, model, "issue_month")
        assert rates_by_month(page) == recounted(loans, pd.to_datetime(loans.issue_month, format="%b-%Y"))


def test_the_bundled_loans_with_nothing_to_set_up(page):
    loans = datasets.frame("applications")
    steps.pick_sample(page, "Loans (made up)")
    policy = build(page, table := page.url, "Build a policy", "rules")
    expect(page.locator("#opening")).to_contain_text("That is more than chance")
    card = build(page, table, "Build a scorecard", "card")
    check_the_comparison(
        page,
        policy,
        card,
        in_force=lambda rows: (rows.grade >= "F") | (rows.debt_to_income > 45),
        earned=lambda rows: rows.amount * np.where(rows.bad, -0.6, 0.12),
    )
    expect(page.locator("#verdict")).to_contain_text("over the policy in force is more than chance")
    assert "The challenger swaps in" in deliver(page, card, "applied_on")
    assert rates_by_month(page) == recounted(loans, pd.to_datetime(loans.applied_on))
    expect(page.locator(".verdict")).to_contain_text("“inquiries” shifted")
