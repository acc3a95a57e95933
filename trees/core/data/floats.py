"""32-bit floats stand for the short decimals that they print as: 0.1, not 0.10000000149."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_LARGEST = float(np.finfo(np.float32).max)


def as_meant(values: NDArray[np.float32]) -> NDArray[Any]:
    return np.asarray(pa.array(values).cast(pa.string()).cast(pa.float64()))


def unwidened(values: NDArray[Any]) -> NDArray[Any]:
    """With each number that is exactly a 32-bit float read as it was meant."""
    narrow = np.clip(values, -_LARGEST, _LARGEST).astype(np.float32)
    return np.where(narrow == values, as_meant(narrow), values)


def widened(number: float) -> tuple[float, float]:
    """The nearest 32-bit float, and the number that it stands for."""
    nearest = _nearest(number)
    return float(nearest), float(str(nearest))


def narrow_twin(number: float) -> float | None:
    """The 32-bit float that stands for the number, if one does and is not the number itself."""
    twin, meant = widened(number)
    return twin if twin != number == meant else None


def narrow_cut(cut: float) -> float | None:
    """Where to cut 32-bit floats, if the cut itself would be wrong, rounded to 32 bits or not."""
    if abs(cut) >= _LARGEST:
        return None
    nearest = _nearest(cut)
    if float(str(nearest)) > cut:
        return float(np.nextafter(nearest, np.float32(-np.inf)))
    return float(nearest) if float(nearest) > cut else None


def _nearest(number: float) -> np.float32:
    return np.float32(min(max(number, -_LARGEST), _LARGEST))
