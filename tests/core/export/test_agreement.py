"""Every export that runs gives the app's answer on every row."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.core.export.models import balanced, sample_of, staircase, tree_of
from trees.core.binning import BinParams, fit_bins
from trees.core.data.features import Kind
from trees.core.data.table import Table
from trees.core.derive import to_be_supplied
from trees.core.export import export, load_model
from trees.core.models.protocol import Logistic, named_outputs
from trees.core.models.rules.model import RuleSet
from trees.core.models.tree.model import rules_of
from trees.core.rulesets.simplify import simplify
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.verify.cases import answered, made_up_rows

NAMES = [
    "order",
    "debt ratio(%)",
    'say "hi"',
    "d'or",
    "x\\y",
    "月收入",
    "a`b]",
    "prediction",
    "Rule_ID",
    "t",
    "a.b",
]
NAMES += ["--;", "{x}", "<i>&", "two\nlines", "'''", "row", "?", "é"]
WORDS = [
    "a,b",
    "d'or",
    'say "hi"',
    "x\\y",
    "end\\",
    "AA",
    "Aa",
    "aa",
    "aa ",
    " aa",
    "是",
    "é",
    "e",
    "😀",
    "=1+1",
]
WORDS += [
    "<b>x</b>",
    "18&up",
    "NULL",
    "None",
    "007",
    "7",
    "%s",
    "a\nb",
    "a\r\nb",
    "\t",
    "",
    "';--",
    "${x}",
    "]]>",
]
NUMBERS = st.one_of(
    st.sampled_from([0.000001, 0.000002, 0.1, 0.2, 0.1 + 0.2, 20240103.0, 20240105.0, -999.0, 0.0, 2.0**53]),
    st.floats(-1e300, 1e300, allow_subnormal=False).filter(lambda x: x == 0 or abs(x) > 1e-290),
    st.integers(-5, 5).map(float),
)
DAYS = st.dates(datetime(1900, 1, 1).date(), datetime(2100, 1, 1).date()).map(pd.Timestamp)
MOMENTS = st.integers(1_700_000_000, 1_700_090_000).map(lambda seconds: pd.Timestamp(seconds, unit="s"))
CODES = st.sampled_from([-1, 0, 2, 10, 2**53, 2**53 + 1])
POOLS = {
    "number": NUMBERS,
    "date": DAYS | MOMENTS,
    "text": st.sampled_from(WORDS),
    "file": st.sampled_from([word for word in WORDS if word and word == word.strip(" ")]),
    "boolean": st.booleans(),
    "code": CODES,
}
DTYPES = {"number": float, "date": "datetime64[s]", "text": "str", "file": "str", "boolean": "boolean"}
TARGETS = [
    ["<18", "18&up", "<b>x</b>", "end\\"],
    ["是", "否"],
    ["AA", "aa"],
    [0, 1],
    [False, True],
    [-1, 2.5, 10],
]


@st.composite
def samples(draw):
    """A column of every kind, with blanks, special codes and other spellings."""
    random, n_rows = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(12, 40))
    target, *names = draw(st.permutations(NAMES))
    kinds, data = dict(zip(names, draw(st.permutations(list(POOLS))), strict=False)), {}
    for name, kind in kinds.items():
        pool = draw(st.lists(POOLS[kind], min_size=2, max_size=6, unique=True)) + [None] * draw(st.booleans())
        cells = pd.Series([pool[i % len(pool)] for i in random.permutation(n_rows)], dtype=object)
        data[name] = (
            cells.astype(DTYPES[kind]) if kind in DTYPES else cells.astype("Int64").astype("category")
        )
    answers = draw(st.sampled_from([*TARGETS, [0.1, -2.5, 1e-7, 3e20]]))
    data[target] = [answers[i % len(answers)] for i in random.permutation(n_rows)]
    special = {
        name: data[name].dropna()[: draw(st.integers(0, 2))].tolist()
        for name in kinds
        if kinds[name] == "number"
    }
    sample = sample_of(data, target, special=special, task="classification" if answers in TARGETS else "auto")
    columns = (
        as_read_from_a_file(column) if kinds[column.name] == "file" else column for column in sample.table
    )
    return replace(sample, table=Table.of(columns))


def as_read_from_a_file(column):
    spellings = {"Other's": column.categories[0], "N/A": ""}
    return replace(column, notation=replace(column.notation, trimmed=True, spellings=spellings))


def models_of(sample):
    algorithms = (
        ["cart", "chaid"] if sample.target.is_numeric else ["cart", "id3", "c45", "c50", "chaid", "guided"]
    )
    trees = [learn(sample, TreeParams(algorithm=name, prune="none")).tree for name in algorithms]
    overlapping = [rule.conditions[-2:] for rule in rules_of(trees[0])][::2]
    outcomes = (*["decline"] * len(overlapping), "d'accord")
    bins = fit_bins(sample, BinParams(method="quantile", max_bins=3))
    sets = [RuleSet.of(sample, overlapping), RuleSet.of(sample, overlapping, outcomes)]
    if sample.target.classes and trees[0].n_leaves > 1:
        sets.append(simplify(trees[0], sample).rules)
    named = trees[0].named(trees[0].shape.n_nodes - 1, "d'or <是> \\")
    return [*trees, named, *sets, bins]


def check(run, model, table):
    rows = pa.concat_tables(
        [answered(model, table), answered(model, made_up_rows(model))], promote_options="permissive"
    )
    features = to_be_supplied(model.used_features, "sqlite")
    inputs = rows.select([feature.name for feature in features])
    for position, feature in enumerate(features):
        if feature.kind is Kind.DATE:
            inputs = inputs.set_column(position, feature.name, inputs[position].cast(pa.timestamp("s")))
    found, expected = run(model, inputs), rows.drop_columns(inputs.column_names).to_pydict()
    assert found.keys() == expected.keys()
    for name, output in named_outputs(model).items():
        cells = expected[name]
        if isinstance(output, Logistic):  # exp differs in its last digits
            cells = [pytest.approx(cell, rel=1e-12, abs=0) for cell in cells]
        wrong = [
            (i, theirs, ours)
            for i, (theirs, ours) in enumerate(zip(found[name], cells, strict=True))
            if theirs != ours
        ]
        assert not wrong, f"{name} of {inputs.slice(wrong[0][0], 1).to_pylist()}: {wrong[0]}"


@settings(
    max_examples=12,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(samples())
def test_random_models_agree_with_the_app(run, sample):
    for model in models_of(sample):
        check(run, model, sample.table)


@settings(max_examples=20, derandomize=True, database=None, deadline=None)
@given(samples())
def test_random_models_survive_a_model_file(sample):
    for model in models_of(sample):
        loaded = load_model(export(model, "json"))
        assert getattr(loaded, "features", None) == getattr(model, "features", None)
        assert (loaded.used_features, loaded.target) == (model.used_features, model.target)
        for format in ("json", "csv", "python"):
            assert export(loaded, format) == export(model, format)
        cases = made_up_rows(model)
        assert answered(loaded, cases) == answered(model, cases)


def test_depth_200(run):
    x = np.arange(201.0)
    found = run(staircase(200), {"x": x})
    assert found["rule_id"] == list(range(1, 202))
    assert found["prediction"] == list(x % 2)


@pytest.fixture(scope="module")
def large():
    return balanced(10_000, task="regression")


def test_10000_leaves(run, large):
    x = np.array([0.0, 1, 4_999, 5_000, 7_777, 9_999])
    found = run(large, {"x": x})
    assert found["rule_id"] == list(x + 1)
    assert found["prediction"] == list(x % 2)


def test_a_bare_root(run):
    root = tree_of(sample_of({"x": [1, 2, 3, 4], "y": ["a", "a", "a", "b"]}), [])
    expected = {"prediction": ["a"], "probability_a": [0.75], "probability_b": [0.25], "rule_id": [1]}
    assert run(root, {"x": [9.0]}) == expected
