"""The sentences that a model's page opens with, on counts that can be checked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from trees.core.data.conditions import Condition
from trees.core.data.frames import table_of
from trees.core.data.provenance import Provenance
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.models.rules.model import RuleSet
from trees.core.stats.money import Money
from trees.core.swap.effect import Effect, of_classes

# Shop A has 100 rows with 30 events, B 100 with 10, and C 800 with 10.
SHOPS = pd.DataFrame(
    {
        "shop": np.repeat([*"ABC"], [100, 100, 800]),
        "bad": np.repeat([1, 0, 1, 0, 1, 0], [30, 70, 10, 90, 10, 790]),
        "loan": np.repeat([200, 100, 100], [100, 100, 800]),
    }
)
ROLES = Roles.of(target="bad", event="1", amount="loan", payoff={"accept": "-loan; 10", "decline": "0; 0"})
UNTOUCHED = Provenance(tested=True)


def counted(shops, *outcomes, roles=ROLES):
    sample = select(table_of(SHOPS), roles).sample
    return RuleSet.of(
        sample, [[Condition.of("shop", include=[shop])] for shop in shops], outcomes or None
    ), sample


def effect(shops, *outcomes, **more):
    rules, _sample = counted(shops, *outcomes, **more)
    return Effect.of_rules(rules, rules.counts)


DECLINING = (
    "Declining 10.0% of the rows avoids 60.0% of the events, "
    "and the event rate of the rest falls from 5.0% to 2.2%."
)


@pytest.mark.parametrize(
    ("shops", "outcomes", "said"),
    [
        ("A", ("decline", "accept"), DECLINING),
        ("A", ("拒绝", "通过"), DECLINING),
        ("BC", ("accept", "accept", "decline"), DECLINING),
        ("BC", ("VIP", "VIP", "decline"), DECLINING),
        (
            "A",
            ("contact", "skip"),
            "Contacting 10.0% of the rows reaches 60.0% of the events. Their event rate is 30.0%",
        ),
        ("A", ("flag", "fine"), "The 10.0% of the rows that get “flag” hold 60.0% of the events."),
        ("A", ("1", "0"), "that get “1” hold 60.0% of the events. Their event rate is 30.0%, against 2.2%"),
        (
            "AB",
            ("decline", "review", "accept"),
            "The 20.0% of the rows that get “decline”, “review” hold 80.0%",
        ),
        ("C", ("decline", "accept"), "Their event rate is 1.2%, against 20.0% in the rest."),
        ("A", ("accept", "accept"), "none is singled out"),
        ("", ("accept",), "none is singled out"),
    ],
)
def test_the_headline_suits_the_outcomes(shops, outcomes, said):
    assert said in effect(shops, *outcomes).headline()


def test_the_curve_has_a_point_for_each_rule_that_flags():
    curve = effect("ACB", "decline", "accept", "review", "accept").curve
    assert np.allclose(curve, [[0, 0], [0.1, 0.6], [0.2, 0.8]])


def test_the_interval_is_scipys_exact_one():
    assert effect("A", "decline", "accept").interval == pytest.approx(stats.binomtest(30, 50).proportion_ci())


@pytest.mark.parametrize(
    ("shop", "provenance", "said"),
    [
        ("A", UNTOUCHED, "1,000 rows (50 events) that had no part in making it. That is more than chance"),
        ("C", UNTOUCHED, "worse than picking rows at random"),
        ("A", UNTOUCHED.by_hand("editing"), "no longer an untouched test. The share caught is likely"),
    ],
)
def test_only_untouched_rows_show_more_than_chance(shop, provenance, said):
    assert said in " ".join(effect(shop, "decline", "accept").backing(provenance))


def test_a_few_events_could_be_chance_and_training_rows_prove_nothing():
    rules, sample = counted("B", "decline", "accept")
    halved = sample.take(np.arange(0, 1000, 2))
    few = Effect.of_rules(rules, halved.count(rules.assign(halved.table), 2))
    assert "could be chance" in few.backing(UNTOUCHED)[1]
    [said] = few.backing(Provenance())
    assert "flatter" in said


@pytest.mark.parametrize(
    ("shop", "amounts", "profit"),
    [
        ("A", "75.0% of the events: 6,000 of 8,000", "raises profit by 5,300, to 6,800"),
        ("C", "12.5% of the events: 1,000 of 8,000", "lowers profit by 6,900, to -5,400"),
    ],
)
def test_money(shop, amounts, profit):
    rules, sample = counted(shop, "decline", "accept")
    said = Effect.of_rules(rules, rules.counts).in_money(Money.of(sample, rules.assign(sample.table), 2))
    assert amounts in said[0]
    assert profit in said[1]


def test_targets_without_an_event():
    numeric = effect("A", roles=Roles.of(target="loan", task="regression"))
    assert "10.0% of the rows. Their mean loan is 200, against 110 overall." in numeric.headline()
    sample = select(table_of(SHOPS), Roles.of(target="shop")).sample
    rules = RuleSet.of(sample, [[Condition.of("loan", (150, np.inf))]])
    assert (
        of_classes(rules, rules.counts)
        == "The rules take 10.0% of the rows, and 90.0% of all rows get their own class."
    )
