"""The money of a scorecard's bands and cut-offs. It goes among each sample's figures, as `money`."""

from typing import Any

from trees.core.models.scorecard.model import Scorecard
from trees.services.money import Ledger, padded
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage

Figures = list[list[dict[str, Any]]]  # by sample, and then by band or cut-off


def in_bands(page: ModelPage[Scorecard], edges: list[int], samples: Figures) -> dict[str, Any]:
    if (ledger := Ledger.of_model(page.revision)) is None:
        return {}
    columns = MoneyColumns(ledger)
    for bands, own in zip(samples, padded(ledger.by_points(page.revision), len(samples)), strict=True):
        sums = own.bands(edges) if own else None
        for i, band in enumerate(bands):
            band["money"] = columns.at(sums, i)
    return {"money": columns}


def at_cut_offs(page: ModelPage[Scorecard], samples: Figures, *, wide: bool = False) -> dict[str, Any]:
    if not samples or (ledger := Ledger.of_model(page.revision)) is None:
        return {}
    columns, edges = MoneyColumns(ledger, decided=True, wide=wide), [one["cut_off"] for one in samples[0]]
    sums = padded(ledger.by_points(page.revision), len(samples))
    found = [own.cut_offs(edges, ledger.extremes) if own else [None] * len(edges) for own in sums]
    for cut_offs, effects in zip(samples, found, strict=True):
        for cut_off, figures in zip(cut_offs, effects, strict=True):
            cut_off["money"] = columns.cells(figures)
    return {"cut_money": columns}
