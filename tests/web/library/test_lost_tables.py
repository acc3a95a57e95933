"""What a model can still do once a table of its own is deleted for good."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from trees import storage
from trees.models import Job
from trees.services.bins.bin_edits import BinEditor
from trees.services.deliver import scoring
from trees.services.library import trash
from trees.services.library.source import Source
from trees.services.tree import editing

# Enough rows that automatic validation would hold some out.
ROWS = "x,w,y\n" + "".join(f"{i * 1.37:.2f},0.01,{'ab'[i > 90 or i % 11 == 0]}\n" for i in range(200))


@pytest.fixture
def table(add_table):
    return add_table(ROWS)


@pytest.fixture
def second(add_table):
    return add_table(ROWS, "second.csv")


@pytest.fixture
def delete(owner, team):
    def delete(dataset, model):
        trash.put(dataset, user=owner.user)
        trash.empty(team, [dataset.pk], user=owner.user)
        model.refresh_from_db()

    return delete


@pytest.mark.parametrize("prune", ["none", "reduced_error"])
def test_a_tree_keeps_its_training_rows(owner, table, second, fit_tree, delete, work, prune):
    tree = fit_tree(table, {"target": "y"}, second=second, prune=prune)
    delete(second, tree)
    assert (tree.snapshot, tree.second) == (table.current, None)
    assert len(editing.editor_of(tree.current).learner.sample) == 200
    rows = owner.get(reverse("node_rows", args=[tree.pk, 0]), {"sample": "validation"})
    assert "Training rows in this node" in rows.text
    editing.start_regrow(tree.current, 0, None, user=owner.user)
    assert work().state == Job.State.DONE
    tree.refresh_from_db()
    assert (tree.current.report["training"]["rows"], tree.current.report["validation"]) == (200, None)


def test_a_holdout_stays_if_the_second_table_was_not_used(table, second, fit_tree, delete):
    tree = fit_tree(table, {"target": "y"}, {"validation": "holdout"}, second=second)
    before = Source.of(tree).parts().training_rows.tolist()
    delete(second, tree)
    assert Source.of(tree).parts().training_rows.tolist() == before


def test_rules_made_afterwards_have_the_same_rows(owner, table, second, fit_tree, delete, work):
    tree = fit_tree(table, {"target": "y"}, second=second)
    delete(second, tree)
    owner.post(reverse("simplify", args=[tree.pk]))
    rules = work().model
    assert (rules.kind, storage.content_of(rules.current).counts.rows.sum()) == ("rules", 200)
    assert len(Source.of(rules).parts().training) == 200


def test_bins_are_edited_without_their_validation_table(owner, table, second, bin_table, delete):
    bins = bin_table(table, "y", second=second.pk)
    page = reverse("bin_column", args=[bins.pk]) + "?column=x"
    assert owner.get(page).context["judged"].validation
    delete(second, bins)
    assert owner.get(page).status_code == 200
    owner.post(reverse("bin_edit", args=[bins.pk, "cuts"]) + "?column=x", {"cuts": "50", "rev": 1})
    judged = owner.get(page).context["judged"]
    assert (judged.training.counts.rows[:2].tolist(), judged.validation) == ([37, 163], None)


@pytest.mark.parametrize(("lost", "left"), [(0, {"second", "upload"}), (1, {"table", "upload"})])
def test_only_the_jobs_of_the_deleted_table_go(owner, table, second, fit_tree, delete, work, lost, left):
    tree = fit_tree(table, {"target": "y"}, second=second)
    for dataset in (table, second):
        scoring.score_table(tree.current, dataset, user=owner.user)
    scoring.score_file(tree.current, ContentFile(b"x\n1\n", "upload.csv"), user=owner.user)
    work()
    delete((table, second)[lost], tree)
    assert {job.arguments["name"] for job in Job.objects.filter(kind="score")} == left
    assert Job.objects.filter(kind="fit").count() == lost


@pytest.mark.parametrize("weight", ["", "w"])
def test_bins_with_a_least_number_of_events_open_without_their_table(owner, table, bin_table, delete, weight):
    bins = bin_table(table, "y", min_events=3, weight=weight)
    assert BinEditor.of(bins.current, "x").limits.min_events == 3
    delete(table, bins)
    page = owner.get(reverse("bin_column", args=[bins.pk]), {"column": "x"})
    assert (page.status_code, page.context["breaches"]) == (200, [])
