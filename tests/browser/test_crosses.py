from playwright.sync_api import expect

from tests.browser import binning_steps as binning
from tests.browser import steps
from tests.browser.test_accessibility import check  # noqa: F401
from tests.core.binning.test_cross import chequered


def test_a_suggested_pair_is_crossed_searched_again_and_removed(page, tmp_path, check):  # noqa: F811
    frame, y = chequered()
    frame.assign(y=y).to_csv(tmp_path / "loans.csv", index=False)
    steps.upload(page, tmp_path / "loans.csv")
    binning.bin_columns(page, target="y")
    steps.follow(page, "Cross two columns")
    check(page)
    steps.press(page, "Cross them")
    expect(page.get_by_role("heading", name="age × debt")).to_be_visible()
    expect(page.locator("#heat-map strong")).to_have_count(4)
    boxes = [cell.bounding_box() for cell in page.locator("#heat-map tbody td").all()]
    assert [len({box[axis] for box in boxes}) for axis in "xy"] == [3, 3]
    expect(page.locator("#stability")).to_contain_text("PSI of")
    check(page)
    page.get_by_label("Maximum bins").fill("3")
    steps.press(page, "Search again")
    expect(page.locator("#heat-map strong")).to_have_count(3)
    expect(page.locator("#bin-table tbody tr")).to_have_count(3)
    assert '"age × debt_woe"' in binning.bins_sql(page)
    steps.open_tab(page, "Bins")
    steps.follow(page, "age × debt")
    steps.press(page, "Remove")
    expect(page.locator("table.ranking tbody tr")).to_have_count(4)
