"""Figures at their edges, against pandas or by hand."""

import numpy as np
import pandas as pd
import pytest

from tests import datasets
from tests.core.export.models import cut, sample_of, tree_of
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.cuts import typed_cuts
from trees.core.data.features import Kind
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.explore.groups import outcome_of, total_of
from trees.core.explore.pairs import correlations
from trees.core.export import export, load_model
from trees.core.models.rules.model import RuleSet
from trees.core.rulesets.listing import Listing
from trees.core.rulesets.waterfall import Waterfall, tally
from trees.core.tree.edit import TreeEditor
from trees.core.tree.fit import learn
from trees.core.tree.hand_splits import proposal
from trees.core.tree.learner import Learner
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

HOURS = pd.DataFrame(
    {"at": pd.date_range("2024-03-29 00:30", periods=120, freq="h"), "y": np.arange(120) // 72}
)


def test_spearman_with_blanks_is_pandas():
    frame = datasets.frame("labor").select_dtypes("number")
    np.testing.assert_allclose(correlations(table_of(frame), "spearman"), frame.corr("spearman"), atol=1e-12)


def test_a_special_code_is_no_answer_and_no_period():
    frame = pd.DataFrame(
        {"x": range(6), "income": [-999, 100.5, 120, 139.5, -999, 120], "month": [1, 1, 2, 3, 3, 99]}
    )
    table, roles = table_of(frame), Roles(target="income", special={"income": [-999], "month": [99]})
    assert select(table, roles).sample.y.mean() == total_of(6, outcome_of(table, roles)).rate == 120
    assert divide(table, roles.replace(split_by="month"), Validation()).validation_rows.tolist() == [3]
    assert divide(table, roles, Validation(), table).validation.y.mean() == 120


def test_a_day_as_a_limit_holds_the_whole_day():
    sample, (limit,) = sample_of(HOURS), typed_cuts("2024-03-31", Kind.DATE)
    assert RuleSet.of(sample, [[Condition.of("at", (-np.inf, limit))]]).counts.rows.tolist() == [72, 48]
    binning = fit_bins(sample, BinParams(cuts={"at": ["2024-03-31"]})).binnings[0]
    assert (binning.labels[0], binning.counts.rows[0]) == ("≤ 2024-03-31", 72)
    assert "IF at ≤ 2024-03-31 THEN y = 0  (72 rows" in export(learn(sample, TreeParams()).tree, "text")


@pytest.mark.parametrize("text", ["2024-03-31", "2024-03-31 00:00:00", "2024-03-31 09:30:00"])
def test_a_date_cut_is_shown_as_it_is_typed(text):
    assert sample_of(HOURS).table["at"].feature.show_cut(*typed_cuts(text, Kind.DATE)) == text


def test_intervals_rest_on_the_effective_number_of_rows():
    """These weights are worth 196² / 4900 = 7.84 rows. Wilson at a half is ± z / 2 / √(n + z²)."""
    sample = sample_of({"x": [0] * 100, "y": [0, 1] * 50, "w": [1] * 98 + [49] * 2}, weight="w")
    rules, margin = RuleSet.of(sample, []), 1.959964 / 2 / np.sqrt(7.84 + 1.959964**2)
    stored = load_model(export(tree_of(sample, []), "json"))
    for figures in (Waterfall.of(rules, tally(rules, sample)).added, Listing.of_tree(stored).training):
        assert (figures.low[0], figures.high[0]) == pytest.approx((0.5 - margin, 0.5 + margin))


@pytest.fixture
def editor():
    """x ≤ 5.5, and above that x ≤ 7.5."""
    sample = sample_of({"x": range(12), "y": [0, 1] * 6})
    tree = tree_of(sample, [cut(0, 5.5), None, cut(0, 7.5)]).named(4, "high")
    return TreeEditor.of(tree, Learner.prepare(sample, TreeParams()))


def test_moving_a_cut_past_one_below_removes_what_cannot_be_reached(editor):
    near, past = (proposal(editor, 0, 0, [at], {}) for at in (6.5, 9.5))
    assert (near.unreachable, past.unreachable) == (0, 1)
    tree = editor.split(0, past.split, keep_below=True).tree
    assert (tree.counts.rows.tolist(), tree.names) == ([12, 10, 2], {2: "high"})


def test_a_cut_beyond_the_one_above_is_refused(editor):
    with pytest.raises(RulewoodError, match=r"branch “x ≤ 3”, because here x > 5\.5"):
        proposal(editor, 2, 0, [3], {})
