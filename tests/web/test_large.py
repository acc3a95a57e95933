"""Above a small size, files are made by a job, and by one however often they are asked for."""

import io
import json
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from python_calamine import CalamineWorkbook

from tests.web.test_api import Program
from trees.http import WaitingRoom
from trees.models import Job, SavedModel
from trees.services import jobs, results
from trees.services.library import sharing
from trees.services.tables import uploads
from trees.storage import bounds

BROWSER = {"Accept": "text/html,*/*"}
RULE = "Outlook = Sunny and Humidity = High"


@pytest.fixture
def tree(add_table, fit_tree, monkeypatch):
    """Quinlan's, which then counts as large."""
    fitted = fit_tree(add_table("play_ball"), algorithm="id3")
    monkeypatch.setattr(bounds, "SMALL", 0)
    return fitted


@pytest.fixture
def worker(monkeypatch, work):
    """One that does the jobs while a request waits."""
    jobs.beat("test", "quick,slow", None)
    monkeypatch.setattr(results.time, "sleep", lambda seconds: work())


def test_the_tab_and_the_download_share_one_job(tree, viewer, editor, work):
    tab = reverse("export", args=[tree.pk]) + "?format=xlsx"
    file = reverse("export_file", args=[tree.pk, "xlsx"])
    for person in (viewer, editor) * 4:
        assert "a worker is writing" in person.get(tab).text
        job = Job.objects.get(kind="export")
        assert person.get(file, headers=BROWSER).url == job.get_absolute_url()
    work()
    assert RULE in viewer.get(tab).text
    book = CalamineWorkbook.from_filelike(io.BytesIO(viewer.get(file, headers=BROWSER).getvalue()))
    assert RULE in {
        cell for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python() for cell in row
    }
    assert Job.objects.filter(kind="export").count() == 1


def test_other_options_and_languages_are_other_files(tree, viewer, worker):
    url = reverse("export_file", args=[tree.pk, "sql"])
    assert b"days" in viewer.get(url, {"table": "days"}).getvalue()
    assert b"days" not in viewer.get(url).getvalue()
    url = reverse("export_file", args=[tree.pk, "text"])
    assert RULE in viewer.get(url).getvalue().decode()
    assert RULE not in viewer.get(url, headers={"Accept-Language": "zh-hans"}).getvalue().decode()
    picture = viewer.get(reverse("export_file", args=[tree.pk, "dot"]), {"unfolded": "0"}).getvalue()
    assert (b"Sunny" in picture, b"High" in picture) == (True, False)


def test_a_program_gets_the_file_as_its_answer(tree, viewer, worker):
    api, url = Program(viewer, can_write=False), f"/api/models/{tree.pk}/revisions/latest/export"
    assert all(RULE.encode() in api.get(f"{url}/text").getvalue() for _ in range(3))
    assert api.get(f"{url}/sql?dialect=sqlit").status_code == api.get(f"{url}/txt").status_code == 400
    assert Job.objects.filter(kind="export").count() == 1


def test_without_a_worker_a_program_is_told_to_come_back(tree, viewer, settings):
    settings.STALE_SECONDS = 0
    answer = Program(viewer).get(f"/api/models/{tree.pk}/revisions/latest/export/text")
    assert (answer.status_code, "Retry-After" in answer, "No worker" in answer.json()["error"]) == (
        429,
        True,
        True,
    )


def test_a_link_never_gets_the_teams_own_file(tree, owner, worker):
    link = sharing.create_link(tree.current, user=owner.user, title="Shared", days=None)
    own = json.loads(owner.get(reverse("export_file", args=[tree.pk, "json"])).getvalue())
    shared = json.loads(Client().get(reverse("shared_file", args=[link.secret, "json"])).getvalue())
    assert (len(own["columns"]), len(shared["columns"])) == (4, 3)  # no split tests the temperature


def test_a_failure_is_told_and_is_tried_again_only_later(tree, viewer, monkeypatch, work):
    tab = reverse("export", args=[tree.pk])
    with monkeypatch.context() as patch:
        patch.setattr("trees.services.deliver.exports.export", lambda *given, **options: bytes(1 << 60))
        viewer.get(tab)
        work()
    assert "ran out of memory" in viewer.get(tab).text
    Job.objects.update(finished_at=timezone.now() - timedelta(minutes=2))
    viewer.get(tab)
    work()
    assert "SELECT" in viewer.get(tab).text


def test_a_nodes_rows_come_from_a_job(tree, viewer, work):
    url = reverse("node_rows_file", args=[tree.pk, 0])
    assert viewer.get(url).url == viewer.get(url).url == work().get_absolute_url()
    assert len(viewer.get(url).getvalue().splitlines()) == 1 + 14


def test_an_import_is_a_job_that_leaves_no_upload(
    tree, owner, work, stored_files, django_capture_on_commit_callbacks
):
    whole, url = json.loads(tree.current.file.read()), reverse("import_model", args=[owner.team.pk])
    before = len(stored_files())
    for model, error, files in ((whole | {"nodes": [{}] * 100}, "damaged", 0), (whole, "", 1)):
        owner.post(url, {"model_file": ContentFile(json.dumps(model).encode(), "days.json")})
        assert not SavedModel.objects.filter(name="days").exists()
        with django_capture_on_commit_callbacks(execute=True):
            job = work()
        assert (error in job.error, len(stored_files()) - before) == (True, files)
    assert job.result_url == SavedModel.objects.get(name="days").get_absolute_url()


def test_a_small_file_of_many_columns_is_read_by_a_job(owner, work):
    lines = [[f"c{column}" for column in range(400)], *([str(row)] * 400 for row in range(3))]
    file = ContentFile("\n".join(map(",".join, lines)).encode(), "wide.csv")
    assert isinstance(uploads.upload(team=owner.team, user=owner.user, file=file), Job)
    assert work().dataset.current.columns == 400


def test_one_asker_cannot_take_every_waiting_place():
    room, one, other = WaitingRoom(), {"REMOTE_ADDR": "1"}, {"REMOTE_ADDR": "2"}
    with ExitStack() as waiting:
        for _ in range(16):
            waiting.enter_context(room.place(one))
        with pytest.raises(jobs.TooMany):
            waiting.enter_context(room.place(one))
        waiting.enter_context(room.place(other))
    with room.place(one):
        pass
