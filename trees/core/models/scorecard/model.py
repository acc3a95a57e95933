"""A scorecard: whole points for each bin. Higher is safer, and the probability follows from the total."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log

import numpy as np
import scipy
from pydantic import Field

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.settings import Settings
from trees.core.data.features import Feature
from trees.core.data.sample import Target
from trees.core.data.table import Array, Table
from trees.core.models.bins.model import BinSet, Term
from trees.core.models.protocol import Logistic, Lookup, Model, Output, Reason, Sum

MOST_TERMS = 100
MOST_POINTS = 1_000_000  # of a bin, either way
REASONS = 3
_MOST_LOG_ODDS = 500  # beyond about 700, EXP is an error in SQL


class Scale(Settings):
    base_points: float = Field(
        600, ge=-100_000, le=100_000, title="Base points", description="The total at the base odds."
    )
    base_odds: float = Field(
        50, ge=0.001, le=1_000_000, title="Base odds", description="Non-events for each event: 50 is 50 to 1."
    )
    pdo: float = Field(
        20,
        ge=1,
        le=10_000,
        title="Points to double the odds (PDO)",
        description="With more, rounding loses less.",
    )

    @property
    def factor(self) -> float:
        """The points for one unit of log-odds."""
        return self.pdo / log(2)

    @property
    def offset(self) -> float:
        """The total at even odds."""
        return self.base_points - self.factor * log(self.base_odds)

    def chance(self, points: Array) -> Array:
        """Of the event."""
        return scipy.special.expit((self.offset - points) / self.factor)


@dataclass(frozen=True)
class Coefficient:
    """Of the log-odds of the event on one term's WoE."""

    value: float
    error: float
    vif: float | None = None  # the intercept has none

    @property
    def p_value(self) -> float:
        """Wald's, on both sides."""
        return float(2 * scipy.special.ndtr(-abs(self.value / self.error)))


@dataclass(frozen=True)
class Regression:
    intercept: Coefficient
    coefficients: Mapping[str, Coefficient]  # by term
    penalised: bool = False  # plain maximum likelihood had no finite answer


@dataclass(frozen=True, eq=False)
class Scorecard(Model):
    """Its mappings are by the titles of its terms."""

    kind = "scorecard"
    bins: BinSet
    points: Mapping[str, tuple[int, ...]]
    scale: Scale
    reasons: Mapping[str, str] = field(default_factory=dict)  # where the wording is not the title
    typed: frozenset[str] = frozenset()  # the terms whose points no refit changes
    regression: Regression | None = None  # if it was made the classic way

    def __post_init__(self) -> None:
        if len(self.points) > MOST_TERMS:
            raise RulewoodError(_("A scorecard can have at most {most} terms.").format(most=MOST_TERMS))
        furthest = max(abs(total - self.scale.offset) for total in self.span) / self.scale.factor
        if furthest > _MOST_LOG_ODDS or any(max(map(abs, own)) > MOST_POINTS for own in self.points.values()):
            raise RulewoodError(
                _("These points are so far off the scale that they stand for no probability.")
            )
        reasons = [self.reason(term.title) for term in self.terms]
        if twice := [reason for reason in reasons if reasons.count(reason) > 1]:
            raise RulewoodError(
                _("Two terms cannot have the same reason, “{reason}”.").format(reason=twice[0])
            )

    @cached_property
    def target(self) -> Target:
        return self.bins.target

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return self.bins.features

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        return self.bins.features

    @property
    def terms(self) -> Sequence[Term]:
        return self.bins.decisions()

    @property
    def span(self) -> tuple[int, int]:
        """The sums of each term's fewest points, and of its most."""
        return sum(map(min, self.points.values())), sum(map(max, self.points.values()))

    def reason(self, title: str) -> str:
        return self.reasons.get(title, title)

    def totals(self, table: Table) -> Array:
        return np.sum([np.array(self.points[term.title])[term.assign(table)] for term in self.terms], axis=0)

    def probabilities(self, totals: Array) -> Array:
        """[row, class]."""
        chance = self.scale.chance(totals)
        return np.column_stack([1 - chance, chance] if self.target.followed else [chance, 1 - chance])

    def has_wrong_sign(self, term: Term) -> bool:
        """Whether its coefficient gives more points to the bins that are riskier on their own."""
        return (
            self.regression is not None and self.regression.coefficients[term.title].value * term.woe_sign < 0
        )

    def decisions(self) -> Sequence[Term]:
        return self.terms

    def outputs(self) -> list[Output]:
        own = [(term, self.points[term.title]) for term in self.terms]
        total = Sum("points", tuple(Lookup(term.title, term, [*points]) for term, points in own), 0, "points")
        lost = tuple(
            Lookup(self.reason(t.title), t, [max(points) - one for one in points]) for t, points in own
        )
        outputs: list[Output] = [total]
        for position, name in enumerate(self.target.classes):
            slope = (-1 if position == self.target.followed else 1) / self.scale.factor
            outputs.append(Logistic(f"probability_{name}", total, -slope * self.scale.offset, slope))
        return [*outputs, *(Reason(f"reason_{place + 1}", lost, place) for place in range(REASONS))]
