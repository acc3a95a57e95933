"""The settings that made a model, on its About page."""

import pytest
from django.urls import reverse
from django.utils import translation

from trees.core.data.roles import Roles
from trees.core.rulesets.goal import PolicyParams
from trees.core.validation import Validation
from trees.services.library.made_with import changed_settings, differences
from trees.services.library.source import Source
from trees.services.rules import rule_sets


@pytest.fixture
def table(add_table):
    return add_table("play_ball")


def about(client, item):
    return client.get(reverse("about", args=[item.pk])).text


def test_only_what_was_changed_and_has_an_effect_is_listed(viewer, table, fit_tree):
    own = {"algorithm": "c45", "min_samples_leaf": 0.2, "costs": {"No:Yes": 5}, "subtree_raising": False}
    model = fit_tree(table, **own, cv=7)  # C4.5 prunes without folds
    assert changed_settings(model.current) == [
        ("Algorithm", "C4.5"),
        ("Minimum rows in a leaf", "20%"),
        ("Misclassification costs", "No:Yes=5"),
        ("Subtree raising", "No"),
    ]
    assert '<th scope="row">Minimum rows in a leaf</th><td>20%</td>' in about(viewer, model)
    with translation.override("zh-hans"):
        assert changed_settings(model.current)[0] == ("算法", "C4.5")


def test_defaults_are_said_to_be_so_only_where_there_were_settings(owner, table, fit_tree):
    assert "It was made with the default settings.<" in about(owner, fit_tree(table))
    source = Source(table.current, Roles.of(target="PlayBall"), Validation.of())
    written = rule_sets.create(rule_sets.Policy((), "accept"), source, user=owner.user, summary="By hand")
    assert "default settings" not in about(owner, written) + about(owner, table)


def test_typed_words_stay_as_they_were_typed():
    own, usual = PolicyParams.of(budget=0.07, then="send_letter"), PolicyParams.of(aim="profit")
    assert [*differences(PolicyParams, own.model_dump(), usual.model_dump())] == [
        ("Maximise", "Automatic"),
        ("Budget", "7%"),
        ("Their outcome", "send_letter"),
    ]
