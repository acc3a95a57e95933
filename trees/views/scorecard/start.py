"""Starting a scorecard: from a table, or from a binning."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees import access
from trees.core.models.bins.figures import strength_of
from trees.core.models.bins.model import BinSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.scorecard.points import target_fault
from trees.forms.scorecard.building import CardForm, ClassicForm
from trees.http import Request
from trees.models import Role
from trees.services.scorecard import building
from trees.views.pages import ModelPage, table_page
from trees.views.tables.loading import earlier_setup, keep_roles


def build(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    setup = earlier_setup(request, dataset, Scorecard.kind, "scorecard")
    form = CardForm(request.POST or None, dataset=dataset, snapshot=dataset.current, setup=setup)
    if not form.is_valid():
        return table_page(request, dataset, "scorecard/build.html", form=form)
    keep_roles(request, form)
    name = form.cleaned_data["name"]
    return redirect(building.start_card(form.source, form.params, user=request.user, name=name))


def classic(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, BinSet, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    bins, fault = page.content, target_fault(page.content.target)
    form = ClassicForm(request.POST or None, bins, _earlier_params(request))
    if form.is_valid() and not fault:
        name = form.cleaned_data["name"]
        return redirect(building.start_classic(page.revision, form.params, user=request.user, name=name))
    forced, barred = ({*(form[name].value() or ())} for name in ("forced", "barred"))
    terms = [
        (term.title, strength_of(term.counts, bins.target), term.title in forced, term.title in barred)
        for term in bins.decisions()
    ]
    terms.sort(key=lambda term: -term[1])
    return page.render("scorecard/classic.html", "classic_card", form=form, terms=terms, fault=fault)


def _earlier_params(request: Request) -> dict[str, Any]:
    """Of the card or the job that the form is asked to start from."""
    if pk := request.GET.get("model"):
        return access.model(request.user, pk, kind=Scorecard.kind).setup.get("params", {})
    if (pk := request.GET.get("job")) and (job := access.job(request.user, pk)).kind == "classic_card":
        return job.arguments["params"]
    return {}


urlpatterns = [
    path("tables/<uuid:pk>/scorecard/", build, name="build_card"),
    path("models/<uuid:pk>/bins/scorecard/", classic, name="classic_card"),
]
