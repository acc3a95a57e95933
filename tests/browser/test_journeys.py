"""Whole jobs, as a new user does them."""

import sqlite3
from contextlib import closing
from io import BytesIO

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import binning_steps, steps
from tests.browser.steps import downloaded, fill_in, follow, open_tab, press


@pytest.mark.parametrize("sample", ["German credit", "Play ball", "Chinese weather", "Wine", "Age and sex"])
def test_a_sample_leads_to_a_tree_and_its_rules_in_three_clicks(page, sample):
    page.get_by_role("button", name=sample).click()
    press(page, "Grow a tree")
    expect(page.get_by_role("treeitem", level=2).first).to_be_visible()
    open_tab(page, "Rules")
    expect(page.locator("#rules tbody tr").nth(1)).to_be_visible()


def test_a_risk_analyst_goes_from_a_file_to_a_shared_and_verified_policy(page, open_page, tmp_path):
    loans = datasets.frame("hmeq")
    steps.upload(page, datasets.path_of("hmeq.csv"))
    steps.predict(page)
    follow(page, "IV")
    expect(page.locator(".screening tbody tr").first).to_contain_text("DEBTINC")

    binning_steps.bin_columns(page, "DEBTINC", monotonic="auto")
    expect(page.locator("#bin-chart svg")).to_be_visible()
    bins = binning_steps.bin_table(page)
    rates = [float(row["Rate"].rstrip("%")) for label, row in bins.items() if label != "missing"]
    assert len(rates) > 1
    assert rates == sorted(rates)

    follow(page, "hmeq")
    steps.fit(page)
    press(page, "Edit")
    expect(page.get_by_label("Column", exact=True)).to_have_value("DEBTINC")
    page.get_by_label("Cuts").fill("45")
    expect(page.locator(".preview")).to_contain_text("≤ 45")
    press(page, "Apply the split")
    expect(page.get_by_role("treeitem", level=2).first).to_contain_text("≤ 45")

    follow(page, "hmeq")
    steps.open_tab(page, "Find rules")
    press(page, "Mine rules")
    page.get_by_label("Maximum share of rows").fill("10")
    press(page, "Build the rule set")
    page.wait_for_url("**/models/*/rules/")
    policy = page.url

    open_tab(page, "Share")
    follow(page, "See or invite members")
    viewer = steps.invite_viewer(page, open_page, "auditor")
    viewer.goto(policy)
    expect(viewer.locator(".policy")).to_contain_text("decline")
    expect(viewer.get_by_role("link", name="Write a rule")).to_have_count(0)

    page.goto(policy)
    open_tab(page, "Export")
    press(page, "Verify")
    expect(page.locator("#verify")).to_contain_text("Verified")
    sql = downloaded(page, page.get_by_role("link", name="Download", exact=True)).decode()
    with closing(sqlite3.connect(":memory:")) as database:
        loans.to_sql("data", database, index=False)
        decided = pd.read_sql(sql, database)
    declined = decided[decided.prediction == "decline"]
    assert len(declined) <= 0.1 * len(loans)
    # Declining a tenth at random would catch a tenth of the defaults, and a perfect policy half.
    assert declined.BAD.sum() > loans.BAD.sum() / 3

    loans.drop(columns="BAD").tail(500).to_csv(tmp_path / "applicants.csv", index=False)
    open_tab(page, "Score a file")
    page.get_by_label("A new file").set_input_files(tmp_path / "applicants.csv")
    press(page, "Score")
    scores = pd.read_csv(BytesIO(downloaded(page, page.get_by_role("link", name="Download the scores"))))
    assert scores.prediction.tolist() == decided.prediction.tail(500).tolist()


@pytest.fixture
def teacher(open_page):
    return open_page(locale="zh-CN")


def train(page, link, algorithm="id3", **fields):
    follow(page, link)
    page.check(f"[name=algorithm][value={algorithm}]")
    fill_in(page, **fields)
    press(page, "开始训练")
    page.wait_for_url("**/tree/**")


def test_a_teacher_shows_why_the_weather_is_chosen_and_takes_a_picture(teacher):
    page = teacher
    page.get_by_role("button", name="天气（中文）").click()
    for link, algorithm, measure, figure in (
        ("生成决策树：设置", "id3", "信息增益", "0.24675"),
        ("重新训练", "c45", "信息增益率", "0.15643"),
    ):
        train(page, link, algorithm)
        press(page, "划分详情")
        expect(page.locator(".rivals .decides")).to_have_text(measure)
        for said in ("天气", "最优", figure):
            expect(page.locator(".rivals tbody tr").first).to_contain_text(said)
    page.get_by_text("下载图片").click()
    assert "天气" in downloaded(page, page.get_by_role("link", name="SVG")).decode()


def test_a_teacher_prunes_the_watermelon_tree_as_in_the_book(teacher):
    page = teacher
    for part in ("validation", "train"):
        page.goto("/")
        page.set_input_files("input[name=file]", datasets.path_of(f"watermelon_2_{part}.csv"))
        press(page, "上传")
        press(page, "继续")
    train(page, "生成决策树：设置", second="watermelon_2_validation")

    # 色泽 and 脐部 tie at the root, and the book takes 脐部.
    press(page, "划分详情")
    page.get_by_role("link", name="并列时").click()
    page.get_by_role("row", name="脐部").locator("[data-move=top]").click()
    page.locator("main button.primary").click()

    for link, settings, right in (
        ("生成决策树：设置", {"second": "watermelon_2_validation"}, 3),
        ("重新训练", {"validate_splits": True}, 5),
        ("重新训练", {"validate_splits": False, "prune": "reduced_error"}, 5),
    ):
        train(page, link, **settings)
        open_tab(page, "模型评估")
        accuracy = page.get_by_role("row", name="准确率").first
        expect(accuracy.get_by_role("cell").last).to_have_text(f"{right / 7:.2%}")
    open_tab(page, "差异")
    expect(page.get_by_role("heading", level=1)).to_contain_text("后剪枝")
    expect(page.get_by_role("row", name="叶节点数").get_by_role("cell")).to_have_text(["7", "3"])


def test_a_teacher_finds_the_age_cut(teacher):
    page = teacher
    page.get_by_role("button", name="年龄与性别").click()
    follow(page, "分箱：设置")
    fill_in(page, max_bins=2)
    page.locator("main button.primary").click()
    expect(page.locator("#cuts")).to_have_value("36.5")
    page.get_by_text("以表格查看候选点").click()
    expect(page.get_by_role("row", name="36.5 3 0.281 0.319")).to_be_visible()
