"""Which end of a scale of letter grades is the worse, where the analyst has not said."""

from dataclasses import replace

from trees.core.data.orders import evident_order
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Table
from trees.core.guide.columns import proposed_direction
from trees.core.stats.evidence import deviations


def graded(sample: Sample) -> Sample:
    """Grades such as A1 to G5 get the direction that their rows show, and so read “D1 or worse”.

    Only where the rate rises along them. Elsewhere the event may be a good thing, and “worse” would mislead.
    """
    if sample.target.followed is None or not (grades := [*filter(_holds_grades, sample.table)]):
        return sample
    values = deviations(sample)
    rising = {column.name for column in grades if proposed_direction(column, values) == "rises"}
    columns = (replace(c, direction="rises") if c.name in rising else c for c in sample.table)
    return replace(sample, table=Table.of(columns))


def _holds_grades(column: Column) -> bool:
    if not column.order or column.direction is not None:
        return False
    evident = evident_order(column)
    return evident is not None and not evident.certain and column.order[0][0].isalpha()
