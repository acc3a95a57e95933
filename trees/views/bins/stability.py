"""Whether a column's bins hold on other rows, and from month to month."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from trees import access, storage
from trees.core import binning as core
from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles, select
from trees.core.data.sample import Sample
from trees.core.data.table import Column, Kind
from trees.core.derive import with_derived
from trees.core.export.palette import class_colour
from trees.core.models.bins.slots import shown_labels
from trees.core.scoring import check_columns
from trees.models import Dataset
from trees.services.bins.bin_edits import BinEditor
from trees.views.bins import bin_table
from trees.views.bins.column import bench_of

_MOST_NEW = 12  # categories that are named
_MOST_LINES = 12  # bins that are followed by month; the largest


def stability(request: HttpRequest, pk: UUID) -> HttpResponse:
    page, bench = bench_of(request, pk)
    tables = access.datasets(page.model.team).exclude(current=None)
    other = access.dataset(request.user, request.GET["table"]) if request.GET.get("table") else None
    context = {"bench": bench, "tables": tables, "other": other}
    try:
        context["shift"] = _shift(bench, other)
    except RulewoodError as error:
        context["problem"] = str(error)
    if bench.has_rows:
        context |= _months(bench, request.GET.get("dates", ""))
    return render(request, "bins/stability.html", context)


def _shift(bench: BinEditor, other: Dataset | None) -> dict[str, Any]:
    """The training rows' shares beside those of another table, or by default of the validation rows."""
    if other and other.current:
        title, table = other.name, with_derived(storage.table_of(other.current), [bench.feature])
        check_columns([bench.feature], table)
    elif bench.has_rows and (validation := bench.source.parts().validation):
        title, table = _("Validation"), validation.table
    else:
        return {}
    found, base = core.stability(bench.binning, table), bench.binning.counts.rows
    figures = base / max(1, base.sum()), found.rows / table.n_rows, found.rows, found.parts
    new = [*found.new_categories.items()]
    return {
        "title": title,
        "rows": [row for row in zip(shown_labels(bench.binning), *figures, strict=True) if row[1] or row[2]],
        "total": table.n_rows,
        "psi": found.psi,
        "new": new[:_MOST_NEW],
        "more_new": len(new[_MOST_NEW:]),
    }


def _months(bench: BinEditor, asked: str) -> dict[str, Any]:
    """Over all the rows of the binning's own table."""
    table = storage.table_of(bench.source.snapshot)
    names = [c.name for c in table if c.kind is Kind.DATE and c.name != bench.feature.name]
    if not names:
        return {}
    chosen = next(name for name in (asked, bench.source.roles.split_by, *names) if name in names)
    found = core.by_month(bench.binning, *_dated(bench, chosen))
    return {"dates": names, "chosen": chosen, "undated": found.undated, **_by_month(bench, found)}


def _by_month(bench: BinEditor, found: core.Months) -> dict[str, Any]:
    """Each bin's rate, or without an event its share of the month's rows."""
    target, rows = bench.bins.target, found.rows.sum(axis=0)
    shown = sorted(i for i in (-rows).argsort(kind="stable")[:_MOST_LINES].tolist() if rows[i])
    values = found.rows / found.rows.sum(axis=1, keepdims=True) if found.rate is None else found.rate
    labels = shown_labels(bench.binning)
    bins = [
        {
            "label": labels[i],
            "colour": class_colour(place),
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


def _dated(bench: BinEditor, dates: str) -> tuple[Sample, Column]:
    """Every row that has an answer, with its date."""
    table, roles = storage.table_of(bench.source.snapshot), bench.source.roles
    needed = table.select({bench.feature.name, roles.target, roles.weight or roles.target})
    own = Roles(target=roles.target, weight=roles.weight, include=(bench.feature.name,))
    chosen = select(needed, own, like=bench.bins.target)
    return chosen.sample, table[dates].take(chosen.rows)


urlpatterns = [path("models/<uuid:pk>/bins/column/stability/", stability, name="bin_stability")]
