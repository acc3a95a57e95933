import csv
import io
import sqlite3
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser import binning_steps as binning
from tests.browser import steps
from tests.datasets import frame
from tests.server import wait_for


@contextmanager
def saving(page):
    """An edit, followed until the page shows its revision."""
    number = int(page.locator("[name=rev]").first.input_value())
    yield
    expect(page.locator("[name=rev]").first).to_have_value(str(number + 1))
    expect(page.locator(".htmx-settling, .htmx-added")).to_have_count(0)


def test_a_column_is_binned_explained_and_downloaded(page):
    steps.pick_sample(page, "Age and sex")
    binning.bin_columns(page, "年龄", max_bins=2)
    expect(page.locator("#bin-chart svg")).to_be_visible()
    assert list(binning.bin_table(page)) == ["≤ 36.5", "> 36.5", "missing"]
    page.get_by_text("The candidates as a table").click()
    expect(page.get_by_text("The best single cut is 36.5.")).to_be_visible()
    expect(page.get_by_role("row", name="36.5 3 0.281 0.319")).to_be_visible()
    expect(page.get_by_role("row", name="39 4 0.046 0.048")).to_be_visible()
    rows = list(csv.DictReader(io.StringIO(binning.binned_csv(page).decode("utf-8-sig"))))
    assert len(rows) == 10
    assert all(row["年龄_bin"] == ("≤ 36.5" if float(row["年龄"]) <= 36.5 else "> 36.5") for row in rows)


def test_the_sql_of_a_dragged_cut_gives_the_table_on_screen(page):
    steps.pick_sample(page, "German credit")
    binning.bin_columns(page, "credit_amount", max_bins=3, validation="none")
    before, box = binning.bin_table(page), wait_for(page.get_by_role("slider", name="Cut 1").bounding_box)
    page.mouse.move(box["x"] + 6, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] - 120, box["y"] + 60, steps=6)
    expect(page.locator("#bin-table")).not_to_contain_text(next(iter(before)))  # before letting go
    with saving(page):
        page.mouse.up()
    shown = {label: row for label, row in binning.bin_table(page).items() if row["Rows"] != "0"}
    assert len(shown) == 3
    assert next(iter(shown)) not in before

    sql = binning.bins_sql(page)
    with closing(sqlite3.connect(":memory:")) as database:
        frame("credit-g").to_sql("data", database, index=False)
        figures = "credit_amount_bin, count(*), sum(class = 'bad'), avg(credit_amount_woe)"
        found = database.execute(f"SELECT {figures} FROM ({sql.strip().rstrip(';')}) GROUP BY 1").fetchall()
    assert {label: figures for label, *figures in found} == {
        label: [int(row["Rows"]), int(row["Events"]), pytest.approx(float(row["WoE"]), abs=5e-5)]
        for label, row in shown.items()
    }


def test_bins_are_edited_by_keyboard_and_undone(page):
    steps.pick_sample(page, "Age and sex")
    binning.bin_columns(page, "年龄", max_bins=2)
    cut = page.get_by_role("slider", name="Cut 1")
    with saving(page):
        for key in ("ArrowRight", "ArrowRight", "Enter"):
            cut.press(key)
    expect(page.locator("#cuts")).to_have_value("42")
    expect(cut).to_be_focused()
    with saving(page):
        page.fill("#cuts", "50，30 42; 30")
        page.press("#cuts", "Enter")
    expect(page.locator("#cuts")).to_have_value("30, 42, 50")
    with saving(page):
        cut.press("Delete")
    with saving(page):
        page.get_by_role("button", name="≤ 42").press("Enter")
        page.keyboard.type("<b>young</b>\n")
    with saving(page):
        page.get_by_label("Tick > 50").check()
        page.get_by_label("Tick missing").check()
        page.get_by_role("button", name="Merge the ticked bins").press("Enter")
    assert list(binning.bin_table(page)) == ["<b>young</b>", "(42, 50]", "> 50 or missing"]
    with saving(page):
        page.keyboard.press("Control+z")
    assert list(binning.bin_table(page))[2:] == ["> 50", "missing"]
    with saving(page):
        page.keyboard.press("Control+Shift+z")
    assert list(binning.bin_table(page))[2:] == ["> 50 or missing"]

    page.fill("#cuts", "30, forty")
    page.press("#cuts", "Enter")
    expect(page.locator("#messages")).to_contain_text("“forty” is not a number.")
    expect(page.locator("#cuts")).to_have_value("30, forty")


def test_a_click_adds_a_cut_and_its_cross_removes_it(page):
    steps.pick_sample(page, "Age and sex")
    binning.bin_columns(page, "年龄", max_bins=2)
    tick = wait_for(page.locator("#curve").get_by_text("49.5").bounding_box)  # none while it is redrawn
    with saving(page):
        page.mouse.click(tick["x"] + tick["width"] / 2, tick["y"] - 50)
    expect(page.locator("#cuts")).to_have_value("36.5, 49.5")
    with saving(page):
        page.get_by_role("slider", name="Cut 1").hover()
        page.get_by_title("Remove this cut").first.click()
    expect(page.locator("#cuts")).to_have_value("49.5")


def test_a_category_is_moved_and_the_column_binned_again(page):
    steps.pick_sample(page, "German credit")
    binning.bin_columns(page)
    binning.open_column(page, "purpose")
    with saving(page):
        page.locator("#values").get_by_label("new car", exact=True).check()
        page.get_by_role("button", name="Move", exact=True).click()
    assert "new car" in binning.bin_table(page)
    psi = page.locator("#bin-table tfoot tr").first.locator("td").last.inner_text()
    expect(page.locator("#stability")).to_contain_text(f"PSI of {psi}")
    with saving(page):
        page.get_by_text("Bin this column again").click()
        page.get_by_label("Maximum bins").fill("1")
        page.get_by_role("button", name="Find the bins").click()
    assert [row["Rows"] for row in binning.bin_table(page).values()] == ["700", "0", "0"]
