from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from trees import access
from trees.core.tree.params import TreeParams
from trees.forms.tree.fitting import FitForm
from trees.http import Request
from trees.models import Role
from trees.services.tree import fitting
from trees.views.pages import table_page
from trees.views.tables.loading import earlier_setup, keep_roles


def fit(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    usual = fitting.recommended(dataset.current)
    setup = earlier_setup(request, dataset, "tree", "fit")
    asked = {name: value for name, value in request.GET.items() if name in TreeParams.model_fields}
    asked |= {"algorithm": "guided"} if "guide_asked" in setup else {}
    if asked or "params" not in setup:
        setup["params"] = usual.model_dump(mode="json") | asked
    form = FitForm(request.POST or None, dataset=dataset, snapshot=dataset.current, setup=setup)
    if not form.is_valid():
        return table_page(request, dataset, "tree/fit.html", form=form)
    keep_roles(request, form)
    return redirect(
        fitting.start_fit(form.source, form.params, user=request.user, name=form.cleaned_data["name"])
    )


def target_fields(request: Request, pk: UUID) -> HttpResponse:
    """The target's fields again, for a newly chosen target."""
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        raise Http404
    roles = {name: request.GET.get(name) for name in ("target", "task")}
    form = FitForm(None, dataset=dataset, snapshot=dataset.current, setup={"roles": roles})
    return render(request, "parts/target.html", {"form": form, "dataset": dataset})


urlpatterns = [
    path("tables/<uuid:pk>/fit/", fit, name="fit"),
    path("tables/<uuid:pk>/target/", target_fields, name="target_fields"),
]
