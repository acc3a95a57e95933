from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from trees.core.data.conditions import Condition
from trees.core.data.frames import table_of
from trees.core.data.outside import Outside
from trees.core.fidelity.figures import among_highest, overlap
from trees.core.fidelity.report import BesideGuide
from trees.core.models.rules.model import RuleSet
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.estimators.inputs import selection_of


@pytest.fixture(scope="module")
def halves():
    """The guide adds 50 points of risk above a = 60, 20 above b = 50, and 25 in a corner of c."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(1, 101, (3000, 3)), columns=[*"abc"])
    chance = (0.02 + 0.5 * (frame.a > 60) + 0.2 * (frame.b > 50) + 0.25 * (frame.c > 90)).to_numpy()
    sample = selection_of(table_of(frame), 1 * (random.random(3000) < chance)).sample
    sample = replace(sample, outside=Outside.of(np.column_stack([1 - chance, chance])))
    return sample.take(np.arange(2000)), sample.take(np.arange(2000, 3000))


def tree_of(sample, leaves):
    return learn(sample, TreeParams.of(algorithm="guided", max_leaf_nodes=leaves)).tree


def test_tied_rows_share_the_room_that_is_left():
    assert among_highest(np.array([9, 5, 5, 1]), np.ones(4), 0.5).tolist() == [1, 0.5, 0.5, 0]
    assert overlap(np.array([9, 7, 5, 1]), np.array([1, 0, 1, 0]), np.ones(4)) == 0.5


def test_a_trees_figures_are_scikit_learns(halves):
    training, validation = halves
    tree = tree_of(training, 4)
    found = BesideGuide(tree, *halves).fidelity(larger=tree_of(training, 8))
    theirs, ours = validation.outside.scores[:, 1], tree.values[tree.leaves_of(validation.table), 1]
    assert [point.size for point in found.curve + found.larger] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert found.own.explained[1] == pytest.approx(r2_score(theirs, ours))
    assert found.own.score[1] == pytest.approx(roc_auc_score(validation.y, ours))
    assert found.guide_score[1] == pytest.approx(roc_auc_score(validation.y, theirs))
    # Of the guide's variance, a has 0.25 * 0.24, b 0.04 * 0.25, and c 0.0625 * 0.09.
    assert found.curve[1].explained[0] == pytest.approx(0.06 / 0.075625, abs=0.02)
    assert found.larger[-1].explained[1] == pytest.approx(1)


def test_the_corner_that_a_tree_leaves_out_is_where_they_disagree(halves):
    first = BesideGuide(tree_of(halves[0], 4), *halves).fidelity().disagreements[0]
    assert first.rule.startswith("c > 90")
    assert first.guide[1] - first.model[1] == pytest.approx(0.25 * 0.9, abs=0.02)


def test_a_rule_agrees_with_the_guide_on_the_rows_that_it_takes(halves):
    rules = RuleSet.of(halves[0], [[Condition.of("a", (60, np.inf))]], ("decline", "accept"))
    found = BesideGuide(rules, *halves).fidelity()
    assert found.top_share == pytest.approx((halves[0].table["a"].values > 60).mean())
    assert found.own.agreement[0] == pytest.approx(1)


def test_a_card_grows_by_its_strongest_term(halves):
    card = find_card(halves[0], CardParams.of(interactions=False)).card
    found = BesideGuide(card, *halves).fidelity()
    ours = card.probabilities(card.totals(halves[1].table))[:, 1]
    assert found.own.explained[1] == pytest.approx(r2_score(halves[1].outside.scores[:, 1], ours))
    assert found.curve[0].explained[0] == pytest.approx(0.06 / 0.075625, abs=0.04)
