"""The alternatives to letting a tree place its blanks."""

from dataclasses import replace

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.sample import Sample
from trees.core.data.table import Array, Column, Table
from trees.core.engine.route import branches_for
from trees.core.engine.tree_structure import Shape


def complete_rows(table: Table) -> Array:
    """A mask of the rows without a blank."""
    complete = ~np.logical_or.reduce([column.blank for column in table])
    if not complete.any():
        worst = max(table, key=lambda column: column.blank.sum())
        raise RulewoodError(
            _(
                "Every row has a blank, most often in “{column}”. Ignore that column, or keep the blanks."
            ).format(column=worst.name)
        )
    return complete


def commonest_values(table: Table) -> list[float]:
    """Each column's most frequent value, the lowest on a tie; NaN if it has none."""
    found = []
    for column in table:
        values, rows = np.unique(column.values[~column.blank], return_counts=True)
        found.append(float(values[rows.argmax()]) if len(values) else np.nan)
    return found


def filled(sample: Sample, fills: list[float]) -> Sample:
    def fill(column: Column, value: float) -> Column:
        if np.isnan(value):
            return column
        return replace(column, values=np.where(column.blank, column.values.dtype.type(value), column.values))

    return replace(sample, table=Table.of(map(fill, sample.table, fills)))


def following(shape: Shape, fills: list[float]) -> Shape:
    """The shape in which a blank goes where its column's fill does, so that no export needs the fills."""
    return shape._replace(blank=branches_for(shape, np.array(fills)))
