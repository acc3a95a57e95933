import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import contingency, ks_2samp, pearsonr, spearmanr
from sklearn.tree import DecisionTreeRegressor

from tests.datasets import expected, frame, path_of
from tests.server import COMMAND
from trees.core.data.features import Kind
from trees.core.data.frames import table_of
from trees.core.data.role_edits import in_order, moved_first
from trees.core.data.roles import Roles
from trees.core.data.table import Column, Table
from trees.core.explore.groups import figures_of, groups_of, outcome_of
from trees.core.explore.pairs import correlations, cross_table
from trees.core.explore.screening import screen, summary_of
from trees.core.ingest import read_table
from trees.core.validation import Validation


def sample(name):
    return read_table(path_of(f"{name}.csv")).table


def numbers(**columns):
    return Table.of(Column(name, Kind.NUMBER, np.array(values, float)) for name, values in columns.items())


def describe(*words):
    return subprocess.run([*COMMAND, "describe", *map(str, words)], capture_output=True, encoding="utf-8")


def test_screening_gives_the_textbook_figures():
    found, book = screen(sample("buys_computer"), Roles(target="buys_computer")), expected("worked_examples")
    for name, figures in book["buys_computer"]["columns"].items():
        assert found[name].gain == pytest.approx(figures["gain"], abs=1e-6)
        assert found[name].gain_ratio == pytest.approx(figures["gain_ratio"], abs=1e-6)
        assert found[name].gini_decrease == pytest.approx(90 / 196 - figures["weighted_gini"], abs=1e-6)
    # Students: 6 of the 9 buyers and 1 of the 5 others.
    assert found["student"].iv == pytest.approx(
        (6 / 9 - 1 / 5) * np.log((6 / 9) / (1 / 5) * (4 / 5) / (3 / 9))
    )


def test_variance_explained_is_that_of_scikit_learns_stump():
    found, cpu = screen(sample("cpu"), Roles(target="class")), frame("cpu")
    for name in cpu.select_dtypes("number").columns.drop("class"):
        stump = DecisionTreeRegressor(max_depth=1).fit(cpu[[name]], cpu["class"])
        assert found[name].variance_explained == pytest.approx(stump.score(cpu[[name]], cpu["class"]))


def test_near_copies_of_the_target_are_likely_leaks():
    random = np.random.default_rng(0)
    y = random.random(4000) < 0.03
    table = numbers(
        y=y,
        copy=y ^ (np.arange(4000) < 2),
        paid_back=np.where(y, random.random(4000), np.nan),
        honest=y + random.normal(size=4000),
        constant=np.ones(4000),
        empty=np.full(4000, np.nan),
    )
    assert [n for n, found in screen(table, Roles(target="y")).items() if found.likely_leak] == [
        "copy",
        "paid_back",
    ]
    amount = random.lognormal(size=500)
    assert screen(numbers(y=amount, with_tax=1.2 * amount), Roles(target="y"))["with_tax"].likely_leak


@pytest.mark.parametrize(
    ("name", "target"), [("iris", "class"), ("vote", "Class"), ("weather_numeric", "play")]
)
def test_strong_honest_columns_are_no_leaks(name, target):
    assert not any(found.likely_leak for found in screen(sample(name), Roles(target=target)).values())


def test_special_codes_and_blanks_stand_apart():
    column = Column("x", Kind.NUMBER, np.array([1, 3, -999, np.nan, 3]), special=(-999.0,))
    groups = groups_of(column, 10)
    assert [groups.labels[code] for code in groups.codes] == ["1", "3", "-999 (special code)", "(blank)", "3"]
    assert summary_of(column) == {
        "name": "x", "type": "number", "missing": 1, "distinct": 3, "min": 1, "max": 3, "mean": 7 / 3
    }  # fmt: skip


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_every_value_lies_in_the_interval_that_its_label_says(values, equal_counts):
    groups = groups_of(numbers(x=values)["x"], 4, equal_counts=equal_counts)
    assert len(groups.labels) <= 4
    for value, label in zip(values, (groups.labels[code] for code in groups.codes), strict=True):
        ends = [float(end) for end in label.strip("≤>(] ").split(",")]
        holds = {"≤": value <= ends[0], ">": value > ends[0], "(": ends[0] < value <= ends[-1]}
        assert holds.get(label[0], value == ends[0])


@pytest.mark.parametrize(("days", "period"), [(25, "D"), (400, "M"), (2000, "Q"), (9000, "Y")])
def test_dates_fall_into_calendar_periods(days, period):
    moments = pd.date_range("1969-11-15 06:00", periods=200, freq=pd.Timedelta(hours=days * 24 // 200))
    groups = groups_of(Column("d", Kind.DATE, moments.as_unit("s").asi8.astype(float)), 30)
    assert [groups.labels[code].replace(" ", "") for code in groups.codes] == [
        *moments.to_period(period).astype(str)
    ]


def test_rare_categories_are_pooled():
    groups, counts = groups_of(sample("credit-g")["purpose"], 4), frame("credit-g")["purpose"].value_counts()
    assert groups.labels == [*counts.index[:3], f"({len(counts) - 3} others)"]
    assert np.bincount(groups.codes).tolist() == [*counts[:3], counts[3:].sum()]


def test_rates_use_weights_and_skip_blank_targets():
    table = numbers(x=[1, 1, 2, 2, 2, 2, 2], y=[1, 0, 1, 1, 1, 0, np.nan], w=[0.5, 10, 0.5, 0.5, 0.5, 10, 7])
    outcome = outcome_of(table, Roles(target="y", weight="w", event="1"))
    found = figures_of(groups_of(table["x"], 5).codes, 2, outcome)
    assert [(f.rows, f.count, round(f.rate, 4)) for f in found] == [(2, 10.5, 0.0476), (5, 11.5, 0.1304)]


def test_the_cross_table_is_that_of_pandas():
    table, credit = sample("credit-g"), frame("credit-g")
    found = cross_table(
        groups_of(table["housing"], 9), groups_of(table["job"], 9), outcome_of(table, Roles(target="class"))
    )
    rates = pd.crosstab(
        credit["housing"], credit["job"], credit["class"] == "bad", aggfunc="mean", margins=True
    )
    assert [found.down, found.across] == [[*rates.index[:-1]], [*rates.columns[:-1]]]
    assert np.allclose([[cell.rate for cell in row] for row in found.cells], rates)


def test_correlations_are_those_of_scipy():
    table, credit = sample("credit-g"), frame("credit-g")
    for measure, peer in {"pearson": pearsonr, "spearman": spearmanr}.items():
        found = correlations(table.select(["age", "duration"]), measure)[0, 1]
        assert found == pytest.approx(peer(credit["age"], credit["duration"])[0])
    cramer = contingency.association(pd.crosstab(credit["housing"], credit["job"]))
    assert correlations(table.select(["housing", "job"]), "cramer")[0, 1] == pytest.approx(cramer)


@given(st.permutations("abcde"))
def test_any_order_can_be_stored_as_columns_to_put_first(wanted):
    table = numbers(**{name: [0] for name in "abcde"})
    assert in_order(moved_first(wanted, table), table) == wanted


def test_screening_tells_noise_and_a_noise_postcode_from_a_signal():
    random, n = np.random.default_rng(0), 1000
    data = pd.DataFrame({"flag": random.integers(0, 2, n), "noise": random.random(n)})
    data["postcode"] = [f"{code:x}q" for code in random.integers(0, 70, n) * 7919]
    data["y"] = 1 * (random.random(n) < 0.1 + 0.3 * data.flag)
    found = screen(table_of(data), Roles(target="y"))
    assert [name for name, strength in found.items() if not strength.within_chance] == ["flag"]
    assert 0.02 < found["noise"].iv < found["noise"].iv_floor
    assert (found["postcode"].iv, found["postcode"].gain) == (0, 0)
    assert found["flag"].ks == pytest.approx(
        ks_2samp(data.flag[data.y == 1], data.flag[data.y == 0]).statistic
    )
    assert 0 <= found["flag"].psi < 0.02


def test_screening_gives_the_psi_of_the_validation_rows():
    flag = [0] * 50 + [1] * 50 + [0] * 20 + [1] * 80
    data = pd.DataFrame({"flag": flag, "y": np.array(flag) ^ (np.arange(200) % 5 == 0)})
    data["part"] = ["train"] * 100 + ["test"] * 100
    found = screen(table_of(data), Roles(target="y", split_by="part"), how=Validation.of())
    assert found["flag"].psi == pytest.approx(0.3 * np.log(0.5 / 0.2) + 0.3 * np.log(0.8 / 0.5))


def test_describe_prints_json():
    found = json.loads(describe(path_of("weather_numeric.csv"), "--target", "play", "--json").stdout)
    outlook, temperature = found["columns"][:2]
    assert found["rows"] == 14
    assert [outlook[key] for key in ("name", "type", "missing", "distinct")] == ["outlook", "category", 0, 3]
    assert (outlook["gain"], outlook["gain_ratio"]) == pytest.approx((0.247, 0.156), abs=1e-3)
    assert (temperature["min"], temperature["max"], temperature["mean"]) == (64, 85, pytest.approx(1030 / 14))


def test_describe_prints_a_sorted_table():
    lines = describe(
        path_of("buys_computer.csv"), "--target", "buys_computer", "--sort", "gain"
    ).stdout.splitlines()
    assert [line.split()[0] for line in lines[3:]] == [
        "age",
        "student",
        "credit_rating",
        "income",
        "buys_computer",
    ]


def test_describe_names_a_wrong_target():
    done = describe(path_of("buys_computer.csv"), "--target", "studnet")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Did you mean “student”?" in done.stderr
