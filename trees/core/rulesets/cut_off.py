"""Rules that test a scorecard's points."""

from collections.abc import Iterable
from math import inf

from trees.core.data.conditions import Condition
from trees.core.data.table import Column, Table
from trees.core.derive import Points, derive, with_derived
from trees.core.models.protocol import Names
from trees.core.models.scorecard.model import Scorecard
from trees.core.scoring import check_columns


def points_column(card: Scorecard, table: Table, *, title: str = "", taken: Iterable[str] = ()) -> Column:
    """Each row's total, as a derived column. It is called "points", with a number if that name is taken."""
    table = with_derived(table, card.used_features)
    check_columns(card.used_features, table)
    name = Names([*table.names, *taken, card.target.name]).add("points")
    return derive(table, name, Points.from_card(card, title))


def up_to(column: str, cut_off: float) -> Condition:
    return Condition.of(column, (-inf, float(cut_off)))
