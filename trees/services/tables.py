"""Uploading and reading tables."""

from functools import partial
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from trees import storage
from trees.core.ingest import Limits, Question, ReadOptions, read_table
from trees.core.parquet import save_table
from trees.core.progress import Progress, part, silent
from trees.core.roles import Roles
from trees.models import Dataset, Job, Snapshot, Team
from trees.models.library import NAME_LENGTH
from trees.samples import SampleTable
from trees.services import jobs

READ_AT_ONCE = 1 << 20  # bytes; a larger file goes to a worker


def limits() -> Limits:
    return Limits.of(**settings.TABLE_LIMITS)


def upload(*, team: Team, user: Any, file: "File[Any]", name: str = "") -> Dataset | Job:
    """Store a file and read it, or give the job that will. A file that cannot be read is not kept."""
    limits().check(bytes=file.size)
    filename = PurePath(file.name or "table").name
    with storage.Batch() as batch:
        dataset = Dataset.objects.create(
            team=team,
            created_by=user,
            name=(name or PurePath(filename).stem)[:NAME_LENGTH],
            original=batch.save("originals", file),
            filename=filename[-255:],
            size=file.size,
        )
    try:
        return read(dataset, user=user, options=ReadOptions.of())
    except Exception:
        discard(dataset)
        raise


def add_sample(*, team: Team, user: Any, sample: SampleTable) -> Dataset | Job:
    with sample.path.open("rb") as file:
        added = upload(team=team, user=user, file=File(file), name=str(sample.title))
    if isinstance(added, Dataset):
        set_roles(added, Roles.of(target=sample.target))
    return added


def read(dataset: Dataset, *, user: Any, options: ReadOptions) -> Dataset | Job:
    """Read the original file again. Models keep the reading that they were fitted to."""
    if dataset.size <= READ_AT_ONCE:
        _read(dataset, options, silent, None)
        return dataset
    title = _("Reading {name}").format(name=dataset.name)
    arguments = options.model_dump(mode="json")
    return jobs.submit(
        "read",
        team=dataset.team,
        user=user,
        title=title,
        cells=dataset.size // 8,
        arguments=arguments,
        dataset=dataset,
    )


def run_read(job: Job, progress: Progress) -> None:
    if (dataset := job.dataset) is None:
        raise jobs.Lost
    job.result_url = dataset.get_absolute_url()
    _read(dataset, ReadOptions.of(**job.arguments), progress, job)


def set_roles(dataset: Dataset, roles: Roles) -> None:
    dataset.roles = roles.model_dump(mode="json")
    dataset.save(update_fields=["roles", "updated_at"])


def discard(dataset: Dataset) -> None:
    """Remove an upload that was never read."""
    dataset.original.delete(save=False)
    dataset.delete()


def _read(dataset: Dataset, options: ReadOptions, progress: Progress, job: Job | None) -> None:
    dataset.options, dataset.questions, snapshot = options.model_dump(mode="json"), [], None
    with storage.Batch() as batch:
        try:
            with storage.local_path(dataset.original) as path:
                reading = read_table(path, options, limits=limits(), progress=part(progress, 0, 0.85))
        except Question as question:
            dataset.questions = [
                {"text": str(one), "choices": [vars(choice) for choice in one.choices]}
                for one in question.questions
            ]
        else:
            progress(0.85, _("Storing the table"))
            snapshot = Snapshot(
                dataset=dataset,
                file=batch.write("tables", partial(save_table, reading.table)),
                options=dataset.options,
                report=reading.report.model_dump(mode="json"),
                rows=reading.table.n_rows,
                columns=len(reading.table.columns),
            )
        with jobs.finishing(job) if job else transaction.atomic():
            if snapshot:
                snapshot.save()
                dataset.current = snapshot
            dataset.save(update_fields=["options", "questions", "current", "updated_at"])
