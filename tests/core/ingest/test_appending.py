"""A later file below a table's rows, beside pandas' concat."""

import numpy as np
import pandas as pd
import pytest

from tests.months import month
from trees.core.base.errors import RulewoodError
from trees.core.data.overlap import NOWHERE, places_in
from trees.core.data.roles import Roles
from trees.core.data.stacking import first_files
from trees.core.ingest import Limits, Question, ReadOptions, read_table
from trees.core.ingest.appending import AppendOptions, append
from trees.core.validation import Validation, divide

JANUARY, FEBRUARY = month(1, 200), month(2, 80, homes=("Own", "Rent", "Boat"))


def cells(table):
    return {column.name: column.texts() for column in table}


@pytest.fixture
def saved(tmp_path):
    def saved(frame, name="file.csv", **how):
        (frame.to_parquet if name.endswith("parquet") else frame.to_csv)(tmp_path / name, index=False, **how)
        return tmp_path / name

    return saved


@pytest.fixture
def read(saved):
    return lambda *frames: read_table(saved(pd.concat(frames), "whole.csv")).table


def answered(table, path, *labels):
    """After choosing these answers, one for each question."""
    with pytest.raises(Question) as asked:
        append(table, path, options := AppendOptions())
    for question, label in zip(asked.value.questions, labels, strict=True):
        options = next(choice for choice in question.choices if choice.label == label).apply(options)
    return append(table, path, options)


@pytest.mark.parametrize(
    ("frame", "name", "how"),
    [
        (FEBRUARY, "a.csv", {}),
        (FEBRUARY[FEBRUARY.columns[::-1]].rename(columns=str.upper), "a.csv", {}),
        (FEBRUARY, "a.tsv", {"sep": "\t", "encoding": "utf-16"}),
        (FEBRUARY, "a.csv.gz", {"sep": ";", "decimal": ","}),
        (FEBRUARY.assign(day=pd.to_datetime(FEBRUARY.day)), "a.parquet", {}),
        (FEBRUARY.assign(home=FEBRUARY.home.replace({"Own": "OWN", "Rent": " rent "})), "a.csv", {}),
    ],
)
def test_however_it_was_saved_it_is_as_if_the_files_were_one(read, saved, frame, name, how):
    found = append(read(JANUARY), saved(frame, name, **how), AppendOptions())
    assert cells(found.table) == cells(read(JANUARY, FEBRUARY))
    assert found.table.added == (80,)
    assert "“home” has new categories: “Boat”." in found.notes
    assert cells(first_files(found.table, 0)) == cells(read(JANUARY))


def test_it_is_read_as_the_table_was_and_not_as_it_looks(saved):
    first = pd.DataFrame({"day": ["25/03/2024", "01/04/2024"], "code": ["007", "A12"], "ok": ["Yes", "No"]})
    later = pd.DataFrame({"day": ["02/05/2024", "03/05/2024"], "code": ["007", "12"], "ok": ["TRUE", "N/A"]})
    table = append(read_table(saved(first)).table, saved(later), AppendOptions()).table
    assert cells(table.take(np.array([2, 3]))) == {
        "day": ["2024-05-02", "2024-05-03"],
        "code": ["007", "12"],
        "ok": ["Yes", ""],
    }


def test_the_first_files_layout_serves_where_the_file_does_not_show_its_own(saved):
    first = ReadOptions(separator="~")
    table = read_table(saved(JANUARY, sep="~"), first).table
    found = append(table, saved(FEBRUARY, sep="~"), AppendOptions(), first)
    assert (found.table.n_rows, found.options.separator) == (280, "~")


def test_missing_and_extra_columns_are_named(read, saved):
    path = saved(FEBRUARY.drop(columns="bad").rename(columns={"debt": "dti"}).assign(branch="North"))
    found = answered(read(JANUARY), path, "It is the file’s “dti”", "Leave it blank in the new rows")
    assert cells(found.table) == cells(read(JANUARY, FEBRUARY.assign(bad=None)))
    assert "Left out columns that the table does not have: “branch”." in found.notes
    assert "These columns are blank in all the new rows: “bad”." in found.notes


def test_another_tables_file_and_too_many_rows_are_refused(read, saved):
    with pytest.raises(RulewoodError, match=r"none of the table’s columns. It has “x”, “y”"):
        append(read(JANUARY), saved(pd.DataFrame({"x": [1, 2], "y": [3, 4]})), AppendOptions())
    with pytest.raises(RulewoodError, match="limit of 250 rows"):
        append(read(JANUARY), saved(FEBRUARY), AppendOptions(), limits=Limits(rows=250))


FEW_VALUES = ["home", "bad"]


@pytest.mark.parametrize("columns", [JANUARY.columns, FEW_VALUES])
def test_the_same_rows_are_noticed_in_any_order_and_format(read, saved, columns):
    table, again = read(JANUARY[columns]), saved(JANUARY[columns][::-1], "again.parquet")
    with pytest.raises(Question, match="every row of this file"):
        append(table, again, AppendOptions(repeats="skip"))
    assert answered(table, again, "Append them again").table.n_rows == 400


@pytest.mark.parametrize("columns", [JANUARY.columns, FEW_VALUES])
def test_a_file_that_has_grown_gives_only_its_new_rows(read, saved, columns):
    grown = pd.concat([JANUARY, FEBRUARY])[columns]
    found = answered(read(JANUARY[columns]), saved(grown), "Append only the other 80 rows")
    assert cells(found.table) == cells(read(grown))


def test_rows_that_are_alike_by_chance_are_not_repeats(read, saved):
    for number in range(2, 12):
        later = month(number, 150)[FEW_VALUES]
        assert append(read(JANUARY[FEW_VALUES]), saved(later), AppendOptions()).table.n_rows == 350
        assert (places_in(read(later), read(JANUARY[FEW_VALUES])) == NOWHERE).all()


def test_rows_are_found_in_another_table_wherever_they_stand(read):
    places = places_in(read(FEBRUARY, JANUARY[::-2]), read(JANUARY))
    assert places.tolist() == [NOWHERE] * 80 + [*range(199, -1, -2)]


def test_no_row_changes_sides_in_the_holdout(read, saved):
    table, roles = read(JANUARY), Roles(target="bad", exclusions=[{"formula": "income < 3000"}])
    before = divide(table, roles, Validation())
    after = divide(append(table, saved(FEBRUARY), AppendOptions()).table, roles, Validation()).validation_rows
    assert after[after < 200].tolist() == before.validation_rows.tolist()
    assert np.count_nonzero(after >= 200) == round(0.3 * (FEBRUARY.income >= 3000).sum())
