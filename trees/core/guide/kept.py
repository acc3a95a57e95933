"""What is worked out once for a sample, and kept for as long as its table lives."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from trees.core.data.sample import Sample
from trees.core.data.table import Table

Value = TypeVar("Value")

_kept: WeakKeyDictionary[Table, dict[Hashable, Any]] = WeakKeyDictionary()


def kept_with(sample: Sample, what: Hashable, make: Callable[[], Value]) -> Value:
    """The value must not hold the table itself."""
    weight = sample.weight
    weights = np.round(weight / weight.mean(), 9).tobytes() if weight is not None and np.ptp(weight) else b""
    answers = what, sample.target.classes, sample.target.event, hash((sample.y.tobytes(), weights))
    key = answers, sample.outside and sample.outside.score
    known = _kept.setdefault(sample.table, {})
    if key not in known:
        known[key] = make()
    return known[key]
