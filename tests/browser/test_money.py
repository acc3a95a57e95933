"""From a payoff table to the rules that earn most, with figures that equal a pandas recount."""

from playwright.sync_api import expect

from tests.browser.steps import choose_target, fit, follow, open_tab, press, upload
from tests.web.money.recount import amounts, earned, loans, samples


def test_a_trees_leaves_get_the_outcomes_that_pay(page, tmp_path):
    frame = loans()
    frame.to_csv(tmp_path / "loans.csv", index=False)
    upload(page, tmp_path / "loans.csv")
    open_tab(page, "Roles")
    choose_target(page, "y")
    page.select_option("#id_weight", "w")
    page.select_option("#id_split_by", "part")
    press(page, "Save the roles")

    open_tab(page, "Money")
    page.select_option("#id_amount", "loan")
    expect(page.locator("#totals")).to_contain_text(f"{amounts(frame)[0]:,.0f}")
    press(page, "Lending")
    gain = page.get_by_label("On a non-event, line 1")
    expect(gain).to_have_value("0.1 * loan")
    gain.fill("loan * raet")
    expect(page.locator(".formula-status .error")).to_contain_text("Did you mean “rate”?")
    gain.fill("loan * rate")
    expect(page.locator(".earnings tbody tr").first).to_contain_text(f"{earned(frame, 'accept'):,.0f}")
    press(page, "Save")
    expect(page.locator("#messages")).to_contain_text("Saved.")

    fit(page, max_depth=2)
    open_tab(page, "Rules")
    expect(page.locator("#rules thead")).to_contain_text("Profit if accept")
    follow(page, "Give the leaves outcomes")
    press(page, "Make the rule set")
    open_tab(page, "Quality")
    total = page.locator(".outcomes tr", has_text="All rows").locator(".money")
    profits = [float(total.nth(i).inner_text().split()[0].replace(",", "")) for i in (1, 3)]

    rules = page.url.removesuffix("rules/quality/").partition("#")[0]
    with page.expect_download() as download:
        page.evaluate("url => location.assign(url)", f"{rules}export/python/")
    scorer = {}
    exec(download.value.path().read_text(encoding="utf-8"), scorer)
    frame["outcome"] = [scorer["predict"](row) for row in frame.to_dict("records")]
    assert {*frame.outcome} == {"accept", "decline"}
    assert profits == [round(earned(rows[rows.outcome == "accept"], "accept")) for rows in samples(frame)]
    assert profits[1] > max(0, earned(samples(frame)[1], "accept"))
