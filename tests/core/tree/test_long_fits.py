"""Work that takes long can be cancelled, and many classes do not multiply the table."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.guide import blend, boosted, ensembles
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.tree.readability import compare
from trees.core.validation import Validation, divide

GUIDED = TreeParams.of(algorithm="guided")


class Cancelled(Exception):
    pass


def parts_of(n_rows, n_columns, n_classes):
    """The class is the first column's quantile."""
    X = pd.DataFrame(np.random.default_rng(0).random((n_rows, n_columns))).add_prefix("x")
    frame = X.assign(y=[f"c{number}" for number in (X.x0 * n_classes).astype(int)])
    return divide(table_of(frame), Roles.of(target="y"), Validation.of())


@pytest.fixture
def fits(monkeypatch):
    """The kind of each call to an ensemble's `fit`, which is what cannot be interrupted."""
    calls = []

    def counted(fit):
        return lambda model, *given, **named: (calls.append(type(model)), fit(model, *given, **named))[1]

    for kind in (HistGradientBoostingClassifier, RandomForestClassifier):
        monkeypatch.setattr(kind, "fit", counted(kind.fit))
    return calls


def cancel_when(happened):
    def progress(share, step):
        if happened():
            raise Cancelled

    return progress


def test_a_guided_fit_stops_at_its_next_step_and_keeps_no_half_of_a_guide(monkeypatch):
    sample, grown, add_tree = parts_of(600, 3, 2).training, [], boosted.add_tree
    monkeypatch.setattr(blend, "_CELLS_A_STEP", 1)  # as for a far larger table
    monkeypatch.setattr(boosted, "add_tree", lambda *given: grown.append(add_tree(*given)))
    with pytest.raises(Cancelled):
        learn(sample, GUIDED, progress=cancel_when(lambda: grown))
    assert len(grown) == 4  # one for each fold
    assert learn(sample, GUIDED).tree.counts.rows[0] == len(sample)
    assert len(grown) > 40


@pytest.mark.parametrize("kind", [HistGradientBoostingClassifier, RandomForestClassifier])
def test_a_comparison_stops_within_an_ensemble(fits, monkeypatch, kind):
    monkeypatch.setattr(ensembles, "_CELLS_A_STEP", 200_000)  # as for a table a hundred times the size
    with pytest.raises(Cancelled):
        compare(parts_of(600, 3, 2), progress=cancel_when(lambda: kind in fits))
    assert (fits.count(kind), fits[-1]) == (1, kind)


def test_a_hundred_classes_do_not_copy_the_table_for_each():
    parts = parts_of(200_000, 10, 100)
    size = len(parts.training) * 10 * 8
    tracemalloc.start()
    try:
        tree = learn(parts.training, GUIDED).tree
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert {feature.name for feature in tree.used_features} == {"x0"}
    assert peak < 30 * size
