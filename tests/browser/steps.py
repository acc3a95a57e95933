"""What a user does, for the browser tests to share."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.server import PASSWORD


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def pick_sample(page, title):
    page.goto("/")
    page.get_by_role("button", name=title).click()
    expect(page.locator(".goals")).to_be_visible()


def upload(page, path):
    """Ends on the table's page, or on how the file was read if that is in doubt."""
    page.goto("/")
    page.set_input_files("input[name=file]", path)
    page.get_by_role("button", name="Upload").click()
    page.wait_for_url(re.compile(r"/tables/[^/]+/(file/)?$"))


def predict(page, target=None):
    """From any page of a table to its goals. Without a target, the one that is offered is taken."""
    open_tab(page, "Overview")
    page.wait_for_load_state()
    if page.locator(".question").count():
        if target:
            page.select_option("#target", target)
        press(page, "Continue")
    elif target and page.input_value("#target") != target:
        with page.expect_navigation():
            page.select_option("#target", target)
    expect(page.locator(".predicting")).to_be_visible()


def open_settings(page, goal):
    """From any page of a table to the form of a goal, such as "Grow a tree"."""
    predict(page)
    follow(page, f"{goal}: settings")


def choose_target(page, target):
    if page.input_value("#id_target") != target:
        with page.expect_response("**/target/**"):
            page.select_option("#id_target", target)
        expect(page.locator(".htmx-request, .htmx-settling, .htmx-added")).to_have_count(0)


def fill_in(page, **fields):
    """Set a form's fields by name, unfolding its sections."""
    page.locator("form details").evaluate_all("sections => sections.forEach(section => section.open = true)")
    for name, value in fields.items():
        field = page.locator(f"#id_{name}")
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(str(value))


def start_fit(page, target=None, algorithm="cart", **fields):
    open_settings(page, "Grow a tree")
    if target:
        choose_target(page, target)
    page.check(f"[name=algorithm][value={algorithm}]")
    fill_in(page, **fields)
    page.get_by_role("button", name="Fit the tree").click()


def fit(page, target=None, algorithm="cart", **fields):
    """From a table's page to its fitted tree."""
    start_fit(page, target, algorithm, **fields)
    page.wait_for_url("**/tree/**")


def open_tab(page, title):
    """A tab, or a page under any tab, whose tooltip lists its pages."""
    tabs = page.locator("nav.tabs")
    named = tabs.get_by_role("link", name=title, exact=True)
    holder = tabs.get_by_title(re.compile(f"(^| · ){re.escape(title)}( · |$)"))
    tab = named.or_(holder).first
    is_first = title in (tab.inner_text(), tab.get_attribute("title").split(" · ")[0])
    tab.click()
    if not is_first:
        page.locator("nav.tab-pages").get_by_role("link", name=title, exact=True).click()


def downloaded(page, control):
    """The bytes that clicking a control downloads."""
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_bytes()


def invite_viewer(page, open_page, username):
    """From a team's Members tab to a new viewer's own window."""
    page.get_by_label("Role", exact=True).select_option(label="Viewer")
    press(page, "Make an invitation link")
    guest = open_page(storage_state=None)
    guest.goto(page.get_by_label("Invitation link").input_value())
    for name, value in {"username": username, "password1": PASSWORD, "password2": PASSWORD}.items():
        guest.fill(f"[name={name}]", value)
    press(guest, "Create account and join")
    return guest
