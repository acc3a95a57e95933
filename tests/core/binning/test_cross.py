"""Cross bins, against interactions that were planted and against noise."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from tests.core.binning.cases import naive_iv
from trees.core.base.errors import RulewoodError
from trees.core.binning import (
    BinParams,
    ChoiceParams,
    CrossParams,
    bin_table,
    choose_columns,
    cross_bins,
    fit_bins,
    promising_pairs,
    search_bins,
)
from trees.core.binning.chance import cross_floor
from trees.core.binning.cross import NoCross
from trees.core.data.conditions import hits
from trees.core.data.frames import table_like, table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.export import export
from trees.core.models.bins.grid import grid_of
from trees.estimators import Binner

GRADES = ["low", "fair", "good", "high"]


def columns(seed=0, n=4_000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.uniform(20, 80, n), "debt": random.uniform(0, 10, n)})
    return frame.assign(town=random.choice([*"pqrstu"], n), grade=random.choice(GRADES, n)), random


def sample_of(frame, y, **roles):
    return select(table_of(frame.assign(y=y)), Roles.of(target="y", **roles)).sample


def chequered(seed=0):
    """Neither column says anything alone."""
    frame, random = columns(seed)
    risky = (frame.age > 50) ^ (frame.debt > 5)
    return frame, 1 * (random.random(len(frame)) < np.where(risky, 0.4, 0.1))


def messy(seed):
    """Blanks, special codes, an order and a direction, with a rate that depends on them all."""
    frame, random = columns(seed)
    frame.loc[random.random(len(frame)) < 0.15, "debt"] = -1
    frame = frame.mask(random.random(frame.shape) < 0.08)
    rate = 0.1 + 0.3 * (frame.age > 45) * frame.town.isin([*"pr"]) + 0.2 * frame.grade.isin(GRADES[2:])
    rate += 0.2 * (frame.debt == -1) + 0.15 * frame.age.isna() + 0.1 * frame.debt.between(3, 6)
    y = 1 * (random.random(len(frame)) < rate)
    return frame, sample_of(frame, y, special={"debt": [-1, -2]}, ordered={"grade": GRADES})


def with_crosses(sample, *pairs):
    return search_bins(sample, BinParams()).crossed(sample, [(*pair, CrossParams()) for pair in pairs])


@pytest.mark.parametrize("kind", ["two classes", "number", "three classes", "weights"])
def test_a_chequerboard_is_found_at_its_round_cuts(kind):
    frame, y = chequered()
    random = np.random.default_rng(1)
    y = {
        "number": y + random.normal(0, 0.3, len(y)),
        "three classes": np.where(y, "c", random.choice([*"ab"], len(y))),
    }.get(kind, y)
    roles = {"weight": "w"} if kind == "weights" else {}
    cross = cross_bins(sample_of(frame.assign(w=random.uniform(1, 3, len(y))), y, **roles), "age", "debt")
    assert cross.name == "age × debt"
    assert [*cross.labels] == [f"age {a} 50 and debt {b} 5" for a, b in product("≤>", repeat=2)]


def test_categories_that_matter_only_beside_a_number_are_grouped():
    frame, random = columns()
    y = random.normal(size=len(frame)) + ((frame.age > 50) ^ frame.town.isin([*"prt"]))
    cross = cross_bins(sample_of(frame, y), "age", "town")
    towns = {"".join(filter(rule[1].holds, "pqrstu")) for rule in cross.rules}
    assert (len(cross.rules), towns) == (4, {"prt", "qsu"})


def test_a_label_counts_a_long_list_and_a_report_spells_it_out():
    frame, random = columns(n=8_000)
    shops = ["".join(letters) for letters in product("qwzxvk", repeat=3)][:80]
    frame["shop"] = random.choice(shops, len(frame))
    y = random.normal(size=len(frame)) + 2 * (frame.age > 50) * frame.shop.isin(shops[::2])
    bins = with_crosses(sample_of(frame, y), ("age", "shop")).bins.only(["age × shop"])
    assert max(map(len, bins.crosses[0].labels)) < 120
    assert all(shop in export(bins, "csv") for shop in shops[::2])


@pytest.mark.parametrize("second", ["debt", "town"])
def test_noise_makes_no_cross(second):
    for seed in range(6):
        frame, random = columns(seed, 1_500)
        for y in (1 * (random.random(1_500) < 0.03), np.exp(2 * random.normal(size=1_500))):
            with pytest.raises(NoCross, match=f"“age” and “{second}” make no cross"):
                cross_bins(sample_of(frame, y), "age", second)


def test_a_strong_column_does_not_carry_one_of_noise():
    frame, random = columns()
    with pytest.raises(NoCross):
        cross_bins(sample_of(frame, frame.age + random.normal(size=len(frame))), "age", "debt")


@pytest.mark.parametrize(("names", "cause"), [(("age", "age"), "two different"), (("age", "x"), "“x”")])
def test_bad_columns_are_named(names, cause):
    with pytest.raises(RulewoodError, match=cause):
        cross_bins(sample_of(*chequered()), *names)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pair", [("age", "town"), ("debt", "grade"), ("town", "grade"), ("debt", "age")])
def test_every_value_is_in_exactly_one_bin_and_one_cell(seed, pair):
    sample = messy(seed)[1]
    cross = cross_bins(sample, *pair, CrossParams(max_bins=5 + seed, min_share=0.04))
    assert 3 <= len(cross.rules) <= 5 + seed
    assert cross.counts.rows.min() >= 0.04 * len(sample)
    numbers = [None, -1, -2, *np.arange(-5, 90, 0.5)]
    values = {
        "age": numbers,
        "debt": numbers,
        "town": [None, "new", *"pqrstu"],
        "grade": [None, "new", *GRADES],
    }
    table = table_like(pd.DataFrame(product(*map(values.get, pair)), columns=pair), cross.features)
    assert (sum(1 * hits(rule, cross.features, table) for rule in cross.rules) == 1).all()
    grid = grid_of(cross)
    cells = grid.down.bins_of(table[pair[0]]), grid.across.bins_of(table[pair[1]])
    assert (grid.bins[cells] == cross.assign(table)).all()
    for condition in (c for rule in cross.rules for c in rule if c.column == "grade"):
        assert "10" not in "".join(str(1 * condition.holds(grade)) for grade in GRADES).strip("0")


@pytest.mark.parametrize("seed", range(3))
def test_the_rate_never_turns_against_a_direction(seed):
    frame, random = columns(seed)
    rate = 0.15 + 0.3 * (frame.age > 60) + 0.25 * (frame.debt > 5) * (frame.age < 40) + 0.02 * frame.debt
    y = 1 * (random.random(len(frame)) < rate)

    def steps_with_age(**roles):
        sample = sample_of(frame, y, **roles)
        cross = cross_bins(sample, "age", "debt", CrossParams(max_bins=8))
        return np.diff(cross.counts.rate(sample.target)[grid_of(cross).bins[:-1]], axis=0)

    assert steps_with_age().min() < 0 <= steps_with_age(direction={"age": "rises"}).min()


def test_it_reads_columns_as_its_binning_does_and_has_its_sign():
    frame, sample = messy(0)
    bins = fit_bins(sample, BinParams(woe_sign="non_events"))
    cross = cross_bins(sample_of(frame, sample.y), "debt", "grade", bins=bins)
    assert cross.features == (bins.binnings[1].feature, bins.binnings[3].feature)
    assert cross.woe[cross.counts.rate(sample.target).argmax()] < 0


def test_its_iv_is_the_textbooks_and_far_above_its_floor():
    frame, y = chequered()
    sample = sample_of(frame, y)
    cross = cross_bins(sample, "age", "debt")
    groups = [((frame.age > 50) == a) & ((frame.debt > 5) == b) for a, b in product([0, 1], repeat=2)]
    iv = bin_table(cross, sample.target).total_iv
    assert iv == pytest.approx(naive_iv(groups, y, np.ones(len(y))))
    assert 0 < cross_floor(cross, sample) < iv / 5


def test_choosing_keeps_a_cross_beside_its_own_column_and_without_it():
    frame, random = columns()
    y = 1 * (random.random(len(frame)) < 0.05 + (frame.age > 50) * (0.45 + 0.15 * (frame.debt > 5)))
    found = with_crosses(sample := sample_of(frame, y), ("age", "debt"))
    drops = choose_columns(found.bins, found.floors, ChoiceParams(min_iv=0.1), sample.table)
    assert {drop.column for drop in drops} == {"debt", "town", "grade"}


@pytest.mark.parametrize("is_numeric", [False, True])
def test_only_a_pair_that_interacts_is_suggested(is_numeric):
    frame, random = columns(n=6_000)

    def pairs(effect):
        noise = random.normal(size=len(frame)) if is_numeric else random.logistic(size=len(frame))
        found = promising_pairs(sample_of(frame, effect + noise if is_numeric else 1 * (effect + noise > 0)))
        return [(pair.first, pair.second) for pair in found]

    additive = (frame.age - 50) / 20 + (frame.debt - 5) / 4 + (frame.grade == "low")
    assert pairs(additive) == pairs(0 * additive) == []
    assert pairs(additive + 1.5 * (frame.debt > 6) * frame.town.isin([*"pq"])) == [("debt", "town")]


def test_binner_adds_a_column_for_each_cross():
    frame, y = chequered()
    binner = Binner(crosses=[("age", "debt"), ("town", "grade")], output="label").fit(frame, y)
    found = binner.transform(frame)
    assert [*found] == [*binner.get_feature_names_out()] == [*frame, "age × debt"]
    assert ((found["age × debt"] == "age > 50 and debt ≤ 5") == ((frame.age > 50) & (frame.debt <= 5))).all()
    assert binner.table("age × debt", frame[:100], y[:100])["rows"].sum() == 100
    assert binner.choose(frame)["chosen"].to_dict() == dict.fromkeys(frame, False) | {"age × debt": True}
    assert "“town” and “grade” make no cross" in binner.notes_[-1]
    unnamed = pd.DataFrame(frame[["age", "debt"]].to_numpy())
    assert [*Binner(crosses=[("x0", "x1")]).fit_transform(unnamed, y)] == [0, 1, "x0 × x1"]
    with pytest.raises(RulewoodError, match="list of pairs"):
        Binner(crosses=("age", "debt")).fit(frame, y)
