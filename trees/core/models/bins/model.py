"""Fitted bins."""

from dataclasses import dataclass

from trees.core.data.conditions import Condition
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, Feature


@dataclass(frozen=True, eq=False)
class Binning:
    """One column's bins. Their Conditions never overlap and cover every value, blanks and new ones too."""

    feature: Feature
    conditions: tuple[Condition, ...]
    labels: tuple[str, ...]  # unique; what `<column>_bin` holds
    counts: Counts  # the training rows
    woe: Array | None  # each bin's weight of evidence, for a target with two classes
    woe_sign: int = 1  # 1 for ln(share of events / share of non-events), -1 for its negative


@dataclass(frozen=True, eq=False)
class BinSet:
    """The binnings of a table's columns against one target."""

    target: Target
    binnings: tuple[Binning, ...]

    @property
    def used_features(self) -> tuple[Feature, ...]:
        return tuple(binning.feature for binning in self.binnings)
