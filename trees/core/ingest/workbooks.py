"""Sheets of xlsx, xlsb, xls and ods workbooks."""

import io
import zipfile
import zlib
from datetime import datetime, timedelta
from itertools import islice
from typing import IO
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from trees.core.base.errors import RulewoodError, listed, unknown
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.ingest.grid import HEAD, Grid, Merge
from trees.core.ingest.merges import open_document_merges
from trees.core.ingest.options import Limits, ReadOptions
from trees.core.ingest.report import Report

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"  # xls, and the wrapping of an xlsx file that has a password
_BATCH_CELLS = 200_000
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ParseError)


def read_workbook(data: bytes, options: ReadOptions, limits: Limits, progress: Progress) -> Grid:
    try:
        if data.startswith(ZIP):
            _check_archive(data, limits)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = _sheet_names(book)
            content = _open_document(data)
            sheet = _chosen_sheet(book, names, options.sheet, with_merges=content is None)
        merges = [*open_document_merges(content, sheet.name)] if content else _excel_merges(sheet)
    except _DAMAGE as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise RulewoodError(_("The workbook has a password. Save a copy without one.")) from None
        if "Cell limit exceeded" in str(error):
            raise RulewoodError(
                _("The sheet spans too many cells. Clear any far outside the table.")
            ) from None
        raise RulewoodError(_("The file is a damaged workbook, or a document of another kind.")) from None
    limits.check(rows=sheet.height - HEAD, columns=sheet.width)
    columns, native = _columns(sheet, progress)
    lines = np.arange(1, len(columns[0]) + 1 if columns else 0)
    report = Report(format="workbook", sheet=sheet.name, sheets=names)
    return Grid(columns, lines, report, native, merges=_within(merges, sheet, len(lines)))


def _open_document(data: bytes) -> IO[bytes] | None:
    """An ods file's cells as XML."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
    return archive.open("content.xml") if archive and "content.xml" in archive.namelist() else None


def _excel_merges(sheet: CalamineSheet) -> list[Merge]:
    corners = sheet.merged_cell_ranges
    return [Merge(range(top, bottom + 1), range(left, right + 1)) for (top, left), (bottom, right) in corners]


def _within(merges: list[Merge], sheet: CalamineSheet, height: int) -> list[Merge]:
    """As positions in the grid, which has the sheet's rows but starts at its first column with a cell."""
    left = sheet.start[1] if sheet.start else 0
    return [
        Merge(range(rows.start, min(rows.stop, height)), range(first, min(columns.stop - left, sheet.width)))
        for rows, columns in merges
        if rows.start < height and 0 <= (first := columns.start - left) < sheet.width
    ]


def _check_archive(data: bytes, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if not any(name.startswith("xl/") or name == "content.xml" for name in names):
            raise RulewoodError(
                _("The file is a zip archive of {names}, not a table or workbook.").format(
                    names=listed(names, 3)
                )
            )
        limits.check(unpacked_bytes=sum(member.file_size for member in archive.infolist()))
        # The sizes above are only what the archive claims; this fails where they are false.
        if any(member.flag_bits & 1 for member in archive.infolist()) or archive.testzip():
            raise zipfile.BadZipFile


def _sheet_names(book: CalamineWorkbook) -> list[str]:
    """Sheets with cells, the visible ones first."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]


def _chosen_sheet(
    book: CalamineWorkbook, names: list[str], asked: str | None, with_merges: bool
) -> CalamineSheet:
    if asked and asked not in names:
        raise unknown("sheet", asked, names)
    seen = []
    for name in [asked] if asked else names:
        seen.append(book.get_sheet_by_name(name, load_merged_cells=with_merges))
        if min(seen[-1].height, seen[-1].width) > 1:  # a cover page has one column
            return seen[-1]
    if not seen:
        raise RulewoodError(_("The workbook has no sheet with cells."))
    return max(seen, key=lambda sheet: sheet.height)


def _columns(sheet: CalamineSheet, progress: Progress) -> tuple[list[pa.ChunkedArray], list[bool]]:
    """Each column's text, and whether it held fractions as real numbers."""
    if not sheet.height:
        return [], []
    rows, batches, fractions, done = sheet.iter_rows(preserve_errors=True), [], [], 0
    while batch := list(islice(rows, max(_BATCH_CELLS // sheet.width, 1))):
        columns = list(zip(*batch, strict=True))
        batches.append([pa.array(map(_text, cells), pa.string()) for cells in columns])
        fractions.append([any(isinstance(cell, float) and cell % 1 for cell in cells) for cells in columns])
        done += len(batch)
        progress(min(done / sheet.height, 1), _("Reading the sheet"))
    return list(map(pa.chunked_array, zip(*batches, strict=True))), np.any(fractions, axis=0).tolist()


def _text(cell: object) -> str:
    """A cell as Excel would write it to CSV, but with every digit and with ISO dates."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime):
        # A day's fraction is not exact in binary, so noon may come back as 11:59:59.999.
        return str(min(cell, datetime(9999, 12, 31, 23, 59, 59)) + timedelta(milliseconds=500))[:19]
    return cell.value if isinstance(cell, CellError) else str(cell)
