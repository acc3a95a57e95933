from operator import attrgetter
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees import access
from trees.http import Request
from trees.models import Dataset, Role, SavedModel, Team
from trees.services.library import changes, trash
from trees.views.pages import paged, team_page


def _contents(team: Team) -> list[Dataset | SavedModel]:
    datasets, models = access.datasets(team, trashed=True), access.models(team, trashed=True)
    items: list[Dataset | SavedModel] = [
        *changes.with_last_editor(datasets),
        *changes.with_last_editor(models),
    ]
    return sorted(items, key=attrgetter("trashed_at"), reverse=True)


def show(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk)
    return team_page(request, team, "library/trash.html", "trash", items=paged(request, _contents(team)))


def delete(request: Request, pk: UUID) -> HttpResponse:
    item = access.item(request.user, pk, Role.EDITOR)
    if request.method == "POST":
        trash.put(item, user=request.user, with_models=request.POST.get("models") == "delete")
        messages.success(request, _("“{name}” is in the trash.").format(name=item))
        return redirect(item.team)
    users = trash.models_using([item]).filter(trashed_at=None) if isinstance(item, Dataset) else ()
    return render(request, "library/delete.html", {"item": item, "team": item.team, "models": users})


@require_POST
def restore(request: Request, pk: UUID) -> HttpResponse:
    item = access.trashed(request.user, pk, Role.EDITOR)
    trash.restore(item, user=request.user)
    return redirect(item)


def empty(request: Request, pk: UUID) -> HttpResponse:
    """The form names what it showed, so that nothing goes which came to the trash since."""
    team = access.team(request.user, pk, Role.OWNER)
    items = {str(item.pk): item for item in _contents(team)}
    asked = request.POST.getlist("item") if request.method == "POST" else request.GET.getlist("item") or items
    if not items.keys() >= {*asked}:
        raise Http404
    if request.method == "POST":
        trash.empty(team, asked, user=request.user)
        return redirect("trash", pk)
    going = [items[one] for one in asked]
    orphans, unvalidated = trash.left_behind(
        [item for item in going if isinstance(item, Dataset)],
        [item for item in going if isinstance(item, SavedModel)],
    )
    context = {"team": team, "items": going, "models": orphans, "unvalidated": unvalidated}
    return render(request, "library/empty.html", context)


urlpatterns = [
    path("teams/<uuid:pk>/trash/", show, name="trash"),
    path("teams/<uuid:pk>/trash/empty/", empty, name="empty_trash"),
    path("library/<uuid:pk>/delete/", delete, name="delete_item"),
    path("library/<uuid:pk>/restore/", restore, name="restore_item"),
]
