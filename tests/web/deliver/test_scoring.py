import csv
from io import StringIO
from math import log

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from trees.models import Job

TRAINING = "code,size,y\n" + "001,1,no\n" * 5 + "002,1,no\n" * 2 + "002,9,yes\n" * 3


@pytest.fixture
def tree(add_table, fit_tree):
    """It splits on size, at 5."""
    return fit_tree(add_table(TRAINING), {"target": "y"}, prune="none")


@pytest.fixture
def score(editor, work):
    def score(model, text, encoding="utf-8"):
        file = SimpleUploadedFile("新客户.csv", text.encode(encoding))
        editor.post(reverse("score", args=[model.pk]), {"file": file})
        return work()

    return score


def rows_of(client, job):
    return list(
        csv.DictReader(
            StringIO(client.get(reverse("job_file", args=[job.pk])).getvalue().decode("utf-8-sig"))
        )
    )


def test_a_file_comes_back_with_its_results(viewer, tree, score):
    job = score(tree, "备注;size\n=1+1;9\n好;2\n坏;oops\n", "gbk")
    assert [[*row.values()] for row in rows_of(viewer, job)] == [
        ["'=1+1", "9", "yes", "0", "1", "2"],
        ["好", "2", "no", "1", "0", "1"],
        ["坏", "oops", "no", "1", "0", "1"],
    ]
    assert (
        "%E6%96%B0%E5%AE%A2%E6%88%B7" in viewer.get(reverse("job_file", args=[job.pk]))["Content-Disposition"]
    )
    page = viewer.get(job.result_url)
    assert "“size” has 1 unreadable cell" in page.text
    assert not page.context["has_rates"]


def test_the_scores_come_above_the_monitor_that_counted_them(viewer, tree, score):
    job = score(tree, "y,size\n" + "no,1\n" * 2 + "yes,9\n" + "no,9\n" * 5 + ",9\nmaybe,9\n")
    page = viewer.get(job.result_url)
    (period,) = page.context["periods"]
    assert (period.rows, period.psi) == (10, pytest.approx(0.5 * log(0.7 / 0.2) + 0.5 * log(0.8 / 0.3)))
    assert "Download the scores" in page.text
    assert job.result_url in viewer.get(reverse("monitor", args=[tree.pk])).text


def test_a_stored_table_is_read_with_the_models_types(editor, add_table, fit_tree, work):
    tree = fit_tree(
        add_table("code,y\n" + "1,no\n" * 3 + "2,yes\n" * 2 + "x,no\ny,no\nz,no\n" * 3), {"target": "y"}
    )
    editor.post(reverse("score", args=[tree.pk]), {"table": add_table("code\n2\n2.0\n1\n").pk})
    job = work()
    assert [row["prediction"] for row in rows_of(editor, job)] == ["yes", "no", "no"]
    assert "not seen in 1 row" in editor.get(job.result_url).text


def test_bins_report_each_column(viewer, add_table, bin_table, score):
    bins = bin_table(add_table("a,b,y\n" + "A,1,0\nB,9,1\n" * 5), "y")
    job = score(bins, "a,b\n" + "A,1\nB,9\n" * 4 + "C,1\nC,9\n")
    assert {*rows_of(viewer, job)[0]} == {"a", "b", "a_bin", "a_woe", "b_bin", "b_woe"}
    assert "“a” has a category that the model has not seen in 2 rows" in viewer.get(job.result_url).text


def test_no_upload_is_left_behind(editor, tree, score, stored_files, django_capture_on_commit_callbacks):
    before = len(stored_files())
    failed = score(tree, "code,y\n001,no\n")
    assert "not in the file: “size”" in failed.error
    assert (len(stored_files()), editor.get(reverse("job_file", args=[failed.pk])).status_code) == (
        before,
        404,
    )
    with django_capture_on_commit_callbacks(execute=True):
        assert score(tree, "size\n1\n").state == Job.State.DONE
    assert len(stored_files()) == before + 1


def test_either_a_file_or_a_table_of_the_team(editor, stranger, tree, add_table):
    url = reverse("score", args=[tree.pk])
    assert "Choose either a file or a table." in editor.post(url, {"rev": 1}).text
    assert editor.post(url, {"table": add_table(TRAINING, by=stranger).pk}).status_code == 404
    assert not Job.objects.filter(kind="score")


@pytest.mark.parametrize(
    ("known", "said"), [("ab", "a category that the model"), ("19", "1 unreadable cell")]
)
def test_the_report_names_a_column_called_items(editor, add_table, fit_tree, score, known, said):
    table = add_table("items,y\n" + f"{known[0]},no\n{known[1]},yes\n" * 5)
    job = score(fit_tree(table, {"target": "y"}, prune="none"), f"items\n{known[0]}\noops\n")
    assert f"“items” has {said}" in editor.get(job.result_url).text


@pytest.fixture
def rates(add_table, fit_tree):
    return fit_tree(add_table("rate,y\n" + "5%,no\n25%,yes\n" * 5), {"target": "y"}, prune="none")


def test_a_question_is_answered_on_the_jobs_page(editor, viewer, rates, score, work):
    asking = score(rates, "rate\n5.0\n25.0\n")
    url = reverse("answer_score", args=[asking.pk])
    assert "5.0 means 5.0%" in editor.get(asking.get_absolute_url()).text
    assert viewer.get(reverse("job_file", args=[asking.pk])).status_code == 404
    assert editor.post(url, {"question-0": 0}).url == editor.post(url, {"question-0": 0}).url
    assert [row["prediction"] for row in rows_of(editor, work())] == ["no", "yes"]


def test_a_job_that_asks_is_not_listed_as_failed(editor, rates, score):
    asking, listing = score(rates, "rate\n5.0\n25.0\n"), reverse("jobs", args=[rates.team_id])
    assert "Needs an answer" in editor.get(listing).text
    editor.post(reverse("answer_score", args=[asking.pk]), {"question-0": 0})
    page = editor.get(listing).text
    assert ("Answered" in page, "Failed" in page) == (True, False)


def test_a_question_about_a_stored_table(editor, rates, add_table, work):
    editor.post(reverse("score", args=[rates.pk]), {"table": add_table("rate\n0.05\n0.25\n").pk})
    editor.post(reverse("answer_score", args=[work().pk]), {"question-0": 1})
    assert [row["prediction"] for row in rows_of(editor, work())] == ["no", "yes"]


def test_a_download_keeps_every_cell_but_as_text(editor, tree, score):
    job = score(tree, '=note,size\n+86-138,9\n"a,\n""b""",2\n,-1\nNA,007\n')
    cells = [(row["'=note"], row["size"]) for row in rows_of(editor, job)]
    assert cells == [("'+86-138", "9"), ('a,\n"b"', "2"), ("", "-1"), ("NA", "007")]
