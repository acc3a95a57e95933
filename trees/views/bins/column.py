"""One column's bins: its page, and the edits made there."""

import json
from math import inf
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from trees.core import binning as core
from trees.core.models.bins.model import Binning
from trees.forms.bins.edits import EDITS, BinAgainForm, CutsForm
from trees.forms.checked import checked
from trees.models import Role
from trees.services.bins import bin_edits
from trees.services.bins.bin_edits import BinEditor
from trees.services.bins.bin_reports import Judged
from trees.views.bins import bin_table, values
from trees.views.pages import ModelPage


def column_url(page: ModelPage, name: str, view: str = "bin_column") -> str:
    revision = {} if page.is_latest else {"rev": str(page.revision.number)}
    return f"{reverse(view, args=[page.model.pk])}?{urlencode({'column': name, **revision})}"


def bench_of(request: HttpRequest, pk: UUID, need: Role = Role.VIEWER) -> tuple[ModelPage, BinEditor]:
    page = ModelPage.of(request, pk, "bins", need)
    if (bench := BinEditor.of(page.revision, request.GET.get("column", ""))) is None:
        raise Http404
    return page, bench


def column(request: HttpRequest, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, "bins")
    if (bench := BinEditor.of(page.revision, request.GET.get("column", ""))) is None:
        return redirect(page.model.get_absolute_url() + page.query)  # an undo may have taken the column away
    context, name = _figures(page, bench, bench.binning), bench.feature.name
    names = [one.name for one in bench.report.ranked(bench.bins)]
    place = names.index(name)
    if bench.has_rows:
        context |= {
            "values": values.listing(bench, request.GET.get("find", ""), request.GET.get("page")),
            "again": BinAgainForm(None, bench),
        }
    if bench.has_rows and bench.feature.kind.ordered:
        context["rounded"] = _rounded(bench, context["judged"])
    return page.render(
        "bins/column.html",
        "bins",
        **context,
        place=place + 1,
        n_columns=len(names),
        previous=place and column_url(page, names[place - 1]),
        following=place + 1 < len(names) and column_url(page, names[place + 1]),
        urls={view: column_url(page, name, f"bin_{view}") for view in ("curve", "preview", "stability")},
        next=request.get_full_path(),
    )


def preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The figures that other cuts would give, for a cut that is being dragged."""
    page, bench = bench_of(request, pk)
    binning = CutsForm(request.GET, bench).result()[0]
    return page.render("bins/preview.html", "bins", **_figures(page, bench, binning))


def curve(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Every candidate cut: of all the rows, or of those between the neighbours of cut number `around`."""
    bench = bench_of(request, pk)[1]
    edges = [-inf, *core.cuts_of(bench.binning), inf]
    spans = {str(i): span for i, span in enumerate(zip(edges, edges[2:], strict=False))}
    found = bench.curve(*spans.get(request.GET.get("around", ""), (-inf, inf)))
    lists = {name: getattr(found, name).tolist() for name in ("cuts", "gain", "gain_ratio", "rows_below")}
    texts = [*map(bench.feature.show, lists["cuts"])]
    return JsonResponse(lists | {"texts": texts, "candidates": found.n_candidates, "peak": found.peak})


@require_POST
def edit(request: HttpRequest, pk: UUID, action: str) -> HttpResponse:
    bench = bench_of(request, pk, Role.EDITOR)[1]
    if action == "again":
        form = BinAgainForm(request.POST, bench)
        special = checked(form).get("special", ())
        bin_edits.bin_again(bench, form.params, special, user=request.user)
    elif action in EDITS:
        binning, summary = EDITS[action](request.POST, bench).result()
        if (binning.conditions, binning.labels) != (bench.binning.conditions, bench.binning.labels):
            bin_edits.save(bench, binning, user=request.user, summary=summary)
    else:
        raise Http404
    kept = {name: request.GET[name] for name in ("column", "find", "page") if name in request.GET}
    return redirect(f"{reverse('bin_column', args=[pk])}?{urlencode(kept)}")


def _figures(page: ModelPage, bench: BinEditor, binning: Binning) -> dict[str, Any]:
    judged, target = bench.judge(binning), bench.bins.target
    breaches, cuts = bench.breaches(judged), core.cuts_of(binning)
    may_change = page.may_edit and page.is_latest
    return {
        "bench": bench,
        "judged": judged,
        "column": bin_table.overview(judged),
        "table": bin_table.table_of(judged, breaches),
        "chart": json.dumps(bin_table.chart_of(judged)),
        "breaches": breaches,
        "cuts": _written(binning),
        "handles": json.dumps([{"value": cut, "text": binning.feature.show(cut)} for cut in cuts]),
        "target": target,
        "event": bin_table.event_name(target),
        "formula": binning.woe is not None and core.woe_formula(binning),
        "may_rename": may_change,
        "may_cut": may_change and bench.has_rows,
    }


def _written(binning: Binning) -> str:
    return ", ".join(map(binning.feature.show, core.cuts_of(binning)))


def _rounded(bench: BinEditor, now: Judged) -> dict[str, Any]:
    """What rounding the cuts would do, if anything."""
    then = bench.judge(core.snap_cuts(bench.binning, bench.tally))
    pairs = zip(now.samples, then.samples, strict=False)  # the validation rows may be gone
    costs = [(title, old.strength[1], new.strength[1]) for (title, old), (same, new) in pairs]
    return (
        {}
        if _written(then.binning) == _written(now.binning)
        else {"cuts": _written(then.binning), "costs": costs}
    )


urlpatterns = [
    path("models/<uuid:pk>/bins/column/", column, name="bin_column"),
    path("models/<uuid:pk>/bins/column/preview/", preview, name="bin_preview"),
    path("models/<uuid:pk>/bins/column/curve/", curve, name="bin_curve"),
    path("models/<uuid:pk>/bins/column/edit/<slug:action>/", edit, name="bin_edit"),
]
