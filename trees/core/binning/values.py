"""The values that move between bins one by one: categories, special codes, blanks and new categories."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from trees.core.binning.tally import Tally
from trees.core.data.features import Feature
from trees.core.data.table import Array
from trees.core.models.bins.model import Binning
from trees.core.models.bins.slots import places_in_order


class Unlisted(Enum):
    """What can be moved besides a category or a special code."""

    BLANKS = "blanks"
    NEW_CATEGORIES = "new categories"


Movable = str | float | Unlisted


@dataclass(frozen=True, eq=False)
class Values:
    """Each movable value's bin, training rows and rate."""

    values: list[Movable]
    homes: Array
    rows: Array
    rate: Array | None
    places: Array  # in the column's order of categories; the same for all that have none

    @property
    def order(self) -> Array:
        """Bin by bin, in their own order or else the commonest first."""
        return np.lexsort((-self.rows, self.places, self.homes))


def movable(feature: Feature) -> list[Movable]:
    """In the order of a Slots's last slots."""
    if feature.kind.ordered:
        return [*feature.special, Unlisted.BLANKS]
    return [*feature.categories, Unlisted.BLANKS, Unlisted.NEW_CATEGORIES]


def values_of(binning: Binning, tally: Tally) -> Values:
    slots, values = binning.slots, movable(binning.feature)
    counts = tally.as_counts(tally.of_slots(slots)[-len(values) :])
    places, placed = np.full(len(values), len(values)), places_in_order(binning.feature)
    places[placed] = np.arange(len(placed))
    return Values(values, slots.homes[-len(values) :], counts.rows, counts.rate(tally.target), places)
