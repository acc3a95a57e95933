"""What gains.js draws: the share of the rows against the share of the events caught."""

from typing import Any

from django.utils.translation import gettext as _

from trees.core.data.sample import Target
from trees.models import Revision
from trees.services.rules.unusual import follows_forest
from trees.services.swap import in_force as policies

Series = dict[str, Any]
Point = list[float]


def chart(series: list[Series], target: Target, reach: float = 1) -> dict[str, Any]:
    """It runs as far as this share of the rows."""
    caught = _("Share of the total") if target.is_numeric else _("Events caught")
    return {"series": series, "reach": reach, "titles": [_("Share of the rows"), caught]}


def leading(name: str, curve: list[Point], marks: list[dict[str, Any]], target: Target) -> Series:
    """The page's own model."""
    colour = "mean" if target.is_numeric else "event"
    return {"name": name, "colour": colour, "strong": True, "curve": curve, "marks": marks}


def marked(name: str, point: Point, colour: str, symbol: str) -> Series:
    return {"name": name, "colour": colour, "curve": [], "marks": [{"at": point, "symbol": symbol}]}


def in_force(revision: Revision) -> list[Series]:
    """The table's policy in force on the same rows, if it has one. It has no bearing on a forest's flags."""
    if follows_forest(revision):
        return []
    effect = policies.effect_beside(revision)
    return [in_force_at(effect.point)] if effect else []


def in_force_at(point: Point) -> Series:
    return marked(_("Policy in force"), point, "text", "diamond")
