"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from trees.core.errors import RulewoodError
from trees.core.ingest.grid import HEAD, Grid
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.report import Lines, Report
from trees.core.progress import Progress
from trees.core.table import Array

# Look-alikes such as cp1250 are left out: on short files they are mistaken for cp1252.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)
_MARKS = "\t;|,"  # on a tie the comma loses, as it also occurs in numbers and prose
_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 22
_END = "end of file"  # an added last line, which only a quote that is never closed can swallow


def read_delimited(data: bytes, options: ReadOptions, limits: Limits, progress: Progress) -> Grid:
    data, encoding = _as_utf8(data, options.encoding)
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    separator = options.separator or _separator(head)
    if separator != " " and f'{separator} "' in head:
        data = _without_spaces_before_quotes(data, separator)
    quoted, buffer = b'"' in data, _ended(data)
    del data
    width = max(_widths(head, separator), default=1)
    table = _parse(buffer, separator, width, limits, progress)
    report = Report(format="text", encoding=encoding, separator=separator)
    lines = _lines(table, report) if quoted else np.arange(1, len(table) + 1)
    if table.column(0)[-1].as_py() != _END:
        raise _open_quote(lines[-1])
    return Grid(table.slice(0, len(table) - 1).columns, lines[:-1], report)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        found = chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
        )
        if found["encoding"] is None:
            raise RulewoodError(
                "The file holds bytes that are not text, such as NUL. If it is a table, set its encoding."
            )
        if found["encoding"] == "ascii":
            return data, "utf-8"
        encoding = found["encoding"]
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise RulewoodError(f"Line {line} is not {encoding} text. Set another encoding.") from None


def _separator(head: str) -> str:
    """The mark that cuts the most lines into the same number of cells."""
    if declared := re.match(r'"?sep=([\t -~])"?\1*[\r\n]', head, re.IGNORECASE):
        return declared[1]
    if re.fullmatch(r"[^,\r\n]*(?:[\r\n]+-?\d*+(?:,\d++)?+)++", head) and "," in head:
        return ";"  # one column of numbers with decimal commas

    def agreeing(mark: str) -> int:
        widths = _widths(head, mark)
        cut = Counter(width for width in widths if width > 1)
        return max(cut.values()) if cut and (3 * cut.total() > len(widths) or widths[0] > 1) else 0

    best = max(_MARKS, key=agreeing)
    return best if agreeing(best) else ","


def _widths(head: str, mark: str) -> list[int]:
    widths: list[int] = []
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=mark, skipinitialspace=mark != " ")
    # A cell too long for the csv module only ends the sample early.
    with suppress(csv.Error):
        widths.extend(len(row) for row in islice(filter(None, rows), HEAD))
    return widths


def _without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    """Arrow honours a quote only as a cell's first character."""
    cell = rb'(?<![^%b\r\n]) *("[^"]*+(?:""[^"]*+)*+")' % re.escape(separator.encode())
    return re.sub(cell, rb"\1", data)


def _ended(data: bytes) -> pa.Buffer:
    end = (b"" if data.endswith((b"\n", b"\r")) else b"\n") + _END.encode() + b"\n"
    buffer = pa.allocate_buffer(len(data) + len(end))
    with pa.FixedSizeBufferWriter(buffer) as writer:
        writer.write(data)
        writer.write(end)
    return buffer


def _parse(buffer: pa.Buffer, separator: str, width: int, limits: Limits, progress: Progress) -> pa.Table:
    """Every line as a row of text, as wide as the widest."""
    limits.check(columns=width)
    block = max(_BLOCK_BYTES, width << 13)
    wider: dict[int, int] = {}
    batches, rows = [], 0
    try:
        for batch in _batches(buffer, separator, width, block, wider):
            batches.append(batch)
            rows += len(batch)
            limits.check(rows=rows - HEAD)  # the exact count follows, without the lines that are not data
            progress(min(len(batches) * block / len(buffer), 1), "Reading the file")
    except pa.ArrowInvalid:
        raise _open_quote(rows + 1, "On or after") from None
    if not wider:
        return pa.Table.from_batches(batches)
    width = max(wider)
    if width > limits.columns or width * rows > max(2 * len(buffer), 50_000_000):
        raise RulewoodError(f"Line {wider[width]} has {width:,} cells, far more than the other lines.")
    batches.clear()
    return _parse(buffer, separator, width, limits, progress)


def _batches(
    buffer: pa.Buffer, separator: str, width: int, block: int, wider: dict[int, int]
) -> arrow_csv.CSVStreamingReader:
    def note_wider(row: arrow_csv.InvalidRow) -> str:
        wider.setdefault(row.actual_columns, row.number)
        return "skip"

    names = [str(position) for position in range(width)]
    return arrow_csv.open_csv(
        pa.BufferReader(buffer),
        arrow_csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            pad_short_rows=True,
            invalid_row_handler=note_wider,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _lines(table: pa.Table, report: Report) -> Array:
    """The line on which each row starts, given that quoted cells may hold line breaks."""
    breaks = np.zeros(len(table), np.int64)
    for column in table.columns:
        if any(b"\n" in chunk.buffers()[2].to_pybytes() for chunk in column.chunks):
            breaks += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    lines = np.cumsum(breaks + 1) - breaks
    if breaks.any():
        report.odd["multiline"] = Lines.of(lines[breaks > 0])
    return lines


def _open_quote(line: int, where: str = "On") -> RulewoodError:
    return RulewoodError(f'{where} line {line}, a quote (") is opened and never closed.')
