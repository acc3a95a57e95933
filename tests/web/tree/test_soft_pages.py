"""Soft cuts on the pages and in the API. tests/core/tree/test_soft_cuts.py works these figures out."""

import pytest
from django.urls import reverse

from tests.web.test_api import Program
from trees.models import Revision


@pytest.fixture
def stump(add_table, fit_tree):
    table = add_table("x,y\n" + "".join(f"{x + 0.5},{'ab'[x > 6]}\n" for x in range(1, 13)))
    return fit_tree(table, {"target": "y"}, algorithm="cart", prune="none")


def test_a_case_near_a_cut_divides(viewer, stump):
    page = viewer.get(reverse("tree_case", args=[stump.pk]), {"value-0": "6.5"}).text
    for words in ("y = a", "between 5.5 and 8.5", "66.7%", "33.3%", "keep the hard cuts"):
        assert words in page
    assert "not borderline" in viewer.get(reverse("tree_case", args=[stump.pk]), {"value-0": "2"}).text
    assert (
        viewer.get(reverse("tree_rules", args=[stump.pk])).text.count("17% of its rows are near a cut") == 2
    )


def test_a_large_tables_rows_near_a_cut_are_counted_on_request(viewer, stump, monkeypatch):
    monkeypatch.setattr("trees.views.rules.listing._ROWS_UNASKED", 11)
    url = reverse("tree_rules", args=[stump.pk])
    unasked, asked = viewer.get(url).text, viewer.get(url, {"near": 1}).text
    assert ("of its rows are near" in unasked, '"?near=1">Count them' in unasked) == (False, True)
    assert ("17% of its rows are near" in asked, "Count them" in asked) == (True, False)


@pytest.fixture
def rare(add_table):
    """An event of one row in ten, and a little more often as x rises."""
    return add_table("x,y\n" + "".join(f"{x + 0.5},{int(x % 10 == 0 or x == 185)}\n" for x in range(200)))


def test_a_weak_split_is_put_in_words(viewer, rare, fit_tree):
    weak = fit_tree(rare, {"target": "y"}, algorithm="cart", prune="none", max_depth=1, min_samples_leaf=60)
    page = viewer.get(reverse("tree_rules", args=[weak.pk])).text
    assert "One of its cuts could as well lie elsewhere" in page
    assert "of its rows are near a cut" not in page


def test_a_case_leads_with_the_probability_of_a_rare_event(viewer, rare, fit_tree):
    weak = fit_tree(rare, {"target": "y"}, algorithm="cart", prune="none", max_depth=1, min_samples_leaf=60)
    page = viewer.get(reverse("tree_case", args=[weak.pk]), {"value-0": "2"}).text
    assert "The probability of y = 1 is " in page
    assert "guided tree" not in page


def test_a_guided_tree_says_why_its_answer_is_not_the_mean(viewer, add_table, fit_tree):
    table = add_table("x,y\n" + "".join(f"{x / 2},{x + x % 7 / 2}\n" for x in range(400)))
    tree = fit_tree(table, {"target": "y"}, algorithm="guided")
    for route in ("tree_rules", "tree_case"):
        assert "its guide’s average" in viewer.get(reverse(route, args=[tree.pk]), {"value-0": "2"}).text


def test_the_api_blends(viewer, stump):
    api, url = Program(viewer, can_write=False), f"/api/models/{stump.pk}/revisions/latest"
    found = api.get(f"{url}/soft-cuts").json()
    assert found["bands"] == [{"node": 0, "column": "x", "low": 5.5, "cut": 7, "high": 8.5}]
    assert [rule["borderline"] for rule in found["rules"]] == pytest.approx([1 / 6, 1 / 6])
    near, far = api.send(f"{url}/soft-score", rows=[{"x": 7.5}, {"x": 1}]).json()["results"]
    assert near["blend"] == pytest.approx({"a": 1 / 3, "b": 2 / 3})
    assert [rule["rule_id"] for rule in near["rules"]] == [2, 1]
    assert far["rules"] == [{"rule_id": 1, "share": 1}]


def test_a_tree_without_rows_stays_hard(viewer, stump):
    Revision.objects.update(snapshot=None)
    page = viewer.get(reverse("tree_case", args=[stump.pk]), {"value-0": "6.5"}).text
    assert "y = a" in page
    assert "borderline" not in page
    answer = Program(viewer).get(f"/api/models/{stump.pk}/revisions/latest/soft-cuts")
    assert answer.status_code == 400
    assert "no table here" in answer.text
