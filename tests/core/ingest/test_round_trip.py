"""Random typed tables, written in random dialects, read back as the same values."""

import csv
import gzip
import io
from datetime import datetime
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.ingest.files import contents
from trees.core.ingest import ReadOptions, read_for_scoring, read_table
from trees.core.parquet import load_table, save_table

NUMBER_FORMS = [repr, "{:.17e}".format, lambda x: f"{Decimal(repr(x)):,f}", lambda x: f"{Decimal(repr(x)):%}"]
DATE_FORMS = {
    "ymd": ["%Y-%m-%dT%H:%M:%S", "%Y年%m月%d日 %H:%M:%S"],
    "dmy": ["%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M:%S"],
    "mdy": ["%m/%d/%Y %I:%M:%S %p"],
}
VALUES = {
    "number": st.floats(-1e14, 1e14) | st.integers(-9999, 9999).map(float),
    "date": st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)).map(lambda d: d.replace(microsecond=0)),
    "category": st.text("bcé是,;|\t\"'\n\\ 1", max_size=6).map("x{}z".format),
}


@st.composite
def files(draw):
    kinds = draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=4))
    rows = draw(st.integers(1, 8))
    order = draw(st.sampled_from(list(DATE_FORMS)))
    decimal = draw(st.sampled_from(".,"))
    number, date = draw(st.sampled_from(NUMBER_FORMS)), draw(st.sampled_from(DATE_FORMS[order]))
    spell = {
        "number": lambda x: number(x).translate(str.maketrans(".,", ",.") if decimal == "," else {}),
        "date": lambda moment: moment.strftime(date),
        "category": str,
    }
    table = {"first": ("category", ["k"] * rows)}
    for i, kind in enumerate(kinds):
        others = draw(st.lists(st.none() | VALUES[kind], min_size=rows - 1, max_size=rows - 1))
        table[f"列 {i}"] = (kind, draw(st.permutations([draw(VALUES[kind]), *others])))
    columns = [
        [name, *("" if v is None else spell[kind](v) for v in cells)] for name, (kind, cells) in table.items()
    ]
    text = io.StringIO()
    text.write(draw(st.sampled_from(["", "A title\n\n"])))
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(zip(*columns, strict=True))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))
    data = draw(st.sampled_from([bytes, gzip.compress]))(text.getvalue().encode(encoding))
    # Only what a few cells cannot show is given.
    known = "gb18030" if encoding == "gb18030" else None
    return data, ReadOptions(decimal=decimal, date_order=order, encoding=known), table


@given(files())
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
def test_reading_storing_and_scoring_give_the_values_written(tmp_path_factory, file):
    data, options, expected = file
    path = tmp_path_factory.getbasetemp() / "round trip"
    path.write_bytes(data)
    save_table(read_table(path, options).table, stored := io.BytesIO())
    table = load_table(stored)
    assert contents(table) == expected
    features = [column.feature for column in table]
    assert (
        contents(read_for_scoring(path, features, ReadOptions(encoding=options.encoding)).table) == expected
    )
