"""Refitting each kind of model, beside pandas' counts of the same rows."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from tests.months import month
from tests.web.tabs import pages_under_tabs
from trees import storage
from trees.core.binning import BinParams, CrossParams
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.derive import Calculated
from trees.core.export import export
from trees.core.rulesets.goal import PolicyParams
from trees.core.scorecard.params import CardParams, ClassicParams
from trees.core.scoring import score
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.services.bins import binning
from trees.services.guides.choices import GuideChoice
from trees.services.library import revisions, sharing, trash
from trees.services.library.source import Source
from trees.services.rules import rule_finding, rule_sets, set_edits
from trees.services.scorecard import building, card_edits
from trees.services.tables import deriving, uploads
from trees.services.tree import editing, fitting

FEBRUARY = month(2, 1200, limit=35, homes=("Boat", "Own", "Rent"))
BOTH = pd.concat([month(1), FEBRUARY], ignore_index=True)
WRITTEN = (
    ((Condition.of("debt", (50, np.inf)),), "decline"),
    ((Condition.of("debt", (40, np.inf)),), "review"),
)
KINDS = ["tree", "policy", "written", "bins", "card", "classic"]


@pytest.fixture
def make(table, owner, work, fit_tree):
    def make(kind, how=None):
        how = how or Validation()
        source, user = Source(table.current, Roles.of(**table.roles), how), owner.user
        if kind == "tree":
            return fit_tree(table, validation=dict(how), max_depth=3, prune="none", min_samples_leaf=15)
        if kind == "written":
            return rule_sets.create(rule_sets.Policy(WRITTEN, "accept"), source, user=user, summary="Written")
        if kind == "policy":
            rule_finding.start_policy(source, PolicyParams(budget=0.2), user=user)
        elif kind == "card":
            building.start_card(source, CardParams(), user=user)
        else:
            crosses = [("debt", "home", CrossParams(significance=0.9))]
            binning.start_binning(source, BinParams(max_bins=3), user=user, crosses=crosses)
        if kind == "classic":
            building.start_classic(work().model.current, ClassicParams(), user=user)
        return work().model

    return make


def content(model):
    return storage.content_of(model.current)


def tabs_open(client, model, query=""):
    pages = pages_under_tabs(client.get(model.get_absolute_url() + query))
    return {client.get(url).status_code for url in pages} == {200}


@pytest.mark.parametrize("kind", KINDS)
def test_kept_cuts_take_the_same_rows_and_get_their_new_counts(kind, make, table, append, refit, editor):
    old = content(model := make(kind))
    append(table, FEBRUARY)
    page = refit(model, table)
    rows, new = storage.table_of(table.current), content(model)
    training = Source.of(model.current).parts().training_rows
    for before, after, decision in zip(
        score(old, rows).groups, score(new, rows).groups, new.decisions(), strict=True
    ):
        assert (before == after).all()
        events = BOTH.bad[training].groupby(before[training]).sum()
        assert decision.counts.sums[events.index, 1].tolist() == events.tolist()
    assert len(training) == 0.7 * len(BOTH)
    assert model.current.provenance.untouched
    assert "Revision 2 has the cuts of revision 1, counted on january, version 2." in page.text
    assert ("swap" in page.context) == (kind != "bins")
    assert not page.context.get("warnings")
    assert tabs_open(editor, model)
    assert tabs_open(editor, model, "?rev=1")


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_search_finds_the_cut_that_moved(kind, make, table, append, refit):
    model = make(kind)
    append(table, FEBRUARY)
    page = refit(model, table, "search")
    tests = (c for one in content(model).decisions() for rule in one.conjunctions for c in rule)
    cuts = [cut for c in tests if c.column == "debt" and c.span for cut in c.span]
    assert kind in ("policy", "written") or any(33 < cut < 37 for cut in cuts)  # budgets stop them short
    assert model.current.provenance.untouched
    assert page.context["said"]["judged_on"] == 0.3 * len(BOTH)
    assert model.current.setup["params"] == model.revisions.get(number=1).setup["params"]


def test_a_search_gives_what_a_first_fit_would(make, table, append, refit):
    model = make("tree")
    append(table, FEBRUARY)
    refit(model, table, "search")
    assert export(content(model), "json") == export(content(make("tree")), "json")


def test_the_swap_sets_are_against_the_old_revision(make, table, append, refit):
    old = content(model := make("policy"))
    append(table, FEBRUARY)
    sets = refit(model, table, "search").context["swap"].sets
    rows = storage.table_of(table.current).take(Source.of(model.current).parts().validation_rows)
    was, now = (
        np.array(score(one, rows).results["prediction"]) == "decline" for one in (old, content(model))
    )
    assert (sets["swapped_in"].rows, sets["swapped_out"].rows) == ((was & ~now).sum(), (now & ~was).sum())
    assert (was != now).any()


def test_written_rules_keep_their_words_columns_and_shares(make, table, append, refit):
    old = content(model := make("written"))
    append(table, FEBRUARY)
    refit(model, table, "search")
    new = content(model)
    assert (new.outcomes, [*new.by_name]) == (("decline", "review", "accept"), ["debt"])
    assert new.counts.share == pytest.approx(old.counts.share, abs=0.04)


def test_undo_and_history_cross_versions(make, table, append, refit, owner):
    model = make("written")
    append(table, FEBRUARY)
    refit(model, table)
    undone = revisions.undo(model.current, user=owner.user)
    edited = set_edits.remove(undone, 2, user=owner.user)
    assert storage.content_of(edited).counts.rows.sum() == 420
    restored = revisions.restore(edited, model.revisions.get(number=2), user=owner.user)
    assert storage.content_of(set_edits.remove(restored, 2, user=owner.user)).counts.rows.sum() == 1260
    assert [one.snapshot.version_number for one in model.revisions.order_by("number")] == [1, 2, 1, 1, 2, 2]


def test_an_earlier_version_can_be_refitted_on(make, table, append, refit):
    model = make("written")
    append(table, FEBRUARY)
    append(table, month(3))
    refit(model, f"{table.pk}:2")
    assert (model.snapshot.rows, model.snapshot.version_number, table.current.rows) == (1800, 2, 2400)


def test_a_kept_tree_keeps_its_edits_and_can_be_edited_though_a_category_is_gone(
    table, fit_tree, add_table, refit, owner, editor, work
):
    tree = fit_tree(table, roles={"target": "bad", "ignore": ["day", "debt", "income"]}, algorithm="id3")
    editing.name_leaf(tree.current, 3, "Tenants", user=owner.user)
    page = refit(tree, add_table(FEBRUARY.to_csv(index=False)))
    kept = content(tree)
    assert (kept.names, kept.place_of(3)) == ({3: "Tenants"}, "home = Rent")
    assert kept.used_features[0].categories == ("Boat", "Own", "Parents", "Rent")
    assert "“home” has categories that are new to these cuts" in page.text
    editing.start_regrow(tree.current, 0, 1, user=owner.user)
    assert work().state == "done"
    tree.refresh_from_db()
    regrown, training = content(tree), FEBRUARY.home[Source.of(tree.current).parts().training_rows]
    found = score(regrown, storage.table_of(tree.snapshot)).groups[0][training.index]
    assert np.bincount(found).tolist() == regrown.decisions()[0].counts.rows.tolist()[: found.max() + 1]
    assert training.groupby(found).nunique().max() == 1


def test_typed_points_stay(make, table, append, refit, owner):
    card = make("card")
    card_edits.type_points(
        card_edits.CardEditor(card.current), user=owner.user, term="debt", bin=0, points=123
    )
    append(table, FEBRUARY)
    refit(card, table)
    assert content(card).points["debt"][0] == 123
    assert "edits were made by hand" in card.current.provenance.warning


def test_another_table_gets_the_derived_columns(table, add_table, fit_tree, refit, owner):
    deriving.add(table, "load", Calculated(formula="debt / 100"), user=owner.user, limits=uploads.limits())
    tree = fit_tree(table, roles={"target": "bad", "ignore": ["day", "debt"]}, max_depth=1)
    other = add_table(FEBRUARY.assign(leak=FEBRUARY.bad).to_csv(index=False))
    refit(tree, other, "search")
    assert [feature.name for feature in content(tree).used_features] == ["load"]
    assert other.current.columns == 7


def test_a_table_without_its_columns_is_refused(make, add_table, editor, work):
    model, other = make("written"), add_table(FEBRUARY.drop(columns="debt").to_csv(index=False))
    editor.post(reverse("refit", args=[model.pk]), {"on": other.pk, "cuts": "keep", "rev": 1})
    assert work().error == "The model needs columns that are not there: “debt”."


def test_the_event_stays_when_it_becomes_the_commoner_class(make, add_table, refit):
    refit(model := make("tree"), add_table(month(2, debt=60).to_csv(index=False)))
    assert content(model).target.followed_class == "1"


def test_kept_cuts_are_no_untouched_test_on_rows_that_shaped_them(make, add_table, refit):
    model, mixed = make("tree"), add_table(BOTH.sample(frac=1, random_state=0).to_csv(index=False))
    refit(model, add_table(month(5).to_csv(index=False)))
    assert model.current.provenance.untouched
    refit(model, mixed)
    assert "the cuts that were kept were learned on some of them" in model.current.provenance.warning
    refit(model, mixed, "search")
    assert model.current.provenance.untouched


@pytest.mark.parametrize("cuts", ["keep", "search"])
@pytest.mark.parametrize("kind", ["tree", "written", "bins", "classic"])
def test_a_model_without_rows_can_be_refitted(kind, cuts, make, table, refit, owner, editor):
    model = sharing.copy(make(kind).current, owner.team, user=owner.user)
    refit(model, table, cuts)
    assert model.current.provenance.untouched == (cuts == "search")
    assert tabs_open(editor, model)
    assert revisions.undo(model.current, user=owner.user).snapshot is None


def test_a_revision_outlives_its_table(make, table, add_table, refit, owner):
    refit(model := make("tree"), add_table(FEBRUARY.to_csv(index=False)))
    trash.put(table, user=owner.user)
    trash.empty(owner.team, [table.pk], user=owner.user)
    assert [bool(one.snapshot) for one in model.revisions.all()] == [True, False]
    assert tabs_open(owner, model, "?rev=1")


def test_a_cross_validated_tree_and_one_of_numbers(make, table, append, refit, fit_tree):
    folded, numeric = (
        make("tree", Validation(validation="kfold")),
        fit_tree(table, {"target": "debt"}, max_depth=2),
    )
    append(table, FEBRUARY)
    assert "cannot test cuts that are kept" in refit(folded, table).text
    refit(folded, table, "search")
    assert folded.current.report["validated_on"] == "5-fold cross-validation"
    assert refit(numeric, table).context["changes"][0].figure == "R²"


def test_a_guided_tree_follows_its_column_again(add_table, append, refit, owner, work):
    first, later = (frame.assign(vendor=frame.income) for frame in (month(1), FEBRUARY))
    table, guide = add_table(first.to_csv(index=False)), GuideChoice(column="vendor")
    source = Source(table.current, Roles(target="bad", ignore=["vendor"]), Validation(), guide=guide)
    fitting.start_fit(source, TreeParams(algorithm="guided", max_leaf_nodes=2), user=owner.user)
    tree = work().model
    append(table, later)
    for cuts in ("keep", "search"):
        refit(tree, table, cuts)
        assert [feature.name for feature in content(tree).used_features] == ["income"]
