"""Unusual rows, from the table's page to an edited and scored rule set."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from tests.core.unusual.payments import ordinary, planted
from tests.web.tabs import pages_under_tabs
from tests.web.test_api import Program
from trees import storage
from trees.core.data.roles import Roles
from trees.models import SavedModel
from trees.services.refit import refitting
from trees.services.tables.roles import set_roles

FRAME = ordinary(1500, 0)
ROWS = planted(FRAME, ["large amounts", "rare category"], size=20)


@pytest.fixture
def table(add_table):
    return add_table(FRAME.to_csv(index=False))


@pytest.fixture
def search(editor, work):
    def search(table, **fields):
        url = reverse("find_unusual", args=[table.pk])
        answer = editor.post(url, fields or {"columns": editor.get(url).context["form"]["columns"].value()})
        assert answer.status_code == 302, answer.context["form"].errors
        job = work()
        assert job.state == "done", job.error
        return job

    return search


def listed(person, model, which):
    listing = person.get(reverse("unusual_rows", args=[model.pk]), {"of": which}).context["listing"]
    return {number - 1 for number, _cells in listing["rows"]}


def test_one_click_gives_rules_whose_edits_are_counted_again(table, search, editor, viewer):
    job = search(table)
    page, model = viewer.get(job.result_url).text, job.model
    for words in ("flags 40 of 1,500 rows", "channel = fax", "median amount 9,", "No outcome was observed"):
        assert words in page
    assert [listed(viewer, model, n) for n in (1, 2)] == [{*rows} for rows in ROWS.values()]
    assert "of the forest’s flags" in model.current.headline
    editor.post(reverse("change_rule", args=[model.pk]), {"number": 2, "remove": "on", "rev": 1})
    assert "These rules take 20 of them" in viewer.get(job.result_url).text
    assert listed(viewer, model, "missed") == {*ROWS["rare category"]}
    assert viewer.get(reverse("unusual_rows", args=[model.pk]), {"of": 2}).status_code == 400
    table.refresh_from_db()
    assert (table.roles, storage.table_of(table.current).names) == ({}, [*FRAME])


def test_it_scores_its_own_table_and_has_every_tab(table, search, editor, work):
    model = search(table).model
    for url in pages_under_tabs(editor.get(model.get_absolute_url())):
        assert "No outcome was observed" in editor.get(url, follow=True).text, url
    editor.post(reverse("report", args=[model.pk]))
    assert "No outcome was observed" in work().file.read().decode()
    assert (
        b"No outcome was observed" in editor.get(reverse("export_file", args=[model.pk, "text"])).getvalue()
    )
    editor.post(reverse("score", args=[model.pk]), {"table": table.pk})
    job = work()
    assert job.file.read().decode().count(",unusual,") == 40


@pytest.mark.parametrize(("cuts", "missed"), [("keep", ["many tries"]), ("search", [])])
def test_a_refit_grows_a_new_forest(table, search, add_table, editor, work, cuts, missed):
    model, later = search(table).model, ordinary(1500, 0, seed=1)
    rows = planted(later, ["large amounts", "many tries"], size=20)
    refitting.start_refit(model.current, add_table(later.to_csv(index=False)), cuts=cuts, user=editor.user)
    job = work()
    assert editor.get(job.result_url).status_code == 200, job.error
    assert all({*own} <= listed(editor, model, "flagged") for own in rows.values())
    assert [name for name, own in rows.items() if {*own} & listed(editor, model, "missed")] == missed


def test_the_tables_roles_are_followed(table, search, editor):
    set_roles(table, Roles.of(target="channel", exclusions=[{"formula": "country = 'US'"}]))
    job = search(table)
    kept = {row for row in ROWS["large amounts"] if FRAME["country"][row] != "US"}
    assert listed(editor, job.model, "flagged") == kept
    assert "did not see the target" in editor.get(job.result_url).text


def test_nothing_found_leaves_no_model(table, search, editor):
    job = search(table, columns=["hour", "score", "job"], most_flagged="2")
    page = editor.get(job.result_url)
    assert "Nothing stands apart in these 1,500 rows" in page.text
    assert (page.context["form"]["columns"].value(), job.arguments["params"]["most_flagged"]) == (
        ["hour", "score", "job"],
        0.02,
    )
    assert not SavedModel.objects.exists()
    assert "at least one column" in editor.post(job.back_url, {"max_rules": 3}).text


def test_the_api(table, editor, work):
    api, start = Program(editor), f"/api/tables/{table.pk}/unusual"
    assert "amount" in api.send(start, ignore=["amuont"]).text
    assert api.send(start, ignore=["channel"]).status_code == 202
    url = f"/api/models/{work().model.pk}/revisions/latest"
    found = api.get(f"{url}/unusual").json()
    [group] = found["groups"]
    assert (found["flagged"], group["rows"], found["fidelity"]["curve"][0]["agreement"]) == (20, 20, [1])
    assert group["differences"][0]["own"] == FRAME["amount"][ROWS["large amounts"]].median()
    rows = api.get(f"{url}/unusual/rows", {"of": 1}).json()["items"]
    assert {one["row"] - 1: one["forest_clue"] for one in rows} == dict.fromkeys(
        ROWS["large amounts"], "amount"
    )


def test_the_command(tmp_path, capfd):
    file, out = tmp_path / "payments.csv", tmp_path / "rules.json"
    FRAME.to_csv(file, index=False)
    call_command("unusual", file, "--out", out)
    assert "Rule 2: channel = fax\n  20 rows (1.33%), 20 flagged" in capfd.readouterr().out
    call_command("verify", out, file)  # it fails on any difference
    capfd.readouterr()
    call_command("unusual", file, "--json", "--ignore", "amount")
    rows = json.loads(capfd.readouterr().out)["flagged_rows"]
    assert {one["row"] - 1 for one in rows} == {*ROWS["rare category"]}
