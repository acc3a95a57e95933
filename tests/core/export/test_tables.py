"""Text, Markdown, CSV and Excel."""

import csv
import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest
from python_calamine import CalamineWorkbook

from tests import datasets
from tests.core.export.models import balanced, cut, each_category, sample_of, staircase, tree_of, weather
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.export import FORMATS, as_file, export, formats_for
from trees.core.models.rules.model import RuleSet

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1+1}", "<r><t>&</t></r>", "http://example.com"]


def formula_tree():
    return tree_of(sample_of({"=x": FORMULAS, "y": FORMULAS}), [each_category(0, len(FORMULAS))])


def formula_bins():
    sample = sample_of(
        {"=x": FORMULAS, "'a/b[1]" * 9: range(7), "columns": range(7), "y": [0, 1, 1, 0, 1, 0, 0]}
    )
    return fit_bins(sample, BinParams(method="quantile", max_bins=7, min_share=0))


def test_one_line_a_rule_with_the_unseen_routes_apart():
    rules, notes = export(weather(), "text").split("\n\n")
    assert len(rules.splitlines()) == 5
    assert rules.splitlines()[3].split("  ") == [
        "4. IF Outlook = Sunny and Humidity = High THEN PlayBall = No",
        "(3 rows, confidence 100%, event rate 100%)",
    ]
    assert "The event is PlayBall = No." in notes
    assert "Outlook missing or new: 2-3" in notes


def test_rows_and_weights_are_both_shown():
    data = {"x": [1, 1, 2, 2, 2, 2], "y": [1, 0, 1, 1, 1, 0], "w": [0.5, 10, 0.5, 0.5, 0.5, 10]}
    text = export(tree_of(sample_of(data, weight="w", event="1"), [cut(0, 1.5)]), "text")
    assert "(2 rows, weight 10.5, confidence 95.24%, event rate 4.76%)" in text
    assert "(4 rows, weight 11.5, confidence 86.96%, event rate 13.04%)" in text


def test_an_empty_leaf_a_mean_and_a_line_break():
    tree = tree_of(sample_of({"a\nb": [1, 2], "y": [0.5, 2.0]}), [cut(0, 5)])
    assert export(tree, "text").splitlines()[:2] == [
        "1. IF a\\nb ≤ 5 THEN y = 1.25  (2 rows)",
        "2. IF a\\nb > 5 THEN y = 1.25  (0 rows)",
    ]


def test_a_rare_event_is_not_shown_as_none_or_all():
    tree = tree_of(sample_of({"x": 1, "y": [1] + [0] * 99_999}), [])
    assert "confidence 99.999%, event rate 0.001%" in export(tree, "text")


def test_markdown_keeps_markup_as_text():
    sample = sample_of({"x_1": ["a|b", "*c*"], "y": ["<b>x</b>", "[a](b)"]})
    text = export(tree_of(sample, [each_category(0, 2)]), "markdown")
    assert "| 1 | x_1 = \\*c\\* | \\[a\\](b) | 1 |" in text
    assert "| 2 | x_1 = a\\|b | \\<b>x\\</b> | 1 |" in text


@pytest.mark.parametrize("model", [formula_tree, formula_bins])
def test_no_csv_cell_is_a_formula(model):
    cells = [cell for row in csv.reader(io.StringIO(export(model(), "csv"))) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@", "-A"))]


def test_only_a_saved_csv_has_a_byte_order_mark():
    text = export(weather(), "csv")
    assert text.startswith("Rule,If,Then,Rows,")
    assert as_file(text, "csv") == b"\xef\xbb\xbf" + text.encode()
    assert as_file("是", "sql") == "是".encode()


@pytest.mark.parametrize("model", [formula_tree, formula_bins])
def test_no_workbook_cell_is_a_formula_or_a_link(model):
    workbook = export(model(), "xlsx")
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        trees = {name: fromstring(parts.read(name)) for name in parts.namelist()}
    tags = {
        element.tag.split("}")[1]
        for name in trees
        if "worksheets/sheet" in name
        for element in trees[name].iter()
    }
    assert not tags & {"f", "hyperlink"}
    assert {*FORMULAS} <= {
        str(cell).strip() for rows in sheets(workbook).values() for row in rows for cell in row
    }


def sheets(workbook):
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names
    }


def test_a_workbook_has_a_table_and_a_chart_for_each_column():
    sample = sample_of(
        {"月收入": [1] * 5 + [2] * 5 + [None] * 5, "是否逾期": [*"是否否否否是是否否否是是是是否"]},
        "是否逾期",
    )
    workbook = export(fit_bins(sample, BinParams(cuts={"月收入": (1.5,)})), "xlsx")
    headings, *rows = sheets(workbook)["月收入"][3:]
    assert [row[headings.index("WoE")] for row in rows] == pytest.approx([-1.2528, -0.2719, 1.5198], abs=5e-5)
    assert sheets(workbook)["Columns"][4][:3] == ["月收入", 3, pytest.approx(1.1502, abs=5e-5)]
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(io.BytesIO(workbook)).namelist()


@pytest.mark.parametrize(("name", "target"), [("labor", "class"), ("iris", "class"), ("cpu", "class")])
def test_every_format_serves_the_kinds_that_it_names(name, target):
    sample = sample_of(datasets.frame(name), target)
    for model in (tree_of(sample, []), RuleSet.of(sample, []), fit_bins(sample, BinParams())):
        for key, format in FORMATS.items():
            if key in formats_for(model.kind):
                assert isinstance(export(model, key), bytes if format.binary else str)
            else:
                with pytest.raises(RulewoodError, match="cannot show"):
                    export(model, key)


def test_large_and_deep_trees_list_every_rule():
    assert export(balanced(10_000), "text").count(" IF ") == 10_000
    assert "201. IF x > 199.5 THEN y = 0" in export(staircase(200), "text")


def test_pmml_names_the_character_that_xml_cannot_hold():
    tree = weather()
    with pytest.raises(RulewoodError, match=r"control character in “a\\x01”"):
        export(replace(tree, target=replace(tree.target, name="a\x01")), "pmml")


@pytest.mark.parametrize(
    ("module", "heavy"), [("export", "numpy"), ("export.pictures.render", "numpy"), ("verify", "numba")]
)
def test_imports_are_light(module, heavy):
    code = f"import sys, trees.core.{module}; print(*{{'{heavy}', 'pandas'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=datasets.ROOT, text=True) == "\n"
