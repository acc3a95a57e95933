"""Letting a model leave its team. What leaves is made from the trimmed model alone, never from rows."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from trees import storage
from trees.core.base.i18n import _
from trees.core.export import Format, formats_for
from trees.core.models.protocol import Model
from trees.models import Revision, SavedModel, ShareLink, Team, User
from trees.services.library import changes, revisions

# Named one by one, so that a new format is not shared until someone has thought about it.
_SHARED = (
    "text",
    "markdown",
    "csv",
    "xlsx",
    "json",
    "sql",
    "sas",
    "python",
    "pmml",
    "dot",
    "svg",
    "png",
    "pdf",
)


def content_of(revision: Revision) -> Model:
    return storage.content_of(revision).trimmed()


def formats_of(kind: str) -> dict[str, Format]:
    return {name: format for name, format in formats_for(kind).items() if name in _SHARED}


@transaction.atomic
def create_link(revision: Revision, *, user: User, title: str, days: int | None) -> ShareLink:
    changes.record(
        revision.model, _("Made a link to revision {number}").format(number=revision.number), user=user
    )
    return ShareLink.objects.create(
        team_id=revision.model.team_id,
        created_by=user,
        revision=revision,
        title=title,
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )


@transaction.atomic
def revoke(link: ShareLink, *, user: User) -> None:
    link.delete()
    summary = _("Revoked a link to revision {number}").format(number=link.revision.number)
    changes.record(link.revision.model, summary, user=user)


def copy(revision: Revision, team: Team, *, user: User) -> SavedModel:
    """As if it had been imported there: without rows, history or comments."""
    model = revision.model
    with storage.Batch() as batch:
        first = revisions.draft(batch, content_of(revision), headline=revision.headline, report={})
        with transaction.atomic():
            summary = _("Copied revision {number} to {team}").format(number=revision.number, team=team)
            changes.record(model, summary, user=user)
            return revisions.create(
                first,
                user=user,
                name=model.name,
                summary=_("Copied from another team"),
                team=team,
                description=model.description,
            )
