"""C4.5 on tables that are mostly blank, where a level has many times more members than there are rows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from trees.core.engine import levels
from trees.core.engine.sorting import SortedTable
from trees.estimators import TreeClassifier


def sparse(n_rows, n_columns, blank, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_rows, n_columns))
    y = values[:, :12].sum(axis=1) + rng.normal(size=n_rows) > 0
    values[rng.random(values.shape) < blank] = np.nan
    return pd.DataFrame(values).rename(columns=str), y


@pytest.mark.parametrize("held", [0, 300, 500], ids=["always", "mostly", "midway"])
@pytest.mark.parametrize("options", [{"prune": "none"}, {"prune": "cost_complexity", "cv": 2}])
def test_streamed_levels_grow_the_very_same_tree(monkeypatch, held, options):
    X, y = sparse(400, 4, 0.4)
    X["ties"], X["few"] = X["0"].round(1).replace(0.5, -9), X["1"].round()
    X["names"] = X["2"].map(lambda value: f"c{value * 6:.0f}", na_action="ignore")
    weight = np.random.default_rng(1).random(len(y)) + 0.5

    def fitted():
        model = TreeClassifier(algorithm="c45", special={"ties": [-9]}, **options)
        return model.fit(X, y, weight).tree_

    expected = fitted()
    monkeypatch.setattr(SortedTable, "n_values", 0)
    monkeypatch.setattr(levels, "_ALWAYS_HELD", held * 6)
    found = fitted()
    assert expected.shape.n_nodes > 1
    for ours, theirs in zip((*found.shape, found.values), (*expected.shape, expected.values), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("blank", [0.97, 0.8])
def test_memory_stays_near_the_size_of_the_table(monkeypatch, blank):
    monkeypatch.setattr(levels, "_ALWAYS_HELD", 0)  # as for a table ten times the size
    monkeypatch.setenv("RULEWOOD_THREADS", "2")
    X, y = sparse(20_000, 100, blank)
    model = TreeClassifier(algorithm="c45", max_depth=7, prune="none")
    model.fit(X[:2000], y[:2000])  # compiling takes memory too
    tracemalloc.start()
    try:
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert model.tree_.shape.n_nodes > 5
    assert peak < 5 * X.size * 8
