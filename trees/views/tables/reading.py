"""Getting a file in, and saying how it is read."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees import access, storage
from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind
from trees.core.ingest import ReadOptions, Report
from trees.core.ingest.formats import first_lines, format_at
from trees.core.ingest.options import ANSWERS
from trees.core.ingest.questions import answered
from trees.core.ingest.report import Format
from trees.forms.tables.reading import ReadingForm
from trees.http import Request, download
from trees.models import Dataset, Job, Role
from trees.samples import SAMPLES
from trees.services.guides import files as guide_files
from trees.services.tables import snapshots, uploads
from trees.views.pages import table_page

_COLUMNS_A_PAGE = 100
_EXAMPLES = 4


@require_POST
def upload(request: Request, pk: UUID) -> HttpResponse:
    """A script that shows the progress asks for JSON, and is told where to go next."""
    team = access.team(request.user, pk, Role.EDITOR)
    by_script = request.headers.get("Accept") == "application/json"
    try:
        if (file := request.FILES.get("file")) is None:
            raise RulewoodError(_("Choose a file to upload."))
        upload = guide_files.upload if guide_files.is_ensemble(file) else uploads.upload
        url = _first_url(upload(team=team, user=request.user, file=file))
    except RulewoodError as error:
        if by_script:
            raise
        messages.error(request, str(error))
        return redirect(team)
    return JsonResponse({"url": url}) if by_script else redirect(url)


@require_POST
def add_sample(request: Request, pk: UUID, slug: str) -> HttpResponse:
    team = access.team(request.user, pk, Role.EDITOR)
    if slug not in SAMPLES:
        raise Http404
    return redirect(uploads.add_sample(team=team, user=request.user, sample=SAMPLES[slug]))


def reading(request: Request, pk: UUID) -> HttpResponse:
    posted = request.method == "POST"
    dataset = access.dataset(request.user, pk, Role.EDITOR if posted else Role.VIEWER)
    if job := dataset.jobs.filter(kind="read", state__in=Job.UNFINISHED).first():
        return redirect(job)
    options = ReadOptions.of(**dataset.options)
    report = Report.model_validate(dataset.current.report) if dataset.current else None
    format, lines = _start(dataset, options, report)
    form = ReadingForm(request.POST if posted else None, earlier=options, report=report, format=format)
    if form.is_valid():
        try:
            return redirect(
                _next_url(uploads.read(dataset, user=request.user, options=form.options), request)
            )
        except RulewoodError as error:
            form.add_error(None, str(error))
    shown = {"form": form, "report": report, "lines": lines, "kinds": [*Kind]}
    columns = _columns(request, dataset, options, report) if report else {}
    return table_page(request, dataset, "tables/reading.html", "reading", **shown, **columns)


@require_POST
def answer(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if "give_up" in request.POST:
        team = dataset.team
        return redirect(_next_url(dataset) if uploads.give_up_reading(dataset) else team)
    options = answered(ReadOptions.of(**dataset.options), dataset.questions, request.POST)
    onward = _next_url if dataset.current else _first_url
    return redirect(onward(uploads.read(dataset, user=request.user, options=options)))


def first_read(request: Request, pk: UUID) -> HttpResponse:
    return redirect(_first_url(access.dataset(request.user, pk)))


def original(request: Request, pk: UUID) -> HttpResponseBase:
    dataset = access.dataset(request.user, pk)
    return download(dataset.original.open("rb"), dataset.filename, "application/octet-stream")


def _first_url(read: Dataset | Job) -> str:
    """A new table stops at how it was read only if that is in doubt."""
    snapshot = isinstance(read, Dataset) and read.current
    is_clear = snapshot and not Report.model_validate(snapshot.report).has_doubts
    return read.get_absolute_url() if is_clear else _next_url(read)


def _next_url(read: Dataset | Job, request: Request | None = None) -> str:
    """With the request of a form, its page of columns is kept."""
    if isinstance(read, Job):
        return read.get_absolute_url()
    query = request.GET.urlencode() if request else ""
    return reverse("reading", args=[read.pk]) + (query and f"?{query}")


def _start(dataset: Dataset, options: ReadOptions, report: Report | None) -> tuple[Format, list[str]]:
    """The file's format and first lines, whether or not it has been read."""
    encoding, limits = options.encoding or (report.encoding if report else None), uploads.limits()
    with storage.local_path(dataset.original) as file:
        return format_at(file, limits), first_lines(file, encoding, limits)


def _columns(request: Request, dataset: Dataset, options: ReadOptions, report: Report) -> dict[str, Any]:
    assert dataset.current
    outline, query = snapshots.outline(dataset.current), request.GET.get("q", "").strip().casefold()
    read = [c for c in report.columns if not outline[c.name].notation.recipe and query in c.name.casefold()]
    pages = Paginator(read, _COLUMNS_A_PAGE).get_page(request.GET.get("page"))
    head = snapshots.rows_of(dataset.current, 0, _EXAMPLES, [about.name for about in pages])
    columns = [
        {"about": about, "cells": head[about.name].texts(), "remarks": [*about.remarks()]}
        | {name: getattr(options, name).get(about.name, "") for name in ("types", "case")}
        | {"answered": any(about.name in getattr(options, name) for name in ANSWERS)}
        for about in pages
    ]
    return {"pages": pages, "columns": columns, "wide": len(report.columns) > _COLUMNS_A_PAGE}


urlpatterns = [
    path("teams/<uuid:pk>/upload/", upload, name="upload"),
    path("teams/<uuid:pk>/samples/<slug:slug>/", add_sample, name="add_sample"),
    path("tables/<uuid:pk>/file/", reading, name="reading"),
    path("tables/<uuid:pk>/read/", first_read, name="first_read"),
    path("tables/<uuid:pk>/answer/", answer, name="answer"),
    path("tables/<uuid:pk>/original/", original, name="original"),
]
