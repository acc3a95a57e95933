"""Times that are written with a zone. A column keeps them all on one zone's clock."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.table import Array
from trees.core.ingest.grid import matching

_OFFSET = r"[-+](?:[01]?\d|2[0-3])(?::?[0-5]\d)?"
ZONE = rf"(?:z|utc|gmt)(?: ?{_OFFSET})?|{_OFFSET}"
_AFTER_TIME = rf"(?i)[t: ]\d\d?[:.]?\d\d[\d.,:]* ?(?:[ap]\.?m\.?|上午|下午)? ?(?:{ZONE})$"
_HOURS_AND_MINUTES = r"(?P<hours>[-+]\d\d??)(?::?(?P<minutes>\d\d))?$"
_TAIL = 6  # characters, as in +05:30


def offsets_of(texts: pa.Array) -> Array:
    """How many seconds each time's zone is ahead of UTC; NaN where it names none."""
    offsets = np.full(len(texts), np.nan)
    if (zoned := matching(texts, _AFTER_TIME)).any():
        tails = pc.dictionary_encode(pc.utf8_slice_codeunits(texts.filter(zoned), -_TAIL))
        found = pc.extract_regex(tails.dictionary, _HOURS_AND_MINUTES).to_pylist()
        offsets[zoned] = np.array([_seconds(**parts) if parts else 0 for parts in found])[tails.indices]
    return offsets


def _seconds(hours: str, minutes: str) -> int:
    return (-1 if hours.startswith("-") else 1) * (3600 * abs(int(hours)) + 60 * int(minutes or 0))


def zone_of(offsets: Array) -> str | None:
    """The times' own zone, or UTC if they have several."""
    seen = np.unique(offsets[~np.isnan(offsets)])
    if not len(seen):
        return None
    if len(seen) > 1 or seen[0] == 0:
        return "UTC"
    hours, minutes = divmod(abs(int(seen[0])) // 60, 60)
    return f"{'-' if seen[0] < 0 else '+'}{hours:02}:{minutes:02}"


def in_zone(clocks: Array, offsets: Array, zone: str) -> Array:
    """The same instants on the zone's clock. Times without a zone are taken to be on it already."""
    zoned = ~np.isnan(instants := clocks - offsets)
    try:
        local = pc.local_timestamp(pa.array(instants[zoned].astype(np.int64), pa.timestamp("s", zone)))
    except pa.ArrowInvalid:
        raise RulewoodError(_("There is no time zone “{name}”.").format(name=zone)) from None
    moved = clocks.copy()
    moved[zoned] = np.asarray(local.cast(pa.int64()))
    return moved
