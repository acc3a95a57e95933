"""The first answer on rows that it has not seen, beside peers on the same five folds.

Run: python -m benchmarks.accuracy FOLDER [--noise] [--no-peers], where FOLDER holds the tables at any depth.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from trees.estimators import RulePolicy, TreeClassifier

TARGETS = {
    "hmeq": "BAD",
    "credit-g": "class",
    "diabetes": "class",
    "adult": "income",
    "hmda": "deny",
    "remote_work": "Remote",
    "email": "spam",
    "loans": "bad",
}
BUDGET = 0.1
GRID = {"max_leaf_nodes": [6, 12, 24], "min_samples_leaf": [5, 20, 50]}


def table(folder, name):
    frame = pd.read_csv(next(folder.rglob(f"{name}.csv")), keep_default_na=False, na_values=[""])
    if name == "adult":
        frame = frame.sample(8_000, random_state=0)
    y = frame.pop(TARGETS[name])
    return frame, (y == y.value_counts().idxmin()).to_numpy(int)


def with_noise(X):
    """Fifteen numbers, five categories, and a postcode for every ten rows."""
    random, n = np.random.default_rng(1), len(X)
    noise = {f"noise{i}": random.normal(size=n) if i % 4 else random.choice([*"uvwxy"], n) for i in range(20)}
    return X.assign(**noise, postcode=[f"P{code}" for code in random.integers(n // 10, size=n)])


def caught(flagged, y):
    """Too many flagged rows are scaled down to the budget, and too few are filled up at random."""
    share, found = flagged.mean(), y[flagged > 0].sum() / y.sum()
    return found * BUDGET / share if share > BUDGET else found + (1 - found) * (BUDGET - share) / (1 - share)


def auc(model, X, y):
    return roc_auc_score(y, model.predict_proba(X)[:, 1])


def ours(X, y, train, test):
    fitting, unseen = (X.iloc[train], y[train]), (X.iloc[test], y[test])
    policy = RulePolicy(BUDGET).fit(*fitting)
    return {
        "CART": auc(TreeClassifier().fit(*fitting), *unseen),
        "guided 12": auc(TreeClassifier("guided", max_leaf_nodes=12).fit(*fitting), *unseen),
        "guided": auc(TreeClassifier("guided").fit(*fitting), *unseen),
        "policy": caught(policy.predict(unseen[0]), unseen[1]),
        "conditions": sum(map(len, policy.rules_)),
    }


def peers(X, y, train, test):
    """A grid-searched scikit-learn tree, its best leaves as a policy, and LightGBM as it comes."""
    from lightgbm import LGBMClassifier

    common = [name for name in X if X[name].dtype != "str" or X[name].nunique() <= 60]
    coded = pd.get_dummies(X[common], dummy_na=True).to_numpy(float)
    tree = GridSearchCV(DecisionTreeClassifier(random_state=0), GRID, scoring="roc_auc", cv=3)
    rates = tree.fit(coded[train], y[train]).predict_proba(coded)[:, 1]
    bar = min(
        (rate for rate in np.unique(rates) if np.mean(rates[train] >= rate) <= BUDGET), default=rates.max()
    )
    booster = LGBMClassifier(verbose=-1).fit(coded[train], y[train])
    return {
        "scikit-learn": roc_auc_score(y[test], rates[test]),
        "its policy": caught(rates[test] >= bar, y[test]),
        "LightGBM": auc(booster, coded[test], y[test]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--noise", action="store_true", help="Add twenty noise columns and a noise postcode.")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="For the folds.")
    options, rows = parser.parse_args(), []
    for name in TARGETS:
        X, y = table(options.folder, name)
        X = with_noise(X) if options.noise else X
        for fold in StratifiedKFold(5, shuffle=True, random_state=options.seed).split(X, y):
            rows.append(
                {"table": name} | ours(X, y, *fold) | ({} if options.no_peers else peers(X, y, *fold))
            )
    means = pd.DataFrame(rows).groupby("table", sort=False).mean()
    means.loc["mean"] = means.mean()
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
