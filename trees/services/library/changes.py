"""The record of who changed what, and when."""

from typing import TypeVar

from django.db.models import OuterRef, QuerySet, Subquery

from trees.models import Change, Dataset, SavedModel, Team, User

Item = TypeVar("Item", Dataset, SavedModel)


def record(
    subject: Team | Dataset | SavedModel, summary: str, *, user: User | None, published: int | None = None
) -> None:
    Change.objects.create(
        team_id=subject.pk if isinstance(subject, Team) else subject.team_id,
        user=user,
        dataset=subject if isinstance(subject, Dataset) else None,
        model=subject if isinstance(subject, SavedModel) else None,
        subject=subject.name,
        summary=summary,
        published=published,
    )


def with_last_editor(items: QuerySet[Item]) -> QuerySet[Item]:
    """Gives each item a `changed_by`, which is a user's name."""
    own = Change.objects.filter(**{"dataset" if items.model is Dataset else "model": OuterRef("pk")})
    return items.annotate(changed_by=Subquery(own.values("user__username")[:1]))
