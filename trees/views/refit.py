"""The Refit tab of every kind of model, and what a refit changed."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.core.models.protocol import Model
from trees.core.models.scorecard.model import Scorecard
from trees.core.refit.changes import Change
from trees.forms.refit import RefitForm
from trees.forms.swap.champions import fields_of
from trees.http import Request
from trees.models import Role
from trees.services.library.champions import Champion
from trees.services.refit import drafts, new_rows, refitting
from trees.services.scorecard.cut_offs import usual_cut_off
from trees.services.swap.comparing import DECIDING_KINDS
from trees.services.tables import versions
from trees.views.pages import ModelPage
from trees.views.swap import comparing


def refit(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    revision, own = page.revision, page.revision.snapshot
    form = RefitForm(request.POST or None, revision)
    if form.is_valid():
        asked = {"version": form.version, "cuts": form.cleaned_data["cuts"], "user": request.user}
        try:
            return redirect(refitting.start_refit(revision, form.dataset, **asked))
        except RulewoodError as error:
            form.add_error(None, str(error))
    latest = own.dataset.current if own and not own.dataset.trashed_at else None
    had = versions.chain_of(own)
    return page.render(
        "refit/refit.html",
        "refit",
        form=form,
        may_append=bool(latest),
        offers=new_rows.offers(revision),
        fitted_on=own and versions.title_of(own),
        latest=latest if own and latest and latest.version_id != own.version_id else None,
        appended=[one for one in versions.chain_of(latest) if one not in had and one.notes],
        is_written=page.model.kind == "rules" and not drafts.is_policy(revision),
    )


@require_POST
def append_batches(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    return redirect(new_rows.append(page.revision, request.POST.getlist("batch"), user=request.user))


def refitted(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model)
    if not (said := page.revision.report.get("refit")) or (own := page.revision.snapshot) is None:
        return redirect("refit", pk)
    shown: dict[str, Any] = {"said": said, "changes": [Change(**one) for one in said["changes"]]}
    if page.model.kind in DECIDING_KINDS and not _gives_numbers(page.content):
        shown |= comparing.figures(page, _against(page, said["base"]))
    return page.render("refit/refitted.html", "refit", fitted_on=versions.title_of(own), **shown)


def _gives_numbers(model: Model) -> bool:
    """As a regression tree does, so that there are no outcomes to swap."""
    return not all(isinstance(outcome, str) for outcome in model.decisions()[0].outcomes)


def _against(page: ModelPage[Model], number: int) -> QueryDict:
    """A query for the swap sets. Both revisions are read as the policy in force is, if that is this model."""
    assert page.revision.snapshot
    dataset, card = page.revision.snapshot.dataset, page.content
    champion = Champion.in_force(dataset)
    if champion is None or champion.model != page.model.pk:
        cut_off = usual_cut_off(page.revision) if isinstance(card, Scorecard) else None
        champion = Champion.of(model=page.model.pk, cut_off=cut_off)
    query = fields_of(champion.replace(revision=number), dataset).copy()
    query["rev"] = str(page.revision.number)
    query.setlist("own_declines", [*champion.declines])
    query.setlist("own_cut_off", query.getlist("cut_off"))
    return query


urlpatterns = [
    path("models/<uuid:pk>/refit/", refit, name="refit"),
    path("models/<uuid:pk>/refit/append/", append_batches, name="append_batches"),
    path("models/<uuid:pk>/refitted/", refitted, name="refitted"),
]
