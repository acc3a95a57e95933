"""Faults that users of other tools have met, and degenerate tables."""

import numpy as np
import pandas as pd
import pytest

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.core.data.phrases import conjunction
from trees.core.models.tree.model import rules_of
from trees.estimators import TreeClassifier, TreeRegressor

ALGORITHMS = ["cart", "id3", "c45", "c50", "chaid", "guided"]


def fit(x, y, weight=None, **options):
    return TreeClassifier(**{"prune": "none", **options}).fit(pd.DataFrame({"x": x}), y, weight)


def rules(model):
    features = {feature.name: feature for feature in model.tree_.features}
    return [conjunction(rule.conditions, features) for rule in rules_of(model.tree_)]


def answer(model, value):
    return model.predict(pd.DataFrame({"x": [value]}))[0]


def test_a_small_cut_is_not_rounded():
    model = fit([0.000001, 0.000002, 0.000004, 0.000005], [0, 0, 1, 1])
    assert rules(model) == ["x ≤ 0.000003", "x > 0.000003"]
    assert model.tree_.counts.rows.tolist() == [4, 2, 2]


def test_large_numbers_stay_apart_and_the_cut_itself_goes_left():
    model = fit([20240103, 20240103, 20240105, 20240105], [0, 0, 1, 1])
    assert rules(model) == ["x ≤ 20240104", "x > 20240104"]
    assert answer(model, 20240104) == 0


def test_dates_are_cut_at_a_whole_day():
    model = fit(pd.to_datetime(["2024-03-01", "2024-03-04"]), [0, 1])
    assert rules(model) == ["x ≤ 2024-03-02", "x > 2024-03-02"]


@pytest.mark.parametrize("side", [0, 1])
def test_cart_learns_the_side_of_blanks(side):
    assert answer(fit([1, 2, 8, 9, None, None], [0, 0, 1, 1, side, side]), None) == side


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45", "c50"])
def test_an_unseen_blank_takes_the_heaviest_branch_else_the_first(algorithm):
    assert answer(fit([1, 2, 8, 9], [0, 0, 1, 1], algorithm=algorithm), None) == 0
    assert answer(fit([1, 2, 8, 9, 9], [0, 0, 1, 1, 1], algorithm=algorithm), None) == 1


def test_being_missing_is_a_split_of_its_own():
    assert rules(fit([3, 4, 5, None, None, None], [0, 0, 0, 1, 1, 1])) == ["x is not missing", "x is missing"]


def test_a_new_category_takes_the_heaviest_branch():
    assert answer(fit(["web"] * 3 + ["shop"] * 2, [0, 0, 0, 1, 1], algorithm="id3"), "kiosk") == 0


def test_no_midpoint_uses_a_special_code():
    model = fit([-999, -999, 1, 2, 8, 9], [1, 1, 0, 0, 1, 1], special={"x": [-999]})
    assert rules(model) == ["x ≤ 5 except -999", "x > 5 or x = -999"]
    assert (answer(model, -999), answer(model, -1000)) == (1, 0)


def test_the_leftmost_of_equal_columns_wins_in_any_row_order():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "y": [0, 0, 1, 1]})
    for seed in range(10):
        rows = frame.sample(frac=1, random_state=seed)
        assert rules(TreeClassifier().fit(rows[["a", "b"]], rows["y"])) == ["a ≤ 2.5", "a > 2.5"]


@pytest.mark.parametrize(
    "model",
    [
        *map(TreeClassifier, ALGORITHMS),
        TreeClassifier(prune="reduced_error", splitter="random"),
        TreeRegressor(),
    ],
)
def test_neither_row_order_nor_threads_nor_the_weights_scale_changes_a_tree(model, monkeypatch):
    rng = np.random.default_rng(2)
    X = pd.DataFrame(rng.normal(size=(1_500, 4)).round(2), columns=[*"abcd"]).assign(
        e=rng.choice([*"pqrs"], 1_500)
    )
    y = (X["a"] * X["b"] + (X["e"] == "p") + rng.normal(size=len(X)) > 0).astype(int)
    X, weight, order = X.mask(rng.random(X.shape) < 0.1), rng.uniform(0.1, 2, len(X)), rng.permutation(len(X))
    first = rules(model.fit(X, y, weight))
    monkeypatch.setattr("trees.core.base.threads._WORTH_A_THREAD", 0)
    monkeypatch.setenv("RULEWOOD_THREADS", "3")
    assert len(first) > 1
    assert rules(model.fit(X.iloc[order], y[order], weight[order] * 1000)) == first


def test_default_pruning_keeps_a_segment_whose_majority_is_still_no():
    y = [1] * 40 + [0] * 1960 + [1] * 40 + [0] * 160
    assert rules(fit([0] * 2000 + [1] * 200, y, prune="auto")) == ["x is 0", "x is 1 or more"]


def test_sizes_count_rows_and_rates_use_weights():
    table = [1, 1, 2, 2, 2, 2], [1, 0, 1, 1, 1, 0], [0.5, 10, 0.5, 0.5, 0.5, 10]
    tree = fit(*table).tree_
    assert tree.counts.rows[1:].tolist() == [2, 4]
    assert tree.counts.weight[1:].tolist() == [10.5, 11.5]
    assert tree.values[1:, 1] == pytest.approx([0.0476, 0.1304], abs=5e-5)
    assert fit(*table, min_samples_leaf=3).get_n_leaves() == 1


@pytest.mark.parametrize("class_weight", ["balanced", {1: 5}])
def test_class_weights_change_answers_but_no_rate(class_weight):
    model = fit([0] * 10 + [1] * 10, [0] * 10 + [1] * 3 + [0] * 7, class_weight=class_weight)
    assert answer(model, 1) == 1
    assert model.tree_.values[:, 1] == pytest.approx([0.15, 0, 0.3])
    assert model.tree_.counts.sums[2].tolist() == [7, 3]


def test_a_class_tie_goes_to_the_event_which_is_the_rarer_class():
    x, y = [0, 0, 1, 1], ["a", "b", "b", "b"]
    assert answer(fit(x, y), 0) == "a"
    assert answer(fit(x, y, event="b"), 0) == "b"


def test_an_empty_branch_has_its_parents_rates():
    X = pd.DataFrame({"a": [*"pppqqqqq"], "b": [*"xxyzzzxx"]})
    model = TreeClassifier("id3").fit(X, [1, 1, 0, 0, 0, 0, 0, 0])
    assert model.predict_proba(pd.DataFrame({"a": ["p"], "b": ["z"]}))[0] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c45", "c50", "chaid"])
def test_blanks_can_be_dropped_or_take_the_commonest_value(algorithm):
    x, y = [1, 2, 3, 4, 5, 9, 9, None], [0, 0, 0, 0, 0, 1, 1, 1]
    dropped, filled = (fit(x, y, missing=how, algorithm=algorithm) for how in ("drop", "commonest"))
    assert (dropped.tree_.counts.rows[0], answer(dropped, None)) == (7, 0)
    cut = 5 if algorithm == "chaid" else 7  # the roundest number between the two, or else their midpoint
    assert rules(filled) == [f"x ≤ {cut}", f"x > {cut} or missing"]


def test_blank_answers_are_left_out_and_counted():
    model = fit([1, 2, 3, 4], ["a", None, "b", "b"])
    assert model.tree_.counts.rows[0] == 3
    assert "1 row with a blank" in model.notes_[0]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio", "error"])
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_unpruned_trees_grow_through_splits_that_gain_nothing(algorithm, criterion):
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    assert TreeClassifier(algorithm, criterion=criterion, prune="none").fit(X, y).score(X, y) == 1


def test_the_random_splitter_follows_its_seed():
    frame = datasets.frame("wine")
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    trees = [
        TreeClassifier(splitter="random", prune="none", random_state=seed).fit(X, y) for seed in (1, 1, 2)
    ]
    assert rules(trees[0]) == rules(trees[1]) != rules(trees[2])
    assert trees[2].score(X, y) == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("x", "y"),
    [([7] * 60, [0, 0, 1] * 20), ([None] * 60, [0, 0, 1] * 20), (range(60), [0] * 60), ([1], [0])],
    ids=["constant column", "blank column", "one class", "one row"],
)
def test_a_table_with_nothing_to_learn_gives_a_root(algorithm, x, y):
    model = fit(x, y, algorithm=algorithm, prune="auto")
    assert (rules(model), answer(model, 3)) == (["always"], 0)


@pytest.mark.parametrize(("algorithm", "leaves"), [("cart", 2), ("id3", 50_000), ("c45", 50_000)])
def test_a_category_with_50000_values(algorithm, leaves):
    codes = np.arange(200_000) % 50_000
    X, y = pd.DataFrame({"x": np.char.add("c", codes.astype(str))}), codes % 2
    model = TreeClassifier(algorithm).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (leaves, 1)


def test_a_tree_deeper_than_pythons_recursion_limit():
    X, y = np.arange(6_000)[:, None], np.arange(6_000) // 5 % 2
    model = TreeClassifier(prune="pessimistic").fit(X, y)
    assert model.get_depth() > 1_000
    assert model.score(X, y) == 1


@pytest.mark.parametrize("options", [{"algorithm": "c45"}, {"prune": "pessimistic"}, {"criterion": "gini"}])
def test_settings_for_classes_are_refused_for_a_number(options):
    with pytest.raises(RulewoodError, match="needs classes"):
        TreeRegressor(**options).fit([[1], [2]], [0.5, 1.5])
