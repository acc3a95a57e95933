"""The counting query, on real databases, gives what counting the rows gives."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot

from tests.core.export.test_warehouses import PARSED_AS, without_suffixes
from tests.core.monitor.applicants import KINDS, applicants, counted, example, fitted, parts_of
from trees.core.base.errors import RulewoodError
from trees.core.data.formula import parse
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.derive import Calculated, derive, with_derived
from trees.core.export import DIALECTS
from trees.core.ingest import Limits
from trees.core.monitor import tally_of, watch
from trees.core.monitor.output import as_json
from trees.core.monitor.query import Counting, counting_query
from trees.core.monitor.results import read_result
from trees.core.validation import Validation, divide


def untidy():
    """With blanks everywhere, a new category, times of day, unknown outcomes and a planted shift."""
    frame = pd.concat(
        [applicants(300, 1, ("2023-12", "2024-02")), applicants(200, 2, ("2024-03",), income=35)]
    )
    frame = frame.reset_index(drop=True)
    frame["day"] += pd.to_timedelta(frame.index % 24 * 3599, "s")
    for name, step in {"region": 23, "bad": 29, "day": 101, "weight": 53, "loss": 31}.items():
        frame.loc[frame.index % step == 1, name] = None
    frame.loc[frame.index % 17 == 0, "region"] = "it's new"
    frame.loc[7, ["bad", "weight"]] = "maybe", 0.0
    return frame


ROWS = untidy()


@pytest.fixture
def result_of(tmp_path):
    def result_of(database, model, frame=ROWS, each="day", outcomes=True, by="day", **more):
        database.load(pa.Table.from_pandas(frame, preserve_index=False))
        how = Counting(by=by, dialect=database.dialect, each=each, outcomes=outcomes)
        names, lines = database.fetch(counting_query(model, how, "Policy; “7”, revision 2", **more))
        with (path := tmp_path / "result.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([names, *lines])
        return path

    return result_of


def assert_same(path, model, expected):
    found = read_result(path, model, Limits())
    assert (found.days.tolist(), found.cells.tolist()) == (expected.days.tolist(), expected.cells.tolist())
    np.testing.assert_allclose(found.sums, expected.sums, rtol=1e-9)
    assert found.undated == expected.undated
    return found


def check_kind(database, kind, result_of):
    model, baseline = example(kind)
    assert_same(result_of(database, model, weight="weight"), model, counted(model, ROWS, "weight"))
    found = assert_same(result_of(database, model), model, rows := counted(model, ROWS))
    assert as_json(watch(model, baseline, found)) == as_json(watch(model, baseline, rows))
    assert watch(model, baseline, found).causes


def check_population(database, result_of):
    """A derived column, a mapped target and an exclusion are all computed in the query."""
    frame = ROWS.assign(bad=ROWS.loss.round())
    table = table_of(frame)
    table = Table.of([*table, derive(table, "burden", Calculated(formula="debt / income"))])
    mapping = {"event_when": "bad >= 2", "non_event_when": "bad = 0"}
    roles = Roles(target="bad", ignore=["day", "weight", "loss", "debt"], **mapping)
    model = fitted("scorecard", divide(table, roles, Validation()).training)
    assert "burden" in {feature.name for feature in model.used_features}
    path = result_of(database, model, frame, exclusions=[parse("debt > 45", table)])
    kept = with_derived(table_of(frame[~(frame.debt > 45)]), [model.target.feature])
    assert_same(path, model, tally_of(model, kept, kept["day"]))


@pytest.mark.parametrize("kind", KINDS)
def test_it_equals_counting_the_rows(database, kind, result_of):
    check_kind(database, kind, result_of)


def test_it_computes_what_the_model_computes(database, result_of):
    check_population(database, result_of)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["spark", "clickhouse"])
def test_it_equals_counting_the_rows_in_a_warehouse(engine, request, result_of):
    warehouse = request.getfixturevalue(engine)
    check_kind(warehouse, "tree", result_of)
    check_population(warehouse, result_of)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_in_every_dialect_it_is_one_query_to_sqlglot(dialect):
    query = counting_query(
        example("scorecard")[0], Counting(by="day", dialect=dialect), "Card", weight="weight"
    )
    (parsed,) = sqlglot.parse(
        without_suffixes(query), {**PARSED_AS, "postgresql": "postgres"}.get(dialect, dialect)
    )
    assert parsed.named_selects[:2] == ["rulewood_key", "made_for"]


@pytest.mark.parametrize("target", ["loss", "region"])
def test_a_number_or_several_classes(database, target, result_of):
    model = fitted("tree", parts_of(applicants(600, 0), target).training)
    assert_same(result_of(database, model, weight="weight"), model, counted(model, ROWS, "weight"))


def test_by_month_and_by_a_code_and_without_outcomes(database, result_of):
    model, rows = example("rules")[0], ROWS.drop(columns="bad")
    expected = counted(model, rows.assign(day=rows.day.dt.to_period("M").dt.start_time))
    found = assert_same(result_of(database, model, rows, "month", outcomes=False), model, expected)
    with pytest.raises(RulewoodError, match="cannot be shown by week"):
        watch(model, None, found, "week")
    coded = ROWS.assign(ds=ROWS.day.dt.strftime("%Y%m%d"))
    assert_same(result_of(database, model, coded, "code", by="ds"), model, counted(model, ROWS))


def test_another_revisions_result_is_refused_by_name(sqlite, result_of):
    model = example("rules")[0]
    other = replace(model, rules=(model.rules[1], model.rules[0]))
    with pytest.raises(RulewoodError, match="query of “Policy, “7”, revision 2”"):
        read_result(result_of(sqlite, model), other, Limits())


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda result: result.head(100), "but this file has 100"),
        (lambda result: pd.concat([result, result]), "Export the whole result"),
        (lambda result: result.head(0), "no rows"),
        (lambda result: result.assign(n_rows=result.n_rows + (result.index == 50)), "do not add up"),
        (lambda result: result.assign(cell_number=result.cell_number + 1), "do not add up"),
        (lambda result: result.assign(period_code=20241399), "do not add up"),
        (lambda result: result.set_axis(result.iloc[0], axis=1), "with the names of its columns"),
    ],
)
def test_a_spoilt_result_is_refused(sqlite, result_of, spoil, said):
    model = example("rules")[0]
    path = result_of(sqlite, model)
    spoil(pd.read_csv(path)).to_csv(path, index=False)
    with pytest.raises(RulewoodError, match=said):
        read_result(path, model, Limits())


def test_a_result_may_come_in_capitals_or_as_parquet(sqlite, result_of, tmp_path):
    model = example("rules")[0]
    result = pd.read_csv(result_of(sqlite, model)).rename(columns=str.upper)
    result.to_csv(tmp_path / "a", sep="\t", index=False, float_format="%.10E")
    result.to_parquet(tmp_path / "b")
    for name in "ab":
        assert_same(tmp_path / name, model, counted(model, ROWS))
