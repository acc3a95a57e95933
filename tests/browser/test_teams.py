"""Working as a team, in a team of the test's own so that the other tests' library stays as it is."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import downloaded, fit, invite_viewer, open_tab, pick_sample, press


def from_menu(page, title):
    page.locator(".account summary").click()
    page.locator(".account").get_by_role("link", name=title).click()


@pytest.fixture
def owner(page):
    home = page.url
    from_menu(page, "New team")
    page.get_by_label("Team name").fill("风控组")
    press(page, "Create the team")
    expect(page.get_by_role("heading", name="风控组")).to_be_visible()
    yield page
    page.goto(home)


def test_invite_comment_share_and_delete(owner, open_page):
    pick_sample(owner, "Play ball")
    fit(owner, algorithm="id3")
    tree = owner.url
    owner.goto("/")
    open_tab(owner, "Members")
    guest = invite_viewer(owner, open_page, "guest")
    press(owner, "Copy")
    expect(owner.get_by_role("button", name="Copied")).to_be_visible()

    guest.get_by_role("link", name="ID3 tree").click()
    open_tab(guest, "About")
    guest.get_by_label("Comment").fill("<b>Rain</b> has few rows")
    press(guest, "Add the comment")
    expect(guest.locator(".comments article")).to_contain_text("<b>Rain</b> has few rows")

    owner.goto(tree)
    open_tab(owner, "Share")
    press(owner, "Publish revision 1")
    owner.get_by_role("link", name="Make a link").click()
    expect(owner.get_by_text("5 groups have fewer than 10 rows")).to_be_visible()
    press(owner, "Make the link")
    reader = open_page(storage_state=None)
    reader.goto(link := owner.get_by_label("Link", exact=True).input_value())
    picture = reader.locator(".picture img")
    fitted = picture.bounding_box()["width"]
    press(reader, "Zoom in")
    assert picture.bounding_box()["width"] > fitted > 100
    reader.get_by_text("Download", exact=True).click()
    assert b"Outlook = Sunny" in downloaded(reader, reader.get_by_role("link", name="Text"))

    open_tab(owner, "About")
    owner.get_by_role("link", name="Delete").click()
    press(owner, "Move to the trash")
    open_tab(owner, "Trash")
    assert reader.request.get(link).status == 404
    press(owner, "Restore")
    owner.wait_for_url("**/tree/**")
    assert reader.request.get(link).status == 200


def test_the_api_reference_works_without_another_host(page):
    from_menu(page, "API tokens")
    page.get_by_label("Name").fill("Trying it out")
    press(page, "Make a token")
    token = page.get_by_label("New token").input_value()
    page.get_by_role("link", name="API reference").click()
    press(page, "Authorize")
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("List Teams").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("’s team")
