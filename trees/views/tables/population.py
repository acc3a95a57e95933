"""A table's population: its exclusions and its target's mapping, with their waterfall."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.forms.tables.population import PopulationForm
from trees.http import Request
from trees.services.tables import populations
from trees.services.tables.profiles import TableProfile
from trees.views.pages import table_page
from trees.views.repeats import repeatable
from trees.views.tables.loading import once_read

_EDITS = {"add", "remove", "raise"}  # buttons that change the form, and save nothing


@once_read
def population(request: Request, profile: TableProfile) -> HttpResponse:
    dataset, form = profile.dataset, PopulationForm(request.POST or None, profile)
    shown = _shown(form, profile)
    if form.is_valid() and not _EDITS & {*request.POST}:
        try:
            populations.change(dataset, form.roles, user=request.user)
            messages.success(request, _("The population is saved. New models are fitted on it."))
            return redirect("population", dataset.pk)
        except RulewoodError as error:
            form.add_error(None, str(error))
    return table_page(request, dataset, "tables/population.html", "population", form=form, **shown)


@repeatable
@require_POST
@once_read
def preview(request: Request, profile: TableProfile) -> HttpResponse:
    return render(
        request, "tables/population_preview.html", _shown(PopulationForm(request.POST, profile), profile)
    )


def _shown(form: PopulationForm, profile: TableProfile) -> dict[str, Any]:
    shown: dict[str, Any] = {"roles": profile.roles}
    if form.is_bound and not form.is_valid():
        return shown | {
            "mistakes": [
                error for role in ("event_when", "non_event_when") for error in form.errors.get(role, ())
            ]
        }
    roles = form.roles if form.is_bound else profile.roles
    try:
        shown["waterfall"] = populations.waterfall_of(profile.snapshot, roles)
    except RulewoodError as error:
        shown["mistakes"] = [str(error)]
    return shown | {"roles": roles, "unsaved": roles != profile.roles}


urlpatterns = [
    path("tables/<uuid:pk>/population/", population, name="population"),
    path("tables/<uuid:pk>/population/preview/", preview, name="preview_population"),
]
