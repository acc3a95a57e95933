"""Fitted bins."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from trees.core.base.i18n import english
from trees.core.data.conditions import Condition, Conjunction
from trees.core.data.features import Feature
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array, Table
from trees.core.models.bins.cross import LISTED_CATEGORIES, Cross, described
from trees.core.models.bins.slots import NAMED_CATEGORIES, Slots, is_automatic
from trees.core.models.protocol import Decision, Fork, Lookup, Model, Steps


@dataclass(frozen=True, eq=False)
class Binning(Decision):
    """One column's bins. Their Conditions never overlap and cover every value, blanks and new ones too."""

    feature: Feature
    conditions: tuple[Condition, ...]
    labels: tuple[str, ...]  # unique; what `<column>_bin` holds
    counts: Counts  # the training rows
    woe: Array | None  # each bin's weight of evidence, for a target with two classes
    woe_sign: int = 1  # 1 for ln(share of events / share of non-events), -1 for its negative

    @cached_property
    def title(self) -> str:
        return self.feature.name

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return (self.feature,)

    @cached_property
    def conjunctions(self) -> Sequence[Conjunction]:
        return [(condition,) for condition in self.conditions]

    @cached_property
    def outcomes(self) -> Sequence[str]:
        return self.labels

    @property
    def slots(self) -> Slots:
        """Without the names, which only edits need: see `Slots.named_as`."""
        return Slots.of(self.feature, self.conditions)

    def assign(self, table: Table) -> Array:
        return self.slots.bins_of(table[self.feature.name])

    def steps_to(self, group: int) -> Steps:
        return [((self.conditions[group],), 1), ((), 0)]

    def forks(self) -> Iterable[Fork]:
        return [((), self.conditions)]


Term = Binning | Cross


@dataclass(frozen=True, eq=False)
class BinSet(Model):
    """The binnings of a table's columns against one target."""

    kind = "bins"
    target: Target
    binnings: tuple[Binning, ...]
    crosses: tuple[Cross, ...] = ()

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple({f.name: f for one in self.decisions() for f in one.used_features}.values())

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return self.features

    def decisions(self) -> Sequence[Term]:
        return (*self.binnings, *self.crosses)

    @property
    def woe_sign(self) -> int:
        """For a term that is added."""
        return next((one.woe_sign for one in self.decisions()), 1)

    def with_term(self, term: Term) -> "BinSet":
        """In place of the one with its title, or else last. Crosses read a column as its binning does."""
        if isinstance(term, Cross):
            term = reduce(Cross.reading, self.features, term)
            return replace(self, crosses=tuple({one.title: one for one in (*self.crosses, term)}.values()))
        binnings = tuple({one.title: one for one in (*self.binnings, term)}.values())
        return replace(self, binnings=binnings).reading(term.feature)

    def reading(self, feature: Feature) -> "BinSet":
        """The same bins, with this in place of the Feature of its name."""
        binnings = (
            replace(one, feature=feature) if one.title == feature.name and one.feature != feature else one
            for one in self.binnings
        )
        return BinSet(self.target, tuple(binnings), tuple(one.reading(feature) for one in self.crosses))

    def only(self, titles: Container[str]) -> "BinSet":
        binnings = tuple(binning for binning in self.binnings if binning.title in titles)
        return BinSet(self.target, binnings, tuple(cross for cross in self.crosses if cross.title in titles))

    def outputs(self) -> list[Lookup]:
        outputs = []
        for binning in self.decisions():
            outputs.append(Lookup(f"{binning.title}_bin", binning, [*binning.labels]))
            if binning.woe is not None:
                outputs.append(Lookup(f"{binning.title}_woe", binning, binning.woe.tolist(), "woe"))
        return outputs


def contents(binning: Term, *, in_full: bool = False) -> list[str]:
    """What each bin holds, where its label does not say: it was renamed, or lists too many categories."""
    pairs = zip(_described(binning, in_full=in_full), shown_labels(binning), strict=True)
    return ["" if words == label else words for words, label in pairs]


def shown_labels(binning: Term) -> list[str]:
    """The labels for a reader: automatic ones in the reader's words, and typed ones as they are."""
    with english():
        automatic = [*map(is_automatic, binning.labels, _described(binning, exact=True))]
    said = zip(automatic, _described(binning), binning.labels, strict=True)
    return [words if is_own else label for is_own, words, label in said]


def _described(term: Term, *, in_full: bool = False, exact: bool = False) -> list[str]:
    features = tuple(feature.exact if exact else feature for feature in term.used_features)
    if isinstance(term, Cross):
        return described(term.rules, features, None if in_full else LISTED_CATEGORIES)
    slots = Slots.of(features[0], term.conditions)
    return [slots.described(i, None if in_full else NAMED_CATEGORIES) for i in range(slots.n_bins)]
