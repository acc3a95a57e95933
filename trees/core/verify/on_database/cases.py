"""The cases of a self-check. They come from the model alone, so no row of any table is among them."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind
from trees.core.data.table import Column
from trees.core.export.code.inputs import Input, columns_read, engine_for
from trees.core.models.protocol import Cell, Model
from trees.core.verify.cases import answered, made_up_rows

Form = Literal["float", "whole", "boolean", "text", "date"]
Case = tuple[Cell | None, ...]
TOLERANCE = 1e-12  # of a result that has been through exp
_TINY = 1e-300  # SQL Server takes the floats next to zero for zero


@dataclass(frozen=True)
class Cases:
    inputs: dict[str, Input]
    forms: list[Form]  # of the inputs, and then of the results
    rows: list[Case]  # likewise. A date is ISO text

    def where(self, holds: Callable[[Input, str], bool]) -> "Cases":
        """Without those that have a text or a date which the database cannot hold."""

        def is_held(row: Case) -> bool:
            cells = zip(self.inputs.values(), row, strict=False)
            return all(holds(given, cell) for given, cell in cells if isinstance(cell, str))

        return replace(self, rows=[*filter(is_held, self.rows)])


def cases_of(model: Model, engine: str, derived: str) -> Cases:
    engine = engine_for(engine, derived)
    inputs = columns_read(model, engine)
    table = made_up_rows(model, derived)
    found = answered(model, table.with_columns(map(_without_tiny, table)), derived)
    results = found.columns[found.num_columns - len(model.outputs()) :]
    columns = [*(found[name] for name in inputs), *results]
    forms = [_form(column.type) for column in columns]
    forms[: len(inputs)] = (
        "date" if g.form == "date" else f for g, f in zip(inputs.values(), forms, strict=False)
    )
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    loose = {place: given for place, given in enumerate(inputs.values()) if given.trimmed}
    return Cases(inputs, forms, _untidy(rows, {p: g for p, g in loose.items() if forms[p] == "text"}))


def _without_tiny(column: Column) -> Column:
    if column.kind is not Kind.NUMBER:
        return column
    values = column.values
    return replace(column, values=np.where(abs(values) < sys.float_info.min, np.sign(values) * _TINY, values))


def _form(kind: pa.DataType) -> Form:
    if pa.types.is_floating(kind):
        return "float"
    return "whole" if pa.types.is_integer(kind) else "boolean" if pa.types.is_boolean(kind) else "text"


def _untidy(rows: Iterable[Case], loose: dict[int, Input]) -> list[Case]:
    """Where spaces do not count, every other text gets some, and a blank is also tried as empty text."""
    found = []
    for number, row in enumerate(rows):
        if number % 2:
            row = tuple(
                _padded(cell, loose[p]) if p in loose and cell else cell for p, cell in enumerate(row)
            )
        found.append(row)
        if any(row[place] is None for place in loose):
            empty = " " * (number % 2)
            found.append(tuple(empty if p in loose and cell is None else cell for p, cell in enumerate(row)))
    return found


def _padded(cell: Cell, given: Input) -> str:
    text = str(cell)
    return f" {text.upper() if given.form == 'yes_no' and text.isascii() else text} "


def one_part(written: list[str], part: int, most_cases: int, most_bytes: int) -> tuple[list[str], list[str]]:
    """The written cases of a part, from 1, and what to tell the reader about them."""
    parts: list[list[str]] = [[]]
    size = 0
    for case in written:
        size += (own := len(case.encode()))
        if parts[-1] and (len(parts[-1]) >= most_cases or size > most_bytes):
            parts.append([])
            size = own
        parts[-1].append(case)
    if not 1 <= part <= len(parts):
        raise RulewoodError(f"There is no part {part}. The last part of this check is {len(parts)}.")
    chosen = parts[part - 1]
    said = [f"It holds {len(chosen):,} made-up cases with Rulewood’s answers, and no row of any table."]
    if len(parts) > 1:
        said.append(f"This is PART {part} OF {len(parts)}: all {len(written):,} cases are too many for one.")
        said.append("Run every part.")
    return chosen, said
