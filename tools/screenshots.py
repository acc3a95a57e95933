"""Take the manual's pictures again, in English and Chinese: python -m tools.screenshots"""

import gettext
import shutil
import tempfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.datasets import ROOT
from tests.remote import Person
from tests.server import Server

LANGUAGES = [("en", "en", ROOT / "docs/images"), ("zh-CN", "zh_Hans", ROOT / "docs/zh/images")]
WIDTH = 1200


def tour(page: Page, words: gettext.NullTranslations) -> Iterator[tuple[str, int]]:
    """The tutorial's steps. It stops at each picture, and gives its name and height."""

    def press(name: str, **values: str) -> None:
        page.get_by_role("button", name=words.gettext(name) % values).first.click()

    def reach(goal: str) -> str:
        page.goto(table)
        press(goal)
        page.wait_for_url("**/models/**")
        return "/".join(page.url.split("/")[:5])

    page.goto("/")
    press("Loans (made up)")
    page.wait_for_url("**/tables/**")
    table = page.url
    yield "goals", 430
    reach("Grow a tree")
    yield "tree", 760
    policy = reach("Build a policy")
    yield "policy", 986
    reach("Build a scorecard")
    page.goto(f"{policy}/side-by-side/")
    yield "side-by-side", 980
    page.goto(f"{policy}/monitor/")
    press("Monitor by %(column)s", column="applied_on")
    page.get_by_role("link", name=words.gettext("Quarters")).click()
    page.wait_for_url("**period=quarter")
    yield "monitor", 718


def save(page: Page, path: Path, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.reload(wait_until="networkidle")
    page.mouse.move(0, 0)
    # A palette makes the file a third of the size.
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def take(page: Page, catalogue: str, folder: Path) -> None:
    words = gettext.translation("django", ROOT / "trees/locale", [catalogue], fallback=True)
    folder.mkdir(parents=True, exist_ok=True)
    page.set_default_timeout(240_000)  # the engine may have to be compiled
    for name, height in tour(page, words):
        save(page, folder / f"{name}.png", height)


def main() -> None:
    for locale, catalogue, folder in LANGUAGES:
        with (
            tempfile.TemporaryDirectory() as home,
            Server(Path(home), workers=1) as server,
            sync_playwright() as web,
        ):
            cookies = Person(server.url).sign_up(server.setup_url, "analyst").session.cookies
            browser = web.chromium.launch(executable_path=shutil.which("chromium"))
            window = browser.new_context(base_url=server.url, locale=locale, reduced_motion="reduce")
            window.add_cookies([{"name": one.name, "value": one.value, "url": server.url} for one in cookies])
            take(window.new_page(), catalogue, folder)


if __name__ == "__main__":
    main()
