"""Rounding all the cuts of a tree or a rule set."""

from itertools import combinations
from math import inf

import numpy as np
import pandas as pd
import pytest

from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import Condition
from trees.core.data.cuts import typed_cut
from trees.core.data.features import Kind
from trees.core.data.frames import column_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.data.table import Table
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.rounding import rounded_rules
from trees.core.tree.edit import TreeEditor
from trees.core.tree.fit import learn
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.tree.rounding import rounded_tree


def sample_of(special=None, **columns):
    table = Table(tuple(column_of(name, pd.Series(v)) for name, v in columns.items()), len(columns["y"]))
    return select(table, Roles.of(target="y", special=special or {})).sample


def editor_of(sample, **settings):
    params = TreeParams.of(prune="none", **settings)
    return TreeEditor.of(learn(sample, params).tree, Learner.prepare(sample, params))


def noisy(seed, rows=400):
    random = np.random.default_rng(seed)
    a, b = random.normal(50, 20, rows), random.lognormal(8, 1, rows)
    a[::17], b[::23] = np.nan, -999
    return sample_of({"b": [-999]}, a=a, b=b, y=random.random(rows) < np.where(b > 3000, 0.6, 0.2))


@pytest.mark.parametrize(
    ("share", "cut", "rows"), [(0, 44.3, 0), (0.01, 44, 3), (0.05, 45, 7), (0.25, 50, 57)]
)
def test_a_cut_goes_as_far_as_the_share_of_its_smaller_side_allows(share, cut, rows):
    """443 rows are below 44.3, and there is one in every tenth."""
    x = np.arange(1000) / 10 + 0.04
    editor, (move,) = rounded_tree(editor_of(sample_of(x=x, y=x > 44.3)), share)
    assert (move.old, move.new, move.rows) == (44.29, cut, rows)
    assert editor.tree.counts.rows[1:].tolist() == [sum(x <= cut), sum(x > cut)]
    assert editor.tree.values[1, 1] == pytest.approx(np.mean(x[x <= cut] > 44.3))


def test_a_date_goes_to_the_end_of_a_month():
    days = pd.date_range("2023-01-01", "2024-12-31")
    _, (move,) = rounded_tree(editor_of(sample_of(day=days, y=days > "2024-04-03")), 0.05)
    assert (move.new, move.rows) == (typed_cut("2024-03-31", Kind.DATE), 3)


@pytest.mark.parametrize("share", [0, 0.05, 0.25])
@pytest.mark.parametrize(("seed", "algorithm"), [(0, "cart"), (1, "cart"), (2, "c45"), (3, "id3")])
def test_no_cut_passes_another_and_no_leaf_is_emptied(seed, algorithm, share):
    sample = noisy(seed)
    before = editor_of(sample, algorithm=algorithm)
    after, moves = rounded_tree(before, share)
    old, new = before.tree.shape, after.tree.shape
    assert moves
    assert after.tree.counts.rows[before.tree.counts.rows > 0].all()
    assert (after.tree.counts.rows == after.tree.count(sample).rows).all()
    cuts = np.flatnonzero(np.isfinite(old.high))
    for i, j in combinations(sorted(cuts, key=old.high.__getitem__), 2):
        if old.feature[old.parents[i]] == old.feature[old.parents[j]]:
            assert new.high[i] <= new.high[j]
    if not share:
        assert (after.ends == before.ends).all()
        assert (after.tree.values == before.tree.values).all()


def test_rules_that_share_a_cut_still_meet_and_a_special_code_keeps_its_side():
    x = np.append(np.arange(1000) / 10 + 0.04, [44.5] * 9)
    sample = sample_of({"x": [44.5]}, x=x, y=x > 60)
    rules = RuleSet.of(sample, [[Condition.of("x", (-inf, 44.29))], [Condition.of("x", (44.29, 70.69))]])
    (first,), (second,) = rounded_rules(rules, sample.table, 0.05)[0]
    assert (first.span, second.span) == ((-inf, 45), (45, 70))
    assert (first.holds(44.5), second.holds(44.5)) == (False, True)


def test_a_rule_is_not_emptied_by_an_earlier_one_nor_its_range_closed():
    x = np.arange(1000) / 10 + 0.04
    sample = sample_of(x=x, y=x > 60)
    spans = [(-inf, 44.29), (-inf, 44.49), (79.95, 80.01)]
    rules = RuleSet.of(sample, [[Condition.of("x", span)] for span in spans])
    rounded = rounded_rules(rules, sample.table, 0.05)[0]
    assert RuleSet.of(sample, rounded).counts.rows[:2].all()
    assert rounded[2][0].span is not None


def test_a_share_out_of_range_is_named():
    with pytest.raises(RulewoodError, match=r"from 0 to 0\.25, not 5"):
        rounded_tree(editor_of(noisy(0)), 5)
