"""The classic way, beside statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from tests import datasets
from trees.core.base.errors import RulewoodError
from trees.estimators import Binner, Scorecard

CREDIT = datasets.frame("credit-g")
X, Y = CREDIT.drop(columns="class"), CREDIT["class"]
BAD = 1.0 * (Y == "bad")


def classic(X=X, y=Y, weight=None, binner=None, **settings):
    return Scorecard(binner=binner or Binner(max_bins=4), **settings).fit(X, y, weight)


def design(card, columns):
    return sm.add_constant(card.binner_.transform(X)[[*columns]], has_constant="add")


def actions(card):
    return dict(zip(card.steps_.column, card.steps_.step, strict=True))


@pytest.mark.parametrize("sign", ["events", "non_events"])
def test_the_figures_are_statsmodels(sign):
    card = classic(binner=Binner(woe_sign=sign))
    ours = card.coefficients_
    terms = design(card, ours.index[1:])
    theirs = sm.Logit(BAD, terms).fit(disp=False)
    assert ours.coefficient.tolist() == pytest.approx(theirs.params.tolist(), rel=1e-7)
    assert ours.std_error.tolist() == pytest.approx(theirs.bse.tolist(), rel=1e-7)
    assert ours.p_value.tolist() == pytest.approx(theirs.pvalues.tolist(), rel=1e-5)
    vifs = [variance_inflation_factor(terms.to_numpy(), i) for i in range(1, len(ours))]
    assert ours.vif[1:].tolist() == pytest.approx(vifs)
    assert not ours.wrong_sign.any()
    # Each term is rounded by at most half a point.
    exact = 600 + 20 * np.log2((1 - theirs.predict()) / theirs.predict() / 50)
    assert np.abs(card.points(X) - exact).max() <= len(ours) / 2
    assert abs(np.mean(card.points(X) - exact)) <= 0.5


def test_weights_count_as_their_effective_rows_whatever_their_scale():
    weight = np.random.default_rng(0).integers(1, 5, len(X))
    card = classic(weight=1000 * weight)
    effective = weight * weight.sum() / (weight @ weight)
    terms = design(card, card.coefficients_.index[1:])
    theirs = sm.GLM(BAD, terms, sm.families.Binomial(), var_weights=effective).fit()
    assert card.coefficients_.coefficient.tolist() == pytest.approx(theirs.params.tolist(), rel=1e-6)
    assert card.coefficients_.std_error.tolist() == pytest.approx(theirs.bse.tolist(), rel=1e-5)


def test_each_entry_has_the_best_of_statsmodels_score_tests():
    card, chosen = classic(max_columns=4), []
    woe = card.binner_.transform(X)
    for column, _words, p_value in card.steps_[:4].itertuples(index=False):
        fit = sm.GLM(BAD, design(card, chosen), sm.families.Binomial()).fit()
        others = (name for name in woe if name not in chosen and woe[name].nunique() > 1)
        tests = {name: fit.score_test(exog_extra=woe[[name]].to_numpy())[1].item() for name in others}
        assert (column, p_value) == (min(tests, key=tests.get), pytest.approx(tests[column], rel=1e-4))
        chosen.append(column)
    assert {*card.table_.column} == {*chosen}
    assert {*card.steps_.column} == {*X}


def test_forced_and_barred_columns():
    card = classic(forced=["job"], barred=["checking_status"])
    assert card.coefficients_.p_value["job"] > 0.05
    assert (card.coefficients_.p_value.drop(["job", "intercept"]) <= 0.05).all()
    assert "checking_status" not in {*card.table_.column}
    with pytest.raises(RulewoodError, match="both forced and barred: “job”"):
        classic(forced=["job"], barred=["job"])
    with pytest.raises(RulewoodError, match="jobb"):
        classic(forced=["jobb"])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"selection": "none"}, "`selection` belongs to the classic way"),
        ({"enter": 0.01}, "`enter` belongs to the classic way"),
        ({"leave": 0.2}, "`leave` belongs to the classic way"),
        ({"barred": ["x"]}, "`barred` belongs to the classic way"),
        ({"binner": Binner(), "interactions": False}, "`interactions` belongs to the automatic way"),
    ],
)
def test_a_setting_of_the_other_way_is_refused(settings, said):
    with pytest.raises(RulewoodError, match=said):
        Scorecard(**settings).fit(pd.DataFrame({"x": range(100)}), [0, 1] * 50)


def test_a_wrong_sign_is_removed_or_marked():
    """`echo` follows the risk only by following `cause`. Beside that, it lowers the risk."""
    random = np.random.default_rng(0)
    cause = random.integers(2, size=5000)
    echo = np.where(random.random(5000) < 0.15, 1 - cause, cause)
    rows, y = (
        pd.DataFrame({"cause": cause, "echo": echo}),
        random.random(5000) < 0.2 + 0.5 * cause - 0.12 * echo,
    )
    assert "sign is wrong" in actions(classic(rows, y, event=True))["echo"]
    assert classic(rows, y, selection="none").coefficients_.wrong_sign.tolist() == [False, False, True]


@pytest.mark.parametrize("selection", ["stepwise", "none"])
def test_copies_and_constants_are_left_out_by_name(selection):
    card = classic(X[["duration", "purpose"]].assign(copy=X.duration, one=1), selection=selection)
    assert len({*card.table_.column} & {"duration", "copy"}) == 1
    assert "same WoE" in actions(card)["one"]
    assert any("repeats" in words for words in actions(card).values())


@pytest.mark.parametrize("leak", [BAD, BAD * (X.age > 40)], ids=["all", "some"])
def test_separation_gives_finite_points_and_says_so(leak):
    card = classic(X[["duration"]].assign(leak=leak))
    assert card.table_.points.abs().max() < 1000
    assert card.predict_proba(X.assign(leak=1))[:, 0].min() > 0.9
    assert any("ridge" in note for note in card.notes_)
