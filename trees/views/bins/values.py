"""The list of what can be moved between bins: categories, special codes, blanks and new categories."""

from typing import Any

from django.core.paginator import Paginator
from django.utils.translation import gettext as _

from trees.core.binning.values import Unlisted, values_of
from trees.core.data.table import Array
from trees.core.models.bins.figures import ordinary_bins
from trees.core.models.bins.model import shown_labels
from trees.services.bins.bin_edits import BinEditor
from trees.views.bins import bin_table

_VALUES_A_PAGE = 50


def listing(editor: BinEditor, sought: str, page: str | None) -> dict[str, Any]:
    target, found = editor.bins.target, values_of(editor.binning, editor.tally)
    words = {Unlisted.BLANKS: _("Blanks"), Unlisted.NEW_CATEGORIES: _("New categories")}
    texts = [words[v] if isinstance(v, Unlisted) else editor.feature.show(v) for v in found.values]
    sought = sought.strip().casefold()
    matching = [i for i in found.order.tolist() if sought in texts[i].casefold()]
    pages, rate = Paginator(matching, _VALUES_A_PAGE).get_page(page), found.rate
    write, labels = bin_table.rate_writer(target), shown_labels(editor.binning)
    rows = [
        {
            "position": i,
            "text": texts[i],
            "unlisted": isinstance(found.values[i], Unlisted),
            "rows": found.rows[i],
            "rate": None if rate is None else write(rate[i]),
            "bin": labels[found.homes[i]],
        }
        for i in pages
    ]
    return {
        "rows": rows,
        "pages": pages,
        "merged": len({*found.homes}) < len(texts) or ordinary_bins(editor.binning)[found.homes].any(),
        "pooled_below": _pooled_below(editor, found.rows),
        "many": len(texts) > _VALUES_A_PAGE,
        "rate_title": rate is not None and bin_table.rate_title(target),
    }


def _pooled_below(editor: BinEditor, rows: Array) -> int | None:
    """The limit for rare categories, if it applied to any."""
    if editor.limits is None or editor.limits.is_baseline or editor.feature.order:
        return None
    limit = editor.limits.rare_below(editor.tally.n_rows)
    return limit if (rows[: len(editor.feature.categories)] < limit).sum() > 1 else None
