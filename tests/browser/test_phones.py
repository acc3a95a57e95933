"""At 390 px no page scrolls sideways, and no word is broken across lines."""

from tests.browser import steps
from tests.browser.steps import press

FAULTS = r"""() => {
  const faults = [...document.querySelectorAll("html, .tabs")]
    .filter((one) => one.scrollWidth > one.clientWidth)
    .map((one) => `${one.tagName} is ${one.scrollWidth} px wide`);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement.closest("pre, textarea, svg, script, select")) continue;
    for (const { 0: word, index } of text.data.matchAll(/\w{3,}/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const lines = new Set([...range.getClientRects()].map((box) => box.top));
      if (lines.size > 1) faults.push(`“${word}” is broken`);
    }
  }
  return faults;
}"""


def links(page, selector):
    return page.locator(selector).evaluate_all("links => links.map(link => link.href)")


def faults_under_tabs(page):
    for tab in links(page, "nav.tabs a"):
        page.goto(tab)
        for url in links(page, "nav.tab-pages a") or [tab]:
            if page.url != url:
                page.goto(url)
            yield from (f"{url}: {fault}" for fault in page.evaluate(FAULTS))


def test_every_tab_of_a_team_a_table_and_each_kind_of_model(open_page):
    page = open_page(viewport={"width": 390, "height": 800})
    steps.pick_sample(page, "German credit")
    table, faults = page.url, []
    for goal in ("Grow a tree", "Bin columns", "Build a policy", "Build a scorecard"):
        page.goto(table)
        press(page, goal)
        page.wait_for_url("**/models/**")
        faults += faults_under_tabs(page)
    for url in (table, "/"):
        page.goto(url)
        faults += faults_under_tabs(page)
    assert not faults, "\n".join(faults)
