import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.estimators import BoostedC50, TreeClassifier, TreeRegressor


def expected_failures(estimator):
    algorithm = estimator.get_params().get("algorithm")
    if algorithm == "id3":
        return {"check_class_weight_classifiers": "an unpruned tree has pure leaves, which no weight sways"}
    if algorithm == "chaid":
        return {"check_sample_weight_equivalence_on_dense_data": "a weight must not make a test significant"}
    return {}


@parametrize_with_checks(
    [
        TreeClassifier(),
        TreeClassifier("id3"),
        TreeClassifier("c45"),
        TreeClassifier("c50"),
        TreeClassifier("chaid", min_samples_leaf=5),
        TreeRegressor("chaid"),
        BoostedC50(3),
        TreeRegressor(),
        TreeRegressor(prune="none"),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.fixture(scope="module")
def credit():
    frame = datasets.frame("credit-g")
    return frame.drop(columns="class"), frame["class"]


def test_grid_search_over_a_pipeline(credit):
    keep = make_column_transformer(("drop", ["age"]), remainder="passthrough").set_output(transform="pandas")
    grid = {"treeclassifier__max_depth": [1, 4], "treeclassifier__algorithm": ["cart", "c45"]}
    search = GridSearchCV(make_pipeline(keep, TreeClassifier()), grid, scoring="roc_auc", error_score="raise")
    assert search.fit(*credit).best_params_["treeclassifier__max_depth"] == 4


def test_columns_are_matched_by_name(credit):
    X, y = credit
    model = pickle.loads(pickle.dumps(TreeClassifier().fit(X, y)))
    assert (model.predict(X.iloc[:, ::-1].assign(extra=1)) == model.predict(X.to_numpy())).all()
    with pytest.raises(RulewoodError, match="checking_status"):
        model.predict(X.drop(columns="checking_status"))


@pytest.mark.parametrize(
    "x",
    [
        pd.Series([True, True, False, None], dtype="boolean"),
        pd.Series([5, 5, 1, None], dtype="Int64"),
        pd.Series([5, 5, 1, None], dtype="category"),
        pd.Series(["b", "b", "a", None], dtype=object),
        pd.Series(pd.Categorical(["b", "b", "a", None], categories=["z", "b", "a"])),
        pd.Series(pd.to_datetime(["2024-01-05", "2024-01-05", "2023-01-01", None], utc=True)),
    ],
    ids=lambda x: str(x.dtype),
)
def test_every_dtype_is_taken_as_it_is_and_a_row_scores_the_same_alone(x):
    X, y = x.to_frame("x"), [True, True, False, False]
    model = TreeClassifier().fit(X, y)
    assert [model.predict(X.iloc[[row]])[0] for row in range(4)] == y


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"max_depth": 0}, [[1], [2]], "max_depth cannot be 0"),
        ({"algorithm": "c5"}, [[1], [2]], "'cart', 'c45', 'c50', 'chaid', 'id3' or 'guided'"),
        ({"min_samples_leaf": 2.5}, [[1], [2]], "whole number"),
        ({"event": "maybe"}, [[1], [2]], "no class “maybe”"),
        ({}, pd.DataFrame({"wait": pd.to_timedelta([1, 2], "D")}), "“wait” holds durations"),
        ({}, pd.DataFrame({"ratio": [1, np.inf]}), "“ratio” holds infinity"),
    ],
)
def test_mistakes_are_named(options, X, message):
    with pytest.raises(RulewoodError, match=message):
        TreeClassifier(**options).fit(X, [0, 1])


def test_the_estimators_need_no_django():
    code = "import sys, trees.estimators; sys.exit('django' in sys.modules or 'celery' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=datasets.ROOT).returncode == 0


def test_a_guided_tree_is_small_and_keeps_observed_counts_beside_fitted_rates(credit):
    X, X_test, y, y_test = train_test_split(*credit, random_state=0, stratify=credit[1])
    model = TreeClassifier("guided").fit(X, y)
    tree, ends = model.tree_, model.apply(X)
    assert 2 < tree.n_leaves <= 24
    observed = (y == "bad").groupby(ends).mean()
    assert tree.counts.rates(tree.target)[observed.index, 0] == pytest.approx(observed)
    assert tree.values[observed.index, 0] != pytest.approx(observed)
    assert roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]) > 0.7


@pytest.mark.parametrize(
    ("name", "model"), [("iris", TreeClassifier("guided")), ("cpu", TreeRegressor("guided"))]
)
def test_guided_trees_for_many_classes_and_for_numbers(name, model):
    frame = datasets.frame(name)
    X, y = frame.drop(columns="class"), frame["class"]
    assert model.fit(X, y).score(X, y) > 0.75


def test_a_boolean_column_may_come_back_as_zeros_and_ones():
    model = TreeClassifier().fit(pd.DataFrame({"flag": [True, False, False]}), ["yes", "no", "no"])
    assert model.predict(pd.DataFrame({"flag": [1.0, 0.0, np.nan]})).tolist() == ["yes", "no", "no"]


def test_a_setting_of_another_algorithm_is_refused():
    with pytest.raises(ValueError, match="alpha_split is a setting of the algorithm chaid"):
        TreeClassifier(alpha_split=0.01).fit([[0], [1]], [0, 1])
