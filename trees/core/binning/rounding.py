"""Round numbers and dates near a cut."""

from collections.abc import Iterator
from decimal import Decimal
from math import inf, nextafter

import numpy as np

from trees.core.binning.tally import Tally
from trees.core.data.table import Array, Kind
from trees.core.engine.binning.arrays import ROWS


def round_cuts(cuts: Array, tally: Tally, share: float) -> list[float]:
    """The roundest place for each cut that at most this share of the rows cross. No bin is emptied."""
    values, rows = tally.values, tally.ordinary[:, ROWS]
    before = rows[np.searchsorted(values, cuts, side="right")]
    # A bin gives up less than half of its rows at each end.
    spare = np.minimum(share * tally.n_rows, (np.diff([0, *before, rows[-1]]) - 1).clip(0) // 2)
    lowest = np.searchsorted(rows, before - spare[:-1])
    highest = np.searchsorted(rows, before + spare[1:], side="right") - 1
    rounded = [-inf]
    for cut, following, first, last in zip(cuts.tolist(), [*cuts[1:], inf], lowest, highest, strict=False):
        low = max(values[first - 1] if first else cut, nextafter(rounded[-1], inf))
        high = min(values[last] if last < len(values) else cut, following)
        near = _dates(cut) if tally.feature.kind is Kind.DATE else _numbers(cut)
        allowed = ([place for place in places if low <= place < high or place == cut] for places in near)
        places = next(filter(None, allowed), [cut])
        rounded.append(places[int(np.abs(np.subtract(places, cut)).argmin())])
    return rounded[1:]


def _numbers(cut: float) -> Iterator[tuple[float, float]]:
    """The multiples on either side of a cut, of ever finer steps: 100, 50, 10, 5 and so on."""
    exact = Decimal(repr(cut))
    for power in range(exact.adjusted() + 1, exact.adjusted() - 16, -1):
        for step in (Decimal(1).scaleb(power), Decimal(5).scaleb(power - 1)):
            below = (exact / step).to_integral_value("ROUND_FLOOR") * step
            yield float(below), float(below + step)


def _dates(cut: float) -> Iterator[tuple[float, ...]]:
    """The ends of years, then of months, then of days."""
    for unit in "YMD":
        start = np.array(int(cut) + 1, "datetime64[s]").astype(f"datetime64[{unit}]")
        yield tuple((start + np.arange(2)).astype("datetime64[s]").astype(float) - 1)
