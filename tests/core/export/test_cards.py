"""A scorecard's points, probabilities and reasons, wherever they are computed."""

import re
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.core.export.models import sample_of
from tests.core.export.runs import module_of
from tests.core.export.test_agreement import WORDS, check, samples
from tests.core.models.examples import scorecard
from trees.core.binning import BinParams, fit_bins
from trees.core.data.sample import Target
from trees.core.export import DIALECTS, export
from trees.core.models.bins.cross import Cross
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.models.tree.model import rules_of
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams

REASONS = ["reason_1", "reason_2", "reason_3"]
FEW = settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@st.composite
def cards(draw):
    """With its sample. Few different points, so that terms often tie or lose nothing."""
    sample, random = draw(samples()), np.random.default_rng(draw(st.integers(0, 2**32)))
    y = random.permutation(len(sample)) % 2
    sample = replace(sample, target=Target(sample.target.name, ("good", "d'or"), 1), y=y)
    bins = fit_bins(sample, BinParams(method="quantile", max_bins=3))
    tree = learn(sample, TreeParams(algorithm="cart", prune="none", max_depth=2)).tree
    leaves = tuple(rule.conditions for rule in rules_of(tree))
    if len(leaves) > 1:
        shapes = {"a cross": leaves, "a rule": (leaves[0], ()), "two rules": (leaves[0], leaves[0][:1], ())}
        crosses = (Cross.of(name, tree.used_features, rules, sample) for name, rules in shapes.items())
        bins = replace(
            bins, crosses=tuple(cross for cross in crosses if len({*cross.labels}) == len(cross.labels))
        )
    points = {
        t.title: tuple(random.choice([-20, 0, 70, 70, 71], len(t.labels)).tolist()) for t in bins.decisions()
    }
    words = random.permutation(sorted({*WORDS, "null"} - {"", *points})).tolist()
    return Scorecard(bins, points, Scale(), dict(zip([*points][::2], words, strict=False))), sample


def steps(terms, bins):
    """Each column is cut at 0.5, 1.5 and so on, and its bin number n has n points."""
    cells = {f"x{i}": np.arange(bins) for i in range(terms)} | {"y": np.arange(bins) % 2}
    cuts = {f"x{i}": tuple(np.arange(bins - 1) + 0.5) for i in range(terms)}
    binset = fit_bins(sample_of(cells), BinParams(cuts=cuts))
    return Scorecard(binset, {one.title: tuple(range(len(one.labels))) for one in binset.binnings}, Scale())


@FEW
@given(cards())
def test_random_cards_agree_with_the_app(run, made):
    check(run, made[0], made[1].table)


def test_the_worst_comes_first_then_the_earlier_and_no_loss_is_no_reason(run):
    card = steps(4, 3)
    card = replace(card, points={title: (0, 5, 9, 9)[: len(own)] for title, own in card.points.items()})
    rows = [(2, 2, 2, 2), (2, 2, 1, 2), (1, 2, 2, 0), (1, 1, 1, 1), (1, 0, 1, 0)]
    found = run(card, {f"x{i}": [float(row[i]) for row in rows] for i in range(4)})
    assert found["points"] == [36, 32, 23, 20, 10]
    assert {type(total) for total in found["points"]} == {int}
    assert [*zip(*map(found.get, REASONS), strict=True)] == [
        (None, None, None),
        ("x2", None, None),
        ("x3", "x0", None),
        ("x0", "x1", "x2"),
        ("x1", "x3", "x0"),
    ]


def test_one_term_that_never_loses(run):
    card = steps(1, 2)
    found = run(replace(card, points={"x0": (600,) * len(card.points["x0"])}), {"x0": [0.0]})
    assert sorted(cells[0] for name, cells in found.items() if "probab" in name) == pytest.approx(
        [1 / 51, 50 / 51]
    )
    assert [found[name] for name in ("points", *REASONS)] == [[600], [None], [None], [None]]


def test_the_largest_card_is_within_the_databases_limits(database):
    rows = pa.table({f"x{i}": [0.0 if i in (7, 99) else 5.0] for i in range(100)})
    found = database.run(export(steps(100, 12), "sql", dialect=database.dialect), rows)
    assert [found[name] for name in ("points", *REASONS)] == [[490], ["x7"], ["x99"], ["x0"]]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_query_is_one_select_that_grows_as_the_bins_do(dialect):
    small, wider, finer = (
        export(steps(*size), "sql", dialect=dialect) for size in [(5, 10), (20, 10), (5, 40)]
    )
    assert len(re.findall(r"\bSELECT\b", wider)) == 1
    assert max(len(wider), len(finer)) < 4.6 * len(small)


def test_python_gives_points_and_reasons():
    module, rows = module_of(scorecard()), [{"age": 20, "town": "Lyon"}, {"age": 60, "town": "Bern"}]
    towns = scorecard().terms[1]
    lyon = 200 - 7 * next(i for i, one in enumerate(towns.conditions) if one.holds("Lyon"))
    assert module["points"](rows[0]) == 150 + lyon + 160
    assert module["reasons"](rows[0])[0] == "It's your age, 年龄"
    assert module["points"](pd.DataFrame(rows)).dtype == np.int64
    assert module["reasons"](pd.DataFrame(rows)).columns.tolist() == REASONS


def test_pmml_is_a_scorecard_with_each_best_bin_as_its_baseline():
    card = fromstring(export(scorecard(), "pmml")).find("{*}Scorecard")
    age = card.find("{*}Characteristics/{*}Characteristic")
    assert age.attrib == {"name": "age", "reasonCode": "It's your age, 年龄", "baselineScore": "186.999"}
    assert [one.get("partialScore") for one in age] == ["150", "180", "187", "173"]
