"""The catalogues, the switch, and what must and must not follow the reader's language."""

import re
from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages import Catalog, Message
from django.test import Client
from django.urls import reverse
from django.utils import translation
from python_calamine import CalamineWorkbook

from tests.web.test_routes import TABLE, make_library, world  # noqa: F401
from tools import messages
from trees import samples, storage
from trees.core.base.child import in_child
from trees.core.base.errors import RulewoodError
from trees.core.export import export, load_model
from trees.core.models.bins.model import shown_labels
from trees.core.tree.params import TreeParams

# Names and abbreviations that Chinese keeps, and the names that the tests give to things.
KEPT = """Rulewood English CART ID MDL IV WoE KS PSI AUC VIF ROC API CSV SQL SELECT JSON PMML PNG SVG
PDF DOT KB MB GB PDO Wald CHAID Bonferroni
SPSS SAS Stata ARFF CASE IN
LightGBM XGBoost UBJSON pickle binary txt
Python Excel Markdown Parquet Graphviz SQLite Weka Brier Fayyad Irani Delete Shift ln gzip ods
UTC PostgreSQL MySQL MariaDB Server DuckDB pandas Spark Hive BigQuery Snowflake
Oracle Trino ClickHouse MaxCompute LightGBM XGBoost UBJSON txt binary pickle
Quinlan Mitchell Hofmann Forina et al UCI CC BY utf gbk cp comma semicolon tab pipe space
log data balanced bad train test published csv ball owner editor viewer Picked Shared The"""


@pytest.fixture(autouse=True)
def _back_to_english():
    """A request leaves its language active in the thread."""
    yield
    translation.deactivate()


@pytest.fixture
def chinese():
    translation.activate("zh-hans")


class Words(HTMLParser):
    """The Latin words that a person sees or hears on a page, outside code."""

    def __init__(self, html):
        super().__init__()
        self.found, self.in_code = set(), 0
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.in_code += tag in ("script", "pre", "code")
        for name, value in attributes:
            if name in ("title", "aria-label", "placeholder", "alt", "data-confirm"):
                self.handle_data(value)

    def handle_endtag(self, tag):
        self.in_code -= tag in ("script", "pre", "code")

    def handle_data(self, text):
        if not self.in_code:
            self.found |= latin(re.sub(r"https?://\S+", "", text))


def latin(text):
    return {*re.findall("[A-Za-z]{2,}", text)}


@pytest.mark.parametrize("path", messages.CATALOGUES, ids=lambda path: path.name)
def test_every_marked_string_is_translated_and_compiled(path):
    assert messages.faults(path) == [], "See “Languages” in docs/architecture.md."


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("{rows:,} 行", ""),
        ("", "not translated"),
        ("{row} 行", "placeholders differ"),
        ("行", "placeholders differ"),
    ],
)
def test_a_faulty_translation_is_noticed(words, fault):
    catalogue = Catalog("zh_Hans")
    catalogue.add("{rows:,} rows", words)
    assert messages.fault(Message("{rows:,} rows"), catalogue) == fault


def test_a_stale_compiled_catalogue_is_noticed(tmp_path):
    source, copy = messages.CATALOGUES[-1], tmp_path / "djangojs.po"
    copy.write_text(source.read_text("utf-8").replace("已复制", "复制好了"), "utf-8")
    copy.with_suffix(".mo").write_bytes(source.with_suffix(".mo").read_bytes())
    assert "stale: djangojs.mo" in messages.faults(copy)


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "登录"),
        ("zh", "登录"),
        ("zh-Hans", "登录"),
        ("zh-Hans-CN", "登录"),
        ("fr", "Sign in"),
    ],
)
def test_pages_follow_the_browser(asked, title):
    assert f"<title>{title}" in Client().get(reverse("login"), headers={"Accept-Language": asked}).text


def test_the_switch_overrules_the_browser_before_signing_in():
    client, login = Client(headers={"Accept-Language": "en"}), reverse("login")
    assert 'name="language" value="zh-hans"' in client.get(login).text
    page = client.post(
        reverse("set_language"), {"language": "zh-hans"}, headers={"Referer": login}, follow=True
    )
    assert "<title>登录" in page.text
    assert 'name="language" value="en"' in page.text
    assert "\\u5df2\\u590d\\u5236" in client.get(reverse("words")).text  # 已复制, for the scripts


@pytest.mark.parametrize("author", ["zh-hans", "en"])
def test_no_page_has_english_left(author, settings, request):
    translation.activate(author)
    world = request.getfixturevalue("world")  # noqa: F811
    world.people["owner"].cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    data = (Path(samples.__file__).parent / "play_ball.csv").read_text()
    allowed, left, seen = latin(f"{KEPT} {data} play"), {}, 0
    if author == "en":  # a rule's outcome is part of its model, and of what the exports answer
        allowed |= {"accept", "decline"}
    for route in TABLE.values():
        if "GET" in route.needs and not route.name.startswith("api:"):
            page = world.ask("owner", "GET", route)[0]
            if page.status_code == 200 and page["Content-Type"].startswith("text/html"):
                seen += 1
                left[route.name] = Words(page.text).found - allowed
    assert not any(left.values()), "\n".join(f"{name}: {words}" for name, words in left.items() if words)
    assert seen > 40


@pytest.fixture
def models(add_table, fit_tree, bin_table, owner):
    """A tree and bins with blanks, made by a reader of Chinese."""
    owner.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    rows = "".join(
        f"{'' if i % 9 == 0 else i},{'甲乙丙'[i % 3]},{'是否'[i < 40 or i % 3 == 1]}\n" for i in range(120)
    )
    table = add_table(f"年龄,地区,违约\n{rows}")
    made = fit_tree(table, {"target": "违约"}, prune="none"), bin_table(table, "违约")
    return [storage.content_of(model.current) for model in made]


def test_reports_are_in_the_readers_language(chinese, models):
    for model in models:
        book = CalamineWorkbook.from_filelike(BytesIO(export(model, "xlsx")))
        cells = [
            (name, book.get_sheet_by_name(name, load_merged_cells=False).to_python())
            for name in book.sheet_names
        ]
        for text in (repr(cells), *(export(model, format) for format in ("text", "markdown", "csv"))):
            assert latin(re.sub(r"\de-\d", "", text)) <= latin(KEPT)
            assert "缺失" in text
    assert export(models[0], "text").startswith("1. 如果 ")
    assert "基尼指数" in export(models[0], "dot")


@pytest.mark.parametrize("format", ["sql", "python", "pmml", "json"])
def test_what_programs_read_is_the_same_in_every_language(chinese, models, format):
    for model in models:
        written = export(model, format)
        with translation.override("en"):
            assert export(load_model(export(model, "json")), format) == written


def test_bin_labels_are_stored_in_english_and_shown_in_chinese(chinese, models):
    binning = models[1].binnings[0]
    assert (binning.labels[-1], shown_labels(binning)[-1]) == ("missing", "缺失")


def test_a_bad_setting_is_explained_in_chinese(chinese):
    with pytest.raises(RulewoodError, match="max_depth 不能为 0。输入值应大于或等于 1。"):
        TreeParams.of(max_depth=0)


def test_a_child_process_refuses_in_the_askers_language(chinese):
    order = 'png\ndigraph { a [label="\U00018b00"] }'.encode()  # a script that hardly any font has
    with pytest.raises(RulewoodError, match="没有能显示"):
        in_child("trees.core.export.pictures.render:draw", order, seconds=60, doing="")
