"""A policy's life after it is published."""

from playwright.sync_api import expect

from tests.browser.steps import choose_target, downloaded, follow, open_settings, open_tab, press, upload
from tests.months import month


def test_a_drifting_column_is_found_and_the_policy_refitted_and_reported(page, tmp_path):
    month(1, 3000).to_csv(tmp_path / "loans.csv", index=False)
    upload(page, tmp_path / "loans.csv")
    open_settings(page, "Build a policy")
    choose_target(page, "bad")
    press(page, "Build the policy")
    page.wait_for_url("**/rules/")
    open_tab(page, "Share")
    press(page, "Publish revision 1")

    open_tab(page, "Monitor")
    for number, (name, debt) in enumerate({"february": 30, "march": 35, "april": 42}.items(), 2):
        month(number, 1500, debt=debt).to_csv(path := tmp_path / f"{name}.csv", index=False)
        if number > 2:
            page.get_by_text("Add new rows").click()
        page.get_by_label("A new file").set_input_files(path)
        press(page, "Add the rows")
        expect(page.locator("#batches")).to_contain_text(path.name)
        expect(page.locator(".verdict .tag").first).to_have_text(
            "No alerts" if debt == 30 else "Change found"
        )
    expect(page.locator("#verdict")).to_contain_text("“debt”")
    page.locator("#verdict").get_by_role("link", name="See the column").click()
    expect(page.locator("#column")).to_contain_text("debt")

    follow(page, "Refit on the new rows")
    press(page, "Append the ticked files")
    expect(page.locator("main")).to_contain_text("The table is now at version 4, with 7,500 rows.")
    page.get_by_label("Search for them again").check()
    press(page, "Refit")
    expect(page.locator("#refitted")).to_contain_text("on the same 2,250 validation rows")
    # Debts have risen, so the old cut had come to decline more than its budget.
    expect(page.locator("#verdict")).to_contain_text("swaps in")
    assert int(page.locator("#sets tr.swapped_in td").first.inner_text()) > 100
    press(page, "Publish revision 2")
    expect(page.get_by_text("Revision 2 is published.")).to_be_visible()

    open_tab(page, "Report")
    press(page, "Report as a page")
    page.wait_for_url("**/jobs/**")
    report = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    assert all(text in report for text in ("loans, version 4", "revision 1", "Swapped in", "7,500"))
