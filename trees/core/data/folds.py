"""Seeded, stratified ways to set rows apart. None depends on the order of the rows."""

from collections.abc import Iterable

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.table import Array, Column

Fold = tuple[Array, Array]  # a mask of the rows to learn from, and the positions of those to test on

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def digests(columns: Iterable[Array]) -> Array:
    """A number for each row, which only equal rows share."""
    digest = np.zeros(0, np.uint64)
    for place, values in enumerate(columns):  # one at a time, as the caller may be making them
        if not place:
            digest = np.zeros(len(values), np.uint64)
        digest ^= np.add(values, 0.0).view(np.uint64)
        digest ^= digest >> np.uint64(32)
        digest *= _MIXER
    return digest


def canonical_order(sample: Sample, columns: Iterable[Column] | None = None) -> Array:
    """The rows in an order that follows from their contents (the sample's own, or these columns')."""
    digest = digests([*(column.values for column in columns or sample.table), sample.y])
    return np.argsort(digest) if sample.weight is None else np.lexsort((sample.weight, digest))


def shuffled(sample: Sample, seed: int, columns: Iterable[Column] | None = None) -> Array:
    """The rows at random, with those of a class together."""
    # Without the shuffle, equal rows would be dealt out evenly and validation would mirror training.
    order = np.random.default_rng(seed).permutation(canonical_order(sample, columns))
    if sample.target.is_numeric:
        return order
    return order[np.argsort(sample.y[order].astype(np.int16), kind="stable")]


def k_folds(order: Array, k: int) -> list[Fold]:
    """Deal the rows out in turn. There are fewer folds if there are fewer rows."""
    return [_fold(len(order), order[first::k]) for first in range(min(k, len(order)))]


def held_out(order: Array, share: float, allowed: Array | None = None) -> Fold:
    """Hold out evenly spaced rows, of those `allowed`: at least one, and never all of two or more."""
    among = order if allowed is None else order[allowed[order]]
    count = min(max(1, round(share * len(order))), len(order) - 1, len(among))
    return _fold(len(order), among[((np.arange(count) + 0.5) * len(among) / max(count, 1)).astype(np.intp)])


def held_out_of_each(orders: list[Array], share: float, allowed: Array | None) -> Fold:
    """File by file, so a row that validated before an append still does, and one that trained never does."""
    starts = np.cumsum([0, *map(len, orders)])
    trains = [
        held_out(order - start, share, None if allowed is None else allowed[start:])[0]
        for order, start in zip(orders, starts, strict=False)
    ]
    if (train := np.concatenate(trains)).all():  # each file has one row
        return held_out(np.concatenate(orders), share, allowed)
    return train, np.flatnonzero(~train)


def _fold(n_rows: int, test: Array) -> Fold:
    train = np.ones(n_rows, bool)
    train[test] = False
    return train, np.flatnonzero(~train)
