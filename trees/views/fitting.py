from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from trees import access
from trees.core.params import TreeParams, Validation
from trees.core.roles import Roles
from trees.forms.fitting import FitForm
from trees.models import Dataset, Role, Snapshot
from trees.services import fitting, tables
from trees.services.rows import Source
from trees.views.pages import table_page


def fit(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    if "defaults" in request.POST and dataset.roles:
        source = Source(dataset.current, Roles.of(**dataset.roles), Validation.of(), None)
        return redirect(fitting.start_fit(source, TreeParams.of(), user=request.user))
    setup = earlier_setup(request, dataset, "tree", "fit")
    if algorithm := request.GET.get("algorithm"):
        setup["params"] = {"algorithm": algorithm}
    form = FitForm(request.POST or None, dataset=dataset, snapshot=dataset.current, setup=setup)
    if not form.is_valid():
        return table_page(request, dataset, "trees/fit.html", form=form)
    tables.set_roles(dataset, form.source.roles)
    return redirect(
        fitting.start_fit(form.source, form.params, user=request.user, name=form.cleaned_data["name"])
    )


def target_fields(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The target's fields again, for a newly chosen target."""
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        raise Http404
    roles = {name: request.GET.get(name) for name in ("target", "task")}
    form = FitForm(None, dataset=dataset, snapshot=dataset.current, setup={"roles": roles})
    return render(request, "parts/target.html", {"form": form, "dataset": dataset})


def earlier_setup(request: HttpRequest, dataset: Dataset, model_kind: str, job_kind: str) -> dict[str, Any]:
    """The settings of the model or job that a form is asked to start from."""
    if pk := request.GET.get("model"):
        model = access.model(request.user, pk, kind=model_kind)
        setup, second = model.setup, model.second_id
    elif (pk := request.GET.get("job")) and (job := access.job(request.user, pk)).kind == job_kind:
        setup, second = job.arguments, job.arguments["second"]
    else:
        return {}
    tables_of_team = Snapshot.objects.filter(
        pk__in=[second] if second else [], dataset__team=dataset.team
    ).values_list("dataset", flat=True)
    return setup | {"second_table": tables_of_team.first()}


urlpatterns = [
    path("tables/<uuid:pk>/fit/", fit, name="fit"),
    path("tables/<uuid:pk>/target/", target_fields, name="target_fields"),
]
