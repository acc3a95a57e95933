"""The same table as payment systems, R, pandas, old programs and spreadsheets save it."""

import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tests.core.ingest.files import asked, contents, parquet_of, values, workbook
from trees.core.ingest import ReadOptions, read_table

ROWS = [
    ["日期", "金额", "类别", "逾期"],
    *(["2022-01-08", f"10{i}.5", "甲乙"[i % 2], str(i % 2)] for i in range(4)),
]
CLEAN = {
    "日期": ("date", [datetime(2022, 1, 8)] * 4),
    "金额": ("number", [100.5, 101.5, 102.5, 103.5]),
    "类别": ("category", [*"甲乙甲乙"]),
    "逾期": ("number", [0, 1, 0, 1]),
}


def padded(form, mark=","):
    return "".join(mark.join(map(form.format, row)) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "form", ["{}\t", "\t{}", '"{}\t"', '\t"{}"', '="{}"', '"=""{}"""', "`{}", "{}\u3000"]
)
@pytest.mark.parametrize("mark", ",;")
def test_padded_cells(read, score_as, form, mark):
    assert contents(read(padded(form, mark)).table) == CLEAN
    assert contents(score_as(padded("{}"), padded(form, mark)).table) == CLEAN
    assert contents(score_as(padded(form, mark), padded("{}")).table) == CLEAN


def test_an_apostrophe_pads_only_figures(read):
    table = read("code,n,town\n'007,'1.5,'s-Gravenhage\n'008,'2,'90s\n").table
    assert [values(column) for column in table] == [["007", "008"], [1.5, 2], ["'s-Gravenhage", "'90s"]]


def test_tabs_that_separate_cells_with_commas(read):
    assert values(read("a,b\tc\n1,5\t2\n2,5\t\n").table["a,b"]) == [1.5, 2.5]


def test_categories_without_a_header_are_a_question(read, score_as):
    text = "high,two,no\nhigh,four,no\nlow,two,ok\n" * 5
    none = asked(read, text).choices[0].changes
    assert read(text, **none).table.n_rows == 15
    assert score_as(text, text, **none).table.n_rows == 15
    assert read("smoker,sex\nsmoker,f\nnon-smoker,m\n").table.names == ["smoker", "sex"]


@pytest.mark.parametrize("mark", "\t ,")
def test_row_names_as_r_writes_them(read, mark):
    text = '"age","bad"\n"{}",30,0\n"{}",31,1\n"{}",45,\n'.replace(",\n", ",NA\n").replace(",", mark)
    named = text.format("Ann Lee", "Bob", "Cy")
    for table in (
        read(text.format(1, 2, 3)).table,
        read(named, **asked(read, named).choices[0].changes).table,
    ):
        assert (values(table["age"]), values(table["bad"])) == ([30, 31, 45], [0, 1, None])


@pytest.mark.parametrize("options", [{}, {"separator": "space"}])
@pytest.mark.parametrize(
    "text",
    [
        '  a   b  c\n  1   5  "x  y"\n 10 120  z  \n',
        '# two rows\na b c\r\n1 5 "x  y"\r\n10 120 z\r\n',
        'a    b\tc\n1    5\t"x  y"\n10   120\tz\n',
    ],
)
def test_cells_between_spaces(read, text, options):
    assert [values(column) for column in read(text, **options).table] == [[1, 10], [5, 120], ["x  y", "z"]]


def test_an_empty_cell_between_spaces_shifts_nothing(read):
    assert values(read("a b c\n1  3\n4 5 6\n", separator="space").table["c"]) == [3, 6]
    assert "missing on line 2" in str(asked(read, " a  b  c\n 1     3\n" + " 4  5  6\n" * 9))


@pytest.mark.parametrize(
    "cells",
    [
        ["home town", "New York", "San Jose"],
        ["start time", "2024-01-01 10:00", "2024-01-02 11:00"],
        ["x", "1 234", "5 678"],
        ["x", "Mar  4 2024  2:05PM", "Mar  5 2024  2:05PM"],
    ],
)
def test_one_column_with_spaces_in_it(read, cells):
    assert read("\n".join(cells)).table.names == cells[:1]


def merged_workbook(rows, *merges, left=0):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for top, first, bottom, last in merges:
            sheet.merge_range(top, first + left, bottom, last + left, "")
        for position, row in enumerate(rows):
            sheet.write_row(position, left, row)
    return data.getvalue()


@pytest.mark.parametrize("left", [0, 2])
def test_merged_cells(read, left):
    rows = [
        ["Marks of 2024"],
        ["region", "shop", "score"],
        ["", "", "maths", "art"],
        ["N", "a", 1, 2],
        ["", "b", 3, 4],
        ["Islands"],
        ["S", "", 5, 6],
        ["", "", 7, ""],
    ]
    merges = [
        (0, 0, 0, 3),
        (1, 0, 2, 0),
        (1, 1, 2, 1),
        (1, 2, 1, 3),
        (3, 0, 4, 0),
        (5, 0, 5, 3),
        (6, 0, 7, 1),
    ]
    assert {c.name: values(c) for c in read(merged_workbook(rows, *merges, left=left)).table} == {
        "region": [*"NNSS"],
        "shop": [*"abSS"],
        "score maths": [1, 3, 5, 7],
        "score art": [2, 4, 6, None],
    }


def test_a_column_that_is_two_cells_wide_stays_one(read):
    data = merged_workbook([["a", "", "b"], ["x", "", 1], ["y", "", 2]], *((r, 0, r, 1) for r in range(3)))
    assert contents(read(data).table) == {"a": ("category", ["x", "y"]), "b": ("number", [1, 2])}


def test_merged_cells_in_open_document(read):
    def cell(text, more=""):
        return (
            f'<table:table-cell office:value-type="string"{more}><text:p>{text}</text:p></table:table-cell>'
        )

    rows = [
        cell("shop") + cell("region"),
        cell("a") + cell("N", ' table:number-rows-spanned="2"'),
        cell("b") + "<table:covered-table-cell/>",
    ]
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="s">{"".join(f"<table:table-row>{r}</table:table-row>" for r in rows)}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert values(read(data.getvalue()).table["region"]) == ["N", "N"]


def test_an_answer_names_its_sheet(write):
    path = write(workbook(one=[["a", "b"], ["x", 1], ["y", 2], ["Total", 9]], two=[["c", "d"], [1, 2]]))
    options = asked(read_table, path).choices[0].apply(ReadOptions())
    assert (options.sheet, options.skip_lines) == ("one", (4,))


def test_the_index_of_a_data_frame_is_no_column_to_learn_from(read, score_as):
    frame = pd.DataFrame({"age": [30, 40, 50], "bad": [0, 1, 0]}, index=[7, 2, 90])
    assert read(parquet_of(frame)).table.names == ["age", "bad"]
    assert read(parquet_of(frame.rename_axis("loan"))).table["loan"].kind == "text"
    assert (
        read(parquet_of(frame.set_index(pd.date_range("2024", periods=3, name="day")))).table["day"].kind
        == "date"
    )
    assert read(parquet_of(frame.set_index(pd.Index([*"aab"], name="shop")))).table["shop"].kind == "category"
    # As it is asked for by options and by models that name it.
    kept = score_as(parquet_of(frame), parquet_of(frame), types={"__index_level_0__": "number"})
    assert values(kept.table["__index_level_0__"]) == [7, 2, 90]


def test_categoricals_of_a_data_frame(read):
    frame = pd.DataFrame(
        {
            "risk": pd.Categorical(["high", "low", None], ["low", "medium", "high"], ordered=True),
            "zip": pd.Categorical([10115, 80331, 10115]),
            "town": pd.Categorical(["b", "a", "b"], ["b", "a"]),
        }
    )
    table = read(parquet_of(frame)).table
    assert [column.kind for column in table] == ["category"] * 3
    assert [column.notation.order for column in table] == [("low", "medium", "high"), (), ()]


@pytest.mark.parametrize(
    ("held", "typed"), [("float32", [0.1, -999.99, 1234.567, 1e-7]), ("float16", [0.1, -9.99])]
)
def test_narrow_floats_are_the_decimals_that_were_meant(read, score_as, held, typed):
    data = parquet_of(pd.DataFrame({"x": np.array([*typed, np.nan], held)}))
    assert values(read(data).table["x"]) == values(score_as(data, data).table["x"]) == [*typed, None]
