"""Guided trees and policies, on tables whose truth is planted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests import datasets
from tests.core.export.models import sample_of
from trees.core.guide import blend
from trees.core.rulesets.policy import PolicyParams, find_policy
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.estimators import RulePolicy, TreeClassifier, TreeRegressor


def applicants(n=4000, seed=0):
    random = np.random.default_rng(seed)
    columns = {
        "age": random.uniform(18, 80, n),
        "debt": np.where(random.random(n) < 0.1, np.nan, random.uniform(0, 100, n)),
        "shop": random.choice(["north", "south", "east", "west"], n),
        "postcode": random.integers(400, size=n).astype(str),
        **{f"noise{i}": random.normal(size=n) for i in range(5)},
    }
    return pd.DataFrame(columns), random


def planted(X):
    """About 7% and 3% of the rows."""
    return ((X.age <= 30) & (X.debt > 60)) | ((X.shop == "west") & (X.age > 73))


@pytest.fixture(scope="module")
def risky():
    X, random = applicants()
    return X, (random.random(len(X)) < np.where(planted(X), 0.6, 0.04)).astype(int)


def test_a_tree_finds_planted_segments_with_round_cuts(risky):
    model, new = TreeClassifier("guided").fit(*risky), applicants(seed=1)[0]
    assert np.mean((model.predict_proba(new)[:, 1] > 0.25) == planted(new)) > 0.985
    cuts = model.tree_.shape.high[np.isfinite(model.tree_.shape.high)]
    assert {30, 60} <= {*cuts}
    assert all(float(f"{cut:.2g}") == cut for cut in cuts)
    assert "postcode" not in [feature.name for feature in model.tree_.used_features]


def test_a_policy_finds_them_within_its_budget(risky):
    policy, new = RulePolicy(budget=0.1).fit(*risky), applicants(seed=1)[0]
    assert policy.predict(risky[0]).mean() <= 0.1
    assert policy.predict(new)[planted(new)].mean() > 0.88
    assert {condition.column for rule in policy.rules_ for condition in rule} == {"age", "debt", "shop"}
    assert sum(map(len, policy.rules_)) <= 6


def test_a_segment_that_overfills_the_budget_is_not_trimmed_by_noise(risky):
    rules = RulePolicy(budget=0.05).fit(*risky).rules_
    assert {"age", "debt"} <= {c.column for rule in rules for c in rule} <= {"age", "debt", "shop"}


@pytest.mark.parametrize("seed", range(6))
def test_pure_noise_gives_a_root_and_no_policy(seed):
    X, random = applicants(600 + 400 * seed, seed)
    sample = sample_of(X.assign(y=random.random(len(X)) < (0.3, 0.04)[seed % 2]))
    assert learn(sample, TreeParams(algorithm="guided")).tree.n_leaves == 1
    assert find_policy(sample, PolicyParams()).rules == []


@pytest.mark.parametrize(("rows_each", "spread", "helps"), [(2, 1.5, False), (60, 0.7, True)])
def test_a_real_effect_of_many_values_is_used_only_where_each_has_rows_enough(rows_each, spread, helps):
    random, n = np.random.default_rng(0), 4000
    codes, x = random.integers(n // rows_each, size=4 * n), random.normal(size=4 * n)
    y = random.logistic(size=4 * n) < x - 1 + spread * random.normal(size=n)[codes]
    X = pd.DataFrame({"x": x, "postcode": codes.astype(str)})
    auc = roc_auc_score(y[n:], TreeClassifier().fit(X[:n], y[:n]).predict_proba(X[n:])[:, 1])
    assert auc > roc_auc_score(y[n:], x[n:]) + (0.01 if helps else -0.02)


def test_one_guide_serves_a_tree_and_a_policy(risky, monkeypatch):
    sample, fitted, fit = sample_of(risky[0][:1000].assign(y=risky[1][:1000])), [], blend._fitted
    monkeypatch.setattr(blend, "_fitted", lambda *given: fitted.append(1) or fit(*given))
    learn(sample, TreeParams(algorithm="guided"))
    assert find_policy(sample, PolicyParams()).rules
    assert fitted == [1]


def test_nothing_says_the_opposite_of_a_direction():
    """Risk is really highest at both ends of age, and age is marked as raising it."""
    X, random = applicants(3000)
    y = (random.random(len(X)) < 0.05 + 0.5 * (X.age < 24) + 0.3 * (X.age > 60) + 0.2 * (X.debt > 50)).astype(
        int
    )
    tree = TreeClassifier("guided", direction={"age": "rises"}, event=1).fit(X, y)
    by_age = np.array([tree.predict_proba(X[:300].assign(age=age))[:, 1] for age in range(18, 81, 2)])
    assert (np.diff(by_age, axis=0) >= 0).all()
    assert np.ptp(by_age, axis=0).max() > 0.1
    rules = RulePolicy(direction={"age": "rises"}, event=1).fit(X, y).rules_
    assert {c.span[1] for rule in rules for c in rule if c.column == "age"} == {np.inf}


def test_a_policy_never_accepts_the_worst_grade():
    random, grades = np.random.default_rng(0), [f"{a}{n}" for a in "ABCDEFG" for n in range(1, 6)]
    rank = np.minimum(random.geometric(0.11, 5000) - 1, 34)
    X = pd.DataFrame({"grade": np.array(grades)[rank], "state": random.integers(50, size=5000).astype(str)})
    policy = RulePolicy().fit(X, random.random(5000) < 0.02 + 0.012 * rank)
    assert policy.predict(X)[rank >= 26].all()
    assert " or worse THEN" in policy.export("text")


def test_a_budget_is_a_share_of_the_weight_and_another_model_can_steer(risky):
    X, y = risky[0][["age"]], risky[1]
    weight = np.where(X.age < 25, 5.0, 1.0)
    policy = RulePolicy(guide=LogisticRegression().fit(X, y)).fit(X, y, weight)
    assert 0.05 < np.average(policy.predict(X), weights=weight) <= 0.1
    assert policy.predict(pd.DataFrame({"age": [18, 79]})).tolist() == [1, 0]


def test_numbers_weights_and_many_classes():
    X, random = applicants(1500)
    amounts = 1e6 + 50 * (X.age > 50) + random.normal(0, 10, len(X))
    tree = TreeRegressor("guided").fit(X, amounts, random.integers(1, 4, len(X)))
    assert tree.tree_.shape.split(0).highs[0] == 50
    assert tree.predict(X[:1].assign(age=70))[0] == pytest.approx(1e6 + 50, abs=4)
    decades = (X.age // 5).astype(int)
    assert TreeClassifier("guided").fit(X[["age", "shop"]], decades).score(X, decades) > 0.9


@pytest.mark.parametrize(("effect", "is_tested"), [(1, False), (4, True)])
def test_a_date_is_tested_only_where_it_says_the_most(effect, is_tested):
    random = np.random.default_rng(0)
    debt, days = random.normal(size=5_000), random.integers(700, size=5_000)
    X = pd.DataFrame({"debt": debt, "day": pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")})
    y = random.random(5_000) < 1 / (1 + np.exp(2 - 1.2 * debt - effect * (days > 350)))
    used = [feature.name for feature in TreeClassifier("guided").fit(X, y).tree_.used_features]
    assert ("debt" in used, "day" in used) == (True, is_tested)


def test_a_tiny_table_gives_the_textbooks_tree():
    frame = datasets.frame("age_sex")
    assert "≤ 36.5 THEN" in TreeClassifier("guided").fit(frame.drop(columns="性别"), frame["性别"]).export()
