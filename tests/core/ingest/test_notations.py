"""Dates, decimal marks and spellings: read right, asked column by column, and kept for scoring."""

from datetime import datetime

import pandas as pd
import pytest

from tests.core.ingest.files import asked, parquet_of, values
from trees.core.ingest import ReadOptions, read_table

MONTHS = ["Dec-11", "DEC2011", "Dec '11", "12/2011", "12-2011", "2011/12", "2011M12", "2011DEC"]
MOMENTS = [
    *("04MAR2024:14:05:09", "04MAR24:14:05:09.120", "04mar2024 14:05:09"),  # SAS and Stata
    *(
        "04-MAR-24 02.05.09.000000 PM",
        "04-3月 -24 02.05.09.000000 下午",
        "04-MAR-24 02.05.09.000000 PM +08:00",
    ),  # Oracle
    *("2024-03-04-14.05.09.000000", "2024-03-04 14.05.09"),  # DB2
    *("Mar  4 2024  2:05:09:000PM", "2024-03-04 14:05:09.1234567 +08:00", "20240304 14:05:09"),  # SQL Server
]


@pytest.mark.parametrize("cell", MONTHS + MOMENTS)
def test_dates_as_programs_write_them(read_cells, cell):
    expected = datetime(2011, 12, 1) if cell in MONTHS else datetime(2024, 3, 4, 14, 5, 9)
    assert values(read_cells([cell, cell]).table["x"]) == [expected] * 2


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        *((cell, datetime(2022, 4, 1)) for cell in ("202204", "2022.04", "2022-4", "2022Q2", "22-Apr")),
        ("20220401093015", datetime(2022, 4, 1, 9, 30, 15)),
    ],
)
def test_dates_that_need_the_type_set(read_cells, cell, meant):
    assert read_cells([cell, cell]).table["x"].kind != "date"
    assert values(read_cells([cell], types={"x": "date"}).table["x"]) == [meant]


def test_births_are_in_the_past(read_cells, score_as):
    cells = [f"13-01-{year}" for year in range(50, 100)]
    assert [day.year for day in values(read_cells(cells, name="出生日期").table["出生日期"])] == [
        *range(1950, 2000)
    ]
    assert values(score_as("dob\n13-01-75\n", "dob\n13-01-55\n").table["dob"]) == [datetime(1955, 1, 13)]
    assert values(score_as("d\n1975-01-13\n", "d\n13-Jan-55\n").table["d"]) == [datetime(1955, 1, 13)]
    century = [f"13-Jan-{year:02}" for year in range(100)]
    assert "century" in str(asked(read_cells, century, name="birth"))


def test_a_century_in_doubt_is_a_question(read, score_as):
    text = "due\n13-Jan-60\n13-Jan-68\n"
    past, future = asked(read, text).choices
    assert "1960-01-13 to 1968-01-13" in past.label
    for choice, years in ((past, [1960, 1968]), (future, [2060, 2068])):
        assert [day.year for day in values(read(text, **choice.changes).table["due"])] == years
        assert values(score_as(text, "due\n13-Jan-60\n", **choice.changes).table["due"])[0].year == years[0]


def test_one_instant_is_one_value(read_cells):
    cells = [
        "2024-03-04T14:05:00Z",
        "2024-03-04 22:05:00+08:00",
        "4 Mar 2024 9:05 AM -0500",
        "2024-03-04 19:35 GMT+5:30",
    ]
    assert set(values(read_cells(cells).table["x"])) == {datetime(2024, 3, 4, 14, 5)}


def test_new_times_go_to_the_zone_of_the_training_file(score_as):
    new = "at\n2024-03-03T17:00:00Z\n2024-03-04 01:00:00+08\n2024-03-04 01:00\n"
    moments = pd.to_datetime(["2024-03-04 01:00"]).tz_localize("Asia/Shanghai")
    for training in ("at\n2024-03-04 01:00+08:00\n", parquet_of(pd.DataFrame({"at": moments}))):
        for data in (new, training, parquet_of(pd.DataFrame({"at": moments.tz_convert("UTC")}))):
            assert set(values(score_as(training, data).table["at"])) == {datetime(2024, 3, 4, 1)}


def test_a_named_zone_keeps_its_summer_time(read):
    days = pd.to_datetime(["2024-01-01", "2024-07-01"])
    assert values(read(parquet_of(pd.DataFrame({"at": days.tz_localize("Europe/Berlin")}))).table["at"]) == [
        *days
    ]


@pytest.mark.parametrize(
    ("text", "picks", "expected"),
    [
        ("a,b\n03/04/2024,03/04/2024\n", (0, 1), [datetime(2024, 4, 3), datetime(2024, 3, 4)]),
        ("a;b\n1.100;1,200\n", (0, 1), [1.1, 1.2]),
        ("a;b\n1.100;1,200\n", (1, 0), [1100, 1200]),
    ],
)
def test_each_column_has_its_own_answer(write, score_as, text, picks, expected):
    options = ReadOptions()
    for pick in picks:  # one at a time, so that an answer could reach the column that is still open
        options = asked(read_table, write(text), options).choices[pick].apply(options)
    assert [values(column)[0] for column in read_table(write(text), options).table] == expected
    assert [values(column)[0] for column in score_as(text, text, **dict(options)).table] == expected


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_cells_that_contradict_the_decimal_mark(read, score_as, mark, other):
    text = f"x;y\n0{other}125;k\n1{other}126;k\n0{other}5;k\n"
    question = asked(read, text, decimal=mark)
    assert f"“0{other}125”" in str(question)
    answer = next(choice.changes for choice in question.choices if choice.label == "It is 1.126")
    assert values(read(text, decimal=mark, **answer).table["x"]) == [0.125, 1.126, 0.5]
    training = f"x;y\n1{mark}5;k\n"
    assert "“x”" in str(asked(score_as, training, text))
    assert values(score_as(training, text, answer).table["x"]) == [0.125, 1.126, 0.5]


def test_a_decimal_mark_for_the_file_spares_a_column_that_cannot_be_misread(read):
    table = read("a;b\n1,200;2.5\n", decimal=",").table
    assert [values(column) for column in table] == [[1.2], [2.5]]


def test_several_currencies_are_a_question(read_cells):
    assert "“$”, “€”" in str(asked(read_cells, ["$1", "$2", "3 €", "EUR 4"]))
    assert values(read_cells(["¥1", "¥2", "3元", "4元"]).table["x"]) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "cells", [["1", "2-", "2", "3-"], ["2+", "2", "2-", "NR"], ["0", "1", "2", "3+", "3+"]]
)
def test_ratings_are_categories(read_cells, cells):
    column = read_cells(cells).table["x"]
    assert (column.kind, values(column)) == ("category", cells)


def test_a_ledgers_minus_is_no_rating(read_cells):
    assert values(read_cells(["2-", "3-", "120.50-"]).table["x"]) == [-2, -3, -120.5]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["yes", "no", "NA", "-"], ["yes", "no", None, None]),
        (["Y", "N", "NA"], ["Y", "N", None]),
        (["good", "bad", "NA", "NULL", "?"], ["good", "bad", None, None, None]),
        (["NA", "EU", "APAC", "NULL"], ["NA", "EU", "APAC", None]),
        (["Yes", "Yes", "yes", "Y"], ["Yes"] * 4),
        (["TRUE", "TRUE", "true", "FALSE", "FALSE", "false"], ["TRUE"] * 3 + ["FALSE"] * 3),
        (["True", "0", "0", "False", "1"], ["True", "False", "False", "False", "True"]),
        (["Yes", "Yes", "y", "No", "No", "N", "unknown"], ["Yes"] * 3 + ["No"] * 3 + ["unknown"]),
        (["good", "good", "good\u00a0", "ｇｏｏｄ", "ＧＯＯＤ"], ["good"] * 5),
        (["a b", "a b", "a\u00a0b", "a  b", "A1", "A1", "Ａ１"], ["a b"] * 4 + ["A1"] * 3),
        (["good", "good", "good.", "bad"], ["good", "good", "good", "bad"]),
        (["本科（全日制）", "m²", "m2"], ["本科（全日制）", "m²", "m2"]),
    ],
)
def test_one_meaning_is_one_category(read_cells, score_as, cells, expected):
    assert values(read_cells(cells).table["x"]) == expected
    text = "x,y\n" + "".join(f"{cell},k\n" for cell in cells)
    assert values(score_as(text, text).table["x"]) == expected


def test_words_for_a_blank_can_stay_categories(read_cells):
    assert values(read_cells(["yes", "no", "NA"], case={"x": "keep"}).table["x"]) == ["yes", "no", "NA"]
