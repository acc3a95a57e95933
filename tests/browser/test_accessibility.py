"""axe-core over the main pages, light and dark. The package carries the script, so nothing is fetched."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import binning_steps, steps
from tests.browser.steps import follow, open_tab, press


@pytest.fixture
def check():
    """Checks a page as it stands; the faults of all the pages fail the test together."""
    axe, faults = Axe(), []

    def check(page):
        page.wait_for_load_state()
        expect(page.locator(".htmx-request, .htmx-settling, [aria-busy=true], #waiting")).to_have_count(0)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            # To preload, axe would look for an imported style sheet beside the page.
            options = {"resultTypes": ["violations"], "preload": False}
            # Only the colours differ in the dark.
            if scheme == "dark":
                options["runOnly"] = ["color-contrast", "link-in-text-block"]
            faults.extend(
                f"{page.url} ({scheme}) {found['id']}: {node['html'][:150]} {node['failureSummary']}"
                for found in axe.run(page, options=options).response["violations"]
                if found["impact"] in ("serious", "critical")
                for node in found["nodes"][:3]
            )

    yield check
    assert not faults, "\n".join(faults)


def check_tabs(page, check):
    for title in page.locator("nav.tabs a").all_inner_texts():
        open_tab(page, title)
        check(page)
        for further in page.locator("nav.tab-pages a").all_inner_texts()[1:]:
            open_tab(page, further)
            check(page)


def test_the_pages_of_a_team_and_an_account(page, open_page, check):
    steps.pick_sample(page, "Play ball")
    steps.fit(page)
    page.goto("/")
    check_tabs(page, check)
    for title in ("New team", "Account", "API tokens"):
        page.locator(".account summary").click()
        page.locator(".account").get_by_role("link", name=title).click()
        check(page)
    check(open_page(storage_state=None))
    # Visiting it would log an error, which fails any browser test.
    page.set_content(page.request.get("/nowhere/").text())
    expect(page.get_by_role("heading", name="Nothing here")).to_be_visible()
    check(page)


def test_the_pages_of_a_table(page, check):
    steps.pick_sample(page, "German credit")
    table = page.url
    check_tabs(page, check)
    for title in ("duration", "Grow a tree: settings", "Bin columns: settings", "Build a policy: settings"):
        page.goto(table)
        follow(page, title)
        steps.fill_in(page)
        check(page)


def test_the_pages_of_a_tree(page, check):
    steps.pick_sample(page, "German credit")
    steps.fit(page)
    for panel, link in (("Node", "See the rows"), ("Edit", "Prune the whole tree")):
        for step, name in ((press, panel), (follow, link)):
            step(page, name)
            check(page)
    for panel in ("Split details", "Try a case"):
        press(page, panel)
        check(page)
    check_tabs(page, check)
    open_tab(page, "Share")
    follow(page, "Make a link…")
    check(page)
    press(page, "Make the link")
    page.goto(page.get_by_label("Link", exact=True).input_value())
    check(page)


def test_the_pages_of_a_binning(page, check):
    steps.pick_sample(page, "German credit")
    binning_steps.bin_columns(page)
    check(page)
    for column in ("duration", "purpose"):
        binning_steps.open_column(page, column)
        check(page)
        open_tab(page, "Bins")
    follow(page, "Apply to a table")
    check(page)


def test_the_pages_of_a_scorecard(page, check):
    steps.pick_sample(page, "German credit")
    table = page.url
    steps.open_settings(page, "Build a scorecard")
    steps.fill_in(page)
    check(page)
    page.goto(table)
    binning_steps.bin_columns(page)
    open_tab(page, "Scorecard")
    check(page)
    press(page, "Build the scorecard")
    page.wait_for_url("**/card/")
    check(page)
    follow(page, "duration")
    check(page)
    open_tab(page, "Quality")
    check(page)
    open_tab(page, "Try a case")
    press(page, "Add up the points")
    expect(page.locator("#total")).to_be_visible()
    check(page)


def test_the_pages_of_a_rule_set(page, check):
    steps.pick_sample(page, "German credit")
    steps.open_tab(page, "Find rules")
    press(page, "Mine rules")
    expect(page.get_by_role("button", name="Build the rule set")).to_be_visible()
    check(page)
    press(page, "Build the rule set")
    page.wait_for_url("**/models/*/rules/")
    check(page)
    follow(page, "Write a rule")
    press(page, "Add a condition")
    check(page)
