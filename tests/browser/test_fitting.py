from playwright.sync_api import expect

from tests.browser import steps


def test_quality_shows_training_beside_validation_and_what_readability_costs(page):
    steps.pick_sample(page, "German credit")
    steps.fit(page)
    steps.open_tab(page, "Quality")
    expect(page.get_by_role("row", name="Rows 700 300")).to_be_visible()
    for chart in ("roc", "gains", "pruning"):
        expect(page.locator(f"#{chart} svg")).to_be_visible()
    page.get_by_role("button", name="Compare learners").click()
    for name in ("ID3", "C4.5", "CART", "Random forest", "Gradient boosting"):
        expect(page.locator("#readability").get_by_role("columnheader", name=name)).to_be_visible()
