"""A cross's grid, laid out as a heat map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from trees.core.data.sample import Counts, Sample, Target
from trees.core.data.table import Array
from trees.core.export.palette import page_colours
from trees.core.models.bins.cross import LISTED_CATEGORIES, Cross
from trees.core.models.bins.grid import grid_of
from trees.core.models.bins.slots import Slots
from trees.templatetags.figures import percent
from trees.views.bins.bin_table import rate_writer

_PALEST, _DARKEST = 4, 60  # per cent of the hue; text stays legible on both
_SIDES = {"top": (-1, 0), "right": (0, 1), "bottom": (1, 0), "left": (0, -1)}


def heat_map(
    cross: Cross, target: Target, training: Sample | None, points: Sequence[int] | None
) -> dict[str, Any] | None:
    """A bin's figures go in its fullest cell. With the training rows, every cell also has its own."""
    if (grid := grid_of(cross)) is None:
        return None
    bins, own = _bins(cross.counts, target, points), training and grid.count(training)
    rates, around = own and _rates(own, target), np.pad(grid.bins, 1, constant_values=-1)
    fullest = np.argsort(-own.rows, kind="stable") if own else np.arange(grid.bins.size)
    labelled = fullest[np.unique(grid.bins.ravel()[fullest], return_index=True)[1]]
    sizes = np.bincount(grid.bins.ravel())

    def cell(i: int, j: int) -> dict[str, Any]:
        place, home = i * grid.across.n_bins + j, grid.bins[i, j]
        edges = (f"edge-{side}" for side, (y, x) in _SIDES.items() if around[i + 1 + y, j + 1 + x] != home)
        figures = {"rows": own.rows[place], "rate": rates[place]} if own and rates else {}
        marks = {"is_labelled": place in labelled, "is_whole": sizes[home] == 1, "edges": " ".join(edges)}
        return {"bin": bins[home], **marks, **figures}

    return {
        "down": grid.down.feature.name,
        "across": grid.across.feature.name,
        "headings": _headings(grid.across),
        "lines": [
            (heading, [cell(i, j) for j in range(grid.across.n_bins)])
            for i, heading in enumerate(_headings(grid.down))
        ],
        "is_mean": target.is_numeric,
        "has_cells": own is not None,
        "ends": _ends(cross.counts, target),
    }


def _headings(side: Slots) -> list[str]:
    return [side.described(i, LISTED_CATEGORIES) for i in range(side.n_bins)]


def _bins(counts: Counts, target: Target, points: Sequence[int] | None) -> list[dict[str, Any]]:
    """Without an event, a bin has the colour of its commonest class."""
    rate, texts = counts.rate(target), _rates(counts, target)
    heat = np.nan_to_num(counts.rates(target).max(axis=1)) if rate is None else _from_0_to_1(rate)
    colours = page_colours(target)
    hues = [colours[k] for k in target.vote(counts.sums)] if rate is None else [""] * len(texts)
    return [
        {
            "number": i + 1,
            "rate": text,
            "rows": int(counts.rows[i]),
            "points": points[i] if points else None,
            "shade": round(_PALEST + (_DARKEST - _PALEST) * heat[i]),
            "hue": hues[i],
        }
        for i, text in enumerate(texts)
    ]


def _from_0_to_1(rates: Array) -> Array:
    low = np.fmin.reduce(rates)
    return np.nan_to_num((rates - low) / (np.fmax.reduce(rates) - low or 1))


def _rates(counts: Counts, target: Target) -> list[str]:
    if (rate := counts.rate(target)) is not None:
        return [*map(rate_writer(target) if target.is_numeric else percent, rate)]
    pairs = zip(target.vote(counts.sums), counts.rates(target), strict=True)
    return [f"{target.classes[k]} {percent(shares[k])}" for k, shares in pairs]


def _ends(counts: Counts, target: Target) -> list[str]:
    """Of the colour scale."""
    if (rate := counts.rate(target)) is None:
        return []
    texts = _rates(counts, target)
    return [texts[np.nan_to_num(sign * rate, nan=np.inf).argmin()] for sign in (1, -1)]
