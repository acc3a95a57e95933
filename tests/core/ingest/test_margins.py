"""Totals, units and remarks are never rows of data, and rows of data are never taken for them."""

import pytest

from tests.core.ingest.files import asked, contents, values
from trees.core.base.errors import RulewoodError
from trees.core.ingest import ReadOptions

HEADER = "shop,amount,bad\n"
ROWS = "".join(f"{'ab'[i % 2]},{100 + i},{i % 3 == 0:d}\n" for i in range(10))  # they add up to 1045 and 4
CLEAN = {
    "shop": ("category", [*"ab"] * 5),
    "amount": ("number", [*range(100, 110)]),
    "bad": ("number", [1, 0, 0, 1, 0, 0, 1, 0, 0, 1]),
}


@pytest.mark.parametrize(
    "end",
    [
        *(
            "Total,1045,4",
            "合计：,1045,4",
            "合 计,1045,",
            "Grand Total (10),1045,0.4",
            "All shops total,1045,4",
        ),
        *(",1045,4", "Total:,999,9", "Total,1045,4\nAverage,104.5,0.4", '总计,"1,045",4'),
        *(
            "合计,1045,\n备注：金额单位为元,,",
            "Total,1045,4\nAnn,,",
            "Source: our ledger,,",
            "For internal use,,",
        ),
        *("------\n合共10条\n流入:3条,28.50元\n流出:7条,16.54元", "制表人：张三,,审核：李四", "Rows:,10,"),
        "Total,1045,4\nMax,109,1\nCount,10,10",
        "Total,1045,4\n\nPrinted 2024-03-04,,",
    ],
)
def test_what_follows_the_rows_is_left_out_and_said(read, score_as, end):
    reading = read(f"{HEADER}{ROWS}{end}\n")
    assert contents(reading.table) == CLEAN
    assert sum(lines.count for lines in reading.report.skipped.values()) == len(end.split("\n"))
    assert reading.notes
    assert contents(score_as(HEADER + ROWS, f"{HEADER}{ROWS}{end}\n").table) == CLEAN


def test_a_total_first_and_subtotals_between(read):
    assert contents(read(f"{HEADER}合计,1045,4\n{ROWS}").table) == CLEAN
    assert read(f"{HEADER}{ROWS}小计,1045,4\n{ROWS}").table.n_rows == 20
    rows = ROWS.splitlines()
    lines = [*rows[:4], "North Total,406,2", *rows[4:], "South Total,639,2", "Grand Total,1045,4"]
    reading = read(HEADER + "\n".join(lines))
    assert contents(reading.table) == CLEAN
    assert "Skipped 3 lines of totals (lines 6, 13, 14)." in reading.notes


def test_a_total_under_dates(read):
    table = read("day,n\n2024-01-01,5\n2024-01-02,7\n2024-01-03,1\nTotal,99\n").table
    assert values(table["n"]) == [5, 7, 1]


def test_a_total_that_does_not_add_up_is_a_question(read):
    text = f"{HEADER}{ROWS}Total,77,1\n"
    skip, keep = (read(text, **choice.changes).table for choice in asked(read, text).choices)
    assert (contents(skip), keep.n_rows) == (CLEAN, 11)


@pytest.mark.parametrize(
    "text",
    [
        "loss,paid\nTotal,1\nPartial,1\nTotal,1\nPartial,1\nTotal,1\n",
        "loss,paid\nPartial,1\nPartial,1\nTotal,2\nPartial,2\nTotal,5\nTotal,3\n",
        "quality,n\ngood,1\nbad,3\nAverage,7\n",
        "firm,staff\nAcme,40\nBolt,12\nTotal Wine,31\n",
        "name,maths,art\nAnn,1,2\nBob,3,4\nCyril,5,6\nDora,,\n",
        "at,x,y\n09:00,1,2\n09:30,3,4\n10:00,5,6\n10:30,,\n",
        "url,x,y\nhttp://a,1,2\nhttp://b,3,4\nhttp://c,5,6\nhttp://d,,\n",
        "name,score\nAnn,1\nBob,2\nCy,7\n,3\n",
        "channel,users,paid\n门店,1,2\n网站,3,4\n电话,5,6\n注册页,7,\n",
        HEADER + ROWS + "c,,\n",
        HEADER + ROWS + ",104,1\n",
    ],
)
def test_rows_that_only_look_so_are_data(read, text):
    reading = read(text)
    assert (reading.table.n_rows, reading.report.skipped) == (text.count("\n") - 1, {})


def test_a_skipped_line_can_be_kept(read):
    assert values(read(f"{HEADER}{ROWS}Total,1045,4\n", keep_lines=[12]).table["shop"])[-1] == "Total"


@pytest.mark.parametrize("units", [",EUR,%", "-,(万元),(是=1)", "name,kg/m2,", ",元,"])
@pytest.mark.parametrize("repeats", [1, 30])
def test_a_row_of_units(read, units, repeats):
    reading = read(f"{HEADER}{units}\n{ROWS * repeats}")
    assert contents(reading.table) == {name: (kind, cells * repeats) for name, (kind, cells) in CLEAN.items()}
    assert reading.notes == ["Skipped 1 line of units below the header (line 2)."]


def test_what_sqlcmd_puts_around_its_rows(read):
    assert contents(read(f"{HEADER}----,------,---\n{ROWS}\n(10 rows affected)\n").table) == CLEAN


def test_a_second_header_is_a_question(read):
    text = f"{HEADER}门店,金额,是否逾期\n{ROWS * 30}"
    question = asked(read, text)
    assert "“金额”" in str(question)
    assert read(text, **question.choices[0].changes).table["shop"].categories == ("a", "b")


def test_a_first_row_with_a_word_among_numbers_is_data(read):
    assert read(f"{HEADER}a,refused,1\n{ROWS * 30}").table.n_rows == 301


@pytest.mark.parametrize("typed", [["2-5", "9"], ["2 - 5, 9"], ["２～５，9"], [2, "3-5", 9]])
def test_ranges_of_lines(typed):
    assert ReadOptions.of(skip_lines=typed).skip_lines == (2, 3, 4, 5, 9)


@pytest.mark.parametrize(
    ("typed", "cause"), [("5-2", "“5-2” is not"), ("two", "“two”"), ("1-999999999", "at most")]
)
def test_what_is_no_range_of_lines(typed, cause):
    with pytest.raises(RulewoodError, match=cause):
        ReadOptions.of(skip_lines=[typed])
