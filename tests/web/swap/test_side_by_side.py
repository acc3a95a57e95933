"""Models side by side: which rows count, and what the page says of them."""

from urllib.parse import quote

import numpy as np
import pytest
from django.urls import reverse
from sklearn.metrics import roc_auc_score

from tests.core.swap.test_swap import ROLES, applications
from tests.web.swap.conftest import FRAME
from tests.web.swap.test_swap_pages import FORMULA, page
from trees import storage
from trees.core.scorecard.params import CardParams
from trees.core.validation import Validation
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.rules import rule_sets, set_edits
from trees.services.scorecard import building
from trees.services.swap import in_force
from trees.services.tables.roles import set_roles


def beside(client, model, *others, **asked):
    return page(client, model, "side_by_side", **{"with": [one.pk for one in others]} | asked)


def held_out(model):
    return {*Source.of(model.latest).parts().validation_rows}


def line_of(answer, model):
    compared = answer.context["compared"]
    [line] = (one for one in compared.lineup.lines if compared.entrants[one.entrant] == model.latest)
    return line


def test_every_kind_and_the_policy_in_force_are_counted_on_the_same_rows(
    owner, table, rules, fit_tree, bin_table, work
):
    building.start_card(Source.of(rules.latest), CardParams.of(), user=owner.user)
    card, tree = work().model, fit_tree(table, algorithm="cart", max_depth=2)
    bins = bin_table(table, "bad", columns=["x"])
    in_force.put(table, Champion.of(formula="y > 0.7"), user=owner.user)
    answer = beside(owner, rules, card, tree, bins)
    rows = FRAME.iloc[positions := sorted(held_out(rules))]
    points = storage.content_of(card.latest).totals(storage.table_of(table.current))[positions]
    figures, bad = line_of(answer, card).figures, rows.bad.astype(int)
    assert figures["auc"] == pytest.approx(roc_auc_score(bad, -points, sample_weight=rows.w))
    assert figures["amount"] == pytest.approx((rows.w * rows.loan)[points <= figures["cut_off"]].sum())
    assert line_of(answer, bins).figures["auc"] == pytest.approx(roc_auc_score(bad, rows.x), abs=0.04)
    assert len(answer.context["lines"]) == 5
    assert "over the policy in force is more than chance" in answer.text
    assert f"{len(rows):,} rows, which had no part in making any of them" in answer.text
    assert page(owner, rules, "side_by_side").context["chosen"] == [tree.latest, card.latest]


@pytest.mark.parametrize("has_payoffs", [True, False])
def test_every_page_cuts_a_card_at_the_same_round_total(owner, table, work, has_payoffs):
    set_roles(table, roles := ROLES if has_payoffs else ROLES.replace(payoff={}))
    in_force.put(table, Champion.of(formula="y > 0.7"), user=owner.user)
    source = Source(table.current, roles, Validation.of())
    building.start_card(source, CardParams.of(), user=owner.user)
    card = work().model
    points = storage.content_of(card.latest).totals(storage.table_of(table.current))
    rows = FRAME.assign(points=points).iloc[source.parts().training_rows]
    earned = rows.w * rows.loan * np.where(rows.bad == 1, -1, 0.1)

    def merit(cut_off):
        if has_payoffs:
            return earned[rows.points > cut_off].sum()
        return -abs(rows.w[rows.points <= cut_off].sum() - rows.w[rows.y > 0.7].sum())

    listed = [cells[0]["cut_off"] for cells in page(owner, card, "card_quality").context["cut_offs"]]
    best = max(listed, key=merit)
    opening = page(owner, card, "scorecard").text
    assert (f"with {best} points or fewer" in opening, "earns most" in opening) == (True, has_payoffs)
    assert line_of(beside(owner, card), card).figures["cut_off"] == best
    assert page(owner, card, "report").context["cut_off"] == best
    swap = page(owner, card, "swap", rows="all").context["swap"]
    assert swap.sets["swapped_out"].rows == ((points <= best) & (FRAME.y <= 0.7) & (FRAME.age >= 20)).sum()
    assert page(owner, card, "use_card").context["form"]["cut_off"].value() == best
    assert page(owner, card).context["form"]["own_cut_off"].value() == str(best)
    assert line_of(beside(owner, card, share=90), card).figures["cut_off"] > best


def test_rows_that_another_model_learned_from_are_left_out(viewer, rules, make_rules):
    other = make_rules("y", 0.8, split_seed=1)
    answer = beside(viewer, rules, other)
    both = held_out(rules) & held_out(other)
    assert len(answer.context["lineup"].sample) == len(both)
    assert f"learned from them: {len(held_out(rules) - both):,} rows" in answer.text
    assert not answer.context["cautions"]


def test_a_model_that_saw_every_row_is_marked_and_cannot_win(viewer, make_rules):
    weak, seen = make_rules("y", 0.8), make_rules("x", 0.8, validation="none")
    answer = beside(viewer, weak, seen)
    assert len(answer.context["lineup"].sample) == len(held_out(weak))
    assert "its lead is no fair test" in answer.text
    assert not any(line["is_best"] for line in answer.context["lines"])
    assert "because none were held out" in beside(viewer, seen, weak).text


def test_edits_made_with_the_rows_in_view_are_told(owner, rules, make_rules):
    edited = make_rules("y", 0.8)
    set_edits.set_outcome(edited.latest, 1, "review", user=owner.user)
    edited.refresh_from_db()
    assert (
        "edits were made by hand" in line_of(answer := beside(owner, rules, edited), edited).entrant.caution
    )
    assert not line_of(answer, rules).entrant.caution


def test_an_earlier_revision_can_stand_beside_the_latest(owner, rules):
    set_edits.remove(rules.latest, 1, user=owner.user)
    lines = page(owner, rules, "side_by_side", **{"with": f"{rules.pk}:1"}).context["lines"]
    assert [(line["revision"].number, line["entrant"].size[:6]) for line in lines] == [
        (1, "1 rule"),
        (2, "0 rule"),
    ]


def test_too_many_are_refused(viewer, rules):
    assert (
        "At most 50 models"
        in viewer.get(reverse("side_by_side", args=[rules.pk]), {"with": [rules.pk] * 51}).text
    )


def test_few_events_are_told(viewer, make_rules):
    assert "intervals are rough" in beside(viewer, make_rules("x", 0.8, holdout=0.02)).text


def test_a_model_in_force_is_shown_once(owner, table, rules, make_rules):
    in_force.put(table, Champion.of(model=rules.pk), user=owner.user)
    lines = beside(owner, make_rules("y", 0.8), rules).context["lines"]
    assert [(line["revision"].model == rules, line["entrant"].in_force) for line in lines] == [
        (True, True),
        (False, False),
    ]


def test_another_target_is_refused_and_not_offered(viewer, table, rules, fit_tree):
    other = fit_tree(table, ROLES.model_dump() | {"event": "0"}, algorithm="cart", max_depth=1)
    assert "has another target or event" in beside(viewer, rules, other).text
    assert page(viewer, rules, "side_by_side").context["chosen"] == []
    assert viewer.get(reverse("side_by_side", args=[rules.pk]), {"with": "x"}).status_code == 404


def test_a_second_table_that_validates_gives_the_rows(viewer, table, rules, add_table, fit_tree):
    later = applications(seed=1, rows=600).astype({"bad": "Int64"}).assign(past="A")
    tree = fit_tree(table, second=add_table(later.to_csv(index=False)), algorithm="cart", max_depth=2)
    rows = later[(later.age >= 20) & later.bad.notna()]
    answer = beside(viewer, tree, rules)
    assert line_of(answer, rules).figures["amount"] == (rows.w * rows.loan)[rows.x > 0.8].sum()
    assert not answer.context["cautions"]


def test_rules_on_top_count_together_with_the_policy_under_them(owner, table, rules):
    in_force.put(table, Champion.of(formula="y > 0.7"), user=owner.user)
    policy = rule_sets.Policy.of(storage.content_of(rules.latest))
    added = rule_sets.create(
        policy, in_force.beyond(Source.of(rules.latest)), user=owner.user, summary="Added"
    )
    rows = FRAME.iloc[sorted(held_out(rules))]
    flagged = line_of(beside(owner, added), added).figures["flagged"]
    assert flagged == pytest.approx(np.average((rows.x > 0.8) | (rows.y > 0.7), weights=rows.w))


@pytest.mark.parametrize(("is_numeric", "said"), [(False, "is right most often"), (True, "comes closest")])
def test_targets_without_an_event(owner, table, add_table, fit_tree, is_numeric, said):
    dataset, roles = (table, {"target": "x"}) if is_numeric else (add_table("wine"), None)
    small, large = (fit_tree(dataset, roles, algorithm="cart", max_depth=d) for d in (1, 3))
    assert said in beside(owner, small, large).text


def test_setting_up_leads_back_to_the_page_that_asked(owner, table, rules):
    here = reverse("side_by_side", args=[rules.pk])
    asking = f"{reverse('in_force', args=[table.pk])}?next={quote(here, safe='')}"
    assert asking in owner.get(here).text
    assert owner.post(asking, FORMULA).url == here
    assert owner.post(reverse("in_force", args=[table.pk]) + "?next=//example.org/", FORMULA).url.startswith(
        "/tables/"
    )
