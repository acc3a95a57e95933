"""A team's members and its record of changes."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trees import access
from trees.forms.accounts.teams import InvitationForm, RoleForm, TeamForm
from trees.forms.checked import checked
from trees.http import Request
from trees.models import Membership, Role
from trees.services.accounts import teams, users
from trees.views.accounts import new_secrets
from trees.views.pages import full_url, paged, team_page


def own_teams(request: Request) -> dict[str, Any]:
    """For the account menu of every page."""
    return {"own_teams": lambda: access.teams(request.user)}


def new_team(request: Request) -> HttpResponse:
    form = TeamForm(request.POST or None)
    if form.is_valid():
        return redirect(users.create_team(owner=request.user, **form.cleaned_data))
    return render(request, "accounts/new_team.html", {"form": form})


def activity(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk)
    changes = team.changes.select_related("user", "dataset", "model")
    return team_page(request, team, "accounts/activity.html", "activity", changes=paged(request, changes))


@never_cache
def members(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk)
    secret = new_secrets.just_made(request, team.invitations.all())
    listed = team.memberships.select_related("user").order_by("-role", "user__username")
    context = {
        "members": [(member, _roles_for(member)) for member in listed],
        "invitations": team.invitations.filter(expires_at__gt=timezone.now()).select_related("created_by"),
        "link": secret and full_url(request, reverse("join", args=[secret])),
        "invitation_form": InvitationForm(),
        "team_form": TeamForm(initial={"name": team.name}),
    }
    return team_page(request, team, "accounts/members.html", "members", **context)


def _roles_for(member: Membership) -> Iterator[tuple[Role, str]]:
    """Each role, with the question to ask first if giving it destroys something."""
    question = _(
        "Give {name} the role {role}? What they made and could no longer make will stop working for good. "
        "Share links: {links}. Open invitations: {invitations}."
    )
    for role in Role:
        links, invitations = (
            lost.exclude(expires_at__lt=timezone.now()).count() for lost in teams.lost_with(member, role)
        )
        words = {"name": member.user, "role": role.label, "links": links, "invitations": invitations}
        yield role, question.format(**words) if links or invitations else ""


@require_POST
def invite(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk, Role.OWNER)
    secret, query = new_secrets.make(request)
    teams.invite(team, user=request.user, secret=secret, **checked(InvitationForm(request.POST)))
    return redirect(reverse("members", args=[pk]) + query)


@require_POST
def withdraw(request: Request, pk: UUID, invitation: UUID) -> HttpResponse:
    get_object_or_404(access.team(request.user, pk, Role.OWNER).invitations, pk=invitation).delete()
    messages.success(request, _("The invitation is withdrawn."))
    return redirect("members", pk)


@require_POST
def set_role(request: Request, pk: UUID, member: int) -> HttpResponse:
    found = get_object_or_404(access.team(request.user, pk, Role.OWNER).memberships, pk=member)
    teams.set_role(found, checked(RoleForm(request.POST))["role"], user=request.user)
    messages.success(request, _("The role is changed."))
    return redirect("members", pk)


@require_POST
def remove(request: Request, pk: UUID, member: int) -> HttpResponse:
    team = access.team(request.user, pk, Role.OWNER)
    found = get_object_or_404(team.memberships.exclude(user=request.user.pk), pk=member)
    teams.set_role(found, None, user=request.user)
    messages.success(request, _("{name} is no longer in the team.").format(name=found.user))
    return redirect("members", pk)


@require_POST
def leave(request: Request, pk: UUID) -> HttpResponse:
    own = get_object_or_404(access.team(request.user, pk).memberships, user=request.user)
    teams.set_role(own, None, user=request.user)
    return redirect("home")


@require_POST
def rename(request: Request, pk: UUID) -> HttpResponse:
    team = access.team(request.user, pk, Role.OWNER)
    teams.rename(team, user=request.user, **checked(TeamForm(request.POST)))
    return redirect("members", pk)


@require_POST
def delete(request: Request, pk: UUID) -> HttpResponse:
    teams.delete(access.team(request.user, pk, Role.OWNER))
    return redirect("home")


urlpatterns = [
    path("teams/new/", new_team, name="new_team"),
    path("teams/<uuid:pk>/activity/", activity, name="activity"),
    path("teams/<uuid:pk>/members/", members, name="members"),
    path("teams/<uuid:pk>/members/<int:member>/role/", set_role, name="set_role"),
    path("teams/<uuid:pk>/members/<int:member>/remove/", remove, name="remove_member"),
    path("teams/<uuid:pk>/invite/", invite, name="invite"),
    path("teams/<uuid:pk>/invitations/<uuid:invitation>/withdraw/", withdraw, name="withdraw_invitation"),
    path("teams/<uuid:pk>/leave/", leave, name="leave_team"),
    path("teams/<uuid:pk>/rename/", rename, name="rename_team"),
    path("teams/<uuid:pk>/delete/", delete, name="delete_team"),
]
