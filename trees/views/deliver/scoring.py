"""The Score tab of every kind of model, and a scoring's report."""

from typing import Any
from uuid import UUID

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees import access
from trees.core.derive import to_be_read
from trees.core.evaluation.drift import drifts
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import outcomes
from trees.core.models.rules.model import RuleSet
from trees.core.models.sheets import shown
from trees.core.rulesets.listing import worded
from trees.forms.deliver.scoring import ScoreForm
from trees.models import Job, Role
from trees.services.deliver import scoring
from trees.services.rules.origins import Origin
from trees.views.pages import ModelPage
from trees.views.rules.listing import terms

_A_PAGE = 50
_RUNS = 20


def score(request: HttpRequest, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, need=Role.EDITOR if request.method == "POST" else Role.VIEWER)
    form = ScoreForm(request.POST or None, request.FILES or None, team=page.model.team)
    if form.is_valid():
        if file := form.cleaned_data["file"]:
            return redirect(scoring.score_file(page.revision, file, user=request.user))
        return redirect(scoring.score_table(page.revision, form.cleaned_data["table"], user=request.user))
    runs = page.model.jobs.filter(kind="score", state=Job.State.DONE).select_related("created_by")
    needed = to_be_read(page.content.used_features, lambda name: False)
    context = {"runs": runs.defer("result")[:_RUNS], "needed": needed, "target": page.content.target}
    return page.render("deliver/score.html", "score", form=form, **context)


def scored(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = access.job(request.user, pk)
    if job.kind != "score" or job.state != Job.State.DONE or job.model_id is None:
        raise Http404
    model = access.model(request.user, job.model_id)
    page = ModelPage(request, model, access.revision(model, str(job.arguments["revision"])))
    found, columns = drifts(page.content, job.result["groups"]), []
    if isinstance(page.content, BinSet):
        named = zip(page.content.used_features, found, strict=True)
        columns = sorted(((d.psi_parts.sum(), f.name, i) for i, (f, d) in enumerate(named)), reverse=True)
    chosen = next(
        (i for _psi, name, i in columns if name == request.GET.get("column")), columns[0][2] if columns else 0
    )
    drift = found[chosen]
    groups = np.flatnonzero(drift.training.rows + drift.rows)
    if len(groups) > _A_PAGE:
        groups = groups[np.argsort(-drift.psi_parts[groups], kind="stable")]
    pages = Paginator(groups.tolist(), _A_PAGE).get_page(request.GET.get("page"))
    return page.render(
        "deliver/scored.html",
        "score",
        **terms(page.content.target),
        job=job,
        result=job.result,
        new_categories=[*job.result["new_categories"].items()],
        unreadable=[*job.result["unreadable"].items()],
        columns=columns,
        chosen=chosen,
        psi=drift.psi_parts.sum(),
        answered=drift.answered and drift.answered.rows.sum(),
        pages=pages,
        lines=_described(page, chosen, drift.lines(pages)),
    )


def _described(page: ModelPage, column: int, lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With each bin's label, or each rule's conditions and outcome."""
    content = page.content
    if isinstance(content, BinSet):
        return [line | {"label": content.binnings[column].labels[line["group"]]} for line in lines]
    rules = content.rules if isinstance(content, RuleSet) else Origin(page.revision).listing.leaves
    features, answers = {feature.name: feature for feature in content.features}, outcomes(content)
    for line in lines:
        line["is_default"] = (i := line["group"]) == len(rules)
        line |= {
            "outcome": shown(answers[i], "amount"),
            "conditions": [] if line["is_default"] else worded(rules[i], features),
        }
    return lines


urlpatterns = [
    path("models/<uuid:pk>/score/", score, name="score"),
    path("jobs/<uuid:pk>/scored/", scored, name="scored"),
]
