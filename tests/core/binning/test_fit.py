import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.core.binning.cases import (
    applied,
    counted_sample,
    fitted,
    naive_iv,
    noisy,
    sample_of,
    table_for,
)
from tests.datasets import ROOT, frame
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, bin_indexes, count_bins, cuts_of, fit_bins, from_tree, transform
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.engine.tree_structure import Shape, Split
from trees.core.models.tree.model import Tree

METHODS = ["tree", "optimal", "mdl", "quantile", "width"]


def credit():
    return select(table_of(frame("credit-g")), Roles.of(target="class")).sample


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio"])
def test_age_sex_is_cut_at_36_5(criterion):
    data = frame("age_sex")
    binning = fitted(sample_of(data["年龄"], data["性别"]), max_bins=2, criterion=criterion)
    assert binning.labels == ("≤ 36.5", "> 36.5", "missing")


@pytest.mark.parametrize(
    ("x", "label"),
    [
        ([0.000001, 0.000002, 0.000004, 0.000005], "≤ 0.000003"),
        ([20240103, 20240103, 20240105, 20240105], "≤ 20240104"),
        ([0.1, 0.1, 0.2, 0.2], "≤ 0.15"),
        ([-0.0, 0.0, 1, 1], "≤ 0.5"),
        ([1e15 + 1, 1e15, 1e15 + 3, 1e15 + 2], "≤ 1000000000000001.5"),
        (pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-06", "2024-01-09"]), "≤ 2024-01-04"),
    ],
)
def test_a_cut_is_shown_as_it_is_applied(x, label):
    binning = fitted(sample_of(x, [0, 0, 1, 1]))
    assert (binning.labels[0], binning.counts.rows.tolist()) == (label, [2, 2, 0])


def test_the_cut_itself_goes_below():
    sample = counted_sample({20240103: (0, 2), 20240105: (2, 0)})
    assert applied(sample, [20240104, 20240104.5, -1e300, 1e300], "index") == [0, 1, 0, 1]


def test_table_and_transform_agree():
    sample = counted_sample({1: (1, 4), 2: (2, 3), None: (4, 1)})
    table, woe = table_for(sample, cuts=[1.5]), [-1.2528, -0.2719, 1.5198]
    assert table.woe == pytest.approx(woe, abs=5e-5)
    assert table.total_iv == pytest.approx(1.1502, abs=5e-5)
    assert applied(sample, [1, 2, None], "woe", cuts={"x": [1.5]}) == table.woe.tolist()
    assert applied(sample, [1, 2, None], "woe", woe_sign="non_events") == (-table.woe).tolist()
    assert applied(sample, [None, 2, 1], "label") == ["missing", "> 1.5", "≤ 1.5"]


def test_no_interval_swallows_a_special_code():
    sample = counted_sample({0: (3, 1), -5: (1, 3), 5: (2, 2)}, special=[0])
    woe = applied(sample, ["0", "0.0", "-0", "0.5"], "woe", cuts={"x": [1]})
    assert woe == pytest.approx([1.0986, 1.0986, 1.0986, -1.0986], abs=5e-5)
    binning = fitted(sample)
    assert binning.labels == ("≤ 0", "> 0", "special 0", "missing")
    assert [condition.holds(0.0) for condition in binning.conditions] == [False, False, True, False]


def test_typed_cuts_are_obeyed_sorted_and_without_repeats():
    binning = fitted(counted_sample({5: (1, 3), 15: (3, 1), 35: (1, 3)}), cuts=[30, 10, 20, 10], max_bins=2)
    assert binning.labels == ("≤ 10", "(10, 20]", "(20, 30]", "> 30", "missing")
    assert binning.counts.rows.tolist() == [4, 4, 0, 4, 0]
    assert binning.woe[2] == 0


def test_typed_cuts_may_be_dates():
    sample = sample_of(pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"]), [0, 1, 0])
    binning = fitted(sample, cuts=["2024-01-01", pd.Timestamp("2024-02-15 12:00")])
    assert binning.labels[1] == "(2024-01-01, 2024-02-15 12:00:00]"
    assert cuts_of(fitted(sample, cuts=[86_400.2, 86_400.7])) == [86_400]
    with pytest.raises(RulewoodError, match="must be a date"):
        fitted(sample, cuts=[1e18])


def test_limits_count_rows_and_rates_use_weights():
    sample = sample_of([1, 1, 2, 2, 2, 2], [1, 0, 1, 1, 1, 0], [0.5, 10, 0.5, 0.5, 0.5, 10])
    table = table_for(sample)
    assert (table.counts.rows.tolist(), table.counts.weight.tolist()) == ([2, 4, 0], [10.5, 11.5, 0])
    assert table.rate[:2] == pytest.approx([0.0476, 0.1304], abs=5e-5)
    assert cuts_of(fitted(sample, min_share=0.5)) == cuts_of(fitted(sample, min_events=2)) == []
    assert cuts_of(fitted(sample, min_events=1)) == [1.5]


def test_the_least_share_is_of_all_rows_and_blanks_are_not_limited():
    sample = counted_sample({1: (7, 0), 2: (3, 40), None: (25, 25)})
    assert fitted(sample, min_share=0.07, max_bins=2).counts.rows.tolist() == [7, 43, 50]
    assert fitted(sample, min_share=0.08).counts.rows.tolist() == [50, 50]


def test_what_training_never_saw_gets_a_named_bin_with_woe_zero():
    sample = counted_sample({"A": (3, 1), "B": (1, 3)})
    assert applied(sample, ["Z", None, "A"], "label") == ["new category", "missing", "A"]
    assert applied(sample, ["Z", None], "woe") == [0, 0]


def test_a_category_only_in_other_rows_is_new():
    sample = sample_of(list("AABBZ"), [0, 0, 1, 1, 1])
    binning = fitted(sample.take(np.arange(4)))
    assert bin_indexes(binning, sample.table).tolist() == [0, 0, 1, 1, 3]


def test_labels_stay_unique_whatever_categories_are_called():
    binning = fitted(counted_sample({"missing": (0, 4), "new category": (2, 2), "": (4, 0), None: (1, 1)}))
    assert len(set(binning.labels)) == 5


def test_categories_are_grouped_as_well_as_any_grouping_could():
    counts = dict(zip("ABCDEF", [(9, 2), (1, 8), (5, 5), (8, 3), (2, 9), (4, 6)], strict=True))
    sample = counted_sample(counts)
    groupings = (np.array(homes)[sample.table["x"].values] for homes in np.ndindex(*[3] * 6))
    best = max(naive_iv([g == i for i in range(3)], sample.y, sample.weights) for g in groupings)
    table = table_for(sample, method="optimal", max_bins=3)
    assert table.total_iv == pytest.approx(best)
    assert table.binning.labels[:3] == ("B, E", "C, F", "A, D")


def test_rare_categories_are_pooled_before_their_rates_are_seen():
    rare = {f"r{i:03}": (i % 2, 1 - i % 2) for i in range(200)}
    sample = counted_sample({"A": (10, 90), "B": (90, 10), **rare})
    assert fitted(sample).counts.rows.tolist() == [100, 200, 100, 0, 0]
    assert fitted(sample).labels[1] == "r000, r001, r002, r003, r004, r005 and 194 more"
    assert fitted(sample, min_category_rows=1).counts.rows.tolist() == [100, 100, 100, 100, 0, 0]


def test_categories_with_like_class_shares_are_grouped():
    x, y = list("ABCDEF") * 10, list("pqrpqr") * 10
    assert set(fitted(sample_of(x, y)).labels[:3]) == {"A, D", "B, E", "C, F"}


def test_fifty_thousand_categories_and_no_more():
    codes = np.arange(100_002) // 2
    sample = sample_of([f"c{code}" for code in codes], (codes % 3 == 0) * 1)
    binning = fitted(sample.take(np.arange(100_000)), min_category_rows=2, method="optimal")
    assert binning.counts.rows.tolist() == [66_666, 33_334, 0, 0]
    with pytest.raises(RulewoodError, match="50,001 categories"):
        fitted(sample)


def test_the_baselines_ignore_the_target():
    sample = sample_of([0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 30], [0, 1] * 6)
    assert cuts_of(fitted(sample, method="quantile", max_bins=3)) == [0.5, 4.5]
    assert cuts_of(fitted(sample, method="quantile", max_bins=6)) == [0.5, 2.5, 4.5, 6.5]
    assert cuts_of(fitted(sample, method="width", max_bins=3)) == [10, 20]
    assert cuts_of(fitted(sample_of([0.1, 0.4], [0, 1]), method="width", max_bins=3)) == [0.2, 0.3]
    categories = counted_sample({"A": (1, 0), "B": (2, 3), "C": (0, 2)})
    assert fitted(categories, method="quantile", max_bins=2).labels[:2] == ("B", "A, C")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "x", [[1.0] * 4, [np.nan] * 4, ["A"] * 4, pd.Series([None] * 4, dtype="str"), [1, None, 1, None]]
)
def test_a_column_with_nothing_to_cut(method, x):
    sample = sample_of(x, [0, 0, 1, 1])
    table = table_for(sample, method=method)
    assert (table.total_iv, table.counts.rows.sum()) == (0, 4)
    assert count_bins(table.binning, sample).rows.tolist() == table.counts.rows.tolist()


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_target_with_one_value_is_not_cut(method):
    assert cuts_of(fitted(sample_of([1, 2, 3], ["a"] * 3), method=method)) == []
    assert cuts_of(fitted(sample_of([1, 2, 3], [0, 0, 1]).take(np.arange(2)), method=method)) == []


@pytest.mark.parametrize("method", METHODS)
def test_neither_row_order_nor_the_scale_of_weights_matters(method):
    random, data = np.random.default_rng(0), frame("credit-g")
    data["w"] = random.choice([0.1, 0.7, 3.3], len(data))
    other = data.sample(frac=1, random_state=0).assign(w=lambda rows: rows["w"] * 1e-7)
    samples = (select(table_of(d), Roles.of(target="class", weight="w")).sample for d in (data, other))
    first, second = (fit_bins(s, BinParams.of(method=method, min_share=0)).binnings for s in samples)
    for a, b in zip(first, second, strict=True):
        assert a.conditions == b.conditions
        assert a.woe == pytest.approx(b.woe)


@pytest.mark.parametrize("method", METHODS)
def test_conditions_counts_and_transform_tell_one_story(method):
    sample = credit()
    binset = fit_bins(sample, BinParams.of(method=method))
    indexes = transform(binset, sample.table, "index")
    for binning in binset.binnings:
        name = binning.feature.name
        matches = np.array([c.matches(sample.table[name], binning.feature) for c in binning.conditions])
        assert (matches.sum(axis=0) == 1).all()
        assert (matches.argmax(axis=0) == indexes[name].values).all()
        assert (matches @ (sample.y == 0).astype(int) == binning.counts.sums[:, 0]).all()


def test_threads_change_nothing(monkeypatch):
    data = pd.DataFrame({f"x{seed}": noisy(30_000, seed)[0] for seed in range(4)}).assign(y=noisy(30_000)[1])
    sample, found = select(table_of(data), Roles.of(target="y")).sample, []
    for threads in "13":
        monkeypatch.setenv("RULEWOOD_THREADS", threads)
        monkeypatch.setattr("trees.core.base.threads._WORTH_A_THREAD", 0)
        found.append([b.conditions for b in fit_bins(sample, BinParams.of(method="optimal")).binnings])
    assert found[0] == found[1]


def test_woe_output_without_two_classes():
    numbers = sample_of([1, 1, 2, 2], [1.5, 2.5, 10, 20])
    assert applied(numbers, [1, 2, None], "woe") == [2, 15, 8.5]
    assert applied(sample_of([1, 2, 3], list("abc")), [3, 1], "woe") == [2, 0]


def test_progress_is_reported_and_can_cancel():
    shares = []
    fit_bins(credit(), BinParams.of(), lambda share, step: shares.append(share))
    assert shares == [0, 0.8, 1]
    with pytest.raises(ZeroDivisionError):
        fit_bins(credit(), BinParams.of(), lambda share, step: 1 / (share == 0))


def test_a_trees_cuts_and_groups_become_bins():
    data = pd.DataFrame({"x": [1, 3, 6, 9], "c": list("ABCD"), "idle": 0, "y": [0, 1, 0, 1]})
    sample, none = select(table_of(data), Roles.of(target="y")).sample, (np.nan, np.nan)
    splits = [
        Split(0, (4.5, np.inf), 0, 0),
        Split(0, (2.0, np.inf), 0, 0),
        Split(1, none, 0, 0, {2: 1, 3: 1}),
        Split(1, none, 0, 0, {3: 1}),
    ]
    features, counts = tuple(c.feature for c in sample.table), sample.count(np.zeros(4, int), 9)
    tree = Tree(
        features, sample.target, Shape.of([*splits, *[None] * 5]), counts, counts.sums, counts.rows, "gini"
    )
    x, c = from_tree(tree, sample).binnings
    assert (cuts_of(x), x.counts.rows.tolist()) == ([2, 4.5], [1, 1, 2, 0])
    assert c.labels == ("A, B", "C", "D", "missing", "new category")
    with pytest.raises(RulewoodError, match="no split on “idle”"):
        from_tree(tree, sample, ["idle"])


@pytest.mark.parametrize(
    ("x", "y", "params", "message"),
    [
        ([1, 2], [0, 1], {"cuts": {"X": [1]}}, "Did you mean “x”"),
        ([1, 2], [0, 1], {"cuts": {"x": [np.inf]}}, "finite"),
        ([1, 2], [0, 1], {"max_bins": 0}, "max_bins cannot be 0"),
        (["A", "B"], [0, 1], {"cuts": {"x": [1]}}, "grouped rather than cut"),
        ([1, 2], [0.5, 1.5], {"method": "mdl"}, "MDL needs classes"),
        ([1, 2], [0.5, 1.5], {"min_events": 1}, "needs an event class"),
        ([1, 2, 3], list("abc"), {"monotonic": "auto"}, "Choose the event"),
    ],
)
def test_mistakes_are_named(x, y, params, message):
    with pytest.raises(RulewoodError, match=message):
        fit_bins(sample_of(x, y), BinParams.of(**params))


def test_options_and_figures_load_without_numba():
    code = "from trees.core.binning import BinParams, bin_table; import sys; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "False"
