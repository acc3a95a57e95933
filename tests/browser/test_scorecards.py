"""From a table to a verified scorecard, both ways, and editing one in place."""

import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import binning_steps, steps
from tests.browser.steps import follow, open_tab, press
from tests.browser.test_binning import saving
from tests.browser.test_main_job import download, run_sql
from tests.server import wait_for


def card_on_screen(page):
    """Each term's bins, as their points and their training and validation rows together."""
    return page.locator("#points tbody").evaluate_all(
        """terms => terms.map(term => [...term.rows].map(row => [
            Number(row.querySelector("[name=points]").value),
            [...row.querySelectorAll(".first")]
                .reduce((sum, cell) => sum + Number(cell.innerText.replace(",", "")), 0),
        ]))"""
    )


def one_click(page):
    steps.pick_sample(page, "German credit")
    press(page, "Build a scorecard")
    page.wait_for_url("**/card/")


@pytest.mark.parametrize("way", ["at once", "classic"])
@pytest.mark.parametrize(("name", "target"), [("hmeq", "BAD"), ("credit-g", "class")])
def test_from_a_file_to_verified_sql_that_gives_the_points_on_screen(page, name, target, way):
    frame = datasets.frame(name)
    steps.upload(page, datasets.path_of(f"{name}.csv"))
    if way == "classic":
        binning_steps.bin_columns(page, target=target)
        open_tab(page, "Scorecard")
    else:
        steps.open_settings(page, "Build a scorecard")
        steps.choose_target(page, target)
    press(page, "Build the scorecard")
    page.wait_for_url("**/card/")
    expect(page.locator("#regression")).to_have_count(int(way == "classic"))
    terms = card_on_screen(page)
    open_tab(page, "Try a case")
    page.fill("#row", "7")
    press(page, "Take the row")
    total, reasons = page.locator("#total").inner_text(), page.locator("#reasons li").all_inner_texts()
    open_tab(page, "Export")
    page.locator("a.choice", has_text="SQL").first.click()
    expect(page.locator("#preview")).to_contain_text("SELECT")
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified")
    scored = run_sql(download(page, "Download").decode(), frame)
    assert scored.points.sum() == sum(points * rows for term in terms for points, rows in term)
    assert (total, reasons) == (f"{scored.points[6]} points", [scored[f"reason_{i}"][6] for i in (1, 2, 3)])


def test_points_reasons_terms_and_the_scale_are_edited_in_place(page):
    one_click(page)
    before, figures = card_on_screen(page), page.locator("#figures").inner_text()
    field = page.locator("#points-0-0")
    field.fill("many")
    field.press("Enter")
    expect(page.locator("#messages")).to_contain_text("Enter a whole number")
    expect(field).to_have_value("many")
    with saving(page):
        field.fill("-100")
        field.press("Tab")
    expect(page.locator("#points-0-1")).to_be_focused()
    expect(page.locator("#opening")).to_contain_text("no longer an untouched test")
    assert page.locator("#figures").inner_text().split()[-3:] != figures.split()[-3:]
    with saving(page):
        press(page, "Refit")
    assert card_on_screen(page) == before
    with saving(page):
        page.get_by_label("Reason for duration", exact=True).fill("The loan is long")
        page.keyboard.press("Enter")
    with saving(page):
        press(page, "Drop checking_status")
    assert len(card_on_screen(page)) == len(before) - 1
    with saving(page):
        page.select_option("#absent", "checking_status")
        press(page, "Add to the card")
    with saving(page):
        page.get_by_label("Points to double the odds (PDO)").fill("40")
        press(page, "Set the scale")
    expect(page.locator("main")).to_contain_text("every 40 points")
    with saving(page):
        press(page, "Undo")
    expect(page.get_by_label("Points to double the odds (PDO)")).to_have_value("20")
    open_tab(page, "Try a case")
    page.get_by_label("duration", exact=True).fill("72")
    expect(page.locator("#reasons")).to_contain_text("The loan is long")


def test_points_and_held_out_figures_follow_a_cut_while_it_is_dragged(page):
    one_click(page)
    follow(page, "duration")
    box = wait_for(page.get_by_role("slider", name="Cut 1").bounding_box)
    points, auc = page.locator("#bin-table tbody .points"), page.locator("#whole-card strong")
    before = points.all_inner_texts(), auc.inner_text()
    page.mouse.move(box["x"] + 6, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 36, box["y"] + 60)
    expect(page.locator("#whole-card")).to_contain_text(f"{before[1]} →")
    previewed = points.all_inner_texts(), auc.inner_text()
    with saving(page):
        page.mouse.up()
    assert (points.all_inner_texts(), auc.inner_text()) == previewed != before
    open_tab(page, "Quality")
    for chart in ("distribution", "roc", "calibration"):
        expect(page.locator(f"#{chart} svg")).to_contain_text("Validation (seen)")
