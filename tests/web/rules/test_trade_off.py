"""Policies in money, and the trade-off curve, against pandas."""

import numpy as np
import pytest
from django.urls import reverse

from tests.customers import PAYOFF, customers, profit
from trees import storage
from trees.core.data.roles import Roles
from trees.models import SavedModel
from trees.services.accounts import users
from trees.services.library.champions import Champion
from trees.services.swap import in_force
from trees.services.tables.roles import set_roles

PAID = {outcome: "; ".join(sides) for outcome, sides in PAYOFF.items()}
CUSTOMERS = customers(1500).assign(part=np.tile(["train", "train", "test"], 500))
HELD_OUT = (CUSTOMERS.part == "test").to_numpy()
FIELDS = {
    "target": "churn",
    "columns": [*CUSTOMERS],
    "split_by": "part",
    "training_label": "train",
    "max_rules": 2,
}


@pytest.fixture
def table(add_table):
    table = add_table(CUSTOMERS.to_csv(index=False))
    set_roles(table, Roles.of(target="churn", amount="value", payoff=PAID))
    return table


@pytest.fixture
def api(editor):
    headers = {"Authorization": f"Bearer {users.create_token(user=editor.user, name='test', can_write=True)}"}

    def api(path, body=None):
        if body is None:
            return editor.get(f"/api{path}", headers=headers)
        return editor.post(f"/api{path}", body, "application/json", headers=headers)

    return api


def taken_by(model):
    rules = storage.content_of(model.current)
    return rules.assign(storage.table_of(model.snapshot)) < len(rules.rules)


def recount(taken):
    held = CUSTOMERS[HELD_OUT]
    taken = taken[HELD_OUT]
    return {
        "coverage": taken.mean(),
        "rate": held.churn[taken].mean(),
        "left_rate": held.churn[~taken].mean(),
        "amount_share": held.value[taken].sum() / held.value.sum(),
        "profit": profit(held, taken),
    }


def agrees(figures, taken):
    expected = recount(taken)
    return {name: figures[name] for name in expected} == pytest.approx(expected)


def test_one_click_follows_the_payoff_table(editor, table, work):
    editor.post(reverse("start_goal", args=[table.pk]), {"goal": "policy"})
    model = work().model
    assert model.name == "Contact policy for churn by profit"
    assert "contacted" in model.current.headline
    assert storage.content_of(model.current).outcomes[-2:] == ("contact", "skip")
    assert "Every row gets “contact”" in editor.get(reverse("rules_quality", args=[model.pk])).text
    assert model.current.provenance.untouched
    editor.post(reverse("trade_off_around", args=[model.pk]))
    assert "Whatever pays" in editor.get(work().result_url).text


def test_every_point_builds_the_policy_that_it_measured(editor, viewer, table, work):
    editor.post(reverse("policy", args=[table.pk]), FIELDS | {"curve": ""})
    url = work().result_url
    points = editor.get(url).context["curve"].points
    assert len(points) >= 6
    for point in points:
        assert editor.post(url, {"point": point["number"]}).status_code == 302
        model = SavedModel.objects.latest("created_at")
        assert agrees(point["figures"][1], taken_by(model))
        assert taken_by(model)[~HELD_OUT].mean() <= (point["params"]["budget"] or 1)
        assert model.current.provenance.touches == [("choosing", "validation")]
    assert "no point 99" in editor.post(url, {"point": 99}).text
    assert 'name="point"' not in viewer.get(url).text
    assert url in editor.get(reverse("policy", args=[table.pk])).text


def test_the_policy_in_force_is_marked_and_gets_a_rival_of_its_size(editor, table, work):
    in_force.put(table, Champion.of(formula="calls > 6"), user=editor.user)
    editor.post(reverse("policy", args=[table.pk]), FIELDS | {"curve": ""})
    page, called = editor.get(work().result_url), (CUSTOMERS.calls > 6).to_numpy()
    curve = page.context["curve"]
    assert "In force: calls &gt; 6" in page.text
    assert agrees(curve.in_force["figures"][1], called)
    budgets = [point["params"]["budget"] or 1 for point in curve.points]
    assert any(0 <= budget - called[~HELD_OUT].mean() < 1e-4 for budget in budgets)


def test_the_form_offers_the_event_and_shows_the_money(editor, table):
    page = editor.get(reverse("policy", args=[table.pk])).text
    assert all(words in page for words in ("Taken as 2 classes.", 'name="event"', "contact, skip"))


def test_the_api_draws_a_curve_in_amounts_and_keeps_a_point(api, table, work):
    asked = {"roles": {"target": "churn", "split_by": "part"}, "validation": {"training_label": "train"}}
    params = {"aim": "amount", "budget_in": "amount", "budget": 0.07, "max_rules": 1}
    job = api(f"/tables/{table.pk}/trade-off", asked | {"params": params}).json()["id"]
    assert api(f"/jobs/{job}/trade-off").status_code == 404
    work()
    curve = api(f"/jobs/{job}/trade-off").json()
    assert (curve["outcome"], curve["in_force"], curve["provenance"]["untouched"]) == ("contact", None, True)
    assert all(point["training"]["amount_share"] <= point["params"]["budget"] for point in curve["points"])
    [point] = [point for point in curve["points"] if point["params"]["budget"] == 0.07]
    made = api(f"/jobs/{job}/trade-off/choose", {"point": point["number"], "name": "Offers"}).json()
    assert agrees(point["validation"], taken_by(SavedModel.objects.get(pk=made["id"], name="Offers")))


def test_a_highest_rate_holds_on_the_training_rows(editor, table, work):
    editor.post(reverse("policy", args=[table.pk]), FIELDS | {"aim": "events", "max_rate": 10})
    model = work().model
    assert 0.08 < CUSTOMERS.churn[~taken_by(model) & ~HELD_OUT].mean() <= 0.1
    assert agrees(model.current.report["yardsticks"]["policy"][1], taken_by(model))


@pytest.mark.parametrize(
    ("fields", "wrong"),
    [
        ({"aim": "profit"}, "aim"),
        ({"budget_in": "amount"}, "budget_in"),
        ({"budget": 10, "max_rate": 10}, "max_rate"),
    ],
)
def test_the_form_refuses_what_the_table_cannot_give(editor, add_table, fields, wrong):
    url = reverse("policy", args=[add_table(CUSTOMERS.to_csv(index=False)).pk])
    assert [*editor.post(url, FIELDS | fields).context["form"].errors] == [wrong]


def test_a_curve_of_noise_says_why_it_is_empty(editor, add_table, work):
    table = add_table(CUSTOMERS[["noise", "churn"]].to_csv(index=False))
    editor.post(reverse("policy", args=[table.pk]), {"target": "churn", "columns": ["noise"], "curve": ""})
    assert "No rule is offered" in editor.get(work().result_url).text


def test_a_number_is_traded_off_by_the_share_of_its_total(editor, add_table, work):
    table = add_table(CUSTOMERS.assign(spend=CUSTOMERS.value * CUSTOMERS.calls).head(400).to_csv(index=False))
    fields = {"target": "spend", "columns": ["value", "calls"], "purpose": "targeting", "max_rules": 1}
    editor.post(reverse("policy", args=[table.pk]), fields | {"curve": ""})
    assert editor.get(work().result_url).context["columns"] == ["Share “contact”", "Caught"]
