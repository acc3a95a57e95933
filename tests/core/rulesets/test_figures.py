"""The figures of rules, against hand calculation, scipy and plain masks."""

import numpy as np
import pytest
from scipy import stats

from tests.core.export.models import cut, sample_of, tree_of
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.export import export, load_model
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.listing import Listing, Sift
from trees.core.rulesets.waterfall import Waterfall, by_outcome, tally
from trees.core.stats.groups import GroupFigures, united, wilson


def listed(training, validation=None, **roles):
    tree = tree_of(sample_of(training, **roles), [cut(0, 5)])
    listing = Listing.of_tree(tree, validation and tree.count(sample_of(validation, **roles)))
    return listing.lines(listing.sifted(Sift()))


def groups(*sizes):
    """(events, non-events) at x = 1, then at x = 9."""
    cells = [(x, y) for x, pair in zip((1, 9), sizes, strict=True) for y in [1] * pair[0] + [0] * pair[1]]
    return dict(zip("xy", zip(*cells, strict=True), strict=True))


@pytest.mark.parametrize(("events", "rows"), [(0, 1), (3, 3), (7, 20), (30, 1000)])
def test_the_interval_is_wilsons(events, rows):
    expected = stats.binomtest(events, rows).proportion_ci(method="wilson")
    assert np.ravel(wilson(np.array([events / rows]), np.array([rows]))) == pytest.approx(expected, abs=1e-6)


def test_a_mean_has_students_interval():
    y = [1.5, 2.5, 7.25, 3]
    figures = listed({"x": [1] * 4 + [9], "y": [*y, 0.75]})
    interval = stats.ttest_1samp(y, 0).confidence_interval()
    first, single = (line["samples"][0] for line in figures)
    assert (first["low"], first["high"]) == pytest.approx(interval)
    assert (first["lift"], first["caught"]) == pytest.approx((14.25 / 4 / 3, 14.25 / 15))
    assert single["low"] is None


def test_a_total_that_is_not_positive_has_no_lift():
    assert listed({"x": [1, 9], "y": [-2.5, 0.5]})[0]["samples"][0]["lift"] is None


def test_rates_use_weights_and_sizes_rows():
    data = {"x": [1, 1, 9, 9, 9, 9], "y": [1, 0, 1, 1, 1, 0], "w": [0.5, 10, 0.5, 0.5, 0.5, 10]}
    found = [line["samples"][0] for line in listed(data, weight="w", event="1")]
    assert [(one["rows"], one["weight"]) for one in found] == [(2, 10.5), (4, 11.5)]
    assert [one["rate"] for one in found] == pytest.approx([0.0476, 0.1304], abs=5e-5)


def test_validation_is_counted_on_its_own_rows():
    low, high = (
        line["samples"][1] for line in listed(groups((0, 4), (4, 0)), groups((0, 0), (1, 3)), event="1")
    )
    assert (low["rows"], low["rate"], high["rate"]) == (0, None, 0.25)


def test_unstable_and_tiny_rules_are_flagged():
    lines = listed(groups((80, 20), (2, 27)), groups((25, 25), (3, 12)), event="1")
    assert [(line["unstable"], line["tiny"]) for line in lines] == [(True, False), (False, True)]


def test_the_gap_is_judged_by_the_pooled_test():
    samples = [sample_of(groups(pair, (1, 1)), event="1") for pair in ((80, 20), (33, 17))]
    counts = [sample.count(1 * (sample.table["x"].values > 5), 2) for sample in samples]
    one, other = (
        GroupFigures(c, united(c, samples[0].target), samples[0].target, np.ones(2, int)) for c in counts
    )
    expected = stats.chi2_contingency([[80, 20], [33, 17]], correction=False).statistic
    assert one.excess(other)[0][0] ** 2 == pytest.approx(expected)


def test_without_an_event_each_rule_follows_its_class():
    lines = listed({"x": [1, 1, 1, 9, 9, 9], "y": list("aabccb")})
    assert [(line["outcome"], line["samples"][0]["rate"]) for line in lines] == [("a", 2 / 3), ("c", 2 / 3)]


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_waterfall_agrees_with_masks(task, weight):
    random = np.random.default_rng(0)
    data = {name: random.random(333) for name in "abcw"} | {"y": 1 * (random.random(333) < 0.3)}
    sample, w = sample_of(data, task=task, weight=weight), data["w"] if weight else np.ones(333)
    conditions = [[Condition(name, (0.6, np.inf))] for name in "abc"]
    rules = RuleSet.of(sample, conditions, ("decline", "review", "decline", "accept"))
    tallies = tally(rules, sample)
    a, b, c = (data[name] > 0.6 for name in "abc")
    masks = {"hits": b, "added": b & ~a, "sole": b & ~a & ~c, "so_far": a | b, "left": ~a & ~b}
    found = Waterfall.of(rules, tallies).at(1) | by_outcome(rules, tallies["added"])
    for name, mask in (masks | {"decline": a | c & ~b, "accept": ~(a | b | c)}).items():
        y, rate = data["y"][mask], np.average(data["y"][mask], weights=w[mask])
        expected = {
            "rows": mask.sum(),
            "rate": rate,
            "caught": y @ w[mask] / (data["y"] @ w),
            "variance": np.average((y - rate) ** 2, weights=w[mask]),
        }
        assert {figure: found[name][figure] for figure in expected} == pytest.approx(expected), name


def test_a_rule_may_name_a_category_that_the_table_lacks():
    sample = sample_of({"city": ["Oslo", "Rome"], "y": [0, 1]})
    rules = [[Condition.of("city", include=["Lima"])], [Condition.of("city", EVERYTHING, exclude=["Oslo"])]]
    loaded = load_model(export(RuleSet.of(sample, rules), "json"))
    later = sample_of({"city": ["Lima", "Bern", "Oslo"], "y": [0, 1, 0]})
    assert loaded.assign(later.table).tolist() == [0, 1, 2]
