"""The grower against the naive reference, on random tables with blanks, codes and weights."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import naive
from trees.core.data.cuts import cuts_between
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.tree.explain_split import SplitSearch
from trees.core.tree.fit import learn
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.tree.prune.complexity import alpha_path
from trees.estimators import TreeClassifier, TreeRegressor

CODES = (-9.0, 0.0)
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)


@st.composite
def problems(draw, measures=("gini", "entropy", "variance")):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    n_rows, measure = draw(st.integers(2, 50)), draw(st.sampled_from(measures))
    pools = {
        "few": [1.0, 2.0, 3.5, *CODES],
        "many": [*(np.arange(-30, 30) / 10).tolist(), *CODES * 4],
        "letters": list("abcde"),
    }
    columns = []
    for kind in draw(st.lists(st.sampled_from(list(pools)), min_size=1, max_size=3)):
        blanks = draw(st.sampled_from([0, 0.2]))
        picks = rng.integers(len(pools[kind]), size=n_rows)
        columns.append([None if rng.random() < blanks else pools[kind][i] for i in picks])
    y = rng.integers(20 if measure == "variance" else draw(st.integers(2, 4)), size=n_rows).tolist()
    weights = rng.choice([0.5, 1.0, 3.1], n_rows).tolist() if draw(st.booleans()) else [1.0] * n_rows
    rows = list(zip(zip(*columns, strict=True), y, weights, strict=True))
    return rows, measure, CODES[: draw(st.integers(0, 1))]


def fitted(rows, measure, special, **options):
    X = pd.DataFrame([values for values, _, _ in rows]).rename(columns=str)
    codes = {name: special for name in X if not X[name].map(lambda value: isinstance(value, str)).any()}
    model = TreeRegressor() if measure == "variance" else TreeClassifier(criterion=measure)
    model.set_params(prune="none", special=codes, **options)
    return model.fit(X, [y for _, y, _ in rows], [weight for _, _, weight in rows]), X


def reaching(rows, conditions):
    return [row for row in rows if all(c.holds(row[0][int(c.column)]) for c in conditions)]


def check_every_node(tree, rows, splits, measure, min_leaf, special):
    for node, conditions in tree.paths():
        here = reaching(rows, conditions)
        assert tree.counts.rows[node] == len(here)
        pure = len({y for _, y, _ in here}) < 2
        best = None if pure else naive.best_split(here, splits, measure, min_leaf, special)
        split = tree.shape.split(node)
        assert (split is None) == (best is None)
        if best and (measure != "error" or best[0] > naive.CLOSE):
            known = here
            if splits is naive.multiway_splits:
                known = [row for row in here if row[0][split.feature] is not None]
            parts = [reaching(known, [edge]) for edge in tree.branches(node)]
            share = naive.weight_of(known) / naive.weight_of(here)
            assert naive.gain(parts, measure) * share == pytest.approx(best[0], abs=naive.CLOSE)
            assert split.feature == best[1]
            if best[2] < math.inf:
                assert split.highs[0] == best[2]


@quick
@given(problems(("gini", "entropy", "error", "variance")), st.integers(1, 3))
def test_cart_makes_the_best_split_at_every_node(problem, min_leaf):
    rows, measure, special = problem
    model, _ = fitted(*problem, min_samples_leaf=min_leaf)
    check_every_node(model.tree_, rows, naive.binary_splits, measure, min_leaf, special)


@quick
@given(problems(("entropy", "gini")), st.integers(1, 2))
def test_id3_makes_the_best_split_at_every_node(problem, min_leaf):
    rows, measure, special = problem
    model, _ = fitted(*problem, algorithm="id3", min_samples_leaf=min_leaf)
    check_every_node(model.tree_, rows, naive.multiway_splits, measure, min_leaf, special)


@quick
@given(
    problems(("entropy",)),
    st.sampled_from(["cart", "id3", "c45", "c50", "chaid"]),
    st.sampled_from(["best", "random"]),
)
def test_each_row_takes_the_one_path_that_its_conditions_say(problem, algorithm, splitter):
    model, X = fitted(*problem, algorithm=algorithm, splitter=splitter)
    tree = model.tree_
    leaves = [(node, conditions) for node, conditions in tree.paths() if tree.shape.is_leaf[node]]
    for row, end in zip(problem[0], model.apply(X), strict=True):
        assert [node for node, conditions in leaves if reaching([row], conditions)] == [end]
    assert np.bincount(model.apply(X), minlength=tree.shape.n_nodes)[tree.shape.is_leaf].tolist() == (
        tree.counts.rows[tree.shape.is_leaf].tolist()
    )


@quick
@given(problems())
def test_alpha_path_is_the_weakest_link_sequence(problem):
    rows, measure, _ = problem
    tree = fitted(*problem)[0].tree_
    parts = {node: reaching(rows, conditions) for node, conditions in tree.paths()}
    total = naive.weight_of(rows)
    costs = {
        node: naive.impurity(part, measure) * naive.weight_of(part) / total for node, part in parts.items()
    }
    expected = naive.alpha_path({node: list(tree.shape.children(node)) for node in parts}, costs)
    path = alpha_path(tree.shape, tree.counts, tree.measure)
    np.testing.assert_allclose(np.column_stack([path.alphas, path.impurities]), expected, atol=1e-9)


def test_many_categories_and_classes_take_the_best_cut_in_some_class_order():
    rng = np.random.default_rng(3)
    rows = [((f"c{rng.integers(30):02}",), int(rng.integers(3)), 1.0) for _ in range(400)]
    tree = fitted(rows, "gini", (), max_depth=1)[0].tree_
    best = 0
    for k in range(3):
        names = sorted({row[0] for row in rows})
        names.sort(key=lambda name, k=k: np.mean([y == k for values, y, _ in rows if values == name]))
        for cut in range(1, len(names)):
            parts = [[row for row in rows if (row[0] in names[:cut]) == side] for side in (True, False)]
            best = max(best, naive.gain(parts, "gini"))
    assert naive.gain([reaching(rows, [edge]) for edge in tree.branches(0)], "gini") == pytest.approx(best)


def test_values_that_differ_only_in_their_last_bits_are_told_apart():
    x = 1 + np.random.default_rng(0).permutation(500) * np.finfo(float).eps
    y = x > 1 + 123 * np.finfo(float).eps
    model = TreeClassifier(prune="none").fit(x[:, None], y)
    assert model.get_n_leaves() == 2
    assert (model.predict(x[:, None]) == y).all()


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_cut_always_separates_its_neighbours(pair):
    low, high = sorted(pair)
    assert low <= cuts_between(np.array([low]), np.array([high]))[0] < high


@quick
@given(st.integers(-(10**9), 10**9), st.integers(1, 10**4), st.integers(-30, 20))
def test_a_cut_is_the_decimal_midpoint(digits, step, exponent):
    low, high = float(f"{digits}e{exponent}"), float(f"{digits + step}e{exponent}")
    assert cuts_between(np.array([low]), np.array([high]))[0] == naive.midpoint(low, high)


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
@pytest.mark.parametrize("seed", range(6))
def test_passing_over_blocks_and_losers_never_changes_a_split(seed, algorithm):
    # Long runs with weak signals, heavy weights and blanks, where a ceiling that is too low would show.
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3_000, 3)).round(2)
    y = np.digitize(X @ rng.normal(size=3) * 0.1 + rng.normal(size=len(X)), [1.5, 0][: 1 + seed % 2][::-1])
    weight = rng.lognormal(0, seed % 3, len(X))
    X[rng.random(X.shape) < 0.05 * (seed > 2)] = np.nan
    sample = select(table_of(pd.DataFrame(X).assign(y=y, w=weight)), Roles(target="y", weight="w")).sample
    learner = Learner.prepare(sample, TreeParams(algorithm=algorithm, criterion="entropy", prune="none"))
    found, best = SplitSearch(learner.sorted_table, learner.training, learner.plan.splitting), []
    for i, x in enumerate(X.T):
        sums = np.eye(3)[y] * weight[:, None] / weight.mean()
        below = (x[None, :] <= np.unique(x[~np.isnan(x)])[:, None]) @ sums
        if algorithm == "cart":
            gains = entropy_falls(np.vstack([below, below + sums[np.isnan(x)].sum(axis=0)]), sums.sum(axis=0))
            assert found.gains[i] == pytest.approx(gains.max() / len(X), abs=1e-10)
        else:
            rows = (x[None, :] <= np.unique(x[~np.isnan(x)])[:, None]).sum(axis=1)
            gains = entropy_falls(below[(rows >= 25) & (rows <= rows[-1] - 25)], below[-1])
            assert found.gains[i] == pytest.approx(
                max(0, gains.max() - np.log2(len(gains))) / len(X), abs=2e-6
            )
        best.append(gains.max())
    if algorithm == "cart":
        assert learn(sample, learner.params.replace(max_depth=1)).tree.shape.feature[0] == np.argmax(best)


def entropy_falls(left, total):
    def weighted(sums):
        weight = sums.sum(axis=-1, keepdims=True)
        return -(sums * np.log2(sums.clip(1e-300) / weight.clip(1e-300))).sum(axis=-1)

    return weighted(total) - weighted(left) - weighted((total - left).clip(0))
