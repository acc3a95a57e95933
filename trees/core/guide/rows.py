"""The rows and columns that a guide learns from, and the made-up rows that it also scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trees.core.data.folds import shuffled
from trees.core.data.sample import Sample, Target
from trees.core.data.table import Array, Column
from trees.core.guide.coarse import WIDTH, CoarseColumn, coarse_columns, coded
from trees.core.guide.columns import proposed_direction
from trees.core.guide.sides import sums_by_code
from trees.core.stats.evidence import agreements, deviations

MOST_ROWS = 60_000
MOST_COLUMNS = 60
_MOST_SCORES = 1_000_000  # rows times classes
WITH_MADE_UP = 20_000  # rows, the real ones among them
_SWAPPED, _SWAPPED_FOR_OUTSIDE = 0.04, 0.1  # of a made-up row's cells


def thinned(sample: Sample, seed: int) -> tuple[Sample, Array]:
    """At most MOST_ROWS, of which a rare class keeps more than its share, and where they came from.

    Their order does not depend on the table's, those of a class are together, and their mean weight is 1.
    """
    order, n_classes = shuffled(sample, seed), max(1, len(sample.target.classes))
    most, weight = min(MOST_ROWS, _MOST_SCORES // n_classes), sample.weights[order]
    if len(order) > most:
        groups = sample.y[order].astype(np.intp) if sample.target.classes else np.zeros(len(order), np.intp)
        rows = np.bincount(groups)
        kept = np.minimum(rows, np.maximum(most // (4 * n_classes), most * rows // len(order)))
        taken = np.arange(len(order)) - (rows.cumsum() - rows)[groups] < kept[groups]
        order, weight = order[taken], (weight * rows[groups] / kept[groups])[taken]
    return replace(sample.take(order), weight=np.round(weight / weight.mean(), 10)), order


def promising(sample: Sample) -> tuple[list[CoarseColumn], Array]:
    """The columns that vary and are no copies, and their codes; of very many, those that say most alone."""
    columns = coarse_columns(sample.table.columns)
    codes = coded(columns, sample.table)
    by_column = np.ascontiguousarray(codes.T)
    firsts = {(by_column[i].tobytes(), columns[i].in_order): i for i in reversed(range(len(columns)))}
    kept = np.array(sorted(i for i in firsts.values() if np.ptp(by_column[i])), np.intp)
    if len(kept) > MOST_COLUMNS:
        strength = strengths(columns, codes, sample)[kept]
        kept = np.sort(kept[np.argsort(strength)[-MOST_COLUMNS:]])
    values = deviations(sample)
    chosen = [replace(columns[i], sign=_sign(sample.table.columns[i], sample.target, values)) for i in kept]
    return chosen, np.ascontiguousarray(codes[:, kept])


def strengths(columns: Sequence[CoarseColumn], codes: Array, sample: Sample) -> Array:
    """In standard errors: what each says of the answers on its own."""
    places = np.array([in_tenths(column) + i * WIDTH for i, column in enumerate(columns)]).ravel()

    def in_groups(figures: Array) -> Array:
        sums = sums_by_code(codes, figures, np.arange(len(codes))).reshape(len(places), -1)
        return np.array([np.bincount(places, own, len(places)).reshape(-1, WIDTH) for own in sums.T])

    return agreements(in_groups, sample)


def with_made_up(codes: Array, seed: int) -> tuple[Array, Array]:
    """The real rows, then copies with some cells from other rows, which show the guide between them.

    Also gives the real row that each one is, or is a copy of.
    """
    random = np.random.default_rng(seed)
    sources = random.integers(len(codes), size=max(0, WITH_MADE_UP - len(codes)))
    made_up = codes.take(sources, axis=0)
    swapped = np.divmod(np.flatnonzero(random.random(made_up.size, np.float32) < _SWAPPED), codes.shape[1])
    made_up[swapped] = codes[random.integers(len(codes), size=len(swapped[0])), swapped[1]]
    return np.vstack([codes, made_up]), np.append(np.arange(len(codes)), sources)


def donors_for(n_rows: int, n_columns: int, seed: int) -> tuple[Array, Array]:
    """Made-up rows for an outside model: the row that each copies, and [row, column] whose cell it has.

    Such a model reads values and not codes, so it must be told where each cell comes from.
    """
    random = np.random.default_rng(seed)
    copied = np.resize(random.permutation(n_rows), WITH_MADE_UP - n_rows)
    shape = len(copied), n_columns
    is_swapped = random.random(shape) < _SWAPPED_FOR_OUTSIDE
    return copied, np.where(is_swapped, random.integers(n_rows, size=shape), copied[:, None])


def as_scores(sample: Sample) -> Array:
    """The answers, as a guide's scores would be if it knew them."""
    if sample.target.is_numeric:
        return sample.y[:, None]
    return sample.y[:, None] == np.arange(len(sample.target.classes))


def in_tenths(column: CoarseColumn) -> Array:
    codes, n = np.arange(WIDTH), column.n_ordinary
    return np.where(codes < n, codes * 10 // n, codes) if column.in_order and n > 10 else codes


def _sign(column: Column, target: Target, values: Array) -> int:
    """As it is marked. Grades also keep to a clear trend; for numbers that would cost accuracy."""
    if target.followed is None:
        return 0
    if column.direction is None and column.order:
        return replace(column, direction=proposed_direction(column, values)).sign
    return column.sign
