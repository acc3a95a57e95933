"""Whether a column's bins hold on the validation rows, and from month to month."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from trees import storage
from trees.core.data.features import Kind
from trees.core.evaluation import drift
from trees.core.evaluation.drift import Months
from trees.core.export.palette import series_colour
from trees.core.models.bins.model import shown_labels
from trees.http import Request
from trees.services.bins.bin_edits import TermEditor
from trees.services.bins.crosses import CrossEditor
from trees.views.bins import bin_table
from trees.views.bins.column import bench_page, editor_of

_MOST_NEW = 12  # categories that are named
_MOST_LINES = 12  # bins that are followed by month; the largest


def stability(request: Request, pk: UUID) -> HttpResponse:
    page = bench_page(request, pk)
    editor: TermEditor[Any] = (
        CrossEditor.of(page.revision, request.GET.get("column", "")) or editor_of(request, pk)[1]
    )
    context: dict[str, Any] = {"editor": editor, "page": page, "shift": _shift(editor)}
    if editor.has_rows:
        context |= _months(editor, request.GET.get("dates", ""))
    return render(request, "bins/stability.html", context)


def _shift(editor: TermEditor[Any]) -> dict[str, Any]:
    """From the training rows to the validation rows. Each bin's part is in the bin table."""
    if not editor.has_rows or (validation := editor.source.parts().validation) is None:
        return {}
    found = drift.stability(editor.binning, validation.table)
    new = [*found.new_categories.items()]
    return {
        "total": validation.table.n_rows,
        "psi": found.psi,
        "new": new[:_MOST_NEW],
        "more_new": len(new[_MOST_NEW:]),
    }


def _months(editor: TermEditor[Any], asked: str) -> dict[str, Any]:
    """Over all the rows of the binning's own table."""
    table = storage.table_of(editor.source.snapshot)
    names = [c.name for c in table if c.kind is Kind.DATE and c.name not in editor.binning.by_name]
    if not names:
        return {}
    chosen = next(name for name in (asked, editor.source.roles.split_by, *names) if name in names)
    found = editor.months(chosen)
    return {"dates": names, "chosen": chosen, "undated": found.undated, **_by_month(editor, found)}


def _by_month(editor: TermEditor[Any], found: Months) -> dict[str, Any]:
    """Each bin's rate, or without an event its share of the month's rows."""
    target, rows = editor.bins.target, found.rows.sum(axis=0)
    shown = sorted(i for i in (-rows).argsort(kind="stable")[:_MOST_LINES].tolist() if rows[i])
    values = found.share if found.rate is None else found.rate
    labels = shown_labels(editor.binning)
    bins = [
        {
            "label": labels[i],
            "colour": series_colour(place),
            "rows": found.rows[:, i].tolist(),
            "values": bin_table.plain(values[:, i]),
        }
        for place, i in enumerate(shown)
    ]
    title = _("Share of the rows") if found.rate is None else bin_table.rate_title(target)
    chart = {"months": found.months, "psi": found.psi.tolist(), "numeric": target.is_numeric, "title": title}
    cells = ([*map(bin_table.rate_writer(target), month)] for month in values[:, shown])
    return {
        "chart": json.dumps(chart | {"bins": bins}),
        "bins": bins,
        "has_rate": found.rate is not None,
        "months": [*zip(found.months, found.rows.sum(axis=1), cells, found.psi, strict=True)],
    }


urlpatterns = [path("models/<uuid:pk>/bins/column/stability/", stability, name="bin_stability")]
