"""Files that a job makes because someone asked to see them: once, however often they ask."""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from importlib.metadata import version
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import get_language

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.models import Job, Revision, Team
from trees.services import jobs
from trees.services.library import revision_jobs

KINDS = ("export", "node_rows", "swap_rows", "report")
_VERSION = version("rulewood")  # a later one may write the same file better
_FAILURE_STANDS = timedelta(minutes=1)
_LOOK_EVERY = 0.2  # seconds


def asked(kind: str, revision: Revision, title: str, tab: str, arguments: dict[str, Any], **more: Any) -> Job:
    """The job that is making this file or has made it, or else a new one. See `revision_jobs.submit`."""
    model = revision.model
    same = revision.number, revision.snapshot_id, revision.second_id, arguments, get_language(), _VERSION
    key = hashlib.sha256(json.dumps(same, sort_keys=True, default=str).encode()).hexdigest()
    stale = Q(state__in=Job.STOPPED, finished_at__lt=timezone.now() - _FAILURE_STANDS)
    earlier = model.jobs.filter(kind=kind, arguments__key=key).exclude(stale)
    if job := earlier.first():
        return job
    with transaction.atomic():
        # One at a time in a team, so that of two who ask together the second finds the first one's.
        Team.objects.select_for_update(no_key=True).filter(pk=model.team_id).first()
        return earlier.first() or revision_jobs.submit(
            kind, revision, title, tab, arguments | {"key": key}, **more
        )


def finish(job: Job, writer: Callable[[IO[bytes]], object], filename: str, **result: Any) -> None:
    with storage.Batch() as batch:
        file = batch.write("results", writer)
        with jobs.finishing(job):
            job.file, job.result = file, {"filename": filename, **result}


def awaited(job: Job) -> Job:
    """The job once it is done, for a program that expects the file in answer to its request."""
    unfinished = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    worker_seen = time.monotonic()
    while unfinished.exists():
        if jobs.any_worker(job.queue):
            worker_seen = time.monotonic()
        elif time.monotonic() - worker_seen > 2 * settings.STALE_SECONDS:  # one may be starting
            raise jobs.TooMany(_("No worker is ready to make this file. Try again in a moment."))
        time.sleep(_LOOK_EVERY)
    return done(Job.objects.filter(pk=job.pk).first() or job)


def done(job: Job) -> Job:
    """A job that has ended, or the reason why it has no file."""
    if not job.has_download:
        raise RulewoodError(job.error or _("Making this file was cancelled. Ask again in a minute."))
    return job
