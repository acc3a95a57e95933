"""The Export tab of every kind of model, its files, Verify, and importing a model file."""

from base64 import b64encode
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.files.base import ContentFile, File
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.derive import SUPPLY
from trees.core.export import DIALECTS, FORMATS, NEVER_RUN, formats_for
from trees.core.models.protocol import Model
from trees.forms.checked import checked
from trees.forms.deliver.exports import ExportForm, ImportForm
from trees.http import Request, export_download
from trees.models import Job, Role
from trees.services import results
from trees.services.deliver import importing, verifying
from trees.services.deliver.exports import OPTIONS, Export, first_sheets
from trees.services.guides import files as guide_files
from trees.storage import bounds
from trees.views.pages import ModelPage

_PREVIEW_BYTES = 30_000


def exports(request: Request, pk: UUID) -> HttpResponse:
    page, form = ModelPage.of(request, pk, Model), ExportForm(request.GET)
    formats = formats_for(page.model.kind)
    if (name := request.GET.get("format", "sql")) not in formats:
        raise Http404
    computed, supplied = dict[str, str](), dict[str, str]()
    try:
        preview = _preview(page, name, form.options())
        if _is_small(page):
            computed, supplied = Export.of(page.revision, name, **form.options()).derived_columns()
    except RulewoodError as error:
        preview = {"error": str(error)}
    # A large model is not opened here, so it may have derived columns.
    hidden = ["unfolded", "counts", *([] if computed or supplied or not _is_small(page) else ["derived"])]
    return page.render(
        "deliver/export.html",
        "export",
        formats=formats,
        name=name,
        format=formats[name],
        fields=[form[option] for option in OPTIONS.get(name, ()) if option not in hidden],
        computed=computed,
        supplied=supplied,
        preview=preview,
        **_where_run(name, form),
        is_small=_is_small(page),
        verified=verifying.last_verified(page.revision),
    )


def export_file(request: Request, pk: UUID, format: str) -> HttpResponseBase:
    page = ModelPage.of(request, pk, Model)
    if format not in FORMATS:
        raise Http404
    wanted = Export.of(page.revision, format, **ExportForm(request.GET).options())
    made = wanted.asked(request.user)
    if isinstance(made, Job) and not made.has_download and "text/html" in request.headers.get("Accept", ""):
        return redirect(made)  # a person would rather see its progress
    return export_download(request, made, wanted.name, format)


@require_POST
def verify(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    derived = SUPPLY if request.GET.get("derived") == SUPPLY else "compute"
    return redirect(
        verifying.start_verify(page.revision, user=request.user, query=_chosen(request), derived=derived)
    )


@require_POST
def import_model(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk, Role.EDITOR)
    file = checked(ImportForm(request.POST, request.FILES))["model_file"]
    if guide_files.is_ensemble(file):
        return redirect(guide_files.upload(team=team, user=request.user, file=file))
    return redirect(importing.import_model(team=team, user=request.user, file=file))


def _chosen(request: Request) -> str:
    """The export that was on the page, to come back to."""
    return urlencode({name: request.GET[name] for name in ("format", *OPTIONS["sql"]) if name in request.GET})


def _where_run(format: str, form: ExportForm) -> dict[str, Any]:
    if format not in ("sql", "sas") or not form.is_valid():
        return {}
    dialect = form.cleaned_data["dialect"] or "sqlite"
    return {
        "engine": "SAS" if format == "sas" else gettext(DIALECTS[dialect]),
        "never_run": dialect in NEVER_RUN,
        "is_check": form.cleaned_data["check"],
    }


def _preview(page: ModelPage[Model], format: str, options: dict[str, Any]) -> dict[str, Any]:
    if format == "xlsx" and _is_small(page):
        return {"sheets": first_sheets(page.revision)}
    shown = "svg" if format == "pdf" else format
    made = Export.of(page.revision, shown, **options).asked(page.request.user)
    if not isinstance(made, Job):
        return _beginning(ContentFile(made), shown)
    if made.unfinished:
        return {"job": made}
    with results.done(made).file.open("rb") as file:
        return {"sheets": made.result["sheets"]} if format == "xlsx" else _beginning(file, shown)


def _beginning(file: "File[bytes]", format: str) -> dict[str, Any]:
    if format in ("svg", "png"):
        return {"picture": f"data:{FORMATS[format].media_type};base64,{b64encode(file.read()).decode()}"}
    text = file.read(_PREVIEW_BYTES).decode("utf-8-sig", errors="ignore")  # it may end inside a character
    return {"text": text, "size": file.size, "cut": file.size > _PREVIEW_BYTES}


def _is_small(page: ModelPage[Model]) -> bool:
    return bounds.is_small(bounds.of_model(page.revision))


urlpatterns = [
    path("models/<uuid:pk>/export/", exports, name="export"),
    path("models/<uuid:pk>/export/<slug:format>/", export_file, name="export_file"),
    path("models/<uuid:pk>/verify/", verify, name="verify"),
    path("teams/<uuid:pk>/import/", import_model, name="import_model"),
]
