"""CSV and its relatives, parsed in blocks on every core."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel, thread_count
from trees.core.data.table import Array
from trees.core.ingest.blocks import Chunks, blocks
from trees.core.ingest.encoding import encoding_of
from trees.core.ingest.grid import HEAD, Grid
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.questions import Question
from trees.core.ingest.report import Lines, Report
from trees.core.ingest.separators import closed_up, is_aligned, separator_of, widths

_HEAD_BYTES = 1 << 20
_BLOCKS_A_THREAD = 4
_BLOCKS_A_CHUNK = 16
_COLUMNS_A_BLOCK = 200
_LONGEST_CELL = 1 << 24
_MOST_PADDING = 50_000_000  # cells that a block may have beyond its bytes, through one very wide line
_END = "␃␃␃"  # an added last line, which only an open quote can swallow and no separator can cut


@dataclass(frozen=True, eq=False)
class _Block:
    table: pa.Table
    heights: Array  # how many lines each row takes
    closed: bool  # if not, its last row has an open quote and goes on in the next block


def read_delimited(chunks: Chunks, first_pass: Chunks, options: ReadOptions, limits: Limits) -> Grid:
    encoding = options.encoding or encoding_of(first_pass)
    texts = blocks(chunks, encoding)
    first = _joined(texts, 2)
    if not first:
        raise RulewoodError(_("The file is empty."))
    head = first[:_HEAD_BYTES].decode(errors="ignore")
    separator = options.separator or separator_of(head)
    texts = chain([first], texts)
    if aligned := separator == " " and is_aligned(head):
        head, texts = closed_up(head.encode()).decode(), map(closed_up, texts)
    parsed = _parse_all(texts, separator, max(widths(head, separator), default=1), limits)
    table, heights = _gathered(parsed)
    lines = np.cumsum(heights, dtype=np.int32) - heights + 1
    report = Report(format="text", encoding=encoding, separator=separator)
    if (heights > 1).any():
        report.odd["multiline"] = Lines.of(lines[heights > 1])
    return Grid(table.columns, lines, report, native=[False] * table.num_columns, aligned=aligned)


def _gathered(parsed: Iterator[_Block]) -> tuple[pa.Table, Array]:
    """Small pieces of memory cannot be given back one column at a time, so blocks are joined as they come."""
    tables, heights = [], []
    while group := list(islice(parsed, _BLOCKS_A_CHUNK)):
        pieces = _stacked(block.table for block in group)
        columns = in_parallel(
            pa.ChunkedArray.combine_chunks, pieces.columns, len(pieces) * pieces.num_columns
        )
        tables.append(pa.table(columns, names=pieces.column_names))
        heights += [block.heights for block in group]
        del group, pieces  # before the next blocks are parsed, which can then use their memory
    return _stacked(tables), np.concatenate(heights)


def _stacked(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="default")  # a narrower one gets nulls


def _parse_all(texts: Iterator[bytes], separator: str, width: int, limits: Limits) -> Iterator[_Block]:
    limits.check(columns=width)
    parse = partial(_parse, separator=separator, width=width, limits=limits)
    rows, lines, unfinished = 0, 0, b""
    # Every block costs a little for each column, so a wide table gets larger ones.
    texts = iter(partial(_joined, texts, 1 + width // _COLUMNS_A_BLOCK), b"")
    while batch := list(islice(texts, _BLOCKS_A_THREAD * thread_count(_HEAD_BYTES))):
        for text, block in zip(batch, in_parallel(parse, batch, sum(map(len, batch))), strict=True):
            if unfinished:
                block = parse(text := unfinished + text)
            unfinished = b"" if block.closed else text
            if block.closed:
                rows, lines = rows + len(block.table), lines + int(block.heights.sum())
                limits.check(rows=rows - HEAD)  # the exact count follows, without the lines that are not data
                yield block
            elif block.table[-1:].nbytes > _LONGEST_CELL:
                raise _open_quote(block, lines)
    if unfinished:
        raise _open_quote(block, lines)


def _joined(texts: Iterator[bytes], count: int) -> bytes:
    return b"".join(islice(texts, count))


def _open_quote(block: _Block, lines_before: int) -> RulewoodError:
    line = lines_before + block.heights[:-1].sum() + 1
    return RulewoodError(_('On line {line}, a quote (") is opened and never closed.').format(line=line))


def _parse(text: bytes, separator: str, width: int, limits: Limits) -> _Block:
    """Every line as a row of text, as wide as the widest."""
    quoted = b'"' in text
    if quoted:
        text = _without_spaces_before_quotes(text, separator) + _END.encode()
    table, wider = _table(text, separator, width)
    if wider:
        row = max(wider, key=lambda row: row.actual_columns)
        if row.actual_columns > min(limits.columns, (len(text) + _MOST_PADDING) / max(len(table), 1)):
            raise Question(
                _("A line has {count:,} cells, far more than the others: “{text}…”.").format(
                    count=row.actual_columns, text=row.text[:60]
                )
            )
        table = _table(text, separator, row.actual_columns)[0]
    closed = not quoted or table.column(0)[-1].as_py() == _END
    if quoted and closed:
        table = table[:-1]
    heights = np.ones(len(table), np.int32)
    if quoted and text.count(b"\n") > len(table):
        heights += sum(np.asarray(pc.count_substring(cells, "\n").fill_null(0)) for cells in table.columns)
    return _Block(table, heights, closed)


def _without_spaces_before_quotes(text: bytes, separator: str) -> bytes:
    """Arrow honours a quote only as a cell's first character."""
    pads = " \t".replace(separator, "")
    if separator == " " or not any(f'{separator}{pad}"'.encode() in text for pad in pads):
        return text
    quoted = rb'(?<![^%b\r\n])[%b]*("[^"]*+(?:""[^"]*+)*+")' % (re.escape(separator.encode()), pads.encode())
    return re.sub(quoted, rb"\1", text)


def _table(text: bytes, separator: str, width: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The rows that fit the width, and those that do not."""
    wider: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        wider.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            pad_short_rows=True,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return table, wider
