"""A column that arrives with another type gives the same answer, or an error that names it."""

import codecs
from dataclasses import replace
from datetime import datetime
from io import StringIO
from math import nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.core.export.models import cut, each_category, sample_of, tree_of, weather
from tests.core.export.runs import DATABASES, in_jpmml, in_python, module_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.frames import table_like
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.data.table import Table
from trees.core.export import as_file, export
from trees.core.ingest import ReadOptions, read_for_scoring, read_table
from trees.core.scoring import score
from trees.core.verify import Original, verify

TRUE_THEN_FALSE = [
    [True, False],
    [1, 0],
    [1.0, 0.0],
    ["TRUE", " false"],
    ["yes", "No"],
    ["Y", "n"],
    ["t", "f"],
]


def by_category(values):
    """One leaf for each value, and its place as the answer. Others go with the last."""
    sample = sample_of({"x": values, "y": range(len(values))}, task="classification")
    return tree_of(sample, [each_category(0, len(values), sample.table["x"].values[-1])])


def from_file(tmp_path, text, **options):
    (path := tmp_path / "t.csv").write_text(text)
    return select(read_table(path, ReadOptions(**options)).table, Roles(target="y")).sample


def in_the_app(model, cells):
    table = table_like(pd.DataFrame({"x": cells}), model.used_features)
    return score(model, table).results["prediction"].to_pylist()


@pytest.fixture(params=["python", "jpmml", *DATABASES])
def strict(request):
    """As `run`, without pypmml, which takes whatever is invalid for a blank."""
    if runner := {"python": in_python, "jpmml": in_jpmml}.get(request.param):
        return lambda model, rows: runner(model, pa.table(rows))
    database = request.getfixturevalue(request.param)
    return lambda model, rows: database.run(export(model, "sql", dialect=database.dialect), pa.table(rows))


@pytest.mark.parametrize("fitted", [[True, False], ["True", "False"], ["yes", "no"], ["Y", "N"]], ids=str)
def test_yes_and_no_mean_the_same_in_every_form(run, fitted):
    tree = by_category(fitted)
    for cells in TRUE_THEN_FALSE:
        assert run(tree, {"x": cells})["prediction"] == in_the_app(tree, cells) == [0, 1], cells


def test_a_flag_that_is_only_ever_yes_or_blank(run):
    sample = sample_of({"x": ["Y", None], "y": [1, 0]})
    tree = tree_of(sample, [replace(each_category(0, 2, 1), routes={0.0: 0})])
    assert run(tree, {"x": [True, None, False]})["prediction"] == [1, 0, 0]


def test_letters_are_not_answers(run):
    assert run(by_category(["F", "M"]), {"x": ["F", "f", "0", "no"]})["prediction"] == [0, 1, 1, 1]


def test_a_bit_column_in_mysql(mysql):
    cursor = mysql.connection.cursor()
    cursor.execute("CREATE TEMPORARY TABLE bits (x BIT(1))")
    cursor.execute("INSERT INTO bits VALUES (1), (0)")
    cursor.execute(export(by_category(["yes", "no"]), "sql", dialect="mysql", table="bits"))
    assert [row[1] for row in cursor.fetchall()] == [0, 1]


@pytest.mark.parametrize(
    "codes", [["00123", "04560", "99999"], ["013800138000", "000000000012", "999999999999"], ["1", "25", "3"]]
)
def test_codes_that_were_loaded_as_numbers(run, codes):
    tree = by_category(codes)
    for cells in (codes, [*map(int, codes)], [*map(float, codes)]):
        assert run(tree, {"x": cells})["prediction"] == in_the_app(tree, cells) == [0, 1, 2], cells


def test_a_shorter_code_is_new_among_codes_of_several_widths(run):
    tree = by_category(["011", "01", "2"])
    assert in_the_app(tree, ["011", "11"]) == [0, 2]
    assert run(tree, {"x": ["011", "01"]})["prediction"] == [0, 1]


@pytest.mark.parametrize(
    ("categories", "cells"),
    [
        (["007", "07", "x"], [7]),
        (["00123", "A1234"], [123]),
        (["1.10", "1.100"], [1.1]),
        (["yes", "no", "maybe"], [True]),
    ],
)
def test_categories_that_cannot_be_told_again_are_refused(strict, categories, cells):
    tree = by_category(categories)
    assert strict(tree, {"x": categories})["prediction"] == [*range(len(categories))]
    with pytest.raises(Exception, match=r"""[“'"`]x[”'"`]"""):
        strict(tree, {"x": cells})
    with pytest.raises(ValueError, match="“x” must hold text"):
        in_the_app(tree, cells)


@pytest.mark.parametrize("text", ["15.5%", "1,200", "12k"])
def test_text_among_numbers_is_refused(strict, text):
    tree = tree_of(sample_of({"rate": [1, 2], "y": [0, 1]}), [cut(0, 1.5)])
    with pytest.raises(Exception, match=r"""[“'"`]rate[”'"`]"""):
        strict(tree, {"rate": ["1", text]})


@pytest.mark.parametrize("server", ["duckdb", "postgresql"])
def test_nan_in_a_database_is_refused(request, server):
    tree = tree_of(sample_of({"x": [1, 2], "y": [0, 1]}), [cut(0, 1.5)])
    with pytest.raises(Exception, match="“x” must hold plain numbers"):
        request.getfixturevalue(server).run(export(tree, "sql", dialect=server), pa.table({"x": [1, nan]}))


@pytest.mark.parametrize("cell", ["03/04/2024", 45_000])
def test_a_date_that_is_not_iso_is_refused(strict, cell):
    sample = sample_of({"day": pd.to_datetime(["2024-01-01", "2024-05-05"]), "y": [0, 1]})
    tree = tree_of(sample, [cut(0, (datetime(2024, 3, 20) - datetime(1970, 1, 1)).total_seconds())])
    assert strict(tree, {"day": ["2024-03-04", "2024-04-03 10:00:00"]})["prediction"] == [0, 1]
    with pytest.raises(Exception, match=r"""[“'"`]day[”'"`]"""):
        strict(tree, {"day": [cell]})


def test_a_category_that_pandas_reads_as_a_blank(tmp_path):
    text = "x,y\nNA,Namibia\nDE,Germany\n,unknown\n"
    split = replace(each_category(0, 3), routes={0.0: 0, 1.0: 1}, blank=2)
    predict = module_of(tree_of(from_file(tmp_path, text), [split]))["predict"]
    with pytest.raises(ValueError, match="'x' has blanks, which may be the category 'NA'"):
        predict(pd.read_csv(StringIO(text)))
    assert predict(pd.read_csv(StringIO(text), keep_default_na=False)).tolist() == [
        "Namibia",
        "Germany",
        "unknown",
    ]


NARROW = np.array([0.1, 0.10000001, -999.99, 0.7, 0.70000005, 123456.7, 123456.8], np.float32)
LABELS = [
    "≤ 0.1",
    "(0.1, 0.7]",
    "special -999.99",
    "(0.1, 0.7]",
    "(0.7, 123456.7]",
    "(0.7, 123456.7]",
    "> 123456.7",
]


def narrow_bins(values):
    sample = sample_of({"x": values, "y": [0, 1, 0, 1, 0, 1, 0]}, special={"x": (-999.99,)})
    return fit_bins(sample, BinParams(cuts={"x": (0.1, 0.7, 123456.7)}))


def test_a_model_of_32_bit_floats_knows_them_however_they_are_widened(run):
    bins = narrow_bins(NARROW)
    for cells in (NARROW, NARROW.astype(float), [float(str(value)) for value in NARROW]):
        table = table_like(pd.DataFrame({"x": cells}), bins.used_features)
        assert run(bins, {"x": cells})["x_bin"] == score(bins, table).results["x_bin"].to_pylist() == LABELS


@pytest.mark.parametrize("server", ["duckdb", "postgresql", "mysql"])
def test_any_model_reads_a_32_bit_column_as_it_was_meant(request, server):
    database, bins = request.getfixturevalue(server), narrow_bins([float(str(value)) for value in NARROW])
    query = export(bins, "sql", dialect=server)
    assert database.run(query, pa.table({"x": NARROW}))["x_bin"] == LABELS
    assert database.run(query, pa.table({"x": [0.10000000149011612]}))["x_bin"] == ["(0.1, 0.7]"]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_32_bit_floats_in_python(dtype):
    transform = module_of(narrow_bins([float(str(value)) for value in NARROW]))["transform"]
    frame = pd.DataFrame({"x": pd.Series([*NARROW, None], dtype=dtype)})
    assert transform(frame)["x_bin"].tolist() == [*LABELS, "missing"]
    assert [transform({"x": value})["x_bin"] for value in NARROW] == LABELS
    assert frame["x"].dtype == dtype


@pytest.mark.parametrize("format", ["sql", "python", "pmml"])
def test_exports_say_how_a_percentage_is_given(tmp_path, format):
    tree = tree_of(from_file(tmp_path, "x,y\n5%,a\n25%,b\n"), [cut(0, 0.15)])
    assert "0.155 for 15.5%" in export(tree, format)


def test_only_sql_servers_file_has_a_byte_order_mark():
    files = [as_file(export(weather(), "sql", dialect=name), "sql") for name in ("sqlserver", "mysql")]
    assert [file.startswith(codecs.BOM_UTF8) for file in files] == [True, False]


def test_snowflake_finds_names_as_it_stores_them():
    rows = {"age": [1, 2, 2], "月 income": [1, 1, 2]}
    tree = tree_of(sample_of(rows | {"y": [*"abc"]}), [cut(0, 1.5), None, cut(1, 1.5)])
    query = export(tree, "sql", dialect="snowflake", table="sales.customers")
    assert all(part in query for part in ('t."AGE"', 't."月 income"', '"SALES"."CUSTOMERS"', 'AS "RULE_ID"'))
    query = export(tree, "sql", dialect="snowflake", table='"sales"."customers"')
    assert all(part in query for part in ('t."age"', '"sales"."customers"', 'AS "rule_id"'))


def split_at_noon(tmp_path, suffixes):
    early, late = suffixes
    sample = from_file(tmp_path, f"t,y\n2024-01-01 01:00:00{early},early\n2024-01-01 23:00:00{late},late\n")
    return tree_of(sample, [cut(0, (datetime(2024, 1, 1, 12) - datetime(1970, 1, 1)).total_seconds())])


@pytest.mark.parametrize(("suffixes", "own"), [(["+08:00", "+08:00"], "+08:00"), (["Z", "+01:00"], "Z")])
def test_times_on_the_models_own_clock(strict, tmp_path, suffixes, own):
    cells = [f"2024-01-01 12:00:00{own}", f"2024-01-01T12:00:01{own}", "2024-01-01 11:00:00", "2024-01-02"]
    assert strict(split_at_noon(tmp_path, suffixes), {"t": cells})["prediction"] == ["early", "late"] * 2


def test_times_in_another_zone_are_moved_or_refused(request, strict, tmp_path):
    tree = split_at_noon(tmp_path, ["+08:00", "+08:00"])
    rows = {"t": ["2024-01-01 04:00:00Z", "2023-12-31 23:00:01-05:00", "2024-01-01 12:30:00+09:00"]}
    if request.node.callspec.params["strict"] in ("python", "duckdb", "postgresql"):
        assert strict(tree, rows)["prediction"] == ["early", "late", "early"]
    else:
        with pytest.raises(Exception, match=r"""[“`]t[”`]"""):
            strict(tree, rows)


def test_a_data_frames_zone_is_kept(duckdb):
    times = pd.Series(pd.to_datetime(["2024-07-01 08:00", "2024-07-01 10:00"])).dt.tz_localize(
        "Europe/Berlin"
    )
    sample = sample_of({"x": times, "y": [0, 1]})
    tree = tree_of(sample, [cut(0, (datetime(2024, 7, 1, 9) - datetime(1970, 1, 1)).total_seconds())])
    in_utc = pd.DataFrame({"x": times.dt.tz_convert("UTC")})
    assert in_the_app(tree, in_utc["x"]) == module_of(tree)["predict"](in_utc).tolist() == [0, 1]
    duckdb.connection.register("in_utc", in_utc)
    found = duckdb.connection.sql(export(tree, "sql", dialect="duckdb", table="in_utc"))
    assert found.select("prediction").fetchall() == [(0,), (1,)]


def test_a_32_bit_parquet_file_is_verified_as_it_is_loaded(tmp_path):
    pd.DataFrame({"x": NARROW, "y": [0, 1, 0, 1, 0, 1, 0]}).to_parquet(path := tmp_path / "t.parquet")
    sample = select(read_table(path).table, Roles(target="y", special={"x": (-999.99,)})).sample
    bins = fit_bins(sample, BinParams(cuts={"x": (0.1, 0.7, 123456.7)}))
    reading = read_for_scoring(path, bins.used_features)
    assert score(bins, reading.table).results["x_bin"].to_pylist() == LABELS
    assert verify(bins, reading.table, original=Original(path, reading)).ok


def test_codes_of_labels_may_arrive_as_floats(run):
    sample = sample_of({"x": ["yes", "no"], "y": [0, 1]})
    column = sample.table["x"]
    column = replace(column, notation=replace(column.notation, spellings={"0": "yes", "1": "no"}))
    tree = tree_of(replace(sample, table=Table.of([column])), [each_category(0, 2)])
    assert run(tree, {"x": [0.0, 1.0]})["prediction"] == in_the_app(tree, [0.0, 1.0]) == [0, 1]


def test_a_typed_file_that_lost_its_codes_is_not_scored(tmp_path):
    pd.DataFrame({"x": [123]}).to_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(ValueError, match="“x” must hold text as it was written: “123”"):
        read_for_scoring(path, by_category(["00123", "A1234"]).used_features)


def test_duckdb_names_the_column_where_it_quotes_no_line(duckdb):
    duckdb.connection.register("rates", pa.table({"x": ["5%"]}))
    tree = tree_of(sample_of({"x": [1, 2], "y": [0, 1]}), [cut(0, 1.5)])
    with pytest.raises(Exception, match="“x” must hold plain numbers"):
        duckdb.connection.sql(export(tree, "sql", dialect="duckdb", table="rates")).fetchall()


def test_a_point_that_may_mark_thousands_is_refused(tmp_path):
    predict = module_of(tree_of(from_file(tmp_path, "x;y\n2,5;a\n1.234;b\n"), [cut(0, 100)]))["predict"]
    assert [predict({"x": x}) for x in (1.234, "0.125", "1234.5")] == ["a", "a", "b"]
    with pytest.raises(ValueError, match=r"'x' cannot be '1\.234'"):
        predict({"x": "1.234"})
