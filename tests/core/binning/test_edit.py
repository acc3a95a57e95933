import numpy as np
import pandas as pd
import pytest

from tests.core.binning.cases import counted_sample, editable, noisy, sample_of
from trees.core.base.errors import RulewoodError
from trees.core.binning import (
    bin_indexes,
    count_bins,
    cuts_of,
    merge_bins,
    move_values,
    rename_bin,
    set_cuts,
    snap_cuts,
    tally_of,
)
from trees.core.binning.values import Unlisted, values_of
from trees.core.data.frames import table_of
from trees.core.export import export
from trees.core.models.bins.model import BinSet


def numbers(**params):
    counts = {-9: (2, 1), 5: (1, 3), 15: (3, 1), 25: (4, 4), 35: (1, 3), None: (1, 1)}
    return editable(counted_sample(counts, special=[-9]), cuts=[10, 20, 30], **params)


def categories():
    return editable(counted_sample({"A": (1, 4), "B": (2, 3), "C": (4, 1), None: (1, 1)}))


def add_cut(binning, tally, cut):
    return set_cuts(binning, tally, [*cuts_of(binning), cut])


def move_value(binning, tally, value, to):
    return move_values(binning, tally, [value], to)


def test_cuts_are_added_moved_and_removed():
    binning, tally = numbers()
    assert cuts_of(add_cut(binning, tally, 15)) == [10, 15, 20, 30]
    assert cuts_of(add_cut(binning, tally, 20)) == [10, 20, 30]
    assert cuts_of(set_cuts(binning, tally, [25, 20, 30])) == [20, 25, 30]
    assert set_cuts(binning, tally, [10, 30]).counts.rows.tolist() == [4, 12, 4, 3, 2]
    assert set_cuts(binning, tally, []).labels == ("any value", "special -9", "missing")


def test_neighbours_merge_either_way_round():
    binning, tally = numbers()
    for pair in ((1, 2), (2, 1)):
        assert merge_bins(binning, tally, *pair).labels[:3] == ("≤ 10", "(10, 30]", "> 30")
    assert merge_bins(binning, tally, 5, 0).labels[0] == "≤ 10 or missing"
    assert merge_bins(binning, tally, 3, 5, 1, 2).labels == ("≤ 10", "> 10 or missing", "special -9")


def test_blanks_and_codes_go_into_a_bin_and_come_out_again():
    binning, tally = numbers()
    merged = move_value(move_value(binning, tally, Unlisted.BLANKS, 1), tally, -9, 1)
    assert merged.labels == ("≤ 10", "(10, 20] or special -9 or missing", "(20, 30]", "> 30")
    assert merged.counts.sums[1].tolist() == [3, 6]
    apart = move_value(move_value(merged, tally, Unlisted.BLANKS, None), tally, -9, None)
    assert (apart.conditions, apart.labels) == (binning.conditions, binning.labels)


def test_merged_blanks_follow_most_of_their_bins_rows():
    binning, tally = numbers()
    merged = move_value(set_cuts(binning, tally, [10, 30]), tally, Unlisted.BLANKS, 1)
    assert add_cut(merged, tally, 20).labels[2] == "(20, 30] or missing"


def test_categories_move_between_bins():
    binning, tally = categories()
    moved = move_value(move_value(binning, tally, "B", 0), tally, Unlisted.NEW_CATEGORIES, 1)
    assert moved.labels == ("A, B", "C or new category", "missing")
    rows = table_of(pd.DataFrame({"x": ["A", "B", "C", "Z", None]}))
    assert bin_indexes(moved, rows).tolist() == [0, 0, 1, 1, 2]
    assert move_value(moved, tally, "A", None).labels == ("B", "C or new category", "A", "missing")
    assert merge_bins(binning, tally, 0, 2).labels[:2] == ("A, C", "B")


def test_several_values_move_together():
    binning, tally = categories()
    moved = move_values(binning, tally, ["A", "C", Unlisted.BLANKS], None)
    assert moved.labels == ("B", "A, C or missing", "new category")
    found = values_of(moved, tally)
    assert [found.values[i] for i in found.order] == ["B", "A", "C", Unlisted.BLANKS, Unlisted.NEW_CATEGORIES]
    assert found.rows.tolist() == [5, 5, 5, 2, 0]
    assert found.rate[:4] == pytest.approx([0.2, 0.4, 0.8, 0.5])


def test_a_name_lasts_as_long_as_its_bin():
    binning, tally = numbers()
    named = rename_bin(rename_bin(binning, 1, " teens "), 5, "unknown")
    assert set_cuts(named, tally, [12, 20, 30]).labels[1] == "teens"
    assert add_cut(named, tally, 0).labels[2::4] == ("teens", "unknown")
    assert move_value(named, tally, -9, 1).labels[1] == "teens"
    assert merge_bins(named, tally, 0, 1).labels[0] == "teens"
    assert "teens" not in add_cut(named, tally, 15).labels
    assert rename_bin(named, 1, "").labels[1] == "(10, 20]"


def test_the_readable_export_spells_out_what_a_label_hides():
    sample = counted_sample({f"c{i}": (1, 1) for i in range(8)} | {"z": (9, 0)})
    binning = rename_bin(editable(sample)[0], 1, "worst")
    lines = export(BinSet(sample.target, (binning,)), "text").splitlines()
    assert ("and 2 more" in lines[2], lines[2].endswith("c5, c6, c7")) == (True, True)
    assert (lines[3].split()[0], lines[3].split()[-1]) == ("worst", "z")


def test_edits_keep_the_sign_of_woe():
    usual, flipped = (add_cut(*numbers(woe_sign=sign), 0) for sign in ("events", "non_events"))
    assert usual.woe.any()
    assert flipped.woe.tolist() == (-usual.woe).tolist()


def test_snapping_moves_few_rows_to_round_numbers():
    x = np.arange(1000.0)
    binning, tally = editable(sample_of(x, x % 2), cuts=[96.5, 243.5, 777.5])
    assert cuts_of(snap_cuts(binning, tally)) == [100, 250, 780]
    close = set_cuts(binning, tally, [98.5, 101.5])  # both are near 100
    assert snap_cuts(close, tally).counts.rows[:3].all()


def test_snapping_leaves_no_float_noise_and_loses_no_cut():
    x = np.linspace(-1, 1, 2001)
    binning, tally = editable(sample_of(x, (x > 0) * 1), cuts=[-0.2961, 0.00031, 0.00032, 0.7049, 5.55])
    assert cuts_of(snap_cuts(binning, tally)) == [-0.3, 0, 0.001, 0.7, 5]


def test_dates_snap_to_the_ends_of_months_and_years():
    days = pd.date_range("2023-01-01", periods=1000)
    binning, tally = editable(sample_of(days, days.day % 2), cuts=["2023-05-04", "2023-12-25"])
    assert snap_cuts(binning, tally).labels[1] == "(2023-04-30, 2023-12-31]"


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_any_run_of_edits_counts_as_the_rows_do(task):
    random, (x, y) = np.random.default_rng(0), noisy(400)
    x[:40], x[40:60] = np.nan, 0
    sample = sample_of(x, y, random.uniform(0.1, 2, 400), special=[0], task=task, event=None)
    binning, tally = editable(sample)
    edits = [
        lambda: add_cut(binning, tally, random.normal()),
        lambda: set_cuts(binning, tally, random.choice(x[60:], 3)),
        lambda: snap_cuts(binning, tally),
        lambda: move_value(binning, tally, 0, random.integers(len(binning.labels))),
        lambda: move_value(binning, tally, Unlisted.BLANKS, random.choice([0, 1, None])),
    ]
    for _ in range(100):
        binning = random.choice(edits)()
        matches = np.array([c.matches(sample.table["x"], binning.feature) for c in binning.conditions])
        assert (matches.sum(axis=0) == 1).all()
        counts = sample.count(matches.argmax(axis=0), len(matches))
        assert (
            binning.counts.rows.tolist() == counts.rows.tolist() == count_bins(binning, sample).rows.tolist()
        )
        assert binning.counts.sums == pytest.approx(counts.sums, abs=1e-9)


def test_a_tally_of_other_rows_counts_their_new_categories():
    binning, _ = categories()
    tally = tally_of(counted_sample({"C": (1, 1), "Z": (0, 3)}), binning.feature)
    assert tally.recount(binning).rows.tolist() == [0, 0, 2, 0, 3]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: merge_bins(*numbers(), 0, 2), "Only neighbouring"),
        (lambda: merge_bins(*numbers(), 1, 1), "two different"),
        (lambda: set_cuts(*numbers(), range(1000)), "1,001 bins"),
        (lambda: add_cut(*numbers(), np.nan), "finite"),
        (lambda: move_value(*numbers(), 5, 0), "no special code “5”"),
        (lambda: move_value(*numbers(), -9, -1), "no bin -1"),
        (lambda: move_value(*categories(), "b", 0), "Did you mean “B”"),
        (lambda: add_cut(*categories(), 1), "grouped rather than cut"),
        (lambda: snap_cuts(*categories()), "grouped rather than cut"),
        (lambda: rename_bin(numbers()[0], 0, "missing"), "already called"),
        (lambda: add_cut(numbers()[0], categories()[1], 1), "not made for"),
    ],
)
def test_mistakes_are_named(edit, message):
    with pytest.raises(RulewoodError, match=message):
        edit()
