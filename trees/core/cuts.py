"""Where a cut lies between two neighbouring values."""

import numpy as np

from trees.core.table import DAY, Array, Kind

_DIGITS = 15  # float64 keeps every decimal of this many digits
_EXACT_POWERS = 22  # the largest power of ten that float64 holds exactly


def cuts_between(low: Array, high: Array, kind: Kind = Kind.NUMBER) -> Array:
    """Midpoints without float noise (0.15, not 0.15000000000000002), each with low <= cut < high.

    A cut between dates is a whole day where one lies between them, else a whole second.
    """
    middle = low / 2 + high / 2
    if kind is Kind.DATE:
        day = np.floor(middle / DAY) * DAY
        return np.where(day >= low, day, np.floor(middle))
    places = _DIGITS - 1 - np.floor(np.log10(np.maximum(np.abs(low), np.abs(high))))
    scale = 10.0 ** np.clip(places, 0, _EXACT_POWERS)
    tidy = np.round(middle * scale) / scale
    for i in np.flatnonzero((places < 0) | (places > _EXACT_POWERS)):
        tidy[i] = round(float(middle[i]), int(places[i]))
    cuts = np.where((low < tidy) & (tidy < high), tidy, middle)
    return np.where((low <= cuts) & (cuts < high), cuts, low) + 0.0
