"""Trends, enough events, merged neighbours, ChiMerge and ordered categories."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from tests.core.binning.cases import (
    counted_sample,
    editable,
    fitted,
    intervals,
    naive_iv,
    sample_of,
    table_for,
)
from trees.core.binning import (
    BinParams,
    bin_table,
    broken_limits,
    cuts_of,
    merge_bins,
    move_values,
    search_bins,
    set_cuts,
)
from trees.core.models.bins.figures import ordinary_bins

CAREFUL = {"monotonic": "auto_turn", "enough_events": True, "significance": 0.05}
SEARCHES = ["tree", "optimal", "mdl", "chimerge"]
GRADES = [f"{letter}{step}" for letter in "ABCD" for step in range(1, 6)]


def drawn(rate, n_rows=4000, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, n_rows)
    return x, 1 * (random.random(n_rows) < rate(x))


def p_value(one, other):
    table = np.array([one, other])
    return chi2_contingency(table, correction=False).pvalue if table.sum(axis=0).all() else 1.0


def graded(rates, rows=200, **roles):
    return counted_sample(
        {name: (round(r * rows), rows - round(r * rows)) for name, r in rates.items()}, **roles
    )


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize(
    ("rate", "trend"),
    [
        (lambda x: 0.3 + 0.2 * x, "increasing"),
        (lambda x: 0.3 - 0.2 * x, "decreasing"),
        (lambda x: 0.1 + 0.5 * x**2, "valley"),
        (lambda x: 0.6 - 0.5 * x**2, "peak"),
    ],
)
def test_the_automatic_trend_is_the_planted_one(method, rate, trend):
    table = table_for(sample_of(*drawn(rate)), method=method, **CAREFUL)
    assert table.trend == trend
    assert broken_limits(table, BinParams.of(**CAREFUL)) == []


def test_a_weak_slope_is_never_given_a_turn():
    samples = (sample_of(*drawn(lambda x: 0.1 + 0.02 * x, 1000, seed)) for seed in range(60))
    assert {table_for(sample, **CAREFUL).trend for sample in samples} <= {"increasing", "decreasing", "flat"}


@pytest.mark.parametrize(("trend", "sign"), [("peak", 1), ("valley", -1)])
def test_a_turn_that_is_asked_for_is_close_to_the_best_of_all(trend, sign):
    for seed in range(5):
        x, y = drawn(lambda x: 0.35 + 0.15 * np.sin(4 * x), 600, seed)
        x, w, best = (x * 4).round(), np.ones(len(x)), 0
        for cuts in (cuts for k in range(4) for cuts in combinations(range(-4, 4), k)):
            steps = sign * np.sign(np.diff([y[rows].mean() for rows in intervals(x, cuts)]))
            if (np.diff(steps) <= 0).all():
                best = max(best, naive_iv(intervals(x, cuts), y, w))
        table = table_for(sample_of(x, y), method="optimal", monotonic=trend, max_bins=4, min_share=0)
        assert 0.95 * best <= table.total_iv <= best + 1e-9


def test_a_second_turn_made_by_hand_is_named():
    sample = graded({1: 0.1, 2: 0.4, 3: 0.2, 4: 0.1, 5: 0.3})
    binning, tally = editable(sample)
    table = bin_table(set_cuts(binning, tally, [1, 2, 3, 4]), sample.target)
    (breach,) = broken_limits(table, BinParams.of(monotonic="peak"))
    assert breach.message == "The trend is broken: the rate rises at “> 4”."


@pytest.mark.parametrize("method", ["tree", "optimal", "chimerge"])
def test_careful_bins_have_ten_events_and_differ_from_their_neighbours(method):
    table = table_for(sample_of(*drawn(lambda x: 0.02 * np.exp(2 * x))), method=method, **CAREFUL)
    counts = table.counts.sums[ordinary_bins(table.binning)]
    assert len(counts) > 2
    assert counts[:, 1].min() >= 10
    assert max(map(p_value, counts, counts[1:])) < 0.05


def test_enough_events_does_not_move_a_clean_cut():
    x = np.arange(1000)
    table = table_for(sample_of(x, 1 * (x >= 700)), **CAREFUL)
    assert cuts_of(table.binning) == [699.5]
    assert broken_limits(table, BinParams.of(**CAREFUL)) == []


@pytest.mark.parametrize(("blanks", "labels"), [((0, 9), "(1.5, 2.5] or missing"), ((8, 1), "missing")])
def test_a_few_blanks_join_the_average_bin_unless_they_stand_out(blanks, labels):
    sample = counted_sample({1: (20, 380), 2: (60, 340), 3: (120, 280), np.nan: blanks})
    assert labels in fitted(sample, **CAREFUL).labels


def test_weights_that_undo_sampling_merge_nothing_more():
    x, y = drawn(lambda x: 0.4 + 0.2 * x)
    weighted = fitted(sample_of(x, y, np.where(y, 1.0, 50.0)), method="chimerge")
    assert cuts_of(weighted) == cuts_of(fitted(sample_of(x, y), method="chimerge"))


@pytest.mark.parametrize("seed", range(4))
def test_chimerge_is_kerbers(seed):
    x, y = drawn(lambda x: 0.4 + 0.3 * np.sin(4 * x), 400, seed)
    x = (x * 12).round()
    bins = [(value, np.bincount(y[x == value], minlength=2)) for value in np.unique(x)]
    while len(bins) > 1:
        alike = [round(p_value(bins[i][1], bins[i + 1][1]), 12) for i in range(len(bins) - 1)]
        if max(alike) < 0.05:
            break
        i = alike.index(max(alike))
        bins[i : i + 2] = [(bins[i + 1][0], bins[i][1] + bins[i + 1][1])]
    found = fitted(sample_of(x, y), method="chimerge", min_share=0, max_bins=100)
    assert cuts_of(found) == [high + 0.5 for high, counts in bins[:-1]]


def test_chimerge_finds_the_steps_of_a_number_and_of_three_classes():
    x = np.repeat(np.arange(30), 20)
    steps, noise = x // 10, np.tile(np.linspace(-1, 1, 20), 30)
    for y in (3 * steps + noise, np.array(list("abc"))[steps]):
        assert cuts_of(fitted(sample_of(x, y), method="chimerge")) == [9.5, 19.5]


def test_grades_are_cut_into_runs_and_named_so():
    rates = {grade: 0.05 if grade < "B1" else 0.2 if grade < "D1" else 0.5 for grade in GRADES}
    table = table_for(graded(rates), **CAREFUL)
    assert table.binning.labels == ("A5 or better", "B1 to C5", "D1 or worse", "missing", "new category")
    assert table.trend == "increasing"
    others = sample_of(["A1", "C2", "D5", "E1", None], [0, 1, 0, 1, 0])
    assert table.binning.assign(others.table).tolist() == [0, 1, 2, 4, 3]


@pytest.mark.parametrize("method", [*SEARCHES, "quantile", "width"])
def test_no_method_parts_a_run_or_goes_against_a_direction(method):
    rates = [0.1, 0.5, 0.1, 0.6, 0.3, 0.9]
    marked = {"direction": {"x": "rises"}}
    words = graded(dict(zip("zyxwvu", rates, strict=True)), ordered={"x": list("zyxwvu")}, **marked)
    for sample in (words, graded(dict(enumerate(rates)), **marked)):
        assert table_for(sample, method=method, monotonic="decreasing").trend == "increasing"


def test_an_order_can_be_turned_off_and_a_category_off_the_scale_stays_apart():
    rates = {"low": 0.1, "medium": 0.5, "high": 0.1, "unknown": 0.5}
    assert fitted(graded(rates)).labels[:4] == ("low", "medium", "high", "unknown")
    assert fitted(graded(rates, ordered={"x": []})).labels[:2] == ("high, low", "medium, unknown")


def test_runs_are_merged_and_broken_by_hand():
    sample = graded({"a": 0.1, "b": 0.3, "c": 0.5, "d": 0.7}, ordered={"x": list("dcba")})
    binning, tally = editable(sample)
    joined = merge_bins(binning, tally, 1, 2)
    assert joined.labels[:3] == ("d", "c to b", "a")
    assert move_values(joined, tally, ["c"], None).labels[:4] == ("d", "c", "b", "a")
    broken = move_values(joined, tally, ["a"], 0)
    assert (broken.labels[:2], bin_table(broken, sample.target).trend) == (("a, d", "c to b"), None)


def test_a_postcode_gets_bins_only_if_it_foretells_other_rows():
    random = np.random.default_rng(0)
    codes = random.integers(0, 60, 6000)
    names = [f"{code:x}-{code % 7}z" for code in codes * 7919]
    noise, real = (sample_of(names, 1 * (random.random(6000) < r)) for r in (0.2, 0.1 + 0.2 * (codes % 2)))
    idle = search_bins(noise, BinParams())
    assert bin_table(idle.bins.binnings[0], noise.target).total_iv == 0
    assert "“x”" in idle.notes[0]
    assert table_for(noise, many_values="keep").total_iv > 0.02
    assert table_for(real).total_iv > 0.3
