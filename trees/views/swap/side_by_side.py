"""A model beside others of its table, and beside the policy in force."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.comparison import wording
from trees.core.comparison.lineup import Line, Lineup, Terms
from trees.core.models.protocol import Model
from trees.forms.swap.side_by_side import TermsForm
from trees.http import Request
from trees.models import Revision
from trees.services.swap.side_by_side import SideBySide, check_count, companions, usual_among
from trees.views import gains
from trees.views.pages import ModelPage

_COLOURS = 6  # in opening.css; any further lines are grey


def show(request: Request, pk: UUID) -> HttpResponse:
    """Each `with` is a model's id, and may end in `:` and a revision. Without any, the latest are shown."""
    page = ModelPage.of(request, pk, Model)
    if page.revision.snapshot is None:
        return page.render("swap/side_by_side.html", "side_by_side")
    offered, form = companions(page.revision), TermsForm(request.GET)
    if "with" in request.GET:
        chosen = [one for one in _asked(request) if one != page.revision]
    else:
        chosen = [model.latest for model in usual_among(offered, page.revision)]
    shown: dict[str, Any] = {
        "form": form,
        "chosen": chosen,
        "offered": [*dict.fromkeys([*(m.latest for m in offered), *chosen])],
    }
    try:
        compared = SideBySide([page.revision, *chosen], (form.is_valid() and form.terms) or Terms.of())
        form.offer([*compared.lineup.measures])
        shown |= _figures(compared)
    except RulewoodError as error:
        shown["problem"] = str(error)
    return page.render("swap/side_by_side.html", "side_by_side", **shown)


def _asked(request: Request) -> list[Revision]:
    named = [one.partition(":") for one in request.GET.getlist("with") if one]
    check_count(len(named))
    found = (access.revision(access.model(request.user, pk), number) for pk, _colon, number in named)
    return [*dict.fromkeys(found)]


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
