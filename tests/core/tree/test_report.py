"""Validation and the figures of quality, against scikit-learn's metrics."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.tree.params import TreeParams
from trees.core.tree.readability import compare
from trees.core.tree.report import fit_and_report
from trees.core.validation import Validation, divide


def parts_of(frame, target="class", second=None, validation=None, **roles):
    second = None if second is None else table_of(second)
    return divide(table_of(frame), Roles(target=target, **roles), Validation(**validation or {}), second)


def held_out(found, parts):
    ends = found.tree.leaves_of(parts.validation.table)
    return parts.validation.y, found.tree.answers[ends], found.tree.values[ends], parts.validation.weight


def test_two_classes_with_weights():
    parts = parts_of(datasets.frame("credit-g"), weight="age")
    found = fit_and_report(parts, TreeParams())
    (y, answers, scores, weight), quality = held_out(found, parts), found.validation
    assert quality.figures["accuracy"] == pytest.approx(
        metrics.accuracy_score(y, answers, sample_weight=weight)
    )
    assert quality.figures["auc"] == pytest.approx(
        metrics.roc_auc_score(y, scores[:, 1], sample_weight=weight)
    )
    assert quality.confusion == pytest.approx(metrics.confusion_matrix(y, answers, sample_weight=weight))
    theirs = np.transpose(metrics.precision_recall_fscore_support(y, answers, sample_weight=weight)[:3])
    assert [list(one.values()) for one in quality.by_class] == pytest.approx(theirs)
    assert "age" not in parts.training.table


def test_ks_and_lift():
    parts = parts_of(datasets.frame("credit-g"))
    found = fit_and_report(parts, TreeParams())
    y, _, scores, _ = held_out(found, parts)
    assert found.validation.figures["ks"] == pytest.approx(
        ks_2samp(scores[y == 0, 0], scores[y == 1, 0]).statistic
    )
    # A quarter of the rows are all events, and so the top tenth has four times the overall rate.
    frame = pd.DataFrame({"x": [0] * 30 + [1] * 10, "class": [0] * 30 + [1] * 10})
    deciles = fit_and_report(parts_of(frame), TreeParams()).training.deciles
    assert [one["lift"] for one in deciles[:3]] == pytest.approx([4, 4, 1 / 0.3])


def test_many_classes():
    parts = parts_of(datasets.frame("wine"), "类别")
    found = fit_and_report(parts, TreeParams(max_depth=2))
    y, _, scores, _ = held_out(found, parts)
    assert found.validation.figures["auc"] == pytest.approx(
        metrics.roc_auc_score(y, scores, multi_class="ovr")
    )


def test_regression():
    parts = parts_of(datasets.frame("cpu"))
    found = fit_and_report(parts, TreeParams())
    y, answers, _, _ = held_out(found, parts)
    theirs = [
        score(y, answers)
        for score in (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    ]
    assert list(found.validation.figures.values()) == pytest.approx(theirs)
    assert found.validation_counts.sums[0] == pytest.approx([y.sum(), ((y - y.mean()) ** 2).sum()])


def test_the_holdout_is_stratified_and_the_same_in_any_row_order_and_for_any_columns():
    frame = datasets.frame("credit-g").assign(key=range(1000))
    shuffled = frame.sample(frac=1, random_state=0)
    first, second = parts_of(frame), parts_of(shuffled, ignore=["age"])
    assert np.bincount(first.validation.y.astype(int)).tolist() == [90, 210]
    assert set(frame["key"].iloc[first.validation_rows]) == set(shuffled["key"].iloc[second.validation_rows])


def test_a_tiny_table_uses_all_its_rows_and_says_so():
    parts = parts_of(datasets.frame("play_ball"), "PlayBall")
    assert (len(parts.training), parts.validation) == (14, None)
    assert "all are used" in parts.notes[0]


def test_k_fold_tests_every_row_once_on_a_tree_that_has_not_seen_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=600), "class": rng.integers(2, size=600)})
    found = fit_and_report(parts_of(frame, validation={"validation": "kfold"}), TreeParams(prune="none"))
    assert (found.training.figures["accuracy"], found.validation.rows) == (1, 600)
    assert found.validation.figures["accuracy"] == pytest.approx(0.5, abs=0.07)


def test_a_date_split_validates_on_later_rows_and_never_divides_a_day():
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(100) * 3, "h")
    frame = pd.DataFrame({"when": when, "x": range(100), "class": [0, 1] * 50}).iloc[::-1]
    parts = parts_of(frame, split_by="when")
    assert (len(parts.training), parts.training.table.names) == (72, ["x"])
    assert frame["when"].iloc[parts.validation_rows].min() == pd.Timestamp("2024-01-10")


def test_a_sample_column_needs_a_label_that_means_training():
    frame = pd.DataFrame({"part": ["Train", "Train", "oot"], "x": [1, 2, 3], "class": [0, 1, 1]})
    assert parts_of(frame, split_by="part").validation_rows.tolist() == [2]
    frame["part"] = ["a", "b", "b"]
    with pytest.raises(RulewoodError, match="training label"):
        parts_of(frame, split_by="part")
    assert parts_of(frame, split_by="part", validation={"training_label": "b"}).validation_rows.tolist() == [
        0
    ]


def test_validation_counts_come_from_the_validation_rows_alone():
    train = pd.DataFrame({"x": [1] * 4 + [9] * 4, "class": [0] * 4 + [1] * 4})
    found = fit_and_report(
        parts_of(train, second=pd.DataFrame({"x": 9, "class": [1, 0, 0, 0]})), TreeParams()
    )
    counts = found.validation_counts
    assert counts.rows.tolist() == [4, 0, 4]
    np.testing.assert_equal(counts.rates(found.tree.target)[1:, 1], [np.nan, 0.25])


def test_rows_that_chose_the_pruning_are_never_an_untouched_test():
    frame, params = datasets.frame("credit-g"), TreeParams(prune="reduced_error")
    assert not fit_and_report(parts_of(frame[:700], second=frame[700:]), params).provenance.untouched
    found = fit_and_report(parts_of(frame), params)
    assert (found.provenance.untouched, found.training.rows, found.validation.rows) == (True, 490, 300)


def test_a_category_that_only_validation_has_stays_unknown_to_the_tree():
    frame = pd.DataFrame({"c": [*"aabbz"], "part": ["train"] * 4 + ["test"], "class": [0, 0, 1, 1, 1]})
    assert fit_and_report(parts_of(frame, split_by="part"), TreeParams(algorithm="id3")).tree.n_leaves == 2


@pytest.mark.parametrize(("name", "n_models", "figure"), [("vote", 9, "auc"), ("cpu", 5, "r2")])
def test_learners_are_compared_on_the_same_rows(name, n_models, figure):
    frame = datasets.frame(name)
    parts = parts_of(frame, frame.columns[-1])
    models = {model["name"]: model for model in compare(parts)["models"]}
    assert len(models) == n_models
    assert models["CART"]["figures"] == fit_and_report(parts, TreeParams()).validation.figures
    assert models["Random forest"]["figures"][figure] > 0.5
