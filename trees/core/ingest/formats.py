"""Telling a file's format from its first bytes, and reading it into a Grid."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.progress import Progress, silent
from trees.core.ingest.blocks import encoding_of
from trees.core.ingest.delimited import read_delimited
from trees.core.ingest.grid import Grid
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.report import Report
from trees.core.ingest.workbooks import OLE, ZIP, read_workbook

CHUNK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1\x15"
_CELL_BYTES = 8  # once it is read, however well it was packed
_PACKING = 10  # how much smaller than its text a packed file commonly is
_NOT_TABLES = {
    gettext_noop("a PDF document"): (b"%PDF-",),
    gettext_noop("a picture"): (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    gettext_noop("an archive"): (
        b"Rar!\x1a",
        b"7z\xbc\xaf",
        b"\xfd7zXZ",
        b"BZh91AY",
        b"\x28\xb5\x2f\xfd",
        _GZIP,
    ),
    gettext_noop("an SQLite database"): (b"SQLite format 3",),
    gettext_noop("a web page or XML"): (b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML", b"<?xml", b"<table"),
    "JSON": (b'{"', b'[{"', b"{\n", b"[\n", b"{\r", b"[\r"),
}


class Extent(NamedTuple):
    """The bytes that a file's cells take when unpacked."""

    likely: int
    most: float


def extent_of(path: Path, enough: int) -> Extent:
    """Found by unpacking no more than `enough`. A workbook's size says nothing of the cells that it spans."""
    size = path.stat().st_size
    with path.open("rb") as file, suppress(pa.ArrowException, OSError, EOFError, zlib.error):
        start = file.peek()
        if start.startswith(_PARQUET):
            return _parquet_extent(pq.read_metadata(path))
        if not start.startswith((_GZIP, ZIP, OLE)):
            return Extent(size, size)
        if start.startswith(_GZIP):
            text = gzip.GzipFile(fileobj=file).read(enough + 1)
            if len(text) <= enough and not text.startswith((ZIP, OLE, _PARQUET)):
                return Extent(len(text), len(text))
    return Extent(size * _PACKING, inf)


def read_grid(path: str | Path, options: ReadOptions, limits: Limits, progress: Progress) -> Grid:
    chunks = partial(_chunks, Path(path), limits)
    start = next(chunks(), b"")[:64]
    _refuse_other_files(start)
    if start.startswith((ZIP, OLE)):
        return read_workbook(b"".join(chunks()), options, limits, progress)
    if start.startswith(_PARQUET):
        return _read_parquet(b"".join(chunks()), limits)
    return read_delimited(partial(chunks, progress), chunks, options, limits)


def first_lines(path: Path, encoding: str | None, limits: Limits, count: int = 10) -> list[str]:
    """How a text file starts, whether or not it can be read. Other formats have no lines."""
    start = next(_chunks(path, limits), b"")
    if start.startswith((ZIP, OLE, _PARQUET)):
        return []
    with suppress(RulewoodError):
        encoding = encoding or encoding_of(lambda: iter([start]))
    text = start.decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
    return [line[:300] for line in re.split(r"\r\n|\r|\n", text.rstrip("\r\n"), maxsplit=count)[:count]]


def _chunks(path: Path, limits: Limits, progress: Progress = silent) -> Iterator[bytes]:
    for chunk, share in _unpacked(path, limits):
        progress(share, _("Reading the file"))
        yield chunk


def _unpacked(path: Path, limits: Limits) -> Iterator[tuple[bytes, float]]:
    """The file's bytes, gunzipped if need be, with the share of it that has been read."""
    try:
        if path.exists() and not path.is_file():
            raise RulewoodError(_("“{path}” is a folder or a pipe, not a file.").format(path=path))
        limits.check(bytes=(size := path.stat().st_size))
        with path.open("rb") as stored:
            file = gzip.GzipFile(fileobj=stored) if stored.peek().startswith(_GZIP) else stored
            while chunk := file.read(CHUNK_BYTES):
                limits.check(unpacked_bytes=0 if file is stored else file.tell())
                yield chunk, stored.tell() / size
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise RulewoodError(_("The gzip file is damaged or incomplete.")) from None
    except OSError as error:
        raise RulewoodError(
            _("Cannot open “{path}”: {cause}.").format(path=path, cause=error.strerror)
        ) from None


def _refuse_other_files(start: bytes) -> None:
    for what, signs in _NOT_TABLES.items():
        if start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(signs):
            raise RulewoodError(
                _("The file is {what}, not a table. Save it as CSV, Excel or Parquet.").format(what=_(what))
            )


def _parquet_extent(about: pq.FileMetaData) -> Extent:
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    cells = max(about.num_rows * about.num_columns, sum(chunk.num_values for chunk in chunks))
    likely = max(cells * _CELL_BYTES, sum(chunk.total_uncompressed_size for chunk in chunks))
    # A text that is stored once may stand in every row.
    texts = (chunk for chunk in chunks if chunk.physical_type.endswith("BYTE_ARRAY"))
    return Extent(likely, likely + sum(chunk.num_values * chunk.total_uncompressed_size for chunk in texts))


def _read_parquet(data: bytes, limits: Limits) -> Grid:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        unpacked = _parquet_extent(about).likely
        limits.check(rows=about.num_rows, columns=about.num_columns, unpacked_bytes=unpacked)
        table = file.read()
    except (pa.ArrowException, OSError):
        raise RulewoodError(_("The Parquet file is damaged or incomplete.")) from None
    columns = list(map(_as_text, table.column_names, table.columns))
    native = [pa.types.is_floating(held) or pa.types.is_decimal(held) for held in table.schema.types]
    return Grid(columns, np.arange(1, len(table) + 1), Report(format="parquet"), native, table.column_names)


def _as_text(name: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow writes the shortest digits that read back the same, so nothing is lost on the way."""
    if pa.types.is_floating(values.type):
        values = values.cast(pa.float64())
    elif pa.types.is_timestamp(values.type):
        values = pc.local_timestamp(values)
    elif pa.types.is_boolean(values.type):
        values = pc.if_else(values, "True", "False")
    try:
        return values.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        raise RulewoodError(
            _("“{name}” holds {type}, not numbers, dates or text.").format(name=name, type=values.type)
        ) from None
