"""A model too large for the web process is exported, imported and explored all the same."""

from playwright.sync_api import expect

from tests.browser.steps import choose_target, fill_in, follow, open_settings, press, upload
from tests.remote import noise


def test_a_large_tree_is_previewed_downloaded_and_imported(page, tmp_path):
    (table := tmp_path / "noise.csv").write_bytes(noise(8_000))
    upload(page, table)
    open_settings(page, "Grow a tree")
    choose_target(page, "y")
    page.check("[name=algorithm][value=cart]")
    fill_in(page, prune="none", min_samples_leaf=1)
    press(page, "Fit the tree")
    page.wait_for_url("**/tree/**")
    model = page.url.split("tree/")[0]
    page.goto(f"{model}export/")
    expect(page.locator("#preview pre")).to_contain_text("SELECT")
    page.select_option("[name=dialect]", "postgresql")
    expect(page.locator("#preview pre")).to_contain_text("PostgreSQL")
    page.goto(f"{model}export/json/")
    expect(page.get_by_text(".json is ready.")).to_be_visible()
    with page.expect_download() as download:
        follow(page, "Download")
    download.value.save_as(saved := tmp_path / "again.json")
    page.goto("/")
    page.set_input_files("[name=model_file]", saved)
    page.locator("[name=model_file]").evaluate("field => field.form.requestSubmit()")
    page.wait_for_url("**/tree/**")
    expect(page.get_by_role("heading", name="again")).to_be_visible()
