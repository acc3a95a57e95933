import sqlite3
from contextlib import closing
from io import BytesIO, StringIO

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from trees.core.derive.steps import Calculated, Extract
from trees.core.export import FORMATS, export
from trees.models import SavedModel
from trees.services.tables import deriving, uploads


@pytest.fixture
def play(add_table, fit_tree):
    return fit_tree(add_table("play_ball"), algorithm="id3")


def fetched(client, model, format, **query):
    return client.get(reverse("export_file", args=[model.pk, format]), query).getvalue().decode()


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_a_preview(viewer, play, format):
    preview = viewer.get(reverse("export", args=[play.pk]), {"format": format}).context["preview"]
    assert preview.get("picture") or preview.get("sheets") or "Outlook" in preview["text"]


def test_the_preview_is_the_download(viewer, play):
    options = {"dialect": "mysql", "table": "risk.客户"}
    preview = viewer.get(reverse("export", args=[play.pk]), options).context["preview"]["text"]
    assert "FROM `risk`.`客户`" in preview
    assert fetched(viewer, play, "sql", **options) == preview


def test_the_page_says_which_databases_were_run(viewer, play):
    def shown(**query):
        return viewer.get(reverse("export", args=[play.pk]), query).text

    assert "on Trino itself" in shown(dialect="trino")
    assert "only parse the SQL for Oracle" in shown(dialect="oracle")
    assert "never run this in SAS itself" in shown(format="sas")


def test_a_reader_gets_a_query_that_verifies_itself(viewer, play):
    response = viewer.get(reverse("export_file", args=[play.pk, "sql"]), {"check": "on", "table": "unused"})
    assert ", check.sql" in response["Content-Disposition"]
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute(check := response.getvalue().decode()).fetchall() == []
        assert database.execute(
            check.replace("= 'Strong'", "= 'strong'").replace("= 'Weak'", "= 'weak'")
        ).fetchall()
    page = viewer.get(reverse("export", args=[play.pk]), {"check": "on", "part": "2"})
    assert "There is no part 2" in page.context["preview"]["error"]


def test_a_picture_is_folded_as_asked(viewer, play):
    assert "Humidity" in fetched(viewer, play, "dot")
    assert "High" not in fetched(viewer, play, "dot", depth=1)
    assert "Sunny" not in fetched(viewer, play, "dot", unfolded="")
    only_rain = fetched(viewer, play, "dot", unfolded="0,2")
    assert ("Strong" in only_rain, "High" in only_rain) == (True, False)


@pytest.mark.parametrize(
    "query",
    [
        {"dialect": "db2"},
        {"check": "on", "part": "0"},
        {"derived": "no"},
        {"unfolded": "1,x"},
        {"depth": "-1"},
    ],
)
def test_a_bad_option_is_refused(viewer, play, query):
    assert viewer.get(reverse("export_file", args=[play.pk, "sql"]), query).status_code == 400
    assert viewer.get(reverse("export", args=[play.pk]), query).context["preview"]["error"]


def test_reports_put_validation_beside_training(editor, add_table, fit_tree, bin_table, work):
    table = add_table("credit-g")
    tree = fit_tree(table, algorithm="c45")
    editor.post(reverse("simplify", args=[tree.pk]))
    for model in (tree, work().model, bin_table(table, "class", columns=["duration"])):
        report = pd.read_csv(StringIO(fetched(editor, model, "csv")))
        assert report[["Rows", "Rows (validation)", "Events (validation)"]].sum().tolist() == [700, 300, 90]
        assert editor.get(reverse("export", args=[model.pk]), {"format": "xlsx"}).context["preview"]["sheets"]


def verified(client, model, work):
    client.post(reverse("verify", args=[model.pk]) + "?dialect=duckdb")
    job = work()
    return job, client.get(job.result_url)


def test_verify_reports_and_gives_its_cases(editor, play, work):
    job, page = verified(editor, play, work)
    cases = pd.read_csv(BytesIO(editor.get(reverse("job_file", args=[job.pk])).getvalue()))
    rows = 14 + len(cases)
    assert f"SQL (SQLite): {rows} of {rows} rows agree." in page.text
    assert f"Python: {rows} of {rows} rows agree." in page.text
    assert "for DuckDB" in page.context["preview"]["text"]
    assert {*cases.rule_id} == {1, 2, 3, 4, 5}


def test_verify_loads_the_original_file_and_keeps_its_cases_exact(editor, add_table, fit_tree, work):
    table = add_table("rate,grade,y\n" + "5%,-A,a\n25%,-A,b\n5%,B,c\n" * 3)
    job, page = verified(editor, fit_tree(table, {"target": "y"}, prune="none"), work)
    assert "Python (pandas) on the original file: 9 of 9 rows agree." in page.text
    assert "Verified, with prepared columns" in page.text
    assert "stops with an error at “rate”" in page.text
    cases = pd.read_csv(BytesIO(editor.get(reverse("job_file", args=[job.pk])).getvalue()))
    assert "-A" in {*cases.grade}


def test_verify_says_so_if_the_original_cannot_be_read_again(editor, play, work, settings):
    settings.TABLE_LIMITS = {"rows": 5}
    job, page = verified(editor, play, work)
    assert (job.result["ok"], len(job.result["checks"])) == (True, 2)
    assert "not tried on the original file. The file is over the limit" in page.text


def test_verify_shows_a_shifted_cut(editor, add_table, fit_tree, work, monkeypatch):
    monkeypatch.setattr(
        "trees.core.verify.checks.export", lambda *args: export(*args).replace("36.5", "36.6")
    )
    job, page = verified(editor, fit_tree(add_table("age_sex"), max_depth=1), work)
    assert not job.result["ok"]
    assert "Failed" in page.text
    assert "Do not use an export that failed" in page.text
    assert "36.50000000000001" in page.text


def imported(client, text):
    file = SimpleUploadedFile("模型.json", text.encode())
    return client.post(reverse("import_model", args=[client.team.pk]), {"model_file": file})


def test_every_kind_imports_into_another_team(editor, stranger, add_table, fit_tree, bin_table, work):
    table = add_table("wine")
    tree = fit_tree(table)
    editor.post(reverse("simplify", args=[tree.pk]))
    for model in (tree, work().model, bin_table(table, "类别"), fit_tree(table, {"target": "醇"})):
        imported(stranger, fetched(editor, model, "json"))
        copy = SavedModel.objects.filter(team=stranger.team).latest("created_at")
        assert (copy.name, copy.kind, copy.snapshot) == ("模型", model.kind, None)
        assert fetched(stranger, copy, "sql") == fetched(editor, model, "sql")
        for tab in {"export", "score", copy.kind, "tree_rules" if copy.kind == "tree" else copy.kind}:
            assert stranger.get(reverse(tab, args=[copy.pk])).status_code == 200
        job, _ = verified(stranger, copy, work)
        assert (job.result["ok"], job.result["table_rows"]) == (True, 0)


@pytest.mark.parametrize(
    ("text", "message"), [("", "empty"), ("a,b", "not a Rulewood model"), ('{"kind": "tree"}', "damaged")]
)
def test_a_bad_model_file_is_refused(editor, stored_files, text, message):
    answer = imported(editor, text)
    assert (answer.status_code, message in answer.text) == (400, True)
    assert not SavedModel.objects.exists()
    assert not stored_files()


def test_the_page_says_what_each_export_computes(editor, add_table, fit_tree, work):
    rows = "".join(
        f"{name},{age},{int(age > 30 and name > 'N')}\n" for name in ("Mr. A", "Sir. B") for age in (20, 40)
    )
    table = add_table("name,age,y\n" + rows * 5)
    steps = {"title": Extract(column="name", pattern=r"(\w+)\."), "months": Calculated(formula="age * 12")}
    for name, step in steps.items():
        deriving.add(table, name, step, user=editor.user, limits=uploads.limits())
    tree = fit_tree(table, {"target": "y", "ignore": ["name", "age"]}, {"validation": "none"}, prune="none")

    def said(**query):
        page = editor.get(reverse("export", args=[tree.pk]), query).context
        return {*page["computed"]}, {*page["supplied"]}

    assert said() == ({"months"}, {"title"})
    assert said(dialect="duckdb") == said(format="python") == ({"months", "title"}, set())
    assert said(format="pmml", derived="supply") == (set(), {"months", "title"})
    assert 't."age"' in fetched(editor, tree, "sql")
    assert 't."age"' not in fetched(editor, tree, "sql", derived="supply")
    job, page = verified(editor, tree, work)
    assert (job.result["ok"], len(job.result["checks"])) == (True, 5)
    assert "SQLite cannot compute “title”" in page.text
