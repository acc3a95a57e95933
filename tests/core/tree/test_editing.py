"""Edits by hand keep a tree sound."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.core.data.cuts import typed_cuts
from trees.core.data.features import Kind
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import export, load_model
from trees.core.tree import diff, visible_nodes
from trees.core.tree.edit import TreeEditor
from trees.core.tree.explain_leaf import search_at, why_leaf
from trees.core.tree.fit import learn
from trees.core.tree.hand_splits import OWN, path_of, proposal
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams


def editor_of(frame, roles=None, **params):
    sample = select(table_of(frame), Roles(target=frame.columns[-1], **roles or {})).sample
    params = TreeParams(**{"prune": "none", **params})
    return TreeEditor.of(learn(sample, params).tree, Learner.prepare(sample, params))


def random_frame(rng, numeric):
    frame = pd.DataFrame(
        {
            "x": rng.choice([-9, *range(12), np.nan], 60),
            "z": rng.normal(size=60).round(1),
            "c": rng.choice(np.array([*"pqrs", None], object), 60),
            "w": rng.choice([0.5, 2.0], 60),
        }
    )
    return frame.assign(y=rng.normal(size=60) if numeric else rng.choice([*"abc"], 60))


def random_edit(editor, rng):
    tree = editor.tree
    node, kind = (
        int(rng.integers(tree.shape.n_nodes)),
        rng.choice(["prune", "split", "keep", "regrow", "name"]),
    )
    if kind == "prune":
        return editor.pruned(np.arange(tree.shape.n_nodes) != node)
    if kind == "name":
        leaf = int(rng.choice(np.flatnonzero(tree.shape.is_leaf)))
        return TreeEditor.of(tree.named(leaf, f"it's {node}"), editor.learner, editor.marks)
    if kind == "regrow":
        return editor.regrown(node, [None, 1, 2][rng.integers(3)])
    feature = tree.features[column := int(rng.integers(3))]
    keys = [*(feature.special if feature.kind.ordered else range(len(feature.categories))), None]
    places = {key: int(rng.integers(OWN, 3)) for key in keys if rng.random() < 0.7}
    cuts = (rng.integers(-4, 20, rng.integers(3)) / 2).tolist()
    return editor.split(node, proposal(editor, node, column, cuts, places).split, keep_below=kind == "keep")


def check_sound(editor, frame):
    tree, rows = editor.tree, frame.astype(object).where(frame.notna(), None).to_dict("records")
    ends = []
    for node, conditions in tree.paths():
        inside = np.array([all(c.holds(row[c.column]) for c in conditions) for row in rows])
        assert tree.counts.rows[node] == inside.sum()
        assert tree.counts.weight[node] == pytest.approx(frame["w"][inside].sum())
        assert (editor.inside(node) == inside).all()
        if not tree.target.is_numeric:
            expected = [frame["w"][inside & (frame["y"] == name)].sum() for name in tree.target.classes]
            assert tree.counts.sums[node] == pytest.approx(expected)
        for value in (None, "new") if tree.branches(node) else ():
            if value is None or not tree.features[tree.shape.feature[node]].kind.ordered:
                assert sum(edge.holds(value) for edge in tree.branches(node)) == 1
        ends += [inside] * bool(tree.shape.is_leaf[node])
    assert (np.sum(ends, axis=0) == 1).all()
    assert [path_of(tree, row)[-1] for row in rows] == editor.ends.tolist()
    assert np.isfinite(tree.values).all()
    assert all(tree.shape.is_leaf[leaf] for leaf in tree.names)


def check_exports(editor, frame):
    tree = load_model(export(editor.tree, "json"))
    assert tree.names == editor.tree.names
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("data", database, index=False)
        scored = pd.read_sql(export(tree, "sql"), database)
    assert scored["rule_id"].tolist() == tree.rule_ids[editor.ends].tolist()
    if tree.names:
        assert scored["rule_name"].tolist() == [
            tree.names.get(end, str(tree.rule_ids[end])) for end in editor.ends
        ]
    module = {}
    exec(export(tree, "python"), module)
    assert module["rule_id"](frame).tolist() == scored["rule_id"].tolist()
    if tree.target.classes:
        assert module["predict_proba"](frame).to_numpy() == pytest.approx(tree.values[editor.ends])
    answers = diff.answers_on(editor.tree, table_of(frame)).tolist()
    assert [module["predict"](row) for row in frame.to_dict("records")] == answers


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from(["cart", "id3", "c45", "c50", "chaid", "regression"]),
    st.integers(1, 8),
)
def test_after_any_edits_siblings_partition_counts_add_up_and_exports_agree(seed, algorithm, n_edits):
    rng = np.random.default_rng(seed)
    frame, roles = random_frame(rng, algorithm == "regression"), {"weight": "w", "special": {"x": [-9]}}
    editor = editor_of(frame, roles, algorithm=algorithm.replace("regression", "cart"), max_depth=3)
    for _ in range(n_edits):
        try:
            editor = random_edit(editor, rng)
        except RulewoodError:  # one branch only, or nothing to grow
            continue
    check_sound(editor, frame)
    check_exports(editor, frame)


@pytest.fixture
def ages():
    return editor_of(datasets.frame("age_sex"), max_depth=1)


def test_moving_a_cut_counts_the_rows_that_change_sides(ages):
    # The ages 38, 40 and 44 lie between 36.5 and 45.
    moved = proposal(ages, 0, 0, [45], {})
    assert (moved.moved, moved.counts.rows.tolist()) == (3, [6, 4])
    assert moved.split.blank == 0


def test_pruning_and_regrowing_gives_the_fitted_tree_again():
    editor = editor_of(datasets.frame("credit-g"), algorithm="id3", max_depth=3)
    again = editor.pruned(np.arange(editor.tree.shape.n_nodes) != 2).regrown(2, None)
    assert list(diff.changes(editor.tree, again.tree)) == []


def test_a_change_is_found_where_two_trees_part(ages):
    deeper = ages.regrown(2, 1)
    assert list(diff.changes(deeper.tree, ages.tree)) == [diff.Change(2, 2)]


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({"max_depth": 1}, "greatest depth"),
        ({"min_samples_split": 8}, "at least 8 rows, and it has 7"),
        ({"min_gain": 0.13}, "least gain"),
        ({"max_leaf_nodes": 2}, "may have 2 leaves"),
    ],
)
def test_a_leaf_says_why_it_stopped(params, reason):
    editor = editor_of(datasets.frame("age_sex"), **params)
    assert "same answer" in why_leaf(editor, 1)
    assert reason in why_leaf(editor, 2)


def test_the_details_below_a_c45_split_have_fractional_rows():
    # The book gives rows 8 and 10 a weight of 7/15 each under 纹理 = 清晰, beside 7 whole rows.
    editor = editor_of(datasets.frame("watermelon_2_alpha").drop(columns="编号"), algorithm="c45")
    clear = next(node for node, edges in editor.tree.paths() if edges and edges[0].holds("清晰"))
    rival = search_at(editor, clear).rival(0)
    assert rival.known.weight[0] + rival.blank_weight == pytest.approx(7 + 2 * 7 / 15)


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("30, 10 20;10", [10, 20, 30]),
        ("1，2.5、３", [1, 2.5, 3]),
        ("10,20,30", [10, 20, 30]),
        ("12.5%", [0.125]),
    ],
)
def test_typed_cuts_are_sorted_without_repeats(text, cuts):
    assert typed_cuts(text) == cuts


@pytest.mark.parametrize(
    ("text", "kind"), [("1,200", Kind.NUMBER), ("nan", Kind.NUMBER), ("3/4/2024", Kind.DATE)]
)
def test_a_doubtful_cut_is_refused_by_name(text, kind):
    with pytest.raises(RulewoodError, match=text):
        typed_cuts(text, kind)


def test_a_view_of_a_huge_split_is_bounded_but_any_branch_can_be_found():
    codes = np.arange(10_000) % 5_000
    tree = editor_of(
        pd.DataFrame({"x": [f"c{code}" for code in codes], "y": codes % 2}), algorithm="id3"
    ).tree
    (found,) = visible_nodes.search(tree, "C4999")
    view = visible_nodes.View(tree)
    view.reveal(found)
    assert len(view.children[0]) == visible_nodes.MOST_BRANCHES + 1
    assert tree.branches(0)[found - 1].holds("c4999")
    assert found in view.children[0]
