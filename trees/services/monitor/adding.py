"""The jobs that bring new rows, or a counting query's result, to a model's history."""

from datetime import date
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import DAY
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.ingest import ReadOptions
from trees.core.ingest.reading import DEFAULT_OPTIONS
from trees.core.monitor.overlap import span_of
from trees.core.monitor.results import read_result
from trees.models import Dataset, Job, MonitorBatch, Revision, User
from trees.services import jobs
from trees.services.deliver import scoring
from trees.services.library import revision_jobs
from trees.services.monitor import batches
from trees.services.monitor.histories import history
from trees.services.tables import snapshots, uploads


def add(
    revision: Revision,
    rows: "File[Any] | Dataset",
    *,
    user: User,
    by: str = "",
    outcomes_until: date | None = None,
    adds: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Job:
    """Without `by`, the date column is looked for. The job holds an upload until the batch takes it over."""
    asked: dict[str, Any] = {**batches.Dating(by, outcomes_until).arguments, "adds": adds}
    if isinstance(rows, Dataset):
        snapshot = snapshots.current_of(rows)
        asked |= {"name": rows.name, "options": snapshot.options}
        return _submit(revision, asked, user=user, cells=snapshot.cells, dataset=rows)
    uploads.limits().check(bytes=rows.size)
    asked |= {
        "name": PurePath(rows.name or "").name or _("table"),
        "options": options.model_dump(mode="json"),
    }
    with storage.Batch() as files:
        return _submit(revision, asked, user=user, cells=rows.size // 4, file=files.save("uploads", rows))


def recount(revision: Revision, *, user: User) -> Job:
    """The batches that other revisions counted, as far as their rows are still here."""
    if not (own := [batch for batch in history(revision).uncounted if batch.has_rows]):
        raise RulewoodError(_("No other batch has its rows here, so there is nothing to count."))
    cells = sum(batch.dataset.size if batch.dataset else batch.file.size for batch in own) // 4
    title = _("Counting earlier batches with {model}").format(model=revision.model.name)
    return revision_jobs.submit("recount", revision, title, "monitor", user=user, cells=cells)


def page_url(revision: Revision) -> str:
    query = "" if revision.pk == revision.model.current_id else f"?rev={revision.number}"
    return reverse("monitor", args=[revision.model_id]) + query


def run_add(job: Job, progress: Progress) -> None:
    revision, upload = revision_jobs.revision_of(job), str(job.file.name or "")
    batch = batches.draft(job, revision, MonitorBatch.Origin.ADDED)
    batch.adds = job.arguments["adds"]
    counted = _of_result(job, revision, batch)
    if counted is None:
        batch.file = upload
        counted = _of_rows(job, revision, batch, progress)
    with jobs.finishing(job):
        stored = batches.store(counted)
        job.file, job.result_url = "", page_url(revision)
        job.result = {"batch": str(stored.pk), "rows": counted.count.rows, "notes": batch.notes}
    if upload and not batch.file:
        storage.remove([upload])


def run_recount(job: Job, progress: Progress) -> None:
    revision, counts, problems = revision_jobs.revision_of(job), [], []
    own = [batch for batch in history(revision).uncounted if batch.has_rows]
    for i, batch in enumerate(own):
        # As the job that brought it, for what reads a job's rows.
        source = Job(
            team=job.team, arguments={"options": batch.options}, dataset=batch.dataset, file=batch.file.name
        )
        try:
            counts.append(_of_rows(source, revision, batch, part(progress, i / len(own), (i + 1) / len(own))))
        except RulewoodError as error:
            problems.append(_("“{name}” cannot be counted. {cause}").format(name=batch.name, cause=error))
    if problems and not counts:
        raise RulewoodError(problems[0])
    with jobs.finishing(job):
        for counted in counts:
            batches.store_recount(counted)
        job.result, job.result_url = {"batches": len(counts), "notes": problems}, page_url(revision)


def _submit(revision: Revision, arguments: dict[str, Any], **more: Any) -> Job:
    title = _("Adding {table} to the monitor of {model}").format(
        table=arguments["name"], model=revision.model.name
    )
    return revision_jobs.submit("monitor", revision, title, "monitor", arguments, **more)


def _of_rows(job: Job, revision: Revision, batch: MonitorBatch, progress: Progress) -> batches.Counted:
    with jobs.asking(job):
        reading = scoring.read(job, revision, part(progress, 0, 0.7))
        progress(0.7, _("Counting the rows"))
        is_known_undated = not batch.by and not batch._state.adding
        dates = None if is_known_undated else batches.dates_for(batch, revision, reading)
    batch.notes = [*reading.notes]
    return batches.of_rows(batch, revision, reading, dates)


def _of_result(job: Job, revision: Revision, batch: MonitorBatch) -> batches.Counted | None:
    """None if the file holds rows."""
    if not job.file:
        return None
    with storage.local_path(job.file) as path:
        tally = read_result(path, storage.content_of(revision), uploads.limits())
    if tally is None:
        return None
    batch.origin, span = MonitorBatch.Origin.QUERY, span_of(tally.days * float(DAY), monthly=tally.monthly)
    return batches.of_tally(
        batch, revision, tally, span, sha256(tally.to_json()["entries"].encode()).hexdigest()
    )
