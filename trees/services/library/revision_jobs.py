"""Jobs that work on one revision of a model, whatever becomes of the model meanwhile, or make the first."""

from typing import Any

from django.urls import reverse

from trees.models import Job, Revision
from trees.services import jobs
from trees.services.library import revisions


def submit(
    kind: str, revision: Revision, title: str, tab: str, arguments: dict[str, Any] | None = None, **more: Any
) -> Job:
    """`tab` is the URL name of the page to go back to, and `more` is as for `jobs.submit`."""
    model = revision.model
    back_url = f"{reverse(tab, args=[model.pk])}?rev={revision.number}"
    arguments = {**(arguments or {}), "revision": revision.number}
    return jobs.submit(
        kind, team=model.team, title=title, arguments=arguments, model=model, back_url=back_url, **more
    )


def finish_with_model(job: Job, first: revisions.Draft, **fields: Any) -> None:
    """In place of `jobs.finishing`. `fields` are as for `revisions.create`."""
    with jobs.finishing(job):
        job.model = revisions.create(first, user=job.created_by, **fields)
        job.result_url = job.model.get_absolute_url()


def revision_of(job: Job) -> Revision:
    if job.model is None:
        raise jobs.Lost
    return job.model.revisions.get(number=job.arguments["revision"])
