"""Where two revisions, or two trees, differ."""

from itertools import islice
from typing import Any
from uuid import UUID

import pyarrow as pa
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _

from trees import access, storage
from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind
from trees.core.data.table import Array, Column, Table
from trees.core.models.tree.model import Tree
from trees.core.tree import diff
from trees.http import Request
from trees.models import Revision
from trees.views.pages import ModelPage, page_of
from trees.views.tree.node_page import said, whole_number

_MOST_CHANGES = 100
_MOST_OFFERED = 100


def compare(request: Request, pk: UUID) -> HttpResponse:
    """`with` is another tree's id, or the number of one of this tree's revisions."""
    page = ModelPage.of(request, pk, Tree)
    earlier = page.model.revisions.exclude(pk=page.revision.pk).defer("report")[:_MOST_OFFERED]
    others = access.models(page.model.team).filter(kind="tree").exclude(pk=pk)[:_MOST_OFFERED]
    # A tree of another table is offered, but seldom meant.
    siblings = [one for one in others if one.snapshot_id == page.revision.snapshot_id]
    likely = [*(str(one.number) for one in earlier), *(str(one.pk) for one in siblings)]
    asked = request.GET.get("with") or next(iter(likely), "")
    context: dict[str, Any] = {"earlier": earlier, "others": others, "asked": asked}
    if number := whole_number(asked):
        context |= _compared(page, get_object_or_404(page.model.revisions, number=number))
    elif asked and (other := access.model(request.user, asked, kind="tree").current):
        context |= _compared(page, other)
    return page.render("tree/diff.html", "tree_compare", **context)


def _compared(page: ModelPage[Tree], other: Revision) -> dict[str, Any]:
    tree, theirs = page.content, storage.content_of(other, Tree)
    changes = list(islice(diff.changes(tree, theirs), _MOST_CHANGES + 1))
    return {
        "other": other,
        "sizes": {_("Leaves"): (tree.n_leaves, theirs.n_leaves), _("Depth"): (tree.depth, theirs.depth)},
        "changes": [
            {
                "node": c.node,
                "place": tree.place_of(c.node),
                "sides": (_at(tree, c.node), _at(theirs, c.other_node)),
            }
            for c in changes[:_MOST_CHANGES]
        ],
        "more_changes": len(changes) > _MOST_CHANGES,
        **_answers(page, theirs),
    }


def _at(tree: Tree, node: int) -> dict[str, Any]:
    if not (edges := tree.branches(node)):
        answer = tree.answer(node)
        named = f"{answer:.4g}" if tree.target.is_numeric else answer
        return {"answer": named, "name": tree.names.get(node)}
    feature = tree.features[tree.shape.feature[node]]
    leaves = tree.shape.leaves_below(node)
    return {
        "column": feature.name,
        "branches": [said(edge, feature)["text"] for edge in edges[:8]],
        "leaves": leaves,
    }


def _answers(page: ModelPage[Tree], theirs: Tree) -> dict[str, Any]:
    if page.revision.snapshot is None:
        return {}
    table = storage.table_of(page.revision.snapshot)
    try:
        mine, others = (diff.answers_on(tree, table) for tree in (page.content, theirs))
    except RulewoodError as error:
        return {"trouble": str(error)}
    differing = diff.differing(mine, others)
    answers = (_column(_("This tree"), mine), _column(_("The other"), others))
    return {
        "rows": table.n_rows,
        "differing": len(differing),
        "share": len(differing) / table.n_rows,
        "moves": diff.moves(others[differing], mine[differing], 10),
        "listing": page_of(Table.of([*answers, *table]), differing, page.request.GET.get("page"), 25),
    }


def _column(name: str, answers: Array) -> Column:
    return (
        Column.of_text(name, pa.array(answers))
        if answers.dtype == object
        else Column(name, Kind.NUMBER, answers)
    )


urlpatterns = [path("models/<uuid:pk>/compare/", compare, name="tree_compare")]
