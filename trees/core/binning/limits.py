"""Settings that cannot be met, and the limits that typed cuts and edits break."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.i18n import _
from trees.core.binning.params import BinParams
from trees.core.binning.search import trend_of
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.models.bins.figures import BinTable, ordinary_bins
from trees.core.models.bins.model import Binning
from trees.core.validation import Validation

Limit = Literal["max_bins", "empty", "min_share", "min_events", "monotonic"]


@dataclass(frozen=True)
class Breach:
    limit: Limit
    bins: tuple[int, ...]  # those at fault
    message: str


def check_target(target: Target, params: BinParams) -> None:
    no_event = target.followed_class is None
    if target.is_numeric and params.method == "mdl":
        message = _("MDL needs classes, but “{target}” is a number. Choose another method.")
    elif no_event and params.min_events:
        message = _("A minimum of events needs an event class, and “{target}” has none.")
    elif no_event and params.monotonic not in ("none", "auto_turn") and len(target.classes) > 2:
        message = _("A trend follows the rate of one class. Choose the event of “{target}”.")
    else:
        return
    raise RulewoodError(message.format(target=target.name))


def check_validation(how: Validation) -> None:
    if how.validation == "kfold":
        raise RulewoodError(_("Bins are validated on a holdout, a column or a second table, not on folds."))


def broken_limits(table: BinTable, params: BinParams | None, event_rows: Array | None = None) -> list[Breach]:
    """Limits count rows, so with weights pass the `event_rows` that the column's Tally gives.

    Without `params`, only an empty bin and a step against a marked direction are at fault.
    """
    ordinary, breaches = ordinary_bins(table.binning), []
    if params and ordinary.sum() > params.max_bins:
        message = _("There are {count} bins, and the limit is {most}.")
        breaches.append(Breach("max_bins", (), message.format(count=ordinary.sum(), most=params.max_bins)))
    events = table.events if event_rows is None else event_rows
    figures = (
        {"share": f"{100 * params.min_share:g}%", "events": _least_events(params, events)} if params else {}
    )
    for limit, faulty, message in _faults(table, params, events):
        if bins := np.flatnonzero(ordinary & faulty).tolist():
            labels = listed(table.binning.labels[i] for i in bins)
            breaches.append(Breach(limit, tuple(bins), message.format(bins=labels, **figures)))
    return breaches


def _faults(
    table: BinTable, params: BinParams | None, events: Array | None
) -> Iterator[tuple[Limit, Array, str]]:
    yield "empty", table.empty, _("No rows fall in {bins}.")
    if params:
        yield from _too_small(table, params, events)
    if isinstance(binning := table.binning, Binning):
        yield from _against_trend(table, trend_of(binning.feature, table.target, params or BinParams()))


def _too_small(
    table: BinTable, params: BinParams, events: Array | None
) -> Iterator[tuple[Limit, Array, str]]:
    rows, filled = table.counts.rows, ~table.empty
    small = rows < params.least_rows(int(rows.sum()))
    yield "min_share", filled & small, _("Under {share} of the rows fall in {bins}.")
    if events is not None:
        # The automatic limit spares a bin that is large enough to have had the events.
        counted = events if params.min_events else np.maximum(events, table.share * events.sum())
        few = filled & (counted < _least_events(params, events))
        yield "min_events", few, _("The minimum of {events} events is not met in {bins}.")


def _least_events(params: BinParams, events: Array | None) -> int:
    return params.min_events or (0 if events is None else params.events_enough(int(events.sum())))


def _against_trend(table: BinTable, trend: str) -> Iterator[tuple[Limit, Array, str]]:
    bins, signs = table.steps
    if trend == "none" or not signs.any():
        return
    wanted = min(_allowed_steps(trend, signs), key=lambda steps: np.count_nonzero(signs == -steps))
    for sign in (1, -1):
        against = np.isin(np.arange(len(table.empty)), bins[(wanted == sign) & (signs == -sign)])
        yield "monotonic", against, _broken_trend(table.target.is_numeric, falls=sign > 0)


def _allowed_steps(trend: str, signs: Array) -> list[Array]:
    """Each way that a trend lets the steps go. Those that start as the bins do come first, and win a tie."""
    first, n = signs[signs != 0][0], len(signs)
    starts = {"increasing": [1], "peak": [1], "decreasing": [-1], "valley": [-1]}.get(trend, [first, -first])
    turns = range(n, -1, -1) if trend in ("peak", "valley", "auto_turn") else [n]
    return [np.where(np.arange(n) < turn, start, -start) for turn in turns for start in starts]


def _broken_trend(numeric: bool, *, falls: bool) -> str:
    if numeric and falls:
        return _("The trend is broken: the mean falls at {bins}.")
    if numeric:
        return _("The trend is broken: the mean rises at {bins}.")
    if falls:
        return _("The trend is broken: the rate falls at {bins}.")
    return _("The trend is broken: the rate rises at {bins}.")
