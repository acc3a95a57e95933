"""CHAID's split details, and the settings that only some algorithms have."""

import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from tests.web.tree.test_fitting import submit
from trees import storage

BY_HAND = {"a": (40, 10), "b": (10, 40), "c": (38, 12), "d": (25, 25)}  # as in the core's test
TABLE = "x,same,y\n" + "".join(f"{x},k,no\n" * no + f"{x},k,yes\n" * yes for x, (no, yes) in BY_HAND.items())


def words(response):
    return re.sub(r"\s+", " ", strip_tags(response.text.replace("<td", " <td").replace("<dd", " <dd")))


def test_the_split_details_have_the_merges_the_test_and_the_adjustment(viewer, add_table, fit_tree):
    model = fit_tree(add_table(TABLE), {"target": "y"}, {"validation": "none"}, algorithm="chaid")
    said = words(viewer.get(reverse("node_details", args=[model.pk, 0])))
    assert "Best 46.77 2 6 4.19e-10" in said
    assert "Only one value here" in said
    assert "(78 − 56.5)² / 56.5" in said
    assert "= a = c 0.6292" in said


def test_only_the_chosen_algorithms_settings_are_kept(editor, add_table, work):
    typed = {"costs": "bad:good=5", "alpha_split": 0.01, "winnow": "on", "criterion": "entropy"}
    submit(editor, add_table("credit-g"), algorithm="chaid", **typed)
    params = work().model.setup["params"]
    assert [params[name] for name in typed] == [{"bad:good": 5}, 0.01, False, None]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"costs": "bad=5"}, "ACTUAL:PREDICTED"),
        ({"algorithm": "chaid", "alpha_merge": 5}, "less than or equal to 1"),
        ({"algorithm": "guided", "target": "age", "guide": "learner:c50"}, "C5.0 needs classes"),
    ],
)
def test_a_mistake_is_named(editor, add_table, fields, cause):
    assert cause in submit(editor, add_table("credit-g"), **fields).text


def test_boosted_c50_guides_a_tree_that_has_an_untouched_test(editor, add_table, work):
    dataset = add_table("credit-g")
    submit(editor, dataset, algorithm="guided", guide="learner:c50")
    model = work().model
    assert storage.content_of(model.current).n_leaves > 1
    assert not model.current.provenance.warning
    assert "The guide is “Boosted C5.0”" in editor.get(reverse("fidelity", args=[model.pk])).text
    again = editor.get(reverse("fit", args=[dataset.pk]), {"model": model.pk}).context["form"]
    assert again["guide"].value() == "learner:c50"
