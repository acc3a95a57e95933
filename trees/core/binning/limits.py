"""The limits that a column's bins break, as typed cuts and edits may."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trees.core.binning.figures import BinTable, ordinary_bins
from trees.core.binning.params import BinParams
from trees.core.errors import counted, listed
from trees.core.table import Array

Limit = Literal["max_bins", "empty", "min_share", "min_events", "monotonic"]


@dataclass(frozen=True)
class Breach:
    limit: Limit
    bins: tuple[int, ...]  # those at fault
    message: str


def broken_limits(table: BinTable, params: BinParams, event_rows: Array | None = None) -> list[Breach]:
    """Limits count rows, so with weights pass the `event_rows` that the column's Tally gives."""
    ordinary, breaches = ordinary_bins(table.binning), []
    if ordinary.sum() > params.max_bins:
        message = f"There are {ordinary.sum()} bins, and the limit is {params.max_bins}."
        breaches.append(Breach("max_bins", (), message))
    for limit, faulty, fault in _faults(table, params, table.events if event_rows is None else event_rows):
        if bins := np.flatnonzero(ordinary & faulty).tolist():
            labels = listed(table.binning.labels[i] for i in bins)
            breaches.append(Breach(limit, tuple(bins), f"{fault} {labels}."))
    return breaches


def _faults(table: BinTable, params: BinParams, events: Array | None) -> Iterator[tuple[Limit, Array, str]]:
    rows, filled = table.counts.rows, ~table.empty
    yield "empty", table.empty, "No rows fall in"
    small = rows < params.least_rows(int(rows.sum()))
    yield "min_share", filled & small, f"Under {100 * params.min_share:g}% of the rows fall in"
    if events is not None:
        few = filled & (events < params.min_events)
        yield "min_events", few, f"The minimum of {counted(params.min_events, 'event')} is not met in"
    bins, signs = table.steps
    if params.monotonic != "none" and signs.any():
        # Auto is judged by the way that most steps go, and on a tie by the first.
        usual = np.sign(signs.sum()) or signs[signs != 0][0]
        wanted = {"increasing": 1, "decreasing": -1}.get(params.monotonic, usual)
        against = np.isin(np.arange(len(rows)), bins[signs == -wanted])
        figure = "mean" if table.target.is_numeric else "rate"
        yield (
            "monotonic",
            against,
            f"The trend is broken: the {figure} {'falls' if wanted > 0 else 'rises'} at",
        )
