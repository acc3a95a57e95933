import csv
import gzip
import io
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import datasets
from tests.core.ingest.files import contents, values, workbook
from trees.core.base.errors import RulewoodError
from trees.core.ingest import Limits, ReadOptions, Report, read_table

TOWNS = "town,size\nKöln,1\nSão Tomé €,2\n"
TOWNS_READ = {"town": ("category", ["Köln", "São Tomé €"]), "size": ("number", [1, 2])}


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def parquet(**columns):
    data = io.BytesIO()
    pq.write_table(pa.table(columns), data)
    return data.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("mark", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_dialect_gives_the_same_table(read, encoding, mark, end):
    reading = read(TOWNS.replace(",", mark).replace("\n", end).encode(encoding))
    assert contents(reading.table) == TOWNS_READ
    assert reading.report.separator == mark


def test_chinese_weather_is_the_same_in_every_form(read):
    text = datasets.path_of("weather_zh.csv").read_text(encoding="utf-8")
    names, *rows = csv.reader(io.StringIO(text))
    expected = {name: ("category", cells) for name, *cells in zip(names, *rows, strict=True)}
    for data in (
        text.encode("gbk"),
        text.replace(",", "\t").encode("utf-16"),
        workbook(天气=[["天气记录"], [], names, *rows]),
        workbook(天气=[["天气记录"], names, *rows]),
    ):
        assert contents(read(data).table) == expected


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
def test_a_tiny_chinese_file(read, encoding):
    table = read("月收入,是否逾期\n3000,是\n8000,否\n".encode(encoding)).table
    assert contents(table) == {"月收入": ("number", [3000, 8000]), "是否逾期": ("category", ["是", "否"])}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_comes_after_megabytes(read, encoding):
    table = read(("town,size\n" + "Bonn,1\n" * 400_000 + "Köln,2\nMünchen,3\n").encode(encoding)).table
    assert table["town"].categories == ("Bonn", "Köln", "München")


def test_the_encoding_can_be_set(read):
    assert read("a,b\nŁódź,1\n".encode("cp1250"), encoding="cp1250").table["a"].categories == ("Łódź",)
    with pytest.raises(RulewoodError, match=r"not all utf-8 text, near .*ln,1"):
        read(TOWNS.encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": "ab"}])
def test_impossible_options(options):
    with pytest.raises(RulewoodError, match=next(iter(options))):
        ReadOptions.of(**options)


def test_every_option_explains_itself():
    assert all(
        f.title and f.description for model in (ReadOptions, Limits) for f in model.model_fields.values()
    )


def test_gzip(read):
    assert contents(read(gzip.compress(TOWNS.encode("cp1252"))).table) == TOWNS_READ


def test_workbook_cells(read):
    rows = [
        ["when", "share", "ok", "code"],
        [date(2024, 3, 4), 1.234, True, "007"],
        [datetime(2024, 4, 3, 11, 59, 59), 0.1, False, "008"],
    ]
    assert contents(read(workbook(data=rows), decimal=",").table) == {
        "when": ("date", [datetime(2024, 3, 4), datetime(2024, 4, 3, 11, 59, 59)]),
        "share": ("number", [1.234, 0.1]),
        "ok": ("category", ["TRUE", "FALSE"]),
        "code": ("text", ["007", "008"]),
    }


def test_numbers_typed_as_text_in_a_workbook(read):
    table = read(workbook(data=[["a", "b", "c"], ["1,5", "3.682", 0.25]])).table
    assert [values(column) for column in table] == [[1.5], [3682], [0.25]]


def test_sheets(read):
    data = workbook(cover=[["Report"]], one=[[], [], ["", "a", "b"], ["", 1, 2]], two=[["c"], [3]], none=[])
    reading = read(data)
    assert (reading.table.names, reading.report.header_row) == (["a", "b"], 3)
    assert "Read the sheet “one”. The workbook also has “cover”, “two”, “none”." in reading.notes
    assert values(read(data, sheet="two").table["c"]) == [3]
    with pytest.raises(RulewoodError, match="Did you mean “two”"):
        read(data, sheet="Two")
    with pytest.raises(RulewoodError, match="sheet is empty"):
        read(data, sheet="none")


def test_open_document(read):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="s">'
        '<table:table-row><table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
        '</table:table-row><table:table-row><table:table-cell office:value-type="float" office:value="1.5"/>'
        "</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    data = zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})
    assert contents(read(data).table) == {"x": ("number", [1.5])}


def test_parquet(read):
    data = parquet(
        x=[0.1 + 0.2, None, 1.234],
        money=[Decimal("1.500"), Decimal("2.250"), None],
        big=[2**60 + 1, None, 2**60 + 2],
        when=[datetime(2024, 3, 4, 5, 6, 7, tzinfo=UTC), None, datetime(2024, 3, 5, tzinfo=UTC)],
        ok=[True, False, None],
        town=pa.array(["a", "b", "a"]).dictionary_encode(),
    )
    assert contents(read(data, decimal=",").table) == {
        "x": ("number", [0.1 + 0.2, None, 1.234]),
        "money": ("number", [1.5, 2.25, None]),
        "big": ("text", [str(2**60 + 1), None, str(2**60 + 2)]),
        "when": ("date", [datetime(2024, 3, 4, 5, 6, 7), None, datetime(2024, 3, 5)]),
        "ok": ("category", ["True", "False", None]),
        "town": ("category", ["a", "b", "a"]),
    }


REFUSED = {
    "file is empty": [b"", b"\n \n,,\n", b"\xef\xbb\xbf", gzip.compress(b"")],
    "header but no rows": [b"a,b\n", b"a", b"a;b\r\n;\r\n", workbook(s=[["a", "b"]])],
    "PDF": [b"%PDF-1.7\n1 0 obj\n"],
    "picture": [b"\x89PNG\r\n\x1a\n"],
    "web page": [b"<!DOCTYPE html><p>Please log in"],
    "JSON": [b'[{"a": 1}]'],
    "password": [b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le")],
    "zip archive of “a.csv”": [zipped({"a.csv": TOWNS})],
    "damaged": [workbook(s=[["a"], [1]])[:900], gzip.compress(TOWNS.encode())[:-9], parquet(x=[1])[:-20]],
    "spans too many cells": [workbook(s=[[*[None] * 16_000, "a"], *[[]] * 9_000, [1]])],
    "not text": [bytes(range(256)) * 4],
    "“x” holds list": [parquet(x=[[1]])],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_is_no_table_is_refused_with_the_cause(read, cause):
    for data in REFUSED[cause]:
        with pytest.raises(RulewoodError, match=cause):
            read(data)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(RulewoodError, match="No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(RulewoodError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(b"a,b\n" + b"1,2\n" * 30),
        workbook(s=[["a", "b"], *[[1, 2]] * 30]),
        parquet(a=[1] * 30, b=[2] * 30),
    ],
    ids=["gzip", "workbook", "parquet"],
)
def test_limits(read, data):
    assert read(data, {"rows": 30, "columns": 2, "bytes": len(data)}).table.n_rows == 30
    for name, limit in {"rows": 29, "columns": 1, "bytes": 20, "unpacked_bytes": 50}.items():
        with pytest.raises(RulewoodError, match=f"over the limit of {limit} {name.split('_')[-1]}"):
            read(data, {name: limit})


def test_too_many_rows_are_refused_before_the_file_is_read(write, monkeypatch):
    monkeypatch.setattr("trees.core.ingest.formats.CHUNK_BYTES", 1000)
    shares = []
    with pytest.raises(RulewoodError, match="limit of 10 rows"):
        read_table(
            write("a,b\n" + "1,2\n" * 1_000_000),
            limits=Limits(rows=10),
            progress=lambda s, _: shares.append(s),
        )
    assert max(shares) < 0.1


def test_progress_rises_to_one(write):
    shares = []
    read_table(write(TOWNS), progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_progress_can_cancel(write):
    def cancel(share, step):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read_table(write(TOWNS), progress=cancel)


def test_a_stored_report_gives_the_same_notes(read):
    reading = read("Title\n\na;a;b\n1,5;Paris;?\n2;PARIS;3\n")
    assert len(reading.notes) == 6
    assert Report.model_validate_json(reading.report.model_dump_json()).notes == reading.notes
    assert read(TOWNS).notes == []
