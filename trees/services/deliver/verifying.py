"""Running a revision's exports on a worker, to prove that they agree with the app."""

from dataclasses import asdict
from functools import partial

from django.utils.translation import gettext as _

from trees import storage
from trees.core.base.progress import Progress
from trees.core.export.reports.csv import write_table
from trees.core.verify import verify
from trees.models import Job, Revision, User
from trees.services import jobs
from trees.services.library import revision_jobs

_LONGEST_QUERY = 400  # to fit in Job.result_url
_COST = 5  # times a fit's, roughly; it only picks the queue


def start_verify(revision: Revision, *, user: User, query: str = "") -> Job:
    """`query` is added to the address of the export page that shows the result."""
    model = revision.model
    title = _("Verifying the exports of {name}").format(name=model.name)
    cells = _COST * model.snapshot.cells if model.snapshot else 0
    return revision_jobs.submit("verify", revision, title, "export", {"query": query}, user=user, cells=cells)


def run_verify(job: Job, progress: Progress) -> None:
    progress(0.1, _("Running the SQL and the Python"))
    revision = revision_jobs.revision_of(job)
    snapshot = revision.model.snapshot
    report = verify(storage.content_of(revision), storage.table_of(snapshot) if snapshot else None)
    job.result = {
        "filename": _("{name}, test cases").format(name=revision.model.name) + ".csv",
        "ok": report.ok,
        "table_rows": report.table_rows,
        "made_up_rows": len(report.cases),
        "checks": [asdict(check) | {"ok": check.ok} for check in report.checks],
    }
    with storage.Batch() as batch:
        cases = batch.write("results", partial(write_table, report.cases, bom=True))
        with jobs.finishing(job):
            query = job.arguments["query"]
            job.file = cases
            job.result_url = f"{job.back_url}&{query}" if 0 < len(query) <= _LONGEST_QUERY else job.back_url


def last_verified(revision: Revision) -> Job | None:
    done = revision.model.jobs.filter(kind="verify", state=Job.State.DONE)
    return done.filter(arguments__revision=revision.number).first()
