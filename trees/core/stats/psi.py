"""The population stability index."""

import numpy as np

from trees.core.data.table import Array

PSI_FLOOR = 0.0001  # the least share of a bin, which keeps PSI finite


def psi_parts(base_rows: Array, rows: Array) -> Array:
    """Each bin's part of the population stability index."""
    base, other = ((r / r.sum(axis=-1, keepdims=True).clip(1)).clip(PSI_FLOOR) for r in (base_rows, rows))
    return (other - base) * np.log(other / base)
