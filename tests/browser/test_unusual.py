"""From a file without a target to a rule's rows."""

from playwright.sync_api import expect

from tests.browser.steps import open_tab, press, upload
from tests.core.unusual.payments import ordinary, planted


def test_the_usual_settings_find_a_planted_group(page, tmp_path):
    frame = ordinary(2000, 0)
    planted(frame, ["rich students"])
    frame.to_csv(tmp_path / "payments.csv", index=False)
    upload(page, tmp_path / "payments.csv")
    open_tab(page, "Find unusual rows")
    press(page, "Search")
    page.wait_for_url("**/models/*/unusual/")
    line = page.locator("table.unusual tbody tr")
    expect(line).to_contain_text("for the other rows with job = student")
    page.get_by_text("How closely the rules follow the forest").click()
    expect(page.locator("[data-fidelity] :is(canvas, svg)").first).to_be_visible()
    line.get_by_role("link", name="30").click()
    expect(page.get_by_role("heading", name="Rows of rule 1: 30")).to_be_visible()
    expect(page.get_by_role("cell", name="job + income")).to_have_count(30)
