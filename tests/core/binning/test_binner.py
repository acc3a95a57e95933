import sqlite3
from math import log

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.datasets import ROOT, frame
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, from_tree, move_values, tally_of, transform
from trees.core.binning.values import Unlisted
from trees.core.data.frames import table_like, table_of
from trees.core.export import export, load_model
from trees.core.models.bins.model import BinSet
from trees.estimators import Binner, TreeClassifier, inputs

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "Limits count rows, so a weight is not a repeated row.",
}


@parametrize_with_checks([Binner()], expected_failed_checks=lambda _: EXPECTED_FAILURES, xfail_strict=True)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


def credit():
    X = frame("credit-g")
    return X, X.pop("class")


def test_defaults_are_those_of_every_other_interface_and_are_documented():
    manual, settings = (ROOT / "docs/reference/binning.md").read_text("utf-8"), Binner().get_params()
    assert {name: settings[name] for name in BinParams.model_fields} == dict(BinParams.of()) | {"cuts": None}
    assert [name for name in settings if f"`{name}`" not in manual] == []


def test_age_sex():
    data = frame("age_sex").set_axis(list("abcdefghij"))
    bins = Binner(max_bins=2, output="label").fit(data[["年龄"]], data["性别"])
    assert bins.cuts_ == {"年龄": [36.5]}
    # Of 4 women and 6 men, the young are 3 men, counted as 0.5 and 3.5.
    iv = sum((p - q) * log(p / q) for p, q in [(0.5 / 4, 3.5 / 6), (4 / 4, 3 / 6)])
    assert bins.iv_["年龄"] == pytest.approx(iv)
    assert bins.transform(data).loc["c":"d", "年龄"].tolist() == ["≤ 36.5", "> 36.5"]
    assert bins.set_params(output="index").transform(data)["年龄"].tolist() == [0] * 3 + [1] * 7


def test_a_frame_is_taken_as_it_is():
    X = pd.DataFrame(
        {
            "count": pd.array([1, 1, 5, None], "Int64"),
            "flag": [True, True, False, False],
            "kind": pd.Categorical(["a", "a", "b", None]),
            "day": pd.to_datetime(["2024-01-01", "2024-01-01", "2024-01-03", None]),
        }
    )
    bins = Binner(output="label").fit(X, ["no", "no", "yes", "yes"])
    assert bins.cuts_ == {"count": [3], "day": [pd.Timestamp("2024-01-02 23:59:59")]}
    assert bins.transform(X).iloc[2].tolist() == ["> 3", "False", "b", "> 2024-01-02"]
    assert Binner(cuts=bins.cuts_).fit(X, [0, 1, 0, 1]).cuts_ == bins.cuts_


def test_unnamed_columns_and_numpy_settings():
    X, y = np.arange(8.0).reshape(4, 2), [0, 0, 1, 1]
    bins = Binner(max_bins=np.int64(2), cuts={"x1": np.array([2.0])}).fit(X, y)
    assert bins.cuts_ == {"x0": [3], "x1": [2]}
    assert list(bins.transform(X)) == list(bins.get_feature_names_out()) == ["x0", "x1"]
    assert list(bins.transform(pd.DataFrame(X))) == [0, 1]


def test_it_feeds_other_estimators():
    X, y = credit()
    pipeline = make_pipeline(Binner(), LogisticRegression()).set_output(transform="pandas")
    search = GridSearchCV(clone(pipeline), {"binner__max_bins": [1, 4]}, scoring="roc_auc", cv=3).fit(X, y)
    assert search.best_params_ == {"binner__max_bins": 4}
    assert list(search.best_estimator_[-1].feature_names_in_) == list(X)
    assert make_pipeline(Binner(output="label"), TreeClassifier("id3")).fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_rows_that_share_a_trees_bins_share_its_leaf(algorithm):
    X, y = credit()
    special = {"duration": [12]}
    tree = TreeClassifier(algorithm, max_depth=4, prune="none", special=special).fit(X, y)
    sample = inputs.selection_of(table_of(X), y, special=special).sample
    bins = transform(from_tree(tree.tree_, sample), sample.table, "index")
    cells = pd.Series(tree.apply(X)).groupby([column.values for column in bins])
    assert cells.ngroups < len(X)
    assert (cells.nunique() == 1).all()


def test_the_table_of_training_and_of_other_rows():
    X, y = credit()
    bins = Binner(output="label").fit(X[:600], y[:600])
    for rows, table in (
        (slice(600), bins.table("age")),
        (slice(600, None), bins.table("age", X[600:], y[600:])),
    ):
        rates = (y[rows] == "bad").groupby(bins.transform(X[rows])["age"], observed=False).mean()
        assert table["rate"].to_numpy() == pytest.approx(rates.to_numpy(), nan_ok=True)


def test_targets_without_woe_have_scores_but_no_iv():
    X = pd.DataFrame({"x": [1, 1, 2, 2]})
    classes, numbers = Binner().fit(X, list("abcc")), Binner(task="regression").fit(X, [0, 2, 4, 6])
    assert (classes.iv_, classes.scores_, numbers.scores_) == ({}, {"x": 1}, {"x": pytest.approx(0.8)})
    assert classes.table("x")["share of a"].tolist()[:2] == [0.5, 0]
    assert numbers.table("x")["mean"].tolist()[:2] == [1, 5]


def test_the_sql_equals_transform():
    X, y = credit()
    bins = Binner("optimal", special={"duration": [12]}).fit(X, y)
    X.loc[:9, ["age", "purpose"]], X.loc[10, "purpose"], X.loc[11, "age"] = None, "new", 25
    database = sqlite3.connect(":memory:")
    X.to_sql("data", database, index=False)
    found = pd.read_sql(bins.export("sql", dialect="sqlite", table="data"), database)
    database.close()
    assert found[[f"{name}_woe" for name in X]].to_numpy() == pytest.approx(bins.transform(X).to_numpy())
    labels = bins.set_params(output="label").transform(X)
    assert found[[f"{name}_bin" for name in X]].to_numpy().tolist() == labels.to_numpy().tolist()


def test_edited_bins_survive_export_and_import():
    X = pd.DataFrame({"n": [-9, None, 1, 2, 8, 9], "c": list("AABBCC")})
    y, special = [0, 0, 0, 0, 1, 1], {"n": [-9]}
    bins = Binner(special=special).fit(X, y).bins_
    tally = tally_of(inputs.selection_of(table_of(X), y, special=special).sample, "n")
    edited = BinSet(
        bins.target, (move_values(bins.binnings[0], tally, [Unlisted.BLANKS], 1), bins.binnings[1])
    )
    loaded = load_model(export(edited, "json"))
    rows = table_like(pd.DataFrame({"n": [-9, None, 1], "c": list("ACZ")}), loaded.used_features)
    assert [column.to_arrow().to_pylist() for column in transform(loaded, rows, "label")] == [
        ["special -9", "> 5 or missing", "≤ 5"],
        ["A, B", "C", "new category"],
    ]
    for before, after in zip(transform(edited, rows), transform(loaded, rows), strict=True):
        assert before.values.tolist() == after.values.tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"output": "labels"}, "Did you mean “label”"),
        ({"method": "best"}, "method cannot be 'best'"),
        ({"special": {"z": [0]}}, "no column “z”"),
        ({"event": 2}, "no class “2”"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(RulewoodError, match=message):
        Binner(**settings).fit(pd.DataFrame({"x": [1, 2]}), [0, 1])
