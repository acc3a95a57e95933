"""The Export tab of every kind of model, its files, Verify, and importing a model file."""

from base64 import b64encode
from itertools import islice
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.export import FORMATS, as_file, formats_for
from trees.core.export.reports.sheets import sheets_of
from trees.core.models.protocol import Model
from trees.forms.checked import checked
from trees.forms.deliver.exports import ExportForm, ImportForm
from trees.http import Request, export_download
from trees.models import Role
from trees.services.deliver import importing, verifying
from trees.services.deliver.exports import OPTIONS, exported, validation_of
from trees.views.pages import ModelPage

_PREVIEW_CHARACTERS = 30_000
_PREVIEW_ROWS = 20
_PREVIEW_SHEETS = 5


def exports(request: Request, pk: UUID) -> HttpResponse:
    page, form = ModelPage.of(request, pk, Model), ExportForm(request.GET)
    formats = formats_for(page.model.kind)
    if (name := request.GET.get("format", "sql")) not in formats:
        raise Http404
    try:
        preview = _preview(page, name, form.options())
    except RulewoodError as error:
        preview = {"error": str(error)}
    return page.render(
        "deliver/export.html",
        "export",
        formats=formats,
        name=name,
        format=formats[name],
        fields=[form[option] for option in OPTIONS.get(name, ()) if option != "unfolded"],
        preview=preview,
        verified=verifying.last_verified(page.revision),
    )


def export_file(request: Request, pk: UUID, format: str) -> HttpResponseBase:
    page = ModelPage.of(request, pk, Model)
    if format not in FORMATS:
        raise Http404
    return export_download(
        exported(page.revision, format, **ExportForm(request.GET).options()), page.model.name, format
    )


@require_POST
def verify(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    return redirect(verifying.start_verify(page.revision, user=request.user, query=_chosen(request)))


@require_POST
def import_model(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk, Role.EDITOR)
    file = checked(ImportForm(request.POST, request.FILES))["model_file"]
    return redirect(importing.import_model(team=team, user=request.user, file=file))


def _chosen(request: Request) -> str:
    """The export that was on the page, to come back to."""
    return urlencode({name: request.GET[name] for name in ("format", *OPTIONS["sql"]) if name in request.GET})


def _preview(page: ModelPage[Model], format: str, options: dict[str, Any]) -> dict[str, Any]:
    if format == "xlsx":
        sheets = sheets_of(page.content, validation_of(page.revision))[:_PREVIEW_SHEETS]
        return {"sheets": [(sheet, [*islice(sheet.shown_rows(), _PREVIEW_ROWS)]) for sheet in sheets]}
    content = exported(page.revision, format, **options)
    if format in ("svg", "png", "pdf"):
        shown = "png" if format == "png" else "svg"
        picture = b64encode(as_file(exported(page.revision, shown, **options), shown)).decode()
        return {"picture": f"data:{FORMATS[shown].media_type};base64,{picture}"}
    return {
        "text": content[:_PREVIEW_CHARACTERS],
        "size": len(as_file(content, format)),
        "cut": len(content) > _PREVIEW_CHARACTERS,
    }


urlpatterns = [
    path("models/<uuid:pk>/export/", exports, name="export"),
    path("models/<uuid:pk>/export/<slug:format>/", export_file, name="export_file"),
    path("models/<uuid:pk>/verify/", verify, name="verify"),
    path("teams/<uuid:pk>/import/", import_model, name="import_model"),
]
