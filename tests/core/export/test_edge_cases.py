"""Faults that other tools' exports are known for, tried on every export that runs."""

import re
from dataclasses import replace
from datetime import datetime
from math import log

import pandas as pd
import pytest

from tests.core.export.models import cut, each_category, sample_of, tree_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import DIALECTS, FORMATS, export, load_model
from trees.core.ingest import ReadOptions, read_table
from trees.core.scoring import score
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams


def fitted(data, algorithm="cart", **roles):
    return learn(sample_of(data, **roles), TreeParams(algorithm=algorithm, prune="none")).tree


def binned(groups, cuts, **roles):
    """`groups` has (x, events, non-events)."""
    rows = [(x, y) for x, events, others in groups for y in [1] * events + [0] * others]
    return fit_bins(
        sample_of(pd.DataFrame(rows, columns=["x", "y"]), event="1", **roles), BinParams(cuts={"x": cuts})
    )


def test_a_small_cut_is_not_rounded(run):
    x = [0.000001, 0.000002, 0.000004, 0.000005]
    tree = fitted({"x": x, "y": [0, 0, 1, 1]})
    assert run(tree, {"x": [*x, 0.000003]})["rule_id"] == [1, 1, 2, 2, 1]


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "sql", "python", "pmml", "dot"])
def test_a_small_cut_is_shown_in_full(format):
    tree = fitted({"x": [0.000001, 0.000002, 0.000004, 0.000005], "y": [0, 0, 1, 1]})
    assert re.search(r"0\.000003(?!\d)", export(tree, format))


def test_values_that_float32_would_merge(run):
    tree = fitted({"x": [20240103, 20240103, 20240105, 20240105], "y": [0, 0, 1, 1]})
    assert run(tree, {"x": [20240103, 20240104, 20240105]})["prediction"] == [0, 0, 1]


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45", "c50", "chaid"])
def test_a_blank_keeps_its_route(run, algorithm):
    for blanks in ([0, 0], [1, 1], []):
        tree = fitted({"x": [1, 2, 8, 9, *[None] * len(blanks)], "y": [0, 0, 1, 1, *blanks]}, algorithm)
        rows = {"x": [None, 1.0, 9.0]}
        found = run(tree, rows)
        assert found == score(tree, table_of(pd.DataFrame(rows))).results.to_pydict()
        if algorithm == "cart":
            assert found["prediction"] == [*(blanks or [0])[:1], 0, 1]


def test_a_split_on_blanks_alone_shows_no_infinity():
    tree = fitted({"x": [3, 4, 5, None, None, None], "y": [0, 0, 0, 1, 1, 1]})
    assert "IF x is missing THEN y = 1" in export(tree, "text")
    outputs = [export(tree, name) for name, format in FORMATS.items() if not format.binary]
    outputs += [export(tree, "sql", dialect=dialect) for dialect in DIALECTS]
    assert not [output for output in outputs if re.search(r"\b(inf|infinity|nan)\b", output, re.I)]


def test_a_new_category_takes_the_heaviest_branch(run):
    tree = fitted({"channel": ["web"] * 3 + ["shop"] * 2, "y": [0, 0, 0, 1, 1]}, "id3")
    assert run(tree, {"channel": ["kiosk", "shop", "SHOP", "shop ", None]})["prediction"] == [0, 1, 0, 0, 0]


def test_delimiters_in_names_and_values(run):
    values = ["a,b", "d'or", 'say "hi"', "x\\y"]
    rows = {"order": values * 2, "debt ratio(%)": [1.0] * 4 + [2.0] * 4}
    y = [*"abcd", *"eeee"]
    splits = [cut(1, 1.5), each_category(0, 4)]
    assert run(tree_of(sample_of(rows | {"y": y}), splits), rows)["prediction"] == y


def test_markup_in_classes(run):
    classes, rows = ["<18", "18&up", "<b>x</b>", "end\\"], {"x": ["=1+1", "b", "c", "d"]}
    assert run(fitted(rows | {"y": classes}), rows)["prediction"] == classes


def test_woe_is_the_tables(run):
    bins = binned([(1, 1, 4), (2, 2, 3), (None, 4, 1)], (1.5,))
    found = run(bins, {"x": [1.0, 1.5, 2.0, None]})
    assert found["x_woe"] == pytest.approx([-1.2528, -1.2528, -0.2719, 1.5198], abs=5e-5)
    assert found["x_bin"] == ["≤ 1.5", "≤ 1.5", "> 1.5", "missing"]


def test_the_bin_table_has_the_same_woe_and_iv():
    text = export(binned([(1, 1, 4), (2, 2, 3), (None, 4, 1)], (1.5,)), "text")
    assert all(figure in text for figure in ("IV 1.1502", "-1.2528", "-0.2719", "1.5198"))


def test_no_range_swallows_a_special_code(run):
    bins = binned([(0, 3, 1), (-5, 1, 3), (5, 2, 2)], (1,), special={"x": (0,)})
    assert run(bins, {"x": [0.0, -0.0, 0.5]})["x_woe"] == pytest.approx([log(3), log(3), -log(3)])


def test_reloaded_bins_keep_codes_blanks_and_groups(run):
    data = {
        "x": [-9, -9, None, None, 1, 2, 3, 4] * 3,
        "c": [*"AABBCCCC"] * 3,
        "y": [1, 0, 1, 0, 0, 0, 0, 1] * 3,
    }
    bins = fit_bins(sample_of(data, special={"x": (-9,)}), BinParams(max_bins=2))
    rows = {"x": [-9.0, None, 1.0, 4.0], "c": ["A", None, "C", "Z"]}
    found = run(load_model(export(bins, "json")), rows)
    assert found == score(bins, table_of(pd.DataFrame(rows))).results.to_pydict()
    assert found["c_bin"] == ["A, B", "missing", "C", "new category"]
    assert found["x_bin"][:2] == ["special -9", "missing"]


def test_a_files_spellings_and_words_for_a_blank(run, tmp_path):
    lines = [
        "Paris,1,a",
        "paris ,1,a",
        "PARIS,1,a",
        "Paris,1,a",
        "Rome,1,b",
        "Rome,-1,c",
        "unknown,1,d",
        ",1,d",
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(["city,n,y", *lines]))
    sample = select(read_table(path, ReadOptions(blanks=("unknown", "-1"))).table, Roles(target="y")).sample
    by_city = replace(each_category(0, 3), routes={0.0: 0, 1.0: 1}, blank=2, other=1)
    tree = tree_of(sample, [by_city, None, cut(1, 5, blank=1)])
    rows = {
        "city": [" PARIS ", "paris", "pARIS", "Rome", "Rome", "unknown", "", "  ", None],
        "n": [1, 1, 1, -1, None, 1, 1, 1, 1],
    }
    assert run(tree, rows)["prediction"] == [*"aabccdddd"]


def test_dates_are_cut_to_the_second(run):
    tree = fitted({"x": pd.to_datetime(["2024-01-01", "2024-01-05"]), "y": ["early", "late"]})
    moments = [datetime(2024, 1, 3), datetime(2024, 1, 3, 23, 59, 59, 999_999), datetime(2024, 1, 4)]
    assert run(tree, {"x": [*moments, datetime(1960, 1, 1)]})["prediction"] == [
        "early",
        "early",
        "late",
        "early",
    ]


def test_results_never_take_a_columns_name(run):
    rows = {"Prediction": [1.0, 2.0], "rule_id": [0.0, 0.0]}
    found = run(fitted(rows | {"y": ["AA", "aa"]}), rows)
    assert found.keys() == {"prediction_2", "probability_AA", "probability_aa_2", "rule_id_2"}
    assert found["prediction_2"] == ["AA", "aa"]
