"""The explorer's page, and the nodes that its canvas draws."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpResponse, JsonResponse, QueryDict
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.base.labels import label
from trees.core.data.population import class_text
from trees.core.data.sample import Counts
from trees.core.data.table import Array
from trees.core.export.emphasis import Emphasis
from trees.core.export.palette import page_colours
from trees.core.models.tree.model import Tree
from trees.core.stats.impurity import impurity
from trees.core.tree import visible_nodes
from trees.core.tree.visible_nodes import View
from trees.http import Request
from trees.services.tree.fitting import validation_counts
from trees.views.pages import ModelPage
from trees.views.repeats import repeatable
from trees.views.tree.next_steps import next_steps
from trees.views.tree.node_page import said, whole_number

_MOST_MATCHES = 500
_NAMED = 5  # categories on a node; its panel has more


@never_cache
def explorer(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree)
    tree, report = page.content, page.revision.report
    target, emphasis, colours = tree.target, Emphasis(tree), page_colours(tree.target)
    about = {
        "id": str(page.model.pk),
        "revision": page.revision.number,
        "classes": [
            {"name": class_text(name), "colour": colours[k]} for k, name in enumerate(target.classes)
        ],
        "target": target.name,
        "event": target.followed,
        "measure": label(tree.measure),
        "depth": tree.depth,
        "teaches": emphasis.teaches,
        "leadsWithRate": emphasis.leads_with_rate,
        "rateTitle": emphasis.rate_title,
        "scale": emphasis.scale,
    }
    return page.render(
        "tree/explorer.html",
        "tree",
        about=about,
        target=target,
        has_cuts=any(feature.kind.ordered for feature in tree.used_features),
        validated=bool(report.get("validation_counts")),
        notes=[] if report.get("edited") else report.get("notes"),
        next_steps=[*next_steps(page)],
    )


@repeatable
@require_POST
def nodes(request: Request, pk: UUID) -> HttpResponse:
    """The nodes in view, in reading order. A POST only because the list of what is unfolded can be long."""
    page = ModelPage.of(request, pk, Tree)
    view = _view(page.content, request.POST)
    samples = {"training": page.content.counts, "validation": validation_counts(page.revision.report)}
    return JsonResponse({"nodes": list(_described(view, samples)), "full": view.full})


def search(request: Request, pk: UUID) -> HttpResponse:
    tree, text = ModelPage.of(request, pk, Tree).content, request.GET.get("q", "").strip()
    found = visible_nodes.search(tree, text) if text else np.zeros(0, int)
    found = found[np.argsort(-tree.counts.rows[found], kind="stable")]
    return JsonResponse({"nodes": found[:_MOST_MATCHES].tolist(), "count": len(found)})


def _view(tree: Tree, asked: QueryDict) -> View:
    """Unfolded nodes come as paths of branches, such as 0.2.1, which mean the same after an edit."""
    view = View(tree, with_empty="empty" in asked)
    if (node := whole_number(asked.get("reveal"))) < tree.shape.n_nodes:
        view.reveal(node)
        view.to_depth(whole_number(asked.get("below")), node)
    if "lines" in asked:
        room = whole_number(asked.get("lines")), whole_number(asked.get("columns"))
        view.to_fit(*room, towards=Emphasis(tree).top_leaves(1))
    view.to_depth(whole_number(asked.get("depth")))
    for way in asked.get("open", "").split()[: visible_nodes.MOST_SHOWN]:
        view.unfold(view.follow(map(whole_number, way.split(".")[1:])))
    return view


def _described(view: View, samples: dict[str, Counts | None]) -> Iterator[dict[str, Any]]:
    tree, shape = view.tree, view.tree.shape
    leaves_below = shape.rolled_up(shape.is_leaf.astype(int))
    figures = {name: _figures(tree, counts) for name, counts in samples.items() if counts}
    waiting: list[tuple[int, dict[str, Any]]] = [(0, {"parent": None, "path": "r"})]
    while waiting:
        node, way_in = waiting.pop()
        children, shown = shape.children(node), view.children.get(node, [])
        yield way_in | {
            "id": node,
            "leaves": int(leaves_below[node]) if children else 0,
            "unshown": int(np.count_nonzero(tree.counts.rows[children])) - len(shown) if shown else 0,
            "answer": tree.answers[node].item(),
            "name": tree.names.get(node),
            **{sample: {name: own[name][node].tolist() for name in own} for sample, own in figures.items()},
        }
        if shown:
            feature, edges = tree.features[shape.feature[node]], tree.branches(node)
            for child in reversed(shown):
                branch = child - children.start
                edge = said(edges[branch], feature, most=_NAMED) | {"column": feature.name}
                waiting.append((child, {"parent": node, "path": f"{way_in['path']}.{branch}", "edge": edge}))


def _figures(tree: Tree, counts: Counts) -> dict[str, Array]:
    """Of every node."""
    emphasis = Emphasis(tree)
    return {
        "rows": counts.rows,
        "weight": counts.weight,
        "sums": counts.sums,
        "impurity": impurity(counts, tree.measure),
        "heat": emphasis.heat(counts),
        "purity": emphasis.purity(counts),
    }


urlpatterns = [
    path("models/<uuid:pk>/tree/", explorer, name="tree"),
    path("models/<uuid:pk>/tree/nodes/", nodes, name="tree_nodes"),
    path("models/<uuid:pk>/tree/search/", search, name="tree_search"),
]
