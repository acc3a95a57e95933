from playwright.sync_api import expect

from tests.browser import steps
from tests.web.tables.test_orders import loans


def test_values_are_put_in_order_by_dragging_and_by_keys(page, tmp_path):
    (file := tmp_path / "levels.csv").write_text(loans())
    steps.upload(page, file)
    steps.open_tab(page, "Roles")
    level, town = (page.locator("tr", has=page.get_by_label(name, exact=True)) for name in ("level", "town"))
    expect(level.locator("summary")).to_have_text("very low → low → medium → high → very high")
    expect(page.get_by_label("Direction: income").locator(":checked")).to_have_text("None (seems to fall)")
    expect(page.get_by_label("Direction: town")).to_be_hidden()

    level.locator("summary").click()
    level.locator("li", has_text="unknown").drag_to(
        level.locator("li", has_text="medium"), target_position={"x": 3, "y": 9}
    )
    level.locator("li", has_text="very low").drag_to(level.locator("[data-off]"))
    expect(page.get_by_label("Order of the values: level")).to_have_value("set")

    page.get_by_label("Order of the values: town").select_option("set")
    town.locator("li", has_text="Bern").focus()
    for key in (
        "Shift+ArrowRight",
        "Shift+ArrowRight",
        "ArrowLeft",
        "Shift+ArrowLeft",
        "ArrowRight",
        "Delete",
    ):
        page.keyboard.press(key)
    expect(town.get_by_role("status")).to_have_text("Lyon is off the scale.")
    page.get_by_label("Direction: town").select_option("rises")
    steps.press(page, "Save the roles")

    expect(page.locator(".screening").get_by_role("cell", name="Ordered", exact=True)).to_have_count(2)
    steps.open_tab(page, "Roles")
    expect(level.locator("summary")).to_have_text("low → unknown → medium → high → very high")
    expect(town.locator("summary")).to_have_text("Oslo → Bern")
    expect(page.get_by_label("Direction: town")).to_have_value("rises")


def test_a_rule_takes_a_run_of_values(page, tmp_path):
    (file := tmp_path / "runs.csv").write_text(loans())
    steps.upload(page, file)
    steps.fit(page, "bad")
    steps.open_tab(page, "Rules")
    page.locator("[data-key-of-rule]").first.check()
    page.locator("#pick button.primary").first.click()
    steps.follow(page, "Write a rule")
    steps.press(page, "Add a condition")
    page.get_by_role("combobox", name="from").select_option(label="high")
    expect(page.locator("#figures")).to_contain_text("level ≥ high")
    expect(page.get_by_role("checkbox", name="medium")).to_be_hidden()
