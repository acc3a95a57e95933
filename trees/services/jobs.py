"""Jobs, from being asked for to being finished exactly once.

A message can be lost or come twice, and a worker can die, so the row decides. An attempt owns its job
only while the row is running with that attempt's number, and stores its result in the same transaction
that marks the job done.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from dtsite.celery import QUICK, SLOW, app
from trees.core.errors import RulewoodError
from trees.core.progress import Progress
from trees.models import Job, Team, Worker

log = logging.getLogger(__name__)

# Each is called with the job and its Progress, and ends in `with finishing(job):`.
HANDLERS = {
    "read": "trees.services.tables.run_read",
    "derive": "trees.services.deriving.run_derive",
    "fit": "trees.services.fitting.run_fit",
    "compare": "trees.services.fitting.run_compare",
}
# Called with a job of the kind once it has failed or been cancelled, wherever that is found out.
CLEAN_UPS = {"read": "trees.services.tables.clean_up_read"}
MAX_ATTEMPTS = 3
STALE = timedelta(seconds=30)  # without a sign of life
QUICK_CELLS = 2_000_000
_REPORT_EVERY = 0.2  # seconds


class Lost(Exception):
    """The job was cancelled, or given to another worker."""


def submit(
    kind: str,
    *,
    team: Team,
    user: Any,
    title: str,
    cells: int,
    arguments: dict[str, Any] | None = None,
    **more: Any,
) -> Job:
    """Queue a job. `cells` is the size of its work, and `more` may be its dataset, model and back_url."""
    job = Job.objects.create(
        kind=kind,
        team=team,
        created_by=user,
        title=title[:300],
        arguments=arguments or {},
        language=translation.get_language(),
        queue=QUICK if cells <= QUICK_CELLS else SLOW,
        **more,
    )
    transaction.on_commit(partial(_send, job))
    return job


def cancel(job: Job) -> None:
    _end(Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED), Job.State.CANCELLED)


def run(job_id: str, worker: str) -> None:
    """Do a job, unless it is no longer waiting."""
    now, waiting = timezone.now(), Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    claim = {"state": Job.State.RUNNING, "worker": worker, "touched_at": now, "started_at": now}
    if not waiting.update(attempts=F("attempts") + 1, **claim):
        return
    if (job := Job.objects.filter(pk=job_id, worker=worker).first()) is None:
        return
    with translation.override(job.language):
        try:
            import_string(HANDLERS[job.kind])(job, _reporter(job))
        except Lost:
            pass
        except RulewoodError as error:
            _end(_owned(job), Job.State.FAILED, str(error))
        except MemoryError:
            _end(_owned(job), Job.State.FAILED, _("The worker ran out of memory. Try fewer rows or columns."))
        except Exception:
            log.exception("Job %s failed", job.pk)
            _end(
                _owned(job),
                Job.State.FAILED,
                _("Something went wrong in Rulewood. The server's log has the details."),
            )


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """Store a job's results in this block, and set its `result`, `result_url`, `file` or `model`."""
    with transaction.atomic():
        if not _owned(job).update(state=Job.State.DONE, progress=1, step="", finished_at=timezone.now()):
            raise Lost
        yield
        job.save(update_fields=["result", "result_url", "file", "model", "dataset"])


def beat(worker: str) -> bool:
    """A worker's sign of life. Gives whether it still owns a job."""
    Worker.objects.update_or_create(name=worker, defaults={"seen_at": timezone.now()})
    return bool(Job.objects.filter(worker=worker, state=Job.State.RUNNING).update(touched_at=timezone.now()))


def any_worker() -> bool:
    return Worker.objects.filter(seen_at__gt=timezone.now() - STALE / 2).exists()


def release(worker: str, *, blameless: bool = False) -> None:
    """A worker is gone. `blameless` if it was told to stop, which costs its job no attempt."""
    Worker.objects.filter(name=worker).delete()
    running = Job.objects.filter(worker=worker, state=Job.State.RUNNING)
    if blameless:
        running.update(attempts=F("attempts") - 1)
    _requeue(running)


def recover() -> None:
    """Take back jobs from silent workers, and send again those whose message may have been lost."""
    long_ago = timezone.now() - STALE
    Worker.objects.filter(seen_at__lt=long_ago).delete()
    _requeue(Job.objects.filter(state=Job.State.RUNNING, touched_at__lt=long_ago))
    for job in Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=long_ago).order_by("created_at"):
        Job.objects.filter(pk=job.pk).update(touched_at=timezone.now())
        _send(job)


def _requeue(running: QuerySet[Job]) -> None:
    for job in running:
        if job.attempts >= MAX_ATTEMPTS:
            with translation.override(job.language):
                cause = _("The worker stopped each time it tried this, most likely for lack of memory.")
            _end(_owned(job), Job.State.FAILED, cause)
        elif _owned(job).update(state=Job.State.QUEUED, progress=0, step="", touched_at=timezone.now()):
            _send(job)


def _send(job: Job) -> None:
    try:
        app.send_task("trees.run_job", [str(job.pk)], queue=job.queue)
    except Exception as error:  # each transport has its own; `recover` sends the job again
        log.warning("The broker did not take job %s: %s", job.pk, error)


def _owned(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts, worker=job.worker)


def _end(jobs: QuerySet[Job], state: str, error: str = "") -> None:
    untidy = list(jobs.filter(kind__in=CLEAN_UPS))
    if jobs.update(state=state, error=error, finished_at=timezone.now()):
        for job in untidy:
            import_string(CLEAN_UPS[job.kind])(job)


def _reporter(job: Job) -> Progress:
    last = 0.0

    def report(share: float, step: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _REPORT_EVERY:
            last = time.monotonic()
            if not _owned(job).update(progress=share, step=step[:300], touched_at=timezone.now()):
                raise Lost

    return report
