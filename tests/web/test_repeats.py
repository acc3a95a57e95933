"""Every form, sent twice, and sent after its sign-in has ended."""

import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse
from django.utils import timezone

from tests.server import PASSWORD
from tests.web.test_routes import STUMP, TABLE, make_library, world  # noqa: F401
from trees import storage
from trees.core.binning import CrossParams
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.derive import STEPS
from trees.core.export import export
from trees.core.validation import Validation
from trees.models import Action, Dataset, Job, Membership, MonitorCount, Role, SavedModel, Team, User
from trees.samples import SAMPLES
from trees.services.accounts import teams, users
from trees.services.bins import crosses
from trees.services.library import revisions, trash
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.tables import deriving, uploads

NEW = "five brown chestnuts"
ACCOUNT = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
SOURCE = {"target": "PlayBall", "columns": ["Outlook", "Wind"]}
BUDGET = {"share": 50, "most": 2, "outcome": "decline", "default": "accept"}
PICK = {"into": "new", "keys": [0, 1]}
RULE = {"save": "", "columns": 0, "c0-test": "in", "c0-values": 1, "outcome": "No", "rev": 1}
# What makes each route do its work. Text that starts with @ is the id of that thing.
FIELDS = {
    "account": {"email": "a@example.com", "password": PASSWORD},
    "change_password": {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW},
    "sign_up": ACCOUNT,
    "tokens": {"name": "nightly", "can_write": 0},
    "new_team": {"name": "Risk"},
    "invite": {"role": 1, "days": 7},
    "set_role": {"role": 2},
    "rename_team": {"name": "Risk"},
    "empty_trash": {"item": "@trashed"},
    "describe": {"name": "Mine"},
    "rename_item": {"new_name": "Mine"},
    "choose_target": {"target": "Wind"},
    "start_goal": {"goal": "tree"},
    "segments": {"segment": 1, "own": ""},
    "comments": {"text": "Why?"},
    "copy_model": {"team": "@team"},
    "new_link": {"title": "Mine", "days": 7},
    "upload": {"file": "x,y\n1,2\n"},
    "versions": {"file": "Outlook,Wind\nSunny,Weak\n"},
    "refit": {"on": "@table", "cuts": "keep", "rev": 2},
    "guides": {"file": STUMP},
    "guide": {"column-0": "blank"},
    "import_model": {"model_file": "@file"},
    "table": {"action": "leave_out", "column": "Wind"},
    "derive": {"column": "Wind", "pattern": "^.", "name": "w"},
    "money": {"save": "", "outcome-0": "accept", "on_event-0": "-5", "on_non_event-0": "1"},
    "population": {"name-0": "Calm", "formula-0": "Wind = 'Weak'"},
    "leaf_outcomes": {"rule-1": "decline", "rest": "accept"},
    "remove_derived": {"name": "first"},
    "tree_prune": {"step": 1, "rev": 2},
    "choose_size": {"leaves": 1, "rev": 2},
    "find_unusual": {"columns": ["Outlook", "Wind"]},
    "round_cuts": {"rev": 1},
    "node_split": {"column": "Wind", "rev": 2},
    "node_prune": {"rev": 2},
    "node_name": {"name": "Fine", "rev": 2},
    "undo": {"rev": 2},
    "redo": {"rev": 3},
    "restore": {"rev": 2},
    "tree_bins": {"columns": "Outlook"},
    "keep_columns": {"columns": "Outlook", "rev": 1},
    "apply_bins": {"table": "@table", "output": "label"},
    "bin_edit": {"bin": 0, "name": "Fine", "rev": 1},
    "classic_card": {"selection": "none"},
    "card_edit": {"term": "Outlook", "text": "The sky", "rev": 1},
    "new_cross": {"first": "Outlook", "second": "Humidity", "significance": 0.9, "rev": 1},
    "cross_edit": {"remove": "", "rev": 2},
    "term_rule": RULE,
    "use_card": {"cut_off": 500, "outcome": "decline", "into": "new"},
    "change_rule": {"number": 1, "remove": "on", "rev": 1},
    "trade_off": {"point": 1},
    "measure_rules": {"table": "@table"},
    "in_force": {"against": "column", "column": "Wind", "declines": "Strong"},
    "score": {"table": "@table"},
    "monitor": {"table": "@table"},
    "monitor_batch": {"remove": "yes"},
    **dict.fromkeys(["roles", "fit", "bin", "mine", "policy", "build_card"], SOURCE),
    **dict.fromkeys(["pick_rules", "pick_mined"], PICK),
    **dict.fromkeys(["budget_rules", "budget_mined"], BUDGET),
    **dict.fromkeys(["new_rule", "edit_rule"], RULE),
}
# They store nothing, or have a test of their own.
APART = {
    "append_batches",
    "undo_append",
    "answer_score",
    "choose_columns",
    "tree_case",
    "setup",
    "reset_password",
    "logout",
}
WRITE = r'(INSERT INTO|UPDATE|DELETE FROM) "trees_(?!action)'


def token_of(client, url="/account/"):
    return re.search(r'data-csrf="(\w+)"', client.get(url).text)[1]


def like(client):
    """The same browser, before it has had the answer."""
    twin = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    twin.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    return twin


@pytest.fixture
def forms(world, owner, editor):  # noqa: F811
    """Each route that takes a form: its name, who sends it, its address, and a function for its fields."""
    table, tree = Dataset.objects.get(), SavedModel.objects.get(kind="tree")
    step = STEPS["extract"].of(kind="extract", column="Outlook", pattern="^.")
    deriving.add(table, "first", step, user=owner.user, limits=uploads.limits())
    revisions.restore(tree.current, tree.current, user=owner.user)
    Membership.objects.filter(user=editor.user).update(role=Role.OWNER)
    trashed = uploads.upload(team=owner.team, user=owner.user, file=ContentFile(b"a\n1\n", "old.csv"))
    trash.put(trashed, user=owner.user)
    ids = world.ids | {"trashed": trashed.pk, "file": export(storage.content_of(tree.current), "json")}
    ages = uploads.add_sample(team=owner.team, user=owner.user, sample=SAMPLES["age_sex"])
    policy = rule_sets.Policy((((Condition.of("年龄", (20.5, 36.5)),), "decline"),), "accept")
    source = Source(ages.current, Roles.of(**ages.roles), Validation.of())
    unround = rule_sets.create(policy, source, user=owner.user, summary="Written")
    own_urls = {
        "round_cuts": reverse("round_cuts", args=[unround.pk]),
        "bin_edit": reverse("bin_edit", args=[ids["bins"], "rename"]) + "?column=Outlook",
        "cross_edit": reverse("cross_edit", args=[ids["bins"]]) + "?column=Outlook × Humidity",
        "node_name": reverse("node_name", args=[tree.pk, 1]),
        "restore_item": reverse("restore_item", args=[trashed.pk]),
        "delete_team": reverse("delete_team", args=[users.create_team(owner=owner.user).pk]),
    }

    def fields_of(name):
        given = FIELDS.get(name, {}).items()
        found = {field: ids[value[1:]] if str(value)[:1] == "@" else value for field, value in given}
        return {k: ContentFile(v.encode(), "new.csv") if k.endswith("file") else v for k, v in found.items()}

    found = []
    for name, route in TABLE.items():
        url = own_urls.get(name) or world.url(route)
        is_repeatable = getattr(resolve(url.partition("?")[0]).func, "repeatable", False)
        if "POST" in route.needs and not name.startswith("api:") and name not in APART and not is_repeatable:
            found.append((name, world.people["stranger" if name == "join" else "owner"], url))
    return found, fields_of


def prepare(name, user):
    if name == "redo":
        revisions.undo(SavedModel.objects.get(kind="tree").current, user=user)
    if name == "cross_edit":
        bins = SavedModel.objects.get(kind="bins").current
        crosses.add(bins, "Outlook", "Humidity", CrossParams(significance=0.9), user=user)
    if name == "monitor_recount":
        MonitorCount.objects.all().delete()
    if name in ("cancel_job", "retry_job"):
        Job.objects.update(state="queued" if name == "cancel_job" else "failed")


def test_every_form_sent_twice_is_done_once_and_answered_alike(forms):
    (routes, fields_of), wrong = forms, []
    for name, person, url in routes:
        token, seen = {"csrfmiddlewaretoken": token_of(person)}, []
        with transaction.atomic():
            prepare(name, person.user)
            for _time in range(2):
                with CaptureQueriesContext(connection) as queries:
                    answer = like(person).post(url, fields_of(name) | token)
                writes = [
                    q for q in queries if re.match(WRITE, q["sql"]) and 'SET "last_login"' not in q["sql"]
                ]
                seen.append(
                    (answer.status_code, answer.get("Location") or answer.content[:200], bool(writes))
                )
            transaction.set_rollback(True)
        (status, first, wrote), again = seen
        if status not in (200, 302) or not wrote or again != (status, first, False):
            wrong.append(f"{name}: {seen}")
    assert len(routes) > 50
    assert not wrong, "\n".join(wrong)


def test_every_form_is_held_while_signed_out_and_changes_nothing(forms):
    routes, fields_of = forms
    for name, person, url in routes:
        if name in ("join", "sign_up"):
            continue
        fields, token, browser = fields_of(name), {"csrfmiddlewaretoken": token_of(person)}, like(person)
        del browser.cookies["rulewood_session"]
        answer = browser.post(url, fields | token)
        assert PASSWORD not in answer.text
        if "password" in str(fields):
            assert answer.url == f"/login/?next={url}"
        else:
            kept = {*dict(answer.context["fields"]), *dict(answer.context["files"])}
            assert (answer.status_code, kept) == (401, {*fields}), name
    assert not Action.objects.exists()


def test_after_another_action_the_same_form_is_meant_again(owner, team):
    token, url = {"csrfmiddlewaretoken": token_of(owner)}, reverse("rename_team", args=[team.pk])
    for name in ("A", "B", "A"):
        owner.post(url, token | {"name": name})
    assert Team.objects.get().name == "A"


def test_another_file_of_the_same_name_and_size_is_no_repeat(owner, team):
    token = {"csrfmiddlewaretoken": token_of(owner)}
    for text in (b"a\n1\n", b"a\n2\n"):
        owner.post(reverse("upload", args=[team.pk]), token | {"file": ContentFile(text, "t.csv")})
    assert Dataset.objects.count() == 2


@pytest.mark.parametrize("way_in", ["setup", "join"])
def test_an_account_that_is_made_twice_is_signed_in_but_not_much_later(client, request, way_in):
    if way_in == "join":
        owner = request.getfixturevalue("owner")
    secret = users.setup_token() or teams.invite(owner.team, user=owner.user, role=Role.VIEWER, days=1)
    url = reverse(way_in, args=[secret])
    fields = ACCOUNT | {"csrfmiddlewaretoken": token_of(client, url)}
    first, second, late = like(client), like(client), like(client)
    for browser in (first, second):
        assert browser.post(url, fields, follow=True).context["user"].username == "newcomer"
    assert first.post(url, fields, follow=True).status_code == first.get(url, follow=True).status_code == 200
    Action.objects.update(started_at=timezone.now() - timedelta(minutes=2))
    assert not late.post(url, fields, follow=True).context["user"].is_authenticated
    assert User.objects.filter(username="newcomer").count() == 1


@pytest.mark.parametrize(("origin", "status"), [("http://testserver", 401), ("http://other.example", 403)])
def test_only_our_own_page_is_offered_another_token(owner, team, origin, status):
    fields = {"name": "Changed", "csrfmiddlewaretoken": "x" * 64}
    answer = like(owner).post(reverse("rename_team", args=[team.pk]), fields, headers={"Origin": origin})
    assert (answer.status_code, "Changed" in answer.text) == (status, status == 401)
    assert Team.objects.get().name != "Changed"
