"""Pruning and editing. A POST answers with the node to show in the new revision."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.labels import label
from trees.core.models.tree.model import Tree, conditions_of
from trees.core.tree.hand_splits import OWN, Proposal
from trees.core.tree.params import Scoring
from trees.core.tree.prune.by_steps import PruningSteps
from trees.forms.tree.splitting import SplitForm
from trees.http import Request
from trees.models import Role
from trees.services.tree import editing
from trees.views.tree.node_page import NodePage, said, whole_number

_MOST_PREVIEWED = 30  # branches


def edit_panel(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node, Role.EDITOR)
    below = at.tree.shape.leaves_below(node)
    context: dict[str, Any] = {"name": at.tree.names.get(node, ""), "leaves_below": below}
    if at.has_rows and at.tree.counts.rows[node]:
        form, width = SplitForm(at.editor, node, request.GET.dict()), 2
        try:
            proposal = form.proposal()
            width = len(proposal.split.highs)
            context |= {"proposal": proposal, "branches": _branches(at.tree, proposal)}
        except RulewoodError as error:
            context["error"] = str(error)
        used = {int(one.place) for one in form.listed.values() if one.place.isdecimal()}
        numbers = sorted({*range(min(width + 1, _MOST_PREVIEWED)), *used})
        places = [(str(n), _("Branch {number}").format(number=n + 1)) for n in numbers]
        places += [(str(OWN), _("Own branch")), ("", _("Largest branch"))]
        context |= {"form": form, "features": at.tree.features, "places": places}
    return at.render("edit", **context)


def _branches(tree: Tree, proposal: Proposal) -> list[dict[str, Any]]:
    feature, counts = tree.features[proposal.split.feature], proposal.counts
    edges, rates = conditions_of(proposal.split, feature)[:_MOST_PREVIEWED], counts.rates(tree.target)
    return [said(edge, feature) | {"rows": counts.rows[b], "rates": rates[b]} for b, edge in enumerate(edges)]


@require_POST
def split(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node, Role.EDITOR)
    form = SplitForm(at.editor, node, request.POST.dict())
    editing.split(at.page.revision, node, form.proposal(), keep_below=form.keep_below, user=request.user)
    return JsonResponse({"node": node, "unfold": 1})


@require_POST
def prune(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node, Role.EDITOR)
    editing.prune_at(at.page.revision, node, user=request.user)
    return JsonResponse({"node": node})


@require_POST
def regrow(request: Request, pk: UUID, node: int) -> HttpResponse:
    at = NodePage.of(request, pk, node, Role.EDITOR)
    depth = whole_number(request.POST["depth"]) if request.POST.get("depth") else None
    return JsonResponse(
        {"url": editing.start_regrow(at.page.revision, node, depth, user=request.user).get_absolute_url()}
    )


@require_POST
def name(request: Request, pk: UUID, node: int) -> HttpResponse:
    at, typed = NodePage.of(request, pk, node, Role.EDITOR), request.POST.get("name", "").strip()
    editing.name_leaf(at.page.revision, node, typed, user=request.user)
    return JsonResponse({"node": node})


def path_panel(request: Request, pk: UUID) -> HttpResponse:
    at = NodePage.of(request, pk, 0)
    tree, steps = at.tree, PruningSteps(at.tree)
    scorings: list[Scoring] = ["squared_error"] if tree.target.is_numeric else ["log_loss", "accuracy"]
    scores = {
        label(scoring): {
            title: steps.scores(counts, scoring).tolist() for title, counts in at.samples.items()
        }
        for scoring in scorings
    }
    data = {name: getattr(steps, name).tolist() for name in ("gone", "alphas", "leaves")} | {"scores": scores}
    return at.render("path", path=json.dumps(data), last=steps.gone.max(), scorings=scores)


@require_POST
def prune_to_step(request: Request, pk: UUID) -> HttpResponse:
    at, step = NodePage.of(request, pk, 0, Role.EDITOR), whole_number(request.POST.get("step"))
    editing.prune_to_step(at.page.revision, step, user=request.user)
    return JsonResponse({"node": 0})


urlpatterns = [
    path("models/<uuid:pk>/tree/<int:node>/edit/", edit_panel, name="node_edit"),
    path("models/<uuid:pk>/tree/<int:node>/split/", split, name="node_split"),
    path("models/<uuid:pk>/tree/<int:node>/prune/", prune, name="node_prune"),
    path("models/<uuid:pk>/tree/<int:node>/regrow/", regrow, name="node_regrow"),
    path("models/<uuid:pk>/tree/<int:node>/name/", name, name="node_name"),
    path("models/<uuid:pk>/tree/path/", path_panel, name="tree_path"),
    path("models/<uuid:pk>/tree/prune/", prune_to_step, name="tree_prune"),
]
