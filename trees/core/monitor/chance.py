"""Whether two sets of counts differ by more than chance, when both have sampling error.

Each test gives a signed distance: the normal deviate that has the same one-sided p-value.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from trees.core.data.table import Array
from trees.core.monitor.tally import KNOWN, WW, WWY, WWYY, WY, WYY, W
from trees.core.stats.groups import FEW_ROWS, ratio


@dataclass(frozen=True, eq=False)
class Gap:
    distance: Array  # above 0 where the figure rose; 0 where there is nothing to compare
    effect: Array  # the log of the odds ratio, or for a mean its like

    def beyond(self, other: "Gap") -> "Gap":
        """A change counts only as far as it goes beyond both references, in the same direction."""
        agree = self.distance * other.distance > 0
        nearer = np.sign(self.distance) * np.minimum(np.abs(self.distance), np.abs(other.distance))
        return Gap(np.where(agree, nearer, 0), self.effect)


def of_shares(hits: Array, rows: Array, base_hits: Array, base_rows: Array) -> Gap:
    """The likelihood-ratio test with Yates's correction.

    Far into the tail it follows Fisher's exact test, as chi-square does not, and it takes fractional counts.
    """
    whole, all_hits = rows + base_rows, hits + base_hits
    expected = np.nan_to_num(ratio(rows * all_hits, whole))
    side = np.sign(hits - expected)
    excess = side * (np.abs(hits - expected) - 0.5).clip(0)
    cells = expected, rows - expected, all_hits - expected, base_rows - all_hits + expected
    deviance = sum(
        scipy.special.xlogy(seen := (cell + sign * excess).clip(0), np.nan_to_num(ratio(seen, cell), nan=1))
        for cell, sign in zip(cells, (1, -1, -1, 1), strict=True)
    )
    effect = _log_odds(hits, rows) - _log_odds(base_hits, base_rows)
    return Gap(side * np.sqrt(2 * np.clip(deviance, 0, None)), effect)


def of_rates(now: Array, base: Array, now_whole: Array, base_whole: Array) -> Gap:
    """Of [..., sum] arrays. Weighted rows count as the number of plain rows that would be as precise.

    That depends on the events' own weights, of which one group shows too few. So each `whole` has a say.
    """
    rate = np.nan_to_num(ratio(now[..., WY] + base[..., WY], now[..., W] + base[..., W]))
    own, theirs = _heaviness(now_whole), _heaviness(base_whole)
    if _is_weighted(now_whole) and _is_weighted(base_whole):
        scale = _mean_weight(now_whole) / _mean_weight(base_whole)
        own, theirs = np.fmax(own, theirs * scale), np.fmax(theirs, own / scale)
    units = []
    for sums, least in ((now, own), (base, theirs)):
        events, others = np.moveaxis(np.fmax(_heaviness(sums), least), -1, 0)
        events, others = (
            np.where(np.isnan(events), others, events),
            np.where(np.isnan(others), events, others),
        )
        units.append(np.nan_to_num((1 - rate) * events + rate * others, nan=1))
    return of_shares(
        now[..., WY] / units[0], now[..., W] / units[0], base[..., WY] / units[1], base[..., W] / units[1]
    )


def of_means(now: Array, base: Array) -> Gap:
    """Student's test with the larger of the two variances, as skewed amounts often show too small a one."""
    (mean, variance, rows, error), (before, old_variance, old_rows, old_error) = map(moments, (now, base))
    # Sums of squares lose their last digits, so the variance of equal values may be 0 or a little more.
    variance = np.fmax(np.fmax(variance, old_variance), 1e-12 * before**2 + 1e-300)
    error = np.fmax(variance * (1 / rows + 1 / old_rows), error + old_error)
    fewest = np.minimum(rows, old_rows)
    tail = scipy.special.stdtr(fewest - 1, -np.abs(mean - before) / np.sqrt(error))
    distance = np.where(
        fewest >= FEW_ROWS, -np.sign(mean - before) * scipy.special.ndtri(tail.clip(1e-300)), 0
    )
    # As a log odds ratio: the logistic distribution has this standard deviation.
    return Gap(distance, np.nan_to_num((mean - before) / np.sqrt(variance) * np.pi / np.sqrt(3)))


def moments(sums: Array) -> tuple[Array, Array, Array, Array]:
    """The mean, the rows' variance, their effective number, and the variance of the mean."""
    weight = sums[..., W]
    mean = ratio(sums[..., WY], weight)
    scatter = sums[..., WWYY] - 2 * mean * sums[..., WWY] + mean**2 * sums[..., WW]
    variance = (ratio(sums[..., WYY], weight) - mean**2).clip(0)
    return mean, variance, ratio(weight**2, sums[..., WW]), ratio(scatter.clip(0), weight**2)


def _log_odds(hits: Array, rows: Array) -> Array:
    return np.log((hits.clip(0) + 0.5) / ((rows - hits).clip(0) + 0.5))


def _heaviness(sums: Array) -> Array:
    """[..., 2]: the weight of the row that a random unit of weight belongs to, among events and others."""
    others = sums[..., W] - sums[..., WY]
    others = np.where(others > 1e-9 * sums[..., W], others, 0)
    return np.stack([ratio(sums[..., WWY], sums[..., WY]), ratio(sums[..., WW] - sums[..., WWY], others)], -1)


def _mean_weight(whole: Array) -> float:
    return float(whole[W] / whole[KNOWN])


def _is_weighted(whole: Array) -> bool:
    return bool(whole[W] and whole[WW] * whole[KNOWN] > whole[W] ** 2 * (1 + 1e-9))
