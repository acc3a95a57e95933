"""An analyst derives a column and defines the population, by keyboard."""

from playwright.sync_api import expect

from tests.browser.steps import fit, open_tab, predict, press, upload
from tests.core.data.test_population import accounts, inside


def test_a_formula_is_completed_and_mended_and_a_model_keeps_its_population(page, tmp_path):
    frame = accounts()
    frame.rename(columns={"loan": "贷款 金额"}).to_csv(tmp_path / "accounts.csv", index=False)
    upload(page, tmp_path / "accounts.csv")
    predict(page, "dpd")

    open_tab(page, "Derive")
    formula = page.locator("#id_formula")
    formula.press_sequentially("金额")
    expect(page.get_by_role("option", selected=True)).to_contain_text("贷款 金额")
    formula.press("Enter")
    formula.press_sequentially(" / aeg")
    expect(page.locator(".formula-status mark")).to_have_text("aeg")
    page.locator(".formula-status button").click()
    page.keyboard.type("age")
    expect(formula).to_have_value('"贷款 金额" / age')
    expect(page.locator(".formula-status")).to_contain_text(f"Blank in {frame.age.isna().sum()} rows")
    expect(page.locator(".made tbody tr").nth(1)).to_contain_text(f"{frame.loan[1] / frame.age[1]}"[:5])
    page.fill("#id_name", "ratio")
    press(page, "Add the column")
    page.wait_for_url("**name=ratio")

    open_tab(page, "Population")
    page.get_by_label("Name of exclusion 1").fill("Staff")
    page.get_by_label("Formula of exclusion 1").press_sequentially("staff = 'y")
    expect(page.get_by_role("option", selected=True)).to_have_text("Y")
    page.keyboard.press("Tab")
    press(page, "Add another")
    page.get_by_label("Formula of exclusion 2").fill("age < 21")
    page.get_by_label("Event when", exact=True).fill("dpd > 30")
    page.get_by_label("Non-event when").fill("dpd = 0")
    counted = [f"{len(inside(frame))}", "", "", f"{(inside(frame).dpd > 30).sum()}"]
    expect(page.locator(".falls tbody tr").last.locator("td:not(:last-child)")).to_have_text(counted)
    press(page, "Save the population")
    expect(page.locator("#messages")).to_contain_text("The population is saved")

    fit(page)
    open_tab(page, "About")
    expect(page.locator(".falls tbody tr").last.locator("td:not(:last-child)")).to_have_text(counted)
    expect(page.locator(".falls tr", has_text="Staff")).to_contain_text(f"−{(frame.staff == 'Y').sum()}")
