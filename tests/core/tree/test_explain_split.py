"""A node's split details, against the textbooks' worked examples."""

import pandas as pd
import pytest

from tests import datasets
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.tree.explain_split import SplitSearch, rivals
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams

TABLES = (
    "buys_computer play_ball weather_zh weather_numeric watermelon_2 watermelon_2_alpha watermelon_3 "
    "watermelon_2_train"
)


def sample_of(frame, target=None):
    frame = frame.drop(columns="编号", errors="ignore")
    return select(table_of(frame), Roles(target=target or frame.columns[-1])).sample


def figures(rival):
    return {
        "conditional_entropy": rival.after("entropy"),
        "gain": rival.gain,
        "split_info": rival.split_information,
        "gain_ratio": rival.gain_ratio,
        "weighted_gini": rival.after("gini"),
    } | ({"cut": rival.split.highs[0]} if rival.feature.kind.ordered else {})


def check(frame, known):
    found = {rival.feature.name: figures(rival) for rival in rivals(sample_of(frame))}
    for name, expected in known["columns"].items():
        assert found[name] == pytest.approx(expected, abs=1e-6)


def at_root(frame, target=None, **params):
    learner = Learner.prepare(sample_of(frame, target), TreeParams(prune="none", **params))
    found = SplitSearch(learner.sorted_table, learner.training, learner.plan.splitting)
    return {rival.feature.name: rival for rival in found.rivals(range(len(found.scores)))}


@pytest.mark.parametrize("name", TABLES.split())
def test_every_worked_figure(name):
    known, frame = datasets.expected("worked_examples")[name], datasets.frame(name)
    check(frame, known)
    if name == "play_ball":
        check(frame[frame["Outlook"] == "Sunny"], known["under_Sunny"])


def test_every_cut_of_age_sex():
    frame = datasets.frame("age_sex")
    for known in datasets.expected("worked_examples")["age_sex"]["cuts"]:
        (rival,) = rivals(sample_of(frame.assign(年龄=frame["年龄"] > known.pop("cut"))))
        assert figures(rival) == pytest.approx(known, abs=1e-6)


def test_on_titanic_mr_beats_sex():
    found = at_root(datasets.frame("titanic_engineered"), "Survived")
    assert found["Title"].before("gini") == pytest.approx(0.47301, abs=5e-6)
    assert (found["Title"].verdict, found["Sex"].verdict) == ("best", "lower")
    assert [found[name].after("gini") for name in ("Title", "Sex")] == pytest.approx(
        [0.33034, 0.33337], abs=6e-6
    )


def test_a_tie_is_shown_and_so_is_a_column_that_cannot_split():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "c": 7, "d": [0, 0, 0, 1], "y": [0, 0, 1, 1]})
    verdicts = [rival.verdict for rival in at_root(frame, min_samples_leaf=2).values()]
    assert verdicts == ["best", "tie", "one_value", "too_few_rows"]


def test_c45_says_why_it_rules_columns_out():
    # Outlook 0.247 and windy 0.048 average 0.147; the cuts' gains are less than their MDL charges.
    found = at_root(datasets.frame("weather_numeric"), algorithm="c45")
    verdicts = [found[name].verdict for name in ("outlook", "windy", "humidity")]
    assert verdicts == ["best", "below_average", "cut_costs_more"]
