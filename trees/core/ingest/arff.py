"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import DateOrder
from trees.core.ingest.blocks import Chunks, blocks
from trees.core.ingest.grid import CELL_BYTES, Declared, Grid
from trees.core.ingest.options import Limits
from trees.core.ingest.report import Report

Line = tuple[int, str]

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+["]"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_PLAIN_ROW = re.compile(r"""[^\s'"{}%]*""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_BATCH_CELLS = 200_000


class _Attribute(NamedTuple):
    name: str
    declared: Declared = Declared()
    numeric: bool = False
    absent: str = ""  # its value where a sparse row leaves it out


def is_arff(start: bytes) -> bool:
    return bool(_START.match(start))


def read_arff(chunks: Chunks, encoding: str, limits: Limits) -> Grid:
    lines = _lines(chunks, encoding)
    attributes = _header(lines)
    limits.check(columns=(width := len(attributes)))
    numbers: list[int] = []
    columns: list[list[pa.Array]] = [[] for _attribute in attributes]
    while batch := list(islice(lines, _BATCH_CELLS // width + 1)):
        numbers += [number for number, _text in batch]
        limits.check(rows=len(numbers), unpacked_bytes=len(numbers) * width * CELL_BYTES)
        rows = [_row(line, attributes) for line in batch]
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return Grid(
        [pa.chunked_array(column, pa.string()) for column in columns],
        np.array(numbers),
        Report(format="arff", encoding=encoding),
        [attribute.numeric for attribute in attributes],
        [attribute.name for attribute in attributes],
        {position: attribute.declared for position, attribute in enumerate(attributes)},
    )


def _lines(chunks: Chunks, encoding: str) -> Iterator[Line]:
    """Those that are neither empty nor comments, with their numbers."""
    texts = (line.decode().strip() for block in blocks(chunks, encoding) for line in block.splitlines())
    return ((number, text) for number, text in enumerate(texts, 1) if text and not text.startswith("%"))


def _header(lines: Iterator[Line]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for line in islice(lines, 1, None):
        if line[1].lower().startswith("@data") and attributes:
            return attributes
        attributes.append(_attribute(line))
    raise RulewoodError(_("The ARFF file has no @data line."))


def _attribute(line: Line) -> _Attribute:
    if found := _ATTRIBUTE.fullmatch(line[1]):
        name, (kind, *more) = _value(found[1]), _tokens(found[2]) or [""]
        if kind == "{" and len(more) > 1:
            return _Attribute(name, Declared(categorical=True), absent=_value(more[0]))
        if kind.lower() in ("numeric", "real", "integer"):
            return _Attribute(name, numeric=True, absent="0")
        if kind.lower() == "string":
            return _Attribute(name)
        if kind.lower() == "date":
            return _Attribute(name, Declared(date_order=_date_order(" ".join(more))))
    message = _("Line {line} is no numeric, nominal, string or date attribute: “{text}”.")
    raise RulewoodError(message.format(line=line[0], text=line[1][:80]))


def _date_order(pattern: str) -> DateOrder:
    """From a Java pattern such as dd/MM/yyyy."""
    first = next((letter for letter in pattern if letter in "dMy"), "y")
    return "dmy" if first == "d" else "mdy" if first == "M" else "ymd"


def _row(line: Line, attributes: list[_Attribute]) -> list[str]:
    number, text = line
    if _PLAIN_ROW.fullmatch(text):
        cells = ["" if cell == "?" else cell for cell in text.removesuffix(",").split(",")]
    elif text.startswith("{"):
        cells = _sparse_row(_tokens(text), attributes)
    else:
        cells = [*map(_value, _tokens(text))]
    if len(cells) != len(attributes):
        message = _("Line {line} does not have one value for each attribute: “{text}”.")
        raise RulewoodError(message.format(line=number, text=text[:80]))
    return cells


def _sparse_row(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    """From {1 red, 3 5}. Empty if it is malformed."""
    places, values = tokens[1:-1:2], tokens[2:-1:2]
    known = all(place.isdecimal() and len(place) < 9 and int(place) < len(attributes) for place in places)
    if tokens[-1] != "}" or len(places) != len(values) or not known:
        return []
    cells = [attribute.absent for attribute in attributes]
    for place, value in zip(places, values, strict=True):
        cells[int(place)] = _value(value)
    return cells


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token
