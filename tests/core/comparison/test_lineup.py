"""Models side by side, beside scikit-learn, SciPy and a pandas recount."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from tests.core.swap.test_swap import ROLES, Case, applications
from trees.core.base.errors import RulewoodError
from trees.core.comparison import wording
from trees.core.comparison.entrants import Entrant
from trees.core.comparison.lineup import Lineup, Terms
from trees.core.comparison.ranking import Ranking
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.swap.deciders import Decider, decide
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams

FRAME = applications().dropna()
KNOWN = FRAME[FRAME.age >= 20]


@pytest.fixture(scope="module")
def case():
    return Case(FRAME)


def scored(name, scores):
    return Entrant(name, scores=np.asarray(scores, float))


def entered(case, name, model):
    return Entrant.of_model(name, model, case.sample.table, case.sample.target)


def lineup(case, *entrants, **terms):
    return Lineup.of(case.sample, entrants, Terms.of(**terms))


def test_auc_ks_and_the_curve_agree_with_scikit_learn_with_ties_and_weights(case):
    scores = KNOWN.x.round(1)
    [line] = lineup(case, scored("x", scores)).lines
    others, events, _cuts = metrics.roc_curve(
        KNOWN.bad, scores, sample_weight=KNOWN.w, drop_intermediate=False
    )
    assert line.figures["auc"] == pytest.approx(
        metrics.roc_auc_score(KNOWN.bad, scores, sample_weight=KNOWN.w)
    )
    assert line.figures["ks"] == pytest.approx(max(events - others))
    rate = np.average(KNOWN.bad, weights=KNOWN.w)
    assert np.allclose(line.curve, np.column_stack([rate * events + (1 - rate) * others, events]))
    assert line.figures["caught_at_share"] == pytest.approx(np.interp(0.1, *np.transpose(line.curve)))


def test_the_interval_between_two_aucs_is_delongs():
    event, (a, b) = KNOWN.bad.to_numpy() == 1, (KNOWN.x.round(1).to_numpy(), (KNOWN.x + KNOWN.y).to_numpy())
    wins_a, wins_b = (np.sign(one[event, None] - one[~event]) / 2 for one in (a, b))
    gaps = wins_b - wins_a
    error = np.sqrt(sum(means.var(ddof=1) / len(means) for means in (gaps.mean(axis=1), gaps.mean(axis=0))))
    first, second = (Ranking.of(one, np.ones(len(event)), event).auc for one in (a, b))
    found = first.to(second)
    assert (found.change, found.high - found.change) == pytest.approx((gaps.mean(), 1.96 * error), rel=0.005)


def test_a_policy_keeps_its_own_outcomes_and_the_others_are_cut_at_the_share_in_force(case):
    in_force = Entrant.of_policy("old", decide(Decider.of(formula="y > 0.7"), case.sample.table))
    policy = entered(case, "new", case.rules(("x", 0.8, "decline"), ("x", 0.7, "review")))
    found = lineup(case, policy, scored("x", KNOWN.x), in_force)
    lines = {line.entrant.name: line for line in found.lines}
    assert found.share == pytest.approx(np.average(KNOWN.y > 0.7, weights=KNOWN.w))
    assert lines["x"].figures["flagged"] == pytest.approx(found.share, abs=0.001)
    flagged, rest = KNOWN[KNOWN.x > 0.7], KNOWN[KNOWN.x <= 0.7]
    accepting = KNOWN.w * KNOWN.loan * np.where(KNOWN.bad, -1, 0.1)
    reviewing = KNOWN.w * np.where(KNOWN.bad, -5, -3)
    new, old = (
        accepting * (KNOWN.x <= 0.7) + reviewing * KNOWN.x.between(0.7, 0.8),
        accepting * (KNOWN.y <= 0.7),
    )
    expected = {
        "caught": metrics.recall_score(KNOWN.bad, KNOWN.x > 0.7, sample_weight=KNOWN.w),
        "rest_rate": np.average(rest.bad, weights=rest.w),
        "amount": flagged.w @ flagged.loan,
        "event_amount": (flagged.w * flagged.bad) @ flagged.loan,
        "profit": new.sum(),
    }
    assert {name: lines["new"].figures[name] for name in expected} == pytest.approx(expected)
    assert (found.by, "auc" in lines["old"].figures) == ("profit", False)
    gap = lineup(case, policy, in_force).lines[1].behind
    assert (gap.low, gap.high) == pytest.approx(
        np.multiply(stats.ttest_rel(old, new).confidence_interval(), len(old))
    )


def test_flagging_more_rows_does_not_win_by_itself(case):
    wide, sharp = (
        entered(case, name, case.rules((name, cut, "flag"), default="fine"))
        for name, cut in (("y", 0.2), ("x", 0.9))
    )
    found = lineup(case, sharp, wide, by="caught")
    assert found.lines[1].figures["caught"] > found.best.figures["caught"]
    assert found.best.entrant is sharp


def test_a_lead_is_clear_only_over_every_rival(case):
    good, twin, noise = (
        scored("good", KNOWN.x),
        scored("twin", KNOWN.x + KNOWN.y / 100),
        scored("noise", KNOWN.y),
    )
    assert "over “noise” is more than chance" in wording.headline(lineup(case, noise, good, by="auc"))[1]
    assert not (close := lineup(case, noise, good, twin, by="auc")).is_clear
    assert "could be chance" in wording.headline(close)[1]
    assert "level with" in wording.headline(lineup(case, good, replace(good, name="copy")))[1]
    assert "is no fair test" in wording.headline(lineup(case, noise, replace(good, caution="Seen.")))[1]


def test_payoffs_in_the_analysts_own_words_price_a_cut_too():
    case = Case(FRAME, ROLES.replace(payoff={"lend": "-loan; 0.1 * loan", "stop": "0; 0"}))
    [line] = lineup(case, scored("x", KNOWN.x > 0.9)).lines
    assert line.figures["profit"] == pytest.approx(
        (KNOWN.w * KNOWN.loan * np.where(KNOWN.bad, -1, 0.1))[KNOWN.x <= 0.9].sum()
    )


@pytest.mark.parametrize(("answers", "by", "peer"), [
    (FRAME.x * 3 + FRAME.y, "r2", metrics.r2_score),
    (np.select([FRAME.x > 0.6, FRAME.y > 0.5], ["a", "b"], "c"), "accuracy", metrics.accuracy_score),
])  # fmt: skip
def test_targets_without_an_event(answers, by, peer):
    sample = select(
        table_of(FRAME[["x", "y", "w"]].assign(t=answers)), Roles.of(target="t", weight="w")
    ).sample
    trees = [learn(sample, TreeParams.of(algorithm="cart", max_depth=depth)).tree for depth in (1, 3)]
    entrants = [Entrant.of_model(str(i), tree, sample.table, sample.target) for i, tree in enumerate(trees)]
    found = Lineup.of(sample, entrants, Terms.of())
    said = [[tree.answer(leaf) for leaf in tree.leaves_of(sample.table)] for tree in reversed(trees)]
    assert [line.figures[by] for line in found.lines] == pytest.approx(
        [peer(answers, one, sample_weight=FRAME.w) for one in said]
    )
    assert found.is_clear


def test_what_cannot_be_compared_is_refused(case):
    rules = case.rules(("x", 0.8, "decline"))
    with pytest.raises(RulewoodError, match="another target or event"):
        Entrant.of_model("r", rules, case.sample.table, replace(case.sample.target, event=0))
    with pytest.raises(RulewoodError, match="cannot be judged by “R²”"):
        lineup(case, entered(case, "r", rules), by="r2")
    with pytest.raises(RulewoodError, match="r: The model needs columns"):
        Entrant.of_model("r", rules, case.sample.table.select(["y"]), case.sample.target)
    with pytest.raises(RulewoodError, match="all of one class"):
        Lineup.of(case.sample.take(np.flatnonzero(case.sample.y == 0)), [], Terms.of())
