"""A model beside others of its table, and beside the policy in force."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.comparison import wording
from trees.core.comparison.lineup import Line, Lineup, Terms
from trees.core.models.protocol import Model
from trees.forms.swap.side_by_side import TermsForm
from trees.http import Request
from trees.models import Revision, SavedModel
from trees.services.swap.side_by_side import SideBySide, companions, usual_among
from trees.views import gains
from trees.views.pages import ModelPage

_COLOURS = 6  # in opening.css; any further lines are grey


def show(request: Request, pk: UUID) -> HttpResponse:
    """Each `with` is another model's id. Without any, the table's latest models are shown."""
    page = ModelPage.of(request, pk, Model)
    if page.revision.snapshot is None:
        return page.render("swap/side_by_side.html", "side_by_side")
    offered, form = companions(page.revision), TermsForm(request.GET)
    chosen = _asked(request, page.model) if "with" in request.GET else usual_among(offered, page.revision)
    shown: dict[str, Any] = {"form": form, "chosen": chosen, "offered": [*dict.fromkeys([*offered, *chosen])]}
    terms = form.terms if form.is_valid() and form.terms else Terms.of()
    try:
        compared = SideBySide([page.revision, *(one.latest for one in chosen)], terms)
        form.offer([*compared.lineup.measures])
        shown |= _figures(compared)
    except RulewoodError as error:
        shown["problem"] = str(error)
    return page.render("swap/side_by_side.html", "side_by_side", **shown)


def _asked(request: Request, own: SavedModel) -> list[SavedModel]:
    named = (access.model(request.user, pk) for pk in dict.fromkeys(request.GET.getlist("with")) if pk)
    return [model for model in named if model != own]


def _figures(compared: SideBySide) -> dict[str, Any]:
    lineup = compared.lineup
    colours = iter(f"series-{number}" for number in range(1, _COLOURS + 1))
    lines = [
        _line(lineup, line, compared.entrants[line.entrant])
        | {"colour": "text" if line.entrant.in_force else next(colours, "line-strong")}
        for line in lineup.lines
    ]
    return {
        "compared": compared,
        "lineup": lineup,
        "headline": wording.headline(lineup),
        "cautions": wording.cautions(lineup),
        "titles": wording.titles(lineup),
        "measure": _(Terms.choice_titles[lineup.by]),
        "lines": lines,
        "gains": lineup.events and _gains(lineup, lines),
    }


def _line(lineup: Lineup, line: Line, revision: Revision | None) -> dict[str, Any]:
    return {
        "entrant": line.entrant,
        "revision": revision,
        "is_best": line is lineup.best and not line.entrant.caution,
        "cells": wording.cells(lineup, line),
        "gap": line.behind and wording.gap_texts(lineup.by, line.behind),
        "is_clear": line.behind and line.behind.is_clear,
        "cut_off": line.figures.get("cut_off"),
    }


def _gains(lineup: Lineup, shown: list[dict[str, Any]]) -> dict[str, Any]:
    series = [
        _series(line, own["colour"], own["is_best"]) for line, own in zip(lineup.lines, shown, strict=True)
    ]
    furthest = max(line.figures["flagged"] for line in lineup.lines)
    reach = 1 if lineup.by == "auc" else max(3 * lineup.share, 1.2 * furthest)
    return gains.chart(series, lineup.sample.target, reach)


def _series(line: Line, colour: str, is_best: bool) -> gains.Series:
    """A policy's curve ends with the last row that it flags."""
    point, curve = [line.figures["flagged"], line.figures["caught"]], line.curve
    if line.entrant.in_force:
        return gains.in_force_at(point)
    if line.entrant.verdicts:
        curve = [*(earlier for earlier in curve if earlier[0] < point[0] - 1e-9), point]
    return gains.marked(line.entrant.name, point, colour, "circle") | {"curve": curve, "strong": is_best}


urlpatterns = [path("models/<uuid:pk>/side-by-side/", show, name="side_by_side")]
