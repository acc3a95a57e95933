from math import log

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from tests.core.binning import cases
from tests.core.binning.cases import counted_sample, fitted, noisy, sample_of, table_for
from tests.datasets import expected, frame
from trees.core.binning import (
    BinParams,
    bin_indexes,
    bin_table,
    broken_limits,
    by_month,
    count_bins,
    cut_curve,
    stability,
    tally_of,
)
from trees.core.data.frames import column_of, table_of
from trees.core.models.bins.figures import woe_formula


def test_the_bin_table():
    table = table_for(counted_sample({1: (1, 4), 2: (2, 3), None: (4, 1)}))
    assert table.share == pytest.approx([1 / 3] * 3)
    assert table.events.tolist() == [1, 2, 4]
    assert table.rate == pytest.approx([0.2, 0.4, 0.8])
    assert table.lift == pytest.approx([3 / 7, 6 / 7, 12 / 7])
    assert table.ks == pytest.approx(7 / 8 - 3 / 7)
    assert (table.trend, table.strength[0], table.variance_explained) == ("increasing", "IV", None)
    assert woe_formula(table.binning) == "ln(share of events / share of non-events)"


def test_a_bin_with_one_class_is_corrected_and_flagged():
    table = table_for(counted_sample({"A": (3, 0), "B": (2, 5), "C": (0, 4)}))
    assert table.binning.labels[:3] == ("C", "B", "A")
    assert table.rate[:3] == pytest.approx([0, 2 / 7, 1])
    assert table.woe == pytest.approx([log(0.1 / 0.5), log(0.4 / (5 / 9)), log(0.7 / (0.5 / 9)), 0, 0])
    assert table.one_class.tolist() == [True, False, True, False, False]


def test_validation_figures_come_from_validation_rows():
    train, validation = counted_sample({1: (0, 4), 9: (4, 0)}), counted_sample({9: (1, 3)})
    binning = fitted(train)
    table = bin_table(binning, train.target, count_bins(binning, validation))
    assert table.counts.rows.tolist() == [0, 4, 0]
    assert table.rate == pytest.approx([np.nan, 0.25, np.nan], nan_ok=True)


def test_ks_equals_scipys_on_the_woe():
    train, (x, y) = sample_of(*noisy(2000)), noisy(500, seed=1)
    binning, other = fitted(train), sample_of(x, y)
    woe = binning.woe[bin_indexes(binning, other.table)]
    table = bin_table(binning, train.target, count_bins(binning, other))
    assert table.ks == pytest.approx(ks_2samp(woe[y == 1], woe[y == 0]).statistic)


def test_many_classes_get_shares_and_gain():
    table = table_for(sample_of([1, 1, 2, 2], list("abcc")))
    assert table.counts.rates(table.target)[:2].tolist() == [[0.5, 0.5, 0], [0, 0, 1]]
    assert (table.strength, table.gain_ratio, table.woe, table.rate) == (("Gain", 1), 1, None, None)


def test_a_numeric_target_keeps_its_precision_far_from_zero():
    table = table_for(sample_of([1, 1, 2, 2], 1e9 + np.array([0.5, 2.5, 4.5, 6.5])))
    assert (table.rate[:2] - 1e9).tolist() == [1.5, 5.5]
    assert table.strength == ("Variance explained", pytest.approx(16 / 20))
    assert table_for(sample_of([1, 2, 3], [0.1] * 3)).variance_explained == 0


@pytest.mark.parametrize(
    ("events", "trend"),
    [
        ("123", "increasing"),
        ("331", "decreasing"),
        ("131", "peak"),
        ("313", "valley"),
        ("1313", "mixed"),
        ("22", "flat"),
    ],
)
def test_trends(events, trend):
    sample = counted_sample({x: (int(e), 4 - int(e)) for x, e in enumerate(events)})
    assert table_for(sample, cuts=[0.5, 1.5, 2.5]).trend == trend


def test_the_empty_bin_and_the_broken_trend_are_pointed_out():
    table = table_for(counted_sample({5: (1, 3), 15: (3, 1), 35: (1, 3)}), cuts=[10, 20, 30])
    assert [b.message for b in broken_limits(table, BinParams.of(monotonic="auto"))] == [
        "No rows fall in “(20, 30]”.",
        "The trend is broken: the rate falls at “> 30”.",
    ]
    strict = BinParams.of(max_bins=3, min_share=0.4, min_events=2, monotonic="decreasing")
    assert {b.limit: b.bins for b in broken_limits(table, strict)} == {
        "max_bins": (),
        "empty": (2,),
        "min_share": (0, 1, 3),
        "min_events": (0, 3),
        "monotonic": (1,),
    }


def test_least_events_are_judged_by_rows_under_weights():
    sample = sample_of([1, 1, 2, 2, 2], [1, 0, 1, 1, 0], [9, 1, 0.1, 0.1, 1])
    table = table_for(sample)
    event_rows = tally_of(sample, "x").event_rows(table.binning)
    assert [b.bins for b in broken_limits(table, BinParams.of(min_events=2), event_rows)] == [(0,)]


def test_psi_is_finite_and_lists_new_categories():
    binning = fitted(counted_sample({"A": (1, 4), "B": (4, 1)}))
    found = stability(binning, table_of(pd.DataFrame({"x": list("AAAABBBBCC")})))
    assert found.psi == pytest.approx(1.564, abs=5e-4)
    assert found.new_categories == {"C": 2}


def test_rates_by_month():
    sample = sample_of([1, 1, 2, 2, 1, 2], [0, 1, 1, 1, 0, 0])
    dates = pd.to_datetime(["1969-12-31", "1969-12-01", "1969-12-15", "2024-03-01", None, "2024-03-31"])
    found = by_month(fitted(sample), sample, column_of("day", pd.Series(dates)))
    assert (found.months, found.undated) == (("1969-12", "2024-03"), 1)
    assert found.rows.tolist() == [[2, 1, 0], [0, 2, 0]]
    assert found.rate[:, :2].ravel() == pytest.approx([0.5, 1, np.nan, 0.5], nan_ok=True)
    assert found.psi[0] == pytest.approx(log(4 / 3) / 6 - log(2 / 3) / 6)


def test_the_curve_of_age_sex_has_the_worked_figures():
    data = frame("age_sex")
    curve = cut_curve(tally_of(sample_of(data["年龄"], data["性别"]), "x"))
    assert curve.cuts.tolist() == [26, 32, 36.5, 39, 42, 45.5, 49.5, 54, 58.5]
    assert (curve.peak, curve.rows_below[2]) == (36.5, 3)
    assert curve.gain[2:4] == pytest.approx([0.281, 0.046], abs=5e-4)
    assert curve.gain_ratio[2:4] == pytest.approx([0.319, 0.048], abs=5e-4)
    worked = expected("worked_examples")["age_sex"]["cuts"]
    assert curve.gain_ratio == pytest.approx([cut["gain_ratio"] for cut in worked], abs=1e-6)


def test_the_curve_within_an_interval_weighs_only_its_rows():
    x, y = noisy(80)
    inside = (x > -1) & (x <= 0.5)
    for answers, naive in ((y, cases.naive_gain), (y + x, cases.naive_variance_explained)):
        curve = cut_curve(tally_of(sample_of(x, answers), "x"), -1, 0.5)
        gains = [
            naive(cases.intervals(x[inside], [c]), answers[inside], np.ones(80)[inside]) for c in curve.cuts
        ]
        assert len(gains) == inside.sum() - 1
        assert curve.gain == pytest.approx(gains)


def test_thinning_keeps_both_peaks(monkeypatch):
    tally = tally_of(sample_of(*noisy(40_000)), "x")
    thin = cut_curve(tally)
    monkeypatch.setattr("trees.core.binning.curve._MOST_POINTS", 40_000)
    full = cut_curve(tally)
    assert len(thin.cuts) <= 500 < thin.n_candidates == len(full.cuts)
    assert (thin.peak, thin.gain_ratio.max()) == (full.peak, full.gain_ratio.max())
    assert cut_curve(tally, 100, 200).peak is None
