from typing import get_args
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.i18n import JavaScriptCatalog, set_language

from trees import access
from trees.http import Request
from trees.models import Job
from trees.samples import SAMPLES
from trees.services import jobs
from trees.services.kinds import APP_KINDS
from trees.services.library import changes
from trees.services.library.items import matching
from trees.services.tables import uploads
from trees.services.tables.goals import Goal
from trees.storage import disk
from trees.views.pages import paged, team_page
from trees.views.repeats import repeatable

_AT_A_GLANCE, _A_PAGE = 15, 50
_KINDS = {
    "": _("Everything"),
    "tables": _("Tables"),
    "models": _("Models"),
    **{name: kind.plural for name, kind in APP_KINDS.items()},
}


def home(request: Request) -> HttpResponse:
    teams = access.teams(request.user)
    team = next((one for one in teams if str(one.pk) == request.session.get("team")), None) or teams.first()
    return redirect(team) if team else render(request, "accounts/no_team.html")


def library(request: Request, pk: UUID) -> HttpResponse:
    """The latest tables and models, or all of one kind by pages."""
    team = access.team(request.user, pk)
    if request.session.get("team") != str(pk):
        request.session["team"] = str(pk)
        with disk.unless_full():
            request.session.save()
        request.session.modified = False
    words, kind = request.GET.get("q", "").strip(), request.GET.get("kind", "")
    datasets = changes.with_last_editor(matching(access.datasets(team), words))
    models = changes.with_last_editor(matching(access.models(team), words))
    if kind in APP_KINDS:
        models = models.filter(kind=kind)
    size = _A_PAGE if kind else _AT_A_GLANCE
    context = {
        "words": words,
        "kind": kind,
        "kinds": _KINDS,
        "datasets": paged(request, datasets, size) if kind in ("", "tables") else None,
        "models": paged(request, models, size) if kind != "tables" else None,
        "unfinished": team.jobs.filter(state__in=Job.UNFINISHED).count(),
        "samples": SAMPLES.values(),
        "goals": get_args(Goal),
        "limits": uploads.limits(),
    }
    return team_page(request, team, "library/library.html", "team", **context)


def compare_ticked(request: Request, pk: UUID) -> HttpResponse:
    team, ticked = access.team(request.user, pk), request.GET.getlist("model")
    if len(ticked) < 2:
        messages.info(request, _("Tick two or more models of one table."))
        return redirect(team)
    first = access.model(request.user, ticked[0])
    return redirect(reverse("side_by_side", args=[first.pk], query={"with": ticked[1:]}))


@login_not_required
@never_cache
def health(request: Request) -> HttpResponse:
    try:
        trouble = "" if jobs.any_worker() else "no worker"
    except (DatabaseError, InterfaceError):
        trouble = "no database"
    return HttpResponse(trouble or "ok", status=503 if trouble else 200, content_type="text/plain")


urlpatterns = [
    path("", home, name="home"),
    path("teams/<uuid:pk>/", library, name="team"),
    path("teams/<uuid:pk>/compare/", compare_ticked, name="compare_ticked"),
    path("healthz", health, name="health"),
    path("language/", repeatable(login_not_required(require_POST(set_language))), name="set_language"),
    path("words.js", login_not_required(JavaScriptCatalog.as_view(packages=["trees"])), name="words"),
]
