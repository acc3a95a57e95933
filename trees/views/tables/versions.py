"""A table's versions: appending a file, and undoing that."""

from collections import defaultdict
from uuid import UUID

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from trees import access
from trees.core.base.errors import RulewoodError
from trees.forms.refit import AppendForm
from trees.http import Request, version_download
from trees.models import Role
from trees.services.tables import appending, versions
from trees.services.tables.profiles import TableProfile
from trees.views.pages import table_page
from trees.views.tables.loading import once_read


@once_read
def listing(request: Request, profile: TableProfile) -> HttpResponse:
    dataset = profile.dataset
    form = AppendForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            return redirect(appending.start_append(dataset, form.cleaned_data["file"], user=request.user))
        except RulewoodError as error:
            form.add_error("file", str(error))
    fitted = defaultdict(list)
    for one in access.models(dataset.team).filter(snapshot__dataset=dataset):
        fitted[one.snapshot.version_id if one.snapshot else None].append(one)
    lines = [
        (line, fitted[line.version.pk if line.version else None])
        for line in versions.lines_of(profile.snapshot)
    ]
    return table_page(request, dataset, "tables/versions.html", "versions", form=form, lines=lines[::-1])


@require_POST
def undo(request: Request, pk: UUID, number: int) -> HttpResponse:
    return redirect(
        appending.start_undo(access.dataset(request.user, pk, Role.EDITOR), number, user=request.user)
    )


def file(request: Request, pk: UUID, number: int) -> HttpResponseBase:
    return version_download(access.dataset(request.user, pk), number)


urlpatterns = [
    path("tables/<uuid:pk>/versions/", listing, name="versions"),
    path("tables/<uuid:pk>/versions/<int:number>/undo/", undo, name="undo_append"),
    path("tables/<uuid:pk>/versions/<int:number>/file/", file, name="version_file"),
]
