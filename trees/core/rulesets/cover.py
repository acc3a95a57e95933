"""Sets of a sample's rows as bits, 64 to a word, so that trying many rules costs little."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.features import Feature
from trees.core.data.folds import shuffled
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array
from trees.core.stats.groups import GroupFigures

_KEPT_BYTES = 2**27


class Cover:
    """Takes and gives one set of rows as a line of words, and several as a matrix."""

    def __init__(self, sample: Sample, features: Iterable[Feature]) -> None:
        self.sample, self.features = sample, {feature.name: feature for feature in features}
        self.everything = packed(np.ones(len(sample), bool))
        self._passes: LRUCache[Condition, Array] = LRUCache(1 + _KEPT_BYTES // self.everything.nbytes)

    @cached_property
    def classes(self) -> Array:
        return np.array([packed(self.sample.y == k) for k in range(len(self.sample.target.classes))])

    @cached_property
    def whole(self) -> Counts:
        return self.count(self.everything[None])

    def passes(self, condition: Condition) -> Array:
        if (bits := self._passes.get(condition)) is None:
            name = condition.column
            bits = packed(condition.matches(self.sample.table[name], self.features[name]))
            self._passes[condition] = bits
        return bits

    def hits(self, rules: Sequence[Conjunction]) -> Array:
        found = np.tile(self.everything, (len(rules), 1))
        for bits, rule in zip(found, rules, strict=True):
            for condition in rule:
                bits &= self.passes(condition)
        return found

    def mask(self, bits: Array) -> Array:
        return unpacked(bits)[: len(self.sample)]

    def weigh(self, sets: Array) -> Array:
        if (weight := self.sample.weight) is None:
            return _sizes(sets).astype(float)
        return np.array([weight[_rows(bits)].sum() for bits in sets], float)

    def count(self, sets: Array) -> Counts:
        rows, sample = _sizes(sets), self.sample
        if sample.target.classes and sample.weight is None:
            sums = np.column_stack([_sizes(sets & bits) for bits in self.classes])
            return Counts(rows, rows.astype(float), sums.astype(float))
        bare = sample.bare
        totals = [bare.take(_rows(bits)).total for bits in sets] or [bare.total.take(np.zeros(0, np.intp))]
        return Counts(*map(np.concatenate, zip(*(total.parts for total in totals), strict=True)))

    def figures(self, sets: Array, focus: Array | int) -> GroupFigures:
        return GroupFigures(
            self.count(sets), self.whole, self.sample.target, np.broadcast_to(focus, len(sets))
        )


def packed(mask: Array) -> Array:
    return np.packbits(np.append(mask, np.zeros(-len(mask) % 64, bool)), bitorder="little").view(np.uint64)


def unpacked(bits: Array) -> Array:
    """A mask, filled up to whole words."""
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)


def before(sets: Array) -> Array:
    """For each set, the rows in any earlier one."""
    found = np.zeros_like(sets)
    for i in range(1, len(sets)):  # several times as fast as `accumulate` down the columns
        np.bitwise_or(found[i - 1], sets[i - 1], out=found[i])
    return found


def others(sets: Array) -> Array:
    """For each set, the rows in any other."""
    return before(sets) | before(sets[::-1])[::-1]


def at_most(sample: Sample, n_rows: int, seed: int) -> Sample:
    """A stratified part of the sample. It comes in an order that does not depend on the table's."""
    order = shuffled(sample, seed)
    return sample.take(order[np.linspace(0, len(order) - 1, min(n_rows, len(order))).round().astype(np.intp)])


def _sizes(sets: Array) -> Array:
    return np.bitwise_count(sets).sum(axis=1, dtype=np.int64)


def _rows(bits: Array) -> Array:
    return np.flatnonzero(unpacked(bits))
