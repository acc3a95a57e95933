"""A tree's leaves with outcomes make a rule set that decides every row as they do."""

import numpy as np
import pytest
from django.urls import reverse

from tests.web.money.recount import PAYOFF, earned, samples
from trees import storage
from trees.core.models.tree.model import Leaves
from trees.core.rulesets.leaves import rules_for
from trees.models import SavedModel


@pytest.fixture
def tree(table, fit_tree):
    return fit_tree(table, algorithm="cart", max_depth=4, prune="none")


@pytest.fixture
def frame_with_leaves(frame, table, tree):
    frame["leaf"] = Leaves(storage.content_of(tree.current)).assign(storage.table_of(table.current)) + 1
    return frame


def made(table):
    """The new rule set's revision, and its outcome for each row."""
    revision = SavedModel.objects.get(kind="rules").current
    rules = storage.content_of(revision)
    return revision, [rules.outcomes[i] for i in rules.assign(storage.table_of(table.current))]


def test_by_best_payoff_on_the_training_rows(owner, table, tree, pay, frame_with_leaves):
    pay()
    leaves = samples(frame_with_leaves)[0].groupby("leaf")
    best = {leaf: max(PAYOFF, key=lambda outcome: earned(rows, outcome)) for leaf, rows in leaves}
    url = reverse("leaf_outcomes", args=[tree.pk])
    owner.post(url, {field.name: field.value() for field in owner.get(url).context["form"]})
    revision, outcomes = made(table)
    assert outcomes == [*frame_with_leaves.leaf.map(best)]
    assert {*outcomes} == {*PAYOFF}
    assert revision.provenance.untouched
    assert "best payoff" in revision.summary


def test_by_hand_without_payoffs(owner, table, tree, frame_with_leaves):
    owner.post(
        reverse("leaf_outcomes", args=[tree.pk]), {"rule-1": "decline", "rule-3": "call", "rest": "accept"}
    )
    revision, outcomes = made(table)
    assert outcomes == [*frame_with_leaves.leaf.map({1: "decline", 3: "call"}).fillna("accept")]
    assert not revision.provenance.untouched


def test_a_leaf_without_an_outcome_is_named(owner, tree):
    page = owner.post(reverse("leaf_outcomes", args=[tree.pk]), {"rule-1": "decline"}).content.decode()
    assert "Rule 2 has no outcome." in page
    assert 'value="decline"' in page


def test_the_api(api, table, tree, pay, frame_with_leaves):
    def give(**body):
        return api.post(f"/api/models/{tree.pk}/revisions/latest/outcomes", body, "application/json")

    assert "Rule 1 has no outcome" in str(give().json())
    pay()
    assert "There is no rule 99" in str(give(outcomes={99: "x"}).json())
    answer = give(outcomes={2: "decline"}, rest="accept", name="Mine").json()
    assert (answer["kind"], answer["name"]) == ("rules", "Mine")
    assert made(table)[1] == [*np.where(frame_with_leaves.leaf == 2, "decline", "accept")]


def test_leaves_that_agree_become_one_rule(tree):
    tree = storage.content_of(tree.current)
    left = tree.shape.below(1)[Leaves(tree).nodes]
    words = [("Decline", "拒绝")[i % 2] if is_left else "accept" for i, is_left in enumerate(left)]
    assert rules_for(tree, words) == ([(tree.conditions_at(1), "Decline")], "accept")
    assert rules_for(tree, ["review"] * tree.n_leaves) == ([], "review")
