from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees import access
from trees.core.errors import RulewoodError
from trees.core.ingest import Choice, ReadOptions, Report
from trees.models import Role
from trees.samples import SAMPLES
from trees.services import tables
from trees.views.pages import table_page


@require_POST
def upload(request: HttpRequest, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk, Role.EDITOR)
    try:
        if (file := request.FILES.get("file")) is None:
            raise RulewoodError(_("Choose a file to upload."))
        return redirect(tables.upload(team=team, user=request.user, file=file))
    except RulewoodError as error:
        messages.error(request, str(error))
        return redirect(team)


@require_POST
def add_sample(request: HttpRequest, pk: UUID, slug: str) -> HttpResponse:
    team = access.team(request.user, pk, Role.EDITOR)
    if slug not in SAMPLES:
        raise Http404
    return redirect(tables.add_sample(team=team, user=request.user, sample=SAMPLES[slug]))


def columns(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk)
    report = dataset.current and Report.model_validate(dataset.current.report)
    models = access.models(dataset.team).filter(snapshot__dataset=dataset)
    return table_page(request, dataset, "tables/columns.html", "table", report=report, models=models)


@require_POST
def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    options = ReadOptions.of(**dataset.options)
    for number, question in enumerate(dataset.questions):
        for place, choice in enumerate(question["choices"]):
            if request.POST.get(f"question-{number}") == str(place):
                options = Choice(**choice).apply(options)
    return redirect(tables.read(dataset, user=request.user, options=options))


urlpatterns = [
    path("teams/<uuid:pk>/upload/", upload, name="upload"),
    path("teams/<uuid:pk>/samples/<slug:slug>/", add_sample, name="add_sample"),
    path("tables/<uuid:pk>/", columns, name="table"),
    path("tables/<uuid:pk>/file/", columns, name="reading"),
    path("tables/<uuid:pk>/answer/", answer, name="answer"),
]
