"""What a user does with a job: ask for it, cancel it, try it again."""

from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import translation

from dtsite.celery import QUICK, SLOW
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.models import Job, Team, User
from trees.services.jobs import states
from trees.services.jobs.handlers import CLEAN_UPS


class TooMany(RulewoodError):
    """As much work is waiting as may. The same request can succeed later."""


def submit(
    kind: str,
    *,
    team: Team,
    user: User | None,
    title: str,
    cells: int,
    arguments: dict[str, Any] | None = None,
    **more: Any,
) -> Job:
    """Queue a job. `cells` is the size of its work, and `more` may be its dataset, model and back_url."""
    _check_room(team)
    job = Job.objects.create(
        kind=kind,
        team=team,
        created_by=user,
        title=title,
        arguments=arguments or {},
        language=translation.get_language() or settings.LANGUAGE_CODE,
        queue=QUICK if cells <= settings.QUICK_CELLS else SLOW,
        **more,
    )
    transaction.on_commit(partial(states.send, job))
    return job


def with_form(job: Job, url: str) -> Job:
    """Going back from the job leads to this form, filled in as the job was asked for."""
    job.back_url = f"{url}{'&' if '?' in url else '?'}job={job.pk}"
    job.save(update_fields=["back_url"])
    return job


def cancel(job: Job) -> None:
    states.end(Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED), Job.State.CANCELLED)


def can_retry(job: Job) -> bool:
    """Not if its upload was cleaned away, or its table or model is in the trash."""
    if job.state not in Job.STOPPED or (job.kind in CLEAN_UPS and job.dataset is None):
        return False
    if job.kind == "append":  # it has a table, but its upload is gone too
        return False
    if job.found_nothing:  # it would find the same again
        return False
    return not any(item and item.trashed_at for item in (job.dataset, job.model))


def retry(job: Job, *, user: User) -> None:
    if not can_retry(job):
        raise RulewoodError(_("This job cannot be tried again. Start a new one."))
    _check_room(job.team)
    fresh = {"attempts": 0, "error": "", "worker": "", "started_at": None, "finished_at": None}
    states.queue_again(Job.objects.filter(pk=job.pk, state__in=Job.STOPPED), job, created_by=user, **fresh)


def _check_room(team: Team) -> None:
    if states.waiting(team=team).count() >= settings.TEAM_WAITING_JOBS:
        message = _("Your team already has {limit} jobs waiting, which is the most. Wait, or cancel some.")
        raise TooMany(message.format(limit=settings.TEAM_WAITING_JOBS))
