"""How well a scorecard's totals rank a sample, and what each band of them and each cut-off holds.

A band is (low, high]. A cut-off declines the totals up to and including it, and approves the others.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, log10
from typing import Any

import numpy as np

from trees.core.data.features import Kind
from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array
from trees.core.evaluation.metrics import Predictions, quality
from trees.core.models.scorecard.model import Scorecard
from trees.core.stats.groups import GroupFigures, pooled, running, united
from trees.core.stats.histogram import round_edges
from trees.core.stats.psi import psi_parts
from trees.core.stats.ranks import distinct_and_places

CUT_OFFS = 50  # at most, as are the next two
_BANDS = 15
_CALIBRATED = 10
_FEW_BANDS, _ROWS_A_BAND = 8, 50
_MOST_TOTALS = 5_000
_QUANTILES = 2_000


@dataclass(frozen=True, eq=False)
class Totals:
    """One sample, counted by its total points. Every figure follows from this, without the rows."""

    target: Target
    points: Array  # ascending
    step: int  # 1, unless a scale is so fine that totals are counted by the next multiple of 10, or 100
    counts: Counts
    expected: Array  # the weight of events that the card foretells
    figures: dict[str, float | None]  # auc, gini and ks; None for rows of one class
    curve: list[list[float]]  # as in `metrics.Quality`

    @classmethod
    def of(cls, card: Scorecard, sample: Sample) -> "Totals":
        points, groups = distinct_and_places(card.totals(sample.table))
        # Ranked by the points themselves, as far from the base two probabilities can round to one.
        scores = np.outer(points, np.where(np.arange(2) == card.target.followed, -1, 1))
        said = Predictions(scores, np.zeros(len(points), np.intp), groups, sample)
        ranking, counts = quality(said), said.counts
        auc = ranking.figures["auc"]
        figures = {"auc": auc, "gini": None if auc is None else 2 * auc - 1, "ks": ranking.figures.get("ks")}
        step = 10 ** ceil(log10(max(1, (card.span[1] - card.span[0]) / _MOST_TOTALS)))
        kept, homes = np.unique(-(-points // step) * step, return_inverse=True)
        expected = np.bincount(homes, counts.weight * card.scale.chance(points))
        counts = pooled(counts, card.target, homes, len(kept))
        return cls(card.target, kept, step, counts, expected, figures, ranking.curve)

    @classmethod
    def from_json(cls, stored: dict[str, Any], target: Target) -> "Totals":
        points, expected, counts = (
            np.array(stored["points"]),
            np.array(stored["expected"]),
            Counts.from_json(stored["counts"]),
        )
        return cls(target, points, stored["step"], counts, expected, stored["figures"], stored["curve"])

    def to_json(self) -> dict[str, Any]:
        return {
            "points": self.points.tolist(),
            "step": self.step,
            "counts": self.counts.to_json(),
            "expected": self.expected.tolist(),
            "figures": self.figures,
            "curve": self.curve,
        }

    def edges(self, most: int) -> list[int]:
        """Round, equally far apart, and making at most this many bands."""
        rows = self.counts.rows.cumsum()
        spread = self.points[np.searchsorted(rows, np.linspace(1, rows[-1], _QUANTILES))]
        return [int(edge) for edge in round_edges(spread, most, Kind.NUMBER) if edge % self.step == 0]

    def cut_off_for(self, share: float) -> int:
        """A round one that declines about this share of the weight."""
        edges = self.edges(CUT_OFFS) or [int(self.points[0])]
        declined = self.bands(edges).counts.share.cumsum()[:-1]
        return edges[np.abs(declined - share).argmin()]

    def band_edges(self) -> list[int]:
        """Fewer for a small sample."""
        return self.edges(min(_BANDS, max(_FEW_BANDS, int(self.counts.rows.sum()) // _ROWS_A_BAND)))

    def bands(self, edges: list[int]) -> "Bands":
        homes, count = np.searchsorted(edges, self.points), len(edges) + 1
        counts = pooled(self.counts, self.target, homes, count)
        return Bands(self.target, edges, counts, np.bincount(homes, self.expected, count))

    def calibration(self) -> "Bands":
        """Bands of about equal weight. Equal totals stay together."""
        weight = self.counts.weight.cumsum()
        places = np.searchsorted(weight, weight[-1] * np.arange(1, _CALIBRATED) / _CALIBRATED)
        return self.bands(np.unique(self.points[places[places < len(weight) - 1]]).tolist())

    def psi(self, other: "Totals") -> float:
        """Over this sample's tenths. Thin bands would make a shift out of chance."""
        own = self.calibration()
        return float(psi_parts(own.counts.rows, other.bands(own.edges).counts.rows).sum())


@dataclass(frozen=True, eq=False)
class Bands:
    """A sample between edges, from the fewest points. The outer bands are open."""

    target: Target
    edges: list[int]
    counts: Counts
    expected: Array

    @cached_property
    def figures(self) -> GroupFigures:
        return self._judged(self.counts)

    def rows(self) -> list[dict[str, Any]]:
        """Each band's figures as plain numbers, with the event rate that the card `expected`."""
        bounds = zip([None, *self.edges], [*self.edges, None], self.counts.weight.tolist(), strict=True)
        return [
            {"above": low, "up_to": high, "expected": self.expected[i].item() / weight if weight else None}
            | self.figures.at(i)
            for i, (low, high, weight) in enumerate(bounds)
        ]

    def cut_offs(self) -> list[dict[str, Any]]:
        """What a cut-off at each edge would do."""
        inner, downwards = np.arange(1, len(self.edges) + 1), np.arange(len(self.edges) + 1)[::-1]
        declined = self._judged(running(self.counts, self.target).take(inner))
        approved = self._judged(running(self.counts.take(downwards), self.target).take(inner[::-1]))
        return [
            {"cut_off": edge, "declined": declined.at(i), "approved": approved.at(i)}
            for i, edge in enumerate(self.edges)
        ]

    def class_shares(self) -> tuple[Array, Array]:
        """Each band's share of the events, and of the non-events."""
        totals = self.counts.sums.sum(axis=0)
        first, second = (self.counts.sums / np.where(totals > 0, totals, 1)).T
        return (second, first) if self.target.followed else (first, second)

    def _judged(self, counts: Counts) -> GroupFigures:
        focus = np.full(len(counts.rows), self.target.followed)
        return GroupFigures(counts, united(self.counts, self.target), self.target, focus)


def leanings(card: Scorecard) -> dict[str, Array]:
    """How far each bin's points are from those that its term gives the average training row."""
    own = {term: np.array(card.points[term.title]) for term in card.terms}
    return {t.title: p - p @ t.counts.weight / (t.counts.weight.sum() or 1) for t, p in own.items()}
