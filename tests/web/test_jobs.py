"""The life of a job in one process. tests/system does the same with real workers and brokers."""

import errno
from datetime import timedelta

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import DatabaseError, OperationalError
from django.urls import reverse
from django.utils import timezone, translation

from dtsite.celery import app
from trees.core.base.errors import RulewoodError
from trees.core.data.roles import Roles
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.models import Dataset, Job, Revision, SavedModel, Snapshot
from trees.services import jobs
from trees.services.library import trash
from trees.services.library.source import Source
from trees.services.tree import fitting

LONG_AGO = timezone.now() - timedelta(days=1)


@pytest.fixture
def start(owner, add_table):
    def start(by=owner):
        table = by.team.datasets.first() or add_table("play_ball", by=by)
        source = Source(table.current, Roles.of(**table.roles), Validation.of())
        return fitting.start_fit(source, TreeParams.of(), user=by.user)

    return start


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(app, "send_task", lambda name, arguments, queue: messages.extend(arguments))
    return messages


def claimed(job, worker="busy", **more):
    Job.objects.filter(pk=job.pk).update(state="running", worker=worker, attempts=1, **more)
    return now(job)


def now(job):
    return Job.objects.get(pk=job.pk)


def run(job):
    jobs.run(str(job.pk), "test")
    return now(job)


def test_a_worker_that_was_given_up_stores_nothing(start, stored_files):
    slow = claimed(start(), touched_at=LONG_AGO)
    jobs.recover()
    assert (run(slow).state, now(slow).attempts) == ("done", 2)
    files = stored_files()
    with pytest.raises(jobs.Lost):
        fitting.run_fit(slow, lambda *_: None)
    assert (SavedModel.objects.count(), stored_files()) == (1, files)


def test_a_worker_keeps_alive_only_the_job_that_it_is_doing(start):
    dropped = claimed(start(), touched_at=LONG_AGO)
    assert not jobs.beat("busy", "quick", None)
    jobs.recover()
    assert now(dropped).state == "queued"


def test_losing_the_database_is_not_the_jobs_fault(start, monkeypatch):
    def away(*_):
        raise OperationalError

    job = start()
    monkeypatch.setattr(fitting, "fit_and_report", away)
    assert run(job).state == "running"
    monkeypatch.undo()
    jobs.release("test")
    assert run(job).state == "done"


def test_a_job_has_a_time_limit(start):
    late, fresh = claimed(start(), started_at=LONG_AGO), claimed(start(), started_at=timezone.now())
    jobs.recover()
    assert (now(late).state, now(fresh).state) == ("failed", "running")
    assert "more than the 3,600 seconds" in now(late).error


def test_a_team_runs_only_so_many_at_once(start, stranger, settings, sent):
    settings.TEAM_JOBS = 1
    big, small, waiting = claimed(start(), queue="slow"), start(), start()
    assert run(small).state == "done"
    assert sent == [str(waiting.pk)]
    claimed(big, queue="quick")
    assert (run(waiting).state, run(start(stranger)).state) == ("queued", "done")
    jobs.cancel(big)
    assert run(waiting).state == "done"


def test_many_folds_make_a_small_table_a_big_job(owner, add_table):
    table = add_table("credit-g")
    source = Source(table.current, Roles.of(**table.roles), Validation.of(validation="kfold", folds=50))
    started = [fitting.start_fit(source, TreeParams.of(cv=folds), user=owner.user) for folds in (2, 50)]
    assert [job.queue for job in started] == ["quick", "slow"]


def test_a_team_queues_only_so_many(start, owner, settings):
    settings.TEAM_WAITING_JOBS = 1
    jobs.cancel(cancelled := start())
    start()
    with pytest.raises(jobs.TooMany, match="already has 1 job"):
        start()
    assert owner.post(reverse("retry_job", args=[cancelled.pk])).status_code == 429


def test_a_message_is_sent_again_only_while_a_worker_is_idle(start, sent):
    waiting = start()
    Job.objects.update(touched_at=LONG_AGO)
    jobs.beat("busy", "quick,slow", str(claimed(start()).pk))
    jobs.beat("other", "slow", None)
    jobs.recover()
    assert sent == []
    jobs.beat("idle", "quick", None)
    jobs.recover()
    assert sent == [str(waiting.pk)]


def test_the_page_shows_the_cause_and_offers_another_try(start, owner, viewer, team):
    job = claimed(start())
    jobs.stop_for_memory("busy", 64 << 20)
    url, retry = reverse("jobs", args=[team.pk]), reverse("retry_job", args=[job.pk])
    assert "more than the 64 MB" in viewer.get(url).text
    assert (retry in owner.get(url).text, retry in viewer.get(url).text) == (True, False)
    assert owner.post(retry, {"listed": ""}).url == url
    assert (run(job).state, now(job).error) == ("done", "")
    assert owner.post(retry).status_code == 400


def test_the_trash_cancels_a_tables_jobs(start, owner):
    job = start()
    trash.put(job.dataset, user=owner.user)
    assert run(job).state == "cancelled"
    assert not jobs.can_retry(now(job))


@pytest.fixture
def fail_writing(monkeypatch):
    """Makes a folder's files end halfway as on a full disk, or a kind of row fail to be saved."""
    save = FileSystemStorage._save

    def fail_writing(what):
        def full_disk(storage, name, content):
            saved = save(storage, name, content)
            if name.startswith(what):
                raise OSError(errno.ENOSPC, "No space left on device")
            return saved

        def refuse(*_, **__):
            raise DatabaseError

        monkeypatch.setattr(
            *((FileSystemStorage, "_save", full_disk) if isinstance(what, str) else (what, "save", refuse))
        )

    return fail_writing


@pytest.mark.parametrize("what", ["originals", "tables", Dataset, Snapshot])
def test_a_failed_write_leaves_no_half_table(what, fail_writing, add_table, stored_files):
    fail_writing(what)
    with pytest.raises((OSError, DatabaseError, RulewoodError)):
        add_table("play_ball")
    assert (Dataset.objects.count(), stored_files()) == (0, [])


@pytest.mark.parametrize("what", ["models", Revision])
def test_a_failed_write_leaves_no_half_model(what, fail_writing, start, stored_files):
    job, files = start(), stored_files()
    fail_writing(what)
    assert run(job).state == "failed"
    assert ("disk is full" in now(job).error) == (what == "models")
    assert (SavedModel.objects.count(), stored_files()) == (0, files)


def test_a_job_that_waits_for_the_compiler_says_so_in_the_readers_language(start):
    job = claimed(start())
    jobs.say_compiling(str(job.pk), True)
    assert "Compiling" in now(job).step
    with translation.override("zh-hans"):
        assert "编译" in now(job).step
    jobs.say_compiling(str(job.pk), False)
    assert now(job).step == ""
    claimed(job, step="Growing")
    jobs.say_compiling(str(job.pk), False)
    assert now(job).step == "Growing"
