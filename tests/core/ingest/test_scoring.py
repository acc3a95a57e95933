from datetime import datetime

import pytest

from tests.core.ingest.files import contents, values, workbook
from trees.core.base.errors import RulewoodError
from trees.core.data.features import Feature, Kind, Notation
from trees.core.ingest import Question, ReadOptions, read_for_scoring

TRAINING = "amount;day;town;code\n1,5;13/04/2024;Paris;007\n2;14/04/2024;PARIS;007\n3;1/5/2024;Paris;7\n"


@pytest.fixture
def score(read, write):
    def score(data, training=TRAINING, answers=None, **options):
        features = [column.feature for column in read(training, **options).table]
        return read_for_scoring(write(data), features, ReadOptions(**answers or {}))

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
    blank = {"unreadable": {"amount": "blank", "day": "blank"}}
    for row, cells in zip(rows, expected, strict=True):
        assert [
            values(column)[0] for column in score(f"amount;day;town;code\n{row}", answers=blank).table
        ] == cells


def test_order_and_extra_columns_do_not_matter_and_cells_stay_as_written(score):
    scored = score("Export\nnote,B,a\n hi ,x,1.50\n", "a,b\n1,x\n")
    assert contents(scored.table) == {"a": ("number", [1.5]), "b": ("category", ["x"])}
    assert scored.cells.to_pydict() == {"note": [" hi "], "B": ["x"], "a": ["1.50"]}


def test_missing_columns_are_named(score):
    with pytest.raises(RulewoodError, match="“day”, “code”"):
        score("amount,town\n1,Paris\n")


def test_a_model_that_saw_iso_dates_guesses_no_order(score):
    scored = score("d\n03/04/2024\n03/04/24\n25/03/2024\n", "d\n2024-01-01\n", {"unreadable": {"d": "blank"}})
    assert values(scored.table["d"]) == [None, None, datetime(2024, 3, 25)]
    assert values(score("d\n03/04/24\n", "d\n24/01/31\n", date_order="ymd").table["d"]) == [
        datetime(2003, 4, 24)
    ]


def test_the_analysts_answers_are_remembered(score):
    scored = score("x\n>200\n-999\n", "x\n1\n>100\n", unreadable={"x": "bound"}, blanks=["-999"])
    assert (values(scored.table["x"]), scored.unreadable) == ([200, None], {})
    assert score("x\n>200\n2\n", "x\n1\n").unreadable == {"x": 1}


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


def asked(score, data, training):
    """What the column holds after each answer to the question that it raises."""
    with pytest.raises(Question) as raised:
        score(data, training)
    answers = (choice.apply(ReadOptions()).model_dump() for choice in raised.value.choices)
    return [values(score(data, training, answer).table["x"]) for answer in answers]


@pytest.mark.parametrize(
    ("data", "training", "readings"),
    [
        ("5.2\n0\n(1.5)", "5%", [[0.052, 0, -0.015], [5.2, 0, -1.5]]),
        ("5.2\n5.4%", "5%", [[0.052, 0.054], [5.2, 0.054]]),
        ("5.2%\n7 %", "5.5", [[5.2, 7], [0.052, 0.07]]),
        ("12k\n13k", "5", [[None, None]]),
        ("12k", "5", [[None]]),
        (">7\n>8\n1", "5", [[7, 8, 1], [None, None, 1]]),
    ],
)
def test_numbers_that_are_not_written_as_the_models_were_are_asked_about(score, data, training, readings):
    assert asked(score, f"x\n{data}\n", f"x\n{training}\n") == readings


def test_dates_in_an_order_that_the_model_never_saw_are_asked_about(score):
    readings = asked(score, "x\n03/04/2024\n", "x\n2024-01-01\n")
    assert readings == [[datetime(2024, 4, 3)], [datetime(2024, 3, 4)], [None]]


def test_one_cell_in_a_hundred_may_be_unreadable(score):
    assert score("x\n" + "1\n" * 198 + "12k\n" * 2, "x\n5\n").unreadable == {"x": 2}
    with pytest.raises(Question, match="3 cells cannot be read, such as “12k” on line 199"):
        score("x\n" + "1\n" * 197 + "12k\n" * 3, "x\n5\n")


def test_percentages_need_no_question_where_nothing_is_in_doubt(score, write):
    assert values(score("x,y\n7%,a\n0,a\nNA,a\n", "x\n5%\n").table["x"]) == [0.07, 0, None]
    unrecorded = Feature("x", Kind.NUMBER)  # as in a model file of the first format
    assert values(read_for_scoring(write("x\n7%\n"), [unrecorded]).table["x"]) == [0.07]


def test_a_table_with_and_without_percent_signs_is_asked_about(read):
    with pytest.raises(Question, match=r"“5\.2%”, but “5\.0” has no % sign") as raised:
        read("x\n5.0\n5.2%\n")
    tables = [read("x\n5.0\n5.2%\n", **choice.changes).table for choice in raised.value.choices]
    assert [values(table["x"]) for table in tables] == [[0.05, 0.052], [5, 0.052]]


def test_an_optional_column_raises_no_question(write):
    weight = Feature("w", Kind.NUMBER)
    assert read_for_scoring(write("w\n12k\n5%\n6\nx\n"), [], optional=[weight]).unreadable == {"w": 2}
