"""Names, next steps, and the way from a list of models to their comparison."""

import pytest
from django.urls import reverse

from trees.models.library import NAME_LENGTH
from trees.services.library import names


@pytest.fixture
def table(add_table):
    return add_table("play_ball")


def test_a_name_says_what_differs_from_its_namesake(table, fit_tree):
    fits = [{}, {}, {"max_depth": 1}, {"max_depth": 1}, {"min_samples_leaf": 0.2}]
    fits += [{"roles": {"target": "PlayBall", "ignore": ["Wind"]}}]
    assert [fit_tree(table, **one).name.removeprefix("CART tree for PlayBall") for one in fits] == [
        "",
        " (2)",
        " (Maximum depth: 1)",
        " (Maximum depth: 1, 2)",
        " (Minimum rows in a leaf: 20%)",
        " (without Wind)",
    ]


def test_every_kind_is_told_apart_but_only_within_its_table(table, add_table, bin_table):
    made = [bin_table(one, "PlayBall").name for one in (table, table, add_table("play_ball"))]
    assert made == ["Bins for PlayBall", "Bins for PlayBall (2)", "Bins for PlayBall"]


def test_a_typed_name_stays_as_it_was_typed(table, bin_table):
    assert [bin_table(table, "PlayBall", name="Mine").name for _ in range(2)] == ["Mine", "Mine"]


def test_the_longest_name_keeps_its_ending(table, fit_tree):
    tree = fit_tree(table)
    tree.name = "x" * NAME_LENGTH
    tree.save()
    assert names.unique(tree.name, "tree", table.current, tree.setup) == "x" * (NAME_LENGTH - 4) + " (2)"


def test_renaming_stays_on_the_page_and_keeps_the_description(owner, table):
    owner.post(reverse("describe", args=[table.pk]), {"name": "Old", "description": "Fourteen days"})
    rows = reverse("rows", args=[table.pk])
    assert owner.post(reverse("rename_item", args=[table.pk]), {"new_name": "New", "next": rows}).url == rows
    owner.post(reverse("rename_item", args=[table.pk]), {"new_name": " "})
    table.refresh_from_db()
    assert (table.name, table.description) == ("New", "Fourteen days")


def test_the_next_steps_follow_the_page_and_what_is_done(owner, viewer, table, fit_tree, work):
    tree = fit_tree(table)

    def after(route):
        return [words for _url, words in owner.get(reverse(route, args=[tree.pk])).context["suggestions"]()]

    assert after("tree") == ["See the segments and get a list", "Check how well it holds"]
    assert after("quality") == ["Export and verify", "Write the report"]
    owner.post(reverse("verify", args=[tree.pk]))
    work()
    assert after("tree") == ["Write the report", "Publish it"]
    owner.post(reverse("publish", args=[tree.pk]), {"rev": 1})
    assert after("tree") == ["Write the report", "Monitor new rows"]
    assert "Next:" not in viewer.get(tree.get_absolute_url()).text


def test_ticked_models_are_set_side_by_side(owner, table, fit_tree):
    first, second, third = (fit_tree(table).pk for _each in range(3))
    url = reverse("compare_ticked", args=[owner.team.pk])
    wanted = f"{reverse('side_by_side', args=[first])}?with={second}&with={third}"
    assert owner.get(url, {"model": [first, second, third]}).url == wanted
    assert "Tick two or more" in owner.get(url, {"model": first}, follow=True).text
