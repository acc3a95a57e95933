"""From rules to production, as an analyst goes."""

from playwright.sync_api import expect

from tests.browser.steps import fit, open_tab, pick_sample, press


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
