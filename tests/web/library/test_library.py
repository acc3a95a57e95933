import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.web.tabs import pages_under_tabs
from trees import storage
from trees.models import Comment, Dataset, Job, SavedModel
from trees.services.accounts import teams, users
from trees.services.library import items, revisions, sharing, trash


@pytest.fixture
def table(add_table):
    return add_table("play_ball")


@pytest.fixture
def tree(table, fit_tree):
    return fit_tree(table, algorithm="id3")


@pytest.fixture
def empty_trash(owner, team, django_capture_on_commit_callbacks):
    def empty_trash():
        url = reverse("empty_trash", args=[team.pk])
        asked = owner.get(url)
        with django_capture_on_commit_callbacks(execute=True):
            owner.post(url, {"item": [item.pk for item in asked.context["items"]]})
        return asked

    return empty_trash


def listed(person, **query):
    context = person.get(person.team.get_absolute_url(), query).context
    return [*(context["datasets"] or ()), *(context["models"] or ())]


def test_search_and_who_changed_what(editor, viewer, team, table, tree):
    editor.post(
        reverse("describe", args=[tree.pk]), {"name": "天气 <b>", "description": "For the Monday class"}
    )
    assert listed(viewer, q="monday 天气") == listed(viewer, kind="tree") == [tree]
    assert listed(viewer, q="%") == listed(viewer, q="\0nothing") == listed(viewer, kind="bins") == []
    assert [item.changed_by for item in listed(viewer)] == ["owner", "editor"]
    page = viewer.get(reverse("activity", args=[team.pk])).text
    assert "Renamed from ID3 tree" in page
    assert "天气 &lt;b&gt;" in page


def test_a_comment_follows_its_node_through_edits(owner, viewer, editor, tree):
    url, content = reverse("comments", args=[tree.pk]), storage.content_of(tree.current)
    last = content.shape.n_nodes - 1
    viewer.post(f"{url}?node={last}", {"text": "Too few rows"})
    viewer.post(url, {"text": "Fine overall"})
    keep = ~content.shape.is_leaf
    keep[keep.nonzero()[0][1]] = False
    pruned, old = content.pruned(keep)
    revisions.revise(
        tree.current,
        revisions.draft(storage.Batch(), pruned, headline="", report={}),
        user=owner.user,
        summary="",
    )
    moved = old.tolist().index(last)
    assert moved != last
    assert [c.text for c in editor.get(url, {"node": moved}).context["comments"]] == ["Too few rows"]
    assert not editor.get(url, {"node": 0}).context["comments"]
    assert len(editor.get(url).context["comments"]) == 2
    assert editor.get(url, {"node": last}).status_code == 404
    first, second = (reverse("delete_comment", args=[tree.pk, one.pk]) for one in Comment.objects.all())
    assert [
        editor.post(first).status_code,
        viewer.post(first).status_code,
        owner.post(second).status_code,
    ] == [403, 200, 200]
    assert not Comment.objects.exists()


def test_the_trash_gives_back_a_table_with_its_models(editor, table, tree):
    assert tree.name in editor.get(reverse("delete_item", args=[table.pk])).text
    editor.post(reverse("delete_item", args=[table.pk]), {"models": "delete"})
    assert listed(editor) == []
    assert "is in the trash" in (gone := editor.get(tree.get_absolute_url())).text
    assert gone.status_code == 404
    editor.post(reverse("restore_item", args=[table.pk]))
    assert listed(editor) == [table, tree]


def test_an_outsider_is_not_told_of_the_trash(owner, stranger, tree):
    trash.put(tree, user=owner.user)
    assert tree.name not in stranger.get(tree.get_absolute_url()).text


def test_emptying_removes_every_file(owner, table, tree, empty_trash, stored_files):
    Job.objects.update(file=storage.Batch().write("results", lambda file: file.write(b"rows")))
    trash.put(table, user=owner.user, with_models=True)
    assert len(stored_files()) == 4
    empty_trash()
    assert stored_files() == []
    assert not any(kind.objects.exists() for kind in (Dataset, SavedModel, Job))


@pytest.mark.parametrize("lost", ["training", "validation"])
def test_a_model_outlives_its_table_and_says_so_first(owner, table, add_table, fit_tree, empty_trash, lost):
    second = add_table("play_ball")
    tree = fit_tree(table, second=second, algorithm="id3")
    rules = reverse("export_file", args=[tree.pk, "text"])
    before = owner.get(rules).getvalue()
    trash.put(table if lost == "training" else second, user=owner.user)
    warned = empty_trash().context
    assert (warned["models"], warned["unvalidated"]) == (([tree], []) if lost == "training" else ([], [tree]))
    assert Dataset.objects.count() == 1
    assert owner.get(rules).getvalue() == before
    pages = pages_under_tabs(owner.get(reverse("about", args=[tree.pk])))
    assert {owner.get(url).status_code for url in pages} == {200}


def test_emptying_takes_only_what_was_shown(owner, team, table, tree):
    url = reverse("empty_trash", args=[team.pk])
    assert owner.post(url, {"item": table.pk}).status_code == 404
    trash.put(table, user=owner.user, with_models=True)
    owner.post(url, {"item": tree.pk})
    assert (Dataset.objects.count(), SavedModel.objects.count()) == (1, 0)


def test_no_page_asks_more_for_more_rows(owner, team, tree, add_table, fit_tree):
    urls = [reverse(name, args=[team.pk]) for name in ("team", "jobs", "activity", "members", "trash")]
    urls += [reverse(name, args=[tree.pk]) for name in ("about", "share", "comments")]
    urls += ["/account/tokens/", f"/api/teams/{team.pk}/models", f"/api/teams/{team.pk}/tables"]

    def queries_after_adding():
        items.publish(kept := fit_tree(add_table("age_sex")), kept.current, user=owner.user)
        trash.put(fit_tree(add_table("age_sex")).snapshot.dataset, user=owner.user, with_models=True)
        items.comment(tree.current, "Why?", user=owner.user, node=1)
        sharing.create_link(tree.current, user=owner.user, title="Link", days=1)
        teams.invite(team, user=owner.user, role=1, days=1)
        secret = users.create_token(user=owner.user, name="token", can_write=False)
        counts = {}
        for url in urls * 2:  # the first round notes the token's use and the team last seen
            with CaptureQueriesContext(connection) as queries:
                assert owner.get(url, headers={"Authorization": f"Bearer {secret}"}).status_code == 200
            counts[url] = len(queries)
        return counts

    assert queries_after_adding() == queries_after_adding()
