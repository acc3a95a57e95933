"""CART against scikit-learn and rpart."""

import math

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests import datasets
from trees.estimators import TreeClassifier, TreeRegressor

CLASSES = ["iris", "diabetes", "glass", "wine", "titanic_engineered", "age_sex"]
CASES = [
    *((name, criterion) for name in CLASSES for criterion in ("gini", "entropy")),
    ("cpu", "squared_error"),
]


def case(name, criterion, **options):
    known, frame = datasets.expected("sklearn_cart")["tables"][name], datasets.frame(name)
    model = (TreeRegressor if name == "cpu" else TreeClassifier)(criterion=criterion)
    X, y = frame.drop(columns=known["target"]), frame[known["target"]]
    return known[criterion], model.set_params(prune="none", **options), X, y


def compare(tree, node, nodes, theirs):
    """Gives whether the two subtrees made the same choice at every tie."""
    assert tree.counts.rows[node] == theirs["rows"]
    assert tree.impurity[node] == pytest.approx(theirs["impurity"], abs=1e-9)
    split = tree.shape.split(node)
    assert (split is not None) == ("feature" in theirs)
    if split is None:
        return True
    name = tree.features[split.feature].name
    assert {"feature": name, "midpoint": pytest.approx(split.highs[0])} in theirs["best_splits"]
    if name != theirs["feature"] or split.highs[0] != pytest.approx(theirs["threshold"], rel=1e-5):
        return False
    pairs = zip(tree.shape.children(node), ("left", "right"), strict=True)
    alike = [compare(tree, child, nodes, nodes[theirs[side]]) for child, side in pairs]
    return all(alike)


@pytest.mark.parametrize(("name", "criterion"), CASES)
def test_splits_and_importances_are_scikit_learns(name, criterion):
    known, model, X, y = case(name, criterion, max_depth=3)
    known = known["depth_3"]
    alike = compare(model.fit(X, y).tree_, 0, known["nodes"], known["nodes"][0])
    assert alike or not known["tie_free"]
    if alike:
        assert dict(zip(X, model.feature_importances_, strict=True)) == pytest.approx(known["importances"])


@pytest.mark.parametrize(("name", "criterion"), CASES)
def test_alpha_paths_are_scikit_learns_where_no_seed_changes_them(name, criterion):
    known, model, X, y = case(name, criterion)
    for size, depth in (("depth_3", 3), ("full", None)):
        path = known[size]["pruning_path"]
        ours = model.set_params(max_depth=depth).cost_complexity_pruning_path(X, y)
        assert ours.impurities[-1] == pytest.approx(path["impurities"][-1])
        if path["seeds_of_20_with_same_distinct_alphas"] == 20:
            assert ours.ccp_alphas == pytest.approx(np.unique(np.round(path["ccp_alphas"], 11)), abs=1e-10)


@pytest.mark.parametrize(
    ("fit", "criterion", "unit"), [("gini", "gini", 1), ("information", "entropy", math.log(2))]
)
def test_subset_splits_are_rparts(fit, criterion, unit):
    frame = datasets.frame("credit-g")
    model = TreeClassifier(criterion=criterion, prune="none", max_depth=3)
    tree = model.fit(frame.drop(columns="class"), frame["class"]).tree_
    by_counts = {tuple(sums): node for node, sums in enumerate(tree.counts.sums)}
    for theirs in datasets.expected("rpart_credit-g")["fits"][f"grown_{fit}"]["nodes"]:
        node = by_counts[theirs["counts"]["bad"], theirs["counts"]["good"]]
        if "feature" not in theirs:
            continue
        edges, total = tree.branches(node), tree.impurity * tree.counts.weight * unit
        assert edges[0].column == theirs["feature"]
        assert total[node] - total[tree.shape.children(node)].sum() == pytest.approx(theirs["improve"])
        if "left" in theirs:
            groups = {frozenset(filter(edge.holds, theirs["left"] + theirs["right"])) for edge in edges}
            assert groups == {frozenset(theirs["left"]), frozenset(theirs["right"])}
        else:
            assert edges[0].span[1] == theirs["threshold"]


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 4},
        {"max_leaf_nodes": 13},
        {"min_samples_leaf": 0.04},
        {"min_samples_split": 400},
        {"min_samples_leaf": 30, "ccp_alpha": 0.002},
    ],
)
@pytest.mark.parametrize("task", ["classes", "number"])
def test_limits_and_weights_work_as_in_scikit_learn(task, options):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(8_000, 15)).astype(np.float32).astype(float)
    X[:, 3:9] = np.round(X[:, 3:9] * 3)
    y, weight = X[:, 0] * X[:, 1] + X[:, 4] / 3 + rng.normal(size=len(X)), rng.uniform(0.1, 3, len(X))
    ours, theirs = TreeRegressor(), DecisionTreeRegressor(**options)
    if task == "classes":
        y, ours, theirs = np.digitize(y, [-1, 1]), TreeClassifier(), DecisionTreeClassifier(**options)
    ours.set_params(prune="cost_complexity" if "ccp_alpha" in options else "none", **options)
    assert ours.fit(X, y, weight).predict(X) == pytest.approx(theirs.fit(X, y, weight).predict(X))
    assert ours.get_n_leaves() == theirs.get_n_leaves()
