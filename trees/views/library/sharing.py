"""Publishing a revision, copying it to another team, and the links that show it to anyone."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from trees import access, storage
from trees.core.export import DIALECTS
from trees.core.export.disclosure import TINY, disclosure
from trees.core.export.reports.sheets import notes_of, sheets_of
from trees.core.models.protocol import Model
from trees.core.models.sheets import Sheet
from trees.forms.checked import checked
from trees.forms.library.sharing import LinkForm
from trees.http import Request, export_download
from trees.models import Role, ShareLink
from trees.services.deliver.exports import Export
from trees.services.library import items, sharing
from trees.views.pages import ModelPage, full_url, paged

_RULES_A_PAGE, _COLUMNS_A_PAGE = 100, 20
_SHEET_BYTES = 200  # a cell's, roughly


def share(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model)
    links = ShareLink.objects.filter(revision__model=page.model).select_related("revision", "created_by")
    return page.render(
        "library/share.html",
        "share",
        links=links.defer("revision__report"),
        site=full_url(request, "/")[:-1],
        now=timezone.now(),
        teams=access.teams(request.user, Role.EDITOR).exclude(pk=page.model.team_id),
    )


@require_POST
def publish(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    items.publish(page.model, None if "withdraw" in request.POST else page.revision, user=request.user)
    return _back(page)


def new_link(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    if request.method != "POST":
        return _review(page, "library/new_link.html", form=LinkForm(initial={"title": page.model.name}))
    sharing.create_link(page.revision, user=request.user, **checked(LinkForm(request.POST)))
    messages.success(request, _("The link is ready. Copy it below."))
    return _back(page)


@require_POST
def revoke_link(request: Request, pk: UUID, link: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    sharing.revoke(get_object_or_404(ShareLink, pk=link, revision__model=page.model), user=request.user)
    messages.success(request, _("The link no longer works."))
    return _back(page)


def copy(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model, Role.EDITOR)
    team = access.team(request.user, request.POST.get("team") or request.GET.get("team", ""), Role.EDITOR)
    if request.method != "POST":
        return _review(page, "library/copy.html", receiver=team)
    return redirect(sharing.copy(page.revision, team, user=request.user))


def _review(page: ModelPage[Model], template: str, **context: Any) -> HttpResponse:
    reveals = disclosure(page.content)
    # As pairs, since a template would take a column called "items" for the method.
    context |= {"shown_values": [*reveals.values.items()], "recipes": [*reveals.recipes.items()]}
    return page.render(template, "share", reveals=reveals, tiny_rows=TINY, **context)


def _back(page: ModelPage[Model]) -> HttpResponse:
    return redirect(reverse("share", args=[page.model.pk]) + page.query)


def _for_link_holders(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def opened(request: Request, secret: str, **more: Any) -> HttpResponseBase:
        response = view(request, access.link(secret), **more)
        response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return login_not_required(never_cache(require_safe(opened)))


@_for_link_holders
def shared(request: Request, link: ShareLink) -> HttpResponse:
    """Its template is given nothing of the team, the table or the model's row."""
    content = sharing.content_of(link.revision)
    key = "sheets", link.revision.file.name, get_language()
    tables = storage.kept(key, lambda: [*map(_table, sheets_of(content))], _bytes_of)
    if len(tables) == 1:
        pages = paged(request, tables[0]["rows"], _RULES_A_PAGE)
        tables = [tables[0] | {"rows": pages}]
    else:
        tables = pages = paged(request, tables, _COLUMNS_A_PAGE)  # type: ignore[assignment]
    context: dict[str, Any] = {
        "title": link.title,
        "secret": link.secret,
        "notes": notes_of(content),
        "dialects": DIALECTS,
    }
    context |= {"tables": tables, "pages": pages, "formats": sharing.formats_of(content.kind)}
    return render(request, "library/shared.html", context)


def _table(sheet: Sheet) -> dict[str, Any]:
    is_figure = [series.style != "text" for series in sheet.columns.values()]
    head, *rows = ([*zip(row, is_figure, strict=True)] for row in (sheet.columns, *sheet.shown_rows()))
    return {"title": sheet.title, "summary": sheet.summary, "head": head, "rows": rows}


def _bytes_of(tables: list[dict[str, Any]]) -> int:
    return _SHEET_BYTES * sum(len(table["head"]) * len(table["rows"]) for table in tables)


@_for_link_holders
def shared_file(request: Request, link: ShareLink, format: str) -> HttpResponseBase:
    if format not in sharing.formats_of(link.revision.model.kind):
        raise Http404
    options = {name: request.GET.get(name) or None for name in ("dialect", "derived")}
    wanted = Export.of(link.revision, format, shared=True, **options)
    return export_download(request, wanted.asked(None), link.title, format)


urlpatterns = [
    path("models/<uuid:pk>/share/", share, name="share"),
    path("models/<uuid:pk>/publish/", publish, name="publish"),
    path("models/<uuid:pk>/copy/", copy, name="copy_model"),
    path("models/<uuid:pk>/links/new/", new_link, name="new_link"),
    path("models/<uuid:pk>/links/<uuid:link>/revoke/", revoke_link, name="revoke_link"),
    path("shared/<slug:secret>/", shared, name="shared"),
    path("shared/<slug:secret>/<slug:format>/", shared_file, name="shared_file"),
]
