"""What is typed, or left untyped, around a tree's rules."""

import pytest
from django.urls import reverse

from trees import storage
from trees.core.data.conditions import Condition
from trees.services.library.source import Source
from trees.services.rules import rule_sets

# Of 20 rows in each shop, A has 18 events, B 8 and C 1. All rows have 45%, so only A is riskier.
EVENTS = {"A": 18, "B": 8, "C": 1}
SHOPS = "shop,age,y\n" + "".join(f"{s},{i},{int(i < n)}\n" for s, n in EVENTS.items() for i in range(20))


@pytest.fixture
def tree(add_table, fit_tree):
    roles = {"target": "y", "ignore": ["age"]}
    return fit_tree(add_table(SHOPS), roles, {"validation": "none"}, algorithm="id3")


@pytest.mark.parametrize(
    ("first", "default", "expected"),
    [
        (None, "accept", ["decline", "accept"]),
        ("refer", "pass", ["refer", "pass"]),
        ("1", "0", ["1", "0"]),
    ],
)
def test_picked_rules_get_the_outcomes_of_the_set_that_they_join(owner, tree, first, default, expected):
    young = (Condition.of("age", (float("-inf"), 0.5)),)
    policy = rule_sets.Policy(((young, first),) if first else (), default)
    model = rule_sets.create(policy, Source.of(tree), user=owner.user, summary="By hand")
    owner.post(reverse("pick_rules", args=[tree.pk]), {"into": f"set:{model.pk}", "keys": [1, 3]})
    model.refresh_from_db()
    assert [*storage.content_of(model.current).outcomes[-3:-1]] == expected


@pytest.mark.parametrize(
    ("words", "found"), [("<=", 1), ("age<=36.5", 1), ("＜＝", 1), ("≤ 36", 1), (">=", 0)]
)
def test_rules_are_found_by_the_signs_on_a_keyboard(owner, add_table, fit_tree, words, found):
    model = fit_tree(add_table("age,y\n35,a\n36,a\n37,b\n38,b\n"), {"target": "y"})
    assert len(owner.get(reverse("tree_rules", args=[model.pk]), {"words": words}).context["lines"]) == found


@pytest.mark.parametrize("words", ["<=", "<=36.5"])
def test_so_are_nodes(owner, add_table, fit_tree, words):
    model = fit_tree(add_table("age,y\n35,a\n36,a\n37,b\n38,b\n"), {"target": "y"})
    assert owner.get(reverse("tree_search", args=[model.pk]), {"q": words}).json()["nodes"] == [1]


def test_a_case_with_a_mistyped_category_says_so(owner, add_table, fit_tree):
    url = reverse("tree_case", args=[fit_tree(add_table("play_ball"), algorithm="id3").pk])
    assert "There is no category “Suny”. Did you mean “Sunny”?" in owner.get(url, {"value-0": "Suny"}).text
    assert "There is no category" not in owner.get(url, {"value-0": "Sunny"}).text
