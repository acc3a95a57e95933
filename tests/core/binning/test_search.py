from itertools import product
from math import log2

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.core.binning import cases
from tests.core.binning.cases import fitted, noisy, sample_of, table_for
from tests.datasets import expected, frame
from trees.core.binning import cuts_of, search

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)
TRENDS = ["none", "increasing", "decreasing", "auto"]


@st.composite
def small_columns(draw, n_answers=2):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.integers(6, 60))
    x = random.integers(0, draw(st.integers(2, 9)), n_rows).astype(float)
    x[random.random(n_rows) < draw(st.sampled_from([0, 0.2]))] = np.nan
    y = random.integers(0, n_answers, n_rows)
    assume(len(set(y)) == n_answers)
    return x, y, random.choice(draw(st.sampled_from([[1.0], [0.1, 1.0, 7.3]])), n_rows)


@pytest.mark.parametrize("monotonic", TRENDS)
@seeded
@given(small_columns(), st.integers(1, 5), st.sampled_from([0, 0.1, 0.25]), st.sampled_from([0, 0, 2]))
def test_optimal_iv_equals_brute_force(monotonic, column, max_bins, min_share, min_events):
    limits = {"max_bins": max_bins, "min_share": min_share, "min_events": min_events, "monotonic": monotonic}
    table = table_for(sample_of(*column), method="optimal", **limits)
    assert table.total_iv == pytest.approx(cases.brute_force(cases.naive_iv, *column, **limits))


@seeded
@given(small_columns(3), st.integers(2, 4))
def test_optimal_gain_of_many_classes_equals_brute_force(column, max_bins):
    table = table_for(sample_of(*column), method="optimal", max_bins=max_bins, min_share=0.1)
    assert table.gain == pytest.approx(cases.brute_force(cases.naive_gain, *column, max_bins, min_share=0.1))


@seeded
@given(small_columns(4), st.sampled_from(TRENDS))
def test_optimal_variance_explained_equals_brute_force(column, monotonic):
    limits = {"max_bins": 4, "min_share": 0.1, "monotonic": monotonic}
    table = table_for(sample_of(*column, task="regression"), method="optimal", **limits)
    best = cases.brute_force(cases.naive_variance_explained, *column, **limits)
    assert table.variance_explained == pytest.approx(best)


@pytest.mark.parametrize("monotonic", ["none", "auto"])
def test_refined_candidates_come_close_to_the_exact_optimum(monkeypatch, monotonic):
    sample = sample_of(*noisy(1500))
    refined = table_for(sample, method="optimal", monotonic=monotonic).total_iv
    monkeypatch.setattr(search, "EXACT_VALUES", 1500)
    exact = table_for(sample, method="optimal", monotonic=monotonic).total_iv
    assert 0.99 * exact <= refined <= exact + 1e-12


@pytest.mark.parametrize("name", ["hmeq", "credit-g"])
@pytest.mark.parametrize(("monotonic", "theirs"), [("none", "None"), ("auto", "auto_asc_desc")])
def test_optimal_iv_is_at_least_optbinnings(name, monotonic, theirs):
    reference, data = expected("binning_optbinning")["tables"][name], frame(name)
    y = (data[reference["target"]] == reference["event"]).to_numpy(int)
    for column, results in reference["columns"].items():
        x = data[column].to_numpy(float)
        closed_on_the_left = np.nextafter(results[theirs]["cuts"], -np.inf)
        peer = cases.naive_iv([*cases.intervals(x, closed_on_the_left), np.isnan(x)], y, np.ones(len(y)))
        table = table_for(sample_of(x, y), method="optimal", monotonic=monotonic)
        groups = cases.intervals(x, cuts_of(table.binning))
        assert table.total_iv >= peer - 1e-12, column
        assert len(groups) <= 6
        assert cases.allowed(groups, y, np.ones(len(y)), min_share=0.05, monotonic=monotonic)


@pytest.mark.parametrize(
    ("seed", "criterion", "weighted"), list(product(range(3), ["gini", "entropy", "variance"], [False, True]))
)
def test_tree_guided_equals_scikit_learn(seed, criterion, weighted):
    x, y = noisy(2000, seed)
    weight = np.random.default_rng(seed).uniform(0.1, 3, len(x)) if weighted else None
    limits = {"max_leaf_nodes": 7, "min_samples_leaf": 100}
    if criterion == "variance":
        y, peer, criterion = y + x**2, DecisionTreeRegressor(**limits), "gini"
    else:
        y, peer = y + (seed == 2) * (x > 0.3), DecisionTreeClassifier(criterion=criterion, **limits)
    tree = peer.fit(x[:, None], y, weight).tree_
    cuts = cuts_of(fitted(sample_of(x, y, weight), criterion=criterion, max_bins=7))
    assert cuts == pytest.approx(sorted(tree.threshold[tree.feature == 0]))


@pytest.mark.parametrize("monotonic", TRENDS[:3])
@seeded
@given(small_columns(), st.sampled_from([0, 2]))
def test_tree_guided_adds_the_best_cut_that_the_limits_allow(monotonic, column, min_events):
    (x, y, w), cuts = column, []
    limits = {"min_share": 0.05, "min_events": min_events, "monotonic": monotonic}

    def gain(cuts):
        return round(cases.naive_gain(cases.intervals(x, cuts), y, w), 10)

    for _ in range(4):
        trials = [sorted([*cuts, low]) for low in np.unique(x[~np.isnan(x)])[:-1] if low not in cuts]
        trials = [trial for trial in trials if cases.allowed(cases.intervals(x, trial), y, w, **limits)]
        cuts = max([cuts, *trials], key=gain)
    found = cuts_of(fitted(sample_of(*column), criterion="entropy", max_bins=5, **limits))
    assert [x[x <= cut].max() for cut in found] == cuts


def test_an_automatic_trend_takes_the_better_way():
    x, y = noisy(3000)
    rising, falling = (table_for(sample_of(sign * x, y), monotonic="auto") for sign in (1, -1))
    assert (rising.trend, falling.trend) == ("increasing", "decreasing")
    assert rising.total_iv == pytest.approx(falling.total_iv)


def test_gain_ratio_takes_the_cut_with_the_highest_ratio():
    x, y = noisy(60, seed=1)
    w = np.ones(60)

    def ratio(cut):
        return cases.naive_gain([x <= cut, x > cut], y, w) / cases.naive_entropy(x <= cut, w)

    options = {"max_bins": 2, "min_share": 0}
    (cut,) = cuts_of(fitted(sample_of(x, y), criterion="gain_ratio", **options))
    assert ratio(cut) == pytest.approx(max(map(ratio, np.sort(x)[:-1])))
    assert [cut] != cuts_of(fitted(sample_of(x, y), criterion="entropy", **options))


def recursive_mdl(x, y):
    """Fayyad and Irani (1993), as printed. Gives the highest value below each cut."""
    w = np.ones(len(x))
    gains = {low: cases.naive_gain([x <= low, x > low], y, w) for low in np.unique(x)[:-1]}
    if not gains:
        return []
    low = max(gains, key=lambda value: round(gains[value], 12))
    sides = [x <= low, x > low]
    k_entropy = [len(set(y[rows])) * cases.naive_entropy(y[rows], w[rows]) for rows in [w > 0, *sides]]
    delta = log2(3 ** len(set(y)) - 2) - (k_entropy[0] - k_entropy[1] - k_entropy[2])
    if gains[low] <= (log2(len(x) - 1) + delta) / len(x):
        return []
    return sorted([low, *(found for rows in sides for found in recursive_mdl(x[rows], y[rows]))])


@pytest.mark.parametrize(("name", "target"), [("iris", "class"), ("wine", "类别")])
def test_mdl_equals_the_recursion_in_the_paper(name, target):
    data = frame(name)
    y = data.pop(target).to_numpy()
    for column in data:
        x = data[column].to_numpy(float)
        cuts = cuts_of(fitted(sample_of(x, y), method="mdl", min_share=0, max_bins=100))
        assert [x[x <= cut].max() for cut in cuts] == recursive_mdl(x, y), column


def test_mdl_leaves_noise_uncut():
    x, y = noisy(2000)
    assert cuts_of(fitted(sample_of(x, y[::-1]), method="mdl")) == []
