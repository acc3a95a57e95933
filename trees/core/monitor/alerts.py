"""Changes that chance does not explain and that are large enough to matter, and the columns behind them.

One run may be wrong with chance `FALSE_ALARMS`. That is divided equally between the families of tests, within
a family between its series, and within a series between its groups and periods (Bonferroni).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import log
from typing import Literal

import numpy as np
import scipy

from trees.core.data.table import Array
from trees.core.monitor import chance
from trees.core.monitor.chance import Gap
from trees.core.monitor.series import Against, Series, Subject
from trees.core.monitor.tally import KNOWN, ROWS
from trees.core.stats.groups import ratio

FALSE_ALARMS = 0.05
SHARE_ODDS, RATE_ODDS = 1.3, 1.2  # the least factors by which odds must move
LEAST_MOVED = 0.01  # of all rows, between a column's groups
LEAST_OF_RULE = 0.002  # the same for a rule, as a rare one may matter. Nor is a smaller group's rate tested
_LEAD = 0.01  # once there is an alert, the p-value in its period that names a column as the cause

Figure = Literal["share", "rate"]
OF_COLUMN = ("bins", "column", "blanks", "new")
_FAMILIES: dict[tuple[Figure, Subject], str] = {
    ("share", "outcomes"): "score",
    ("share", "rules"): "score",
    ("share", "bands"): "score",
    ("share", "cross"): "columns",
    ("share", "bins"): "columns",
    ("share", "column"): "columns",
    ("share", "blanks"): "columns",
    ("share", "new"): "columns",
    ("rate", "all"): "whole",
    ("rate", "rules"): "groups",
    ("rate", "bands"): "groups",
    ("rate", "cross"): "groups",
    ("rate", "bins"): "groups",
}


@dataclass(frozen=True)
class Alert:
    period: str
    figure: Figure
    subject: Subject
    title: str  # as in its Series
    label: str  # of the rows that changed
    group: int | None  # None for several together
    before: float
    now: float
    against: Against
    distance: float  # in standard errors
    p_value: float  # allowing for all the run's tests
    cause: "Alert | None" = None  # the change in a column that explains it

    @property
    def is_of_column(self) -> bool:
        return self.figure == "share" and self.subject in OF_COLUMN


@dataclass(frozen=True, eq=False)
class _Tests:
    """Of one figure of one series. Arrays are [period, set of groups]."""

    series: Series
    figure: Figure
    labels: list[str]
    before: Array
    now: Array
    distance: Array  # 0 where the change is too small to matter
    count: int  # of the tests that could have raised an alert

    def alerts(self, periods: Sequence[str], allowance: float, level: float) -> Iterator[Alert]:
        """Every rule that changed, but of other groups only the clearest, as they move together."""
        one, size = self.series, np.abs(self.distance)
        p_values = 2 * scipy.special.ndtr(-size) * allowance
        found = (p_values < level) & (size > 0)
        if one.subject != "rules":
            # Two halves of a whole tie, and the one that grew is the news.
            clearest = (size + 1e-6 * (self.distance > 0)).argmax(axis=1)
            found &= np.arange(size.shape[1]) == clearest[:, None]
        against = (one.for_shares if self.figure == "share" else one.for_rates).against
        for period, i in np.argwhere(found).tolist():
            what = self.figure, one.subject, one.title, self.labels[i], i if i < len(one.labels) else None
            figures = float(self.before[i]), float(self.now[period, i])
            evidence = float(size[period, i]), float(p_values[period, i])
            yield Alert(periods[period], *what, *figures, against, *evidence)


def alerts_of(series: Sequence[Series], periods: Sequence[str], *, is_numeric: bool) -> list[Alert]:
    """In order of period, and then the clearest first."""
    tests = [_of_shares(one) for one in series if ("share", one.subject) in _FAMILIES]
    tests += [_of_rates(one, series[0], is_numeric) for one in series if ("rate", one.subject) in _FAMILIES]
    tests = [one for one in tests if one.count]
    families = Counter(_FAMILIES[one.figure, one.series.subject] for one in tests)
    found, leads = list[Alert](), list[Alert]()
    for one in tests:
        peers = families[_FAMILIES[one.figure, one.series.subject]]
        found += one.alerts(periods, len(families) * peers * one.count, FALSE_ALARMS)
        if one.figure == "share" and one.series.subject in OF_COLUMN:
            leads += one.alerts(periods, peers * len(one.labels), _LEAD)
    traced = (replace(one, cause=_cause(one, leads, series)) for one in found)
    return sorted(traced, key=lambda one: (one.period, -one.distance))


def _cause(alert: Alert, leads: list[Alert], series: Sequence[Series]) -> Alert | None:
    """The column that moved most clearly in that period, of those that decide who is in the group."""
    if alert.is_of_column or (alert.figure == "rate" and alert.subject != "all"):
        return None
    own = [one for one in leads if one.period == alert.period]
    if own and alert.subject in ("rules", "cross") and alert.group is not None:
        alerted = next(one for one in series if (one.subject, one.title) == (alert.subject, alert.title))
        decision = alerted.facet.decision
        # Where the first match decides, the earlier rules have a say in who is left for this one.
        first = 0 if decision.ends_in_default or alert.title else alert.group
        rules = decision.conjunctions[first : alert.group + 1]
        names = {condition.column for rule in rules for condition in rule}
        own = [one for one in own if one.title in names]
    return max(own, key=lambda one: one.distance, default=None)


def _of_shares(one: Series) -> _Tests:
    reference, n_groups = one.for_shares, 1 if one.subject in ("blanks", "new") else len(one.labels)

    def hits(rows: Array) -> Array:
        runs = (rows[..., groups].sum(axis=-1, keepdims=True) for _label, groups in one.runs)
        return np.concatenate([rows[..., :n_groups], *runs], axis=-1)

    now, rows = hits(one.rows), one.rows.sum(axis=1, keepdims=True)
    share = ratio(now, rows)

    def gap(base: Array) -> Gap:
        total = base[:, ROWS].sum()
        before = hits(base[:, ROWS]) / max(1, total)
        before = before + np.nan_to_num(share - before).clip(-one.slack, one.slack)
        # The search put its cuts where chance had put rows, so training counts are less sure.
        total /= 2 if reference.against == "training" and one.subject not in ("blanks", "new") else 1
        return chance.of_shares(now, rows, before * total, total)

    found = reduce(Gap.beyond, map(gap, (reference.sums, *reference.others)))
    before = ratio(hits(reference.sums[:, ROWS]), reference.sums[:, ROWS].sum())
    least = LEAST_OF_RULE if one.subject in ("rules", "outcomes") else LEAST_MOVED
    matters = (np.abs(found.effect) >= log(SHARE_ODDS)) & (np.abs(share - before) >= least)
    matters[: reference.after] = False
    if one.subject == "new":
        matters &= share > before
    labels = [*one.labels[:n_groups], *(label for label, _groups in one.runs)]
    # Of two groups, one's test is the other's.
    each = 1 if len(labels) == 2 else len(labels)
    count = (
        each * (len(rows) - reference.after) if len(one.labels) > 1 and reference.sums[:, ROWS].any() else 0
    )
    return _Tests(one, "share", labels, before, share, np.where(matters, found.distance, 0), count)


def _of_rates(one: Series, whole: Series, is_numeric: bool) -> _Tests:
    reference, ours = one.for_rates, whole.sums.sum(axis=(0, 1))

    def gap(base: Array) -> Gap:
        if is_numeric:
            return chance.of_means(one.sums, base)
        return chance.of_rates(one.sums, base, ours, base.sum(axis=0))

    found = gap(reference.sums)
    for other in reference.others:
        nearer = found.beyond(gap(other))
        found = replace(found, distance=np.where(other[:, KNOWN] > 0, nearer.distance, found.distance))
    tested = (one.sums[..., KNOWN] > 0) & (reference.sums[:, KNOWN] > 0) & (one.share >= LEAST_OF_RULE)
    tested[: reference.after] = False
    distance = np.where(tested & (np.abs(found.effect) >= log(RATE_ODDS)), found.distance, 0)
    return _Tests(one, "rate", one.labels, one.base_rate, one.rate, distance, int(tested.sum()))
