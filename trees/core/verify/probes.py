"""The values that are worth trying in one column, and a table of such."""

from collections.abc import Sequence
from math import floor, inf, isfinite, nextafter

import numpy as np
import pyarrow as pa

from trees.core.base.formatting import number_text
from trees.core.data.conditions import Condition, Value
from trees.core.data.features import Kind
from trees.core.data.floats import unwidened
from trees.core.data.table import Column, Table
from trees.core.export.code.inputs import Input, supplied

Cells = list[Value | None]
Row = dict[str, Value | None]
_UNNAMED = 3  # how many of the known categories that a split does not name are tried there
_TINY = 1e-30  # a database may stop where a formula divides by less


class Probe:
    def __init__(self, given: Input) -> None:
        self.given, self.feature = given, given.feature
        self._examples: dict[Condition, Value | None] = {}
        known = {*self.feature.categories, *self.feature.spellings}
        names = (
            number_text(-7777 - i) if given.form == "code" else "new" + "!" * i for i in range(len(known) + 1)
        )
        self.new = [next(name for name in names if name not in known)]
        if self.feature.notation.literal == "boolean":
            self.new = [category for category in ("False", "True") if category not in known]
        elif given.form != "code":
            # Near misses, which a database that ignores case or trailing spaces would take for known ones.
            near = (
                c
                for text in self.feature.categories[:2]
                for c in (text.swapcase(), text if given.trimmed else f"{text} ")
            )
            self.new += [text for text in dict.fromkeys(near) if text not in known | self.feature.doubtful]

    def values(self, conditions: Sequence[Condition]) -> Cells:
        named = sorted({value for condition in conditions for value in condition.include | condition.exclude})
        if self.feature.kind.ordered:
            cuts = {cut for condition in conditions for cut in condition.cuts}
            points = sorted({*cuts, *map(float, named), *self.feature.special}) or [0.0]
            around = (value for point in points for value in self._around(point))
            if self.feature.notation.narrow:  # as the app would read them
                around = (value for value in unwidened(np.array([*around])).tolist())
            return [*(value for value in around if value not in self.given.blank_codes), None]
        some = dict.fromkeys([*named, *self.feature.categories[: len(named) + _UNNAMED], None])
        if self.feature.notation.literal == "boolean":
            return [*filter(None, some), *self.new, None]
        spelled = (text for value in some for text in self.given.spellings.get(value, ()))
        return [*spelled, *self.new, None]

    def example(self, condition: Condition) -> Value | None:
        """A value that passes, if there is one."""
        if condition not in self._examples:
            candidates = self.values([condition])
            self._examples[condition] = next((c for c in candidates if condition.holds(self._meant(c))), None)
        return self._examples[condition]

    def _meant(self, cell: Value | None) -> Value | None:
        return (self.feature.meaning(cell) or None) if isinstance(cell, str) and cell else cell

    def _around(self, point: float) -> list[float]:
        if self.feature.kind is Kind.DATE:
            return [float(floor(point) + step) for step in (0, -1, 1)]
        return [*filter(isfinite, (point, nextafter(point, -inf), nextafter(point, inf)))]


def table_of(rows: list[Row], inputs: dict[str, Input]) -> Table:
    """Of the columns that the data must have for these inputs."""
    sources = {one.feature.name: one for given in inputs.values() for one in supplied(given.sources)}
    read = sources | {name: given for name, given in inputs.items() if not given.computed}
    columns = (
        _column(given, [row.get(name) for row in rows], name in sources) for name, given in read.items()
    )
    return Table(tuple(columns), len(rows))


def _column(given: Input, cells: Cells, is_source: bool) -> Column:
    feature = given.feature
    if feature.kind.ordered:
        values = np.array(cells, float)
        if is_source:
            values = np.where(abs(values) < _TINY, np.sign(values) * _TINY, values)
            values = unwidened(values) if feature.notation.narrow else values
            values[np.isin(values, [*given.blank_codes])] = np.nan
        return Column(feature.name, feature.kind, values, notation=feature.notation)
    cells = [None if cell == "" and given.trimmed else cell for cell in cells]
    return Column.of_text(feature.name, pa.array(cells, pa.large_string()), notation=feature.notation)
