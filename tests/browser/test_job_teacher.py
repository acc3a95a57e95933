"""A teacher, wholly in Chinese: the textbooks' tables and figures, and a picture for a slide."""

import re
import struct

import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import steps
from tests.browser.steps import downloaded, fill_in, follow, open_tab, press

_OURS = re.compile(r"ID3|C4\.5|CART|AUC|MDL|log|watermelon\w*")
_FIGURES = ("conditional_entropy", "gain", "split_info", "gain_ratio")


@pytest.fixture
def page(open_page):
    return open_page(locale="zh-CN")


def upload(page, name):
    path = datasets.path_of(f"{name}.csv")
    page.goto("/")
    page.set_input_files("input[name=file]", path)
    press(page, "上传")
    press(page, "继续")


def grow(page, button):
    """One click, from the table's page to the details of the root's split."""
    press(page, button)
    page.wait_for_url("**/tree/**")
    press(page, "划分详情")
    expect(page.locator(".rivals")).to_be_visible()
    assert re.findall("[A-Za-z]{3,}", _OURS.sub("", page.locator("main").inner_text())) == []


def train(page, link, **fields):
    follow(page, link)
    page.check("[name=algorithm][value=id3]")
    fill_in(page, **fields)
    press(page, "开始训练")
    page.wait_for_url("**/tree/**")


def rivals(page):
    """Each column's figures, in the page's order."""
    return {
        row.get_by_role("link").inner_text(): dict(
            zip(_FIGURES, map(float, row.locator("td").all_inner_texts()), strict=False)
        )
        for row in page.locator(".rivals tbody tr").all()
    }


def has_the_figures_of(page, table):
    shown, columns = rivals(page), datasets.expected("worked_examples")[table]["columns"]
    assert shown.keys() == columns.keys()
    for name, figures in columns.items():
        assert shown[name] == pytest.approx({key: figures[key] for key in _FIGURES}, abs=6e-6)


def picture(page, format):
    if not page.locator("#pictures").is_visible():
        page.get_by_text("下载图片").click()
    return downloaded(page, page.get_by_role("link", name=format))


def test_the_weather_is_chosen_as_in_the_book_and_goes_on_a_slide(page):
    steps.pick_sample(page, "天气（中文）")
    grow(page, "用 ID3")
    expect(page.locator(".rivals .decides")).to_have_text("信息增益")
    expect(page.locator(".sums")).to_contain_text("0.94029 − 0.69354 = 0.24675")
    assert [*rivals(page)] == ["天气", "湿度", "风速", "温度"]
    expect(page.get_by_role("treeitem")).to_have_count(8)
    for said in ("取消: 5", "进行: 9", "信息熵 0.940"):
        expect(page.get_by_role("treeitem").first).to_contain_text(said)

    words = picture(page, "SVG").decode()
    assert all(said in words for said in ("天气", "湿度", "风速", "14 行", "0.940"))
    width, height = struct.unpack(">II", picture(page, "PNG")[16:24])
    assert (1.4 < width / height < 2, height >= 1080) == (True, True)


def test_c45_judges_the_weather_by_its_gain_ratio(page):
    steps.pick_sample(page, "天气（中文）")
    grow(page, "用 C4.5")
    expect(page.locator(".rivals .decides")).to_have_text("信息增益率")
    has_the_figures_of(page, "weather_zh")


def test_the_watermelon_tree_is_the_books_and_ignores_the_row_number(page):
    upload(page, "watermelon_2")
    grow(page, "用 ID3")
    has_the_figures_of(page, "watermelon_2")
    expect(page.locator(".fit-notes")).to_contain_text("编号")
    # Figure 4.4 of 《机器学习》, all in view but for its branch without rows.
    for level, column in enumerate(("纹理", "根蒂", "色泽", "触感"), 2):
        expect(page.get_by_role("treeitem", level=level).first).to_contain_text(column)
    expect(page.locator(".item.leaf")).to_have_count(8)
    page.get_by_text("视图", exact=True).click()
    page.get_by_label("空分支").check()
    expect(page.locator(".item.empty")).to_contain_text("浅白")


def test_the_watermelons_numbers_are_cut_as_in_the_book(page):
    upload(page, "watermelon_3")
    grow(page, "用 ID3")
    has_the_figures_of(page, "watermelon_3")
    expect(page.locator(".item .edge", has_text="密度").first).to_contain_text("≤ 0.3815")


def test_the_watermelon_tree_is_pruned_as_in_the_book(page):
    for part in ("validation", "train"):
        upload(page, f"watermelon_2_{part}")
    train(page, "生成决策树：设置", second="watermelon_2_validation")

    # 色泽 and 脐部 tie at the root, and the book takes 脐部.
    press(page, "划分详情")
    page.get_by_role("link", name="并列时").click()
    page.get_by_role("row", name="脐部").locator("[data-move=top]").click()
    press(page, "保存列角色")

    for link, settings, right in (
        ("生成决策树：设置", {"second": "watermelon_2_validation"}, 3),
        ("重新训练", {"validate_splits": True}, 5),
        ("重新训练", {"validate_splits": False, "prune": "reduced_error"}, 5),
    ):
        if link == "重新训练":
            open_tab(page, "模型")
        train(page, link, **settings)
        open_tab(page, "模型评估")
        accuracy = page.get_by_role("row", name="准确率").first
        expect(accuracy.get_by_role("cell").last).to_have_text(f"{right / 7:.2%}")
    open_tab(page, "差异")
    expect(page.get_by_role("heading", level=1)).to_contain_text("后剪枝")
    expect(page.get_by_role("row", name="叶节点数").get_by_role("cell")).to_have_text(["7", "3"])


def test_age_is_cut_at_the_midpoint_in_the_tree_its_picture_and_the_bins(page):
    steps.pick_sample(page, "年龄与性别")
    table = page.url
    grow(page, "用 ID3")
    expect(page.get_by_role("treeitem", level=2).locator(".edge b")).to_have_text(["≤ 36.5", "> 36.5"])
    expect(page.locator(".sums")).to_contain_text("0.97095 − 0.68966 = 0.28129")
    expect(page.locator("[data-draw=gains] svg")).to_contain_text("36.5")
    assert "≤ 36.5" in picture(page, "SVG").decode()

    page.goto(table)
    press(page, "分箱")
    expect(page.locator("#cuts")).to_have_value(re.compile(r"^36\.5"))
    page.get_by_text("以表格查看候选点").click()
    expect(page.get_by_role("row", name="36.5 3 0.281 0.319")).to_be_visible()
