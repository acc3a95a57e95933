import ast
import csv
import io
from dataclasses import replace
from datetime import date, datetime
from math import log, nan

import numpy as np
import pandas as pd
import pytest

from tests import datasets
from tests.core.export.models import cut, each_category, sample_of, tree_of, weather
from tests.core.export.runs import module_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import export
from trees.core.ingest import read_table


def one_cut(blank=1):
    return tree_of(sample_of({"x": [1, 2], "y": [0, 1]}), [cut(0, 1.5, blank)])


def test_one_row():
    module, row = module_of(weather()), {"Outlook": "Sunny", "Humidity": "High", "Wind": None, "other": 1}
    assert module["predict"](row) == "No"
    assert module["predict_proba"](row) == {"No": 1.0, "Yes": 0.0}
    assert module["rule_id"](row) == 4


def test_writing_parses_no_source_since_threads_cannot_do_so_together(monkeypatch):
    text = export(tree := weather(), "python")
    with monkeypatch.context() as patched:  # pytest needs it back to report a failure
        patched.delattr(ast, "parse")
        assert export(tree, "python") == text


def test_a_data_frame():
    module, frame = module_of(weather()), datasets.frame("play_ball").set_axis(range(100, 114))
    assert module["predict"](frame).to_dict() == frame["PlayBall"].to_dict()
    assert module["predict_proba"](frame)["Yes"].tolist() == (frame["PlayBall"] == "Yes").tolist()
    assert module["score"](frame[:0]).shape == (0, 4)


@pytest.mark.parametrize("classes", [[0, 1], [False, True], ["0", "1"]])
def test_the_answer_has_the_type_of_the_target(classes):
    answer = module_of(tree_of(sample_of({"x": [1, 2], "y": classes}), [cut(0, 1.5)]))["predict"]({"x": 2})
    assert (answer, type(answer)) == (classes[1], type(classes[1]))


@pytest.mark.parametrize("blank", [None, nan, np.float32("nan"), pd.NA, pd.NaT, "", " ", "NA", "?"])
def test_blanks(blank):
    assert [module_of(one_cut(side))["predict"]({"x": blank}) for side in (0, 1)] == [0, 1]


def test_rows_from_a_csv_reader(tmp_path):
    text = "c,x,y\n a,1,p\na ,2.0,q\na,,q\nb,1e0,r\n,1,r\n"
    (path := tmp_path / "t.csv").write_text(text)
    sample = select(read_table(path).table, Roles(target="y")).sample
    tree = tree_of(sample, [replace(each_category(0, 2), blank=1), cut(1, 1.5, blank=1)])
    assert [*map(module_of(tree)["predict"], csv.DictReader(io.StringIO(text)))] == [*"pqqrr"]


def test_a_special_code_as_text():
    data = {"x": [0] * 4 + [-5] * 4 + [5] * 4, "y": [1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 0]}
    transform = module_of(fit_bins(sample_of(data, special={"x": (0,)}), BinParams(cuts={"x": (1,)})))[
        "transform"
    ]
    assert [transform({"x": text})["x_woe"] for text in ("0", "0.0")] == pytest.approx([log(3)] * 2)


def test_categories_that_are_numbers_or_booleans():
    data = {"n": pd.Categorical([1, 2, 2]), "b": [False, False, True], "y": [*"pqr"]}
    predict = module_of(tree_of(sample_of(data), [each_category(0, 2), None, each_category(1, 2)]))["predict"]
    assert {
        predict({"n": n, "b": b}) for n in (2, 2.0, "2", np.int8(2)) for b in (True, np.True_, "true", 1)
    } == {"r"}


def test_dates_in_any_form():
    sample = sample_of({"x": pd.to_datetime(["2024-01-01", "2024-01-05"]), "y": [0, 1]})
    predict = module_of(tree_of(sample, [cut(0, 19_725 * 86_400.0)]))["predict"]
    at = ["2024-01-03", "2024-01-03T00:00:00.5-08:00", date(2024, 1, 3), np.datetime64("2024-01-03")]
    after = [
        "2024-01-03 00:01",
        datetime(2024, 1, 3, 0, 0, 1),
        pd.Timestamp("2024-01-03 01:00", tz="Asia/Tokyo"),
    ]
    assert [predict({"x": moment}) for moment in at + after] == [0] * 4 + [1] * 3


def test_bad_input_is_named():
    predict = module_of(one_cut())["predict"]
    with pytest.raises(KeyError, match="needs the column 'x'"):
        predict({"X": 1})
    for bad in ("1,5", "inf"):
        with pytest.raises(ValueError, match=f"'x' cannot be '{bad}'"):
            predict({"x": bad})


def test_a_users_text_is_only_ever_a_literal():
    odd = '"""\nraise SystemExit  # \'\r\\'
    tree = tree_of(sample_of({odd: [odd, "z"], odd + "y": [odd, "z"]}, odd + "y"), [each_category(0, 2, 1)])
    assert module_of(tree)["predict"]({odd: odd}) == odd
    nodes = list(ast.walk(ast.parse(export(tree, "python"))))
    assert "SystemExit" not in {node.id for node in nodes if isinstance(node, ast.Name)}
    assert {node.module for node in nodes if isinstance(node, ast.ImportFrom)} <= {
        "datetime",
        "decimal",
        "math",
        "typing",
    }
