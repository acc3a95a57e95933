"""Clues in several columns at once: rows that are only fairly high or low in each, but always together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from trees.core.data.table import Array
from trees.core.unusual.clues import Clue, Studied
from trees.core.unusual.combinations import standard_ranks
from trees.core.unusual.tails import LUCK

_TAILS = 0.04, 0.15  # the shares of a column's rows that count as its ends
_SEEDS = 12  # pairs of ends that are followed up
_TIMES = 5  # as many rows as the columns' correlations explain
_MOST_SHARE, _MOST_COLUMNS = 0.04, 4


class _Trait(NamedTuple):
    """An end of a number, or a category."""

    owner: Studied
    sign: int  # 0 for a category
    edge: float  # or the category's group

    def holds(self, rows: Array | slice = slice(None)) -> Array:
        if self.sign:
            return self.sign * self.owner.amounts[rows] >= self.edge
        return self.owner.groups[rows] == self.edge


def clumps(columns: Sequence[Studied], probe: Array) -> Iterator[Clue]:
    ends = [end for one in columns if one.is_continuous for end in _ends(one, probe)]
    if not ends:
        return
    traits = ends + [
        _Trait(one, 0, group)
        for one in columns
        if not one.is_continuous
        for group in range(one.groups.max() + 1)
    ]
    held = np.column_stack([trait.holds(probe) for trait in traits])
    taken = np.zeros(len(columns[0].column), bool)
    for pair, times in _seeds(ends, held[:, : len(ends)].astype(np.float32), probe):
        members, times = _grown(pair, times, traits, held)
        members = _widened(members, traits, held)
        inside = np.logical_and.reduce([traits[i].holds() for i in members])
        if times >= _TIMES and inside.mean() <= _MOST_SHARE and taken[inside].mean() < 0.5:
            taken |= inside
            names = tuple(traits[i].owner.column.name for i in members)
            yield Clue.of_rarity(names, np.flatnonzero(inside), times, 2.5)


def _ends(one: Studied, probe: Array) -> Iterator[_Trait]:
    known = (values := one.amounts[probe])[~np.isnan(values)]
    # Where a column is mostly blank or has one usual value, its ends say more about that than about its size.
    if len(known) > 0.8 * len(probe) and np.unique(known, return_counts=True)[1].max() < 0.3 * len(known):
        for sign in (1, -1):
            yield from (_Trait(one, sign, np.quantile(sign * known, 1 - share)) for share in _TAILS)


def _seeds(ends: list[_Trait], held: Array, probe: Array) -> Iterator[tuple[list[int], float]]:
    """Pairs of ends with more rows than two normal columns of that correlation would share."""
    ranks = {one: standard_ranks(one.amounts[probe]) for one in {end.owner for end in ends}}
    signed, shares = np.column_stack([end.sign * ranks[end.owner] for end in ends]), held.mean(axis=0)
    correlations = signed.T @ signed / len(probe)
    depths = scipy.stats.norm.pdf(scipy.stats.norm.isf(shares)) / shares  # the mean z of each end's rows
    together, by_chance = held.T @ held, len(probe) * np.outer(shares, shares)
    expected = by_chance * np.exp(correlations.clip(0) * np.outer(depths, depths))
    columns = np.unique([end.owner.column.name for end in ends], return_inverse=True)[1]
    luck = np.where(
        (columns[:, None] < columns) & (together > 0), scipy.special.pdtrc(together - 1, expected), 1
    )
    for place in np.argsort(luck, axis=None, kind="stable")[:_SEEDS].tolist():
        pair = divmod(place, len(ends))
        if luck[pair] < LUCK / 10:
            yield [*pair], float(together[pair] / expected[pair])


def _grown(members: list[int], times: float, traits: list[_Trait], held: Array) -> tuple[list[int], float]:
    """With the other traits that its rows have far more often than rows that lack just one of its own."""
    while len(members) < _MOST_COLUMNS:
        inside = held[:, members].all(axis=1)
        near = held[:, members].sum(axis=1) == len(members) - 1
        rivals = (held[near & ~held[:, i]] for i in members)
        usual = np.max([(rows.sum(axis=0) + 1) / (len(rows) + 1) for rows in rivals], axis=0)
        counts, expected = held[inside].sum(axis=0), inside.sum() * usual
        owners = {traits[i].owner for i in members}
        fits = np.array([trait.owner not in owners for trait in traits]) & (counts >= 0.3 * inside.sum())
        luck = np.where(
            fits & (counts >= 1.5 * expected), scipy.special.pdtrc(counts.clip(1) - 1, expected), 1
        )
        if luck[best := int(luck.argmin())] > 100 * LUCK:
            break
        members, times = [*members, best], times * counts[best] / expected[best]
    return members, times


def _widened(members: list[int], traits: list[_Trait], held: Array) -> list[int]:
    """A narrow end gives way to the wide one, which follows it in `traits`, if the clump goes on there."""
    members = [*members]
    for place, i in enumerate(members):
        if traits[i].sign and i % len(_TAILS) == 0:
            others, added = held[:, [other for other in members if other != i]], held[:, i + 1] & ~held[:, i]
            if (others.all(axis=1) & added).sum() >= _TIMES * others.mean(axis=0).prod() * added.sum() + 2:
                members[place] = i + 1
    return members
