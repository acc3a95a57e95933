"""The tutorial, step by step. Each figure that a step quotes must be on the pages that it visits."""

import re

from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import downloaded, follow, open_tab, press
from tests.datasets import ROOT

FIGURE = re.compile(r"\d+(?:[.,]\d+)+%?")


def quoted(step):
    """In the tutorial, and in any translation of it."""
    sections = (path.read_text("utf-8").split("\n## ")[step] for path in ROOT.glob("docs/**/tutorial.md"))
    return {figure for section in sections for figure in FIGURE.findall(section)}


def shown(page, awaited):
    expect(page.locator("main")).to_contain_text(awaited)
    return set(FIGURE.findall(page.locator("main").inner_text()))


def reach(page, goal):
    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="Loans (made up)").click()
    press(page, goal)


def test_the_tutorial(page):
    steps.pick_sample(page, "Loans (made up)")
    assert quoted(1) <= shown(page, "at a rate of")

    press(page, "Grow a tree")
    assert quoted(2) <= shown(page, "Highest leaves")

    reach(page, "Build a policy")
    policy, name = shown(page, "4 rules"), page.locator("h1").inner_text().strip()
    assert set(FIGURE.findall(re.search(r"!\[.*?\]", (ROOT / "README.md").read_text("utf-8"))[0])) <= policy
    open_tab(page, "Quality")
    assert quoted(3) <= policy | shown(page, "No rule’s rate differs clearly from training")

    reach(page, "Build a scorecard")
    page.get_by_role("link", name="Compare with the policy in force").click()
    assert quoted(4) <= shown(page, "“Scorecard for bad” earns the most")

    page.locator("#lineup").get_by_role("link", name=name).click()
    open_tab(page, "Swap sets")
    assert quoted(5) <= shown(page, "swaps in 452 rows and swaps out 318 rows")

    open_tab(page, "Export")
    press(page, "Verify")
    expect(page.locator("#verify .tag")).to_have_text("Verified")
    assert b"'decline'" in downloaded(page, page.get_by_role("link", name="Download", exact=True))
    open_tab(page, "Report")
    press(page, "Report as a page")
    assert b"798,420" in downloaded(page, page.get_by_role("link", name="Download"))
    page.go_back()
    open_tab(page, "Share")
    press(page, "Publish revision 1")

    open_tab(page, "Monitor")
    press(page, "Monitor by applied_on")
    follow(page, "Quarters")
    assert quoted(7) <= shown(page, "“inquiries” shifted in 2025-Q4")
