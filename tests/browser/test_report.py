from playwright.sync_api import expect

from tests.browser.steps import downloaded, fit, open_tab, press, upload
from tests.months import month


def test_a_report_is_downloaded_in_the_language_that_was_chosen(page, tmp_path):
    month(1).to_csv(table := tmp_path / "loans.csv", index=False)
    upload(page, table)
    fit(page, "bad")
    open_tab(page, "Report")
    page.locator("#report").get_by_label("Language").select_option("zh-hans")
    press(page, "Report as a page")
    expect(page.get_by_text("is ready")).to_be_visible()
    report = downloaded(page, page.get_by_role("link", name="Download")).decode()
    page.goto("about:blank")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(report)
    expect(page.get_by_role("heading", name="摘要")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert requests == []
