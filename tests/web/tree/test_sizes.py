"""A tree at several sizes, and with its cuts rounded."""

import pytest
from django.urls import reverse
from sklearn.metrics import r2_score, roc_auc_score

from tests.web.test_api import Program
from tests.web.tree.test_explorer import latest, url
from trees.core.data.conditions import Condition
from trees.services.library.source import Source
from trees.services.rules import rule_sets


def sizes(client, model):
    rows = client.get(url("quality", model)).context["sizes"]["rows"]
    return {row["leaves"]: row["scores"] for row in rows}


def scores(model):
    """By scikit-learn, on the training and the validation rows."""
    tree, parts = latest(model), Source.of(model).parts()
    found = []
    for sample in (parts.training, parts.validation):
        said = tree.values[tree.leaves_of(sample.table), -1]
        score = r2_score if tree.target.is_numeric else roc_auc_score
        found.append(pytest.approx(score(sample.y, said, sample_weight=sample.weight)))
    return found


@pytest.mark.parametrize("roles", [{"target": "class", "weight": "age"}, {"target": "credit_amount"}])
def test_a_chosen_size_scores_what_the_curve_promised(editor, add_table, fit_tree, roles):
    model = fit_tree(add_table("credit-g"), roles, prune="none", max_leaf_nodes=12)
    curve = sizes(editor, model)
    assert [*curve] == [*range(1, 13)]
    assert model.current.provenance.untouched
    for leaves in (4, 1, 9, 12):
        editor.post(url("choose_size", model), {"leaves": leaves})
        assert latest(model).n_leaves == leaves
        assert curve[leaves] == scores(model)
        assert sizes(editor, model) == curve
    assert model.current.provenance.touches == [("pruning", "validation")]


def test_a_large_tree_is_offered_at_some_sizes_and_a_size_must_exist(editor, add_table, fit_tree):
    model = fit_tree(add_table("credit-g"), algorithm="id3")
    offered = [*sizes(editor, model)]
    assert (offered[0], offered[-1]) == (1, latest(model).n_leaves)
    assert len(offered) < 50
    # The root has four branches.
    assert "cannot be cut to that size" in editor.post(url("choose_size", model), {"leaves": 2}).text


def test_a_later_edit_is_not_lost_by_choosing_a_size(editor, add_table, fit_tree):
    model = fit_tree(add_table("credit-g"), prune="none", max_leaf_nodes=8)
    editor.post(url("choose_size", model), {"leaves": 4})
    editor.post(url("node_name", model, latest(model).shape.n_nodes - 1), {"name": "Watch"})
    assert max(sizes(editor, model)) == 4


def test_rounding_a_tree_does_what_its_preview_said_and_marks_nothing(editor, add_table, fit_tree):
    model = fit_tree(add_table("credit-g"), {"target": "credit_amount"}, prune="none", max_leaf_nodes=8)
    leaf = latest(model).shape.n_nodes - 1
    editor.post(url("node_name", model, leaf), {"name": "Watch"})
    before, page = scores(model), editor.get(url("round_cuts", model), {"share": 0.1})
    editor.post(url("round_cuts", model), {"share": 0.1})
    effects = page.context["effects"].values()
    assert [effect.before["r2"] for effect in effects] == before
    assert [effect.after["r2"] for effect in effects] == scores(model) != before
    assert not any(high % 1 > 0 for high in latest(model).shape.high.tolist())
    assert (latest(model).names, model.current.provenance.untouched) == ({leaf: "Watch"}, True)


def test_a_program_rounds_a_rule_set(owner, add_table, fit_tree, bin_table):
    dataset = add_table("credit-g")
    rule = (Condition.of("credit_amount", (3913.5, float("inf"))),)
    policy = rule_sets.Policy(((rule, "decline"),), "accept")
    model = rule_sets.create(policy, Source.of(fit_tree(dataset)), user=owner.user, summary="Written")
    assert reverse("round_cuts", args=[model.pk]) in owner.get(model.get_absolute_url()).text
    assert "3913.5" in owner.get(url("round_cuts", model)).text
    api, route = Program(owner), f"/api/models/{model.pk}/revisions/1"
    amounts = Source.of(model).parts().training.table["credit_amount"].values
    crossing = sum((amounts > 3913.5) & (amounts <= 4000))
    preview = Program(owner, can_write=False).get(f"{route}/rounding?share=0.1").json()
    assert preview["moves"] == [{"column": "credit_amount", "old": "3913.5", "new": "4000", "rows": crossing}]
    assert preview["training"]["after"]["coverage"] == pytest.approx((amounts > 4000).mean())
    assert api.send(f"{route}/edits", action="round", share=0.1).json()["provenance"]["untouched"]
    assert latest(model).rules[0][0].span[0] == 4000
    assert "changed this model" in api.send(f"{route}/edits", action="round", share=0.1).json()["error"]
    bins = bin_table(dataset, "class", columns=["age"])
    assert (
        "Only a tree, a rule set or" in api.get(f"/api/models/{bins.pk}/revisions/1/rounding").json()["error"]
    )
