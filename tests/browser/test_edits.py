"""Editing in place, while the server is slower than the analyst."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser import binning_steps as binning
from tests.browser.steps import fit, follow, open_tab, pick_sample, press, upload


@contextmanager
def held_up(page, pattern="**/*"):
    """The first POST gets no answer until the block ends."""
    held = []

    def hold(route):
        is_first = route.request.method == "POST" and not held
        held.append(route) if is_first else route.continue_()

    page.route(pattern, hold)
    yield
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()


def at_revision(page, number):
    expect(page.locator("main")).to_have_attribute("data-revision", str(number))


def outcomes(page):
    return page.locator("[name=outcome]").evaluate_all("fields => fields.map(field => field.value)")


@pytest.fixture
def bins(page):
    pick_sample(page, "Age and sex")
    binning.bin_columns(page, "年龄", max_bins=2)
    expect(page.get_by_role("slider", name="Cut 1")).to_be_visible()
    return page


@pytest.fixture
def waterfall(page):
    """Five rules, and a default."""
    pick_sample(page, "Play ball")
    fit(page, algorithm="id3")
    open_tab(page, "Rules")
    page.get_by_label("Pick all on this page").check()
    page.get_by_label("with the outcome").fill("decline")
    press(page, "Add")
    at_revision(page, 1)
    page.wait_for_load_state()
    return page


def test_the_next_bins_name_is_typed_while_the_first_is_saved(bins):
    with held_up(bins):
        press(bins, "≤ 36.5")
        bins.keyboard.type("young")
        press(bins, "> 36.5")
        bins.keyboard.type("mid")
    expect(bins.locator("#name-0")).to_have_class("saved")
    bins.keyboard.type("dle-aged\n")
    at_revision(bins, 3)
    expect(bins.get_by_role("button", name="middle-aged")).to_be_focused()
    bins.reload()
    assert list(binning.bin_table(bins)) == ["young", "middle-aged", "missing"]


def test_a_redraw_keeps_the_open_name_the_ticks_and_the_typed_cuts(bins):
    bins.fill("#cuts", "30, 4")
    bins.get_by_label("Tick missing").check()
    with held_up(bins):
        press(bins, "≤ 36.5")
        bins.keyboard.type("young")
        press(bins, "> 36.5")
    at_revision(bins, 2)
    expect(bins.locator("#cuts")).to_have_value("30, 4")
    expect(bins.get_by_label("Tick missing")).to_be_checked()
    bins.keyboard.type("old\n")
    at_revision(bins, 3)
    assert list(binning.bin_table(bins)) == ["young", "old", "missing"]


def test_quick_cuts_queue(bins):
    with held_up(bins):
        for cuts in ("30", "30, 42"):
            bins.fill("#cuts", cuts)
            bins.press("#cuts", "Enter")
    at_revision(bins, 3)
    assert list(binning.bin_table(bins)) == ["≤ 30", "(30, 42]", "> 42", "missing"]


def test_several_outcomes_are_all_saved_before_a_removal_and_a_link(waterfall):
    page = waterfall
    with held_up(page):
        for number, outcome in ((1, "review"), (3, "拒绝"), (6, "pass")):
            page.get_by_label(f"Outcome of rule {number}").fill(outcome)
        page.locator("#rule-2").get_by_role("button", name="Remove").click()
        open_tab(page, "History")
    page.wait_for_url("**/history/")
    page.go_back()
    at_revision(page, 5)
    assert outcomes(page) == ["review", "拒绝", "decline", "decline", "pass"]


def test_an_outcome_that_is_refused_does_not_look_saved(waterfall, open_page):
    other = open_page()
    other.goto(waterfall.url)
    other.get_by_label("Outcome of rule 2").fill("first")
    other.keyboard.press("Enter")
    at_revision(other, 2)
    field = waterfall.get_by_label("Outcome of rule 1")
    field.fill("second")
    field.press("Tab")
    expect(waterfall.locator("#messages")).to_contain_text("Your change was not saved")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(field).to_have_value("second")


def test_a_double_click_removes_one_rule_and_undoes_one_edit(waterfall):
    page = waterfall
    for revision in (2, 3):  # slowly enough for the second click to meet the page that the first one made
        page.locator("#rule-1").get_by_role("button", name="Remove").dblclick(delay=200)
        at_revision(page, revision)
    page.get_by_role("button", name="Undo").dblclick()
    at_revision(page, 4)
    expect(page.locator("#messages")).to_be_empty()
    page.reload()
    assert len(outcomes(page)) == 5


def test_a_condition_is_added_just_after_its_column_is_chosen(waterfall):
    page = waterfall
    follow(page, "Write a rule")
    page.wait_for_load_state()
    with held_up(page):
        page.get_by_label("Column").select_option(label="Temperature")
        press(page, "Add a condition")
        page.wait_for_timeout(500)  # the figures are asked for meanwhile
    expect(page.get_by_role("group", name="If Temperature")).to_be_visible()


def test_next_works_at_once_in_rows_opened_by_their_address(page):
    pick_sample(page, "German credit")
    fit(page, max_depth=1)
    page.goto(page.url.partition("?")[0] + "?node=1&panel=rows")
    follow(page, "Next")
    expect(page.locator("#panel .pager")).to_contain_text("26–50")


def test_ticked_categories_outlast_a_search(page, tmp_path):
    rows = "".join(f"shop {i % 60:02},{i % 7 % 2}\n" for i in range(1200))
    (tmp_path / "shops.csv").write_text("shop,y\n" + rows)
    upload(page, tmp_path / "shops.csv")
    binning.bin_columns(page, "shop", max_bins=1)
    for name in ("shop 07", "shop 41"):
        page.get_by_label("Find a category").fill(name)
        expect(page.locator("#values tbody th")).to_have_text([name])
        page.get_by_label(name, exact=True).check()
    expect(page.get_by_text("1 more is ticked")).to_be_visible()
    press(page, "Move")
    at_revision(page, 2)
    assert any(
        "shop 07" in name and "shop 41" in name and "08" not in name for name in binning.bin_table(page)
    )
    expect(page.locator("#values input:checked")).to_have_count(0)


def test_ticked_columns_outlast_a_search(page):
    pick_sample(page, "German credit")
    expect(page.get_by_role("link", name="Strength (IV)", exact=True)).to_be_visible()
    for name in ("purpose", "housing"):
        page.get_by_label("Find a column").fill(name)
        expect(page.locator(".screening tbody th a")).to_have_text([name])
        page.get_by_label(name, exact=True).check()
    press(page, "Leave out of fits")
    expect(page.locator("#messages")).to_contain_text("Left out 2 columns")


def test_roles_opened_before_a_column_was_derived_leave_it_in(page, open_page):
    pick_sample(page, "Play ball")
    other = open_page()
    other.goto(page.url)
    open_tab(page, "Roles")
    open_tab(other, "Derive")
    other.fill("#id_formula", "Wind = 'Weak'")
    other.fill("#id_name", "Initial")
    press(other, "Add the column")
    other.wait_for_url("**name=Initial")
    page.get_by_role("checkbox", name="Wind").uncheck()
    press(page, "Save the roles")
    expect(page.locator(".screening tr", has_text="Left out").get_by_role("link")).to_have_text(["Wind"])
