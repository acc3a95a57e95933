"""Who may reach what. Every page and API call gets its objects from here.

An outsider gets 404, so that nothing says whether the object exists. A member without the role gets 403.
"""

from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404

from trees.models import Dataset, Job, Membership, Role, SavedModel, Team

Found = TypeVar("Found", Dataset, Job, SavedModel, Team)


def teams(user: Any) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=user.pk) if user.is_active else Team.objects.none()


def role_in(user: Any, team: Team) -> Role | None:
    roles = Membership.objects.filter(user=user.pk, team=team, user__is_active=True)
    role = roles.values_list("role", flat=True).first()
    return Role(role) if role else None


def may(user: Any, team: Team, need: Role) -> bool:
    return (role_in(user, team) or 0) >= need


def datasets(team: Team) -> QuerySet[Dataset]:
    """What a team's lists and forms may offer."""
    return Dataset.objects.filter(team=team).select_related("current").defer("current__report")


def models(team: Team) -> QuerySet[SavedModel]:
    related = SavedModel.objects.filter(team=team).select_related("current", "snapshot__dataset")
    return related.defer("current__report", "snapshot__report")


def team(user: Any, pk: UUID | str, need: Role = Role.VIEWER) -> Team:
    return _checked(user, Team.objects.all(), pk, need)


def dataset(user: Any, pk: UUID | str, need: Role = Role.VIEWER) -> Dataset:
    return _checked(user, Dataset.objects.select_related("team", "current"), pk, need)


def model(user: Any, pk: UUID | str, need: Role = Role.VIEWER, kind: str | None = None) -> SavedModel:
    found = SavedModel.objects.select_related("team", "current", "snapshot__dataset").defer(
        "snapshot__report"
    )
    return _checked(user, found.filter(kind=kind) if kind else found, pk, need)


def job(user: Any, pk: UUID | str, need: Role = Role.VIEWER) -> Job:
    return _checked(user, Job.objects.select_related("team"), pk, need)


def _checked(user: Any, among: QuerySet[Found], pk: UUID | str, need: Role) -> Found:
    try:
        found = among.filter(pk=pk).first()
    except ValidationError:
        found = None
    role = found and role_in(user, found if isinstance(found, Team) else found.team)
    if found is None or role is None:
        raise Http404
    if role < need:
        raise PermissionDenied
    return found
