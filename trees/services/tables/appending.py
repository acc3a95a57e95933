"""Appending a file's rows to a table, and taking them away again."""

from pathlib import PurePath
from typing import Any

import numpy as np
from django.core.files import File
from django.db.models import Max
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError, counted
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.data.answers import answers_of
from trees.core.data.roles import Roles
from trees.core.data.stacking import first_files
from trees.core.data.table import Table
from trees.core.ingest import ReadOptions
from trees.core.ingest.appending import AppendOptions, append
from trees.models import Dataset, Job, MonitorBatch, User, Version
from trees.services import jobs
from trees.services.library import changes
from trees.services.library.revisions import Outdated
from trees.services.tables import deriving, snapshots, uploads, versions

MOST_FILES = 500  # in one table
_TRIES = 5  # while others change the table


def start_append(
    dataset: Dataset, file: "File[Any]", *, user: User, options: AppendOptions | None = None
) -> Job:
    """The job holds the upload as its `file`, until the version takes it."""
    uploads.limits().check(bytes=file.size)
    asked = {
        "name": PurePath(file.name or "table").name,
        "options": (options or AppendOptions()).model_dump(mode="json"),
        "then": reverse("versions", args=[dataset.pk]),
    }
    with storage.Batch() as batch:
        return _submit(dataset, user, asked, file.size, batch.save("originals", file))


def start_batches(dataset: Dataset, batches: list[str], *, user: User | None, then: str) -> Job | None:
    """For files that a monitor holds. Each one's job starts the next, and the last leads to `then`."""
    found = {str(one.pk): one for one in MonitorBatch.objects.filter(pk__in=batches).exclude(file="")}
    if not (left := [pk for pk in batches if pk in found]):
        return None
    first = found[left[0]]
    asked = {"name": first.name, "options": first.options, "then": then, "batches": left}
    return _submit(dataset, user, asked, first.file.size)


def _submit(dataset: Dataset, user: User | None, asked: dict[str, Any], size: int, file: str = "") -> Job:
    return jobs.submit(
        "append",
        team=dataset.team,
        user=user,
        title=_("Appending {file} to {table}").format(file=asked["name"], table=dataset.name),
        cells=snapshots.current_of(dataset).cells + size // 4,
        arguments=asked,
        dataset=dataset,
        file=file,
        back_url=asked["then"],
    )


def _take_copy(job: Job) -> None:
    """The table's file must outlast the batch."""
    if (
        found := MonitorBatch.objects.filter(pk=job.arguments["batches"][0]).exclude(file="").first()
    ) is None:
        raise RulewoodError(_("The file is no longer kept."))
    with storage.Batch() as batch, found.file.open("rb") as file:
        job.file = batch.save("originals", File(file))
        job.save(update_fields=["file"])


def run_append(job: Job, progress: Progress) -> None:
    """It appends to the table as that is by now, so files that were sent together all arrive."""
    if job.dataset is None:
        raise jobs.Lost
    if not job.file:
        _take_copy(job)
    for _attempt in range(_TRIES):
        try:
            return _append(job, Dataset.objects.get(pk=job.dataset.pk), progress)
        except Outdated:
            continue
    raise snapshots.outdated()


def _append(job: Job, dataset: Dataset, progress: Progress) -> None:
    base = snapshots.current_of(dataset)
    if len(base.added) + 1 >= MOST_FILES:
        raise RulewoodError(_("A table can be made of at most {most} files.").format(most=MOST_FILES))
    with jobs.asking(job), storage.local_path(job.file) as path:
        options, first = AppendOptions.of(**job.arguments["options"]), ReadOptions.of(**base.options)
        more: dict[str, Any] = {"limits": uploads.limits(), "progress": part(progress, 0, 0.7)}
        found = append(storage.table_of(base), path, options, first, **more)
    progress(0.7, _("Storing the table"))
    table = deriving.with_steps(found.table, deriving.steps_of(base), dataset, same_start=True)
    _check_roles(table, dataset)
    origin, *later = job.arguments.get("batches") or [None]
    version = Version(
        batch=origin,
        dataset=dataset,
        previous=base.version,
        file=job.file.name,
        filename=job.arguments["name"][-255:],
        options=found.options.model_dump(mode="json"),
        rows=table.added[-1],
        skipped=np.packbits(found.skipped).tobytes() if found.skipped.any() else b"",
        notes=found.notes,
        created_by=job.created_by,
    )
    with storage.Batch() as batch:
        snapshot = versions.draft(batch, table, base, version)
        with snapshots.changing(dataset, job) as latest:
            version.number = (latest.versions.aggregate(last=Max("number"))["last"] or 1) + 1
            version.save()
            snapshots.make_current(latest, snapshot, table)
            summary = _("Appended {rows} from {file}, as version {number}")
            words = {"rows": counted(version.rows, "row"), "file": version.filename, "number": version.number}
            changes.record(latest, summary.format(**words), user=job.created_by)
            job.result = {"version": version.number, "rows": version.rows, "notes": version.notes}
            following = start_batches(latest, later, user=job.created_by, then=job.arguments["then"])
            job.file, job.result_url = (
                "",
                following.get_absolute_url() if following else job.arguments["then"],
            )


def start_undo(dataset: Dataset, number: int, *, user: User) -> Job:
    """Go back to the version before `number`, which must be the latest. Models keep their rows."""
    snapshot = snapshots.current_of(dataset)
    if snapshot.version is None:
        raise RulewoodError(_("No rows have been appended to this table."))
    if snapshot.version.number != number:
        raise Outdated(
            _("Only the latest version can be undone, and that is version {number}.").format(
                number=snapshot.version.number
            )
        )
    return jobs.submit(
        "undo_append",
        team=dataset.team,
        user=user,
        title=_("Taking {file} out of {table}").format(file=snapshot.version.filename, table=dataset.name),
        cells=snapshot.cells,
        arguments={"version": number},
        dataset=dataset,
        back_url=reverse("versions", args=[dataset.pk]),
    )


def run_undo(job: Job, progress: Progress) -> None:
    if (dataset := job.dataset) is None:
        raise jobs.Lost
    base = snapshots.current_of(dataset)
    if base.version is None or base.version.number != job.arguments["version"]:
        raise snapshots.outdated()
    progress(0, _("Loading the table"))
    table = first_files(storage.table_of(base), len(base.added) - 1)
    with storage.Batch() as batch:
        snapshot = versions.draft(batch, table, base, base.version.previous)
        with snapshots.changing(dataset, job) as latest:
            snapshots.make_current(latest, snapshot, table)
            summary = _("Undid version {number}, which came from {file}")
            changes.record(
                latest,
                summary.format(number=base.version.number, file=base.version.filename),
                user=job.created_by,
            )
            job.result, job.result_url = {"version": snapshot.version_number}, job.back_url


def _check_roles(table: Table, dataset: Dataset) -> None:
    """Rows without a weight would stop every later fit, so they are refused now."""
    if dataset.roles.get("weight"):
        answers_of(table, Roles.of(**dataset.roles))
