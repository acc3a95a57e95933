import json
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import datasets
from tests.core.export.models import sample_of, weather
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.features import Feature, Notation
from trees.core.export import export, load_model, schema
from trees.core.models.files import parts
from trees.core.models.rules.model import RuleSet
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.verify.cases import answered, made_up_rows


@pytest.fixture(scope="module")
def models():
    x = [1, 2, 3, 4, 5, 6, -9, -9, None, None]
    sample = sample_of(
        {"x": x, "c": [*"ababababcc"], "y": [0, 1, 0, 1, 1, 1, 0, 0, 1, 0]}, special={"x": (-9,)}
    )
    rules = [[Condition.of("x", (1.5, 4.5)), Condition.of("c", include="a")]]
    return {
        "tree": learn(sample, TreeParams(prune="none")).tree,
        "weather": weather(),
        "bins": fit_bins(sample, BinParams(cuts={"x": (2.5,)}, woe_sign="non_events")),
        "rules": RuleSet.of(sample, rules, ("decline", "accept")),
    }


@pytest.mark.parametrize(
    ("name", "target", "algorithm"), [("labor", "class", "c45"), ("cpu", "class", "cart")]
)
def test_a_tree_comes_back_bit_for_bit(name, target, algorithm):
    tree = learn(sample_of(datasets.frame(name), target), TreeParams(algorithm=algorithm, prune="none")).tree
    loaded = load_model(export(tree, "json").encode("utf-8-sig"))
    assert (loaded.features, loaded.target, loaded.measure) == (tree.features, tree.target, tree.measure)
    for ours, theirs in zip(arrays(tree), arrays(loaded), strict=True):
        np.testing.assert_array_equal(theirs, ours)
    assert [part.dtype for part in loaded.shape] == [part.dtype for part in tree.shape]


def arrays(tree):
    return [*tree.shape, *vars(tree.counts).values(), tree.values, tree.answers]


def test_bins_and_rules_come_back(models):
    for ours, theirs in zip(
        models["bins"].binnings, load_model(export(models["bins"], "json")).binnings, strict=True
    ):
        assert (theirs.conditions, theirs.labels, theirs.woe_sign) == (ours.conditions, ours.labels, -1)
        assert theirs.woe.tolist() == ours.woe.tolist()
    loaded = load_model(export(models["rules"], "json"))
    assert (loaded.rules, loaded.outcomes) == (models["rules"].rules, ("decline", "accept"))


@pytest.mark.parametrize(("kept", "part"), [(Notation, parts.NotationPart), (Feature, parts.ColumnPart)])
def test_the_file_has_room_for_every_field(kept, part):
    assert {field.name for field in fields(kept)} == part.__annotations__.keys()


def test_the_documented_example_loads():
    page = (datasets.ROOT / "docs/reference/model-files.md").read_text(encoding="utf-8")
    tree = load_model(page.split("```json")[1].split("```")[0])
    assert "1. IF age ≤ 36.5 THEN buys = no" in export(tree, "text")
    assert "TreeFile" in schema.model_file().json_schema()["$defs"]


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"kind": "forest"}', b"\xff\xfe", "[" * 100_000, "\ud800"], ids=range(7)
)
def test_other_files(text):
    with pytest.raises(RulewoodError, match="not a Rulewood model file"):
        load_model(text)


def changed(model, path, value):
    file = part = json.loads(export(model, "json"))
    *steps, last = path
    for step in steps:
        part = part[step]
    part[last] = value
    return json.dumps(file)


@pytest.mark.parametrize(
    ("model", "path", "value", "message"),
    [
        ("weather", ["format"], 99, "has format 99"),
        ("weather", ["nodes", 2, "split", "children"], [0, 1], "one tree"),
        ("weather", ["nodes", 2, "split", "children"], [6, 7], "one tree"),
        ("weather", ["nodes", 3, "split", "children"], [6, 8], "one tree"),
        ("weather", ["nodes", 0, "split", "blank"], 3, "3 branches"),
        ("weather", ["nodes", 0, "split", "other"], -1, "greater than or equal to 0"),
        ("weather", ["nodes", 0, "split", "column"], "Rain", "not among the columns"),
        ("weather", ["nodes", 0, "split", "routes", 0], ["Rain"], "two branches"),
        ("weather", ["nodes", 0, "split", "routes", 0], ["Fog"], "not a value of “Outlook”"),
        ("weather", ["nodes", 0, "split", "up_to"], [1, 2, "rest"], "categories have none"),
        ("weather", ["nodes", 1, "answer"], "Maybe", "one of the classes"),
        ("weather", ["nodes", 1, "values"], [0.5, 0.7], "add up to 1"),
        ("weather", ["nodes", 1, "sums"], [1], "2 numbers"),
        ("weather", ["nodes", 1, "weight"], float("nan"), "finite"),
        ("weather", ["columns", 1, "name"], "Outlook", "must all differ"),
        ("weather", ["target", "notation"], {"literal": "number"}, "must be numbers"),
        ("weather", ["pickle"], "", "extra inputs"),
        ("bins", ["bins", 0, "condition", "span"], [None, 3], "cover every value once"),
        ("bins", ["bins", 0, "condition", "exclude"], [], "cover every value once"),
        ("bins", ["bins", 0, "condition", "blank"], True, "cover every value once"),
        ("bins", ["bins", 0, "label"], "missing", "must all differ"),
        ("rules", ["rules", 0, "conditions", 1, "span"], [1, 2], "bad span"),
        ("rules", ["default", "answer"], 1, "must be all text"),
    ],
)
def test_damage_is_named(models, model, path, value, message):
    with pytest.raises(RulewoodError, match=message):
        load_model(changed(models[model], path, value))


def places(part, path=()):
    keys = part if isinstance(part, dict) else range(len(part)) if isinstance(part, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(part[key], (*path, key))


DAMAGE = [
    None,
    True,
    -1,
    0,
    1,
    2,
    5,
    2**31,
    2.5,
    -9,
    1e308,
    "",
    "a",
    "x",
    "rest",
    "date",
    [],
    [0],
    [1, 2],
    {},
]


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_a_damaged_file_is_refused_or_is_a_sound_model(models, data):
    model = models[data.draw(st.sampled_from(["tree", "bins", "rules"]))]
    path = data.draw(st.sampled_from(list(places(json.loads(export(model, "json"))))))
    try:
        loaded = load_model(changed(model, path, data.draw(st.sampled_from(DAMAGE))))
    except RulewoodError:
        return
    module, cases = {}, answered(loaded, made_up_rows(loaded))
    exec(export(loaded, "python"), module)
    assert all(row | module["score"](row) == row for row in cases.to_pylist())
    assert export(loaded, "text")


def test_a_million_faults_cost_no_more_than_the_first():
    text = json.dumps(json.loads(export(weather(), "json")) | {"nodes": [{}] * 1_000_000})
    with pytest.raises(RulewoodError, match=r"at nodes\.0\.") as refused:
        load_model(text)
    assert refused.value.__context__.error_count() < 10
