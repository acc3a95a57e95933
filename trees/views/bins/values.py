"""The list of what can be moved between bins: categories, special codes, blanks and new categories."""

from typing import Any

from django.core.paginator import Paginator
from django.utils.translation import gettext as _

from trees.core import binning as core
from trees.core.data.table import Array
from trees.core.models.bins.slots import shown_labels
from trees.services.bins.bin_edits import BinEditor
from trees.views.bins import bin_table

_VALUES_A_PAGE = 50


def listing(bench: BinEditor, sought: str, page: str | None) -> dict[str, Any]:
    target, found = bench.bins.target, core.values_of(bench.binning, bench.tally)
    words = {core.Unlisted.BLANKS: _("Blanks"), core.Unlisted.NEW_CATEGORIES: _("New categories")}
    texts = [words[v] if isinstance(v, core.Unlisted) else bench.feature.show(v) for v in found.values]
    sought = sought.strip().casefold()
    matching = [i for i in found.order.tolist() if sought in texts[i].casefold()]
    pages, rate = Paginator(matching, _VALUES_A_PAGE).get_page(page), found.rate
    write, labels = bin_table.rate_writer(target), shown_labels(bench.binning)
    rows = [
        {
            "position": i,
            "text": texts[i],
            "unlisted": isinstance(found.values[i], core.Unlisted),
            "rows": found.rows[i],
            "rate": None if rate is None else write(rate[i]),
            "bin": labels[found.homes[i]],
        }
        for i in pages
    ]
    return {
        "rows": rows,
        "pages": pages,
        "merged": len({*found.homes}) < len(texts) or core.ordinary_bins(bench.binning)[found.homes].any(),
        "pooled_below": _pooled_below(bench, found.rows),
        "many": len(texts) > _VALUES_A_PAGE,
        "rate_title": rate is not None and bin_table.rate_title(target),
    }


def _pooled_below(bench: BinEditor, rows: Array) -> int | None:
    """The limit for rare categories, if it applied to any."""
    if bench.limits is None or bench.limits.method in ("quantile", "width"):
        return None
    limit = bench.limits.rare_below(bench.tally.n_rows)
    return limit if (rows[: len(bench.feature.categories)] < limit).sum() > 1 else None
