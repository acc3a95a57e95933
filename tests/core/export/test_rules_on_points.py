"""Models that test a scorecard's points, which every export computes from the raw columns."""

import json
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from tests.core.export.models import sample_of
from tests.core.export.test_agreement import check
from tests.core.export.test_cards import FEW, cards, steps
from tests.core.models.examples import CELLS, IN_LYON, SAMPLE, scorecard
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.data.table import Table
from trees.core.derive import Points, derive
from trees.core.derive.steps import Arithmetic
from trees.core.export import export, load_model
from trees.core.export.disclosure import disclosure
from trees.core.ingest import read_for_scoring, read_table
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.scoring import score
from trees.core.verify import Original, made_up_rows, verify
from trees.estimators import Scorecard as Estimator


def with_points(sample, card, name="points"):
    column = derive(sample.table, name, Points.from_card(card, "Loans"))
    return replace(sample, table=Table.of([*sample.table, column]))


def up_to(points, name="points"):
    return Condition.of(name, (-inf, points))


def policy():
    rules = [[up_to(520), IN_LYON], [up_to(560)]]
    return RuleSet.of(with_points(SAMPLE, scorecard()), rules, ("decline", "review", "accept"))


def card_of(bins):
    return Scorecard(
        bins, {t.title: tuple(range(0, 9 * len(t.labels), 9)) for t in bins.decisions()}, Scale()
    )


def test_a_total_at_the_cut_off_is_declined(run):
    sample = sample_of({"x0": [0, 1, 2], "x1": [2, 1, 0], "y": [0, 1, 0]})
    rules = [[up_to(1)], [up_to(3), Condition.of("x1", (-inf, 1))]]
    rules = RuleSet.of(with_points(sample, steps(2, 3)), rules, ("decline", "review", "accept"))
    found = run(rules, {"x0": [0.0, 1, 1, 0, 2, 2], "x1": [0.0, 0, 1, 2, 1, 2]})
    assert found["prediction"] == ["decline", "decline", "review", "accept", "review", "accept"]


@settings(FEW, max_examples=4)
@given(cards())
def test_random_rules_on_points_agree_with_the_app(run, made):
    card, sample = made[0], with_points(made[1], made[0])
    low, high = np.quantile(sample.table["points"].values, [0.3, 0.7], method="lower").tolist()
    other = card.terms[0].conjunctions[0]
    rules = [[up_to(low), *other], [Condition.of("points", (low - 0.1, high), blank=True)], other]
    check(run, RuleSet.of(sample, rules), made[1].table)


def test_bins_and_cards_of_points_agree_too(run):
    sample = with_points(SAMPLE, scorecard())
    bins = fit_bins(sample, BinParams(cuts={"points": (520, 560)})).only({"points", "town"})
    again = RuleSet.of(with_points(sample, card_of(bins), "second"), [[up_to(9, "second"), up_to(540)]])
    for model in (bins, card_of(bins), again):
        check(run, model, SAMPLE.table)


def test_a_column_that_the_card_and_the_rules_read_differently(run):
    trained = sample_of({"flag": ["Y", "N"] * 10, "y": [1, 0] * 10})
    card = card_of(fit_bins(trained, BinParams(method="quantile")))
    later = sample_of({"flag": ["Y", "N", "U", "y"], "y": [1, 0, 0, 1]})
    card = replace(card, points={"flag": tuple(9 * one.holds("Y") for one in card.terms[0].conditions)})
    rules = RuleSet.of(with_points(later, card), [[Condition.of("flag", include=["Y"])], [up_to(0)]])
    # Only to the card is it a yes/no column, in which y is Y.
    assert run(rules, {"flag": ["Y", "N", "U", "y"]})["rule_id"] == [1, 2, 2, 3]
    assert score(rules, later.table).results["rule_id"].to_pylist() == [1, 2, 2, 3]


def test_made_up_rows_lie_at_the_cut_off_and_just_above():
    card = steps(4, 5)
    sample = sample_of({f"x{i}": [0, 1] for i in range(4)} | {"y": [0, 1]})
    cases = made_up_rows(RuleSet.of(with_points(sample, card), [[up_to(14)]]))
    assert cases.names == ["x0", "x1", "x2", "x3"]
    assert {13, 14, 15} <= {*card.totals(cases).tolist()}


def test_verify_passes_on_the_raw_file(tmp_path):
    pd.DataFrame(CELLS).to_csv(path := tmp_path / "rows.csv", index=False)
    reading = read_for_scoring(path, policy().used_features)
    report = verify(policy(), reading.table, original=Original(path, reading))
    assert (report.ok, len(report.checks), report.notes) == (True, 5, [])
    assert "derived" not in export(policy(), "sql")


def test_a_derived_column_of_the_card_is_computed_too(tmp_path):
    pd.DataFrame({"a": [1, 2, 3, 4, 9], "b": [2, 1, 4, 1, 3], "y": [0, 1, 0, 1, 1]}).to_csv(
        path := tmp_path / "rows.csv", index=False
    )
    table = read_table(path).table
    sample = select(
        Table.of([*table, derive(table, "ratio", Arithmetic(column="a", other="b"))]), Roles(target="y")
    ).sample
    card = card_of(fit_bins(sample, BinParams(cuts={"a": (2,), "b": (2,), "ratio": (1,)})))
    rules = RuleSet.of(with_points(sample, card), [[up_to(9)]])
    assert "“ratio”: “a” / “b”" in export(rules, "sql")
    for model in (card, rules):
        reading = read_for_scoring(path, model.used_features)
        assert verify(model, reading.table, original=Original(path, reading)).ok


def test_a_column_of_that_name_in_the_data_is_not_taken_for_the_points():
    stale = sample_of(CELLS | {"points": [0] * 12}).table
    assert score(policy(), stale).results == score(policy(), SAMPLE.table).results


def test_the_model_file_holds_the_card():
    loaded = load_model(export(policy(), "json"))
    assert score(loaded, SAMPLE.table).results == score(policy(), SAMPLE.table).results
    assert export(loaded, "sql") == export(policy(), "sql")
    assert "“points” holds the points of the scorecard “Loans”." in export(loaded, "text")


@pytest.mark.parametrize(
    "damage", [lambda r: r["step"]["card"]["terms"].pop(), lambda r: r["sources"][1].update(categories=[])]
)
def test_a_damaged_card_inside_a_file_is_refused(damage):
    file = json.loads(export(policy(), "json"))
    damage(file["columns"][-1]["notation"]["recipe"])
    with pytest.raises(RulewoodError, match="the recipe of “points” is not sound"):
        load_model(json.dumps(file))


def test_the_disclosure_lists_what_the_card_holds():
    found = disclosure(RuleSet.of(with_points(SAMPLE, scorecard()), [[up_to(540)]]))
    assert found.values["town"] == ["Bern", "Lyon", "北京"]
    assert ("age: missing", 1) in found.tiny


def test_a_column_of_another_type_is_refused():
    with pytest.raises(RulewoodError, match="“age”, which has another type"):
        with_points(sample_of(CELLS | {"age": [*"abcdefghijkl"]}), scorecard())


def test_an_estimators_card_joins_other_rules():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.integers(20, 70, 600), "town": random.choice(["Lyon", "Bern"], 600)})
    card = Estimator().fit(X, y := random.random(600) < 0.1 + 0.5 * (X.age < 35))
    cut_off, module = np.median(card.points(X)) - 1, {}
    exec(export(card.rule_set(X, y, cut_off, [[IN_LYON]]), "python"), module)
    assert (module["predict"](X) == "decline").tolist() == (
        (X.town == "Lyon") | (card.points(X) <= cut_off)
    ).tolist()
