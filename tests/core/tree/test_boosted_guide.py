"""C5.0's boosting as the guide of trees, policies and scorecards."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.fidelity.guiding import with_guide
from trees.core.tree.boosted_guide import BoostedGuide
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report
from trees.core.validation import Validation, divide
from trees.estimators import BoostedC50, RulePolicy, Scorecard, TreeClassifier

GUIDED = TreeParams.of(algorithm="guided")


def parts_of(frame, target, **how):
    table, roles = table_of(frame), Roles.of(target=target)
    return with_guide(divide(table, roles, Validation.of(**how)), BoostedGuide(), roles, table)


def test_trees_policies_and_scorecards_hold_on_new_rows():
    frame = datasets.frame("credit-g")
    X, y = frame.drop(columns="class"), frame["class"] == "bad"
    guide = BoostedC50().fit(X[:700], y[:700])
    for model in TreeClassifier("guided", guide=guide), Scorecard(guide=guide):
        assert roc_auc_score(y[700:], model.fit(X[:700], y[:700]).predict_proba(X[700:])[:, 1]) > 0.7
    taken = RulePolicy(budget=0.2, guide=BoostedC50()).fit(X[:700], y[:700]).predict(X[700:])
    assert y[700:][taken == 1].mean() > 1.5 * y.mean()


def test_it_learns_from_the_training_rows_alone_and_keeps_their_rate():
    parts = parts_of(datasets.frame("credit-g"), "class")
    assert parts.training.outside.scores[:, 0].mean() == pytest.approx(0.3, abs=0.05)
    assert not fit_and_report(parts, GUIDED).provenance.warning


def test_each_fold_has_a_guide_that_never_saw_it():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.integers(3, size=(300, 8))).astype(str).rename(columns=str)
    parts = parts_of(noise.assign(y=rng.integers(2, size=300)), "y", validation="kfold", folds=2)
    assert roc_auc_score(parts.training.y, parts.training.outside.scores[:, 1]) > 0.85
    train, test = next(parts.trials())
    alone = BoostedGuide().guided((train, None, None), (test, None, None))
    np.testing.assert_array_equal(train.outside.scores, alone[0].outside.scores)
    assert roc_auc_score(test.y, alone[1].outside.scores[:, 1]) < 0.65


def test_it_does_not_keep_a_table_alive():
    parts = parts_of(datasets.frame("iris"), "class")
    fit_and_report(parts, GUIDED)
    table = weakref.ref(parts.training.table)
    del parts
    gc.collect()
    assert table() is None


def test_a_number_is_refused():
    with pytest.raises(RulewoodError, match="needs classes"):
        parts_of(datasets.frame("cpu"), "class")
