"""A column's figures, laid out for the bin table, the charts and the list of columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import isfinite
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from trees.core.base.labels import label as in_words
from trees.core.binning.judged import Judged
from trees.core.binning.limits import Breach
from trees.core.data.sample import Target
from trees.core.data.table import Array
from trees.core.export.palette import PALETTE, series_colour
from trees.core.models.bins.cross import Cross
from trees.core.models.bins.figures import BinTable, ordinary_bins
from trees.core.models.bins.model import Term, contents, shown_labels
from trees.templatetags.figures import amount, count, fixed, percent

TRENDS = {
    "increasing": gettext_lazy("Increasing"),
    "decreasing": gettext_lazy("Decreasing"),
    "peak": gettext_lazy("Peak"),
    "valley": gettext_lazy("Valley"),
    "mixed": gettext_lazy("Mixed"),
    "flat": gettext_lazy("Flat"),
}
_MOST_CLASSES = 20  # in the table; the commonest are shown
_MOST_SKETCHED = 24  # bins
_SUSPECT_IV = 1.0  # so strong a column often leaks the target

four_places = partial(fixed, places=4)


@dataclass(frozen=True)
class Figure:
    """A column of the bin table."""

    title: str
    write: Callable[[Any], str]
    values: Array
    total: Any = None


def rate_title(target: Target) -> str:
    return _("Mean") if target.is_numeric else _("Event rate")


def rate_writer(target: Target) -> Callable[[Any], str]:
    return amount if target.is_numeric else partial(percent, places=2)


def plain(values: Iterable[float]) -> list[float | None]:
    """For JSON, which has no NaN."""
    return [float(value) if isfinite(value) else None for value in values]


def overview(column: Judged) -> dict[str, Any]:
    """A column in one line."""
    training = column.training
    return {
        "name": column.name,
        "kind": _kind(column.binning),
        "bins": int(np.count_nonzero(~training.empty)),
        "figure": _(training.strength[0]),
        "strengths": [table.strength[1] for title, table in column.samples],
        "floor": column.floor,
        "verdict": column.verdict,
        "suspect": (training.total_iv or 0) > _SUSPECT_IV and not column.is_noise,
        "trend": TRENDS.get(training.trend or "", ""),
        "psi": column.drift and column.drift.psi,
        "sketch": _sketch(training),
    }


def table_of(column: Judged, breaches: list[Breach], points: Sequence[int] | None = None) -> dict[str, Any]:
    """The bin table: a group of figures for each sample."""
    classes = _classes(column.training, _MOST_CLASSES)
    groups = [(title, [*_figures(table, classes)]) for title, table in column.samples]
    if drift := column.drift:
        groups[-1][1].append(Figure(_("PSI"), four_places, drift.parts, drift.psi))
    figures = [(figure, i == 0) for title, group in groups for i, figure in enumerate(group)]
    holds = contents(column.binning)
    faulty = {i for breach in breaches for i in breach.bins}
    flagged = column.training.one_class & (column.binning.woe is not None)
    rows = [
        {
            "label": label,
            "holds": holds[i],
            "points": points and points[i],
            "cells": [(figure.write(figure.values[i]), first) for figure, first in figures],
            "faulty": i in faulty,
            "empty": empty,
            "one_class": flagged[i],
        }
        for i, (label, empty) in enumerate(
            zip(shown_labels(column.binning), column.training.empty, strict=True)
        )
    ]
    return {
        "groups": [(title, len(group)) for title, group in groups],
        "headings": [(figure.title, first) for figure, first in figures],
        "rows": rows,
        "totals": [("" if f.total is None else f.write(f.total), first) for f, first in figures],
        "summaries": [(len(g), _summary(t)) for (a, g), (b, t) in zip(groups, column.samples, strict=True)],
        "more_classes": 0 < len(classes) < len(column.training.target.classes),
    }


def first_bin(column: Judged) -> list[tuple[str, list[str]]]:
    """Each figure's title, and its value in each sample."""
    samples = ([*_figures(table, [])] for title, table in column.samples)
    return [(own[0].title, [f.write(f.values[0]) for f in own]) for own in zip(*samples, strict=False)]


def chart_of(column: Judged) -> dict[str, Any]:
    """The bins that hold rows, and the empty intervals among them."""
    training, target = column.training, column.training.target
    ordinary = ordinary_bins(column.binning)
    shown = np.flatnonzero(ordinary | ~np.all([table.empty for title, table in column.samples], axis=0))
    shares = training.counts.rates(target)
    followed = _classes(training, len(PALETTE)) if training.rate is None else []
    labels = shown_labels(column.binning)
    return {
        "labels": [labels[i] for i in shown],
        "joined": int(ordinary.sum()),
        "numeric": target.is_numeric,
        "rateTitle": _("Share of the class") if followed else rate_title(target),
        "samples": [
            {
                "title": title,
                "rows": table.counts.rows[shown].tolist(),
                "rate": None if table.rate is None else plain(table.rate[shown]),
            }
            for title, table in column.samples
        ],
        "woe": None if column.binning.woe is None else plain(column.binning.woe[shown]),
        "classes": [
            {"name": target.classes[k], "colour": series_colour(i), "shares": plain(shares[shown, k])}
            for i, k in enumerate(followed)
        ],
    }


def _kind(term: Term) -> str:
    if isinstance(term, Cross):
        return _("Rule") if term.is_rule else _("Cross")
    return in_words("ordered" if term.feature.order else term.feature.kind)


def _classes(training: BinTable, most: int) -> list[int]:
    """The classes whose shares are shown. With two, the event rate says it all."""
    if len(training.target.classes) in (0, 2):
        return []
    return sorted(np.argsort(-training.total.sums[0], kind="stable")[:most].tolist())


def _figures(table: BinTable, classes: list[int]) -> Iterator[Figure]:
    counts, total, target = table.counts, table.total, table.target
    yield Figure(_("Rows"), count, counts.rows, total.rows[0])
    if counts.is_weighted:
        yield Figure(_("Weight"), count, counts.weight, total.weight[0])
    yield Figure(_("Share"), percent, table.share, 1)
    if table.events is not None:
        yield Figure(_("Events"), count, table.events, table.events.sum())
    if table.rate is not None:
        yield Figure(
            _("Mean") if target.is_numeric else _("Rate"), rate_writer(target), table.rate, table.total_rate
        )
    if table.lift is not None and not target.is_numeric:
        yield Figure(_("Lift"), partial(fixed, places=2), table.lift, 1)
    if table.woe is not None and table.iv is not None:
        yield Figure(_("WoE"), four_places, table.woe)
        yield Figure(_("IV"), four_places, table.iv, table.total_iv)
    for k in classes:
        yield Figure(target.classes[k], percent, counts.rates(target)[:, k], total.rates(target)[0, k])


def _summary(table: BinTable) -> str:
    figures = {
        _("KS"): table.ks,
        _("Gain"): table.gain,
        _("Gain ratio"): table.gain_ratio,
        _("Variance explained"): table.variance_explained,
    }
    return " · ".join(f"{name} {four_places(value)}" for name, value in figures.items() if value is not None)


def _sketch(table: BinTable) -> dict[str, str]:
    """SVG paths in a box of 120 by 28: rows as bars, the rate as a line."""
    shown = np.flatnonzero(~table.empty)[:_MOST_SKETCHED]
    if not len(shown):
        return {}
    width, rows = 120 / max(len(shown), 6), table.counts.rows[shown]
    heights = (26 * rows / rows.max()).clip(1)
    bars = (f"M{i * width:.1f} 28v-{h:.1f}h{width - 1.5:.1f}V28z" for i, h in enumerate(heights))
    return {"bars": "".join(bars), "line": "".join(_sketched_line(table, shown, width))}


def _sketched_line(table: BinTable, shown: Array, width: float) -> Iterator[str]:
    if table.rate is None:
        return
    rate, joined = table.rate[shown], ordinary_bins(table.binning)[shown]
    for i, top in enumerate(25 - 22 * (rate - rate.min()) / (np.ptp(rate) or 1)):
        point = f"{(i + 0.5) * width - 0.75:.1f} {top:.1f}"
        yield f"L{point}" if i and joined[i] else f"M{point}m-1 0h2"
