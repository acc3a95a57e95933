"""The panels that examine a node. Each is a piece of HTML that the explorer puts beside the canvas."""

import json
from itertools import islice
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from trees.core.data.conditions import Value
from trees.core.tree.hand_splits import path_of
from trees.forms.case import CaseForm
from trees.http import Request, download, job_download
from trees.models import Job
from trees.services.library.source import Source
from trees.services.tree import editing, row_files, soft
from trees.services.tree.fitting import answers_by_guide, validation_counts
from trees.views.pages import page_of
from trees.views.tree.explain_split import gain_curve, split_details
from trees.views.tree.node import figures
from trees.views.tree.node_page import NodePage

_MOST_LEAVES = 8  # that a case is shown to divide among


def node_rows(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node)
    table, positions, own = editing.rows_at(at.page.revision, at.node, validation=_on_validation(at))
    listing = page_of(table, positions, request.GET.get("page"), 25)
    return at.render(
        "rows", listing=listing, row_link=own and "?panel=case&row=", validation=_on_validation(at)
    )


def node_rows_file(request: Request, pk: UUID, node: int) -> HttpResponseBase:
    at = NodePage.of(request, pk, node)
    made = row_files.asked(at.page.revision, node, validation=_on_validation(at), user=request.user)
    if isinstance(made, Job):
        return job_download(made) if made.has_download else redirect(made)
    return download(made, row_files.filename(at.page.revision, node), "text/csv")


def _on_validation(at: NodePage) -> bool:
    asked = at.page.request.GET.get("sample") == "validation"
    return (
        asked
        and bool(validation_counts(at.page.revision.report))
        and not Source.of(at.page.revision).second_lost
    )


def case(request: Request, pk: UUID) -> HttpResponse:
    at = NodePage.of(request, pk, 0)
    tree, form = at.tree, CaseForm(request.GET.dict(), at.tree.used_features, at.page.revision)
    if form.values is None:
        return at.render("case", case=form)
    way = path_of(tree, form.values)
    # With a rare event every case gets the same class, so its probability leads.
    by_chance = tree.has_one_answer and tree.target.is_binary
    return at.render(
        "case",
        case=form,
        way=json.dumps(way),
        leaf=way[-1],
        rule=tree.rule_ids[way[-1]],
        answer=tree.answer(way[-1]),
        chance=tree.values[way[-1], tree.target.followed] if by_chance else None,
        answers_by_guide=answers_by_guide(at.page.revision),
        shares=list(zip(tree.target.classes, tree.values[way[-1]], strict=False)),
        soft=soft.can_soften(at.page.revision) and _divided(at, form.values),
    )


def _divided(at: NodePage, values: dict[str, Value | None]) -> dict[str, Any]:
    tree, found = at.tree, soft.soft_cuts(at.page.revision).case(values)
    followed = int(found.blend.argmax()) if tree.target.followed is None else tree.target.followed
    return {
        "leaves": [
            {"node": leaf, "rule": tree.rule_ids[leaf], "share": share, "value": tree.values[leaf, followed]}
            for leaf, share in islice(found.shares.items(), _MOST_LEAVES)
        ],
        "more": max(0, len(found.shares) - _MOST_LEAVES),
        "blend": found.blend[followed],
        "class": tree.target.classes and tree.target.classes[followed],
        "bands": [
            {"column": one.feature.name, "cut": one.feature.show_cut(one.cut)}
            | {"low": one.feature.show(one.low), "high": one.feature.show(one.high)}
            for one in found.bands[:_MOST_LEAVES]
        ],
    }


urlpatterns = [
    path("models/<uuid:pk>/tree/<int:node>/node/", figures, name="node"),
    path("models/<uuid:pk>/tree/<int:node>/details/", split_details, name="node_details"),
    path("models/<uuid:pk>/tree/<int:node>/details/<int:column>/", gain_curve, name="node_gain_curve"),
    path("models/<uuid:pk>/tree/<int:node>/rows/", node_rows, name="node_rows"),
    path("models/<uuid:pk>/tree/<int:node>/rows.csv", node_rows_file, name="node_rows_file"),
    path("models/<uuid:pk>/tree/case/", case, name="tree_case"),
]
