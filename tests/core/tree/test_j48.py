"""C4.5 against Weka's J48, node for node."""

import re

import numpy as np
import pandas as pd
import pytest

from tests import datasets
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.tree.prune.pessimistic import estimated_errors
from trees.estimators import TreeClassifier

UCI = "adult breast-cancer contact-lenses credit-g diabetes glass hmeq iris labor soybean vote"
TEXTBOOK = (
    "age_sex buys_computer play_ball titanic titanic_engineered watermelon_2 watermelon_2_alpha "
    "watermelon_3 weather_numeric weather_zh wine"
)
LINE = re.compile(r"((?:\|   )*)(.*?) (=|<=|>) (.*?)(?:: (.*) \(([\d.]+)(?:/([\d.]+))?\))?")


def reference(name):
    return (
        datasets.expected(f"j48_{name}")
        if name in UCI.split()
        else datasets.expected("j48_textbook")["tables"][name]
    )


def parsed(lines):
    """J48's text as nested {(column, sign, value): subtree, or (class, weight, errors)}."""
    stack = [{}]
    for line in lines:
        if line.startswith(": "):
            return None
        bars, column, sign, value, answer, weight, errors = LINE.fullmatch(line).groups()
        del stack[len(bars) // 4 + 1 :]
        below = {} if answer is None else (answer, float(weight), float(errors or 0))
        stack[-1][column, sign, value] = below
        stack.append(below)
    return stack[0]


def compare(tree, node, theirs, frame, whole_rows):
    split = tree.shape.split(node)
    if not isinstance(theirs, dict):
        assert split is None
        if theirs and theirs[1] > 0:
            answer, weight, errors = theirs
            share = tree.values[node]
            assert share[tree.target.classes.index(answer)] == pytest.approx(share.max())
            assert weight * (1 - share.max()) == pytest.approx(errors, abs=0.011)
            assert not whole_rows or tree.counts.rows[node] == weight
        return
    feature, children = tree.features[split.feature], tree.shape.children(node)
    assert {column for column, _, _ in theirs} == {feature.name}
    assert len(children) == len(theirs)
    for (_, sign, value), below in theirs.items():
        if sign == "<=":  # J48 moves the cut down to a value of the table
            values = frame[feature.name]
            assert values[values <= split.highs[0] + 1e-6].max() == pytest.approx(float(value), abs=2e-6)
        branch = feature.categories.index(value) if sign == "=" else int(sign == ">")
        compare(tree, children[branch], below, frame, whole_rows)


@pytest.mark.parametrize("prune", ["pruned", "unpruned"])
@pytest.mark.parametrize("name", f"{UCI} {TEXTBOOK}".split())
def test_the_tree_is_j48s(name, prune):
    known = reference(name)
    types = dict.fromkeys(known["numeric_columns"], float)
    frame = pd.read_csv(
        datasets.path_of(known["file"]), dtype=str, keep_default_na=False, na_values=[""]
    ).astype(types)
    roles = Roles(target=known["target"], ignore=known["ignored_columns"])
    params = TreeParams(algorithm="c45", prune="auto" if prune == "pruned" else "none")
    sample = select(table_of(frame), roles).sample
    tree = learn(sample, params).tree
    if name == "glass":  # J48 cannot cut RI's steps of 0.00001
        assert (tree.n_leaves, tree.shape.n_nodes) == (26, 51)
        return
    assert (tree.n_leaves, tree.shape.n_nodes) == (known[prune]["leaves"], known[prune]["size"])
    whole_rows = not any(column.blank.any() for column in sample.table)
    compare(tree, 0, parsed(known[prune]["tree_text"]), frame, whole_rows)


def test_estimated_errors_are_the_published_ones():
    cases = {(1, 0): 0.75, (6, 0): 1.2378, (9, 0): 1.2848, (2, 1): 1.7915, (16, 1): 2.4757, (14, 5): 6.7611}
    cases |= {(10, 0.5): 1.8535, (0, 0): 0}
    sums = np.array([(weight - errors, errors) for weight, errors in cases])
    np.testing.assert_allclose(estimated_errors(sums, 0.25), list(cases.values()), atol=5e-5)


def test_a_many_valued_column_alone_with_a_candidate_leaves_a_leaf():
    X, y = pd.DataFrame({"many": list("aabbccdd"), "constant": ["k"] * 8}), [0, 0, 1, 1, 0, 0, 1, 1]
    c45 = TreeClassifier("c45", prune="none")
    assert c45.fit(X, y).get_n_leaves() == 1
    assert c45.fit(X[["many"]], y).get_n_leaves() == 4


def test_a_many_valued_column_does_not_raise_the_average_gain():
    # By hand: many has gain 1 and ratio 0.39; pair has gain 0.65 and ratio 0.66, below their mean gain.
    X = pd.DataFrame({"many": list("aabbccddeeff"), "pair": list("xxxxxyyyyyyy")})
    tree = TreeClassifier("c45", prune="none").fit(X, [0] * 6 + [1] * 6).tree_
    assert tree.features[tree.shape.feature[0]].name == "pair"


def test_without_raising_labor_has_the_two_leaves_of_j48_with_its_s_option():
    frame = datasets.frame("labor")
    X, y = frame.drop(columns="class"), frame["class"]
    assert TreeClassifier("c45", subtree_raising=False).fit(X, y).get_n_leaves() == 2
