from playwright.sync_api import expect

from tests.browser import steps


def test_quality_shows_training_beside_validation_and_what_readability_costs(page):
    steps.pick_sample(page, "German credit")
    steps.fit(page)
    steps.open_tab(page, "Quality")
    expect(page.get_by_role("row", name="Rows 700 300")).to_be_visible()
    for chart in ("roc", "gains", "pruning", "size-curve"):
        expect(page.locator(f"#{chart} svg")).to_be_visible()
    page.get_by_role("button", name="Compare learners").click()
    for name in ("ID3", "C4.5", "CHAID", "CART", "Boosted C5.0", "Random forest", "Gradient boosting"):
        expect(page.locator("#readability").get_by_role("columnheader", name=name)).to_be_visible()


def test_the_recommended_tree_is_cut_to_a_size_in_one_click(page):
    steps.pick_sample(page, "German credit")
    steps.open_settings(page, "Grow a tree")
    expect(page.get_by_role("radio", name="Guided Recommended")).to_be_checked()
    steps.press(page, "Fit the tree")
    page.wait_for_url("**/tree/**")
    steps.open_tab(page, "Quality")
    page.locator("#sizes button[value='2']").click()
    expect(page.locator(".heading")).to_contain_text("2 leaves")
    expect(page.locator(".heading")).to_contain_text("validation, seen")
    # The points are the filled shapes. The last few belong to the legend.
    page.locator("#size-curve path[fill='#7f8b85']").nth(2).click(force=True)
    expect(page.locator(".heading")).to_contain_text("3 leaves")


def test_cuts_are_rounded_after_a_preview(page):
    steps.pick_sample(page, "German credit")
    steps.fit(page)
    steps.follow(page, "Round the cuts")
    steps.follow(page, "0%")
    expect(page.locator("#moves")).to_contain_text("31.5")
    expect(page.locator("#effects")).to_contain_text("0 / 700")
    steps.press(page, "Use the round cuts")
    expect(page.locator("#nodes")).to_contain_text("duration ≤ 30")


def test_chaid_shows_its_own_settings_and_tests_and_is_edited(page):
    steps.pick_sample(page, "German credit")
    steps.open_settings(page, "Grow a tree")
    steps.fill_in(page)
    for algorithm, shown, hidden in (
        ("c50", "winnow global_pruning confidence criterion", "alpha_split bonferroni cv ccp_alpha"),
        ("chaid", "alpha_split alpha_merge bonferroni intervals", "winnow criterion confidence guide"),
    ):
        page.check(f"[name=algorithm][value={algorithm}]")
        for name in f"{shown} {hidden}".split():
            expect(page.locator(f"#id_{name}")).to_be_visible(visible=name in shown.split())
    steps.press(page, "Fit the tree")
    page.wait_for_url("**/tree/**")
    page.goto(f"{page.url}?panel=details")
    expect(page.get_by_role("columnheader", name="Bonferroni multiplier")).to_be_visible()
    page.locator(".rivals").get_by_role("link", name="duration").click()
    expect(page.get_by_role("heading", name="duration")).to_be_visible()
    expect(page.get_by_role("heading", name="The merges, in order")).to_be_visible()
    steps.follow(page, "Split by this column")
    steps.press(page, "Apply the split")
    expect(page.locator("#nodes")).not_to_contain_text("checking_status")
    expect(page.locator("#nodes")).to_contain_text("duration")
