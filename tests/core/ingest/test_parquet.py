import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.core.ingest.files import contents, values
from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind, Notation
from trees.core.data.table import Column, Table
from trees.core.parquet import load_page, load_table, save_table

ROWS = 140_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    numbers = np.arange(ROWS)
    table = Table.of(
        [
            Column("n", Kind.NUMBER, numbers / 2),
            Column.of_text("key", pa.array([f"k{n}" for n in numbers]), Kind.TEXT),
            Column.of_text("half", pa.array(np.where(numbers < ROWS / 2, "z", "a"))),
        ]
    )
    save_table(table, path := tmp_path_factory.mktemp("stored") / "table")
    return table, path


def test_kinds_values_and_notation_are_kept():
    notation = Notation(decimal=",", date_order="dmy", trimmed=True, spellings={"PARIS": "Paris"})
    table = Table.of(
        [
            Column("a", Kind.NUMBER, np.array([0.1, np.nan]), special=(-9.0,), notation=notation),
            Column("a.b", Kind.DATE, np.array([np.nan, -86_401.0])),
            Column.of_text("城", pa.array(["Paris", None]), notation=notation),
            Column.of_text("key", pa.array(["007", "006"]), Kind.TEXT),
            Column.of_text("empty", pa.array([None, None], pa.string())),
        ]
    )
    save_table(table, file := io.BytesIO())
    loaded = load_table(file)
    assert contents(loaded) == contents(table)
    assert [column.feature for column in loaded] == [column.feature for column in table]
    assert load_table(file, ["key", "a"]).names == ["key", "a"]
    assert load_table(file, []).n_rows == 2
    with pytest.raises(RulewoodError, match="no column “z”"):
        load_table(file, ["z"])


def test_many_row_groups(large):
    table, path = large
    for loaded, column in zip(load_table(path), table, strict=True):
        assert loaded.categories == column.categories
        assert np.array_equal(loaded.values, column.values)


@pytest.mark.parametrize("start", [0, 65_530, ROWS - 3, ROWS, ROWS + 50])
def test_a_page(large, start):
    page, rows = load_page(large[1], start, 10, ["key", "n"]), range(start, min(start + 10, ROWS))
    assert page.n_rows == len(rows)
    assert [values(column) for column in page] == [[f"k{n}" for n in rows], [n / 2 for n in rows]]


def test_other_parquet_files_are_refused():
    pq.write_table(pa.table({"a": [1]}), file := io.BytesIO())
    with pytest.raises(RulewoodError, match="not a stored table"):
        load_table(file)
