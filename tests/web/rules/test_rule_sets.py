"""Picking, writing and ordering rules."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from trees import storage
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.export import export
from trees.models import SavedModel
from trees.services.deliver import importing

INF = float("inf")
LOANS = "age,city,day,code,y\n" + "".join(
    f"{age},{'ABC'[age % 3]},2024-01-{age % 28 + 1:02},{-999 if age % 5 == 0 else age % 7},{int(age > 50)}\n"
    for age in range(20, 60)
)


@pytest.fixture
def play(add_table, fit_tree):
    return fit_tree(add_table("play_ball"), algorithm="id3")


def newest():
    return SavedModel.objects.latest("created_at")


def content(model):
    model.refresh_from_db()
    return storage.content_of(model.current)


def pick(client, tree, words, into="new", outcome="decline"):
    found = client.get(reverse("tree_rules", args=[tree.pk]), {"words": words, "inner": "on"}).context[
        "lines"
    ]
    fields = {"keys": [found[0]["key"]], "into": into, "outcome": outcome}
    return client.post(reverse("pick_rules", args=[tree.pk]), fields)


def lines(client, model):
    return client.get(model.get_absolute_url()).context["lines"]


def change(client, model, **fields):
    return client.post(reverse("change_rule", args=[model.pk]), fields)


@pytest.fixture
def policy(editor, play):
    """Sunny and high humidity (3 days), then sunny (5 days)."""
    pick(editor, play, "sunny high")
    pick(editor, play, "sunny", f"set:{newest().pk}", "review")
    return newest()


def test_the_first_match_wins(viewer, policy):
    found = [line["samples"][0] for line in lines(viewer, policy)]
    assert content(policy).outcomes == ("decline", "review", "accept")
    sizes = [[one[name]["rows"] for name in ("hits", "sole", "added", "left")] for one in found[:2]]
    assert sizes == [[3, 0, 3, 11], [5, 2, 2, 9]]
    assert (found[1]["so_far"]["caught"], found[1]["left"]["rate"]) == pytest.approx((3 / 5, 2 / 9))


def test_a_rules_rows_are_those_that_it_decides(viewer, policy):
    def rows(number, **query):
        return viewer.get(reverse("rule_rows", args=[policy.pk, number]), query)

    # Mitchell's days D1, D2 and D8 are sunny and humid, and D9 and D11 only sunny.
    assert [[day for day, _ in rows(n).context["listing"]["rows"]] for n in (1, 2)] == [[1, 2, 8], [9, 11]]
    assert (rows(4).status_code, rows(1, sample="validation").status_code) == (404, 400)


def test_moving_removing_and_undoing(editor, policy):
    change(editor, policy, number=2, place=1)
    assert [line["idle"] for line in lines(editor, policy)] == [False, True, False]
    change(editor, policy, number=3, outcome="通过")
    change(editor, policy, number=1, remove="on")
    assert content(policy).outcomes == ("decline", "通过")
    editor.post(reverse("undo", args=[policy.pk]))
    assert content(policy).outcomes == ("review", "decline", "通过")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"number": 3, "remove": "on"}, 400),
        ({"number": 1, "place": 0}, 400),
        ({"number": 1, "outcome": " "}, 400),
        ({"number": "x"}, 400),
        ({"number": 1, "remove": "on", "rev": 1}, 409),
    ],
)
def test_a_refused_change_leaves_nothing(editor, policy, stored_files, fields, status):
    before = stored_files()
    assert change(editor, policy, **fields).status_code == status
    assert (policy.revisions.count(), stored_files()) == (2, before)


def test_picked_rules_can_keep_their_class(editor, play):
    pick(editor, play, "overcast", outcome="")
    assert content(newest()).outcomes == ("Yes", "No")


def test_picks_that_cannot_be_made(editor, stranger, play, policy, add_table, fit_tree):
    assert "already has" in pick(editor, play, "sunny", f"set:{policy.pk}").text
    other = fit_tree(add_table("age_sex"), algorithm="id3")
    assert "not there: “年龄”" in pick(editor, other, "年龄", f"set:{policy.pk}").text
    assert "Tick at least one" in editor.post(reverse("pick_rules", args=[play.pk]), {"into": "new"}).text
    theirs = importing.import_model(team=stranger.team, user=stranger.user, file=model_file(play))
    assert pick(stranger, theirs, "sunny", f"set:{policy.pk}").status_code == 400
    assert policy.revisions.count() == 2


def test_a_rule_brings_a_column_that_the_set_had_left_out(editor, play, fit_tree):
    narrow = fit_tree(play.snapshot.dataset, {"target": "PlayBall", "ignore": ["Outlook"]}, algorithm="id3")
    pick(editor, narrow, "high")
    pick(editor, play, "overcast", f"set:{newest().pk}")
    assert lines(editor, newest())[1]["samples"][0]["hits"]["rows"] == 4


def model_file(model):
    return ContentFile(export(content(model), "json").encode(), "model.json")


def test_imported_rules_are_measured_on_a_table(editor, play, policy):
    tree, rules = (
        importing.import_model(team=editor.team, user=editor.user, file=model_file(m)) for m in (play, policy)
    )
    assert [line["samples"][0]["added"]["rows"] for line in lines(editor, rules)] == [3, 2, 9]
    assert change(editor, rules, number=1, remove="on").status_code == 400
    table = play.snapshot.dataset.pk
    editor.post(reverse("measure_rules", args=[rules.pk]), {"table": table})
    assert lines(editor, newest())[1]["samples"][0]["sole"]["rows"] == 2
    pick(editor, tree, "overcast", f"table:{table}")
    assert content(newest()).counts.rows.tolist() == [4, 10]


@pytest.fixture
def write(editor, add_table):
    """Posts the form of a set that was started by hand. Its columns are age, city, day and code."""
    table = add_table(LOANS)
    table.roles = {"target": "y", "special": {"code": [-999]}}
    table.save()
    editor.post(
        reverse("mine", args=[table.pk]), {"target": "y", "columns": LOANS[:17].split(","), "by_hand": ""}
    )

    def write(column, number=None, action="save", **fields):
        url = reverse("edit_rule" if number else "new_rule", args=[newest().pk, *filter(None, [number])])
        own = {f"c{column}-{name}": value for name, value in fields.items()}
        return editor.post(url, {"columns": [column], "outcome": "decline", action: "", **own})

    return write


WRITTEN = [
    (0, {"test": "range", "low": "30", "high": "45.5"}, Condition("age", (30, 45.5)), 15),
    (0, {"test": "ticked", "blank": "on"}, Condition("age", blank=True), 0),
    (1, {"test": "in", "values": [0]}, Condition.of("city", include="A"), 13),
    (1, {"test": "out", "values": [0, 1]}, Condition.of("city", EVERYTHING, exclude="AB"), 14),
    (2, {"test": "range", "high": "2024-01-02"}, Condition("day", (-INF, 1_704_239_999)), 4),
    (3, {"test": "range", "high": "6"}, Condition.of("code", (-INF, 6), exclude=[-999]), 32),
    (3, {"test": "range", "low": "6", "values": [0]}, Condition.of("code", (6, INF), include=[-999]), 8),
]


@pytest.mark.parametrize(("column", "fields", "condition", "rows"), WRITTEN)
def test_a_written_rule_is_previewed_saved_and_shown_again(editor, write, column, fields, condition, rows):
    assert write(column, action="preview", **fields).context["samples"][0][1]["hits"]["rows"] == rows
    assert content(newest()).rules == ()
    write(column, **fields)
    assert content(newest()).rules == ((condition,),)
    shown = editor.get(reverse("edit_rule", args=[newest().pk, 1])).context["form"].conditions[column]
    write(column, 1, **{name: value for name, value in shown.initial.items() if value})
    assert (content(newest()).rules, newest().current.summary) == (((condition,),), "Edited rule 1")


@pytest.mark.parametrize(
    ("column", "fields", "message"),
    [
        (0, {"test": "range", "low": "nan"}, "is not a number"),
        (0, {"test": "range", "low": "5", "high": "5"}, "The range is empty"),
        (1, {"test": "in"}, "No value passes"),
        (1, {"test": "in", "values": [7]}, "valid choice"),
        (2, {"test": "range", "low": "March"}, "is not a date"),
        (99, {}, "at least one condition"),
    ],
)
def test_a_mistake_is_named_in_the_form(write, column, fields, message):
    assert message in write(column, **fields).text
    assert content(newest()).rules == ()


def test_many_categories_are_typed(write, monkeypatch):
    monkeypatch.setattr("trees.forms.rules.writing._MOST_TICKS", 2)
    assert "There is no category “Z”" in write(1, test="in", typed="A\r\nZ").text
    write(1, test="in", typed="A\r\n C ")
    assert content(newest()).rules == ((Condition.of("city", include="AC"),),)
