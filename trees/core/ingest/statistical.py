"""SAS, SPSS and Stata files, through pyreadstat, with their value labels and missing codes."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.ingest.blocks import wrong_encoding
from trees.core.ingest.encoding import encoding_of
from trees.core.ingest.grid import CELL_BYTES, Declared, Grid
from trees.core.ingest.options import Limits
from trees.core.ingest.report import Format, Report
from trees.core.ingest.stored_numbers import dates_text, meant, numbers_text

SAS_CATALOG = bytes(12) + b"\xc2\xea\x81\x63"
_BYTE_FOR_BYTE = "ISO-8859-1"  # hands each byte over as one character, to be decoded here


class Package(NamedTuple):
    start: bytes  # a pattern for the file's first bytes
    format: Format
    reader: str  # pyreadstat's function
    names_encoding: bool


_PACKAGES = (
    Package(rb"\0{12}\xc2\xea\x81\x60", "sas", "read_sas7bdat", True),
    Package(rb"HEADER RECORD\*{7}LIB", "sas", "read_xport", False),
    Package(rb"\$FL[23]", "spss", "read_sav", True),
    Package(rb"<stata_dta><header><release>117", "stata", "read_dta", False),
    Package(rb"<stata_dta>", "stata", "read_dta", True),
    Package(rb"[\x68-\x73][\x01\x02]\x01\x00", "stata", "read_dta", False),
)


def package_of(start: bytes) -> Package | None:
    return next((package for package in _PACKAGES if re.match(package.start, start)), None)


def read_statistical(data: bytes, encoding: str | None, limits: Limits) -> Grid:
    package = package_of(data)
    assert package
    as_bytes = bool(encoding) or not package.names_encoding
    cells, about = _read(package, data, _BYTE_FOR_BYTE if as_bytes else None, limits)
    if as_bytes and not encoding:
        encoding = encoding_of(lambda: iter(["\n".join(_all_texts(cells, about)).encode(_BYTE_FOR_BYTE)]))
    decode = _decoder(encoding)
    columns, declared = [], {}
    for position, name in enumerate(about.column_names):
        texts, declared[position] = _column(cells.pop(name), name, about, package, decode)
        columns.append(pa.chunked_array([texts.fill_null("")]))
    native = [about.readstat_variable_types[name] != "string" for name in about.column_names]
    lines = np.arange(1, len(columns[0]) + 1)
    report = Report(format=package.format, encoding=encoding)
    return Grid(columns, lines, report, native, [*map(decode, about.column_names)], declared)


def _read(package: Package, data: bytes, encoding: str | None, limits: Limits) -> tuple[dict[str, Any], Any]:
    import pyreadstat  # slow to load, and most files do without it

    read = getattr(pyreadstat, package.reader)
    how = {"encoding": encoding, "output_format": "dict", "disable_datetime_conversion": True}
    if package.format == "spss":  # the missing codes of SAS and Stata are no numbers, and come as blanks
        how["user_missing"] = True
    try:
        about = read(io.BytesIO(data), metadataonly=True, **how)[1]
        rows, columns = about.number_rows or 0, about.number_columns
        limits.check(rows=rows, columns=columns, unpacked_bytes=rows * columns * CELL_BYTES)
        cells, about = read(io.BytesIO(data), **how)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        message = _("The file is damaged, incomplete or in another encoding than it says ({cause}).")
        raise RulewoodError(message.format(cause=error)) from None
    if not cells:
        raise RulewoodError(_("The file is empty."))
    return cells, about


def _all_texts(cells: dict[str, Any], about: Any) -> list[str]:
    labels = [label for labels in about.variable_value_labels.values() for label in labels.values()]
    written = (cells[name] for name, held in about.readstat_variable_types.items() if held == "string")
    return [*cells, *labels, *(text for column in written for text in dict.fromkeys(column) if text)]


def _decoder(encoding: str | None) -> Callable[[str], str]:
    def decode(text: str) -> str:
        if not encoding or text.isascii():
            return text
        try:
            # Not final: these programs cut a text at its column's width, even within a letter.
            return codecs.getincrementaldecoder(encoding)().decode(text.encode(_BYTE_FOR_BYTE))
        except UnicodeError as error:
            raise wrong_encoding(error, encoding) from None

    return decode


def _column(
    cells: list[Any], name: str, about: Any, package: Package, decode: Callable[[str], str]
) -> tuple[pa.Array, Declared]:
    held = about.readstat_variable_types[name]
    labels, ranges = about.variable_value_labels.get(name, {}), about.missing_ranges.get(name, [])
    if held == "string":
        coded = pc.dictionary_encode(pa.array(cells, pa.string(), from_pandas=True))
        used = [decode(text) for text in coded.dictionary.to_pylist()]
        missing = [decode(ends["lo"]).strip() for ends in ranges]
        named = {decode(code).strip(): decode(labels[code]) for code in sorted(labels)}
        return pa.array(used, pa.string()).take(coded.indices), _declared(named, used, missing)
    width = about.variable_storage_width[name] if package.format == "sas" else 8
    values = meant(np.array(cells, float), held == "float", width, package.reader == "read_xport")
    coded_blank = np.zeros(len(values), bool)
    for ends in ranges:
        coded_blank |= (values >= ends["lo"]) & (values <= ends["hi"])
    shown = about.original_variable_types[name] or ""
    if (dates := dates_text(np.where(coded_blank, np.nan, values), package.format, shown)) is not None:
        return dates, Declared()
    singles = [ends["lo"] for ends in ranges if ends["lo"] == ends["hi"]]
    missing = numbers_text(np.union1d(values[coded_blank], singles)).to_pylist()
    codes = sorted(code for code in labels if not isinstance(code, str))  # Stata labels its .a to .z too
    written = numbers_text(np.array(codes, float)).to_pylist()
    named = {text: decode(labels[code]) for text, code in zip(written, codes, strict=True)}
    used = numbers_text(np.unique(values)).drop_null().to_pylist() if named else []
    return numbers_text(values), _declared(named, used, missing, in_order=float)


def _declared(
    labels: dict[str, str], used: list[str], missing: list[str], in_order: Callable[[str], Any] = str
) -> Declared:
    """Labels make a column one of categories when most of the codes in use have one."""
    labels = {code: label.strip() for code, label in labels.items() if label.strip() and code not in missing}
    codes = {code.strip() for code in used} - {"", *missing}
    # Two codes stay two categories, though they have one label.
    repeats = Counter(labels.values())
    labels = {code: f"{label} ({code})" if repeats[label] > 1 else label for code, label in labels.items()}
    categorical = 2 * len(codes & labels.keys()) > len(codes)
    ordered = sorted(codes | labels.keys(), key=in_order) if categorical else []
    order = tuple(labels.get(code, code) for code in ordered)
    return Declared(categorical=categorical, labels=labels, missing=tuple(missing), order=order)
