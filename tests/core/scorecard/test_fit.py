"""One-click scorecards, on tables whose truth is planted."""

import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from tests.core.export.models import sample_of
from tests.core.tree.test_guided import applicants
from trees.core.base.errors import RulewoodError
from trees.core.binning import merge_bins, tally_of
from trees.core.engine.coarse.steps import Line, best_steps
from trees.core.export import export, load_model
from trees.core.models.scorecard.model import Scale
from trees.core.scorecard.edit import refit, rescaled, reword, type_points, untype
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams
from trees.estimators import Scorecard


def log_odds(X):
    return -2.5 + 1.4 * (X.age <= 30) + 1.0 * (X.debt > 60) + 0.7 * X.debt.isna() + 0.7 * (X.shop == "west")


def drawn(n=4000, odds=log_odds, seed=0):
    X, random = applicants(n, seed)
    return X, (random.random(n) < expit(odds(X))).astype(int)


@pytest.fixture(scope="module")
def fitted():
    return Scorecard().fit(*drawn())


@pytest.mark.parametrize("n", [4_000, 70_000], ids=["guided", "from the answers"])
def test_planted_steps_are_found_at_round_cuts(n):
    card, new = Scorecard().fit(*drawn(n)), applicants(seed=1)[0]
    assert np.abs(card.predict_proba(new)[:, 1] - expit(log_odds(new))).mean() < (0.03 if n < 5000 else 0.005)
    cuts = {t.title: t.slots.cuts.tolist() for t in card.scorecard_.bins.binnings}
    assert [*cuts] == ["age", "debt", "shop"]
    assert (30 in cuts["age"], 60 in cuts["debt"]) == (True, True)
    assert n < 5000 or cuts == {"age": [30], "debt": [60], "shop": []}


def test_the_total_is_the_sum_of_the_table_and_gives_the_probability(fitted):
    X = drawn()[0][:200]
    shown = {(row.column, row.bin): row.points for row in fitted.table_.itertuples()}
    table = sample_of(X.assign(y=[0, 1] * 100)).table
    parts = [[shown[t.title, t.labels[i]] for i in t.assign(table)] for t in fitted.scorecard_.terms]
    assert (fitted.points(X) == np.sum(parts, axis=0)).all()
    odds = 50 * 2 ** ((fitted.points(X) - 600) / 20)
    assert fitted.predict_proba(X)[:, 1] == pytest.approx(1 / (1 + odds))


def test_it_is_calibrated_on_any_scale_and_for_either_event():
    X, y = drawn(2000)
    card = Scorecard(base_points=1000, base_odds=5, pdo=100, event="good").fit(X, np.where(y, "bad", "good"))
    assert card.predict_proba(X)[:, 0].mean() == pytest.approx(y.mean(), abs=0.005)
    assert roc_auc_score(y, card.points(X)) > 0.65
    assert {*card.predict(X)} <= {"bad", "good"}


def test_reasons_are_the_terms_that_lost_most(fitted):
    case = drawn()[0][:2].assign(age=[20, 60], debt=90.0, shop=["west", "east"]).set_axis(["a", "b"])
    reasons = fitted.reasons(case)
    assert reasons.loc["a"].tolist() == ["age", "debt", "shop"]
    assert reasons.reason_1["b"] == "debt"


def test_blanks_new_categories_and_special_codes_have_their_own_bins():
    X, y = drawn(2000)
    card = Scorecard(special={"age": [-1]}).fit(X.assign(age=X.age.where(X.index % 10 > 0, -1)), y)
    bins = card.table_.groupby("column").bin.agg(set)
    assert {"special -1", "missing"} <= bins["age"]
    shops = card.table_[card.table_.column == "shop"].set_index("bin")
    assert shops.points["new category"] == pytest.approx(np.average(shops.points, weights=shops.rows), abs=1)


def test_a_rule_becomes_a_term_only_where_effects_do_not_add_up(fitted):
    X, y = drawn(
        6000, lambda X: -3 + 3 * ((X.age <= 40) & (X.debt > 60)) + 0.8 * (X.age <= 40) - (X.debt > 60)
    )
    card, plain = Scorecard().fit(X, y), Scorecard(interactions=False).fit(X, y)
    assert [{*cross.by_name} for cross in card.scorecard_.bins.crosses][:1] == [{"age", "debt"}]
    assert roc_auc_score(y, -card.points(X)) > roc_auc_score(y, -plain.points(X))
    passes, otherwise = card.scorecard_.points[card.scorecard_.bins.crosses[0].title]
    assert passes < otherwise
    assert not plain.scorecard_.bins.crosses
    assert not fitted.scorecard_.bins.crosses


@pytest.mark.parametrize("most", [1, 2, 4])
def test_the_most_columns(most):
    X, y = drawn(
        2000, lambda X: log_odds(X) + 0.5 * X.filter(like="noise").sum(axis=1) + (X.noise0 > 0) * X.noise1
    )
    card = Scorecard(max_columns=most).fit(X, y).scorecard_
    assert 0 < len(card.used_features) <= most >= len(card.terms)


def test_points_keep_to_a_direction_and_may_turn_without_one():
    X, y = drawn(4000, lambda X: -2.5 + 2 * (X.age < 25) + 1.5 * (X.age > 60) + (X.debt > 50))
    ages = X[:1].loc[[0] * 63].assign(age=range(18, 81))
    free, marked = (Scorecard(direction=own).fit(X, y).points(ages) for own in (None, {"age": "rises"}))
    assert free[25] > max(free[0], free[-1]) + 20
    assert (np.diff(marked) <= 0).all()


@pytest.mark.parametrize(("n", "rate"), [(600, 0.3), (3000, 0.04), (40_000, 0.2)])
def test_pure_noise_gives_no_card(n, rate):
    X, random = applicants(n, seed=n)
    with pytest.raises(RulewoodError, match="better than chance"):
        Scorecard().fit(X, random.random(n) < rate)


@pytest.mark.parametrize(("y", "cause"), [(np.arange(300) % 3, "3 classes"), (np.arange(300) / 7, "numbers")])
def test_other_targets_are_refused_by_name(y, cause):
    with pytest.raises(RulewoodError, match=f"two classes, and “y” has {cause}"):
        Scorecard().fit(applicants(300)[0], y)


@pytest.mark.parametrize("n", [12, 1000, 40_000])
def test_perfect_separation_and_copies_give_a_finite_card(n):
    X = applicants(n)[0][["age", "noise0"]]
    X, y = X.assign(leak=X.index % 3 == 0, copy=X.index % 3 == 0), X.index % 3 == 0
    card = Scorecard().fit(X, y)
    assert (card.predict(X) == y).all()
    assert len({*card.table_.column} & {"leak", "copy"}) == 1
    assert card.table_.points.abs().max() < 1000
    assert any("may leak" in note for note in card.notes_)


def test_neither_row_order_nor_the_scale_of_weights_matters():
    X, y = drawn(1000)
    weight, order = 1 + X.index.to_numpy() % 3, np.random.default_rng(0).permutation(1000)
    first = Scorecard().fit(X, y, weight)
    second = clone(first).fit(X.iloc[order], y[order], 10 * weight[order])
    pd.testing.assert_frame_equal(first.table_, second.table_)


def test_its_sql_gives_the_same_points(fitted):
    X, database = applicants(500, seed=2)[0], sqlite3.connect(":memory:")
    X.to_sql("data", database, index=False)
    scored = pd.read_sql(fitted.export("sql", dialect="sqlite", table="data"), database)
    assert scored.points.tolist() == fitted.points(X).tolist()
    assert scored.reason_2.fillna("").tolist() == fitted.reasons(X).reason_2.fillna("").tolist()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 5)), min_size=2, max_size=7), st.integers(1, 2))
def test_the_best_runs_are_those_of_brute_force(places, least):
    values, weight = np.array(sorted(dict(places).items()), float).T
    least, tolls = min(least, len(values)), np.full(len(values), 3.0)
    values -= np.average(values, weights=weight)

    def worth(runs):
        fits = np.bincount(runs).min() >= least
        gain = (np.bincount(runs, weight * values) ** 2 / np.bincount(runs, weight)).sum() / 2
        return gain - 3 * runs.max() if fits else -np.inf

    ways = (
        np.cumsum([0, *(k >> i & 1 for i in range(len(values) - 1))]) for k in range(2 ** (len(values) - 1))
    )
    best_steps(
        Line(values, weight, np.ones(len(values), int), tolls),
        1,
        3.0,
        1.0 * least,
        runs := np.zeros(len(values), int),
    )
    assert worth(runs) == pytest.approx(max(map(worth, ways)))


@pytest.mark.parametrize(
    ("sign", "expected"), [(0, [0, 0, 1, 1, 2, 2]), (1, [0, 0, 1, 1, 1, 1]), (-1, [0, 0, 0, 0, 1, 1])]
)
def test_a_peak_is_followed_only_without_a_direction(sign, expected):
    line = Line(np.array([0.0, 0, 5, 5, 1, 1]), np.ones(6), np.ones(6, int), np.full(6, 0.1))
    best_steps(line, sign, 0.1, 2.0, bins := np.zeros(6, int))
    assert bins.tolist() == expected


class TestEdits:
    X, y = drawn(2000)
    sample = sample_of(X.assign(y=y))

    @pytest.fixture
    def card(self):
        return find_card(self.sample, CardParams()).card

    def chance(self, card):
        return card.scale.chance(card.totals(self.sample.table)).mean()

    def test_the_same_bins_give_the_same_points(self, card):
        stored = load_model(export(card, "json"))
        assert refit(stored, stored.bins, self.sample).points == card.points

    def test_dropping_and_merging_keep_it_calibrated(self, card):
        dropped = refit(card, card.bins.only({"age", "shop"}), self.sample)
        age = dropped.bins.binnings[0]
        merged = merge_bins(age, tally_of(self.sample, age.feature), 0, 1)
        changed = refit(
            dropped, replace(dropped.bins, binnings=(merged, *dropped.bins.binnings[1:])), self.sample
        )
        assert len(changed.points["age"]) == len(card.points["age"]) - 1
        assert [*map(self.chance, (dropped, changed))] == pytest.approx([self.y.mean()] * 2, abs=0.005)

    def test_typed_points_and_reasons_outlast_a_refit(self, card):
        typed = reword(type_points(card, "age", 0, 7), "age", " Too young ")
        assert typed.points == card.points | {"age": (7, *card.points["age"][1:])}
        again = load_model(export(refit(typed, card.bins.only({"age", "debt"}), self.sample), "json"))
        assert (again.points["age"], again.reason("age")) == (typed.points["age"], "Too young")
        assert untype(typed, "age", self.sample).points == card.points

    def test_another_scale_converts_typed_points(self, card):
        typed = type_points(card, "age", 0, card.points["age"][1] - 50)
        first, second, *_others = rescaled(typed, Scale(pdo=40), self.sample).points["age"]
        assert second - first == pytest.approx(100, abs=1)

    def test_mistakes_are_refused(self, card):
        with pytest.raises(RulewoodError, match="off the scale"):
            type_points(card, "age", 0, 10**30)
        with pytest.raises(RulewoodError, match="same reason"):
            reword(card, "age", "debt")
        with pytest.raises(RulewoodError, match="at least one column"):
            refit(card, card.bins.only(()), self.sample)


def test_grades_read_as_better_and_worse():
    random = np.random.default_rng(0)
    places = random.integers(7, size=4_000)
    X = pd.DataFrame({"grade": np.array([*"ABCDEFG"])[places]})
    card = Scorecard().fit(X, random.random(4_000) < np.where(places >= 4, 0.4, 0.05))
    assert [*card.table_["bin"][:2]] == ["D or better", "E or worse"]
