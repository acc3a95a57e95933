"""Double clicks, reloads, Back, an ended sign-in, and what asks before it destroys."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import fit, follow, invite_viewer, open_tab, pick_sample, press
from tests.server import PASSWORD


def sign_in(page, within=None, password=PASSWORD):
    form = within or page.get_by_role("dialog")
    if form.get_by_label("Username").is_editable():
        form.get_by_label("Username").fill("ada")
    form.get_by_label("Password").fill(password)
    form.get_by_role("button", name="Sign in").click()


@pytest.fixture
def page(open_page):
    """With a sign-in and a team of its own."""
    page = open_page(storage_state=None)
    sign_in(page, page.locator("main"))
    page.wait_for_url("**/teams/**")
    page.goto("/teams/new/")
    page.get_by_label("Team name").fill("Repeats")
    press(page, "Create the team")
    expect(page.get_by_role("heading", name="Repeats")).to_be_visible()
    return page


def end_sign_in(page):
    page.wait_for_load_state("networkidle")
    page.context.clear_cookies(name="rulewood_session")


def send_twice(page, name):
    """Both at once, with answers that the browser never sees; then once more, as a person does."""
    page.get_by_role("button", name=name, exact=True).evaluate(
        """async (button) => {
            const options = { method: "POST", body: new FormData(button.form, button), redirect: "manual" };
            await Promise.all([1, 2].map(() => fetch(button.formAction, options)));
        }"""
    )
    page.get_by_role("button", name=name, exact=True).dblclick()


def test_a_rule_set_is_built_once_and_a_model_copied_once(page):
    pick_sample(page, "German credit")
    fit(page, max_depth=3)
    open_tab(page, "Rules")
    page.locator("details:has([name=share]) > summary").click()
    page.get_by_label("Maximum share of rows").fill("30")
    send_twice(page, "Build the rule set")
    page.wait_for_url("**/rules/")
    open_tab(page, "Share")
    press(page, "Copy…")
    send_twice(page, "Copy the model")
    page.wait_for_url("**/rules/")
    open_tab(page, "About")
    page.goto("/")
    open_tab(page, "Activity")
    expect(page.get_by_text("Copied revision 1")).to_have_count(1)
    open_tab(page, "Library")
    expect(page.get_by_role("link", name="Rules for class")).to_have_count(1)


def test_back_and_the_same_button_give_the_same_result(page):
    page.get_by_role("button", name="Play ball").click()
    page.wait_for_url("**/tables/**")
    first = page.url
    page.go_back()
    page.get_by_role("button", name="Play ball").click()
    page.wait_for_url("**/tables/**")
    assert page.url == first


def test_undo_after_back_is_on_the_latest_revision(page):
    pick_sample(page, "Play ball")
    fit(page, algorithm="id3")
    press(page, "Edit")
    page.get_by_role("button", name="Prune here").dblclick()
    expect(page.locator("main")).to_have_attribute("data-revision", "2")
    page.get_by_role("button", name="Undo").dblclick()
    expect(page.locator("main")).to_have_attribute("data-revision", "3")
    open_tab(page, "History")
    page.go_back()
    page.go_back()
    expect(page.locator("main")).to_have_attribute("data-revision", "3")


def test_an_invitation_outlasts_a_reload_and_another_language_and_is_used_once(page, open_page):
    open_tab(page, "Members")
    send_twice(page, "Make an invitation link")
    link = page.get_by_label("Invitation link").input_value()
    page.reload()
    page.locator(".language button").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.locator(".secret input")).to_have_value(link)
    expect(page.locator("[action$='/withdraw/']")).to_have_count(1)

    guest = open_page(storage_state=None)
    guest.goto(link)
    for name, value in {"username": "twice", "password1": PASSWORD, "password2": PASSWORD}.items():
        guest.fill(f"[name={name}]", value)
    send_twice(guest, "Create account and join")
    expect(guest.get_by_role("heading", name="Repeats")).to_be_visible()
    guest.go_back()
    expect(guest.get_by_role("heading", name="Repeats")).to_be_visible()


def test_a_token_outlasts_a_reload_and_asks_before_it_is_revoked(page):
    page.goto("/account/tokens/")
    page.get_by_label("Name").fill("Reloaded")
    press(page, "Make a token")
    token = page.get_by_label("New token").input_value()
    page.reload()
    expect(page.get_by_label("New token")).to_have_value(token)
    row = page.get_by_role("row", name="Reloaded")
    page.once("dialog", lambda question: question.dismiss())
    row.get_by_role("button", name="Revoke").click()
    page.reload()
    page.once("dialog", lambda question: question.accept())
    row.get_by_role("button", name="Revoke").click()
    expect(row).to_have_count(0)


def test_a_comment_waits_for_the_sign_in(page):
    pick_sample(page, "Play ball")
    fit(page, algorithm="id3")
    open_tab(page, "About")
    page.get_by_label("Comment").fill("A long thought")
    end_sign_in(page)
    press(page, "Add the comment")
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    expect(page.get_by_label("Comment")).to_have_value("A long thought")
    press(page, "Add the comment")
    sign_in(page, password="wrong")
    expect(page.get_by_role("dialog")).to_contain_text("correct username and password")
    sign_in(page)
    expect(page.locator(".comments article p")).to_have_text(["A long thought"])
    page.get_by_label("Description").fill("And the other forms still work")
    press(page, "Save")
    expect(page.locator("#messages")).to_contain_text("Saved")


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_form_waits_for_the_sign_in(page, elsewhere):
    pick_sample(page, "Play ball")
    open_tab(page, "About")
    page.get_by_label("Description").fill('第一行\n<b>"two"</b>')
    end_sign_in(page)
    if elsewhere:
        tab = page.context.new_page()
        tab.goto("/")
        sign_in(tab, tab.locator("main"))
        tab.wait_for_url("**/teams/**")
    press(page, "Save")
    press(page, "Send it") if elsewhere else sign_in(page)
    expect(page.locator("#messages")).to_contain_text("Saved")
    expect(page.get_by_label("Description")).to_have_value('第一行\n<b>"two"</b>')


def test_an_upload_and_a_trees_edit_wait_for_the_sign_in(page):
    page.set_input_files(
        "[name=file]", {"name": "t.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,a\n2,b\n"}
    )
    end_sign_in(page)
    press(page, "Upload")
    sign_in(page)
    fit(page)
    press(page, "Edit")
    expect(page.get_by_role("button", name="Prune here")).to_be_visible()
    end_sign_in(page)
    press(page, "Prune here")
    sign_in(page)
    expect(page.locator("main")).to_have_attribute("data-revision", "2")


def test_lowering_an_editor_says_that_their_links_will_die(page, open_page):
    def give(role):
        page.get_by_label("Role of sharer").select_option(label=role)
        page.get_by_role("row", name="sharer").get_by_role("button", name="Change").click()

    open_tab(page, "Members")
    guest = invite_viewer(page, open_page, "sharer")
    guest.wait_for_url("**/teams/**")
    page.reload()
    give("Editor")
    expect(page.locator("#messages")).to_contain_text("The role is changed")
    pick_sample(guest, "Play ball")
    fit(guest)
    open_tab(guest, "Share")
    follow(guest, "Make a link…")
    press(guest, "Make the link")
    link, asked = guest.get_by_label("Link", exact=True).input_value(), []
    page.reload()
    page.once("dialog", lambda question: (asked.append(question.message), question.dismiss()))
    give("Viewer")
    assert "Share links: 1." in asked[0]
    assert page.request.get(link).status == 200
