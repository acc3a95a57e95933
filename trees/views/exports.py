from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path

from trees.core.export import FORMATS, as_file, export
from trees.views.pages import ModelPage, download


def exports(request: HttpRequest, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk)
    formats = {name: format for name, format in FORMATS.items() if page.model.kind in format.kinds}
    return page.render("models/export.html", "export", formats=formats)


def export_file(request: HttpRequest, pk: UUID, format: str) -> HttpResponseBase:
    page = ModelPage.of(request, pk)
    if format not in FORMATS:
        raise Http404
    options = {name: request.GET.get(name) or None for name in ("dialect", "table")}
    content = as_file(export(page.content, format, **options), format)
    return download(content, f"{page.model.name}.{FORMATS[format].extension}", FORMATS[format].media_type)


urlpatterns = [
    path("models/<uuid:pk>/export/", exports, name="export"),
    path("models/<uuid:pk>/export/<slug:format>/", export_file, name="export_file"),
]
