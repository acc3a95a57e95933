import re

import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import steps
from tests.browser.steps import press


@pytest.fixture
def play_ball(page):
    steps.pick_sample(page, "Play ball")
    steps.fit(page, algorithm="id3")
    expect(nodes(page)).to_have_count(8)
    return page


@pytest.fixture
def credit(page):
    steps.pick_sample(page, "German credit")
    steps.fit(page, prune="none", max_depth=6)
    expect(nodes(page).first).to_be_visible()
    return page


def nodes(page):
    return page.get_by_role("treeitem")


def node(page, text):
    return nodes(page).filter(has=page.locator(".edge b", has_text=text)).first


def edit(page, name):
    with page.expect_navigation(url="**/tree/*"):
        press(page, name)


def settled(page, heading):
    expect(page.locator("#panel[aria-busy=false]")).to_contain_text(heading)


def has_leaves(page, count):
    expect(page.locator(".heading")).to_contain_text(re.compile(rf"\b{count} lea"))


def test_folding_depth_search_links_and_the_outline(play_ball):
    page = play_ball
    node(page, "Sunny").locator(".fold").click()
    expect(nodes(page)).to_have_count(6)
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Depth").fill("1")
    page.keyboard.press("Enter")
    expect(nodes(page)).to_have_count(4)
    page.get_by_role("searchbox").fill("high")
    page.keyboard.press("Enter")
    expect(node(page, "High")).to_have_attribute("aria-selected", "true")
    page.reload()
    settled(page, "All its rows have the same answer.")
    expect(page.locator(".rule-text")).to_contain_text("Humidity = High")
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Outline").check()
    tops = [item.bounding_box()["y"] for item in nodes(page).all()]
    assert tops == sorted(set(tops))


def test_the_keyboard_moves_folds_and_zooms(play_ball):
    page = play_ball
    nodes(page).first.focus()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(node(page, "Rain")).to_be_focused()
    expect(node(page, "Rain")).to_have_attribute("aria-expanded", "false")
    width = nodes(page).first.bounding_box()["width"]
    for _ in range(4):
        page.keyboard.press("+")
    assert nodes(page).first.bounding_box()["width"] == pytest.approx(width * 1.25**4, rel=0.2)
    expect(page.locator("#minimap")).to_be_visible()
    page.keyboard.press("0")
    expect(page.locator("#minimap")).to_be_hidden()


def test_one_switch_moves_numbers_and_colours_to_validation(page, tmp_path):
    rows = ["1,train,0"] * 4 + ["9,train,1"] * 4 + ["9,test,1"] + ["9,test,0"] * 3
    (tmp_path / "parts.csv").write_text("\n".join(["x,part,y", *rows]))
    steps.upload(page, tmp_path / "parts.csv")
    steps.fit(page, "y", event="1", split_by="part")
    above, below = node(page, "> 5"), node(page, "≤ 5")
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Lead with the class").uncheck()
    expect(above).to_contain_text("100.0% event")
    colour = above.locator(".box").evaluate("box => getComputedStyle(box).backgroundColor")
    press(page, "Validation")
    expect(above).to_contain_text("25.0% event")
    expect(above.locator(".box")).not_to_have_css("background-color", colour)
    expect(above).to_contain_text("0: 3")
    expect(below).to_contain_text("0 rows")
    expect(below).not_to_contain_text("% event")


@pytest.fixture
def rare_event(page, tmp_path):
    """Of 900 rows without a late payment 9 are bad, and of 100 with one, 20."""
    rows = ["0,bad"] * 9 + ["0,good"] * 891 + ["1,bad"] * 20 + ["1,good"] * 80
    rows = [f"{row},train" for row in rows] + [f"{row},test" for row in rows]
    (tmp_path / "rare.csv").write_text(
        "\n".join(["late_payments_in_the_last_twenty_four_months,y,part", *rows])
    )
    steps.upload(page, tmp_path / "rare.csv")
    steps.fit(page, "y", event="bad", split_by="part", prune="none")
    return page


def test_a_rare_events_rate_leads_and_the_riskiest_leaf_is_the_deepest(rare_event):
    page = rare_event
    expect(page.locator(".item .rate")).to_have_text(["2.9%", "1.0%", "20.0%"])
    expect(page.locator(".item .edge b")).to_have_text(["All rows", "0", "1 or more"])
    for noise in ("Gini", "missing"):
        expect(page.locator("#nodes")).not_to_contain_text(noise)
    fills = page.locator(".item .box").evaluate_all(
        "all => all.map(box => getComputedStyle(box).backgroundColor)"
    )
    root, safe, risky = (
        float(re.findall(r"[\d.]+", fill)[2]) for fill in fills
    )  # less blue is more vermilion
    assert safe > root > risky
    steps.follow(page, "Rule 2")
    settled(page, "6.9 times the 2.9% of all rows.")
    page.get_by_text("Exact cuts, and missing or new values").click()
    expect(page.get_by_text("months > 0.5")).to_be_visible()
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Where missing or new values go").check()
    expect(page.locator(".item .also")).to_have_text(["+ missing"])


@pytest.mark.parametrize("name", ["Tenants who paid late " * 3 + "W" * 14, "最近两年有过逾期的租房客户" * 6])
def test_a_node_holds_all_its_words_and_covers_no_other(rare_event, name):
    page = rare_event
    node(page, "1 or more").locator(".box").click()
    press(page, "Edit")
    page.get_by_label("Name this leaf").fill(name)
    edit(page, "Save the name")
    expect(page.locator(".item .name")).to_have_text(name)
    parts = page.locator(".item :is(.edge, .box, .name, .figures)")
    assert parts.evaluate_all("all => all.filter(one => one.scrollWidth > one.clientWidth + 1).length") == 0
    root, upper, lower = (item.bounding_box() for item in nodes(page).all())
    assert root["x"] + root["width"] < upper["x"]
    assert upper["y"] + upper["height"] < lower["y"]


def test_the_split_details_have_the_textbooks_figures(play_ball):
    page, known = play_ball, datasets.expected("worked_examples")["play_ball"]
    press(page, "Split details")
    expect(page.locator(".sums")).to_contain_text("0.94029 − 0.69354 = 0.24675")
    expect(page.locator("[data-draw=impurities] svg")).to_contain_text("Entropy 0.940")
    for where in (known, known["under_Sunny"]):
        for name, figures in where["columns"].items():
            row = page.locator(".rivals tr", has=page.get_by_role("link", name=name))
            for cell, key in enumerate(("conditional_entropy", "gain", "split_info", "gain_ratio")):
                assert float(row.locator("td").nth(cell).inner_text()) == pytest.approx(
                    figures[key], abs=6e-6
                )
        node(page, "Sunny").locator(".box").click()
        expect(page.locator(".sums")).to_contain_text("0.97095 − 0.00000")


def test_a_case_lights_its_path(play_ball):
    page = play_ball
    press(page, "Try a case")
    page.get_by_label("Outlook").fill("Sunny")
    page.get_by_label("Humidity").fill("Normal")
    expect(page.locator(".item.lit .edge b")).to_have_text(["All rows", "= Sunny", "= Normal"])
    page.get_by_label("Row number").fill("6")
    press(page, "Take the row")
    expect(page.locator(".item.lit .edge b")).to_have_text(["All rows", "= Rain", "= Strong"])


def test_the_slider_fades_what_would_go_and_then_prunes_it(credit):
    page = credit
    press(page, "Edit")
    steps.follow(page, "Prune the whole tree")
    expect(page.locator("#panel .chart svg")).to_be_visible()
    page.get_by_role("slider").fill("1")
    expect(page.locator("#panel [role=status]")).to_contain_text("Leaves: 2,")
    expect(page.locator(".item:not(.going)")).to_have_count(3)
    edit(page, "Prune to this size")
    has_leaves(page, 2)


def test_moving_a_cut_shows_the_rows_that_change_sides(page):
    steps.pick_sample(page, "Age and sex")
    steps.fit(page, max_depth=1)
    press(page, "Split details")
    expect(page.locator("[data-draw=gains] svg")).to_contain_text("36.5")
    press(page, "Edit")
    page.get_by_label("Cuts").fill("45")
    settled(page, "3 training rows change sides.")
    edit(page, "Apply the split")
    expect(node(page, "≤ 45")).to_contain_text("6 rows")
    page.get_by_label("Cuts").fill("50, 30")
    settled(page, "(30, 50]")
    edit(page, "Apply the split")
    has_leaves(page, 3)


def test_a_tree_is_built_by_hand_from_a_bare_root_and_the_rules_follow(play_ball):
    page = play_ball
    press(page, "Edit")
    edit(page, "Prune here")
    has_leaves(page, 1)
    press(page, "Split details")
    page.get_by_role("link", name="Wind").click()
    settled(page, "= Strong")
    page.locator(".section-head", has_text="Wind").get_by_role("link", name="Split by this column").click()
    edit(page, "Apply the split")
    node(page, "Weak").locator(".box").click()
    settled(page, "Split this leaf")
    page.get_by_label("Column", exact=True).select_option("Outlook")
    page.get_by_label("Rain").select_option(label="Branch 1")
    expect(page.locator(".preview")).to_contain_text("Overcast or Rain")
    edit(page, "Apply the split")
    node(page, "Strong").locator(".box").click()
    page.get_by_label("Name this leaf").fill("Windy")
    edit(page, "Save the name")
    expect(node(page, "Strong")).to_contain_text("Windy")
    edit(page, "Regrow")
    has_leaves(page, 7)  # Strong splits three ways by Outlook, and its Sunny three ways by Temperature
    steps.open_tab(page, "Rules")
    expect(page.locator("main")).to_contain_text("Outlook is Overcast or Rain")


def test_undo_redo_history_and_compare(play_ball):
    page = play_ball
    node(page, "Sunny").locator(".box").click()
    press(page, "Edit")
    edit(page, "Prune here")
    for button, count in (("Undo", 5), ("Redo", 4)):
        edit(page, button)
        has_leaves(page, count)
    steps.open_tab(page, "Differences")
    expect(page.locator("main")).to_contain_text("another answer: 2 of 14")
    steps.open_tab(page, "History")
    expect(page.get_by_role("row", name="Pruned at Outlook = Sunny")).to_contain_text("ada")
    page.get_by_role("row", name="Fitted").get_by_role("button", name="Restore").click()
    has_leaves(page, 5)


def test_the_second_of_two_people_editing_at_once_is_told(play_ball, open_page):
    first, second = play_ball, open_page()
    second.goto(first.url)
    for page, branch in ((first, "Sunny"), (second, "Rain")):
        node(page, branch).locator(".box").click()
        press(page, "Edit")
    edit(first, "Prune here")
    press(second, "Prune here")
    expect(second.locator("#messages")).to_contain_text("Your change was not saved")
    second.reload()
    has_leaves(second, 4)


def test_pictures_follow_what_is_unfolded(play_ball):
    page = play_ball
    node(page, "Sunny").locator(".fold").click()
    page.get_by_text("Download picture").click()
    dot = steps.downloaded(page, page.get_by_role("link", name="DOT")).decode()
    assert ("Strong" in dot, "High" in dot) == (True, False)
