"""One column's bins: its page, and the edits made there."""

import json
from math import inf
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.binning.edit import cuts_of, snap_cuts
from trees.core.binning.judged import Judged
from trees.core.binning.limits import Breach
from trees.core.models.bins.figures import woe_formula
from trees.core.models.bins.model import Binning, BinSet, shown_labels
from trees.core.models.protocol import Model
from trees.forms.bins.edits import EDITS, BinAgainForm, CutsForm
from trees.forms.checked import checked
from trees.http import Request
from trees.models import Role
from trees.services.bins import bin_edits
from trees.services.bins.bin_edits import BinEditor, TermEditor
from trees.services.money import Ledger, padded
from trees.views.bins import bin_table, headlines, values
from trees.views.money.columns import MoneyColumns
from trees.views.pages import ModelPage
from trees.views.scorecard.figures import on_the_bench


def column_url(page: ModelPage[Any], name: str, view: str = "bin_column") -> str:
    revision = {} if page.is_latest else {"rev": str(page.revision.number)}
    return f"{reverse(view, args=[page.model.pk])}?{urlencode({'column': name, **revision})}"


def bench_page(request: Request, pk: UUID, need: Role = Role.VIEWER) -> ModelPage[Any]:
    """The workbench serves binnings and scorecards, under the tab that is named like the kind."""
    page = ModelPage.of(request, pk, Model, need)
    if page.model.kind not in bin_edits.KINDS_WITH_BINS:
        raise Http404
    return page


def editor_of(request: Request, pk: UUID, need: Role = Role.VIEWER) -> tuple[ModelPage[Any], BinEditor]:
    page = bench_page(request, pk, need)
    if (editor := BinEditor.of(page.revision, request.GET.get("column", ""))) is None:
        raise Http404
    return page, editor


@never_cache
def column(request: Request, pk: UUID) -> HttpResponse:
    page = bench_page(request, pk)
    if (editor := BinEditor.of(page.revision, name := request.GET.get("column", ""))) is None:
        if any(cross.title == name for cross in bin_edits.bins_of(page.revision).crosses):
            return redirect(column_url(page, name, "bin_cross"))
        return redirect(page.model.get_absolute_url() + page.query)  # an undo may have taken the column away
    context = _figures(page, editor, editor.binning)
    if editor.has_rows:
        context |= {
            "values": values.listing(editor, request.GET.get("find", ""), request.GET.get("page")),
            "again": BinAgainForm(None, editor),
        }
    if editor.has_rows and editor.feature.kind.ordered:
        context["rounded"] = _rounded(editor, context["judged"])
    return page.render(
        "bins/column.html",
        page.model.kind,
        **context,
        **neighbours(page, editor),
        sums=money_of(page, context["judged"]),
        urls={view: column_url(page, name, f"bin_{view}") for view in ("curve", "preview", "stability")},
        next=request.get_full_path(),
    )


def preview(request: Request, pk: UUID) -> HttpResponse:
    """The figures that other cuts would give, for a cut that is being dragged."""
    page, editor = editor_of(request, pk)
    binning = CutsForm(request.GET, editor).result()
    return page.render("bins/preview.html", page.model.kind, **_figures(page, editor, binning))


def curve(request: Request, pk: UUID) -> HttpResponse:
    """Every candidate cut: of all the rows, or of those between the neighbours of cut number `around`."""
    editor = editor_of(request, pk)[1]
    edges = [-inf, *cuts_of(editor.binning), inf]
    spans = {str(i): span for i, span in enumerate(zip(edges, edges[2:], strict=False))}
    found = editor.curve(*spans.get(request.GET.get("around", ""), (-inf, inf)))
    lists = {name: getattr(found, name).tolist() for name in ("cuts", "gain", "gain_ratio", "rows_below")}
    texts = [*map(editor.feature.show_cut, lists["cuts"])]
    return JsonResponse(lists | {"texts": texts, "candidates": found.n_candidates, "peak": found.peak})


@require_POST
def edit(request: Request, pk: UUID, action: str) -> HttpResponse:
    editor = editor_of(request, pk, Role.EDITOR)[1]
    if action == "again":
        form = BinAgainForm(request.POST, editor)
        special = checked(form).get("special", ())
        bin_edits.bin_again(editor, form.params, special, user=request.user)
    elif action in EDITS:
        bin_edits.change(editor, action, EDITS[action](request.POST, editor).result(), user=request.user)
    else:
        raise Http404
    kept = {name: request.GET[name] for name in ("column", "find", "page") if name in request.GET}
    return redirect(f"{reverse('bin_column', args=[pk])}?{urlencode(kept)}")


def neighbours(page: ModelPage[Any], editor: TermEditor[Any]) -> dict[str, Any]:
    """In the order of the model's own page."""
    names = [one.title for one in editor.bins.decisions()]
    if page.model.kind == BinSet.kind:
        names = [one.name for one in editor.report.ranked(editor.bins)]
    place = names.index(editor.binning.title)
    return {
        "place": place + 1,
        "n_columns": len(names),
        "previous": place and column_url(page, names[place - 1]),
        "following": place + 1 < len(names) and column_url(page, names[place + 1]),
    }


def term_figures(
    page: ModelPage[Any], editor: TermEditor[Any], judged: Judged, breaches: list[Breach]
) -> dict[str, Any]:
    """What the pages of a column and of a cross both show."""
    term, target = judged.binning, editor.bins.target
    scored = on_the_bench(page.revision, None if term is editor.binning else editor.bins.with_term(term))
    points = scored["card"].points[term.title] if scored else None
    return scored | {
        "editor": editor,
        "judged": judged,
        "column": bin_table.overview(judged),
        "headline": headlines.of_column(judged),
        "table": bin_table.table_of(judged, breaches, points),
        "breaches": breaches,
        "target": target,
        "event": target.followed_class,
        "formula": term.woe is not None and woe_formula(term),
    }


def money_of(page: ModelPage[Any], judged: Judged) -> dict[str, Any] | None:
    if (ledger := Ledger.of_model(page.revision)) is None:
        return None
    titles, rows = zip(*((title, table.counts.rows) for title, table in judged.samples), strict=True)
    sums = padded(ledger.in_groups(judged.binning), len(titles))
    return MoneyColumns(ledger, wide=True).table(sums, titles, shown_labels(judged.binning), rows)


def _figures(page: ModelPage[Any], editor: BinEditor, binning: Binning) -> dict[str, Any]:
    judged, cuts, may_change = editor.judge(binning), cuts_of(binning), page.may_edit and page.is_latest
    return term_figures(page, editor, judged, editor.breaches(judged)) | {
        "chart": json.dumps(bin_table.chart_of(judged)),
        "cuts": _written(binning),
        "handles": json.dumps([{"value": cut, "text": binning.feature.show_cut(cut)} for cut in cuts]),
        "may_rename": may_change,
        "may_cut": may_change and editor.has_rows,
    }


def _written(binning: Binning) -> str:
    return ", ".join(map(binning.feature.show_cut, cuts_of(binning)))


def _rounded(editor: BinEditor, now: Judged) -> dict[str, Any]:
    """What rounding the cuts would do, if anything."""
    rounded = snap_cuts(editor.binning, editor.tally)
    then = editor.judge(rounded)
    pairs = zip(now.samples, then.samples, strict=False)  # the validation rows may be gone
    costs = [(title, old.strength[1], new.strength[1]) for (title, old), (same, new) in pairs]
    return (
        {} if _written(rounded) == _written(editor.binning) else {"cuts": _written(rounded), "costs": costs}
    )


urlpatterns = [
    path("models/<uuid:pk>/bins/column/", column, name="bin_column"),
    path("models/<uuid:pk>/bins/column/preview/", preview, name="bin_preview"),
    path("models/<uuid:pk>/bins/column/curve/", curve, name="bin_curve"),
    path("models/<uuid:pk>/bins/column/edit/<slug:action>/", edit, name="bin_edit"),
]
