import numpy as np
import pandas as pd
import pytest

from benchmarks import rules as benchmark
from tests import datasets
from tests.core.export.models import cut, sample_of, tree_of
from trees.core.base.errors import RulewoodError
from trees.core.data.phrases import conjunction
from trees.core.engine.tree_structure import Split
from trees.core.rulesets import simplify as simplifying
from trees.core.rulesets.simplify import simplify
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams


def said(rules):
    features = {feature.name: feature for feature in rules.features}
    ordered = (sorted(rule, key=lambda condition: condition.column) for rule in rules.rules)
    return {*zip((conjunction(rule, features) for rule in ordered), rules.outcomes, strict=False)}


def simplified(sample, **params):
    return simplify(learn(sample, TreeParams.of(**params)).tree, sample)


@pytest.fixture
def either():
    """Quinlan's example of a concept that makes a tree repeat a subtree: (f and g) or (j and k)."""
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (800, 5)), columns=list("fgjkz"))
    return data.assign(y=np.where(data.f & data.g | data.j & data.k, "yes", "no"))


def test_a_repeated_subtree_becomes_one_rule(either):
    sample = sample_of(either)
    rules = simplified(sample, algorithm="c45").rules
    assert said(rules) == {
        ("f is 1 or more and g is 1 or more", "yes"),
        ("j is 1 or more and k is 1 or more", "yes"),
    } or said(rules) == {(f"{a} is 0 and {b} is 0", "no") for a in "fg" for b in "jk"}
    assert np.array(rules.outcomes)[rules.assign(sample.table)].tolist() == either.y.tolist()


def test_neither_row_order_nor_the_scale_of_weights_matters():
    data = datasets.frame("credit-g").assign(w=np.tile([1.0, 3.0], 500))
    other = data.sample(frac=1, random_state=0).assign(w=lambda frame: frame.w * 1024)
    one, two = (simplified(sample_of(d, "class", weight="w"), algorithm="c45").rules for d in (data, other))
    assert one.rules
    assert (one.rules, one.outcomes) == (two.rules, two.outcomes)


def test_a_rare_events_segment_survives():
    data = {"flag": [0] * 2000 + [1] * 200, "y": [1] * 40 + [0] * 1960 + [1] * 40 + [0] * 160}
    found = simplified(sample_of(data))
    assert np.array(found.rules.outcomes)[found.rules.assign(sample_of(data).table)[[0, -1]]].tolist() == [
        "0",
        "1",
    ]
    assert "weighted" in found.notes[0]


def test_dropping_an_end_lets_no_special_code_in():
    sample = sample_of(
        {"x": [1, 5, 9, -999] * 20 + [9] * 40, "y": [1, 1, 0, 0] * 20 + [0] * 40}, special={"x": [-999]}
    )
    tree = tree_of(sample, [Split(0, (3, 7, np.inf), 2, 2, {-999.0: 2})])
    rules = simplify(tree, sample).rules
    assert len(rules.rules) == 1
    assert np.array(rules.outcomes)[rules.assign(sample.table)[:4]].tolist() == ["1", "1", "0", "0"]


def test_large_inputs_are_cut_down_and_say_so(either, monkeypatch):
    monkeypatch.setattr(simplifying, "MOST_LEAVES", 3)
    monkeypatch.setattr(simplifying, "MOST_ROWS", 400)
    found = simplified(sample_of(either), prune="none")
    assert found.notes == [
        "Simplified on a sample of 400 training rows.",
        "Started from the 3 heaviest leaves.",
    ]
    assert found.rules.counts.rows.sum() == 800


def test_what_cannot_be_simplified():
    numbers = sample_of({"x": [1, 9], "y": [0.5, 1.5]})
    with pytest.raises(RulewoodError, match="classes"):
        simplify(tree_of(numbers, [cut(0, 5)]), numbers)
    classes = sample_of({"x": [1, 9], "y": [0, 1]})
    with pytest.raises(RulewoodError, match="no split"):
        simplify(tree_of(classes, []), classes)


def test_half_the_conditions_within_a_point_of_accuracy():
    paths = [datasets.path_of(f"{name}.csv") for name in benchmark.TARGETS]
    mean = pd.DataFrame(line for path in paths for line in benchmark.results(path)).mean(numeric_only=True)
    assert mean["conditions"] <= mean["tree conditions"] / 2
    assert mean["accuracy"] >= mean["tree accuracy"] - 1
