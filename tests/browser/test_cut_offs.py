"""From a scorecard's cut-off to a rule set that runs as one query."""

from playwright.sync_api import expect

from tests.browser.steps import open_tab, pick_sample, press


def test_a_cut_off_becomes_a_rule_that_is_combined_and_verified(page):
    pick_sample(page, "German credit")
    press(page, "Build a scorecard")
    page.wait_for_url("**/card/")
    open_tab(page, "Quality")
    line = page.locator("#cut-offs tbody tr").nth(8)
    cut_off, approved = line.locator("th").inner_text(), line.locator("td").first.inner_text()
    line.get_by_role("link").click()
    effect = page.locator("#effects td.n").first
    expect(effect).to_have_text(approved)
    page.get_by_label("If the points are at most").fill("0")
    expect(effect).to_have_text("100.0%")
    page.get_by_label("If the points are at most").fill(cut_off.removeprefix("≤ "))
    press(page, "Add the rule")
    expect(page.locator("#rule-1")).to_contain_text(f"points {cut_off}")

    page.locator("#rule-1").get_by_role("link", name="Edit").click()
    page.get_by_label("Column").select_option(label="housing")
    press(page, "Add a condition")
    page.get_by_role("checkbox", name="rent").check()
    press(page, "Save the rule")
    expect(page.locator("#rule-1")).to_contain_text(f"points {cut_off} and housing = rent")
    open_tab(page, "Export")
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified")
