import os
from math import inf, nextafter

import pandas as pd
import pytest

from tests import datasets
from tests.core.export.models import cut, sample_of, tree_of, weather
from tests.core.export.test_native_files import random_cells, write
from trees.core.base.child import in_child
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import export
from trees.core.ingest import read_for_scoring, read_table
from trees.core.scoring import score
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.verify import Original, checks, made_up_rows, verify


@pytest.fixture
def ages():
    sample = sample_of({"age": [20, 30, 43, 50], "y": [0, 0, 1, 1]})
    return tree_of(sample, [cut(0, 36.5)]), sample.table


def test_the_report_and_the_made_up_rows(ages):
    found = verify(*ages)
    assert found.ok
    assert str(found).splitlines() == [
        "Tried 4 rows of the table and 4 made-up ones.",
        "SQL (SQLite): 8 of 8 rows agree.",
        "Python: 8 of 8 rows agree.",
    ]
    answers = dict(zip(found.cases["age"].to_pylist(), found.cases["prediction"].to_pylist(), strict=True))
    assert answers == {None: 0, nextafter(36.5, 0): 0, 36.5: 0, nextafter(36.5, inf): 1}


def tamper(monkeypatch, which, old, new):
    def tampered(model, format):
        return export(model, format).replace(old, new if format == which else old)

    monkeypatch.setattr(checks, "export", tampered)


@pytest.mark.parametrize(
    ("format", "old", "new"), [("sql", "36.5", "36.50000001"), ("python", "<= 36.5", "< 36.5")]
)
def test_a_shifted_cut_fails_though_no_real_row_shows_it(ages, monkeypatch, format, old, new):
    tamper(monkeypatch, format, old, new)
    found = verify(*ages)
    assert not found.ok
    assert [check.agreeing for check in found.checks] == ([7, 8] if format == "sql" else [8, 7])
    assert "prediction is " in str(found)


def test_every_wrong_row_of_a_long_file_is_counted_and_the_first_are_shown(tmp_path, monkeypatch):
    ages = [20, 50] * 4_501
    wrong = [3_999, 4_000, 4_001, 7_999, 8_000, 9_001]  # about the ends of batches
    for place in wrong:
        ages[place] = 40
    pd.DataFrame({"age": ages, "y": [int(age > 30) for age in ages]}).to_csv(path := tmp_path / "t.csv")
    tree = tree_of(sample_of({"age": [20, 50], "y": [0, 1]}), [cut(0, 36.5)])
    monkeypatch.setattr(checks, "export", lambda *asked: export(*asked).replace("36.5", "45"))
    reading = read_for_scoring(path, tree.used_features)
    found = verify(tree, reading.table, original=Original(path, reading))
    # One made-up row is just over the cut. DuckDB's query was left alone.
    assert [check.rows - check.agreeing for check in found.checks] == [7, 7, 6, 0, 6]
    for check in (check for check in found.checks if not check.ok):
        shown = [(one.row - 1, one.inputs, one.expected, one.found) for one in check.differences]
        assert shown == [(place, {"age": 40}, 1, 0) for place in wrong[:5]]


def test_each_row_of_a_large_file_is_run_once_by_each_engine(tmp_path, monkeypatch):
    ages = [20, 50] * 50_000 + [40]
    pd.DataFrame({"age": ages, "y": [int(age > 30) for age in ages]}).to_csv(path := tmp_path / "t.csv")
    tree = tree_of(sample_of({"age": [20, 50], "y": [0, 1]}), [cut(0, 36.5)])
    tamper(monkeypatch, "python", "36.5", "45")
    reading = read_for_scoring(path, tree.used_features)
    found = verify(tree, reading.table, original=Original(path, reading))
    assert [(check.export, check.agreeing, check.rows) for check in found.checks] == [
        ("SQL (SQLite) on the made-up rows", 4, 4),
        ("Python on the made-up rows", 3, 4),
        ("SQL (SQLite) on the original file", 100_001, 100_001),
        ("SQL (DuckDB) on the original file", 100_001, 100_001),
        ("Python (pandas) on the original file", 100_000, 100_001),
    ]


@pytest.mark.parametrize("ending", [" LIMIT 7", " LIMIT 0"])
def test_a_query_that_loses_rows_fails(ages, monkeypatch, ending):
    tamper(monkeypatch, "sql", "END) IS NULL", f"END) IS NULL{ending}")
    assert [check.ok for check in verify(*ages).checks] == [False, True]


def test_an_export_that_does_not_run_fails(ages, monkeypatch):
    tamper(monkeypatch, "sql", "SELECT", "SELEKT")
    sql, python = verify(*ages).checks
    assert (sql.ok, python.ok) == (False, True)
    assert "could not be run" in str(sql)


def test_an_export_that_never_ends_is_stopped(ages, monkeypatch):
    tamper(monkeypatch, "python", "def score", "while True: pass\ndef score")
    with pytest.raises(RulewoodError, match="Verify was stopped after 1 second"):
        verify(*ages, seconds=1)


def test_made_up_rows_reach_every_leaf_and_try_a_new_category():
    tree = learn(
        sample_of(datasets.frame("credit-g"), "class"), TreeParams(algorithm="c45", prune="none")
    ).tree
    scored = score(tree, made_up_rows(tree))
    assert {*scored.results["rule_id"].to_pylist()} == {*range(1, tree.n_leaves + 1)}
    assert scored.new_categories.keys() == {
        feature.name for feature in tree.used_features if feature.categories
    }


def test_bins_dates_and_a_bare_root():
    frame = datasets.frame("labor").assign(day=pd.date_range("2024-01-01", periods=57, freq="7h"))
    sample = sample_of(frame.assign(flag=frame.index > 20), "class")
    assert verify(fit_bins(sample, BinParams()), sample.table).ok
    assert verify(tree_of(sample, []), sample.table).checks[0].agreeing == 58


def test_a_missing_column_is_named():
    with pytest.raises(RulewoodError, match="“Wind”"):
        verify(weather(), table_of(datasets.frame("play_ball").drop(columns="Wind")))


def test_the_child_is_told_no_secrets(tmp_path, monkeypatch):
    source = "import os\ndef look(_):\n print('noise')\n return repr((os.getpid(), os.environ)).encode()"
    (tmp_path / "looker.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "RULEWOOD_HOME", "PGPASSWORD"):
        monkeypatch.setenv(name, "hush")
    answer = in_child("looker:look", b"", seconds=60, doing="Looking").decode()
    assert "PATH" in answer
    assert not any(text in answer for text in ("hush", "noise", f"({os.getpid()},"))


def test_a_crash_in_the_child_is_reported():
    with pytest.raises(RulewoodError, match="Counting failed: ValueError"):
        in_child("builtins:int", b"x", seconds=60, doing="Counting")


def on_the_file(path):
    tree = learn(select(read_table(path).table, Roles(target="y")).sample, TreeParams(prune="none")).tree
    reading = read_for_scoring(path, tree.used_features)
    return verify(tree, reading.table, original=Original(path, reading))


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_the_original_file_is_loaded_with_its_own_types(tmp_path, kind):
    write(random_cells(kind), path := tmp_path / f"table.{kind}")
    found = on_the_file(path)
    assert (found.ok, found.notes) == (True, [])
    assert str(found).splitlines()[3:] == [
        f"{export} on the original file: 40 of 40 rows agree."
        for export in ("SQL (SQLite)", "SQL (DuckDB)", "Python (pandas)")
    ]


def test_an_export_that_takes_only_text_for_a_boolean_fails_on_the_file_alone(tmp_path, monkeypatch):
    pd.DataFrame({"flag": [True, False] * 5, "y": [1, 0] * 5}).to_parquet(path := tmp_path / "t.parquet")
    tamper(
        monkeypatch, "sql", 'LOWER(TRIM(t."flag"))', "IIF(TYPEOF(flag) = 'text', LOWER(TRIM(flag)), 'other')"
    )
    found = on_the_file(path)
    assert [check.ok for check in found.checks] == [True, True, False, True, True]
    assert found.checks[2].agreeing == 5


def test_a_column_that_needs_preparing_is_named_and_the_others_are_still_tried(tmp_path):
    rows = ["5%;NA;1,5;a", "25%;NA;1,5;b", "5%;DE;1,5;c", "5%;;1,5;d", "5%;NA;2,5;e"]
    (path := tmp_path / "t.csv").write_text("\n".join(["Loans of 2024", "", "rate;land;size;y", *rows * 2]))
    found = on_the_file(path)
    assert found.ok
    assert [{*check.refused} for check in found.checks[2:]] == [{"rate"}, {"rate"}, {"rate", "land"}]
    assert "an export stops with an error at “rate”, “land”." in str(found)
