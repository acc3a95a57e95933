"""Planted anomalies are found, noise is not, and the figures are those that pandas counts."""

import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, spearmanr
from sklearn.ensemble import IsolationForest

from tests.core.unusual.payments import PLANTS, ordinary, planted
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.stacking import stacked
from trees.core.export import load_model
from trees.core.unusual.clues import Clue
from trees.core.unusual.finding import find_unusual
from trees.core.unusual.forest import forest_scores, isolation_tree, usual_path
from trees.core.unusual.params import UnusualParams
from trees.core.unusual.tails import beyond_chance, rare_among, z_scores
from trees.core.validation import divide
from trees.estimators import UnusualRules


@pytest.mark.parametrize("name", PLANTS)
def test_a_plant_is_found_among_noise(name):
    frame = ordinary(noise=30)
    rows = planted(frame, [name])[name]
    model = UnusualRules().fit(frame)
    taken = model.predict(frame)
    assert taken[rows].sum() >= 27
    assert taken.sum() <= 33
    [rule] = model.rules_
    assert {condition.column for condition in rule} <= {*PLANTS[name](np.random.default_rng(), 1)}


@pytest.mark.parametrize(("n", "noise"), [(150, 10), (1000, 100), (10_000, 10)])
@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_unusual_says_so(n, noise, seed):
    frame = ordinary(n, noise, seed)
    model = UnusualRules().fit(frame)
    assert (model.rules_, model.flags_.sum(), model.predict(frame).sum()) == ([], 0, 0)
    assert model.notes_[0].startswith("Nothing stands apart")
    assert load_model(model.export("json")).outcomes == ("usual",)


@pytest.fixture(scope="module")
def found():
    frame = ordinary(4000, seed=3)
    rows = planted(frame, ["large amounts", "rare pair", "rich students"], seed=3)
    return frame, rows, UnusualRules().fit(frame)


def test_several_plants_get_a_rule_each_and_hold_on_new_rows(found):
    frame, rows, model = found
    fresh = ordinary(4000, seed=4)
    again = planted(fresh, [*rows], seed=4)
    assert len(model.rules_) == 3
    for name in rows:
        assert len({*model.apply(frame)[rows[name]], *model.apply(fresh)[again[name]]}) == 1
    assert model.predict(fresh).sum() <= 93
    assert "payment_id" in model.notes_[0]
    assert [point.size for point in model.fidelity_.curve] == [1, 2, 3]
    assert model.fidelity_.own.agreement[1] > 0.9


def test_sizes_and_differences_are_those_of_pandas(found):
    frame, rows, model = found
    numbers = model.apply(frame)
    groups = {name: model.summary_.groups[numbers[own[0]] - 1] for name, own in rows.items()}
    rest = frame[numbers == 4]
    for group in groups.values():
        inside = numbers == group.rule_id
        assert (group.rows, group.flagged) == (inside.sum(), model.flags_[inside].sum())
    [amount] = groups["large amounts"].differences
    medians = frame["amount"][numbers == groups["large amounts"].rule_id].median(), rest["amount"].median()
    assert amount.text == "median amount {:,.0f} against {:.0f}".format(*medians)
    income = next(one for one in groups["rich students"].differences if one.column == "income")
    assert (income.where, income.rest) == ("job = student", rest["income"][rest["job"] == "student"].median())
    said = [one.text for one in groups["rare pair"].differences]
    assert "in 100% of the other rows with country = DE, currency = EUR" in said


def test_its_sql_takes_the_same_rows_and_claims_no_outcome(found):
    frame, _rows, model = found
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("data", database, index=False)
        scored = pd.read_sql(model.export("sql", dialect="sqlite", table="data"), database)
    assert ((scored["prediction"] == "unusual") == model.predict(frame)).all()
    assert "probability_flagged_by_forest" in scored


def test_one_wild_value_and_a_special_code():
    frame = ordinary(1000, 0)
    frame.loc[7, "amount"], frame.loc[100:109, "score"] = 1e9, -999
    model = UnusualRules(special={"score": [-999]}).fit(frame)
    assert np.flatnonzero(model.predict(frame)).tolist() == [7, *range(100, 110)]
    assert [group.text for group in model.summary_.groups][1] == "score = -999"


def test_the_limit_keeps_the_farthest():
    frame = ordinary(2000, 0)
    frame.loc[:9, "amount"], frame.loc[10:49, "channel"] = np.linspace(1e6, 2e6, 10), "fax"
    assert np.flatnonzero(UnusualRules(0.005).fit(frame).flags_).tolist() == [*range(10)]
    # The 40 that are alike go together, if half of them fit.
    assert [UnusualRules(share).fit(frame).flags_.sum() for share in (0.01, 0.02)] == [10, 50]


def test_empty_constant_and_clashing_columns():
    frame = pd.DataFrame({"forest_flag": [0.5] * 197 + [9] * 3, "none": np.nan, "same": "a", "void": None})
    model = UnusualRules().fit(frame)
    assert (model.predict(frame).sum(), model.rule_set_.target.name) == (3, "forest_flag_2")


@pytest.mark.parametrize(
    ("frame", "words"),
    [(ordinary(99), "at least 100 rows"), (ordinary(200)[["payment_id", "card"]], "all are identifiers")],
)
def test_refusals(frame, words):
    with pytest.raises(RulewoodError, match=words):
        UnusualRules().fit(frame)


def test_z_scores_undo_any_lognormal():
    z = norm.ppf(np.linspace(0, 1, 20_001)[1:-1])
    assert z_scores(5 + 3 * z) == pytest.approx(z, abs=0.01)
    assert z_scores(np.exp(1.3 * z))[z > 0] == pytest.approx(z[z > 0], abs=0.01)


def test_what_is_beyond_chance():
    # Of 1,000 normal values, 0.032 lie beyond 4: one there is luck, and five are not.
    assert not len(beyond_chance(np.array([0, 3, 4]), 1000))
    assert beyond_chance(np.array([0, 3, 4, 4, 4, 4, 4]), 1000).tolist() == [2, 3, 4, 5, 6]
    assert rare_among(np.array([600, 0, 390, 8, 2])).tolist() == [False, False, False, True, True]
    assert not rare_among(2 ** np.arange(12)).any()


def test_path_lengths_by_hand():
    assert usual_path(np.array([1, 2, 3])) == pytest.approx([0, 1, 2 * 1.5 - 4 / 3])
    # The only cut parts one row from three that are alike.
    shape, lengths = isolation_tree(np.array([[2.0]]), 3, np.random.default_rng(0))
    assert lengths[shape.is_leaf] == pytest.approx([1 + 5 / 3, 1])


def test_the_forest_ranks_as_scikit_learns_does():
    """Where the clues are equally wide, it has no reason to prefer one."""
    rng, points = np.random.default_rng(0), np.zeros((2600, 3))
    points[:100] = (0.1 + rng.exponential(0.3, (100, 3))).clip(max=1.2)
    clues = [Clue(("x",), np.arange(100), 2.5 * np.exp(one[:100])) for one in points.T]
    theirs = -IsolationForest(max_samples=2600, random_state=0).fit(points).score_samples(points[:100])
    assert spearmanr(forest_scores(clues, 2600, 0)[:100], theirs).statistic > 0.85


def test_an_appended_table_is_held_out_file_by_file_as_its_stored_copy_will_be():
    frame = ordinary(4000, seed=3)
    planted(frame, ["large amounts", "rare pair", "rich students"], seed=3)
    table = stacked([table_of(frame[:3000]), table_of(frame[3000:])])
    flagged = find_unusual(table, Roles(target=""), UnusualParams())
    stored = divide(replace(flagged.table, added=(1000,)), flagged.roles, flagged.validation)
    assert np.count_nonzero(flagged.parts.validation_rows < 3000) == 900
    assert flagged.parts.validation_rows.tolist() == stored.validation_rows.tolist()
