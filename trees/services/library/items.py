"""Finding, describing, publishing and discussing what a team has."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404

from trees import storage
from trees.core.base.i18n import _, english
from trees.core.models.tree.model import Tree
from trees.models import Comment, Dataset, Revision, SavedModel, User
from trees.services.library import changes
from trees.services.library.changes import Item

_MOST_WORDS = 10
_SEARCHED = {
    Dataset: ("name", "description", "filename", "created_by__username"),
    SavedModel: ("name", "description", "snapshot__dataset__name", "created_by__username"),
}


def matching(items: QuerySet[Item], text: str) -> QuerySet[Item]:
    """Those that have every word somewhere."""
    for word in text.replace("\0", " ").split()[:_MOST_WORDS]:
        places = ((f"{field}__icontains", word) for field in _SEARCHED[items.model])
        items = items.filter(Q(*places, _connector=Q.OR))
    return items


@transaction.atomic
def describe(item: Dataset | SavedModel, *, user: User, name: str, description: str) -> None:
    earlier = item.name, item.description
    # A default name that comes back as it was shown still follows the reader's language.
    item.name, item.description = item.name if name == item.name else name, description
    item.save(update_fields=["name", "description", "updated_at"])
    if name != earlier[0]:
        changes.record(item, _("Renamed from {name}").format(name=earlier[0]), user=user)
    if description != earlier[1]:
        changes.record(item, _("Changed the description"), user=user)


@transaction.atomic
def publish(model: SavedModel, revision: Revision | None, *, user: User) -> None:
    """Choose the revision that programs get as "published", or withdraw it."""
    model.published = revision
    model.save(update_fields=["published", "updated_at"])
    number = revision.number if revision else None
    summary = _("Published revision {number}") if revision else _("Withdrew the published revision")
    changes.record(model, summary.format(number=number), user=user, published=number)


def comments(revision: Revision, node: int | None = None) -> QuerySet[Comment]:
    """All of a model's, or those made in any revision on the node that has this one's rule."""
    found = Comment.objects.filter(revision__model=revision.model_id)
    found = found.select_related("created_by", "revision").defer("revision__report")
    return found if node is None else found.filter(place=_place(revision, node))


def comment(revision: Revision, text: str, *, user: User, node: int | None = None) -> None:
    place = "" if node is None else _place(revision, node)
    Comment.objects.create(
        team_id=revision.model.team_id, created_by=user, revision=revision, node=node, place=place, text=text
    )


def _place(revision: Revision, node: int) -> str:
    if revision.model.kind != Tree.kind or node >= (tree := storage.content_of(revision, Tree)).shape.n_nodes:
        raise Http404
    with english():  # the same words for every reader
        return tree.place_of(node)
