import pytest

from tests.core.ingest.files import contents, values
from trees.core.base.errors import RulewoodError
from trees.core.ingest import Question

PLAIN = {"a": ("number", [1, 2, 3]), "b": ("category", ["x", "y", "x"]), "c": ("number", [4, 5, 6])}
BODY = "a,b,c\n1,x,4\n2,y,5\n3,x,6\n"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Sales, 2024\n\n" + BODY, "Skipped 2 lines above the header (lines 1, 2)."),
        ("Sales,,\n,,\n" + BODY, "Skipped 2 lines above the header (lines 1, 2)."),
        ("By:,Ann\nOn:,2024-01-01\n" + BODY, "Skipped 2 lines above the header (lines 1, 2)."),
        ("# by Ann, Bob, Cy\n# today\n" + BODY, "Skipped 2 lines above the header (lines 1, 2)."),
        ("sep=;\n" + BODY.replace(",", ";"), "Skipped 1 line above the header (line 1)."),
        ("a,b,c\n1,x,4\n\n2,y,5\n , ,\n3,x,6", "Skipped 2 lines with nothing in the cells (lines 3, 5)."),
        (",a,b,,c,\n,1,x,,4,\n,2,y,,5,\n,3,x,,6,\n", "Skipped 3 empty columns without a name."),
        ("a,b,c\n1,x,4,\n2,y,5,\n3,x,6,\n", "Skipped 1 empty column without a name."),
        ("\ufeffa,b,c\n1,x,4\n\ufeffa,b,c\n2,y,5\n3,x,6\n", "Skipped 1 line repeating the header (line 3)."),
        (BODY + "(3 rows)\n", "Skipped 1 line of remarks below the table (line 5)."),
    ],
)
def test_what_is_not_data_is_skipped_and_said(read, text, note):
    reading = read(text)
    assert contents(reading.table) == PLAIN
    assert note in reading.notes


def test_spaces_around_cells(read):
    assert contents(read(" a , b,c \n 1 , x,4\n2,y , 5\n3,\u00a0x,6 \n").table) == PLAIN
    assert values(read('a, b\n1, "x, y"\n2, "say, ""z"""\n').table["b"]) == ["x, y", 'say, "z"']


def test_delimiters_in_names_and_values(read):
    table = read('order,debt ratio(%)\n"a,b",1\nd\'or,2\n"say ""hi""",3\nx\\y,4\n5" pipe,5\n').table
    assert table.names == ["order", "debt ratio(%)"]
    assert values(table["order"]) == ["a,b", "d'or", 'say "hi"', "x\\y", '5" pipe']


def test_a_row_with_too_many_cells_is_a_question(read):
    text = 'a,b\n1,"two\nlines"\n2,Smith, John\n3,x\n'
    with pytest.raises(Question, match="more on line 4") as raised:
        read(text)
    skip, keep = (read(text, **choice.changes) for choice in raised.value.choices)
    assert values(skip.table["a"]) == [1, 3]
    assert "Skipped 1 line with too many cells (line 4)." in skip.notes
    assert values(keep.table["column 3"]) == [None, "John", None]


def test_a_long_row_far_down_is_named(read):
    with pytest.raises(Question, match="line 600002"):
        read("a,b\n" + "1,2\n" * 600_000 + "1,2,3\n1,2\n")


def test_short_rows_are_filled_and_named(read):
    reading = read("a,b,c\n1,x\n2,y,5\n")
    assert values(reading.table["c"]) == [None, 5]
    assert reading.report.odd["short"].first == [2]


def test_repeated_and_empty_names(read):
    reading = read("x,x,,x (2)\n1,2,3,4\n")
    assert reading.table.names == ["x", "x (3)", "column 3", "x (2)"]
    assert reading.report.renamed == {"x (3)": "x", "column 3": ""}
    assert len(reading.notes) == 2


def test_an_index_without_a_name(read):
    table = read(",a\n0,5\n1,7\n2,5\n").table
    assert contents(table) == {"column 1": ("text", ["0", "1", "2"]), "a": ("number", [5, 7, 5])}


def test_a_missing_name_among_categories_does_not_move_the_header(read):
    assert read("a,,c\nx,y,z\nx,w,z\nv,y,z\n").table.names == ["a", "column 2", "c"]


def test_a_file_without_a_header_is_a_question(read):
    with pytest.raises(Question) as raised:
        read("5.1,a\n4.9,b\n")
    none, first = (read("5.1,a\n4.9,b\n", **choice.changes).table for choice in raised.value.choices)
    assert values(none["column 1"]) == [5.1, 4.9]
    assert first.names == ["5.1", "a"]


def test_two_possible_headers_are_a_question(read):
    text = "Report,Sales\nYear,2024\n\na,b\n1,2\n3,4\n"
    with pytest.raises(Question, match="Which is the header") as raised:
        read(text)
    assert [choice.changes for choice in raised.value.choices] == [{"header_row": 1}, {"header_row": 4}]


def test_a_last_row_with_one_number_is_data(read):
    assert values(read("a,b\n1,2\n\n5,\n").table["a"]) == [1, 5]


def test_years_are_names(read):
    assert read("town,2021,2022,2023\nBonn,4,7,1\n").table.names == ["town", "2021", "2022", "2023"]


def test_header_row_and_lines_to_skip(read):
    reading = read("p,q\na,b\nkg,m\n1,2\nTotal,2\n", header_row=2, skip_lines=[3, 5])
    assert contents(reading.table) == {"a": ("number", [1]), "b": ("number", [2])}
    with pytest.raises(RulewoodError, match="cannot be on line 9"):
        read(BODY, header_row=9)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x\n1\n\n3\n\n", [1, None, 3]),
        ("x\n1,5\n2\n", [1.5, 2]),
        ('x\n"a,b"\nc d\n', ["a,b", "c d"]),
        ("x\na;b\nc\nd\ne\n", ["a;b", "c", "d", "e"]),
    ],
)
def test_one_column(read, text, cells):
    assert values(read(text).table["x"]) == cells


def test_two_thousand_columns(read):
    rows = [[f"c{i}" for i in range(2000)], *([str(i * row) for i in range(2000)] for row in (1, 2))]
    table = read("\n".join(map(",".join, rows))).table
    assert [values(column) for column in table] == [[i, 2 * i] for i in range(2000)]


@pytest.mark.parametrize("size", [7, 16, 61, 1 << 20])
def test_quoted_line_breaks_across_blocks(read, monkeypatch, size):
    monkeypatch.setattr("trees.core.ingest.formats.CHUNK_BYTES", size)
    # The inch mark is no quote, so counting quotes does not tell where rows end.
    reading = read("a,b\r\n" + '1,"é\n\n,f"\r\n2,5" pipe\r\n' * 20, encoding="utf-8", separator=",")
    assert values(reading.table["b"]) == ["é\n\n,f", '5" pipe'] * 20
    assert reading.report.odd["multiline"].first[:3] == [2, 6, 10]


@pytest.mark.parametrize("rows_after", [0, 3, 500_000])
def test_a_quote_that_is_never_closed(read, rows_after):
    with pytest.raises(RulewoodError, match=r"line 3, a quote .* never closed"):
        read('a,b\n1,x\n2,"y\n' + "3,z\n" * rows_after)
