"""The name, description, changes and comments of a table or a model."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees import access
from trees.core.models.protocol import Model
from trees.forms.checked import checked
from trees.forms.library.sharing import CommentForm, DescriptionForm
from trees.http import Request
from trees.models import Dataset, Role
from trees.services.library import items
from trees.services.library.made_with import changed_settings
from trees.services.tables import populations
from trees.views.pages import ModelPage, page_asked_for, table_page

_RECENT = 20


def about(request: Request, pk: UUID) -> HttpResponse:
    item = access.item(request.user, pk)
    context: dict[str, object] = {
        "item": item,
        "form": DescriptionForm(initial={"name": item.name, "description": item.description}),
        "changes": item.changes.select_related("user")[:_RECENT],
    }
    if isinstance(item, Dataset):
        return table_page(request, item, "library/about.html", "about", frame="tables/base.html", **context)
    page = ModelPage.of(request, pk, Model)
    context |= {"waterfall": populations.of_model(page.revision), "roles": page.revision.setup.get("roles")}
    context["changed_settings"] = changed_settings(page.revision)
    return page.render("library/about.html", "about", frame="library/model.html", **context)


@require_POST
def describe(request: Request, pk: UUID) -> HttpResponse:
    item = access.item(request.user, pk, Role.EDITOR)
    items.describe(item, user=request.user, **checked(DescriptionForm(request.POST)))
    messages.success(request, _("Saved."))
    return redirect("about", pk)


@require_POST
def rename(request: Request, pk: UUID) -> HttpResponse:
    item = access.item(request.user, pk, Role.EDITOR)
    name = checked(DescriptionForm({"name": request.POST.get("new_name")}))["name"]
    items.describe(item, user=request.user, name=name, description=item.description)
    return redirect(page_asked_for(request, item.get_absolute_url()))


def comments(request: Request, pk: UUID) -> HttpResponse:
    """Viewers may comment too: reviewing a model is their part."""
    page = ModelPage.of(request, pk, Model)
    if request.method == "POST":
        items.comment(
            page.revision, user=request.user, node=_node(request), **checked(CommentForm(request.POST))
        )
        return redirect(request.get_full_path())
    return _thread(page)


@require_POST
def delete_comment(request: Request, pk: UUID, comment: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Model)
    if found := items.comments(page.revision).filter(pk=comment).first():  # or it is deleted already
        if found.created_by != request.user and not access.may(request.user, page.model.team, Role.OWNER):
            raise PermissionDenied
        found.delete()
    return _thread(page)


def _node(request: Request) -> int | None:
    node = request.GET.get("node")
    if node and not (node.isdecimal() and len(node) < 10):
        raise Http404
    return int(node) if node else None


def _thread(page: ModelPage[Model]) -> HttpResponse:
    request, node = page.request, _node(page.request)
    return page.render(
        "library/thread.html",
        "about",
        comments=items.comments(page.revision, node),
        node=node,
        form=CommentForm(auto_id=f"comment-{node}-%s"),
        is_owner=access.may(request.user, page.model.team, Role.OWNER),
    )


urlpatterns = [
    path("library/<uuid:pk>/", about, name="about"),
    path("library/<uuid:pk>/describe/", describe, name="describe"),
    path("library/<uuid:pk>/rename/", rename, name="rename_item"),
    path("models/<uuid:pk>/comments/", comments, name="comments"),
    path("models/<uuid:pk>/comments/<uuid:comment>/delete/", delete_comment, name="delete_comment"),
]
