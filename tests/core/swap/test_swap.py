"""Swap sets beside a pandas recount, and their intervals beside SciPy's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from trees.core.base.errors import RulewoodError
from trees.core.data.conditions import Condition
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.models.rules.model import RuleSet
from trees.core.swap import paired, wording
from trees.core.swap.choosing import cohort_of, held_out
from trees.core.swap.deciders import Decider, decide
from trees.core.swap.retiring import Retiring
from trees.core.swap.sets import Swap
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

PAYOFF = {"accept": "-loan; 0.1 * loan", "decline": "0; 0", "review": "-5; -3"}
ROLES = Roles.of(
    target="bad", event="1", weight="w", amount="loan", payoff=PAYOFF, exclusions=[{"formula": "age < 20"}]
)


def applications(seed=0, rows=3000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.random(rows),
            "y": random.random(rows),
            "age": random.integers(18, 70, rows),
            "loan": random.integers(1, 50, rows) * 100,
            "w": random.choice([0.5, 1, 4], rows),
            "month": random.integers(1, 11, rows),
        }
    )
    frame["bad"] = (random.random(rows) < 0.05 + 0.6 * frame.x**3).astype(float)
    frame.loc[random.random(rows) < 0.15, "bad"] = np.nan
    return frame


class Case:
    def __init__(self, frame, roles=ROLES):
        self.table, self.roles = table_of(frame), roles
        self.sample = select(self.table, roles).sample
        self.cohort = cohort_of(self.table, roles, self.sample.target)
        self.frame = frame[frame.age >= 20]

    def rules(self, *entries, default="accept"):
        rules = [[Condition.of(column, (cut, np.inf))] for column, cut, _word in entries]
        return RuleSet.of(self.sample, rules, (*(word for *_rule, word in entries), default))

    def swap(self, model, own=(), **champion):
        a, b = decide(Decider.of(**champion), self.table), decide(Decider.of(declines=own), self.table, model)
        return Swap.of(self.cohort, a, b)


def recount(rows):
    known = rows.dropna(subset="bad")
    return {
        "rows": len(rows),
        "unknown": len(rows) - len(known),
        "events": (known.w * known.bad).sum(),
        "rate": np.average(known.bad, weights=known.w) if len(known) else None,
        "amount": (rows.w * rows.loan).sum(),
        "event_amount": (known.w * known.loan * known.bad).sum(),
    }


def earned(rows):
    """By accepting them. A blank outcome gives a blank, which a sum passes over."""
    return rows.w * rows.loan * rows.bad.map({1: -1, 0: 0.1})


def figures(tally):
    return {
        name: getattr(tally, name) for name in ("rows", "unknown", "events", "rate", "amount", "event_amount")
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_sets_equal_a_recount(seed):
    case = Case(applications(seed))
    swap, frame = case.swap(case.rules(("x", 0.8, "decline")), formula="y > 0.7"), case.frame
    a, b = frame.y <= 0.7, frame.x <= 0.8
    for name, rows in {
        "kept": a & b,
        "swapped_in": ~a & b,
        "swapped_out": a & ~b,
        "neither": ~a & ~b,
    }.items():
        cell = swap.sets[name]
        assert figures(cell) == pytest.approx(recount(frame[rows]))
        assert cell.unknown > 0
        assert (cell.profit_a, cell.profit_b) == pytest.approx(
            [earned(frame[rows & s]).sum() for s in (a, b)]
        )
        assert swap.rows_in(name).tolist() == frame.index[rows].tolist()
    assert swap.cells["decline", "accept"] == swap.sets["swapped_in"]
    into, out = (frame.bad[rows].isna().sum() for rows in (~a & b, a & ~b))
    assert f"{into} are swapped in, and {out} out" in wording.headline(swap)[-1]


def test_the_intervals_agree_with_a_paired_test_and_a_bootstrap():
    case = Case(applications())
    found = case.swap(case.rules(("x", 0.8, "decline")), formula="x + 0.3 * y > 0.95").differences
    known = case.frame.dropna(subset="bad")
    a, b = known.x + 0.3 * known.y <= 0.95, known.x <= 0.8
    for name, values in (("events", known.w * known.bad), ("profit", earned(known))):
        interval = stats.ttest_rel(values * b, values * a).confidence_interval()
        assert (found[name].low, found[name].high) == pytest.approx(np.array(interval) * len(known))

    def gap(bad, old, new, axis):
        return np.average(bad, axis, new) - np.average(bad, axis, old)

    data = [column.to_numpy() for column in (known.bad, known.w * a, known.w * b)]
    drawn = stats.bootstrap(data, gap, paired=True, n_resamples=2000, method="percentile", rng=0)
    assert found["rate"].change == pytest.approx(gap(*data, 0))
    expected = pytest.approx(drawn.confidence_interval, abs=0.2 * drawn.standard_error)
    assert (found["rate"].low, found["rate"].high) == expected


def test_the_interval_of_a_rate_covers_the_truth():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        x, weight = random.random(1500), random.choice([1, 3], 1500)
        found = paired.of_rates(random.random(1500) < x / 2, weight * (x < 0.9), weight * (x < 0.7))
        covered += found.low < (0.7 - 0.9) / 4 < found.high
    assert 0.92 < covered / 400 < 0.98


@pytest.mark.parametrize("words", [("Reject", "APPROVED"), ("拒绝", "通过"), (" declined", "pass")])
def test_words_that_mean_the_same_are_matched(words):
    frame = applications()
    case = Case(frame.assign(past=np.where(frame.y > 0.7, *words)))
    rules = case.rules(("x", 0.8, "拒绝"), default="通过")
    assert case.swap(rules, column="past").sets == case.swap(rules, formula="y > 0.7").sets != {}


@pytest.mark.parametrize(
    "words", [(1, 0), ("yes", "no"), ("R", "A"), ("no-go", "accept"), ("contact", "skip")]
)
def test_other_words_are_asked_about(words):
    frame = applications()
    case = Case(frame.assign(past=np.where(frame.y > 0.7, *words)))
    rules = case.rules(("x", 0.8, "decline"))
    swap = case.swap(rules, column="past")
    assert ([*swap.questions], swap.sets, swap.differences, wording.headline(swap)) == (["a"], {}, {}, [])
    assert swap.cells[str(words[0]), "accept"].rows == ((case.frame.y > 0.7) & (case.frame.x <= 0.8)).sum()
    told = case.swap(rules, column="past", declines=[str(words[0])])
    assert told.sets == case.swap(rules, formula="y > 0.7").sets
    with pytest.raises(RulewoodError, match="no outcome “nobody”"):
        case.swap(rules, column="past", declines=["nobody"])


def test_a_third_outcome_and_a_blank_decision():
    frame = applications()
    case = Case(frame.assign(past=np.select([frame.y > 0.7, frame.y > 0.1], ["reject", "approve"], None)))
    swap = case.swap(case.rules(("x", 0.9, "decline"), ("x", 0.7, "review")), column="past")
    frame = case.frame
    assert len(swap.cells) == 9
    reviewed = frame[frame.y.between(0.1, 0.7) & frame.x.between(0.7, 0.9)]
    assert figures(swap.cells["approve", "review"]) == pytest.approx(recount(reviewed))
    cost = (reviewed.w * reviewed.bad.map({1: -5, 0: -3})).sum()
    assert swap.cells["approve", "review"].profit_change == pytest.approx(cost - earned(reviewed).sum())
    assert sum(cell.rows for cell in swap.sets.values()) == (frame.y > 0.1).sum()
    assert swap.differences["profit"].a == pytest.approx(earned(frame[frame.y.between(0.1, 0.7)]).sum())
    assert f"blank in {(frame.y <= 0.1).sum()} rows" in swap.notes[-1]


def test_an_outcome_without_a_payoff_has_no_profit():
    case = Case(applications(), ROLES.replace(payoff={"accept": PAYOFF["accept"]}))
    swap = case.swap(case.rules(("x", 0.8, "decline")), formula="y > 0.7")
    assert ([*swap.differences], swap.sets["swapped_out"].profit_b) == (["events", "rate"], None)
    assert "Profit needs a payoff for “decline”." in swap.notes


def test_in_targeting_a_swap_is_into_being_contacted():
    case = Case(applications(), ROLES.replace(payoff={"contact": "40; -2", "skip": "0; 0"}))
    swap, frame = case.swap(case.rules(("x", 0.8, "contact"), default="skip"), formula="y > 0.7"), case.frame
    assert figures(swap.sets["swapped_in"]) == pytest.approx(
        recount(frame[(frame.x > 0.8) & (frame.y <= 0.7)])
    )
    reached = frame[frame.x > 0.8]
    assert swap.differences["profit"].b == pytest.approx((reached.w * reached.bad.map({1: 40, 0: -2})).sum())


def test_a_tree_declines_where_it_predicts_the_event():
    frame = applications()
    case = Case(frame.assign(bad=(frame.x > 0.8).astype(float)))
    swap = case.swap(learn(case.sample, TreeParams.of(algorithm="cart")).tree, formula="y > 0.7")
    assert swap.sets["swapped_out"].rows == ((case.frame.x > 0.8) & (case.frame.y <= 0.7)).sum()
    assert wording.reading(swap.b, swap.purpose) == "Taken as “decline”: “1”. The rest are taken as “accept”."


def test_a_tree_of_the_opposite_event_is_asked_about():
    frame = applications()
    frame["bad"] = (frame.x > 0.8).astype(float)
    case, opposite = Case(frame), Case(frame, ROLES.replace(event="0"))
    tree = learn(opposite.sample, TreeParams.of(algorithm="cart")).tree
    assert [*case.swap(tree, formula="y > 0.7").questions] == ["b"]
    told = case.swap(tree, ["1"], formula="y > 0.7")
    assert told.sets == case.swap(case.rules(("x", 0.8, "decline")), formula="y > 0.7").sets


def test_an_indeterminate_row_is_not_taken_as_good():
    frame = applications()
    frame["dpd"] = np.where(frame.bad.isna(), 10, frame.bad * 90)
    roles = ROLES.replace(target="dpd", event=None, event_when="dpd > 30", non_event_when="dpd = 0")
    mapped, blank = Case(frame, roles), Case(frame)
    swaps = [case.swap(case.rules(("x", 0.8, "decline")), formula="y > 0.7") for case in (mapped, blank)]
    assert swaps[0].sets == swaps[1].sets


def test_rules_on_top_never_undo_their_base():
    frame = applications()
    case = Case(frame.assign(past=np.select([frame.y > 0.7, frame.y > 0.5], ["reject", "refer"], "approve")))
    own = decide(Decider.of(), case.table, case.rules(("x", 0.8, "decline")))
    both = own.on_top_of(decide(Decider.of(column="past"), case.table))
    expected = np.select([(frame.y > 0.7) | (frame.x > 0.8), frame.y > 0.5], ["decline", "review"], "accept")
    assert np.array(both.words)[both.codes].tolist() == expected.tolist()


def test_rows_without_an_outcome_are_held_out_like_the_others():
    case = Case(applications())
    frame, how = case.frame, Validation.of()
    chosen = held_out(case.cohort, parts := divide(case.table, ROLES, how), case.table, ROLES, how)
    assert sorted(chosen.rows[chosen.known]) == sorted(parts.validation_rows)
    assert (~chosen.known).sum() == pytest.approx(0.3 * frame.bad.isna().sum(), abs=1)
    roles = ROLES.replace(split_by="month")
    chosen = held_out(case.cohort, divide(case.table, roles, how), case.table, roles, how)
    assert chosen.rows.tolist() == frame.index[frame.month > 7].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_retiring_a_rule_equals_scoring_without_it(seed):
    case, random = Case(applications(seed)), np.random.default_rng(seed)
    words = ["decline", "decline", "review", "accept"]
    entries = [
        (random.choice(["x", "y"]), random.uniform(0.4, 1), str(random.choice(words))) for _ in range(6)
    ]
    frame = case.frame

    def outcomes(some):
        return np.select([frame[column] > cut for column, cut, _ in some], [e[2] for e in some], "accept")

    def profit(given):
        reviews = frame.w * frame.bad.map({1: -5, 0: -3})
        return earned(frame)[given == "accept"].sum() + reviews[given == "review"].sum()

    retiring, now = Retiring.of(case.rules(*entries), case.table, case.cohort), outcomes(entries)
    assert any(line.rows for line in retiring.lines)
    for i, line in enumerate(retiring.lines):
        then = outcomes(entries[:i] + entries[i + 1 :])
        assert figures(line) == pytest.approx(recount(frame[now != then]))
        assert line.becomes == pd.Series(then[now != then]).value_counts().to_dict()
        assert line.profit_change == pytest.approx(profit(then) - profit(now), abs=1e-6)
        assert retiring.rows_of(i + 1).tolist() == frame.index[now != then].tolist()


@pytest.mark.parametrize(
    ("champion", "message"),
    [
        ({}, "Choose one of"),
        ({"formula": "x > 1", "column": "y"}, "Choose one of"),
        ({"column": "x"}, "at most 50 outcomes"),
        ({"column": "month", "cut_off": 3}, "Only a scorecard"),
        ({"column": "mnth"}, "Did you mean “month”"),
    ],
)
def test_what_cannot_decide_is_refused(champion, message):
    with pytest.raises(RulewoodError, match=message):
        decide(Decider.of(**champion), table_of(applications()))
