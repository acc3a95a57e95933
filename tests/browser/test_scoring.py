from playwright.sync_api import expect

from tests.browser.steps import downloaded, fit, open_tab, press, upload


def test_percentages_are_verified_and_asked_about(page, tmp_path):
    (old := tmp_path / "rates.csv").write_text("rate,y\n" + "5%,no\n25%,yes\n" * 20)
    (new := tmp_path / "new.csv").write_text("rate\n5.0\n25.0\n")
    upload(page, old)
    fit(page, "y")
    open_tab(page, "Export")
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified, with prepared columns")

    open_tab(page, "Score a file")
    page.get_by_label("A new file").set_input_files(new)
    press(page, "Score")
    page.get_by_label("5.0 means 5.0%").check()
    press(page, "Score")
    scores = downloaded(page, page.get_by_role("link", name="Download the scores")).decode("utf-8-sig")
    assert [line.split(",")[:2] for line in scores.splitlines()[1:]] == [["5.0", "no"], ["25.0", "yes"]]
