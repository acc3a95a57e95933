"""A table's roles change only when the analyst asks."""

import json

import pytest
from django.urls import reverse

from trees import storage
from trees.core.data.role_choices import PER_COLUMN, after_edit, choices_in, fitted_to
from trees.core.data.roles import MAPPING, MONEY, Roles
from trees.core.ingest import ReadOptions
from trees.models import Job
from trees.services.tables import uploads
from trees.services.tables.roles import set_roles

CSV = "a,b,w,debt,part,y\n" + "".join(
    f"{-9 if i % 7 == 0 else i % 11},{i % 5},{1 + i % 3},{i % 4 - 1},"
    f"{'train' if i % 4 else 'test'},{'pq'[i % 2]}\n"
    for i in range(80)
)
OWN = {"target": "y", "event": "p", "weight": "w", "split_by": "part"}
OWN |= {"ignore": ["debt"], "special": {"a": [-9]}, "order": ["b", "a"]}


@pytest.fixture
def table(add_table):
    dataset = add_table(CSV)
    set_roles(dataset, Roles.of(**OWN))
    return dataset


def roles_of(dataset):
    dataset.refresh_from_db()
    return Roles.of(**dataset.roles)


def post(client, route, dataset, query="", **fields):
    return client.post(reverse(route, args=[dataset.pk]) + query, fields)


def read(dataset, person, **options):
    uploads.read(dataset, user=person.user, options=ReadOptions.of(**options))


@pytest.mark.parametrize("route", ["fit", "bin", "mine"])
def test_a_model_with_other_roles_leaves_the_tables_alone(owner, table, add_table, route):
    assert post(owner, route, table, target="part", weight="w", columns=["b"]).status_code == 302
    assert roles_of(table) == Roles.of(**OWN)
    fresh = add_table(CSV)
    assert post(owner, route, fresh, target="part", columns=["b"]).status_code == 302
    fresh.refresh_from_db()
    assert fresh.roles == {}


@pytest.mark.parametrize("route", ["fit", "bin", "mine"])
def test_they_are_saved_when_asked(owner, table, route):
    post(owner, route, table, target="part", columns=["b"], keep_roles="on")
    roles = roles_of(table)
    assert (roles.target, roles.weight, roles.special) == ("part", None, {"a": (-9,)})


def test_a_table_without_roles_offers_its_latest_target(owner, add_table, fit_tree):
    dataset = add_table(CSV)
    fit_tree(dataset, {"target": "part"})
    assert owner.get(reverse("bin", args=[dataset.pk])).context["form"]["target"].value() == "part"


@pytest.mark.parametrize("route", ["fit", "roles"])
def test_a_bad_weight_is_refused_on_the_form(owner, table, route):
    answer = post(owner, route, table, target="y", weight="debt", columns=["a"], keep_roles="on")
    assert "is blank or negative in 20 rows" in answer.text
    assert (roles_of(table), Job.objects.count()) == (Roles.of(**OWN), 0)


@pytest.mark.parametrize(
    "wrong", [{"separator": ";"}, {"header_row": 3}, {"types": {"a": "category", "w": "category"}}]
)
def test_roles_come_back_with_their_columns(owner, table, wrong):
    read(table, owner, **wrong)
    assert (roles_of(table).weight, roles_of(table).special) == (None, {})
    assert "until these columns come back" in owner.get(reverse("roles", args=[table.pk])).text
    read(table, owner)
    assert (roles_of(table), table.role_choices) == (Roles.of(**OWN), [])


def test_what_was_changed_meanwhile_stays_changed(owner, table):
    read(table, owner, types={"a": "category", "w": "category"})
    set_roles(table, roles_of(table).replace(ignore=["b"], split_by=None))
    read(table, owner)
    assert roles_of(table) == Roles.of(**OWN | {"ignore": ["b"], "split_by": None})


def test_each_sheet_gets_its_own_target_back(add_table):
    one, two = (storage.table_of(add_table(text).current) for text in (CSV, "z,k\np,1\nq,2\n"))
    guessed, choices = fitted_to(two, choices_in(OWN))
    choices = after_edit(choices, guessed, {"target": "z", "event": "q"})
    roles, choices = fitted_to(one, choices)
    assert Roles.of(**roles) == Roles.of(**OWN)
    assert Roles.of(**fitted_to(two, choices)[0]) == Roles.of(target="z", event="q")


def test_every_role_is_the_targets_or_names_columns():
    """A role of another shape would need its own case in role_choices.py."""
    assert {*Roles.model_fields} - {*PER_COLUMN} == {
        "target",
        "task",
        "event",
        "weight",
        "split_by",
        *MAPPING,
        *MONEY,
    }


def test_a_form_opened_before_a_column_came_does_not_leave_it_out(owner, table):
    offered = json.dumps(["a", "w", "part", "y"])
    post(owner, "roles", table, target="y", columns=["w", "part", "y"], offered=offered)
    assert roles_of(table).ignore == ("a", "debt")


def test_binning_again_keeps_a_columns_own_codes(owner, table, bin_table, work):
    model = bin_table(table, "y", columns=["a", "b"])
    owner.post(reverse("bin_edit", args=[model.pk, "again"]) + "?column=b", {"special": "4"})
    set_roles(table, Roles.of(**OWN | {"special": {"a": [-9, 10]}}))
    for _round in range(2):
        post(owner, "bin", table, f"?model={model.pk}", target="y", columns=["a", "b"], keep_roles="on")
        model = work().model
        codes = {feature.name: feature.special for feature in storage.content_of(model.current).used_features}
        assert codes == {"a": (-9, 10), "b": (4,)}
    assert roles_of(table).special == {"a": (-9, 10)}
