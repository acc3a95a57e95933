"""Files loaded as an engineer loads them, with each program's own types, give the app's answers."""

import random
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb as duck
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.core.export.runs import in_jpmml, in_pmml, module_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import export
from trees.core.ingest import ReadOptions, read_table
from trees.core.scoring import score
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # pandas' call of calamine
N_ROWS = 40
WORDS = [("yes", "no"), ("Y", "N"), ("True", "False"), ("TRUE", "false"), ("t", "f"), ("是", "否")]
POOLS = {
    "whole": lambda r: r.sample(range(-50, 5_000), 5),
    "float": lambda r: [round(r.uniform(-9, 9), r.randint(1, 6)) for _ in range(5)],
    "amount": lambda r: [Decimal(r.randint(-99_999, 999_999)).scaleb(-2) for _ in range(5)],
    "day": lambda r: [date(2020, 1, 1) + timedelta(days) for days in r.sample(range(999), 5)],
    "time": lambda r: [datetime(2024, 3, 1) + timedelta(seconds=s) for s in r.sample(range(1, 999_999), 5)],
    "flag": lambda r: [True, False],
    "answer": lambda r: r.choice(WORDS),
    "code": lambda r: [
        f"{code:0{width}}" for width in [r.choice([5, 11])] for code in (7, *r.sample(range(10**width), 3))
    ],
    "grade": lambda r: r.sample(range(1, 20), 4),
    "town": lambda r: ["北京", "Bern", "d'Or", "São Paulo"],
}


def random_cells(seed):
    """Every kind of column, about half of them with blanks, and a target that is a function of the row."""
    r, cells, classes = random.Random(seed), {}, {}
    for name, pool in POOLS.items():
        values = [*pool(r), *[None] * r.randint(0, 1)]
        cells[name] = r.sample([values[row % len(values)] for row in range(N_ROWS)], N_ROWS)
    rows = zip(*cells.values(), strict=True)
    return cells | {"y": [classes.setdefault(row, r.choice(["bad", "good"])) for row in rows]}


def write(cells, path):
    if path.suffix == ".parquet":
        return pq.write_table(pa.table(cells), path)
    frame = pd.DataFrame(cells, dtype=object)
    if path.suffix == ".csv":
        return frame.to_csv(path, index=False)
    frame["amount"] = frame["amount"].astype(float)
    return frame.to_excel(path, index=False, engine="xlsxwriter")


def by_pandas(path):
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="calamine")
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


def by_duckdb(path):
    """Its reader of workbooks is a download, so those come through pandas."""
    with duck.connect(config={"threads": 1}) as database:
        loaded = (
            database.from_df(by_pandas(path)) if path.suffix == ".xlsx" else database.sql(f"FROM '{path}'")
        )
        return loaded.to_arrow_table()


def in_sqlite(model, path):
    frame = by_pandas(path).astype({"amount": float})  # sqlite3 takes no Decimal
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(export(model, "sql"), database).to_dict("list")


def for_pmml(path):
    """With dates as ISO text and amounts as doubles, which is all that the scorers' own APIs take."""
    rows = pa.Table.from_pandas(by_pandas(path).astype({"amount": float})).drop_columns("y")
    for name in ("day", "time"):
        rows = rows.set_column(rows.column_names.index(name), name, rows[name].cast(pa.string()))
    return rows


@pytest.fixture(
    scope="module", params=[(s, kind) for s in range(4) for kind in ("csv", "parquet", "xlsx")], ids=str
)
def fitted(request, tmp_path_factory):
    seed, kind = request.param
    cells, path = random_cells(f"{seed}{kind}"), tmp_path_factory.mktemp("native") / f"table.{kind}"
    write(cells, path)
    table = read_table(path, ReadOptions(types={"code": "category", "grade": "category"})).table
    sample = select(table, Roles(target="y")).sample
    tree = learn(sample, TreeParams(prune="none")).tree
    bins = fit_bins(sample, BinParams(method="quantile", max_bins=6, min_category_rows=1))
    assert len(bins.used_features) == len(POOLS)
    return path, cells["y"], tree, bins, table


@pytest.mark.parametrize("engine", ["pandas", "sqlite", "duckdb", "postgresql", "pypmml", "jpmml"])
def test_random_files_agree_as_they_are_loaded(request, fitted, engine):
    path, y, tree, bins, table = fitted

    def run(model):
        if engine == "pandas":
            return module_of(model)["score"](by_pandas(path)).to_dict("list")
        if engine == "sqlite":
            return in_sqlite(model, path)
        if engine.endswith("pmml"):
            return (in_jpmml if engine == "jpmml" else in_pmml)(model, for_pmml(path))
        return request.getfixturevalue(engine).run(export(model, "sql", dialect=engine), by_duckdb(path))

    assert run(tree)["prediction"] == y
    for model in (tree, bins):
        found, expected = run(model), score(model, table).results.to_pydict()
        assert {name: found[name] for name in expected} == expected
