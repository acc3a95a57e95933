"""An isolation forest's flag as a target. It is no observed outcome, and whatever shows it says so."""

from trees.core.base.i18n import _
from trees.core.data.sample import Target

# Exports name a probability after a class, so the class itself says what it is.
FLAGGED = "flagged_by_forest"
CLASSES = FLAGGED, "not_flagged"


def is_flag(target: Target) -> bool:
    return target.classes == CLASSES


def flag_cautions(target: Target) -> list[str]:
    caution = _(
        "No outcome was observed here. Rates, events and “caught” count the rows that an isolation forest "
        "flags, and unusual need not mean bad."
    )
    return [caution] if is_flag(target) else []
