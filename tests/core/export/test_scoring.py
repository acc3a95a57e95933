import csv
import io

import pandas as pd
import pyarrow as pa
import pytest

from tests import datasets
from tests.core.export.models import cut, sample_of, tree_of, weather
from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.frames import table_of
from trees.core.export import export, load_model
from trees.core.export.reports import csv as csv_export
from trees.core.models.rules.model import RuleSet
from trees.core.scoring import score, write_csv


def table(**columns):
    return table_of(pd.DataFrame(columns))


def test_columns_are_found_by_name_and_new_categories_counted():
    rows = table(Wind=["Weak", "Gale", None], extra=1, Humidity="High", Outlook=["Sunny", "Fog", "Fog"])
    scored = score(weather(), rows)
    assert scored.results.to_pydict() == {
        "prediction": ["No", "Yes", "Yes"],
        "probability_No": [1, 0, 0],
        "probability_Yes": [0, 1, 1],
        "rule_id": [4, 3, 3],
    }
    assert scored.new_categories == {"Outlook": 2, "Wind": 1}
    assert scored.notes[1] == "“Wind” has a category that the model has not seen in 1 row."


def test_missing_and_mistyped_columns_are_named():
    with pytest.raises(RulewoodError, match="not there: “Humidity”, “Wind”"):
        score(weather(), table(Outlook=["Sunny"]))
    with pytest.raises(RulewoodError, match="“Wind” as a category, but here it is a number"):
        score(weather(), table(Outlook=["Sunny"], Humidity="High", Wind=3))


def test_the_files_own_cells_come_first():
    frame, file = datasets.frame("play_ball")[:2], io.BytesIO()
    cells = pa.table({"编号": ["007", None], "Prediction": ["1,5", " x "]})
    write_csv(cells, score(weather(), table_of(frame)), file, bom=True)
    assert file.getvalue().decode().splitlines() == [
        "\ufeff编号,Prediction,prediction_2,probability_No,probability_Yes,rule_id",
        '007,"1,5",No,1,0,4',
        ", x ,No,1,0,4",
    ]


def read_back(rows):
    csv_export.write_table(rows, file := io.BytesIO())
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


def test_formulas_become_text_and_numbers_stay_numbers():
    formulas = ["=1+1", "+A1", "-1+1", "@x", " =1", "\t1", "\r1", "-2-3", "-1e5+A1", "-e5"]
    kept = ["-1", "-1.5e-7", "+3", "-1,5", "-12.5%", "-$1,200", "-", "a=b", "2024-01-03", 'a"\n;b', ""]
    found = read_back(pa.table({"=name": formulas + kept}))
    assert found == [["'=name"], *(["'" + cell] for cell in formulas), *([cell] for cell in kept)]


def test_batches_chunks_and_no_rows(monkeypatch):
    monkeypatch.setattr(csv_export, "_BATCH_CELLS", 4)
    rows = pa.table(
        {"a": pa.chunked_array([["x"], ["y,", None, "=", "z"]]), "b": [-0.1 - 0.2, None, 1, 2, 3]}
    )
    assert read_back(rows)[1:] == [
        ["x", "-0.30000000000000004"],
        ["y,", ""],
        ["", "1"],
        ["'=", "2"],
        ["z", "3"],
    ]
    assert read_back(rows[:0]) == [["a", "b"]]


@pytest.fixture
def loans():
    return sample_of({"debt": [1, 5, 6, 9, None], "job": [*"aabba"], "y": [0, 1, 0, 1, 0]})


RULES = [
    [Condition.of("debt", (4, 100)), Condition.of("debt", (5.5, float("inf")))],
    [Condition.of("job", EVERYTHING, exclude="a")],
    [Condition.of("debt", (2, 7))],
]


def test_the_first_matching_rule_wins(loans):
    rules = RuleSet.of(loans, RULES, ("decline", "review", "call", "accept"))
    assert rules.rules[0] == (Condition("debt", (5.5, 100)),)
    assert rules.counts.rows.tolist() == [2, 0, 1, 2]
    scored = score(rules, table(debt=[6, 5, 5, None], job=["b", "new", None, "a"])).results
    assert scored["prediction"].to_pylist() == ["decline", "review", "call", "accept"]
    assert scored["probability_1"].to_pylist() == [0.5, 0.4, 1, 0]  # a rule without rows has the overall rate
    assert "4. ELSE accept  (2 rows, event rate 0%)" in export(rules, "text")


def test_a_rule_sets_outcomes(loans):
    assert score(RuleSet.of(loans, RULES), loans.table).results["prediction"].to_pylist() == [0, 1, 1, 1, 0]
    with pytest.raises(RulewoodError, match="one outcome for each rule"):
        RuleSet.of(loans, RULES, ("decline",))


def test_rules_that_match_nothing_or_everything(run, loans):
    rules = RuleSet.of(loans, [[Condition.of("debt", (3, 2))], RULES[2], [], RULES[1]], (*"abcde",))
    assert run(rules, {"debt": [3.0, 9.0, None], "job": [*"bbb"]})["prediction"] == [*"bcc"]


def test_a_fraction_in_a_count_follows_the_exact_cut_and_is_reported():
    fitted = tree_of(sample_of({"late": [0, 0, 1, 1], "y": [*"aabb"]}), [cut(0, 0.5)])
    tree = load_model(export(fitted, "json"))
    assert "IF late is 1 or more THEN" in export(tree, "text")
    assert "> 0.5" in export(tree, "sql") or "<= 0.5" in export(tree, "sql")
    assert score(tree, table(late=[0, 7, None])).notes == []
    scored = score(tree, table(late=[0.4, 0.6, -1, 1]))
    assert scored.results["prediction"].to_pylist() == [*"abab"]
    assert (
        "“late” was a count in training, and has a fraction or a negative number in 3 rows" in scored.notes[0]
    )
