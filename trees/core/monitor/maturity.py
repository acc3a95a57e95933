"""Where enough outcomes are known for a rate to mean something. Arrays are [period, group, sum]."""

import numpy as np

from trees.core.data.table import Array
from trees.core.monitor.tally import KNOWN, ROWS
from trees.core.stats.groups import ratio, wilson

ENOUGH = 0.9  # of the outcomes that are usually known. What the rest can hide is too small for an alert
_NEARLY = 0.8


def observed(score: Array) -> Array:
    """The groups whose outcomes come in. Those of declined applications never do, once a policy is live."""
    known = ratio(score[..., KNOWN].sum(axis=1), score[..., ROWS].sum(axis=1))
    # A period that is nearly complete is judged alone too, as a gap in it would pass for a change of rate.
    judged = np.concatenate([score[known > 0].sum(axis=0, keepdims=True), score[known >= _NEARLY]])
    known, rows = judged[..., KNOWN], judged[..., ROWS]
    most = wilson(np.nan_to_num(ratio(known, rows)).clip(0, 1), rows)[1]
    overall = known.sum(axis=1, keepdims=True) / rows.sum(axis=1, keepdims=True).clip(1)
    return (most >= 0.5 * overall).all(axis=0)


def usual_share(periods: Array, in_table: float) -> float:
    """That of the model's table, unless some period ([period, sum]) shows that more get known."""
    known, rows = periods[:, KNOWN], periods[:, ROWS]
    least = wilson(np.nan_to_num(ratio(known, rows)).clip(0, 1), rows)[0]
    return max(in_table, float(least.max(initial=0)))


def settled(sums: Array, usual: float) -> Array:
    known, rows = sums[..., KNOWN], sums[..., ROWS]
    return (known > 0) & (known >= ENOUGH * usual * rows - np.sqrt(usual * (1 - usual) * rows))
