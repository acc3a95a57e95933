"""A model's history, period by period, with what has changed."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import scipy

from trees.core.base.errors import RulewoodError, counted, listed, paragraph, unknown
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.models.protocol import Model
from trees.core.monitor import periods as calendar
from trees.core.monitor.alerts import Alert, alerts_of
from trees.core.monitor.baseline import Baseline
from trees.core.monitor.chance import moments
from trees.core.monitor.comparing import Comparison
from trees.core.monitor.findings import Finding, findings_of, rate_name
from trees.core.monitor.layout import Layout, layout_of
from trees.core.monitor.periods import PERIODS, PeriodKind
from trees.core.monitor.series import Reference, Series, Subject
from trees.core.monitor.tally import KNOWN, ROWS, SUMS, Tally
from trees.core.stats.groups import ratio, wilson

MOST_PERIODS = 160
_FEW = 200  # rows, with which chance alone often gives a PSI of 0.05


@dataclass(frozen=True)
class Period:
    period: str  # as 2024-03
    start: date
    rows: int
    known: int  # rows with an outcome
    rate: float | None  # None until enough outcomes are known
    low: float | None  # its 95% interval
    high: float | None
    psi: float | None  # of the score; without a baseline for one, the largest of the model's bins
    outcomes: dict[str, int]  # the rows that got each answer
    alerts: int

    @property
    def outcome_shares(self) -> list[float]:
        return [rows / self.rows for rows in self.outcomes.values()]


@dataclass(frozen=True, eq=False)
class Watch:
    kind: PeriodKind
    starts: Array
    comparison: Comparison
    undated: int
    left_out: int  # periods before those shown

    @property
    def layout(self) -> Layout:
        return self.comparison.layout

    @property
    def baseline(self) -> Baseline:
        return self.comparison.baseline

    @cached_property
    def labels(self) -> list[str]:
        return [calendar.label(start, self.kind) for start in self.starts]

    @cached_property
    def series(self) -> list[Series]:
        return [*self.comparison.series()]

    def having(self, *subjects: Subject) -> list[Series]:
        return [one for one in self.series if one.subject in subjects]

    @property
    def whole(self) -> Series:
        return self.series[0]

    @property
    def score(self) -> Series | None:
        """Its rules, leaves or bands of points. Bins alone have none."""
        return next(iter(self.having("rules", "bands")), None)

    @property
    def columns(self) -> list[Series]:
        return self.having("bins", "column", "cross")

    def points_shift(self, column: Series) -> Array | None:
        """How far a scorecard's term has moved the mean total in each period."""
        terms = self.layout.total.terms if self.layout.total else ()
        cells = next((term.cells for term in terms if term.decision is column.facet.decision), None)
        return None if cells is None else (column.share - column.base_share) @ np.array(cells, float)

    @cached_property
    def alerts(self) -> list[Alert]:
        return alerts_of(self.series, self.labels, is_numeric=self.layout.model.target.is_numeric)

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_of(self.alerts, self.layout, self.labels, self.series)

    @property
    def causes(self) -> list[str]:
        """The columns that changes are traced to, the clearest first."""
        return [*dict.fromkeys(one.column for one in self.findings if one.column)]

    @property
    def rate_name(self) -> str:
        return rate_name(self.layout)

    @property
    def rate_title(self) -> str:
        return self.rate_name[:1].upper() + self.rate_name[1:]

    @property
    def psi_title(self) -> str:
        if not self.psi_is_of_score:
            return _("Largest PSI of a column")
        return _("PSI of the points") if self.layout.total else _("PSI of the rules")

    @property
    def baseline_rows(self) -> int:
        return int(max(self.baseline.sums[one.cells, ROWS].sum() for one in self.layout.facets))

    @property
    def basis(self) -> str:
        """What the periods are compared with."""
        said = _("The baseline is {rows} ({sample}).")
        return said.format(rows=counted(self.baseline_rows, "row"), sample=self.baseline.provenance.sample)

    def title_of(self, reference: Reference) -> str:
        if reference.against != "first":
            return self.baseline.title
        return span_text(self.labels[: reference.after]) if reference.after else _("Baseline")

    @property
    def psi_is_of_score(self) -> bool:
        return self.score is not None and not (
            self.score.subject == "bands" and self.score.for_shares.against == "first"
        )

    @cached_property
    def periods(self) -> list[Period]:
        scored = self.having("rules", "bands") if self.psi_is_of_score else self.having("bins", "cross")
        figures = np.column_stack([*self._rates(), np.fmax.reduce([one.psi for one in scored])])
        answers, totals = self.having("outcomes"), self.comparison.totals.astype(np.int64)
        return [
            Period(
                label,
                calendar.date_of(self.starts[i]),
                int(totals[i, ROWS]),
                int(totals[i, KNOWN]),
                finite(rate),
                finite(low),
                finite(high),
                finite(psi),
                {
                    name: int(rows)
                    for one in answers
                    for name, rows in zip(one.labels, one.rows[i], strict=True)
                },
                sum(alert.period == label for alert in self.alerts),
            )
            for i, (label, (rate, low, high, psi)) in enumerate(zip(self.labels, figures, strict=True))
        ]

    @property
    def verdict(self) -> str:
        return paragraph(self.headline, self.backing)

    @property
    def headline(self) -> str:
        if not self.labels:
            return _("No new rows have been counted yet.")
        if self.findings:
            return self.findings[0].opening
        rows = counted(sum(one.rows for one in self.periods), "row")
        return _("No sign of change in {rows} ({periods}).").format(rows=rows, periods=span_text(self.labels))

    @property
    def backing(self) -> str:
        """The rest of the verdict."""
        if self.findings:
            first, latest = self.findings[0], self.labels[-1]
            over = first.periods[-1] != latest and first.lead.figure == "share"
            return paragraph(
                first.detail, _("{period} raises no alert.").format(period=latest) if over else ""
            )
        if self.labels and not self.comparison.settled.any():
            return _("Outcomes are not known yet, so no rate was checked.")
        return ""

    @property
    def notes(self) -> list[str]:
        """What a reader must know of the baseline, and of what is not shown."""
        return [*filter(None, [*self._baseline_notes(), *self._outcome_notes(), *self._row_notes()])]

    def _rates(self) -> tuple[Array, Array, Array]:
        rate, variance, rows, error = moments(self.whole.sums[:, 0])
        if self.layout.model.target.is_numeric:
            margin = scipy.special.stdtrit(rows - 1, 0.975) * np.sqrt(error * ratio(rows, rows - 1))
            return rate, rate - margin, rate + margin
        return rate, *wilson(rate, np.where(error > 0, ratio(variance, error), rows))

    def _baseline_notes(self) -> list[str]:
        if self.baseline.held_out or not self.labels:
            return [self.baseline.provenance.warning]
        said = _(
            "This model has no held-out rows here. "
            "Its training rates would flatter, so no rule or bin is judged by them."
        )
        if not (count := self.comparison.n_first):
            return [said, _("What training does not tell is checked once there is a second period.")]
        first = _("What training does not tell is compared with {periods}.")
        return [said, first.format(periods=span_text(self.labels[:count]))]

    def _outcome_notes(self) -> list[str]:
        notes = []
        if partly := [one.period for one in self.periods if one.known and one.rate is None]:
            notes.append(
                _("Too few outcomes are known yet to show a rate for {periods}.").format(
                    periods=listed(partly)
                )
            )
        if self.comparison.settled.any() and not self.comparison.observed.all():
            said = _(
                "Some rules or bands get few outcomes or none, as when their rows are declined. "
                "They are left out of the rates, and of the baseline’s too."
            )
            notes.append(said)
        return notes

    def _row_notes(self) -> list[str]:
        notes = []
        if few := [one.period for one in self.periods if one.rows < _FEW]:
            said = _(
                "With so few rows in {periods}, only a large change would show, and chance inflates the PSI."
            )
            notes.append(said.format(periods=listed(few)))
        if self.undated:
            notes.append(_("Left out {rows} without a date.").format(rows=counted(self.undated, "row")))
        if self.left_out:
            notes.append(_("Only the latest {count} periods are shown.").format(count=MOST_PERIODS))
        return notes


def watch(model: Model, baseline: Baseline | None, tally: Tally, period: PeriodKind = "month") -> Watch:
    """Without a baseline it has the model's training counts. Periods without rows are left out."""
    layout = layout_of(model)
    if period not in PERIODS:
        raise unknown("period", period, PERIODS)
    if period == "week" and tally.monthly:
        raise RulewoodError(_("Some of these rows were counted by month, so they cannot be shown by week."))
    tally.check_key(layout.key)
    starts, places = np.unique(calendar.starts(tally.days, period), return_inverse=True)
    left_out = max(0, len(starts) - MOST_PERIODS)
    counts, kept = np.zeros((len(starts) - left_out, layout.size, len(SUMS))), places >= left_out
    np.add.at(counts, (places[kept] - left_out, tally.cells[kept]), tally.sums[kept])
    comparison = Comparison(layout, baseline or Baseline.of_model(model), counts)
    return Watch(period, starts[left_out:], comparison, tally.undated, left_out)


def finite(value: float) -> float | None:
    """For JSON, which has no NaN."""
    return float(value) if np.isfinite(value) else None


def span_text(labels: list[str]) -> str:
    return " – ".join(dict.fromkeys([labels[0], labels[-1]]))
