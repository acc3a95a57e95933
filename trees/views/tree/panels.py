"""The panels that examine a node. Each is a piece of HTML that the explorer puts beside the canvas."""

import json
from itertools import islice
from math import isfinite
from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from trees.core.base.labels import label
from trees.core.data.conditions import Value
from trees.core.data.table import Kind
from trees.core.export.palette import page_colours
from trees.core.stats.histogram import histogram
from trees.core.stats.impurity import impurity
from trees.core.tree.explain_leaf import why_leaf
from trees.core.tree.hand_splits import path_of
from trees.forms.case import CaseForm
from trees.http import Request, download, job_download
from trees.models import Job
from trees.services.library.source import Source
from trees.services.money import Ledger, padded
from trees.services.tree import editing, row_files, soft
from trees.services.tree.fitting import validation_counts
from trees.views.money.columns import MoneyColumns
from trees.views.pages import page_of
from trees.views.tree.explain_split import gain_curve, split_details
from trees.views.tree.node_page import NodePage, said

_MOST_LEAVES = 8  # that a case is shown to divide among


def figures(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node)
    tree, target = at.tree, at.tree.target
    features = {feature.name: feature for feature in tree.features}
    samples = [
        {
            "title": title,
            "rows": counts.rows[node],
            "share": counts.rows[node] / counts.rows[0],
            "weight": counts.weight[node],
            "sums": counts.sums[node],
            "rates": counts.take(np.array([node])).rates(target)[0],
            "impurity": impurity(counts, tree.measure)[node] if counts.rows[node] else None,
        }
        for title, counts in at.samples.items()
    ]
    fitted, is_leaf, colours = tree.values[node], tree.shape.is_leaf[node], page_colours(target)
    return at.render(
        "node",
        conditions=[said(c, features[c.column], named=True) for c in tree.conditions_at(node)],
        answer=tree.answer(node),
        rule=tree.rule_ids[node],
        name=tree.names.get(node),
        samples=samples,
        weighted=tree.counts.is_weighted,
        classes=[
            (name, colours[k], [(s["sums"][k], s["rates"][k]) for s in samples], fitted[k])
            for k, name in enumerate(target.classes)
        ],
        fitted=not np.allclose(fitted, samples[0]["rates"], atol=5e-4),
        measure=label(tree.measure),
        stopped=is_leaf and at.has_rows and why_leaf(at.editor, node),
        histogram=not is_leaf and at.has_rows and _histogram(at),
        **_money(at),
    )


def _money(at: NodePage) -> dict[str, Any]:
    if (ledger := Ledger.of_model(at.page.revision)) is None:
        return {}
    columns, sums = MoneyColumns(ledger, wide=True), ledger.by_node(at.page.revision)
    cells = (columns.at(one, at.node) for one in padded(sums, len(at.samples)))
    return {"money": columns, "sums": [*zip(columns.headings, zip(*cells, strict=True), strict=True)]}


def _histogram(at: NodePage) -> dict[str, Any]:
    split = at.tree.shape.split(at.node)
    assert split
    feature, cuts = at.tree.features[split.feature], [high for high in split.highs if isfinite(high)]
    sample = at.editor.sample_at(at.node, [feature.name])
    found = histogram(sample, sample.table[feature.name], cuts)
    chart: dict[str, Any] = {"sums": found.counts.sums.tolist(), "weights": found.counts.weight.tolist()}
    chart |= {"cuts": [(cut, feature.show_cut(cut)) for cut in cuts], "dates": feature.kind is Kind.DATE}
    if found.edges is not None:
        chart["edges"] = found.edges.tolist()
    elif found.values is not None and feature.kind.ordered:
        chart |= {"values": found.values.tolist(), "labels": [*map(feature.show, found.values)]}
    elif found.values is not None:
        # Categories stand by branch, so that the split shows as lines between them.
        branches = np.array([split.routes.get(code, split.other) for code in found.values.tolist()], int)
        ranks = np.argsort(feature.listing)[found.values] if feature.order else np.arange(len(branches))
        order = np.lexsort((ranks, branches))
        chart = {name: np.array(chart[name])[order].tolist() for name in ("sums", "weights")}
        chart |= {"labels": [feature.categories[code] for code in found.values[order]]}
        chart |= {
            "values": branches[order].tolist(),
            "cuts": [(b + 0.5, "") for b in np.unique(branches)[:-1].tolist()],
        }
    return {"column": feature.name, "others": found.others, "chart": json.dumps(chart)}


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
    return at.render(
        "case",
        case=form,
        way=json.dumps(way),
        leaf=way[-1],
        rule=tree.rule_ids[way[-1]],
        answer=tree.answer(way[-1]),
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
