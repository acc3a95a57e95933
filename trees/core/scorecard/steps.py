"""The best bins of one column given the others: a step function with a price for each step."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import isotonic_regression

from trees.core.data.table import Array
from trees.core.guide.coarse import WIDTH, CoarseColumn
from trees.core.scorecard.backfit import Parabolas

_TURN_PRICE = 3  # steps
_OWN_SHARE = 0.006  # of its column's worth that a step must bring, which cuts a slope into about six bins
_LEAST_SHARE, _LEAST_ROWS = 0.01, 20  # of an ordinary bin
_DIGITS = 40  # how many steps' price a cut pays for the roundness that it lacks


class Stepper:
    """`sign` is 1 if risk must not fall along the column, and -1 if it must not rise."""

    def __init__(self, column: CoarseColumn, codes: Array, sign: int) -> None:
        self.column, self.sign = column, sign
        self.rows = np.bincount(codes, minlength=WIDTH)
        self.present = np.flatnonzero(self.rows[: column.n_ordinary])
        self.least = max(_LEAST_SHARE * len(codes), min(_LEAST_ROWS, len(codes) / 10))
        self.tolls = 1 + _DIGITS * (1 - column.roundness)

    def homes(self, loss: Parabolas, price: float) -> Array:
        """Each code's bin. The ordinary bins count from 0 along the column, or else by risk."""
        line, n = self.present, self.column.n_ordinary
        homes = np.where(np.arange(WIDTH) < n, 0, np.arange(WIDTH))
        if len(line) < 2:
            return homes
        if not self.column.in_order:
            line = line[np.argsort(loss.best[line], kind="stable")]
        own, tolls = loss.take(line), price * self.tolls[line]
        bins = self._shaped(own, self.rows[line], tolls, price)
        if self.column.in_order:  # a code without rows joins the next
            homes[:n] = bins[np.searchsorted(line, np.arange(n)).clip(max=len(line) - 1)]
        else:
            homes[:n] = np.abs(own.pooled(bins).best).argmin()
            homes[line] = bins
        return homes

    def _shaped(self, loss: Parabolas, rows: Array, tolls: Array, price: float) -> Array:
        """Rising or falling; or with one turn, if that brings clearly more."""
        means = loss.pull / loss.curvature
        signs = [self.sign or 1] if self.sign or not self.column.in_order else [1, -1]
        shapes = [(monotone(means, loss.curvature, sign), 0.0) for sign in signs]
        if len(signs) > 1:
            shapes += [
                (shape, _TURN_PRICE * price) for shape in _turns(means, loss.curvature, rows, self.least)
            ]
        best, found = 0.0, np.zeros(len(rows), np.intp)
        for shape, cost in shapes:
            centred = shape - np.average(shape, weights=loss.curvature)
            ceiling = loss.curvature @ centred**2 / 2
            if ceiling - cost - price > best:
                own = tolls * max(1, _OWN_SHARE * ceiling / price)
                gain, bins = _segments(centred, loss.curvature, rows, own, self.least)
                if gain - cost > best:
                    best, found = gain - cost, bins
        return found


def monotone(values: Array, weight: Array, sign: int) -> Array:
    return isotonic_regression(values, weights=weight, increasing=sign > 0).x


def _turns(means: Array, weight: Array, rows: Array, least: float) -> Iterator[Array]:
    """The nearest peak, and the nearest valley. Each turns where a run of codes stands out most."""
    sums = [
        np.append(0, own.cumsum())
        for own in (weight * (means - np.average(means, weights=weight)), weight, rows)
    ]
    total, mass, size = (own[None, 1:-1] - own[1:-1, None] for own in sums)
    if not (fits := size >= least).any():
        return
    stands_out = np.where(fits, total / np.sqrt(np.where(fits, mass, 1)), 0)
    for sign in (1, -1):
        first, stop = divmod(int((sign * stands_out).argmax()), len(stands_out))
        top = 1 + (first + stop) // 2
        yield np.append(monotone(means[:top], weight[:top], sign), monotone(means[top:], weight[top:], -sign))


def _segments(values: Array, weight: Array, rows: Array, tolls: Array, least: float) -> tuple[float, Array]:
    """The most gain less tolls that any runs can have, and each place's run. By dynamic programming."""
    edges = np.concatenate([[0], np.flatnonzero(np.diff(values)) + 1, [len(values)]])
    sums = [np.append(0, own.cumsum())[edges] for own in (weight * values, weight, rows)]
    total, mass, size = (own[:, None] - own for own in sums)  # [stop, start]
    worth = np.where(size >= least, total**2 / mass.clip(1e-12) / 2, -np.inf)
    worth[:, 1:] -= tolls[edges[1:] - 1]
    best, starts = np.zeros(len(edges)), np.zeros(len(edges), np.intp)
    for stop in range(1, len(edges)):
        options = best[:stop] + worth[stop, :stop]
        starts[stop] = options.argmax()
        best[stop] = options[starts[stop]]
    opens, place = np.zeros(len(values), np.intp), starts[-1]
    while place:
        opens[edges[place]], place = 1, starts[place]
    return float(best[-1]), opens.cumsum()
