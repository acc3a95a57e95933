"""Figures on other rows, the noise floor, and choosing columns."""

from math import log, log2

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from tests.core.binning.cases import counted_sample, fitted, sample_of
from trees.core.binning import bin_table, count_bins
from trees.estimators import Binner

CAREFUL = {"monotonic": "auto_turn", "enough_events": True, "significance": 0.05}


def on_other_rows(training, other, **params):
    binning = fitted(training, **params)
    return bin_table(binning, training.target, count_bins(binning, other))


@pytest.mark.parametrize("woe_sign", ["events", "non_events"])
def test_other_rows_are_judged_by_the_training_woe(woe_sign):
    training = counted_sample({1: (10, 30), 2: (30, 10)})  # WoE of -ln 3 and ln 3
    alike = on_other_rows(training, counted_sample({1: (4, 6), 2: (6, 4)}), woe_sign=woe_sign)
    turned = on_other_rows(training, counted_sample({1: (6, 4), 2: (4, 6)}), woe_sign=woe_sign)
    assert (alike.total_iv, alike.ks) == pytest.approx((0.4 * log(3), 0.2))
    assert (turned.total_iv, turned.ks) == pytest.approx((-0.4 * log(3), 0))


def test_reversed_means_and_classes_count_below_nothing():
    x = [1, 1, 2, 2]
    means = on_other_rows(sample_of(x, [0.5, 0.5, 2.5, 2.5]), sample_of(x, [2.5, 2.5, 0.5, 0.5]))
    assert means.variance_explained == pytest.approx(1 - 2**2 / 1**2)
    classes = on_other_rows(sample_of([1, 2, 3], list("abc")), sample_of([1, 2, 3, 3], list("bcaa")))
    assert classes.gain == pytest.approx(log2((1 / 6) / (1 / 3)))  # one row of thirds is added to a bin


@pytest.mark.parametrize(
    ("answers", "values", "params"),
    [
        ("common", "amounts", {}),
        ("common", "amounts", {"method": "optimal"}),
        ("common", "amounts", {"method": "quantile"}),
        ("common", "amounts", CAREFUL),
        ("common", "shops", {}),
        ("rare", "amounts", CAREFUL),
        ("weighted", "amounts", CAREFUL),
        ("skewed", "amounts", CAREFUL),
        ("three", "amounts", CAREFUL),
    ],
)
def test_the_floor_is_near_the_top_of_what_noise_gets(answers, values, params):
    random, n_rows, n_columns = np.random.default_rng(0), 1000, 400
    y = {"skewed": random.lognormal(size=n_rows), "three": random.integers(0, 3, n_rows)}.get(
        answers, 1 * (random.random(n_rows) < (0.05 if answers == "rare" else 0.3))
    )
    weight = np.where(y, 1, 20) * random.lognormal(sigma=0.7, size=n_rows) if answers == "weighted" else None
    X = pd.DataFrame(random.random((n_rows, n_columns)))
    if values == "shops":
        X = pd.DataFrame(np.array([f"{name} shop" for name in "pqrstuvw"])[(X * 8).astype(int)])
    found = Binner(**params).fit(X, y, sample_weight=weight)
    shares = np.array([found.scores_[name] / floor for name, floor in found.noise_floors().items()])
    assert np.count_nonzero(shares > 1) <= 2
    assert np.quantile(shares, 0.99) > 1 / 3


def test_the_floor_of_a_flag_is_the_chi_square_tests():
    rows = np.arange(4000)
    found = Binner().fit(pd.DataFrame({"flag": rows % 2}), 1 * (rows < 1000))
    assert found.noise_floors()["flag"] == pytest.approx(chi2.isf(0.001, 1) * (1 / 1000 + 1 / 3000), rel=0.25)


@pytest.mark.parametrize("params", [{}, CAREFUL])
@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_gives_no_chosen_column(params, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({f"noise {i}": random.normal(size=1000) for i in range(20)})
    X["postcode"] = [f"{code:x}q" for code in random.integers(0, 60, 1000) * 7919]
    assert not Binner(**params).fit(X, random.random(1000) < 0.2).choose(X).chosen.any()


def test_each_dropped_column_has_its_reason():
    random, n = np.random.default_rng(0), 20_000
    X = pd.DataFrame(random.normal(size=(n, 6)), columns=["score", "age", "moved", "slight", "noise", "day"])
    odds = np.exp(X.score + 0.5 * (X.age + X.moved + X.day) + 0.15 * X.slight - 1)
    y = random.random(n) < odds / (1 + odds)
    X["copy"], X["rare"], X["same"] = X.score + random.normal(0, 0.4, n), X.age.where(X.index < 400), 1
    X["day"] = pd.Timestamp("2024-06-01") + pd.to_timedelta((X.day * 30).round(), "D")
    binner = Binner(monotonic="auto").fit(X, y)
    found = binner.choose(X, X.assign(moved=X.moved + 1), min_iv=0.05)
    assert {*found.index[found.chosen]} == {"score", "age"}
    expected = {
        "copy": f"“score”, which is stronger: correlation {X['copy'].corr(X['score'], 'spearman'):.2f}",
        "rare": "Blank in 98.0%",
        "same": "one bin",
        "noise": "No stronger than chance",
        "slight": "is under 0.05",
        "moved": "shifted",
        "day": "calendar date",
    }
    assert [name for name, words in expected.items() if words not in found.reason[name]] == []
    assert binner.choose(X, max_correlation=1, keep_dates=True).chosen[["copy", "moved", "day"]].all()


@pytest.mark.parametrize("classes", [False, True])
def test_columns_are_chosen_for_a_number_and_for_many_classes(classes):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(2000, 3)), columns=["one", "other", "noise"])
    y = 2 * X.one + X.other + random.normal(size=2000)
    X["copy"] = -X.one + random.normal(0, 0.4, 2000)
    found = Binner(**CAREFUL).fit(X, pd.qcut(y, 3, labels=list("pqr")) if classes else y).choose(X)
    assert list(found.index[found.chosen]) == ["one", "other"]
