"""C5.0 against a naive grouping, hand calculation and R's C50."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import datasets, naive
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.tree.boosting import boosted, reweighted
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_leaf import search_at
from trees.core.tree.fit import learn
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.estimators import TreeClassifier, TreeRegressor

R = datasets.expected("c50")["tables"]
BUNDLED = ["credit-g", "iris", "labor", "vote", "wine"]


def sample_of(frame, target="y", **roles):
    return select(table_of(frame), Roles.of(target=target, task="classification", **roles)).sample


def editor_of(sample, **settings):
    params = TreeParams.of(algorithm="c50", **settings)
    return TreeEditor.of(learn(sample, params).tree, Learner.prepare(sample, params))


def counted(cells):
    frame = datasets.counted(cells)
    return frame[["x"]], frame["y"]


def groups_at_root(tree):
    routes, names = tree.shape.split(0).routes, tree.features[0].categories
    return sorted("".join(names[int(v)] for v in routes if routes[v] == b) for b in {*routes.values()})


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32 - 1), st.integers(2, 7), st.integers(2, 4), st.booleans(), st.integers(1, 12))
def test_the_grouping_is_the_naive_one(seed, n_values, n_classes, has_blanks, min_leaf):
    rng = np.random.default_rng(seed)
    # With 40 more names the column is kept sorted, instead of counted by codes.
    codes, rates = rng.integers(n_values + has_blanks, size=70), rng.dirichlet([0.6] * n_classes, 3)
    y = [rng.choice(n_classes, p=rates[code % 3]) for code in codes]
    x, weight = [None if code == n_values else f"v{code}" for code in codes], rng.uniform(0.5, 2, 70)
    weight /= weight.mean()
    spare = [f"w{i}" for i in range(40 * (seed % 2))]
    frame = pd.DataFrame({"x": x + spare, "y": y + [0] * len(spare), "w": [*weight, *[1] * len(spare)]})
    sample = sample_of(frame, weight="w", include=["x"]).take(np.arange(70))
    learner = Learner(sample, TreeParams.of(algorithm="c50", min_samples_leaf=min_leaf), None)
    tree = learner.tree(learner.grown(None, lambda *_: None))
    rival = search_at(TreeEditor.of(tree, learner), 0).rival(0)
    best = naive.best_grouping([*zip(zip(x), y, weight, strict=True)], 0, min_leaf)
    assert (rival.own_ratio, rival.own_gain) == pytest.approx(best or (0, 0))


def test_categories_that_behave_alike_share_a_branch():
    X, y = counted({"a": (30, 2), "b": (3, 28), "c": (29, 3), "d": (2, 31)})
    assert groups_at_root(TreeClassifier("c50", prune="none").fit(X, y).tree_) == ["ac", "bd"]
    assert TreeClassifier("c45").fit(X, y).get_n_leaves() == 4


def test_leaves_with_one_answer_are_joined_after_pruning():
    X, y = counted({"a": (8, 2), "b": (2, 8), "c": (7, 3), "d": (3, 7), "e": (4, 6), "f": (6, 4)})
    # Two groups gain 7.1 bits, less the 5 that it takes to name them. Six gain 8.2, with a better ratio.
    assert TreeClassifier("c50", prune="none").fit(X, y).get_n_leaves() == 6
    model = TreeClassifier("c50").fit(X, y)
    assert groups_at_root(model.tree_) == ["acf", "bde"]
    np.testing.assert_allclose(model.predict_proba(pd.DataFrame({"x": ["c", "e"]}))[:, 1], [0.3, 0.7])


def test_thousands_of_categories_make_a_few_branches():
    rng = np.random.default_rng(0)
    codes = rng.integers(3_000, size=60_000)
    y = rng.random(len(codes)) < np.where(codes % 2, 0.95, 0.05)
    X = pd.DataFrame({"x": [f"v{code}" for code in codes]})
    model = TreeClassifier("c50").fit(X, y)
    assert model.get_n_leaves() <= 4
    assert (model.predict(X) == codes % 2).mean() > 0.99


def test_global_pruning_costs_at_most_one_standard_error():
    frame = datasets.frame("credit-g").select_dtypes("number").assign(y=datasets.frame("credit-g")["class"])
    X, y = frame.drop(columns="y"), frame["y"]
    local, whole = (TreeClassifier("c50", global_pruning=on).fit(X, y) for on in (False, True))
    before, after = (1 - model.score(X, y) for model in (local, whole))
    assert whole.get_n_leaves() < local.get_n_leaves()
    assert before < after <= before + np.sqrt(before * (1 - before) / len(y))


def test_winnowing_keeps_the_columns_that_matter():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(600, 10)).round(2), columns=list("abcdefghij"))
    frame["y"] = ((frame.a > 0) & (frame.b > -0.5)) ^ (rng.random(600) < 0.05)
    editor = editor_of(sample_of(frame), winnow=True)
    left_out = editor.learner.winnowed
    assert {"a", "b"}.isdisjoint(left_out)
    assert len(left_out) >= 6
    assert "winnowing" in editor.learner.notes[0]
    regrown = editor.regrown(0, 0).tree
    assert {feature.name for feature in regrown.used_features}.isdisjoint(left_out)
    # An analyst may still split on one.
    assert search_at(editor, 0, frame.columns.get_loc(left_out[0])).rival(0).split


@pytest.mark.parametrize("algorithm", ["c50", "chaid", "cart"])
def test_costs_choose_the_cheapest_answer_and_change_no_rate(algorithm):
    X, y = counted({"a": (95, 5), "b": (70, 30)})
    # At b, "no" costs 30 × 5 and "yes" 70. At a they cost 25 and 95.
    model = TreeClassifier(algorithm, costs={("yes", "no"): 5}).fit(X, y)
    cases = pd.DataFrame({"x": ["a", "b"]})
    assert model.predict(cases).tolist() == ["no", "yes"]
    np.testing.assert_allclose(model.predict_proba(cases)[:, 1], [0.05, 0.3])


def test_soft_cuts_keep_to_the_costs():
    X, y = counted({"a": (95, 5), "b": (70, 30)})
    assert TreeClassifier("c50", costs={"yes:no": 5}, soft_cuts=True).fit(X, y).predict(X[-1:]) == ["yes"]


def test_with_three_classes_the_cheapest_answer_may_be_the_rarest():
    X, y = np.zeros((10, 1)), [*["a:1"] * 5, *["b"] * 4, "c"]
    # Saying a:1 costs 4 × 3 + 1, b costs 5 × 3 + 1, and c costs 9.
    assert TreeClassifier("c50", costs={"a:1:b": 3, "b：a:1": 3}).fit(X, y).predict(X)[0] == "c"


@pytest.mark.parametrize("pair", ["yes", "yes:yes", "yes:maybe"])
def test_a_cost_must_name_two_classes(pair):
    with pytest.raises(RulewoodError, match="ACTUAL:PREDICTED"):
        TreeClassifier("c50", costs={pair: 5}).fit(*counted({"a": (5, 5)}))


def test_a_number_is_refused():
    with pytest.raises(RulewoodError, match=r"C5\.0 needs classes"):
        TreeRegressor("c50").fit([[1], [2]], [0.5, 1.5])


def test_boosting_moves_weight_as_kuhn_and_johnson_say():
    # Right 7, wrong 3, so a quarter of the difference moves: each wrong row gains 1/2, the others lose 1/7.
    weights, wrong = np.array([1.0, 2, 3, 4]), np.array([True, True, False, False])
    np.testing.assert_allclose(reweighted(weights, wrong, np.ones(4)), [1.5, 2.5, 18 / 7, 24 / 7])


@cache
def folded(name, run):
    """The figures of c50.R, on its folds."""
    sample = sample_of(datasets.frame(name), R[name]["target"])
    rare, classes = int(sample.total.sums[0].argmin()), sample.target.classes
    own = {"local": {"global_pruning": False}, "winnow": {"winnow": True}}.get(run, {})
    if run == "costs":
        own = {"costs": {f"{classes[rare]}:{classes[1 - rare]}": 5}}
    fold, said, leaves = np.arange(len(sample)) % 10, np.zeros(len(sample)), []
    for k in range(10):
        train, test = sample.take(np.flatnonzero(fold != k)), sample.take(np.flatnonzero(fold == k))
        if run == "boosted":
            said[fold == k] = boosted(train, 0)(test.table).argmax(axis=1)
        else:
            tree = learn(train, TreeParams.of(algorithm="c50", **own)).tree
            said[fold == k] = tree.answers[tree.leaves_of(test.table)]
            leaves.append(tree.n_leaves)
    wrong = said != sample.y
    cost = np.mean(wrong * np.where(sample.y == rare, 5, 1))
    return {"accuracy": 1 - wrong.mean(), "leaves": np.mean(leaves or 0), "cost": cost}


def beside_r(names, run, figure):
    return np.array([(folded(name, run)[figure], R[name][run][figure]) for name in names]).T


@pytest.mark.parametrize(("names", "run"), [(BUNDLED, "default"), (R, "default")])
def test_mean_accuracy_is_within_half_a_point_of_r_and_size_within_a_fifth(names, run):
    ours, theirs = beside_r(names, run, "accuracy")
    # Five tables, of which one has 57 rows, are too few to hold from above as well.
    assert -0.005 <= ours.mean() - theirs.mean() <= (0.01 if names is BUNDLED else 0.005)
    ours, theirs = beside_r(names, run, "leaves")
    assert ours.mean() / theirs.mean() == pytest.approx(1, abs=0.2)
    assert np.exp(np.log(ours / theirs).mean()) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("run", ["winnow", "boosted"])
def test_winnowing_and_boosting_are_about_as_accurate_as_in_r(run):
    ours, theirs = beside_r(BUNDLED, run, "accuracy")
    assert ours.mean() >= theirs.mean() - 0.01


def test_costs_on_german_credit_are_as_low_as_in_r():
    ours, theirs = beside_r(["credit-g"], "costs", "cost")
    assert ours <= 1.05 * theirs < 0.7  # what refusing everybody costs
