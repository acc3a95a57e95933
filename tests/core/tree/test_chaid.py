"""CHAID against hand calculation, SciPy and the CHAID package."""

from math import comb, exp, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from tests import datasets, naive
from tests.datasets import counted
from trees.core.base.formatting import power_text
from trees.core.base.stirling import log_groupings
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.stats.significance import chi_squared, f_test
from trees.core.tree.chaid.merging import log_multiplier
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_leaf import search_at, why_leaf
from trees.core.tree.fit import learn
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.estimators import TreeClassifier, TreeRegressor


def editor_of(frame, target="y", roles=None, **settings):
    sample = select(table_of(frame), Roles.of(target=target, **roles or {})).sample
    params = TreeParams.of(algorithm="chaid", **settings)
    return TreeEditor.of(learn(sample, params).tree, Learner.prepare(sample, params))


def branches(cells, **settings):
    """The values that take each branch of the root."""
    tree = editor_of(counted(cells), **settings).tree
    return [[value for value in cells if edge.holds(value)] for edge in tree.branches(0)]


def test_a_column_by_hand():
    cells = {"a": (40, 10), "b": (10, 40), "c": (38, 12), "d": (25, 25)}
    rival = search_at(editor_of(counted(cells)), 0).winner
    # a against c: 100 × (40 × 12 − 10 × 38)² / (50 × 50 × 78 × 22) = 0.2331, so p = 0.6292.
    [merge] = rival.merges
    assert (merge.one, merge.other, exp(merge.log_p)) == ((0,), (2,), pytest.approx(0.6292, abs=1e-4))
    assert rival.sums.tolist() == [[78, 22], [10, 40], [25, 25]]
    # The classes' shares are 0.565 and 0.435: (21.5² / 100 + 18.25² / 50 + 3.25² / 50) / 0.245775.
    assert (rival.test.statistic, rival.test.freedom) == (pytest.approx(46.7704, abs=1e-4), 2)
    # With two degrees of freedom p = exp(−χ² / 2). Four things make three groups in six ways.
    assert exp(rival.log_multiplier) == pytest.approx(6)
    assert exp(rival.log_adjusted) == pytest.approx(6 * exp(-46.7704 / 2), rel=1e-4)


def test_a_numeric_target_by_hand():
    frame = pd.DataFrame({"x": list("aaabbbccc"), "y": np.array([1, 2, 3, 2, 3, 4, 9, 10, 11]) + 1e6 + 0.5})
    rival = search_at(editor_of(frame), 0).winner
    # a against b has F = 1.5 / (4 / 4). Then the squares are 112.5 between and 7.5 within.
    assert exp(rival.merges[0].log_p) == pytest.approx(stats.f.sf(1.5, 1, 4))
    assert rival.test[:3] == pytest.approx((112.5 / (7.5 / 7), 1, 7))
    assert exp(rival.log_adjusted) == pytest.approx(3 * stats.f.sf(105, 1, 7))
    model = TreeRegressor("chaid").fit(frame[["x"]], frame["y"])
    assert model.predict(pd.DataFrame({"x": ["b", "c"]})).tolist() == [1e6 + 3, 1e6 + 10.5]


def test_columns_in_order_merge_only_with_neighbours():
    cells = {"low": (45, 5), "middle": (5, 45), "high": (44, 6)}
    assert branches(cells) == [["low", "high"], ["middle"]]
    assert branches(cells, roles={"ordered": {"x": [*cells]}}) == [["low"], ["middle"], ["high"]]
    assert branches(dict(enumerate(cells.values()))) == [[0], [1], [2]]


def test_blanks_and_special_codes_float():
    cells = {1: (45, 5), 2: (25, 25), 3: (5, 45)}
    assert branches(cells | {None: (26, 24)}) == [[1], [2, None], [3]]
    assert branches({1: (45, 5), 2: (25, 25), None: (2, 48)}) == [[1], [2], [None]]
    assert branches({1: (45, 5), 2: (44, 6), None: (2, 48)}) == [[1, 2], [None]]
    assert branches(cells | {-9: (6, 44)}, roles={"special": {"x": [-9]}}) == [[1], [2], [3, -9]]


def test_a_small_group_joins_the_one_most_like_it():
    cells = {"a": (90, 10), "b": (40, 60), "c": (0, 12)}
    assert branches(cells, min_samples_leaf=12) == [["a"], ["b"], ["c"]]
    assert branches(cells, min_samples_leaf=13) == [["a"], ["b", "c"]]


def test_bonferroni_can_undo_a_split():
    cells = {"a": (30, 20), "b": (30, 20), "c": (20, 30), "d": (24, 26)}  # p = 0.0235, in one of 7 ways
    assert branches(cells, bonferroni=False) == [["a", "b"], ["c", "d"]]
    editor = editor_of(counted(cells))
    assert editor.tree.n_leaves == 1
    assert "differ significantly" in why_leaf(editor, 0)


@pytest.mark.parametrize(("in_order", "floating"), [(0, 6), (6, 0), (5, 1), (3, 3), (1, 2)])
def test_the_multiplier_counts_the_ways_to_merge(in_order, floating):
    def is_run(group):
        ranks = [item for item in group if item < in_order]
        return not ranks or max(ranks) - min(ranks) == len(ranks) - 1

    ways = [len(way) for way in naive.partitions(range(in_order + floating)) if all(map(is_run, way))]
    for groups in range(2, in_order + floating + 1):
        assert exp(log_multiplier(in_order, floating, groups)) == pytest.approx(ways.count(groups))


def test_multipliers_of_many_categories():
    assert exp(log_multiplier(10, 1, 4)) == pytest.approx(comb(9, 2) + 4 * comb(9, 3))  # Kass's formula
    for n, k in (300, 40), (1_001, 5):
        assert log_groupings(n, k) == pytest.approx(log(special.stirling2(n, k, exact=True)))


def test_p_values_too_small_for_a_float():
    two, three = np.array([[9e3, 1e3], [1e3, 9e3]]), np.array([[9e3, 1e3], [1e3, 9e3], [5e3, 5e3]])
    assert chi_squared(two).log_p == pytest.approx(log(2) + special.log_ndtr(-(12_800**0.5)), abs=1e-3)
    assert chi_squared(three).log_p == pytest.approx(-6_400, abs=1e-3)
    # Three groups of 10,000 with means −1, 0 and 1 and variance 1. Then p = (within / total) ** (df / 2).
    sums = np.array([[1e4, -1e4, 2e4], [1e4, 0, 1e4], [1e4, 1e4, 2e4]])
    assert f_test(sums).log_p == pytest.approx(29_997 / 2 * log(0.6), abs=1e-3)
    assert [power_text(log(3.21) - 1040 * log(10)), power_text(log(0.0235))] == ["3.21e-1040", "0.0235"]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32 - 1), st.booleans(), st.sampled_from([None, 2, 5]))
def test_every_split_is_the_test_of_its_own_rows(seed, numeric, most_leaves):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"n": rng.integers(-1, 30, 200) / 2, "c": rng.choice(list("abcde"), 200)})
    frame["o"] = rng.choice(list("pqrs"), 200)
    signal = np.sin(frame.n / 3) + frame.c.isin(["a", "d"]) + (frame.o > "q") + rng.normal(size=200)
    frame = frame.mask(rng.random(frame.shape) < 0.15).assign(
        y=signal if numeric else np.digitize(signal, [1, 2])
    )
    roles = {"special": {"n": [-0.5]}, "ordered": {"o": list("pqrs")}}
    editor = editor_of(frame, roles=roles, max_leaf_nodes=most_leaves)
    tree = editor.tree
    assert tree.n_leaves <= (most_leaves or 200)
    assert tree.counts.rows.min() >= 10
    for node in np.flatnonzero(~tree.shape.is_leaf):
        parts = [frame.y[editor.inside(child)] for child in tree.shape.children(node)]
        assert [*map(len, parts)] == tree.counts.rows[tree.shape.children(node)].tolist()
        if numeric:
            theirs = stats.f_oneway(*parts)
        else:
            cells = pd.DataFrame([part.value_counts() for part in parts]).fillna(0)
            theirs = stats.chi2_contingency(cells, correction=False)
        best = search_at(editor, node).winner
        assert best.position == tree.shape.feature[node]
        assert (best.test.statistic, exp(best.test.log_p)) == pytest.approx(theirs[:2])
        assert exp(best.log_adjusted) <= 0.05


CREDIT = dict.fromkeys(
    ["checking_status", "credit_history", "purpose", "savings_status", "housing"], "nominal"
)


@pytest.mark.parametrize(
    ("name", "target", "depth", "kinds"),
    [
        (
            "credit-g",
            "class",
            2,
            CREDIT | dict.fromkeys(["installment_commitment", "residence_since"], "ordinal"),
        ),
        ("titanic_engineered", "Survived", 3, dict.fromkeys(["Pclass", "Sex", "Age", "Fare"], "ordinal")),
    ],
)
@pytest.mark.filterwarnings("ignore:Imports of optional packages")
def test_the_tree_is_the_chaid_packages(name, target, depth, kinds):
    """That package has no Bonferroni adjustment. Deeper down it fails to merge categories of one class."""
    import CHAID

    frame = datasets.frame(name)[[*kinds, target]]
    theirs = CHAID.Tree.from_pandas_df(
        frame, kinds, target, max_depth=depth, min_parent_node_size=59, min_child_node_size=0
    )
    editor = editor_of(
        frame, target, max_depth=depth, bonferroni=False, min_samples_split=60, min_samples_leaf=1
    )
    ours = {frozenset(np.flatnonzero(editor.inside(node))): node for node in range(editor.tree.shape.n_nodes)}
    assert len(ours) > 10
    assert {frozenset(node.indices) for node in theirs.tree_store} == {*ours}
    for node in (node for node in theirs.tree_store if not node.is_terminal):
        test = search_at(editor, ours[frozenset(node.indices)]).winner.test
        assert (test.statistic, test.freedom, exp(test.log_p)) == pytest.approx(
            (node.split.score, node.split.dof, node.split.p)
        )


def test_the_defaults_are_spss_and_shrink_for_a_small_table():
    frame = datasets.frame("credit-g")
    tree = editor_of(frame, "class").tree
    assert (tree.depth, tree.features[tree.shape.feature[0]].name) == (3, "checking_status")
    assert tree.counts.rows.min() >= 50
    assert editor_of(datasets.frame("iris"), "class").tree.counts.rows.min() in range(8, 50)


def test_a_number_is_cut_only_at_its_tenths():
    X = np.arange(1000.0)[:, None]
    tree = TreeClassifier("chaid").fit(X, X[:, 0] > 333).tree_
    assert tree.shape.split(0).highs == (299, 399, np.inf)


def test_weights_and_the_order_of_rows_add_no_certainty():
    frame = datasets.frame("credit-g")
    X, y = frame.drop(columns="class"), frame["class"]
    plain = TreeClassifier("chaid").fit(X, y).apply(X)
    assert (TreeClassifier("chaid").fit(X[::-1], y[::-1], np.full(1000, 70.0)).apply(X) == plain).all()
    assert (TreeClassifier("chaid", class_weight={"bad": 50}).fit(X, y).apply(X) == plain).all()


def test_regrowing_gives_the_same_branch_and_can_go_deeper():
    editor = editor_of(datasets.frame("credit-g"), "class", min_samples_leaf=10)
    again = editor.pruned(np.arange(editor.tree.shape.n_nodes) != 1).regrown(1, None)
    assert (again.ends == editor.ends).all()
    assert editor.regrown(0, 0).tree.depth > 3


def test_thousands_of_categories_count_only_if_they_tell():
    rng = np.random.default_rng(0)
    codes = rng.integers(3_000, size=(40_000, 2))
    X = pd.DataFrame(codes, columns=["noise", "shop"]).astype(str)
    y = rng.random(len(X)) < np.where(codes[:, 1] % 2, 0.9, 0.1)
    model = TreeClassifier("chaid").fit(X, y)
    assert [feature.name for feature in model.tree_.used_features] == ["shop"]
    assert (model.predict(X) == codes[:, 1] % 2).mean() > 0.99
