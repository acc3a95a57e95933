from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path

from trees.views.pages import ModelPage


def explorer(request: HttpRequest, pk: UUID) -> HttpResponse:
    return ModelPage.of(request, pk, "tree").render("models/base.html", "tree")


urlpatterns = [path("models/<uuid:pk>/tree/", explorer, name="tree")]
