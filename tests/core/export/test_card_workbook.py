"""A scorecard's reports. Its workbook is recalculated by LibreOffice, with cases typed into it."""

import csv
import io
import re
import subprocess
import zipfile
from dataclasses import replace
from datetime import datetime
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from hypothesis import given, settings

from tests.core.export.models import sample_of
from tests.core.export.test_cards import FEW, cards
from tests.core.export.test_rules_on_points import card_of
from tests.core.export.test_tables import sheets
from tests.core.models.examples import scorecard
from tests.databases import program
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.features import Kind
from trees.core.data.table import Table
from trees.core.derive import Calculated, derive
from trees.core.export import export
from trees.core.models.bins.cross import Cross
from trees.core.models.scorecard.model import Coefficient, Regression, Scale, Scorecard
from trees.core.scoring import score

CASE, FIRST = "xl/worksheets/sheet2.xml", 11


def cell(place, value):
    if isinstance(value, datetime):
        value = (value - datetime(1899, 12, 30)).total_seconds() / 86_400
    if isinstance(value, str):
        text = re.sub(r"[\r]", "_x000D_", escape(value))
        return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    return f'<c r="{place}"/>' if value is None else f'<c r="{place}"><v>{value!r}</v></c>'


def typed_in(workbook, values, path):
    """Without the stored values, so that every formula must be calculated."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            text = re.sub(r"</f><v>[^<]*</v>", "</f>", old.read(name).decode())
            for row, value in enumerate(values if name == CASE else (), FIRST):
                written = cell(f"B{row}", value).replace("\\", "\\\\")
                text = re.sub(rf'<c r="B{row}"[^>]*?(/>|>.*?</c>)', written, text, count=1)
            new.writestr(name, text)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """A function from a card and cases, each with a value for each column, to each case's sheets."""
    office, profile = program("soffice"), tmp_path_factory.mktemp("office")

    def recalculated(card, cases):
        folder, workbook = tmp_path_factory.mktemp("cases"), export(card, "xlsx")
        names = [f"{number}.xlsx" for number in range(len(cases))]
        for name, values in zip(names, cases, strict=True):
            typed_in(workbook, values, folder / name)
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "xlsx"]
        subprocess.run(
            [office, *options, "--outdir", "out", *names], cwd=folder, check=True, capture_output=True
        )
        return [sheets((folder / "out" / name).read_bytes()) for name in names]

    return recalculated


def results(book):
    """The total, the probability and the reasons."""
    return [row[1] for row in book["Try a case"][3:8]]


@pytest.mark.slow
def test_each_kind_of_cell_finds_its_bin(recalculated):
    """Each term has a digit of the total to itself."""
    towns = ["a*", "ab", "AB", "a?", "007", "x  y", "x y", "=1+1"]
    days = pd.to_datetime(["2024-01-01", "2024-06-01"] * 4)
    cells = {"x": [-999, 0, 1, 2] * 2, "day": days, "town": towns, "owns": [*"YN"] * 4, "y": [0, 1] * 4}
    sample = sample_of(cells, special={"x": [-999]})
    town = sample.table["town"]
    town = replace(town, notation=replace(town.notation, trimmed=True, spellings={"N/A": "", "Abb": "ab"}))
    sample = replace(sample, table=Table.of(town if c.name == "town" else c for c in sample.table))
    march = (datetime(2024, 3, 31, 23, 59, 59) - datetime(1970, 1, 1)).total_seconds()

    def term(name, digit, *conditions):
        rules = (*((Condition.of(name, **one),) for one in conditions), ())
        cross = Cross.of(name, (sample.table[name].feature,), rules, sample)
        return cross, tuple(digit * (i + 1) % (digit * len(rules)) for i in range(len(rules)))

    terms = dict(
        [
            term("x", 1, {"include": [-999.0]}, {"span": (-1e9, 0.7499999999999999)}, {"blank": True}),
            term("day", 10, {"span": (0, march)}, {"blank": True}),
            term("town", 100, *({"include": [one]} for one in towns), {"blank": True}),
            term("owns", 1000, {"include": ["Y"]}, {"include": ["N"]}),
        ]
    )
    bins = replace(fit_bins(sample, BinParams()), binnings=(), crosses=tuple(terms))
    card = Scorecard(bins, {cross.title: points for cross, points in terms.items()}, Scale(pdo=500))
    cases = {
        (-999, datetime(2024, 3, 31, 23, 59, 59), "a*", "Y"): 1111,
        (0.749, datetime(2024, 4, 1), "ab", " no "): 2202,
        (0.75, None, "AB", True): 1320,
        (None, " ", "a?", 0): 2423,
        (-998, None, "007", "maybe"): 522,
        (" ", None, " x  y ", "是"): 1623,
        (9, None, "x y", None): 720,
        (9, None, "x   y", "y*"): 20,
        (9, None, "=1+1", None): 820,
        (9, None, "Ab", None): 20,
        (9, None, "*", None): 20,
        (9, None, "Abb", None): 220,
        (9, None, "N/A", None): 920,
        (9, None, "  ", None): 920,
        ("nine", None, "ab", None): "?",
        (9, "March", "ab", None): "?",
        (9, None, 7, None): "?",
    }
    books = recalculated(card, [*cases])
    assert [results(book)[0] for book in books] == [*cases.values()]
    assert results(books[-1]) == ["?"] * 5
    assert books[-3]["Try a case"][FIRST - 1][2] == "Type a number, or leave it empty."
    assert books[9]["Try a case"][FIRST + 1][2] == "new category"


def can_be_typed(feature, value):
    """A spreadsheet keeps 15 digits, has no early dates, and takes an empty cell for a blank."""
    if feature.kind is Kind.DATE:
        return value is None or value.year > 1900
    return float(f"{value:.14g}") == value if isinstance(value, float) else value != ""


@pytest.mark.slow
@settings(FEW, max_examples=3)
@given(cards())
def test_random_cards_agree_with_the_app(recalculated, made):
    card, table = made[0], made[1].table
    cells = zip(*(table[feature.name].to_arrow().to_pylist() for feature in card.used_features), strict=True)
    scored = zip(cells, score(card, table).results.to_pylist(), strict=True)
    cases = [(row, own) for row, own in scored if all(map(can_be_typed, card.used_features, row))][:5]
    for book, (row, own) in zip(recalculated(card, [row for row, _ in cases]), cases, strict=True):
        reasons = [(own[f"reason_{place}"] or "").split() for place in (1, 2, 3)]
        total, chance, *found = results(book)
        assert (total, chance) == (own["points"], pytest.approx(own["probability_d'or"], rel=1e-12)), row
        assert [one.split() for one in found] == reasons


@pytest.mark.slow
def test_the_stored_values_are_those_that_the_formulas_give(recalculated):
    stored, (fresh,) = sheets(export(scorecard(), "xlsx")), recalculated(scorecard(), [()])
    assert isinstance(results(stored)[0], float)
    for tab in ("Try a case", "Calculation"):
        assert [pytest.approx(row) for row in stored[tab]] == fresh[tab]


def classic():
    figures = {title: Coefficient(0.98, 0.5, 1.25) for title in scorecard().points}
    return replace(scorecard(), regression=Regression(Coefficient(-1, 0.25), figures))


def test_the_workbook_has_the_card_the_regression_charts_and_drop_downs():
    book = sheets(workbook := export(classic(), "xlsx"))
    assert [*book] == [
        "Card",
        "Try a case",
        "The regression",
        "age",
        "town",
        "age × town",
        "Calculation",
        "Categories",
    ]
    assert [row[:2] for row in book["Card"][3:6]] == [
        ["Base points", 600],
        ["Base odds", 50],
        ["Points to double the odds (PDO)", 20],
    ]
    assert [row[:3] for row in book["Card"][7:9]] == [["Term", "Bin", "Points"], ["age", "≤ 26", 150]]
    assert book["The regression"][5][:5] == ["age", 0.98, 0.5, pytest.approx(0.05, abs=1e-5), 1.25]
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        assert sum("charts/chart" in name for name in parts.namelist()) == 3
        source = fromstring(parts.read(CASE)).find(".//{*}dataValidation[@type='list']/{*}formula1").text
    first, last = map(int, re.findall(r"\d+", source))
    assert [row[1] for row in book["Categories"][first - 1 : last]] == ["Bern", "Lyon", "北京"]


def test_the_case_says_how_to_work_out_a_derived_column():
    sample = sample_of({"a": [1, 2, 3, 4], "y": [0, 1, 0, 1]})
    sample = replace(sample, table=Table.of([derive(sample.table, "half", Calculated(formula="a / 2"))]))
    card = card_of(fit_bins(sample, BinParams(cuts={"half": (1,)})))
    note = sheets(export(card, "xlsx"))["Try a case"][-1][0]
    assert note == "The sheet does not compute “half”. Work it out and type it in: a / 2"


def test_no_formula_holds_the_users_text():
    sample = sample_of(
        {"=evil": ['"evil"', "=evil()"] * 9, "Calculation": [1, 2] * 9, "evil": ["evil", "no"] * 9}, "evil"
    )
    bins = fit_bins(sample, BinParams(method="quantile"))
    card = Scorecard(
        bins,
        {t.title: tuple(range(len(t.labels))) for t in bins.binnings},
        Scale(),
        {"Calculation": "=evil(1)\x01"},
    )
    with zipfile.ZipFile(io.BytesIO(export(card, "xlsx"))) as parts:
        pages = [fromstring(parts.read(name)) for name in parts.namelist() if "worksheets/sheet" in name]
    formulas = [one.text for page in pages for one in page.findall(".//{*}f")]
    assert formulas
    assert not [formula for formula in formulas if "evil" in formula.lower()]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_report_opens_with_the_scale_and_has_the_regression(format):
    text = export(classic(), format)
    assert text.lstrip("# ").startswith("Scorecard for y")
    assert "At 600 points there are 50 non-events for each event, and every 20 points double that." in text
    assert re.search(r"age[ |]+150[ |]+187[ |]+It's your age", text)
    assert re.search(r"Intercept[ |]+-1.0000[ |]+0.2500[ |]+0.0001", text)


def test_markdown_keeps_a_reason_as_text():
    card = replace(scorecard(), reasons={"age": "<b>too</b> *young*"})
    assert "the reason “\\<b>too\\</b> \\*young\\*”" in export(card, "markdown")


def test_the_csv_is_one_table_with_the_scale_in_every_row():
    rows = [*csv.DictReader(io.StringIO(export(scorecard(), "csv")))]
    assert [(row["Term"], row["Points"]) for row in rows[-2:]] == [
        ("age × town", "160"),
        ("age × town", "174"),
    ]
    assert {(row["Base points"], row["Points to double the odds (PDO)"]) for row in rows} == {("600", "20")}
    assert rows[0]["Reason"] == "It's your age, 年龄"
