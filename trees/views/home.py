from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.i18n import JavaScriptCatalog

from trees import access
from trees.models import Job, Role
from trees.samples import SAMPLES
from trees.services import jobs, tables


def home(request: HttpRequest) -> HttpResponse:
    team = access.teams(request.user).first()
    return redirect(team) if team else render(request, "no_team.html")


def library(request: HttpRequest, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk)
    context = {
        "team": team,
        "may_edit": access.may(request.user, team, Role.EDITOR),
        "datasets": access.datasets(team),
        "models": access.models(team),
        "jobs": team.jobs.filter(state__in=Job.UNFINISHED),
        "samples": SAMPLES.values(),
        "limits": tables.limits(),
    }
    return render(request, "library.html", context)


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        trouble = "" if jobs.any_worker() else "no worker"
    except DatabaseError:
        trouble = "no database"
    return HttpResponse(trouble or "ok", status=503 if trouble else 200, content_type="text/plain")


urlpatterns = [
    path("", home, name="home"),
    path("teams/<uuid:pk>/", library, name="team"),
    path("healthz", health, name="health"),
    path("words.js", login_not_required(JavaScriptCatalog.as_view(packages=["trees"])), name="words"),
]
