"""Derived columns: the form with its live preview, and removing one."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees.core.base.errors import RulewoodError
from trees.core.derive import recipe_of
from trees.core.explore.groups import figures_of, groups_of
from trees.forms.tables.deriving import KINDS, MOST_GROUPED, DeriveForm
from trees.http import Request
from trees.services.tables import deriving, uploads
from trees.services.tables.profiles import TableProfile
from trees.views.pages import table_page
from trees.views.repeats import repeatable
from trees.views.tables.loading import once_read

_PREVIEW_LINES = 8


@once_read
def derive(request: Request, profile: TableProfile) -> HttpResponse:
    dataset, form = profile.dataset, _form(request, profile)
    if form.is_valid():
        try:
            job = deriving.add(dataset, form.name, form.step, user=request.user, limits=uploads.limits())
            return redirect(job or deriving.column_url(dataset, form.name))
        except RulewoodError as error:
            form.add_error(None, str(error))
    derived = [(c.name, recipe.describe()) for c in profile.outline if (recipe := recipe_of(c))]
    shown = {"form": form, "kinds": KINDS, "derived": derived, "most_grouped": MOST_GROUPED}
    return table_page(request, dataset, "tables/derive.html", "derive", **shown)


@repeatable
@require_POST
@once_read
def preview(request: Request, profile: TableProfile) -> HttpResponse:
    form = _form(request, profile)
    try:
        shown = _previewed(form, profile) if form.is_valid() else {"problems": _problems(form)}
    except RulewoodError as error:
        shown = {"problems": [str(error)]}
    return render(request, "tables/derive_preview.html", shown)


@require_POST
@once_read
def remove(request: Request, profile: TableProfile) -> HttpResponse:
    job = deriving.remove(profile.dataset, request.POST.get("name", ""), user=request.user)
    return redirect(job) if job else redirect("derive", profile.dataset.pk)


def _form(request: Request, profile: TableProfile) -> DeriveForm:
    kind = (
        asked
        if (asked := request.GET.get("kind")) in KINDS
        else "extract"
        if "pattern" in request.POST
        else "formula"
    )
    return DeriveForm(
        request.POST or None,
        kind=kind,
        start=request.GET,
        dataset=profile.dataset,
        snapshot=profile.snapshot,
    )


def _problems(form: DeriveForm) -> list[str]:
    """A field that is still empty is not a mistake yet, and a formula's editor shows its own."""
    errors = (error for errors in form.errors.as_data().values() for error in errors)
    return [
        message for error in errors if error.code not in ("required", "formula") for message in error.messages
    ]


def _previewed(form: DeriveForm, profile: TableProfile) -> dict[str, Any]:
    sources, made = deriving.preview(profile.dataset, profile.snapshot, form.step)
    groups = groups_of(made, _PREVIEW_LINES)
    counts = [figures.rows for figures in figures_of(groups.codes, len(groups.labels), None)]
    first = [column.texts(slice(_PREVIEW_LINES)) for column in (*sources, made)]
    return {
        "names": [*sources.names, form.name],
        "lines": [*zip(*first, strict=True)],
        "counts": [
            (label, n, 100 * n // max(counts)) for label, n in zip(groups.labels, counts, strict=True)
        ],
        "rows": sources.n_rows,
        "problems": [_("The new column is blank in all of these rows.")] if made.blank.all() else [],
    }


urlpatterns = [
    path("tables/<uuid:pk>/derive/", derive, name="derive"),
    path("tables/<uuid:pk>/derive/preview/", preview, name="preview_derived"),
    path("tables/<uuid:pk>/derive/remove/", remove, name="remove_derived"),
]
