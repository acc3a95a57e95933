"""Ordered categories and directions, from the Roles page to trees and rules."""

import json
from random import Random

import pytest
from django.urls import reverse

from tests.web.tables.test_roles import read, roles_of
from tests.web.tree.test_explorer import latest, url
from trees.core.data.roles import Roles
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.tables.roles import set_roles

LEVELS = ["very low", "low", "medium", "high", "very high"]
TOWNS = ["Oslo", "Bern", "Lyon"]


def loans():
    """Risk rises with the level and falls with the income. Towns have no order that their names show."""
    random, lines = Random(0), ["level,town,income,noise,bad"]
    for i in range(1200):
        level, income = "unknown" if i % 25 == 0 else LEVELS[i % 5], random.randrange(100)
        bad = random.random() < 0.3 + 0.1 * (i % 5) - income / 350
        lines.append(f"{level},{TOWNS[i % 3]},{income},{random.randrange(100)},{int(bad)}")
    return "\n".join(lines)


@pytest.fixture
def table(add_table):
    dataset = add_table(loans())
    set_roles(dataset, Roles(target="bad"))
    return dataset


def save(client, table, **orders):
    """Each column's way of ordering, its scale and its direction."""
    fields = {"target": "bad", "columns": ["level", "town", "income", "noise", "bad"]}
    for name, (ordering, scale, direction) in orders.items():
        fields |= {
            f"ordering:{name}": ordering,
            f"scale:{name}": json.dumps(scale),
            f"direction:{name}": direction,
        }
    return client.post(reverse("roles", args=[table.pk]), fields)


def charted(client, table, name):
    page = client.get(reverse("column", args=[table.pk]), {"name": name}).context
    listed = client.get(table.get_absolute_url(), headers={"HX-Request": "true"}).context["pages"]
    assert [row["type"] for row in listed if row["name"] == name] == [page["type"]]
    return page["type"], [(bar["label"], bar["rows"]) for bar in page["bars"]]


def test_proposals_are_shown_and_charted_but_not_stored(owner, viewer, table):
    orders = viewer.get(reverse("roles", args=[table.pk])).context["form"].orders
    assert {name: (list(form.proposal.order), form.proposal.direction) for name, form in orders.items()} == {
        "level": (LEVELS, "rises"),
        "town": ([], "none"),
        "income": ([], "falls"),
        "noise": ([], "none"),
        "bad": ([], "none"),
    }
    assert charted(viewer, table, "level") == (
        "ordered",
        [*zip([*LEVELS, "unknown"], [192, 240, 240, 240, 240, 48], strict=True)],
    )
    save(owner, table, level=("", LEVELS, ""))
    assert roles_of(table) == Roles(target="bad")


def test_what_the_analyst_sets_or_refuses_reaches_charts_and_fits(owner, table, work):
    save(
        owner, table, level=("none", LEVELS, ""), town=("set", TOWNS[:2], "falls"), income=("", None, "none")
    )
    roles = roles_of(table)
    assert roles.ordered == {"level": (), "town": ("Oslo", "Bern")}
    assert roles.direction == {"town": "falls", "income": "none"}
    assert charted(owner, table, "level")[0] == "category"
    assert charted(owner, table, "town") == ("ordered", [(town, 400) for town in TOWNS])
    save(owner, table)  # from a page that was opened before these columns came
    assert roles_of(table) == roles
    owner.post(reverse("fit", args=[table.pk]), {"target": "bad", "columns": ["level", "town"]})
    assert [(f.order, f.direction) for f in latest(work().model).features] == [
        ((), "none"),
        (("Oslo", "Bern"), "falls"),
    ]


@pytest.mark.parametrize(
    ("town", "cause"),
    [
        (("set", ["Oslo"], ""), "at least two values"),
        (("set", {"Oslo": 1, "Bern": 2}, ""), "at least two values"),
        (("set", ["Oslo", "Oslo"], ""), "twice"),
        (("none", TOWNS, "rises"), "A direction needs an order"),
        (("", TOWNS, "rises"), "Give “town” an order"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(owner, table, town, cause):
    assert cause in save(owner, table, town=town).text
    assert roles_of(table) == Roles(target="bad")


def test_a_direction_waits_while_its_column_has_no_order(owner, add_table):
    dataset = add_table("size,bad\n1,0\n2,1\n1,1\n")
    set_roles(dataset, Roles(target="bad", direction={"size": "rises"}))
    read(dataset, owner, types={"size": "category"})
    assert roles_of(dataset).direction == {}
    read(dataset, owner)
    assert roles_of(dataset).direction == {"size": "rises"}


def test_a_rule_is_written_from_one_value_to_another(owner, table, fit_tree):
    model = rule_sets.create(
        rule_sets.Policy((), "accept"), Source.of(fit_tree(table)), user=owner.user, summary=""
    )
    fields = {"columns": 0, "c0-test": "run", "c0-first": 3, "c0-last": 1, "outcome": "decline", "save": ""}
    assert owner.post(url("new_rule", model), {k: v for k, v in fields.items() if k != "save"}).context[
        "samples"
    ]
    owner.post(url("new_rule", model), fields)
    assert latest(model).rules[0][0].include == {"low", "medium", "high"}
    assert "low to high" in owner.get(model.get_absolute_url()).text
    part = owner.get(url("edit_rule", model, 1)).context["form"].conditions[0]
    assert [part[name].value() for name in ("test", "first", "last")] == ["run", 1, 3]
    assert [label for _value, label in part.fields["values"].choices] == [*LEVELS, "unknown"]


def test_a_split_is_made_from_one_value_to_another(owner, table, fit_tree):
    set_roles(table, Roles(target="bad", ordered={"level": LEVELS}))
    model = fit_tree(table, {**table.roles, "ignore": ["income", "noise", "town"]}, max_depth=1)

    def split(node, first, last):
        fields = {"column": "level", "filled_for": "level", "run": "", "first": first, "last": last}
        assert owner.post(url("node_split", model, node), fields).status_code == 200
        return [[name for name in LEVELS if edge.holds(name)] for edge in latest(model).branches(node)]

    assert split(0, 1, 3) == [LEVELS[:1], LEVELS[1:4], LEVELS[4:]]
    form = owner.get(url("node_edit", model, 2)).context["form"]
    assert [one.label for one in form.listed.values()][:3] == LEVELS[1:4]
    assert split(2, 0, 0) == [LEVELS[:2], LEVELS[2:]]
    curve = json.loads(owner.get(url("node_gain_curve", model, 0, 0)).context["chart"])
    assert curve["labels"] == [f"≤ {name}" for name in LEVELS[:4]]
    bars = json.loads(owner.get(url("node", model, 0)).context["histogram"]["chart"])["labels"]
    assert [name for name in bars if name != "unknown"] == LEVELS
