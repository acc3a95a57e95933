"""A model against a champion, and the rows behind each cell."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from trees.core.base.errors import RulewoodError
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.swap import wording
from trees.core.swap.deciders import Unclear, Verdicts
from trees.core.swap.sets import Swap
from trees.core.swap.words import Purpose
from trees.forms.checked import checked
from trees.forms.swap.champions import ChampionForm, SwapForm, fields_of
from trees.http import Request, download, job_download
from trees.models import Job
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.scorecard.cut_offs import usual_cut_off
from trees.services.swap.comparing import DECIDING_KINDS, RULE, Comparison, usual_champion
from trees.views.pages import ModelPage, page_of


def compare(request: Request, pk: UUID) -> HttpResponse:
    page = _page(request, pk)
    if page.revision.snapshot is None:
        return page.render("swap/compare.html", "swap")
    return page.render("swap/compare.html", "swap", **figures(page, request.GET))


def figures(page: ModelPage[Model], query: QueryDict) -> dict[str, Any]:
    """What the templates show of the comparison that a query asks for."""
    form, comparison = _asked(page, query)
    shown: dict[str, Any] = {"form": form, "comparison": comparison, "query": form.query}
    try:
        if page.model.kind == "rules":
            shown["retired"] = [
                *zip(comparison.retiring.lines, page.content.decisions()[0].wordings(), strict=False)
            ]
        shown["has"] = _figures_of(comparison)
        shown["warnings"] = comparison.warnings
        if comparison.champion:
            shown |= _compared(comparison, form)
    except RulewoodError as error:
        shown["problem"] = str(error)
        if isinstance(error, Unclear):  # rules on top cannot be added to their base until it is answered
            form.offer("own_declines", error.words, _question(error.purpose, _("Challenger")))
    return shown


def rows(request: Request, pk: UUID) -> HttpResponse:
    page, cell = _page(request, pk), request.GET.get("cell", "")
    form, comparison = _asked(page, request.GET)
    checked(form)
    listing = page_of(*comparison.rows_in(cell), request.GET.get("page"))
    shown = {"listing": listing, "cell": cell, "query": form.query, "comparison": comparison}
    return page.render("swap/rows.html", "swap", title=_title_of(comparison, cell), **shown)


def rows_file(request: Request, pk: UUID) -> HttpResponseBase:
    form, comparison = _asked(_page(request, pk), request.GET)
    checked(form)
    made = comparison.file_of(cell := request.GET.get("cell", ""), user=request.user)
    if isinstance(made, Job):
        return job_download(made) if made.has_download else redirect(made)
    return download(made, comparison.filename(cell), "text/csv")


def ask_about(form: ChampionForm, name: str, side: Verdicts, purpose: Purpose, title: str) -> None:
    """Offer its words to tick, unless they speak for themselves."""
    if side.unclear(purpose) or side.by_event_of or form[name].value():
        form.offer(name, [*side.words], _question(purpose, title))


def _question(purpose: Purpose, side: str) -> str:
    declining = _("{side}: which outcomes mean decline?")
    label = declining if purpose is Purpose.DECLINING else _("{side}: which outcomes mean contact?")
    return label.format(side=side)


def _page(request: Request, pk: UUID) -> ModelPage[Model]:
    page = ModelPage.of(request, pk, Model)
    if page.model.kind not in DECIDING_KINDS:
        raise Http404
    return page


def _asked(page: ModelPage[Model], query: QueryDict) -> tuple[SwapForm, Comparison]:
    """What the address asks for, and the usual for what it leaves out."""
    snapshot, data = Source.of(page.revision).snapshot, query.copy()
    for name in ("cell", "page"):
        data.pop(name, None)
    if "against" not in data and (usual := usual_champion(page.revision)) and usual.exists(snapshot.dataset):
        for name, values in fields_of(usual, snapshot.dataset).lists():
            data.setlist(name, values)
    if isinstance(page.content, Scorecard) and not data.get("own_cut_off"):
        data["own_cut_off"] = str(usual_cut_off(page.revision))
    form = SwapForm(data, snapshot, page.revision)
    champion = getattr(form, "champion", None) if form.is_valid() else None
    return form, Comparison(page.revision, champion, **form.reading)


def _figures_of(comparison: Comparison) -> dict[str, bool]:
    cohort = comparison.trial.cohort
    return {
        "events": cohort.event is not None,
        "amount": cohort.amount is not None,
        "profit": bool(cohort.profits),
        "unknown": not cohort.known.all(),
    }


def _compared(comparison: Comparison, form: SwapForm) -> dict[str, Any]:
    swap, dataset, champion = comparison.swap, form.dataset, comparison.champion
    assert champion
    if not champion.formula and champion.cut_off is None:
        ask_about(form, "declines", swap.a, swap.purpose, _("Champion"))
    ask_about(form, "own_declines", swap.b, swap.purpose, _("Challenger"))
    labels = wording.labels(swap.purpose)
    sides = (_("Champion"), champion), (_("Challenger"), comparison.challenger)
    return {
        "swap": swap,
        "labels": labels,
        "headline": wording.headline(swap),
        "sets": [(name, labels[name], cell) for name, cell in swap.sets.items()],
        "differences": [wording.difference_line(swap, name) for name in swap.differences],
        "more_rows": swap.sets and wording.change_text("rows", swap.taken[1].rows - swap.taken[0].rows),
        "matrix": _matrix(swap),
        "sides": [
            {
                "role": role,
                "title": side.title(dataset),
                "reading": wording.reading(verdicts, swap.purpose),
                "in_force": side == Champion.in_force(dataset),
                "fields": fields_of(side, dataset).lists(),
            }
            for (role, side), verdicts in zip(sides, (swap.a, swap.b), strict=True)
        ],
        "base": (base := Champion.under(comparison.revision.model)) and base.title(dataset),
    }


def _matrix(swap: Swap) -> list[tuple[str, list[tuple[int, Any]]]]:
    """Empty where the four sets say it all."""
    if swap.sets and len(swap.cells) <= len(swap.sets):
        return []
    cells, width = [*enumerate(swap.cells.values())], len(swap.b.words)
    return [(word, cells[i * width : (i + 1) * width]) for i, word in enumerate(swap.a.words)]


def _title_of(comparison: Comparison, cell: str) -> str:
    if cell.startswith(RULE):
        return _("Changed by retiring rule {number}").format(number=cell.removeprefix(RULE))
    swap = comparison.swap
    if cell in swap.sets:
        return wording.labels(swap.purpose)[cell]
    a, b = [*swap.cells][int(cell)]
    return _("From “{a}” to “{b}”").format(a=a, b=b)


urlpatterns = [
    path("models/<uuid:pk>/swap/", compare, name="swap"),
    path("models/<uuid:pk>/swap/rows/", rows, name="swap_rows"),
    path("models/<uuid:pk>/swap/rows.csv", rows_file, name="swap_rows_file"),
]
