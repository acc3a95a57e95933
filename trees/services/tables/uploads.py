"""Uploading and reading tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.core.files import File
from django.urls import reverse

from trees import storage
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part, silent
from trees.core.base.translated import plain
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.ingest import Limits, Question, ReadOptions, Report, read_table
from trees.core.ingest.formats import extent_of
from trees.core.swap.words import Meaning, word_for
from trees.models import Dataset, Job, Team, User
from trees.models.library import NAME_LENGTH
from trees.samples import SampleTable
from trees.services import jobs
from trees.services.library import changes
from trees.services.library.champions import Champion
from trees.services.tables import deriving, snapshots, versions
from trees.services.tables.roles import set_roles
from trees.storage import bounds

READ_AT_ONCE = 1 << 20  # bytes when unpacked; a file that may be larger goes to a worker


class _TooWide(Exception):
    def __init__(self, cost: int) -> None:
        self.cost = cost


class _AtOnce(Limits):
    """How wide a file is shows only once its reading has begun."""

    def check(self, **sizes: int) -> None:
        super().check(**sizes)
        if not bounds.is_small(cost := bounds.of_columns(sizes.get("columns", 0))):
            raise _TooWide(cost)


def limits() -> Limits:
    return Limits.of(**settings.TABLE_LIMITS)


def upload(*, team: Team, user: User, file: "File[Any]", name: str = "") -> Dataset | Job:
    """Store a file and read it, or give the job that will. A file that cannot be read is not kept."""
    with _stored(team, user, file, name) as dataset:
        return read(dataset, user=user, options=ReadOptions.of())


def add_sample(*, team: Team, user: User, sample: SampleTable) -> Dataset:
    """Ready to model. A bundled file's size is known, so it needs no job."""
    bounds.check(sample.path.stat().st_size // 8)
    with sample.path.open("rb") as file, _stored(team, user, File(file), str(sample.title)) as dataset:
        _read(dataset, ReadOptions.of(), user, silent, None)
    roles = Roles.of(target=sample.target, **sample.roles)
    # The outcomes are in the language of whoever picks it, as if they had typed them.
    payoff = {plain(word_for(Meaning(word))): earns for word, earns in roles.payoff.items()}
    set_roles(dataset, roles.replace(payoff=payoff))
    if sample.in_force:
        dataset.in_force = Champion.of(formula=sample.in_force).model_dump(mode="json")
        dataset.save(update_fields=["in_force"])
    return dataset


@contextmanager
def _stored(team: Team, user: User, file: "File[Any]", name: str) -> Iterator[Dataset]:
    limits().check(bytes=file.size)
    filename = PurePath(file.name or "table").name
    with storage.Batch() as batch:
        dataset = Dataset.objects.create(
            team=team,
            created_by=user,
            name=name or PurePath(filename.removesuffix(".gz")).stem or filename,
            original=batch.save("originals", file),
            filename=filename[-255:],
            size=file.size,
        )
    try:
        yield dataset
    except Exception:
        discard(dataset)
        raise


def finish_with_table(job: Job, table: Table, *, name: str, roles: Roles | None = None) -> Dataset:
    """End a job by storing a table that it made as a new Dataset, in place of `jobs.finishing`."""
    with storage.Batch() as batch:
        snapshot = snapshots.draft(batch, table, Report(format="parquet", rows=table.n_rows), {})
        with snapshot.file.open("rb") as stored:
            original = batch.save("originals", File(stored))
        with jobs.finishing(job):
            dataset = Dataset.objects.create(
                team=job.team,
                created_by=job.created_by,
                name=name,
                original=original,
                filename=f"{name[:NAME_LENGTH]}.parquet",
                size=snapshot.file.size,
                roles=roles.model_dump(mode="json") if roles else {},
            )
            snapshots.make_current(dataset, snapshot, table)
            dataset.save()
            job.dataset, job.result_url = dataset, dataset.get_absolute_url()
    return dataset


def read(dataset: Dataset, *, user: User, options: ReadOptions) -> Dataset | Job:
    """Read the original file again, and derive the same columns. Models keep their own reading."""
    with storage.local_path(dataset.original) as path:
        extent = extent_of(path, READ_AT_ONCE)
    appended = dataset.current.cells if dataset.current and dataset.current.added else 0
    cells = extent.likely // 8 + appended
    if not appended and max(dataset.size, extent.most) <= READ_AT_ONCE:
        try:
            _read(dataset, options, user, silent, None)
            return dataset
        except _TooWide as wide:
            cells += wide.cost
    return jobs.submit(
        "read",
        team=dataset.team,
        user=user,
        title=_("Reading {name}").format(name=dataset.name),
        cells=cells,
        arguments=options.model_dump(mode="json"),
        dataset=dataset,
        back_url="" if _is_new(dataset) else reverse("reading", args=[dataset.pk]),
    )


def run_read(job: Job, progress: Progress) -> None:
    if (dataset := job.dataset) is None:
        raise jobs.Lost
    job.result_url = reverse("reading" if dataset.current else "first_read", args=[dataset.pk])
    _read(dataset, ReadOptions.of(**job.arguments), job.created_by, progress, job)


def clean_up_read(job: Job) -> None:
    """After a reading that failed or was cancelled."""
    if job.dataset and _is_new(job.dataset):
        discard(job.dataset)


def give_up_reading(dataset: Dataset) -> bool:
    """Leave the open questions unanswered. Gives whether the table stays, with its earlier reading."""
    if dataset.current is None:
        for job in dataset.jobs.filter(state__in=Job.UNFINISHED):
            jobs.cancel(job)
        discard(dataset)
        return False
    dataset.options, dataset.questions = dataset.current.options, []
    dataset.save(update_fields=["options", "questions"])
    return True


def discard(dataset: Dataset) -> None:
    """Remove an upload that was never read."""
    storage.remove([str(dataset.original.name)])
    dataset.delete()


def _is_new(dataset: Dataset) -> bool:
    return dataset.current_id is None and not dataset.questions


def _read(
    dataset: Dataset, options: ReadOptions, user: User | None, progress: Progress, job: Job | None
) -> None:
    stored_options = options.model_dump(mode="json")
    allowed = limits() if job else _AtOnce.of(**settings.TABLE_LIMITS)
    try:
        with storage.local_path(dataset.original) as path:
            reading = read_table(path, options, limits=allowed, progress=part(progress, 0, 0.85))
    except Question as question:
        with snapshots.changing(dataset, job) as latest:
            latest.options = stored_options
            latest.questions = question.to_json()
        return
    progress(0.85, _("Storing the table"))
    steps = deriving.steps_of(dataset.current)
    table = deriving.with_steps(
        versions.with_appended(reading.table, dataset.current, options, limits()), steps, dataset
    )
    version = dataset.current.version if dataset.current else None
    report = snapshots.recounted(reading.report, table) if version else reading.report
    with storage.Batch() as batch:
        snapshot = snapshots.draft(batch, table, report, stored_options, version)
        with snapshots.changing(dataset, job) as latest:
            latest.options, latest.questions = stored_options, []
            changes.record(
                latest, _("Read the file again") if latest.current_id else _("Uploaded"), user=user
            )
            snapshots.make_current(latest, snapshot, table)
