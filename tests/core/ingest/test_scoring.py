from datetime import datetime

import pytest

from tests.core.ingest.files import contents, values, workbook
from trees.core.base.errors import RulewoodError
from trees.core.data.table import Feature, Kind, Notation
from trees.core.ingest import ReadOptions, read_for_scoring

TRAINING = "amount;day;town;code\n1,5;13/04/2024;Paris;007\n2;14/04/2024;PARIS;007\n3;1/5/2024;Paris;7\n"


@pytest.fixture
def score(read, write):
    def score(data, training=TRAINING, **options):
        features = [column.feature for column in read(training, **options).table]
        return read_for_scoring(write(data), features)

    return score


def test_a_row_reads_the_same_alone_as_in_a_file(score):
    rows = ["1.234;03/04/2024;PARIS ;7", "2.5;2024-03-04;NA;007", "abc;12/25/2024;;7.0", "?;-;paris;"]
    expected = [
        [1234, datetime(2024, 4, 3), "Paris", "7"],
        [2.5, datetime(2024, 3, 4), "NA", "007"],
        [None, None, None, "7.0"],
        [None, None, "paris", None],
    ]
    together = score("\n".join(["amount;day;town;code", *rows]))
    assert [list(row) for row in zip(*map(values, together.table), strict=True)] == expected
    assert together.unreadable == {"amount": 1, "day": 1}
    for row, cells in zip(rows, expected, strict=True):
        assert [values(column)[0] for column in score(f"amount;day;town;code\n{row}").table] == cells


def test_order_and_extra_columns_do_not_matter_and_cells_stay_as_written(score):
    scored = score("Export\nnote,B,a\n hi ,x,1.50\n", "a,b\n1,x\n")
    assert contents(scored.table) == {"a": ("number", [1.5]), "b": ("category", ["x"])}
    assert scored.cells.to_pydict() == {"note": [" hi "], "B": ["x"], "a": ["1.50"]}


def test_missing_columns_are_named(score):
    with pytest.raises(RulewoodError, match="“day”, “code”"):
        score("amount,town\n1,Paris\n")


def test_a_model_that_saw_iso_dates_guesses_no_order(score):
    scored = score("d\n03/04/2024\n03/04/24\n25/03/2024\n", "d\n2024-01-01\n")
    assert values(scored.table["d"]) == [None, None, datetime(2024, 3, 25)]
    assert values(score("d\n03/04/24\n", "d\n24/01/31\n", date_order="ymd").table["d"]) == [
        datetime(2003, 4, 24)
    ]


def test_the_analysts_answers_are_remembered(score):
    scored = score("x\n>200\n-999\n", "x\n1\n>100\n", unreadable={"x": "bound"}, blanks=["-999"])
    assert (values(scored.table["x"]), scored.unreadable) == ([200, None], {})
    assert score("x\n>200\n", "x\n1\n").unreadable == {"x": 1}


def test_a_workbooks_numbers_have_no_decimal_comma(score):
    assert values(score(workbook(s=[["x"], [1.234]]), "x\n1,5\n").table["x"]) == [1.234]


def test_options_replace_the_stored_notation(write):
    scored = read_for_scoring(write("x;y\n1,234;k\n"), [Feature("x", Kind.NUMBER)], ReadOptions(decimal=","))
    assert values(scored.table["x"]) == [1.234]


def test_categories_that_were_numbers_or_booleans(write):
    features = [
        Feature("n", Kind.CATEGORY, ("1", "2.5"), notation=Notation(literal="number")),
        Feature("b", Kind.CATEGORY, ("False", "True"), notation=Notation(literal="boolean")),
    ]
    table = read_for_scoring(write("n,b\n1.0,TRUE\n2.50,0\nNA,maybe\n"), features).table
    assert [values(column) for column in table] == [["1", "2.5", None], ["True", "False", "maybe"]]


def test_a_model_without_columns_still_counts_rows(write):
    assert read_for_scoring(write("a\n1\n2\n"), []).table.n_rows == 2
