"""A report's figures equal a recount by pandas and scikit-learn."""

from functools import cache

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score, recall_score, roc_auc_score

from tests.core.export.models import balanced, sample_of, staircase
from tests.core.report.reading import Page, dossier, grid
from tests.months import month
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, fit_bins
from trees.core.data.conditions import Condition
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.monitor import tally_of, watch
from trees.core.report import WRITERS, document_of, file_rows
from trees.core.scoring import score
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

OLD, NEW = (month(number).drop(columns=["id", "day"]) for number in (1, 2))
MONEY = {"amount": "income", "payoff": {"accept": "-income; 0.2 * income", "decline": "0; 0"}}
INDEBTED, POOR = Condition.of("debt", (45, np.inf)), Condition.of("income", (-np.inf, 3500))


def policy(target="bad"):
    return RuleSet.of(sample_of(OLD, target), [[INDEBTED], [POOR]], ("decline", "decline", "accept"))


@cache
def tree(target="bad"):
    return learn(sample_of(OLD, target), TreeParams(max_depth=2, prune="none")).tree


def bins(target="bad"):
    return fit_bins(sample_of(OLD, target), BinParams(cuts={"debt": (30, 45)}))


def card():
    own = bins().only(["debt"])
    return Scorecard(own, {"debt": (560, 550, 470, 530)}, Scale())


def measured(model, frame=NEW, roles=None, **more):
    training, others = (sample_of(rows, model.target.name, **roles or {}) for rows in (OLD, frame))
    return file_rows.measured(dossier(model, **more), file_rows.with_second(model, training, others, "May"))


def text(dossier):
    return Page(WRITERS["html"](document_of(dossier))).text


def test_a_policy_by_outcome_rule_and_money():
    found, hit = measured(policy(), roles=MONEY), (NEW.debt > 45) | (NEW.income <= 3500)
    groups, outcomes = (NEW[hit], NEW[~hit], NEW), grid(found, "By outcome")
    assert outcomes["Outcome"] == ["decline", "accept", "Total"]
    assert outcomes["Validation/Rows"] == [len(rows) for rows in groups]
    assert outcomes["Validation/Event rate"] == pytest.approx([rows.bad.mean() for rows in groups])
    waterfall, first = grid(found, "Rule after rule: Validation"), NEW.debt > 45
    assert waterfall["Hit so far/Caught"] == pytest.approx(
        [NEW.bad[m].sum() / NEW.bad.sum() for m in (first, hit)]
    )
    assert waterfall["Left/Event rate"] == pytest.approx([NEW.bad[~m].mean() for m in (first, hit)])
    earned = NEW.income * np.where(NEW.bad, -1, 0.2)
    assert grid(found, "By outcome: Validation")["Profit"] == pytest.approx([0, *[earned[~hit].sum()] * 2])
    assert f"the rules hit {hit.mean():.1%} and catch {NEW.bad[hit].sum() / NEW.bad.sum():.1%}" in text(found)
    assert f"Profit is {earned[~hit].sum():,.0f}, against {earned.sum():,.0f}" in text(found)


def test_trees_of_each_kind_of_target():
    def said(target, column):
        return score(tree(target), table_of(NEW)).results[column].to_numpy()

    auc = roc_auc_score(NEW.bad, said("bad", "probability_1"))
    assert grid(measured(tree()), "Overall")["AUC"][1] == pytest.approx(auc)
    r2 = r2_score(NEW.debt, said("debt", "prediction"))
    assert grid(measured(tree("debt")), "Overall")["R²"][1] == pytest.approx(r2)
    classes, given = measured(tree("home")), said("home", "prediction")
    assert grid(classes, "The rules")["Validation/Confidence"][-1] == pytest.approx(
        accuracy_score(NEW.home, given)
    )
    assert grid(classes, "By class: Validation")["Recall"] == pytest.approx(
        recall_score(NEW.home, given, average=None)
    )


def test_a_trees_outline_counts_inner_nodes():
    lines = grid(measured(tree()), "The splits")
    column, sign, cut = lines["Branch"][1].split()[:3]
    assert (sign, lines["Validation/Rows"][:2]) == ("≤", [len(NEW), (NEW[column] <= float(cut)).sum()])


def test_a_scorecard_at_a_cut_off():
    found, kept = measured(card(), roles=MONEY, cut_off=500), NEW[NEW.debt <= 45]
    cut_offs, money = (
        grid(found, "What each cut-off would do: Validation"),
        grid(found, "At each cut-off: Validation"),
    )
    place = cut_offs["Cut-off"].index("≤ 500")
    assert cut_offs["Approved/Event rate"][place] == pytest.approx(kept.bad.mean())
    assert money["Amount approved"][place] == pytest.approx(kept.income.sum())
    assert f"declines {1 - len(kept) / len(NEW):.1%} of the rows" in text(found)


def test_bins_in_both_samples():
    lines = grid(measured(bins()), "debt")
    rates = NEW.bad.groupby(np.searchsorted([30, 45], NEW.debt)).mean()
    assert lines["Validation/Event rate"][:3] == pytest.approx([*rates])


@pytest.mark.parametrize("target", ["bad", "home", "debt"])
@pytest.mark.parametrize("make", [policy, tree, bins, lambda target: RuleSet.of(sample_of(OLD, target), [])])
def test_every_kind_is_written_with_any_target_and_sample(make, target):
    if target == "debt" and make is not tree:
        target = "income" if make is not policy else "bad"
    model = make(target)
    for found in (dossier(model), measured(model, roles={"amount": "income"}), measured(model, NEW[:9])):
        assert " nan" not in text(found)
        assert WRITERS["xlsx"](document_of(found)).startswith(b"PK")


def test_the_outcomes_of_tiny_groups_are_withheld_unless_asked_for():
    few = NEW[(NEW.debt <= 45) | ((NEW.debt > 45).cumsum() <= 3)]
    found = measured(policy(), few, MONEY)
    rules, money = grid(found, "The rules"), grid(found, "By rule: Validation")
    assert [rules[f"Validation/{name}"][0] for name in ("Rows", "Events", "Event rate")] == [3, "*", "*"]
    assert (money["Amount"][0], money["Amount of events"][0]) == ("*", "*")
    assert "* Withheld" in text(found)
    shown = grid(measured(policy(), few, least=0), "The rules")
    assert shown["Validation/Events"][0] == few.bad[few.debt > 45].sum()


def test_identifiers_are_never_printed():
    frame = month(1, 120)
    sample = sample_of(frame, "bad")
    rules = RuleSet.of(sample, [[Condition.of("id", include=frame.id[:12])]], ("decline", "accept"))
    assert "id is among 12 withheld values" in text(dossier(rules))
    grown = learn(sample, TreeParams(algorithm="id3", prune="none", many_values="keep")).tree
    for model in (rules, grown, fit_bins(sample, BinParams(many_values="keep"))):
        assert "L010" not in text(dossier(model))


def test_a_very_large_tree_gives_a_short_report():
    for model, leaves in ((balanced(5_000), 5_000), (staircase(200), 201)):
        page = Page(content := WRITERS["html"](document_of(dossier(model))))
        assert len(page.rows) < 120
        assert len(content) < 100_000
        assert any(f"The other {leaves - 40:,}" in row for row in page.rows)


def test_a_shift_is_named_with_its_column():
    later = [month(3), month(4, debt=42.0)]
    tallies = [tally_of(policy(), table_of(rows), 19_790 + 31 * i) for i, rows in enumerate(later)]
    found = measured(policy(), watch=watch(policy(), None, tallies[0] + tallies[1]))
    assert "Monitoring (2024-03 – 2024-04) shows a change, which is traced to “debt”." in text(found)
    assert f"Its event rate is {OLD.bad.mean():.1%}." in text(found)
    shares = grid(found, "Share of rows under each rule")
    assert [shares[period][0] for period in ("2024-03", "2024-04")] == pytest.approx(
        [(rows.debt > 45).mean() for rows in later]
    )


def recognised(model, frame, *, unseen=False):
    table, roles = table_of(frame), Roles(target="bad")
    return file_rows.recognised(model, table, roles, select(table, roles), unseen=unseen)


def test_the_training_rows_are_recognised_in_any_order():
    rows = recognised(policy(), OLD[::-1])
    assert (len(rows.training), rows.others, rows.provenance.tested) == (600, None, False)
    with pytest.raises(RulewoodError, match="not held out"):
        recognised(policy(), OLD, unseen=True)


def test_a_holdout_is_found_again():
    parts = divide(table_of(OLD), Roles(target="bad"), Validation(holdout=0.25))
    rows = recognised(fit_bins(parts.training, BinParams()), OLD)
    assert rows.provenance.untouched
    assert [*rows.others.table["income"].values] == [*OLD.income[parts.validation_rows]]


@pytest.mark.parametrize("frame", [NEW, OLD[:400], OLD.assign(bad=1 - OLD.bad)])
def test_other_rows_are_no_untouched_test_unless_vouched_for(frame):
    rows = recognised(policy(), frame)
    assert not rows.provenance.untouched
    assert "may have been fitted on some of them" in text(file_rows.measured(dossier(policy()), rows))
    vouched = file_rows.measured(dossier(policy()), recognised(policy(), frame, unseen=True))
    assert "the word of this report’s author" in text(vouched)


def test_a_policy_that_hits_a_few_rows_is_not_passed_in_silence():
    few = NEW.drop(NEW.index[(NEW.debt > 45) | (NEW.income <= 3500)][7:])
    assert "The rules hit only 7 rows" in text(measured(policy(), few))
    assert "too few to tell" not in text(measured(policy()))
