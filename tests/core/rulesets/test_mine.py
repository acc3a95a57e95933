from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.core.export.models import sample_of
from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import Condition, hits
from trees.core.rulesets.budget import within_budget
from trees.core.rulesets.mine import MineParams, mine


def noisy(seed, rows=8_000):
    """Among 17 idle columns, a rule over 4% of the rows raises the event rate from 5% to 60%."""
    random = np.random.default_rng(seed)
    data = (
        pd.DataFrame(random.normal(size=(rows, 17)))
        .add_prefix("noise")
        .mask(random.random((rows, 17)) < 0.05)
    )
    data["age"], data["debt"] = random.integers(18, 78, rows), random.random(rows)
    data["channel"] = random.choice(["web", "shop", "phone"], rows)
    planted = ((data.age < 38) & (data.debt > 0.64) & (data.channel == "web")).to_numpy()
    return data.assign(y=1 * (random.random(rows) < np.where(planted, 0.6, 0.05))), planted


def passing(rule, sample):
    return hits(rule, [column.feature for column in sample.table], sample.table)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_rule_is_found_first(seed):
    best = mine(sample_of(noisy(seed)[0]), MineParams())[0].conditions
    unseen, planted = noisy(100 + seed)
    taken = passing(best, sample_of(unseen))
    assert {condition.column for condition in best} == {"age", "debt", "channel"}
    assert overlap(taken, planted) > 0.85
    assert unseen.y[taken].mean() > 0.5


def test_every_rule_keeps_the_limits_and_differs_from_the_others():
    data, _ = noisy(0)
    sample, params = sample_of(data), MineParams(max_depth=2, min_coverage=0.05, min_lift=2, max_overlap=0.5)
    rules = [rule.conditions for rule in mine(sample, params)]
    masks = [passing(rule, sample) for rule in rules]
    assert len(rules) > 1
    assert max(map(len, rules)) <= 2
    assert all(mask.mean() >= 0.05 and data.y[mask].mean() >= 2 * data.y.mean() for mask in masks)
    assert max(overlap(*pair) for pair in combinations(masks, 2)) < 0.5


def test_pure_noise_gives_no_strong_rule():
    data, _ = noisy(0)
    assert mine(sample_of(data.drop(columns=["age", "debt", "channel"])), MineParams(min_lift=2.5)) == []


def test_row_order_does_not_matter():
    data, params = noisy(0, 2_000)[0], MineParams(trees=20)
    assert mine(sample_of(data), params) == mine(sample_of(data[::-1]), params) != []


def test_many_classes_and_a_number():
    x = np.arange(600.0)
    by_class = mine(sample_of({"x": x, "y": np.repeat(list("abc"), 200)}), MineParams(trees=12))
    middles = {rule.focus: [rule.conditions[0].holds(at) for at in (100, 300, 500)] for rule in by_class}
    assert [middles[k] for k in range(3)] == np.eye(3, dtype=bool).tolist()
    low, high = (
        mine(sample_of({"x": x, "y": (x > 500) * 9.5 - 20}), MineParams(trees=12))[0].conditions[0].span
    )
    assert (low, high) == (pytest.approx(500, abs=5), np.inf)


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_tiny_table_has_no_rules(rows):
    assert mine(sample_of({"x": range(rows), "y": ["a", "b", "a"][:rows]}), MineParams(trees=3)) == []


def segments(**sizes):
    """A segment for each (events, non-events), and a rule for each but the last."""
    cells = [(name, y) for name, (e, n) in sizes.items() for y in [1] * e + [0] * n]
    rules = [(Condition.of("x", include=[name]),) for name in sizes][:-1]
    return sample_of(pd.DataFrame(cells, columns=["x", "y"]), event="1"), rules


@pytest.mark.parametrize(("most", "expected"), [(3, "bc"), (1, "a")])
def test_a_budget_takes_the_best_combination(most, expected):
    # Of 1,000 rows, a alone catches 63. Within 100 rows, b and c together catch 90.
    sample, rules = segments(a=(63, 27), b=(45, 5), c=(45, 5), d=(150, 0), e=(2, 0), rest=(0, 658))
    chosen = within_budget(rules, sample, None, share=0.1, most=most)
    assert {*chosen} == {rules["abc".index(name)] for name in expected}


def test_the_budget_holds_on_validation_rows_whatever_their_answers():
    sample, rules = segments(a=(45, 5), b=(40, 10), rest=(15, 885))
    later, _ = segments(a=(0, 6), b=(6, 0), rest=(4, 84))
    for validation in (later, replace(later, y=1 - later.y)):
        assert within_budget(rules, sample, validation, share=0.1, most=5) == rules[:1]


def test_a_budget_that_nothing_fits_says_so():
    sample, rules = segments(a=(45, 5), rest=(5, 45))
    for candidates in (rules, []):
        with pytest.raises(RulewoodError, match="at most 10% of the rows"):
            within_budget(candidates, sample, None, share=0.1, most=5)
