import io
import zipfile
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from trees import storage
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.derive import derive
from trees.core.derive.steps import Group
from trees.core.export import export, load_model
from trees.core.export.disclosure import disclosure
from trees.core.scoring import score
from trees.core.tree.params import TreeParams
from trees.core.tree.report import fit_and_report
from trees.core.validation import Validation, divide
from trees.models import Membership, Role, SavedModel, ShareLink
from trees.services.library import items, revisions, trash
from trees.services.tables import deriving, uploads

# Only the region tells the outcome, so the tree never tests the clinic.
PATIENTS = "clinic,region,outcome\n" + "".join(
    f"hush{row % 2},{region},{outcome}\n"
    for region, outcome, rows in [("north", "well", 20), ("south", "ill", 20), ("island", "ill", 2)]
    for row in range(rows)
)


@pytest.fixture
def tree(add_table, fit_tree):
    table = add_table(PATIENTS, "hush-table.csv")
    return fit_tree(table, {"target": "outcome"}, {"validation": "none"}, algorithm="id3")


@pytest.fixture
def link(editor, tree):
    editor.post(reverse("new_link", args=[tree.pk]), {"title": "Outcomes", "days": 0, "rev": 1})
    return ShareLink.objects.get()


def texts_of(response):
    content = response.getvalue()
    if not content.startswith(b"PK"):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


def test_the_creator_first_sees_the_values_and_tiny_leaves(editor, tree):
    page = editor.get(reverse("new_link", args=[tree.pk]))
    assert page.context["reveals"].values == {
        "outcome": ["ill", "well"],
        "region": ["island", "north", "south"],
    }
    assert page.context["reveals"].tiny == [("region = island", 2)]
    assert "1 group has fewer than 10 rows" in page.text
    assert not ShareLink.objects.exists()


def test_a_link_reveals_nothing_else(client, owner, tree, link):
    items.describe(tree, user=owner.user, name="hush name", description="hush description")
    items.comment(tree.current, "hush comment", user=owner.user)
    assert "hush0" in export(storage.content_of(tree.current), "json")
    page = client.get(link.get_absolute_url())
    assert "region = island" in page.text
    files = [client.get(f"{link.get_absolute_url()}{format}/") for format in page.context["formats"]]
    assert len(files) == 13
    for answer in (page, *files):
        said = texts_of(answer) + str(answer.headers)
        assert answer.status_code == 200
        assert not [word for word in ("hush", "clinic", "’s team", str(tree.pk)) if word in said]
    assert client.get(f"{link.get_absolute_url()}rows/").status_code == 404


def test_a_link_stays_on_its_revision(client, owner, tree, link):
    content = storage.content_of(tree.current)
    root = revisions.draft(storage.Batch(), content.pruned(content.shape.is_leaf)[0], headline="", report={})
    revisions.revise(tree.current, root, user=owner.user, summary="Pruned")
    assert b"island" in client.get(f"{link.get_absolute_url()}text/", {"rev": 2}).getvalue()


@pytest.mark.parametrize("end", ["revoked", "expired", "trashed"])
def test_a_link_ends(client, editor, tree, link, end):
    urls = [link.get_absolute_url(), f"{link.get_absolute_url()}sql/?dialect=postgresql"]
    assert all("no-store" in client.get(url)["Cache-Control"] for url in urls)
    if end == "revoked":
        editor.post(reverse("revoke_link", args=[tree.pk, link.pk]))
    elif end == "expired":
        ShareLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        trash.put(tree, user=editor.user)
    assert [client.get(url).status_code for url in urls] == [404, 404]


def test_viewers_do_not_see_links(viewer, tree, link):
    assert link.secret not in viewer.get(reverse("share", args=[tree.pk])).text


def test_a_copy_scores_the_same_and_has_no_rows(owner, stranger, tree, django_capture_on_commit_callbacks):
    url, other = reverse("copy_model", args=[tree.pk]), {"team": stranger.team.pk}
    assert owner.post(url, other).status_code == 404
    member = Membership.objects.create(team=stranger.team, user=owner.user, role=Role.VIEWER)
    assert owner.post(url, other).status_code == 403
    Membership.objects.filter(pk=member.pk).update(role=Role.EDITOR)
    assert "island" in owner.get(url, other).text
    owner.post(url, other)
    rows = storage.table_of(tree.snapshot)
    expected = score(storage.content_of(tree.current), rows).results
    with django_capture_on_commit_callbacks(execute=True):
        trash.put(tree, user=owner.user)
        trash.empty(tree.team, [tree.pk], user=owner.user)
    copy = SavedModel.objects.get()
    assert (copy.team, copy.snapshot, copy.setup) == (stranger.team, None, {})
    with copy.current.file.open() as file:
        assert b"hush" not in (text := file.read())
    assert score(load_model(text), rows).results == expected


def test_trimming_changes_no_answer(add_table, fit_tree):
    tree = fit_tree(add_table("credit-g"), max_depth=3, prune="none")
    whole, rows = storage.content_of(tree.current), storage.table_of(tree.snapshot)
    small = load_model(export(whole.trimmed(), "json"))
    assert 1 < len(small.features) < len(whole.features)
    assert score(small, rows).results == score(whole, rows).results


def test_the_values_inside_a_recipe_are_disclosed(tree):
    rows = storage.table_of(tree.snapshot)
    side = derive(
        rows, "side", Group.of(column="region", groups={"north": "up", "island": "down"}, others="down")
    )
    parts = divide(Table.of([side, rows["outcome"]]), Roles.of(target="outcome"), Validation.of())
    found = disclosure(fit_and_report(parts, TreeParams.of(algorithm="id3")).tree)
    assert found.values["region"] == ["north", "island"]
    assert [*found.recipes] == ["side"]


@pytest.mark.parametrize("name", ["items", "values", "keys"])
def test_a_derived_target_shows_its_recipe_whatever_it_is_called(owner, add_table, fit_tree, name):
    table = add_table(PATIENTS)
    step = Group.of(column="clinic", groups={"hush0": "private"})
    deriving.add(table, name, step, user=owner.user, limits=uploads.limits())
    tree = fit_tree(table, {"target": name, "ignore": ["clinic"]}, {"validation": "none"})
    review = owner.get(reverse("new_link", args=[tree.pk])).text
    assert '<span class="tag">hush0</span>' in review
    assert review.count(f'<th scope="row">{name}</th>') == 2  # its values, and its recipe
    assert f">{name}</a></th>" in owner.get(reverse("derive", args=[table.pk])).text
