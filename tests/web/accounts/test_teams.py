from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.server import PASSWORD
from trees import access
from trees.models import Invitation, Role, Team, User
from trees.services.accounts import users
from trees.services.library import sharing


@pytest.fixture
def invite(owner):
    def invite(role=Role.VIEWER, by=owner):
        return by.post(reverse("invite", args=[by.team.pk]), {"role": role, "days": 7}, follow=True).context[
            "link"
        ]

    return invite


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def about(person, route):
    return reverse(route, args=[person.team.pk, person.user.memberships.get(team=person.team).pk])


def test_an_invitation_makes_one_account_with_its_role(client, team, invite):
    link = invite(Role.EDITOR)
    assert link.split("/")[-2] not in str(Invitation.objects.values().get())
    assert client.post(link, account("newcomer")).url == team.get_absolute_url()
    assert access.role_in(User.objects.get(username="newcomer"), team) == Role.EDITOR
    assert Client().post(link, account("second")).status_code == 404


def test_one_person_can_be_in_several_teams(stranger, team, invite):
    link = invite()
    assert stranger.get(link).status_code == 200
    assert access.role_in(stranger.user, team) is None
    stranger.post(link)
    stranger.post(reverse("new_team"), {"name": "第三组"})
    assert {one.name for one in access.teams(stranger.user)} == {team.name, stranger.team.name, "第三组"}
    stranger.get(stranger.team.get_absolute_url())
    assert stranger.get("/").url == stranger.team.get_absolute_url()


def test_a_member_neither_uses_up_an_invitation_nor_changes_role(owner, team, invite):
    owner.post(invite())
    assert access.role_in(owner.user, team) == Role.OWNER
    assert Invitation.objects.exists()


def test_expired_and_withdrawn_invitations_are_dead(client, owner, team, invite):
    expired = invite()
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = invite()
    owner.post(reverse("withdraw_invitation", args=[team.pk, Invitation.objects.first().pk]))
    assert [client.get(link).status_code for link in (expired, withdrawn)] == [404, 404]


def test_a_removed_member_loses_every_way_in_at_once(owner, editor, team, invite, add_table, fit_tree):
    tree = fit_tree(add_table("play_ball"))
    owner.post(about(editor, "set_role"), {"role": Role.OWNER})
    secret = users.create_token(user=editor.user, name="own", can_write=True)
    link = sharing.create_link(tree.current, user=editor.user, title="Kept", days=None)
    ways = [tree.get_absolute_url(), f"/api/models/{tree.pk}", link.get_absolute_url(), invite(by=editor)]

    def answers():
        return {editor.get(way, headers={"Authorization": f"Bearer {secret}"}).status_code for way in ways}

    assert answers() == {200}
    owner.post(about(editor, "remove_member"))
    assert answers() == {404}
    assert b"not in a team" in editor.get("/").content


def test_a_team_keeps_an_owner(owner, editor, team):
    assert owner.post(reverse("leave_team", args=[team.pk])).status_code == 400
    assert owner.post(about(owner, "set_role"), {"role": Role.VIEWER}).status_code == 400
    assert owner.post(about(editor, "set_role"), {"role": 9}).status_code == 400
    owner.post(about(editor, "set_role"), {"role": Role.OWNER})
    owner.post(reverse("leave_team", args=[team.pk]))
    assert [member.user for member in team.memberships.all()] == [editor.user]


def test_only_an_empty_team_can_be_deleted(owner, stranger, team, add_table):
    add_table("play_ball")
    assert owner.post(reverse("delete_team", args=[team.pk])).status_code == 400
    stranger.post(reverse("delete_team", args=[stranger.team.pk]))
    assert [*Team.objects.all()] == [team]
