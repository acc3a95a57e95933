"""A team's members, and the invitations that bring them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.models import Invitation, Membership, Role, ShareLink, Team, User
from trees.models.sharing import digest_of, new_secret
from trees.services.library import changes, trash


def invite(team: Team, *, user: User, role: Role, days: int, note: str = "", secret: str = "") -> str:
    """Gives the link's secret, which is stored nowhere."""
    secret, expires_at = secret or new_secret(), timezone.now() + timedelta(days=days)
    Invitation.objects.create(
        team=team, created_by=user, role=role, note=note, expires_at=expires_at, digest=digest_of(secret)
    )
    return secret


@transaction.atomic
def accept(invitation: Invitation, *, user: User) -> None:
    """A member who opens the link, as its maker may, leaves it unused."""
    if invitation.team.memberships.filter(user=user).exists():
        return
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise RulewoodError(_("This invitation has been used or withdrawn. Ask for another."))
    Membership.objects.create(team=invitation.team, user=user, role=invitation.role)
    summary = _("Joined with the role {role}").format(role=_title(Role(invitation.role)))
    changes.record(invitation.team, summary, user=user)


def _title(role: Role) -> str:
    """In every language, as it is stored. Its label has only the reader's."""
    return {Role.VIEWER: _("Viewer"), Role.EDITOR: _("Editor"), Role.OWNER: _("Owner")}[role]


def lost_with(member: Membership, role: Role | None) -> tuple[QuerySet[ShareLink], QuerySet[Invitation]]:
    """The links and invitations that a member made and could no longer make. They may have kept copies."""
    links, invitations = member.team.sharelinks, member.team.invitations
    return (
        links.filter(created_by=member.user) if role in (None, Role.VIEWER) else links.none(),
        invitations.filter(created_by=member.user) if role != Role.OWNER else invitations.none(),
    )


@transaction.atomic
def set_role(member: Membership, role: Role | None, *, user: User) -> None:
    """None removes the member. What is `lost_with` the role goes too."""
    team = Team.objects.select_for_update().get(pk=member.team_id)
    if role != Role.OWNER and not team.memberships.filter(role=Role.OWNER).exclude(pk=member.pk).exists():
        raise RulewoodError(_("A team needs an owner. Make someone else an owner first."))
    for lost in lost_with(member, role):
        lost.delete()
    if role is None:
        member.delete()
        summary = _("Removed {name}").format(name=member.user)
    else:
        team.memberships.filter(pk=member.pk).update(role=role)
        summary = _("Gave {name} the role {role}").format(name=member.user, role=_title(role))
    changes.record(team, summary, user=user)


@transaction.atomic
def rename(team: Team, name: str, *, user: User) -> None:
    if name == team.name:  # a default name then still follows the reader's language
        return
    summary = _("Renamed from {name}").format(name=team.name)
    team.name = name
    team.save(update_fields=["name"])
    changes.record(team, summary, user=user)


@transaction.atomic
def delete(team: Team) -> None:
    if team.datasets.exists() or team.savedmodels.exists():
        raise RulewoodError(_("Delete the team’s tables and models and empty its trash first."))
    with trash.removing_files():
        team.delete()
