"""A column's prefix counts, from which any bins are counted without reading the rows again."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array, Column
from trees.core.engine.arrays import KEY_SHIFT, MEMBER
from trees.core.engine.binning.arrays import EVENTS, ROWS, SUMS, WEIGHT
from trees.core.models.bins.model import Binning
from trees.core.models.bins.slots import Slots
from trees.core.stats.groups import pooled
from trees.core.stats.woe import woe_of

_MOST_CELLS = 2**28  # 2 GB
_CACHED_ROWS = 200_000
_identity = attrgetter("name", "kind", "categories", "special")


@dataclass(frozen=True, eq=False)
class Tally:
    """`prefix[i]` adds up the rows before the i-th value; `engine.binning.arrays` names its columns.

    After the ordinary values come the special codes, the blanks and new categories, as in a Slots.
    """

    feature: Feature
    target: Target
    values: Array  # the distinct ordinary values, ascending; for categories, their positions
    prefix: Array
    centre: float  # taken off a numeric target, so that its squares keep their precision
    unevenness: float | None = None  # of weights: the rows for each effective one, taken to hold in every bin
    worth: Array | float = 1.0  # the effective rows in a unit of weight, for each class: what tests count
    skew: float = 0.0  # of a numeric target

    @property
    def n_rows(self) -> int:
        return int(self.prefix[-1, ROWS])

    @property
    def n_events(self) -> int:
        return int(self.prefix[-1, EVENTS])

    @property
    def n_bytes(self) -> int:
        return self.values.nbytes + self.prefix.nbytes

    @property
    def ordinary(self) -> Array:
        """The prefix counts of the ordinary values alone."""
        return self.prefix[: len(self.values) + 1]

    def count(self, slots: Slots) -> Counts:
        return pooled(self.as_counts(self.of_slots(slots)), self.target, slots.homes, slots.n_bins)

    def recount(self, binning: Binning) -> Counts:
        """These rows in a Binning's bins: how validation figures follow an edit."""
        return self.count(binning.slots)

    def event_rows(self, binning: Binning) -> Array:
        slots = binning.slots
        return np.bincount(slots.homes, self.of_slots(slots)[:, EVENTS])

    def binning(self, slots: Slots, woe_sign: int = 1) -> Binning:
        counts = self.count(slots)
        woe = woe_of(counts, self.target, woe_sign)
        return Binning(slots.feature, slots.conditions, slots.labels, counts, woe, woe_sign)

    def as_counts(self, spans: Array) -> Counts:
        """Differences of prefix counts as Counts."""
        weight, sums = spans[:, WEIGHT], spans[:, SUMS:]
        if self.target.is_numeric:
            total, squares = sums.T
            squares = (squares - total * (total / np.where(weight > 0, weight, 1))).clip(0)
            sums = np.column_stack([total + self.centre * weight, squares])
        rows = spans[:, ROWS].astype(np.int64)
        return Counts(
            rows,
            weight,
            sums,
            None if self.unevenness is None else self.unevenness * weight**2 / rows.clip(1),
        )

    def of_slots(self, slots: Slots) -> Array:
        """The counts of each of a Slots's slots."""
        if _identity(slots.feature) != _identity(self.feature):
            raise RulewoodError(
                _("These counts were not made for the bins of “{feature}”.").format(
                    feature=slots.feature.name
                )
            )
        edges = self.prefix
        if self.feature.kind.ordered:
            inner = np.searchsorted(self.values, slots.cuts, side="right")
            edges = np.concatenate([edges[:1], edges[inner], edges[len(self.values) :]])
        return edges[1:] - edges[:-1]


def tally_of(sample: Sample, column: str | Feature) -> Tally:
    """Count one column. Give a Binning's feature to count other rows as that Binning reads them."""
    from trees.core.engine.binning.kernels import accumulate

    feature = sample.table[column].without_unused().feature if isinstance(column, str) else column
    target = sample.target
    slots_of = _ordered_slots if feature.kind.ordered else _category_slots
    values, rows, slots = slots_of(sample.table[feature.name], feature)
    n_slots = len(values) + len(feature.special) + (1 if feature.kind.ordered else 2)
    width = SUMS + (len(target.classes) or 2)
    if n_slots * width > _MOST_CELLS:
        message = _(
            "“{column}” has {count:,} distinct values, too many to bin against this target. "
            "Round it, or use fewer classes or rows."
        )
        raise RulewoodError(message.format(column=feature.name, count=len(values)))
    centre = float(sample.y.mean()) if target.is_numeric and len(sample) else 0.0
    prefix = np.zeros((n_slots + 1, width))
    weight = _frozen(np.empty(0) if sample.weight is None else sample.weight)
    event = -1 if target.is_numeric or target.followed is None else target.followed
    y, places = sample.y, rows
    if feature.kind.ordered and not target.is_numeric and not len(weight) and len(y) > _CACHED_ROWS:
        # Classes as short integers stay in the processor's cache while they are put in order.
        y, places = y.astype(np.int16).take(rows), np.arange(len(y))
    accumulate(places, slots, _frozen(y), weight, target.is_numeric, centre, event, prefix)
    unevenness = float(len(weight) * (weight @ weight) / weight.sum() ** 2) if len(weight) else None
    return Tally(feature, target, values, prefix, centre, unevenness, worth_of(sample), _skew(sample, centre))


def added_up(cells: Array) -> Array:
    """The prefix counts of cells that are counted one by one, or of each of several such lists."""
    prefix = np.zeros((*cells.shape[:-2], cells.shape[-2] + 1, cells.shape[-1]))
    cells.cumsum(axis=-2, out=prefix[..., 1:, :])
    return prefix


def _skew(sample: Sample, centre: float) -> float:
    if not sample.target.is_numeric or not len(sample):
        return 0.0
    with np.errstate(all="ignore"):
        squares = np.square(distances := sample.y - centre)
        return float(np.nan_to_num((squares @ distances) / len(sample) / squares.mean() ** 1.5))


def worth_of(sample: Sample) -> Array | float:
    """Class by class, because weights that undo the sampling of one class cost no precision."""
    if (weight := sample.weight) is None or not len(sample):
        return 1.0
    if sample.target.is_numeric:
        return float(weight.sum() / (weight @ weight))
    classes, n = sample.y.astype(np.intp), len(sample.target.classes)
    squares = np.bincount(classes, weight**2, n)
    return np.bincount(classes, weight, n) / np.where(squares > 0, squares, 1)


def _category_slots(column: Column, feature: Feature) -> tuple[Array, Array, Array]:
    n = len(feature.categories)
    codes = column.coded_as(feature)
    slots = np.where(np.isnan(codes), n, np.where(codes < 0, n + 1, codes)).astype(np.int64)
    return np.arange(n, dtype=float), np.arange(len(column)), slots


def _ordered_slots(column: Column, feature: Feature) -> tuple[Array, Array, Array]:
    """The distinct values, then the rows in the order of their slots, then those slots."""
    from trees.core.engine.sorting import sort_column

    entries = np.empty(len(column), np.int64)
    first_special = sort_column(replace(column, special=feature.special), entries)
    rows, slots = entries & MEMBER, entries >> KEY_SHIFT
    n_ordinary = int(np.searchsorted(slots, first_special))
    examples = np.empty(slots[n_ordinary - 1] + 1 if n_ordinary else 0, np.int64)
    examples[slots[:n_ordinary]] = rows[:n_ordinary]
    slots[n_ordinary:] += len(examples) - first_special
    return column.values.take(examples), rows, slots


def _frozen(array: Array) -> Array:
    """numba compiles once for each layout and for read-only arrays, so it is given one kind only."""
    view = np.ascontiguousarray(array, float).view()
    view.setflags(write=False)
    return view
