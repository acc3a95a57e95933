"""Jobs that stop to ask how to read a file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction

from dtsite.celery import QUICK
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.ingest import Question, ReadOptions
from trees.core.ingest.appending import AppendOptions
from trees.core.ingest.questions import answered
from trees.models import Job, User
from trees.services.jobs.submitting import submit


@contextmanager
def asking(job: Job) -> Iterator[None]:
    """Questions about a file that have answers to choose from are kept for the job's page."""
    try:
        yield
    except Question as question:
        if all(one.choices for one in question.questions):
            Job.objects.filter(pk=job.pk).update(result={"questions": question.to_json()})
        raise


@transaction.atomic
def answer(asked: Job, form: Mapping[str, Any], *, user: User) -> Job:
    """The same work again, with the answers to a job's questions. The new job takes over its upload."""
    asked = Job.objects.select_for_update().get(pk=asked.pk)
    if later := asked.result.get("answered_by"):  # the form was sent twice
        return Job.objects.get(pk=later)
    if not asked.asks:
        raise RulewoodError(_("This job cannot be tried again. Start a new one."))
    kind = AppendOptions if asked.kind == "append" else ReadOptions
    options = answered(kind.of(**asked.arguments["options"]), asked.result["questions"], form)
    job = submit(
        asked.kind,
        team=asked.team,
        user=user,
        title=asked.title,
        cells=0 if asked.queue == QUICK else settings.QUICK_CELLS + 1,
        arguments=asked.arguments | {"options": options.model_dump(mode="json")},
        **{name: getattr(asked, name) for name in ("dataset", "model", "back_url")},
        file=asked.file.name,
    )
    Job.objects.filter(pk=asked.pk).update(file="", result={"answered_by": str(job.pk)})
    return job
