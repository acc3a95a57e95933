"""The noise floor: how strong the same search makes a column that has nothing to do with the target.

The column is cut into small cells, which are given random answers and searched, a few times over. The root
of a figure that is found so is close to normal with a known spread, so its mean is enough to place its tail.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from math import log, sqrt

import numpy as np
import scipy

from trees.core.binning.cross_tree import CUTS_APART
from trees.core.binning.groups import by_rate, pools_of
from trees.core.binning.params import MAX_BINS, BinParams
from trees.core.binning.search import best_edges, quantile_edges
from trees.core.binning.tally import Tally, added_up, worth_of
from trees.core.data.features import Direction, Feature, Kind
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array
from trees.core.engine.binning.arrays import EVENTS, ROWS, SUMS, WEIGHT
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.figures import bin_table, strength_of
from trees.core.models.bins.model import Binning
from trees.core.models.bins.slots import places_in_order

_DRAWS = 24
_CELLS = 250  # and half as many for the slower methods
_TAIL = 2.7  # from the mean to the 99.9th percentile, for the root of a chi-square of any few degrees
_TAIL_DEVIATIONS = 3.6  # the same in standard deviations, for the wider spread of few events
_PER_SKEW = 2.5  # what a small bin's skewed mean adds to that tail (Cornish and Fisher, 4 deviations out)
_MOST_TESTS = 100  # of a cross, that its floor counts
_MOST_SKEW = 1.5  # beyond which that expansion fails


@dataclass(frozen=True)
class Chance:
    """All that the floor depends on. Columns of the same shape share it, and so one simulation."""

    searched: tuple[int, ...]  # the rows of the cells that the search puts into bins
    apart: tuple[int, ...]  # and of those that are bins already
    in_order: bool
    direction: Direction
    shares: tuple[float, ...]  # of the classes
    event: int | None
    skew: float  # of a numeric target
    params: str  # as JSON

    @classmethod
    def of(cls, binning: Binning, tally: Tally, params: BinParams) -> "Chance":
        feature, target = tally.feature, tally.target
        if params.monotonic == "auto_turn":  # a turn is too rare by chance for a few draws to meet one
            turns = bin_table(binning, target).trend in ("peak", "valley")
            params = params.replace(monotonic="none" if turns else "auto")
        searched, apart = _cells(binning, tally, params)
        effective = tally.prefix[-1, WEIGHT : WEIGHT + 1] if target.is_numeric else tally.prefix[-1, SUMS:]
        effective = effective * tally.worth
        scale = effective.sum() / tally.n_rows
        return cls(
            _rounded(searched * scale),
            _rounded(apart * scale),
            feature.has_order,
            feature.direction,
            () if target.is_numeric else tuple((effective / effective.sum()).tolist()),
            target.event,
            round(abs(tally.skew), 1),
            params.model_dump_json(exclude={"cuts"}),
        )

    @property
    def floor(self) -> float:
        """The IV, gain or variance explained that about one column of noise in 1,000 exceeds."""
        return _floor(self)


def floor_of(binning: Binning, tally: Tally, params: BinParams | None = None) -> float:
    """Of bins that a tree or a person made, or changed after `params` found them: of a search for as many."""
    n_bins = min(MAX_BINS, max(2, binning.slots.n_ordinary_bins))
    if params is None or (n_bins > params.max_bins and not params.is_baseline):
        params = BinParams(max_bins=n_bins, min_share=min(0.05, 0.25 / n_bins))
    return Chance.of(binning, tally, params).floor


def cross_floor(cross: Cross, sample: Sample) -> float:
    """A bound, from how many trees or rules of its size there are. Noise gets no cross to simulate."""
    total, n = sample.total, len(cross.labels) - 1
    effective = (total.weight if sample.target.is_numeric else total.sums[0]) * worth_of(sample)
    shares = () if sample.target.is_numeric else tuple((effective / effective.sum()).tolist())
    if 1 in shares:
        return 0.0
    tests = (2.0 * CUTS_APART) ** min(_MOST_TESTS, len(cross.rules[0]) if cross.is_rule else n)
    return float(
        scipy.special.chdtri(n * max(1, len(shares) - 1), 0.001 / tests) * _unit(shares, effective.sum())
    )


def _cells(binning: Binning, tally: Tally, params: BinParams) -> tuple[Array, Array]:
    feature, rows = tally.feature, tally.prefix[:, ROWS]
    if params.is_baseline or feature.name in params.cuts:
        return np.empty(0), binning.counts.rows
    ordinary, others = rows[: len(tally.values) + 1], np.diff(rows[len(tally.values) :])
    if feature.kind.ordered:
        if len(ordinary) > (most := _CELLS if params.method in ("tree", "mdl") else _CELLS // 2):
            ordinary = ordinary[[0, *quantile_edges(tally.ordinary, most), -1]]
        return np.diff(ordinary), others
    own, placed = np.diff(ordinary), places_in_order(feature)
    loose = np.delete(own, placed)
    pooled = np.bincount(pools_of(loose, tally, params), loose)
    return (own[placed], np.append(others, pooled)) if feature.order else (np.sort(pooled), others)


def _rounded(rows: Array) -> tuple[int, ...]:
    """To steps of 2%, which the floor hardly feels."""
    steps = np.log(rows[rows > 0]) / 0.02
    return tuple(np.maximum(np.rint(np.exp(0.02 * np.rint(steps))), 1).astype(int).tolist())


@lru_cache(maxsize=256)
def _floor(chance: Chance) -> float:
    target = Target("", tuple(map(str, range(len(chance.shares)))), chance.event)
    params, random = BinParams.model_validate_json(chance.params), np.random.default_rng(0)
    params = params.replace(significance=None)  # merging leaves the luckiest bins as they are
    if len(rows := np.array(chance.searched + chance.apart)) < 2 or 1 in chance.shares:
        return 0.0
    roots = np.sqrt([*_found(_drawn(rows, chance, target, random), chance, target, params)])
    skew = min(_MOST_SKEW, chance.skew / sqrt(min([params.least_rows(rows.sum()), *chance.apart])))
    usual = (_TAIL + _PER_SKEW * skew) * sqrt(_unit(chance.shares, rows.sum()))
    tail = max(usual, _TAIL_DEVIATIONS * roots.std())
    return float((roots.mean() + tail) ** 2)


def _unit(shares: tuple[float, ...], n_rows: int) -> float:
    """The figure that a chi-square of 1 amounts to."""
    if len(shares) == 2:
        return 1 / (n_rows * shares[0] * shares[1])
    return 1 / (2 * log(2) * n_rows) if shares else 1 / n_rows


def _drawn(rows: Array, chance: Chance, target: Target, random: np.random.Generator) -> Array:
    """[draw, cell, count], with answers that owe nothing to the cell."""
    shape = _DRAWS, len(rows)
    cells = np.zeros((*shape, SUMS + (len(chance.shares) or 2)))
    cells[..., ROWS] = cells[..., WEIGHT] = rows
    if target.is_numeric:
        cells[..., SUMS] = random.normal(0, np.sqrt(rows), shape)
        cells[..., SUMS + 1] = cells[..., SUMS] ** 2 / rows + rows - 1
        return cells
    cells[..., SUMS:] = random.multinomial(rows, chance.shares, shape)
    if target.followed is not None:
        cells[..., EVENTS] = cells[..., SUMS + target.followed]
    return cells


def _found(draws: Array, chance: Chance, target: Target, params: BinParams) -> Iterator[float]:
    n, feature = len(chance.searched), Feature("", Kind.NUMBER, direction=chance.direction)
    tally_with = partial(Tally, feature, target, np.arange(n), centre=0.0)
    if n and not chance.in_order:
        any_tally = tally_with(added_up(draws[0]))
        for cells in draws:
            cells[:n] = cells[by_rate(cells[:n], any_tally).argsort()]
    for prefix in added_up(draws):
        tally = tally_with(prefix)
        inner = best_edges(tally.ordinary, tally, params, in_order=chance.in_order).tolist()
        edges = prefix[sorted({0, *inner, *range(n, len(prefix))})]
        yield max(0.0, strength_of(tally.as_counts(edges[1:] - edges[:-1]), target))
