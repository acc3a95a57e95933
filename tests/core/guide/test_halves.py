"""The guide's booster and linear model, beside scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.engine.coarse.arrays import BLANK, WIDTH
from trees.core.engine.coarse.boosting import MOST_LEAVES, Boost, add_leaves, add_tree
from trees.core.guide import linear
from trees.core.guide.boosted import Booster
from trees.core.guide.losses import Loss
from trees.core.guide.rows import promising

TARGETS = {
    "number": lambda score: score,
    "two": lambda score: 1 * (score > 1),
    "four": lambda score: np.digitize(score, [-1, 0, 1.5]),
}


def rows_of(target, n=1600):
    random = np.random.default_rng(0)
    a, b, c, noise = random.normal(size=(4, n))
    shop, gone = random.integers(9, size=n), random.random(n) < 0.2
    score = a * b + np.where(gone, 1.5, c) + shop % 3 - 1 + noise / 2
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": np.where(gone, np.nan, c), "shop": [f"s{i * 7 % 9}" for i in shop]}
    )
    sample = select(table_of(frame.assign(y=TARGETS[target](score))), Roles.of(target="y")).sample
    return sample, *promising(sample)


def one_tree(codes, residual, in_order, n_leaves):
    raw, bars = np.zeros(len(codes), np.float32), np.zeros((codes.shape[1], WIDTH), np.uint16)
    values, offers = (
        np.zeros(MOST_LEAVES, np.float32),
        np.tile(np.arange(codes.shape[1]), (2 * MOST_LEAVES, 1)),
    )
    boost = Boost(codes, np.full(codes.shape[1], in_order), len(codes), n_leaves, 1, 1.0)
    # So heavy that the ridge is nothing beside it.
    add_tree(
        boost, np.float32(1e6 * residual), np.full(len(codes), 1e6, np.float32), offers, raw, bars, values
    )
    add_leaves(codes, bars[..., None].copy(), values[None], again := np.zeros_like(raw))
    assert (raw == again).all()
    return raw


@pytest.mark.parametrize("seed", range(4))
def test_one_tree_is_the_best_first_regression_tree(seed):
    random = np.random.default_rng(seed)
    codes, y = random.integers(30, size=(400, 3)).astype(np.uint8), random.normal(size=400)
    peer = DecisionTreeRegressor(max_leaf_nodes=14).fit(codes, y)
    np.testing.assert_allclose(one_tree(codes, y, True, 14), peer.predict(codes), atol=1e-4)


@pytest.mark.parametrize(("in_order", "high"), [(True, [0, 1, BLANK]), (True, [3, BLANK]), (False, [0, 2])])
def test_blanks_and_categories_go_where_they_belong(in_order, high):
    codes = np.tile(np.uint8([0, 1, 2, 3, BLANK]), 20)[:, None].copy()
    y = 1.0 * np.isin(codes[:, 0], high)
    np.testing.assert_allclose(one_tree(codes, y, in_order, 2), y, atol=1e-4)


@pytest.mark.parametrize("target", TARGETS)
def test_boosting_does_as_well_as_scikit_learns(target):
    sample, columns, codes = rows_of(target)
    booster = Booster(columns, codes[:1200], sample.bare.take(np.arange(1200)), 300, 0)
    booster.advance(1000)
    X = np.where(codes == BLANK, np.nan, codes)
    kind = HistGradientBoostingRegressor if target == "number" else HistGradientBoostingClassifier
    peer = kind(
        learning_rate=0.12,
        max_leaf_nodes=6,
        l2_regularization=2,
        categorical_features=[3],
        max_iter=booster.rounds,
    )
    peer.fit(X[:900], sample.y[:900])
    theirs = (peer.predict if target == "number" else peer.decision_function)(X[1200:]).reshape(400, -1)
    unseen = Loss(sample, slice(1200, None))
    assert 10 < booster.rounds <= 300
    assert unseen.mean(booster.fitted()(codes[1200:]).T) < 1.08 * unseen.mean(theirs.T)


@pytest.mark.parametrize("target", TARGETS)
def test_the_linear_half_is_ridge_regression(target, monkeypatch):
    monkeypatch.setattr(linear, "_ROUNDS", 0)  # every term keeps its first variance
    sample, columns, codes = rows_of(target)
    terms = linear.Terms(columns, codes, sample.weights)
    loss, X = Loss(sample, slice(None)), terms.values[1:].T.astype(float)
    ours = loss.expected(terms.fit(sample.bare, np.arange(len(sample)))(codes).T)
    if target == "number":
        theirs = Ridge(1 / linear._FIRST_VARIANCE).fit(X, sample.y).predict(X)[None]
    else:
        peer = LogisticRegression(C=linear._FIRST_VARIANCE, tol=1e-8, max_iter=500).fit(X, sample.y)
        theirs = peer.predict_proba(X).T[-len(ours) :]
    np.testing.assert_allclose(ours, theirs, atol=0.01)
