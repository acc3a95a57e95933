"""A model's revisions, and moving among them."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees.core.models.protocol import Model
from trees.http import Request
from trees.models import Role
from trees.services.library import revisions
from trees.views.pages import ModelPage, page_asked_for


@never_cache
def history(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model)
    listed = page.model.revisions.select_related("created_by").defer("report")
    return page.render(
        "library/history.html", "history", revisions=Paginator(listed, 100).get_page(request.GET.get("page"))
    )


@require_POST
def undo(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    revisions.undo(page.revision, user=request.user)
    return _back(page)


@require_POST
def redo(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    revisions.redo(page.revision, user=request.user)
    return _back(page)


@require_POST
def restore(request: Request, pk: UUID, number: int) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    revisions.restore(
        page.revision, get_object_or_404(page.model.revisions, number=number), user=request.user
    )
    return _back(page)


def _back(page: ModelPage[Model]) -> HttpResponse:
    return redirect(page_asked_for(page.request, page.model.get_absolute_url()))


urlpatterns = [
    path("models/<uuid:pk>/history/", history, name="history"),
    path("models/<uuid:pk>/undo/", undo, name="undo"),
    path("models/<uuid:pk>/redo/", redo, name="redo"),
    path("models/<uuid:pk>/restore/<int:number>/", restore, name="restore"),
]
