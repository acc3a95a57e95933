"""Tables of noise, by every route from one model to another. An untouched AUC stays near 0.5."""

import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.derive.steps import Binned
from trees.core.export import export
from trees.core.ingest import ReadOptions
from trees.core.rulesets.policy import PolicyParams
from trees.core.validation import Validation
from trees.models import Dataset, Snapshot
from trees.services.accounts import users
from trees.services.bins import bin_applying, bin_edits, binning
from trees.services.deliver import exports, importing
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.rules import rule_finding, rule_sets, set_edits
from trees.services.rules.origins import Origin, Picked
from trees.services.tables import deriving, uploads
from trees.services.tables.profiles import TableProfile
from trees.services.tables.roles import set_roles
from trees.services.tree import editing

Y = {"target": "y"}
NAMES = [f"x{i}" for i in range(8)]
OVERFITTED = BinParams(method="optimal", max_bins=30, min_share=0.005)
SPLITS = [{}, {"validation": "holdout", "split_seed": 7}, {"validation": "kfold"}]


def noise(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(1000, len(NAMES))).round(3), columns=NAMES)
    return frame.assign(y=random.integers(2, size=1000))


@pytest.fixture
def table(add_table):
    return add_table(noise().to_csv(index=False))


@pytest.fixture
def bins_of(owner, work):
    def bins_of(dataset, **how):
        binning.start_binning(
            Source(dataset.current, Roles(**Y), Validation(**how)), OVERFITTED, user=owner.user
        )
        return work().model

    return bins_of


@pytest.fixture
def applied(owner, work):
    def applied(bins, dataset):
        bin_applying.start_applying(bins.current, dataset, "woe", user=owner.user, as_table=True)
        return work().dataset

    return applied


@pytest.fixture
def derived(owner):
    def derived(bins, dataset):
        for name in NAMES:
            step = Binned(column=name, output="woe", **deriving.binning_fields(bins, name))
            deriving.add(dataset, f"{name}_woe", step, user=owner.user, limits=uploads.limits())
        return dataset

    return derived


def assert_honest(tree, bins):
    """With 300 rows, chance alone has a standard error of 0.033."""
    assert tree.current.provenance.untouched
    assert not {*Source.of(tree).parts().tested_rows} & {*Source.of(bins).parts().training_rows}
    assert tree.current.report["training"]["figures"]["auc"] > 0.6
    assert abs(tree.current.report["validation"]["figures"]["auc"] - 0.5) < 3 * 0.033


def touches(model):
    model.refresh_from_db()
    return [act for act, _ in model.current.provenance.touches]


@pytest.mark.parametrize("how", SPLITS)
@pytest.mark.parametrize("route", ["applied", "derived", "applied to a copy"])
def test_rows_that_shaped_the_bins_validate_nothing(table, add_table, bins_of, fit_tree, request, route, how):
    bins = bins_of(table, split_seed=3)
    onto = add_table(noise().to_csv(index=False)) if "copy" in route else table
    dataset = request.getfixturevalue(route.split()[0])(bins, onto)
    ignore = [name for name in storage.table_of(dataset.current).names if name == "sample"]
    assert_honest(fit_tree(dataset, Y | {"ignore": ignore}, how, prune="none", max_depth=6), bins)


def test_an_applied_table_is_validated_on_the_rows_that_its_bins_held_out(table, bins_of, applied, fit_tree):
    bins = bins_of(table, split_seed=3)
    tree = fit_tree(applied(bins, table), prune="none", max_depth=6)
    assert_honest(tree, bins)
    assert {*Source.of(tree).parts().tested_rows} == {*Source.of(bins).parts().tested_rows}


def test_bins_are_not_applied_to_a_file_that_now_gives_other_rows(table, add_table, bins_of, owner, work):
    """Earlier versions stored a row of totals as data. Which rows shaped the bins would be out of step."""
    frame = noise(1).assign(shop="a")
    other = add_table(frame.to_csv(index=False) + "," * (len(NAMES) + 1) + "Total\n")
    Snapshot.objects.filter(pk=other.current_id).update(rows=len(frame) + 1)
    other.refresh_from_db()
    bin_applying.start_applying(bins_of(table).current, other, "woe", user=owner.user, as_table=True)
    assert "Read it again" in work().error
    assert Dataset.objects.count() == 2


def test_a_rule_cannot_bring_in_bins_that_saw_its_validation_rows(table, bins_of, derived, owner):
    derived(bins_of(table, validation="none"), table).refresh_from_db()
    source = Source(table.current, Roles(**Y, ignore=[f"{name}_woe" for name in NAMES]), Validation())
    policy = rule_sets.Policy((((Condition.of("x0_woe", (0, np.inf)),), "decline"),), "accept")
    with pytest.raises(RulewoodError, match="whose bins were learned on this set’s validation rows"):
        rule_sets.create(policy, source, user=owner.user, summary="")


def test_that_survives_reading_the_table_again(table, bins_of, applied, fit_tree, owner, work):
    bins = bins_of(table, split_seed=3)
    dataset = applied(bins, table)
    uploads.read(dataset, user=owner.user, options=ReadOptions())
    work()
    dataset.refresh_from_db()
    assert_honest(fit_tree(dataset, Y | {"ignore": ["sample"]}, prune="none", max_depth=6), bins)


@pytest.mark.parametrize("how", SPLITS)
def test_bins_of_every_row_leave_no_test_to_the_models_that_use_them(table, bins_of, derived, fit_tree, how):
    derived(bins_of(table, validation="none"), table)
    report = fit_tree(table, Y, how).current.report
    assert report["validation"] is None
    assert any("No row is left to validate" in note for note in report["notes"])
    assert fit_tree(table, Y | {"ignore": [f"{n}_woe" for n in NAMES]}, how).current.provenance.untouched


def test_a_second_table_that_shaped_the_bins(table, add_table, bins_of, applied, derived, fit_tree):
    other = add_table(noise(1).to_csv(index=False))
    bins = bins_of(other)
    assert_honest(
        fit_tree(applied(bins, table), Y, second=applied(bins, other), prune="none", max_depth=6), bins
    )
    assert touches(fit_tree(derived(bins, table), Y, second=other)) == ["binning"]
    assert touches(fit_tree(table, Y)) == []


def test_imported_and_edited_bins_mark_what_they_feed(table, bins_of, applied, fit_tree, owner):
    bins = bins_of(table)
    file = ContentFile(export(storage.content_of(bins.current), "json").encode(), "bins.json")
    imported = importing.import_model(team=owner.team, user=owner.user, file=file)
    assert touches(fit_tree(applied(imported, table), Y)) == ["binning"]
    bin_edits.keep_columns(bins.current, NAMES[:3], user=owner.user)
    assert touches(bins) == ["choosing"]
    owner.post(reverse("bin_edit", args=[bins.pk, "cuts"]) + "?column=x0", {"cuts": "0, 1"})
    assert touches(bins) == touches(fit_tree(applied(bins, table))) == ["choosing", "editing"]
    revisions.restore(bins.current, bins.revisions.get(number=1), user=owner.user)
    assert touches(bins) == []


def test_what_comes_of_a_tree_pruned_on_its_validation_rows_is_marked(
    table, add_table, fit_tree, owner, work
):
    tree = fit_tree(table, Y, second=add_table(noise(1).to_csv(index=False)), prune="reduced_error")
    rule_finding.start_simplify(tree.current, user=owner.user)
    rules = work().model
    binning.start_from_tree(tree.current, ["x0"], user=owner.user)
    for model in (tree, rules, work().model):
        assert touches(model) == ["pruning"]
        assert (
            "not an untouched test: they chose the pruning"
            in owner.get(reverse("export", args=[model.pk])).text
        )
        assert "Rows (validation, seen)" in exports.Export.of(model.current, "csv").made().decode()
    token = users.create_token(user=owner.user, name="test", can_write=False)
    answer = owner.get(f"/api/models/{rules.pk}", headers={"Authorization": f"Bearer {token}"}).json()
    assert answer["provenance"]["untouched"] is False
    assert ["pruning", "validation"] in answer["provenance"]["uses"]


def test_an_edited_tree_says_why_on_its_rules_tab(table, fit_tree, owner):
    tree = fit_tree(table, Y, prune="none", max_depth=3)
    editing.name_leaf(tree.current, storage.content_of(tree.current).shape.n_nodes - 1, "a", user=owner.user)
    assert touches(tree) == []
    owner.post(reverse("node_prune", args=[tree.pk, 1]))
    page = owner.get(reverse("tree_rules", args=[tree.pk])).text
    assert ("Validation (seen)" in page, "by hand" in page, "Pruning rows" in page) == (True, True, False)


def test_rules_learned_on_other_rows_are_marked(table, fit_tree, owner):
    own, other = (fit_tree(table, Y, {"split_seed": seed}, prune="none", max_depth=2) for seed in (0, 7))
    rules = Picked(Origin(own.current), [1]).start(Source.of(own), user=owner.user)
    assert touches(rules) == ["choosing"]
    set_edits.move(rules.current, 1, 1, user=owner.user)
    assert touches(rules) == ["choosing", "editing"]
    Picked(Origin(other.current), [2]).add_to(rules, user=owner.user)
    assert touches(rules) == ["borrowing", "choosing", "editing"]


def test_screening_uses_training_rows_and_marks_only_other_splits(add_table, fit_tree, owner):
    frame = noise()
    table = add_table(frame.to_csv(index=False))
    set_roles(table, Roles(**Y))
    screening = TableProfile(table, table.current).screening(user=owner.user, may_wait=True)
    training = frame.iloc[Source(table.current, Roles(**Y), Validation()).parts().training_rows]
    entropy = lambda p: 0 if p in (0, 1) else -p * np.log2(p) - (1 - p) * np.log2(1 - p)  # noqa: E731
    sides = (
        [training.y[training.x0 <= cut], training.y[training.x0 > cut]] for cut in np.unique(training.x0)[:-1]
    )
    least = min(sum(len(side) * entropy(side.mean()) for side in pair) for pair in sides) / len(training)
    assert screening["strengths"]["x0"]["gain"] == pytest.approx(entropy(training.y.mean()) - least)
    owner.post(reverse("table", args=[table.pk]), {"action": "screen_out", "column": NAMES[2:]})
    table.refresh_from_db()
    assert [touches(fit_tree(table, None, how)) for how in SPLITS] == [[], ["choosing"], ["choosing"]]


@pytest.mark.parametrize(("how", "marks"), [({}, []), ({"split_seed": 7}, ["choosing"])])
def test_so_is_a_policy_marked_by_screening_on_its_validation_rows(table, owner, work, how, marks):
    set_roles(table, Roles(**Y))
    owner.post(reverse("table", args=[table.pk]), {"action": "screen_out", "column": NAMES[2:]})
    table.refresh_from_db()
    source = Source(table.current, Roles.of(**table.roles), Validation(**how))
    rule_finding.start_policy(source, PolicyParams(), user=owner.user)
    assert touches(work().model) == marks


def test_rules_of_a_cross_validated_tree_do_not_call_training_rows_a_test(add_table, fit_tree, owner, work):
    tree = fit_tree(add_table("credit-g"), None, {"validation": "kfold"}, prune="none", max_depth=2)
    rule_finding.start_simplify(tree.current, user=owner.user)
    simplified = work().model
    picked = Picked(Origin(tree.current), [1]).start(Source.of(tree), user=owner.user)
    for rules in (simplified, picked):
        assert rules.current.headline.endswith("(training)")
        assert not rules.current.provenance.tested
    assert any("Accuracy (training)" in note for note in simplified.current.report["notes"])
    with pytest.raises(RulewoodError, match="not on folds"):
        rule_finding.start_policy(Source.of(tree), PolicyParams(), user=owner.user)
