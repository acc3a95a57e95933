"""What a user does with bins, for the browser tests to share."""

from playwright.sync_api import expect

from tests.browser import steps


def bin_columns(page, *columns, target=None, method="tree", **fields):
    """From a table's page to its bins: the list of all columns, or the page of the only one named."""
    steps.open_settings(page, "Bin columns")
    if target:
        steps.choose_target(page, target)
    if columns:
        page.get_by_role("button", name="Tick none").click()
    for column in columns:
        page.locator("#id_columns").get_by_label(column, exact=True).check()
    page.check(f"[name=method][value={method}]")
    steps.fill_in(page, **fields)
    page.get_by_role("button", name="Find the bins").click()
    page.wait_for_url("**/models/*/bins/**")


def open_column(page, name):
    page.locator("table.ranking").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#bin-chart svg")).to_be_visible()


def bin_table(page):
    """The table on screen: each bin's label, with its training figures by heading."""
    width = int(page.locator("#bin-table th[colspan]").first.get_attribute("colspan"))
    headings = page.locator("#bin-table thead th.n").all_inner_texts()[:width]
    return {
        row.locator(".bin-name > :is(button, span)").first.inner_text(): dict(
            zip(headings, row.locator("td").all_inner_texts(), strict=False)
        )
        for row in page.locator("#bin-table tbody tr").all()
    }


def binned_csv(page):
    """From any page of a binning to the bytes of the team's latest table, with its bins."""
    steps.open_tab(page, "Score a file")
    page.select_option("[name=table]", index=1)
    steps.press(page, "Score")
    return steps.downloaded(page, page.get_by_role("link", name="Download the scores"))


def bins_sql(page):
    """From any page of a binning to its SQL."""
    steps.open_tab(page, "Export")
    page.locator("a.choice", has_text="SQL").first.click()
    expect(page.locator("#preview")).to_contain_text("SELECT")
    return steps.downloaded(page, page.get_by_role("link", name="Download")).decode()
