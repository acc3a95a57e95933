"""Held-out AUC of default and guided trees, beside a grid-searched scikit-learn tree.

Run: python -m benchmarks.accuracy FOLDER, where FOLDER holds the five tables at any depth.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from trees.estimators import TreeClassifier

TARGETS = {"adult": "income", "hmeq": "BAD", "credit-g": "class", "diabetes": "class", "titanic": "Survived"}
NOT_FEATURES = ["PassengerId", "Name", "Ticket", "Cabin"]
GRID = {"max_depth": [2, 3, 4, 5, 6, 8, 10, None], "min_samples_leaf": [1, 5, 20, 50]}


def peer(X, y):
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), GRID, scoring="roc_auc", n_jobs=-1)
    return search.fit(X, y).best_estimator_


def results(folder, name):
    frame = pd.read_csv(next(folder.rglob(f"{name}.csv")), keep_default_na=False, na_values=[""])
    y = frame.pop(TARGETS[name])
    X = frame.drop(columns=NOT_FEATURES, errors="ignore")
    models = {
        "scikit-learn": (peer, pd.get_dummies(X, dummy_na=True)),
        "default": (TreeClassifier().fit, X),
        "guided": (TreeClassifier("guided").fit, X),
    }
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=1 if len(X) > 10_000 else 3, random_state=0)
    for train, test in folds.split(X, y):
        for model, (fit, rows) in models.items():
            tree = fit(rows.iloc[train], y.iloc[train])
            auc = roc_auc_score(y.iloc[test], tree.predict_proba(rows.iloc[test])[:, 1])
            yield {"table": name, "model": model, "AUC": auc, "leaves": tree.get_n_leaves()}


def main():
    rows = pd.DataFrame(row for name in TARGETS for row in results(Path(sys.argv[1]), name))
    table = rows.pivot_table(index="table", columns="model", aggfunc="mean", sort=False)
    table.loc["mean"] = np.mean(table, axis=0)
    print(table.round({column: 3 if column[0] == "AUC" else 1 for column in table}).to_string())


if __name__ == "__main__":
    main()
