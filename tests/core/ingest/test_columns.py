from datetime import datetime

import pytest

from tests import datasets
from tests.core.ingest.files import asked, values
from trees.core.base.errors import RulewoodError
from trees.core.ingest import ReadOptions, read_table

NUMBERS = {
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "1 234,5": 1234.5,
    "1\u202f234\u202f567": 1234567,
    "1'234.5": 1234.5,
    "12,34,567": 1234567,
    "12.5%": 0.125,
    "1.1 %": 0.011,  # 1.1 / 100 is not
    "-0,7%": -0.007,
    "$1,200": 1200,
    "-$5.25": -5.25,
    "$-5": -5,
    "($1,200.50)": -1200.5,
    "12,50 €": 12.5,
    "EUR 7": 7,
    "３００元": 300,
    "−4": -4,
    "4-": -4,
    "+1,5E-3": 0.0015,
    "0.30000000000000004": 0.30000000000000004,
    "20240103": 20240103,
}
DAYS = [
    *("2024-03-04", "2024/3/4", "2024.03.04", "2024年3月4日", "4 Mar 2024", "04-MAR-24", "04Mar2024"),
    *("March 4th, 2024", "Mon, 4 March 2024", "2024-Mar-04", "２０２４年３月４日"),
]
MOMENTS = [
    *("2024-03-04 14:05", "2024-03-04T14:05:00.250Z", "2024-03-04 22:05:00+08:00", "Mar 4, 2024 2:05 PM"),
    *("2024年3月4日 14时05分", "2024/3/4 下午2:05:00"),
]


@pytest.mark.parametrize("cell", NUMBERS)
@pytest.mark.parametrize("mark", ",;")
def test_numbers_as_people_write_them(read_cells, cell, mark):
    three = "300%" if "%" in cell else "3"
    assert values(read_cells([cell, "", three], mark).table["x"]) == [NUMBERS[cell], None, 3]


@pytest.mark.parametrize("cell", ["10²", "1-2", "1,2,3", "1.2.3", "0x10", "1.2.10", "5%%", "14:30"])
def test_what_is_no_number(read_cells, cell):
    assert read_cells([cell, cell]).table["x"].categories == (cell,)


def test_a_fraction_after_many_whole_numbers(read_cells):
    assert values(read_cells([7] * 100_000 + [1.5]).table["x"])[-2:] == [7, 1.5]


def test_percentages_and_currencies_are_noted(read):
    notes = " ".join(read("a,b\n5%,$1\n6%,€2\n").notes)
    assert "“a”: percentages were divided by 100" in notes
    assert "“b”: amounts were read without “$”, “€”" in notes


@pytest.mark.parametrize(("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_a_number_that_reads_two_ways(read, cell, point, comma):
    text = f"x;y\n{cell};k\n"
    question = asked(read, text)
    assert "“x”" in str(question)
    assert [read(text, **choice.changes).table["x"].values[0] for choice in question.choices] == [
        point,
        comma,
    ]
    for other, value in (("2.5", point), ("2,5", comma)):
        assert read(f"x;y\n{cell};{other}\n").table["x"].values[0] == value
        assert read(f"x;y\n{cell};k\n{other};k\n").table["x"].values[0] == value
    assert read(f'x,y\n"{cell}",k\n').table["x"].values[0] == point


@pytest.mark.parametrize("number", ["1", "1%"])
def test_blank_words_among_numbers(read_cells, number):
    reading = read_cells([number, "NA", "N/A", "NULL", "?", "-", " ?", "", "#DIV/0!"])
    column = reading.report.columns[0]
    assert (column.type, column.blanks, column.distinct, column.unreadable) == ("number", 8, 1, 0)
    assert column.blank_words == {"NA": 1, "N/A": 1, "NULL": 1, "?": 2, "-": 1, "#DIV/0!": 1}
    assert any("7 cells with" in note for note in reading.notes)


@pytest.mark.parametrize("cells", [["NA", "DE", "FR"], ["None", "some"], ["none", "none", "all"], ["NA"]])
def test_blank_words_among_categories_are_categories(read_cells, cells):
    assert values(read_cells(cells).table["x"]) == cells


def test_the_analysts_own_blank_words(read):
    table = read("a,b\n1,unknown\n-999,x\n", blanks=["unknown", "-999"]).table
    assert [values(column) for column in table] == [[1, None], [None, "x"]]


@pytest.mark.parametrize(
    "cells",
    [["00123", "00124", "10000"], ["110101199003074514", None, "110101199003074515", "11010119900307451X"]],
)
def test_codes_keep_every_digit(read_cells, cells):
    column = read_cells(cells).table["x"]
    assert (column.kind, values(column)) == ("text", cells)


def test_repeated_codes_are_categories(read_cells):
    column = read_cells(["00123", "123", "NULL"] * 5).table["x"]
    assert (column.kind, column.categories) == ("category", ("00123", "123"))


def test_one_unreadable_cell_among_many(read_cells):
    reading = read_cells([1, 2] * 5000 + ["abc"])
    assert values(reading.table["x"])[-2:] == [2, None]
    assert reading.notes == ["“x”: 1 unreadable cell taken as blank (“abc” on line 10002)."]


def test_more_than_one_in_a_hundred_unreadable(read_cells):
    assert read_cells([1] * 198 + ["abc", "inf"]).report.columns[0].unreadable == 2
    cells = [1] * 197 + ["abc", "inf"]
    blank, category = (read_cells(cells, **choice.changes) for choice in asked(read_cells, cells).choices)
    assert values(blank.table["x"])[-3:] == [1, None, None]
    assert category.table["x"].categories == ("1", "abc", "inf")


def test_bounds_are_never_a_silent_blank(read_cells):
    cells = [1] * 1000 + [">100", "<0.5"]
    question = asked(read_cells, cells)
    assert "“>100” on line 1002" in str(question)
    answers = [values(read_cells(cells, **choice.changes).table["x"])[-2:] for choice in question.choices]
    assert answers == [[100, 0.5], [None, None], [">100", "<0.5"]]


def test_all_questions_come_at_once_and_answers_add_up(read, write):
    text = "a,b,c\n1,2,03/04/2024\n>5,<1,05/06/2024\n"
    options = ReadOptions()
    questions = asked(read, text).questions
    assert [str(question)[:3] for question in questions] == ["“a”", "“b”", "“c”"]
    for question in questions:
        options = question.choices[0].apply(options)
    assert [values(column)[1] for column in read_table(write(text), options).table] == [
        5,
        1,
        datetime(2024, 6, 5),
    ]


def test_dates_as_people_write_them(read_cells):
    assert set(values(read_cells(DAYS).table["x"])) == {datetime(2024, 3, 4)}
    reading = read_cells(MOMENTS)
    assert set(values(reading.table["x"])) == {datetime(2024, 3, 4, 14, 5)}
    assert "moved to UTC" in reading.notes[0]
    noon = read_cells(["1 Jan 1969 12:00 AM", "1 Jan 1969 12:00 PM", "2024-03"]).table["x"]
    assert values(noon) == [datetime(1969, 1, 1), datetime(1969, 1, 1, 12), datetime(2024, 3, 1)]


def test_an_unsettled_date_order_is_a_question(read_cells):
    cells = ["03/04/2024", "2024-01-31"]
    question = asked(read_cells, cells)
    assert "“x”" in str(question)
    answers = [values(read_cells(cells, **choice.changes).table["x"])[0] for choice in question.choices]
    assert answers == [datetime(2024, 4, 3), datetime(2024, 3, 4), "03/04/2024"]
    assert "date_order" in asked(read_cells, ["13/01/2024", "01/13/2024"]).choices[0].changes
    assert len(asked(read_cells, ["25/03/24"]).choices) == 3  # the year may come first


@pytest.mark.parametrize(("last", "month"), [("13.04.2024", 4), ("4/13/2024", 3)])
def test_one_cell_settles_the_date_order(read_cells, last, month):
    assert values(read_cells(["03/04/2024"] * 5000 + [last]).table["x"])[0].month == month


def test_an_answer_spares_a_column_in_another_order(read):
    table = read("a,b\n03/04/2024,12/31/2024\n", date_order="dmy").table
    assert [values(column) for column in table] == [[datetime(2024, 4, 3)], [datetime(2024, 12, 31)]]


@pytest.mark.parametrize("cell", ["2023-02-29", "2024-13-01", "2024-01-01 25:00", "0000-01-01"])
def test_a_date_that_does_not_exist(read_cells, cell):
    assert read_cells(["2024-02-29"] * 200 + [cell]).report.columns[0].unreadable == 1


@pytest.mark.parametrize(
    ("kind", "cells", "expected"),
    [
        ("number", ["007", "abc"], [7, None]),
        ("category", ["1", "2.0"], ["1", "2.0"]),
        ("text", ["abc", "ABC"], ["abc", "ABC"]),
        ("date", ["20240304", "45355"], [datetime(2024, 3, 4)] * 2),
        ("date", ["", "abc"], [None, None]),
        ("number", ["", ""], [None, None]),
    ],
)
def test_the_analyst_sets_a_type(read_cells, kind, cells, expected):
    column = read_cells(cells, types={"x": kind}).table["x"]
    assert (column.kind, values(column)) == (kind, expected)


def test_an_option_for_a_column_that_is_not_there(read_cells):
    with pytest.raises(RulewoodError, match="no column “z”"):
        read_cells([1], types={"z": "text"})


def test_usual_spellings_are_merged_and_can_be_kept(read_cells):
    cells = ["paris ", "PARIS", "Paris", "Rome"]
    reading = read_cells(cells)
    assert values(reading.table["x"]) == ["Paris", "Paris", "Paris", "Rome"]
    assert reading.table["x"].notation.spellings == {"paris": "Paris", "PARIS": "Paris"}
    assert reading.notes == ["“x”: merged “PARIS”, “paris” into “Paris”."]
    assert len(read_cells(cells, case={"x": "keep"}).table["x"].categories) == 4


def test_spellings_that_look_the_same_share_one_note(read):
    reading = read("x,y\n" + "Le Mans,1\nLa Paz,0\n" * 3 + "Le  Mans,1\nLa\u00a0Paz,0\n")
    assert reading.notes == ["“x”: merged spellings that differ only in spaces, as for “La Paz”, “Le Mans”."]


def test_any_spelling_of_yes_and_no(read_cells):
    assert (
        values(read_cells(["yes", "yes", "Y", "yEs", "no", "no", "NO"]).table["x"])
        == ["yes"] * 4 + ["no"] * 3
    )


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa"], ["hId", "hid"], ["T", "t"], ["good", "good."]])
def test_other_differences_are_kept_and_can_be_merged(read_cells, cells):
    reading = read_cells(cells)
    assert values(reading.table["x"]) == cells
    assert reading.report.columns[0].kept_apart == [cells]
    assert len(read_cells(cells, case={"x": "merge"}).table["x"].categories) == 1


def test_invisible_differences_are_merged(read_cells):
    assert read_cells(["café", "cafe\u0301", "café\u200b", "\u3000"]).table["x"].categories == ("café",)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("编号", [4, 5, 8], "text"),
        ("customerID", [17, 99, 4], "text"),
        ("x", range(1, 101), "text"),
        ("x", [f"u{i}" for i in range(60)], "text"),
        ("x", [f"A{i}" if i % 3 == 0 else i for i in range(300)], "text"),
        ("x", range(1, 15), "number"),
        ("年龄", range(18, 90), "number"),
        ("paid", range(0, 3000, 7), "number"),
        ("store_id", [1, 2, 3] * 9, "number"),
        ("x", list("abcdefghijklmn"), "category"),
        ("x", [f"town {i % 60}" for i in range(600)], "category"),
    ],
)
def test_identifiers(read_cells, name, cells, kind):
    column = read_cells(cells, name=name).report.columns[0]
    assert (column.type, bool(column.reason)) == (kind, kind == "text")


@pytest.mark.parametrize(
    "name",
    [
        *("age_sex", "buys_computer", "play_ball", "weather_zh", "weather_numeric", "wine", "titanic"),
        *("titanic_engineered", "watermelon_2", "watermelon_2_alpha", "watermelon_2_train", "watermelon_3"),
        *("watermelon_2_validation", "credit-g", "diabetes", "vote", "labor", "soybean", "breast-cancer"),
        *("glass", "iris", "contact-lenses", "cpu", "adult", "hmeq"),
    ],
)
def test_reference_tables_agree_with_pandas(name):
    frame, table = datasets.frame(name), read_table(datasets.path_of(f"{name}.csv")).table
    assert table.names == list(frame)
    for column in table:
        series = frame[column.name]
        kind = "number" if series.dtype.kind in "if" else "category"
        assert column.kind == ("text" if column.name in ("PassengerId", "Name", "Ticket", "编号") else kind)
        if column.kind != "number":
            series = series.map(
                lambda cell: str(cell).upper() if isinstance(cell, bool) else str(cell).strip(), "ignore"
            )
        assert values(column) == series.astype(object).where(series.notna(), None).tolist()
