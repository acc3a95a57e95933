"""What singling out some rows does, and how to say so: the sentences that a model's page opens with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import scipy

from trees.core.base.errors import counted, listed
from trees.core.base.formatting import amount_text, money_text, percent_text
from trees.core.base.i18n import _
from trees.core.data.flags import is_flag
from trees.core.data.population import class_text
from trees.core.data.provenance import Provenance
from trees.core.data.sample import Counts, Target
from trees.core.data.table import Array
from trees.core.models.rules.model import RuleSet
from trees.core.stats.groups import GroupFigures, pooled, running, united
from trees.core.stats.money import Money
from trees.core.swap.words import Meaning, flagged_among, meaning_of


@dataclass(frozen=True, eq=False)
class Effect:
    """Of one sample, counted in groups such as rules. The target is a number, or has an event."""

    target: Target
    counts: Counts
    flagged: Array  # for each group
    outcomes: Sequence[str | float] = ()  # of each group, if they have any

    @classmethod
    def of_rules(cls, rules: RuleSet, counts: Counts) -> "Effect":
        return cls(rules.target, counts, flagged_rules(rules), rules.outcomes)

    @property
    def point(self) -> list[float]:
        """The share of the rows that is flagged, and the share of the events that is caught."""
        return self.curve[-1]

    @cached_property
    def curve(self) -> list[list[float]]:
        """From nothing, and then after each flagged group."""
        so_far = self._judged(running(self.counts.take(np.flatnonzero(self.flagged)), self.target))
        return [*np.nan_to_num(np.column_stack([so_far.coverage, so_far.caught])).tolist()]

    @property
    def has_events(self) -> bool:
        """Or else a positive total: there is something to catch."""
        return bool(self._whole.events[0] > 0)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the share caught. It is Clopper and Pearson's, which holds however few the events are."""
        events = self._whole.rate[0] * self._whole.counts.effective_rows[0]
        caught, missed = events * self.point[1], events * (1 - self.point[1])
        low = scipy.special.betaincinv(caught, missed + 1, 0.025) if caught > 0 else 0.0
        return float(low), float(scipy.special.betaincinv(caught + 1, missed, 0.975)) if missed > 0 else 1.0

    def headline(self, cut_off: int | None = None) -> str:
        """A scorecard flags the rows up to its cut-off."""
        rest, flagged = self._sides.rows
        if not self.has_events:
            return _("These rows have no event, so there is nothing to catch.")
        if not (rest and flagged):
            return _("All these rows are treated alike: none is singled out.")
        write = amount_text if self.target.is_numeric else _rate_text
        rest_rate, rate, overall = map(write, (*self._sides.rate, self._whole.rate[0]))
        share, caught = map(percent_text, self.point)
        return self._template(cut_off).format(
            points=cut_off,
            share=share,
            caught=caught,
            rate=rate,
            rest=rest_rate,
            overall=overall,
            outcomes=listed(map(class_text, self._words)),
            target=self.target.name,
        )

    def backing(self, provenance: Provenance) -> list[str]:
        """Which rows these are, and whether picking rows at random would have done as well."""
        said = [basis(self.counts, self.target, provenance)]
        if self.target.is_numeric or not (provenance.tested and self.has_events and self._sides.rows.all()):
            return said
        (low, high), share = self.interval, self.point[0]
        if high < share:
            verdict = _("That is worse than picking rows at random (95% interval {low} to {high} caught).")
        elif low <= share:
            verdict = _("That could be chance: the share caught may be anywhere from {low} to {high}.")
        elif provenance.untouched:
            verdict = _("That is more than chance: the share caught is likely between {low} and {high}.")
        else:
            verdict = _("The share caught is likely between {low} and {high}, or lower on new rows.")
        return [*said, verdict.format(low=percent_text(low, 0), high=percent_text(high, 0))]

    def in_money(self, sums: Money) -> list[str]:
        """From the same groups' sums."""
        return [*filter(None, [self._amounts(sums), self._profit(sums)])] if self._sides.rows.all() else []

    def _amounts(self, sums: Money) -> str:
        if not (total := sums.total.at(0)["event_amount"]):
            return ""
        caught = sums.grouped(self.flagged.astype(np.intp), 2).at(1)["event_amount"]
        said = _("By amount, that is {share} of the events: {caught} of {total}.")
        return said.format(
            share=percent_text(caught / total), caught=money_text(caught), total=money_text(total)
        )

    def _profit(self, sums: Money) -> str:
        if not self.outcomes:
            return ""
        usual = str([*compress(self.outcomes, ~self.flagged)][-1])
        if (gain := (earned := sums.decided(self.outcomes, usual)).get("gain")) is None:
            return ""
        more = _("Giving them “{flagged}” rather than “{outcome}” raises profit by {gap}, to {profit}.")
        less = _("Giving them “{flagged}” rather than “{outcome}” lowers profit by {gap}, to {profit}.")
        figures = {"profit": money_text(earned["profit"]), "gap": money_text(abs(gain))}
        return (less if gain < 0 else more).format(**figures, flagged=" / ".join(self._words), outcome=usual)

    def _template(self, cut_off: int | None) -> str:
        meanings = {*map(meaning_of, self._words)}
        if cut_off is not None:
            return _(
                "The {share} of the rows with {points} points or fewer hold {caught} of the events. "
                "Their event rate is {rate}, against {rest} in the rest."
            )
        if self.target.is_numeric:
            return _(
                "The rules single out {share} of the rows. "
                "Their mean {target} is {rate}, against {overall} overall."
            )
        if is_flag(self.target):
            return _("The rules take {share} of the rows, and {caught} of those that the forest flags.")
        if meanings == {Meaning.CONTACT}:
            return _(
                "Contacting {share} of the rows reaches {caught} of the events. "
                "Their event rate is {rate}, against {overall} overall."
            )
        if meanings == {Meaning.DECLINE} and self._sides.rate[0] < self._whole.rate[0]:
            return _(
                "Declining {share} of the rows avoids {caught} of the events, "
                "and the event rate of the rest falls from {overall} to {rest}."
            )
        return _(
            "The {share} of the rows that get {outcomes} hold {caught} of the events. "
            "Their event rate is {rate}, against {rest} in the rest."
        )

    @property
    def _words(self) -> list[str]:
        return [*dict.fromkeys(map(str, compress(self.outcomes, self.flagged)))]

    @cached_property
    def _sides(self) -> GroupFigures:
        """The rest, and the flagged."""
        return self._judged(pooled(self.counts, self.target, self.flagged.astype(np.intp), 2))

    @cached_property
    def _whole(self) -> GroupFigures:
        return self._judged(united(self.counts, self.target))

    def _judged(self, counts: Counts) -> GroupFigures:
        focus = np.full(len(counts.rows), self.target.followed)
        return GroupFigures(counts, united(self.counts, self.target), self.target, focus)


def basis(counts: Counts, target: Target, provenance: Provenance) -> str:
    """Which rows a page's figures are of."""
    rows = counted(counts.rows.sum(), "row")
    if target.followed_class and not counts.is_weighted:
        events = counted(round(counts.sums[:, target.followed].sum()), "event")
        rows = _("{rows} ({events})").format(rows=rows, events=events)
    if not provenance.tested:
        return _("Measured on the {rows} that it was made from, which flatter it.").format(rows=rows)
    if provenance.untouched:
        return _("Measured on {rows} that had no part in making it.").format(rows=rows)
    return _("Measured on {rows} that were held out, but are no longer an untouched test.").format(rows=rows)


def holding(rules: RuleSet, training: Counts, validation: Counts) -> str:
    """Whether the rules do on held-out rows what they did in training."""
    trained, tested = (Effect.of_rules(rules, counts) for counts in (training, validation))
    said = _(
        "The rules catch {caught} in {share} of the validation rows, "
        "against {trained_caught} in {trained_share} of the training rows."
    )
    share, caught, trained_share, trained_caught = map(percent_text, [*tested.point, *trained.point])
    return said.format(share=share, caught=caught, trained_share=trained_share, trained_caught=trained_caught)


def of_classes(rules: RuleSet, counts: Counts) -> str:
    """The headline where no class is the event."""
    figures = GroupFigures.of_partition(counts, rules.target, rules.focus)
    taken, right = 1 - figures.coverage[-1], figures.events.sum() / figures.weight.sum()
    said = _("The rules take {share} of the rows, and {right} of all rows get their own class.")
    return said.format(share=percent_text(taken), right=percent_text(right))


def flagged_rules(rules: RuleSet) -> Array:
    """By the outcomes' words; or where they are classes the event, and where numbers those above the mean."""
    outcomes, target = rules.outcomes, rules.target
    if not isinstance(outcomes[0], str):
        return np.array(outcomes) > united(rules.counts, target).rate(target)
    if {*outcomes} <= {*target.classes}:
        return np.array([outcome == target.followed_class for outcome in outcomes])
    return np.isin(outcomes, flagged_among([*map(str, outcomes)]))


def _rate_text(rate: float) -> str:
    """A rare event needs a second place to show a change."""
    return percent_text(rate, 2 if rate < 0.01 else 1)
