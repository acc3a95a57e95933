"""What the pages of a table that has been read have in common."""

from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from trees import access
from trees.models import Role
from trees.services.exploring import Explorer

Page = Callable[[HttpRequest, Explorer], HttpResponse]


def once_read(page: Page) -> Callable[[HttpRequest, UUID], HttpResponse]:
    """Any member may look, and an editor may post. A table that is not read yet leads to its questions."""

    @wraps(page)
    def view(request: HttpRequest, pk: UUID) -> HttpResponse:
        dataset = access.dataset(request.user, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
        if dataset.current is None:
            return redirect("reading", pk)
        return page(request, Explorer(dataset, dataset.current))

    return view
