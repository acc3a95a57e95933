"""A cross of two columns as a grid, in which every cell lies within one bin."""

from dataclasses import dataclass, replace

import numpy as np

from trees.core.data.conditions import Conjunction
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Sample
from trees.core.data.table import Array
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.slots import Slots

MOST_STEPS = 40  # along a side


@dataclass(frozen=True, eq=False)
class Grid:
    down: Slots
    across: Slots
    bins: Array  # [down, across]

    def count(self, sample: Sample) -> Counts:
        """The rows of each cell, line by line."""
        down, across = (side.bins_of(sample.table[side.feature.name]) for side in (self.down, self.across))
        return sample.count(down * self.across.n_bins + across, self.bins.size)


def grid_of(cross: Cross) -> Grid | None:
    """None unless it has two columns, and few enough cuts to draw."""
    if len(cross.features) != 2:
        return None
    down, across = (_side(feature, cross.rules) for feature in cross.features)
    if max(down.n_bins, across.n_bins) > MOST_STEPS:
        return None
    passes = [np.outer(_passing(down, rule), _passing(across, rule)) for rule in (*cross.rules[:-1], ())]
    return Grid(down, across, np.argmax(passes, axis=0))


def _side(feature: Feature, rules: tuple[Conjunction, ...]) -> Slots:
    """The coarsest bins of one column that no condition cuts through."""
    own = [condition for rule in rules for condition in rule if condition.column == feature.name]
    if feature.kind.ordered:
        named = {float(value) for condition in own for value in condition.include | condition.exclude}
        cuts = (cut for condition in own for cut in condition.cuts)
        return Slots.of_cuts(replace(feature, special=tuple(sorted({*feature.special, *named}))), cuts)
    fails = [tuple(not condition.holds(category) for condition in own) for category in feature.categories]
    places = {way: place for place, way in enumerate(sorted({*fails}))}
    slots = Slots.of_groups(feature, np.array([places[way] for way in fails], np.intp))
    if any(condition.blank != bool(condition.span) for condition in own):
        return slots
    return replace(slots, homes=np.append(slots.homes[:-1], slots.homes[-2]))  # new ones go as blanks do


def _passing(side: Slots, rule: Conjunction) -> list[bool]:
    own = [condition for condition in rule if condition.column == side.feature.name]
    return [not any((step & condition).is_empty for condition in own) for step in side.conditions]
