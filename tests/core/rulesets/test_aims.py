"""Policies for events, amount and profit, on tables whose truth is planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.customers import COST, PAYOFF, SAVED, chance, customers, profit
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.outside import Outside
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.guide import blend, rows
from trees.core.rulesets.goal import Goal, PolicyParams
from trees.core.rulesets.policy import Steering, find_policy
from trees.core.rulesets.prospects import Prospects
from trees.core.rulesets.trade_off import trade_off
from trees.core.rulesets.worth import Worth
from trees.estimators import RulePolicy

LENDING = {"accept": ("-0.8 * loan", "0.1 * loan"), "decline": (0, 0)}


def loans(n=4000, seed=0):
    """A tenth are small loans that go bad most often, and a tenth large ones that lose most."""
    random = np.random.default_rng(seed)
    kind = random.choice(["payday", "car", "other"], n, p=[0.09, 0.09, 0.82])
    loan = random.uniform(0.5, 1.5, n) * pd.Series(kind).map({"payday": 300, "car": 20_000, "other": 5_000})
    rate = pd.Series(kind).map({"payday": 0.6, "car": 0.3, "other": 0.03})
    X = pd.DataFrame({"kind": kind, "loan": loan.round(), "noise": random.normal(size=n)})
    return X, (random.random(n) < rate).astype(int)


def fitted(table, *args, **settings):
    return RulePolicy(*args, **settings).fit(table.drop(columns="churn"), table.churn)


def sample_of(table, payoff=None, **roles):
    paid = {outcome: f"{one}; {other}" for outcome, (one, other) in (payoff or {}).items()}
    return select(table_of(table), Roles.of(target="churn", payoff=paid, **roles)).sample


def columns_of(policy):
    return {condition.column for rule in policy.rules_ for condition in rule}


@pytest.mark.parametrize(("aim", "kind"), [("events", "payday"), ("amount", "car"), (None, "car")])
def test_the_aim_decides_which_segment_is_worth_the_budget(aim, kind):
    X, y = loans()
    policy = RulePolicy(aim=aim, amount="loan").fit(X, y)
    taken = policy.predict(X) == 1
    assert taken.mean() <= 0.1
    assert taken[X.kind == kind].mean() > 0.95
    assert policy.figures_["amount_caught"] == pytest.approx((X.loan * y)[taken].sum() / (X.loan * y).sum())


def test_an_amount_changes_no_rule_that_is_for_events():
    X, y = loans()
    assert RulePolicy(aim="events", amount="loan").fit(X, y).rules_ == RulePolicy(0.1).fit(X, y).rules_


def test_a_budget_in_amount_buys_the_cheap_events_first():
    X, y = loans()
    weights = np.random.default_rng(1).integers(1, 4, len(X))
    policy = RulePolicy(0.02, aim="events", amount="loan", budget_in="amount").fit(X, y, weights)
    taken, lent = policy.predict(X) == 1, X.loan * weights
    assert lent[taken].sum() <= 0.02 * lent.sum()
    assert taken[X.kind == "payday"].all()  # which are 9% of the rows
    assert policy.figures_["amount_share"] == pytest.approx(lent[taken].sum() / lent.sum())


def test_the_amount_is_tested_although_it_says_nothing_of_the_event():
    policy, new = fitted(customers(), 0.05, amount="value"), customers(20_000, seed=1)
    expected = chance(new) * new.value
    assert columns_of(policy) == {"contract", "calls", "value"}
    assert expected[policy.predict(new) == 1].sum() > 0.9 * expected.nlargest(1000).sum()


def test_profit_needs_no_budget_and_comes_near_the_best_possible():
    table, new = customers(), customers(20_000, seed=1)
    policy = fitted(table, payoff=PAYOFF)
    best = profit(new, SAVED * chance(new) * new.value > COST, chance(new))
    assert profit(new, policy.predict(new) == 1, chance(new)) > 0.95 * best
    assert policy.figures_["profit"] == pytest.approx(profit(table, policy.predict(table) == 1))
    assert {*policy.rule_set_.outcomes[:-1]} == {"contact"}
    assert policy.rule_set_.outcomes[-1] == "skip"
    assert "noise" not in columns_of(policy)


def test_for_profit_a_budget_is_only_an_upper_limit():
    table = customers()
    assert fitted(table, 0.6, payoff=PAYOFF).rules_ == fitted(table, payoff=PAYOFF).rules_
    taken = fitted(table, 0.05, payoff=PAYOFF).predict(table) == 1
    expected = SAVED * chance(table) * table.value - COST
    assert taken.mean() <= 0.05
    assert expected[taken].sum() > 0.9 * expected.nlargest(200).sum()


def test_lending_declines_what_loses_money():
    X, y = loans()
    policy = RulePolicy(payoff=LENDING).fit(X, y)
    declined = policy.predict(X) == 1
    assert declined[X.kind == "car"].all()
    assert declined[X.kind == "other"].mean() < 0.02  # 3% bad is below the 1 in 9 that breaks even
    assert policy.figures_["profit"] == pytest.approx((X.loan * np.where(y, -0.8, 0.1))[~declined].sum())
    assert policy.rule_set_.outcomes[-2:] == ("decline", "accept")


@pytest.mark.parametrize(("cost", "word"), [(10**6, "skip"), (0, "contact")])
def test_it_says_when_one_outcome_is_best_for_everybody(cost, word):
    policy = fitted(customers(1000), payoff={"contact": (f"value - {cost}", 1 - cost), "skip": (0, 0)})
    is_everybody = policy.predict(customers(1000)).all()
    assert is_everybody or f"giving every row “{word}”" in " ".join(policy.notes_)
    assert word == "contact" or policy.rules_ == []


def test_money_alone_gives_rules_where_nothing_foretells_the_event():
    table = customers().assign(churn=np.random.default_rng(5).permutation(4000) % 4 == 0)
    policy = fitted(table, payoff=PAYOFF)
    [[condition]] = policy.rules_
    assert condition.column == "value"
    assert np.mean(policy.predict(table) == (table.value > COST / SAVED / 0.25)) > 0.96
    assert fitted(table).rules_ == []


def test_a_highest_rate_is_met_with_few_rows():
    X, y = loans()
    taken = RulePolicy(max_rate=0.06).fit(X, y).predict(X) == 1
    assert y[~taken].mean() <= 0.06
    # Each payday loan takes 0.6 - 0.06 off the excess, and no other loan as much.
    needed = (y.mean() - 0.06) / (y[X.kind == "payday"].mean() - 0.06)
    assert taken.mean() < 1.15 * needed


def test_a_highest_rate_by_amount():
    X, y = loans()
    left = RulePolicy(max_rate=0.05, aim="amount", amount="loan").fit(X, y).predict(X) == 0
    assert (X.loan * y)[left].sum() / X.loan[left].sum() <= 0.05
    assert left.mean() > 0.9
    assert left[X.kind == "payday"].all()


def test_a_highest_rate_costs_a_profitable_policy_little():
    X, y = loans()
    payoff = {"accept": ("-0.8 * loan", "0.1 * loan + 500"), "decline": (0, 0)}  # payday loans now pay
    free, capped = (RulePolicy(payoff=payoff, max_rate=rate).fit(X, y) for rate in (None, 0.05))
    assert y[capped.predict(X) == 0].mean() <= 0.05 < y[free.predict(X) == 0].mean()
    assert capped.figures_["profit"] > 0.97 * free.figures_["profit"]


def test_a_highest_rate_that_is_met_already_or_cannot_be():
    X, y = loans(1000)
    met = RulePolicy(max_rate=0.5).fit(X, y)
    assert (met.rules_, "No rule is needed" in met.notes_[-1]) == ([], True)
    with pytest.raises(RulewoodError, match="The lowest that any left is"):
        RulePolicy(max_rate=0.0001, max_rules=1, max_conditions=1).fit(X[["kind"]], y)


@pytest.mark.parametrize("limit", [{"budget": 0.2, "budget_in": "amount"}, {"max_rate": 0.06}])
def test_limits_hold_on_all_the_rows_of_a_thinned_table(limit, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 1000)
    X, y = loans(6000)
    taken = RulePolicy(aim="amount", amount="loan", **limit).fit(X, y).predict(X) == 1
    assert X.loan[taken & X.kind.eq("car")].sum() > 0.9 * X.loan[taken].sum()
    if "budget" in limit:
        assert 0.15 < X.loan[taken].sum() / X.loan.sum() <= 0.2
    else:
        assert (X.loan * y)[~taken].sum() / X.loan[~taken].sum() <= 0.06


def test_a_wide_table_does_not_lose_its_amount():
    table, random = customers(1500), np.random.default_rng(2)
    hints = {f"hint{i}": table.churn * 0.3 + random.normal(size=1500) for i in range(rows.MOST_COLUMNS)}
    sample = sample_of(pd.concat([table, pd.DataFrame(hints)], axis=1), amount="value")
    scores = np.column_stack([1 - chance(table), chance(table)])
    found = find_policy(replace(sample, outside=Outside.of(scores)), PolicyParams.of(budget=0.05))
    assert "value" in {condition.column for rule in found.rules for condition in rule}


def test_a_made_up_row_keeps_the_code_of_the_amount_that_it_is_given():
    sample = sample_of(customers(1000), amount="value")
    worth = Worth.of(sample, Goal.of(PolicyParams.of(), sample))
    guide = Prospects.of(Steering.of(sample, 0).guide, sample, worth).guide
    [place] = [i for i, column in enumerate(guide.columns) if column.column.name == "value"]
    amounts = sample.stakes.amount[guide.rows[guide.sources]]
    assert len(amounts) > 10 * len(sample)
    assert (np.searchsorted(guide.columns[place].cuts, amounts) == guide.codes[:, place]).all()


@pytest.mark.parametrize(
    ("payoff", "settings", "words"),
    [
        (None, {}, ("declining", "decline", "accept")),
        (None, {"purpose": "targeting"}, ("targeting", "contact", "skip")),
        ({"ignore": (0, 0), "call": (90, -5)}, {}, ("targeting", "call", "ignore")),
        ({"lend": (-9, 1), "check": (-3, 0.5), "refuse": (0, 0)}, {}, ("declining", "refuse", "lend")),
        (
            {"lend": (-9, 1), "check": (-3, 0.5), "refuse": (0, 0)},
            {"otherwise": "check"},
            ("declining", "refuse", "check"),
        ),
        ({"通过": (-9, 1), "拒绝": (0, 0)}, {"aim": "events"}, ("declining", "拒绝", "通过")),
        (
            {"accept": (-9, 1), "decline": (0, 0)},
            {"aim": "events", "purpose": "targeting"},
            ("targeting", "contact", "skip"),
        ),
    ],
)
def test_the_words_follow_the_purpose_and_the_payoff_table(payoff, settings, words):
    goal = Goal.of(PolicyParams.of(**settings), sample_of(customers(100), payoff))
    assert (goal.purpose, goal.outcome, goal.otherwise) == words


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"aim": "amount"}, "first choose the Amount column"),
        ({"budget_in": "amount"}, "first choose the Amount column"),
        ({"aim": "profit"}, "first fill in the payoff table"),
        ({"payoff": PAYOFF, "then": "visit"}, "nothing for “visit”"),
        ({"budget": 0.1, "max_rate": 0.1}, "not both"),
        ({"then": "Accept"}, "cannot both be"),
        ({"amount": "contract"}, "must hold numbers"),
        ({"payoff": {"contact": ("worth", 0)}}, "worth"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(settings, cause):
    with pytest.raises(RulewoodError, match=cause):
        fitted(customers(100), **settings)


def test_a_curve_fits_one_guide_and_peaks_at_the_policy_for_profit(monkeypatch):
    table, fits, fit = customers(2000), [], blend._fitted
    monkeypatch.setattr(blend, "_fitted", lambda *args: fits.append(1) or fit(*args))
    sample = sample_of(table, PAYOFF)
    points = trade_off(sample, PolicyParams.of(), in_force=0.25)
    shares, profits = (
        [found.figures(sample)[name] for _own, found in points] for name in ("coverage", "profit")
    )
    assert (len(fits), shares) == (1, sorted(shares))
    assert all(share <= (own.budget or 1) for share, (own, _found) in zip(shares, points, strict=True))
    [free] = [i for i, (own, _found) in enumerate(points) if own.budget is None]
    assert profits[free] > 0.95 * max(profits)
    assert max(profits[0], profits[-1]) < 0.8 * profits[free]
    assert shares[-1] > 0.3
    own, found = points[-1]
    assert find_policy(sample_of(table, PAYOFF), own).rules == found.rules


def profitable_book():
    """Every loan pays on average: the riskiest goes bad 9% of the time, and break-even is 11%."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((3000, 6)), columns=["risk", "loan", *"abcd"]).eval("loan = 100 ** loan")
    return X.assign(churn=1 * (random.random(3000) < 0.09 * X.risk))


def test_where_every_loan_pays_no_rule_declines_any():
    policy = fitted(profitable_book(), payoff=LENDING)
    assert policy.rules_ == []
    assert any("No rule was found that earns more" in note for note in policy.notes_)


def test_past_what_pays_a_curve_declines_the_riskiest_and_not_the_smallest():
    table = profitable_book()
    sample = sample_of(table, LENDING)
    found = trade_off(sample, PolicyParams.of())[-1][1]
    assert (found.goal.outcome, found.figures(sample)["coverage"] > 0.35) == ("decline", True)
    assert found.figures(sample)["caught"] > 0.6  # the riskier half holds three quarters of the events
