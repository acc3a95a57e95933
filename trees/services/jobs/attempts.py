"""One attempt at a job, by the worker that has claimed it."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone, translation
from django.utils.module_loading import import_string

from trees import storage
from trees.core.base.errors import NothingFound, RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.models import Job, Team
from trees.services.jobs import states
from trees.services.jobs.handlers import HANDLERS
from trees.storage import disk

log = logging.getLogger(__name__)
_REPORT_EVERY = 0.2  # seconds


class Lost(Exception):
    """The job was cancelled, or given to another worker."""


def run(job_id: str, worker: str) -> None:
    """Do a job, unless it is no longer waiting or its team has no room for it yet."""
    if (job := _claim(job_id, worker)) is None:
        return
    with translation.override(job.language), storage.cache.working():
        try:
            job.refresh_from_db(fields=["arguments"])  # its words were read in the worker's own language
            import_string(HANDLERS[job.kind])(job, _reporter(job))
        except Lost:
            states.end(states.owned(job), Job.State.CANCELLED)  # still ours if its table or model was deleted
        except NothingFound as answer:
            states.owned(job).update(result={"found_nothing": True})
            states.end(states.owned(job), Job.State.FAILED, str(answer))
        except Exception as error:
            if isinstance(error, InterfaceError | OperationalError) and not disk.is_full(error):
                log.warning("Job %s lost the database, and will be tried again: %s", job.pk, error)
                return
            states.end(states.owned(job), Job.State.FAILED, _cause_of(error, job))
    states.send_next(job)


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """Store a job's results in this block, and set its `result`, `result_url`, `file` or `model`."""
    with transaction.atomic():
        if not states.owned(job).update(
            state=Job.State.DONE, progress=1, step="", finished_at=timezone.now()
        ):
            raise Lost
        yield
        job.save(update_fields=["result", "result_url", "file", "model", "dataset"])


def say_compiling(job_id: str, compiling: bool) -> None:
    """Say on a job's page why it stands still, or take that back."""
    step = _("Compiling the engine. This happens once, and takes up to half a minute.")
    if compiling:
        states.running(pk=job_id).update(step=step)
    else:
        states.running(pk=job_id, step=step).update(step="")


def _claim(job_id: str, worker: str) -> Job | None:
    if (job := states.waiting(pk=job_id).first()) is None:
        return None
    with transaction.atomic():
        # One claim at a time in a team, so that two workers cannot both take its last place.
        Team.objects.select_for_update(no_key=True).filter(pk=job.team_id).first()
        now = timezone.now()
        claim = {"state": Job.State.RUNNING, "worker": worker, "touched_at": now, "started_at": now}
        if states.has_room(job) and states.waiting(pk=job_id).update(attempts=F("attempts") + 1, **claim):
            return Job.objects.get(pk=job_id)
    return None


def _reporter(job: Job) -> Progress:
    last = 0.0

    def report(share: float, step: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _REPORT_EVERY:
            last = time.monotonic()
            if not states.owned(job).update(progress=share, step=step, touched_at=timezone.now()):
                raise Lost

    return report


def _cause_of(error: Exception, job: Job) -> str:
    if disk.is_full(error):
        disk.spend_reserve()
        return str(disk.Full())
    if isinstance(error, RulewoodError):
        return str(error)
    if isinstance(error, MemoryError):
        return _("The worker ran out of memory. Try fewer rows or columns.")
    log.error("Job %s failed", job.pk, exc_info=error)
    return _("Something went wrong in Rulewood. The server's log has the details.")
