from playwright.sync_api import expect

from tests.browser.steps import open_tab


def test_a_chinese_browser_gets_a_chinese_tree_and_can_switch(open_page):
    page = open_page(locale="zh-CN")
    page.get_by_role("button", name="天气（中文）").click()
    page.get_by_role("button", name="用 ID3").click()
    page.wait_for_url("**/tree/**")
    expect(page.locator("main")).to_contain_text("颜色越深，纯度越高")  # written by a script
    open_tab(page, "规则")
    expect(page.locator("main")).to_contain_text("提升度")

    page.get_by_role("button", name="English").click()
    expect(page.locator("main")).to_contain_text("Rules for 活动")
