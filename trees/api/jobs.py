from uuid import UUID

from django.http.response import HttpResponseBase
from ninja import Router

from trees import access
from trees.api.auth import writer
from trees.api.schemas import JobOut
from trees.http import Request, job_download
from trees.models import Job, Role
from trees.services import jobs
from trees.storage import bounds

router = Router(tags=["Jobs"])


@router.get("/jobs/{uuid:job}", response=JobOut)
def get_job(request: Request, job: UUID) -> Job:
    """Ask until the `state` is `done`, `failed` or `cancelled`."""
    return _job(request, job)


@router.post("/jobs/{uuid:job}/cancel", response=JobOut, auth=writer)
def cancel_job(request: Request, job: UUID) -> Job:
    """A job that has already ended stays as it is."""
    found = _job(request, job, Role.EDITOR)
    jobs.cancel(found)
    return Job.objects.get(pk=found.pk)


@router.get("/jobs/{uuid:job}/file")
def job_file(request: Request, job: UUID) -> HttpResponseBase:
    return job_download(access.job(request.user, job))


def _job(request: Request, pk: UUID, need: Role = Role.VIEWER) -> Job:
    """For an answer that holds its whole result."""
    job = access.job(request.user, pk, need)
    bounds.check(bounds.of_result(job))
    return job
