"""Which workers are alive, and what becomes of the jobs of those that are not."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from trees.core.base.i18n import _, gettext_noop
from trees.models import Job, Worker
from trees.services.jobs import states

MAX_ATTEMPTS = 3
TOO_BIG = gettext_noop(
    "This needed more than the {limit:,} MB that a job may use. Try fewer rows or columns."
)
TOO_SLOW = gettext_noop("This took more than the {limit:,} seconds that a job may take. Try a smaller one.")


def beat(worker: str, queues: str, job_id: str | None) -> bool:
    """A sign of life from a worker, and from the job that it is doing. Gives whether it still owns that."""
    now = timezone.now()
    if not Worker.objects.filter(name=worker).update(seen_at=now, queues=queues):
        Worker.objects.create(name=worker, seen_at=now, queues=queues)
    return bool(job_id and states.running(pk=job_id, worker=worker).update(touched_at=now))


def any_worker(queue: str = "") -> bool:
    return Worker.objects.filter(
        seen_at__gt=_ago(settings.STALE_SECONDS / 2), queues__contains=queue
    ).exists()


def busy_workers() -> set[str]:
    return {*states.running().order_by().values_list("worker", flat=True)}


def release(worker: str, *, blameless: bool = False) -> None:
    """A worker is gone. `blameless` if it was told to stop, which costs its job no attempt."""
    Worker.objects.filter(name=worker).delete()
    if blameless:
        states.running(worker=worker).update(attempts=F("attempts") - 1)
    _take_back(states.running(worker=worker))


def stop_for_memory(worker: str, limit: int) -> bool:
    """Fail the job of a worker that has grown past `limit` bytes. Gives whether it had one."""
    return _fail(states.running(worker=worker), _(TOO_BIG).format(limit=limit >> 20))


def excuse(workers: list[str], asleep: datetime, awake: datetime) -> None:
    """These workers' machine slept between two moments, so their jobs were neither slow nor silent."""
    pause = awake - asleep
    begun_before = states.running(worker__in=workers, started_at__lt=asleep + pause / 2)
    begun_before.update(started_at=F("started_at") + pause, touched_at=awake)


def recover(now: datetime | None = None) -> None:
    """End jobs that are overdue, take back those of silent workers, and make up for lost messages.

    `now` is when the caller last knew that the machine had not slept.
    """
    long_ago = _ago(settings.STALE_SECONDS, now)
    Worker.objects.filter(seen_at__lt=long_ago).delete()
    if not Job.objects.filter(state__in=Job.UNFINISHED).exists():
        return
    _fail(
        states.running(started_at__lt=_ago(settings.JOB_SECONDS, now)),
        _(TOO_SLOW).format(limit=settings.JOB_SECONDS),
    )
    _take_back(states.running(touched_at__lt=long_ago))
    # While a worker is idle, a job that has waited long has no message. While none is, more would pile up.
    idle = Worker.objects.exclude(name__in=states.running().values("worker"))
    queues = {queue for worker in idle for queue in worker.queues.split(",")}
    for job in states.waiting(queue__in=queues, touched_at__lt=long_ago):
        Job.objects.filter(pk=job.pk).update(touched_at=timezone.now())
        states.send(job)


def _take_back(running: QuerySet[Job]) -> None:
    cause = _("The worker stopped each time it tried this, most likely for lack of memory.")
    _fail(running.filter(attempts__gte=MAX_ATTEMPTS), cause)
    for job in running.filter(attempts__lt=MAX_ATTEMPTS):
        states.queue_again(states.owned(job), job)


def _fail(running: QuerySet[Job], cause: str) -> bool:
    """Gives whether there were any."""
    for job in running:
        states.end(states.owned(job), Job.State.FAILED, cause)
        states.send_next(job)
    return bool(running)


def _ago(seconds: float, now: datetime | None = None) -> datetime:
    return (now or timezone.now()) - timedelta(seconds=seconds)
