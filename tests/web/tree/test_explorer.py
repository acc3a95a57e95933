import csv
import io

import pytest
from django.urls import reverse

from trees import storage

JSON = {"Accept": "application/json"}
AWKWARD = 'order,debt ratio(%),y\n"a,b",1,<b>x</b>\nd\'or,2,<b>x</b>\n=1+1,8,18&up\n"say ""hi""",9,18&up\n'


def url(name, model, *more):
    return reverse(name, args=[model.pk, *more])


def latest(model):
    model.refresh_from_db()
    return storage.content_of(model.current)


@pytest.mark.parametrize(
    ("roles", "params"),
    [
        (
            {"target": "class", "weight": "age", "special": {"duration": [24]}},
            {"algorithm": "c45", "prune": "none"},
        ),
        ({"target": "class"}, {"prune": "reduced_error", "criterion": "error", "missing": "commonest"}),
        ({"target": "purpose"}, {"algorithm": "id3", "max_depth": 3}),
        ({"target": "age"}, {"max_depth": 4}),
        ({"target": "class"}, {"algorithm": "c50", "winnow": True, "costs": {"bad:good": 2}}),
        ({"target": "class", "weight": "age", "special": {"duration": [24]}}, {"algorithm": "chaid"}),
        ({"target": "age", "ordered": {"housing": ["rent", "own"]}}, {"algorithm": "chaid"}),
    ],
)
def test_every_panel_opens_at_inner_nodes_leaves_and_empty_leaves(editor, add_table, fit_tree, roles, params):
    model = fit_tree(add_table("credit-g"), roles, **params)
    tree = latest(model)
    for node in (0, 1, tree.shape.n_nodes - 1, int(tree.counts.rows.argmin())):
        for panel in ("node", "node_details", "node_rows", "node_edit"):
            assert editor.get(url(panel, model, node), {"sample": "validation"}).status_code == 200
    for name in ("tree", "tree_path", "tree_case", "tree_compare"):
        assert editor.get(url(name, model), {"row": 3}).status_code == 200
    assert editor.get(url("node", model, tree.shape.n_nodes)).status_code == 404


@pytest.mark.parametrize("sample", ["training", "validation"])
def test_a_nodes_rows_are_those_that_its_condition_selects(viewer, add_table, fit_tree, sample):
    model = fit_tree(add_table("credit-g"), max_depth=1)
    node = viewer.post(url("tree_nodes", model), {"depth": 1}).json()["nodes"][1]
    text = viewer.get(url("node_rows_file", model, 1), {"sample": sample}).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["checking_status"] for row in rows} == {"<0", "0<=X<200"}
    assert [sum(row["class"] == name for row in rows) for name in ("bad", "good")] == node[sample]["sums"]


def test_users_text_stays_text(editor, add_table, fit_tree):
    model = fit_tree(add_table(AWKWARD), {"target": "y"}, algorithm="id3")
    editor.post(url("node_name", model, 1), {"name": "<b>x</b>"})
    pages = [
        url(panel, model, n) for panel in ("node", "node_details", "node_rows", "node_edit") for n in (0, 1)
    ]
    for page in (*pages, *(url(name, model) for name in ("tree", "tree_compare", "quality", "history"))):
        assert "<b>x</b>" not in editor.get(page).text
    assert b"'=1+1" in editor.get(url("node_rows_file", model, 0)).getvalue()


def test_an_edit_on_an_outdated_revision_overwrites_nothing(owner, editor, add_table, fit_tree, stored_files):
    model = fit_tree(add_table("play_ball"), algorithm="id3")
    assert owner.post(url("node_prune", model, 2), {"rev": 1}).status_code == 200
    before = stored_files()
    refusal = editor.post(url("node_prune", model, 3), {"rev": 1}, headers=JSON)
    assert (refusal.status_code, "owner changed this model" in refusal.json()["error"]) == (409, True)
    assert (latest(model).n_leaves, stored_files()) == (4, before)


def test_undo_redo_and_restore_each_add_a_revision(editor, add_table, fit_tree):
    model = fit_tree(add_table("play_ball"), algorithm="id3")
    steps = [("node_prune", 3), ("node_prune", 2), ("undo",), ("undo",), ("redo",), ("redo",), ("restore", 1)]
    sizes = []
    for name, *more in steps:
        editor.post(url(name, model, *more))
        sizes.append(latest(model).n_leaves)
    assert (sizes, model.current.number) == ([4, 3, 4, 5, 4, 3, 5], 8)
    assert editor.post(url("redo", model)).status_code == 400


def test_after_an_edit_validation_is_recounted_and_no_longer_untouched(editor, add_table, fit_tree):
    model = fit_tree(add_table("credit-g"))
    editor.post(url("node_prune", model, 0))
    latest(model)
    report = model.current.report
    assert (report["validation"]["figures"]["accuracy"], model.current.provenance.untouched) == (0.7, False)


@pytest.mark.parametrize(
    ("cuts", "cause"), [("abc", "not a number"), ("", "from 2 to"), ("1,200", "one number or several")]
)
def test_a_bad_split_is_refused_with_its_cause(editor, add_table, fit_tree, cuts, cause):
    model = fit_tree(add_table("age_sex"))
    refusal = editor.post(url("node_split", model, 0), {"filled_for": "年龄", "cuts": cuts}, headers=JSON)
    assert (refusal.status_code, cause in refusal.json()["error"]) == (400, True)


def test_comparing_lists_the_rows_that_get_another_answer(editor, add_table, fit_tree):
    model = fit_tree(add_table("play_ball"), algorithm="id3")
    editor.post(url("node_prune", model, 3))  # Sunny, whose two days of normal humidity were a Yes
    page = editor.get(url("tree_compare", model)).context
    assert [number for number, _ in page["listing"]["rows"]] == [9, 11]
    assert [change["place"] for change in page["changes"]] == ["Outlook = Sunny"]


def test_a_tree_with_one_answer_is_coloured_by_its_rates(owner, add_table, fit_tree):
    rare = add_table("x,y\n" + "1,0\n" * 20 + "2,0\n" * 15 + "2,1\n" * 5)
    trees = [fit_tree(rare, {"target": "y"}, prune="none"), fit_tree(add_table("play_ball"))]
    pages = [owner.get(tree.get_absolute_url()) for tree in trees]
    assert [page.context["about"]["leadsWithRate"] for page in pages] == [True, False]
