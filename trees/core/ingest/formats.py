"""Telling a file's format from its first bytes, and reading it into a Grid."""

import gzip
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _, gettext_noop
from trees.core.base.libraries import refuse_ensemble
from trees.core.base.progress import Progress, silent
from trees.core.ingest.arff import is_arff, read_arff
from trees.core.ingest.delimited import read_delimited
from trees.core.ingest.encoding import encoding_of
from trees.core.ingest.grid import Grid
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.parquet_files import PARQUET, parquet_extent, read_parquet
from trees.core.ingest.report import Format
from trees.core.ingest.statistical import SAS_CATALOG, package_of, read_statistical
from trees.core.ingest.workbooks import OLE, ZIP, read_workbook

CHUNK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_SHOWN_LINES, _SHOWN_WIDTH = 10, 300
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
    gettext_noop("a SAS catalog or CPORT file"): (SAS_CATALOG, b"**COMPRESSED**"),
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
        start = file.read(CHUNK_BYTES)
        file.seek(0)
        if start.startswith(PARQUET):
            return Extent(*parquet_extent(pq.read_metadata(path)))
        if not start.startswith(_GZIP) and format_of(start) == "text":
            return Extent(size, size)
        if start.startswith(_GZIP):
            text = gzip.GzipFile(fileobj=file).read(enough + 1)
            if len(text) <= enough and format_of(text) == "text":
                return Extent(len(text), len(text))
    return Extent(size * _PACKING, inf)


def format_of(start: bytes) -> Format:
    """From a file's first bytes, once it is gunzipped."""
    if start.startswith((ZIP, OLE)):
        return "workbook"
    if start.startswith(PARQUET):
        return "parquet"
    if package := package_of(start):
        return package.format
    return "arff" if is_arff(start) else "text"


def format_at(path: Path, limits: Limits) -> Format:
    return format_of(next(_chunks(path, limits), b""))


def read_grid(path: str | Path, options: ReadOptions, limits: Limits, progress: Progress) -> Grid:
    chunks = partial(_chunks, Path(path), limits)
    start = next(chunks(), b"")
    refuse_ensemble(start)
    _refuse_other_files(start[:64])
    match format_of(start):
        case "text":
            return read_delimited(partial(chunks, progress), chunks, options, limits)
        case "arff":
            return read_arff(partial(chunks, progress), options.encoding or encoding_of(chunks), limits)
        case "workbook":
            return read_workbook(b"".join(chunks()), options, limits, progress)
        case "parquet":
            return read_parquet(b"".join(chunks()), limits)
        case _:
            return read_statistical(b"".join(chunks()), options.encoding, limits)


def first_lines(path: Path, encoding: str | None, limits: Limits) -> list[str]:
    """How a text file starts, whether or not it can be read. Other formats have no lines."""
    start = next(_chunks(path, limits), b"")
    if format_of(start) not in ("text", "arff"):
        return []
    with suppress(RulewoodError):
        encoding = encoding or encoding_of(lambda: iter([start]))
    text = start.decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n"), maxsplit=_SHOWN_LINES)
    return [line[:_SHOWN_WIDTH] for line in lines[:_SHOWN_LINES]]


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
        if start.removeprefix(BOM_UTF8).lstrip().startswith(signs):
            raise RulewoodError(
                _("The file is {what}, not a table. Save it as CSV, Excel or Parquet.").format(what=_(what))
            )
