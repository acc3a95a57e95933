"""A team's LightGBM and XGBoost models: adding one, and matching it to a table."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from trees import access
from trees.core.base.errors import RulewoodError
from trees.core.data.features import Kind
from trees.core.data.selection import select
from trees.core.guide.outside.files import MOST_MEGABYTES, building
from trees.forms.guides.matching import GuideFileForm, MatchingForm
from trees.http import Request
from trees.models import Role
from trees.services.guides import files, matching
from trees.services.guides.matching import Pairing
from trees.services.tables import snapshots
from trees.views.pages import paged, table_page, team_page

_MOST_OPTIONS = 20_000  # in all the lists of columns on a page
_LIMITS = {"size": MOST_MEGABYTES, "trees": building.MOST_TREES, "nodes": building.MOST_NODES}


def guides(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    if dataset.current is None:
        return redirect(dataset)
    form = GuideFileForm(request.POST, request.FILES) if request.method == "POST" else GuideFileForm()
    if form.is_valid():
        try:
            file = form.cleaned_data["file"]
            return redirect(files.upload(team=dataset.team, user=request.user, file=file, dataset=dataset))
        except RulewoodError as error:
            form.add_error("file", str(error))
    numbers = (column.name for column in snapshots.outline(dataset.current) if column.kind is Kind.NUMBER)
    context = {
        "form": form,
        "guides": paged(request, dataset.team.guidefiles.all()),
        "numbers": [name for name in numbers if name != dataset.roles.get("target")],
        "limits": _LIMITS,
    }
    return table_page(request, dataset, "guides/list.html", "guides", **context)


def guide_file(request: Request, pk: UUID) -> HttpResponse:
    """Of a file that came without a table."""
    guide = access.guide_file(request.user, pk)
    tables = paged(request, access.datasets(guide.team).exclude(current=None))
    return team_page(request, guide.team, "guides/file.html", "", guide=guide, tables=tables)


def guide(request: Request, pk: UUID, guide: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    if (file := access.guide_file(request.user, guide)).team != dataset.team:
        raise Http404
    if dataset.current is None:
        return redirect(dataset)
    pairing = Pairing.of(file, dataset)
    size = min(100, max(10, _MOST_OPTIONS // dataset.current.columns))
    features = paged(request, [*(pairing.questions | pairing.proposals)], size)
    form = MatchingForm(request.POST or None, pairing, [*features], _classes(pairing))
    if form.is_valid():
        matching.save(pairing, form.answers, user=request.user)
        return redirect("guide", pk, guide)
    query = urlencode(
        {"guide": f"file:{file.pk}"} | ({} if dataset.roles else {"target": pairing.roles.target})
    )
    context = {"guide": file, "pairing": pairing, "form": form, "features": features, "query": query}
    return table_page(request, dataset, "guides/matching.html", "guides", **context, **_trial(pairing))


def _classes(pairing: Pairing) -> tuple[str, ...]:
    with suppress(RulewoodError):
        return select(pairing.table, pairing.roles).sample.target.classes
    return ()


def _trial(pairing: Pairing) -> dict[str, Any]:
    try:
        return {} if pairing.questions else {"trial": pairing.trial()}
    except RulewoodError as error:
        return {"fault": str(error)}


@require_POST
def delete(request: Request, pk: UUID) -> HttpResponse:
    guide = access.guide_file(request.user, pk, Role.EDITOR)
    try:
        files.delete(guide, user=request.user)
    except RulewoodError as error:
        messages.error(request, str(error))
        return redirect(guide)
    return redirect(guide.team)


urlpatterns = [
    path("tables/<uuid:pk>/guides/", guides, name="guides"),
    path("tables/<uuid:pk>/guides/<uuid:guide>/", guide, name="guide"),
    path("guides/<uuid:pk>/", guide_file, name="guide_file"),
    path("guides/<uuid:pk>/delete/", delete, name="delete_guide"),
]
