"""A table's stored readings. Each change to its columns makes a new one; models keep theirs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from django.db import transaction

from trees import storage
from trees.core import parquet
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.table import Column, Table
from trees.core.ingest import ColumnReport, Report
from trees.models import Dataset, Job, Snapshot, Version
from trees.services import jobs
from trees.services.library.revisions import Outdated
from trees.services.tables.roles import follow_columns
from trees.storage import bounds


def current_of(dataset: Dataset) -> Snapshot:
    if dataset.current is None:
        raise RulewoodError(_("“{name}” has not been read yet.").format(name=dataset.name))
    return dataset.current


def outline(snapshot: Snapshot) -> Table:
    """The columns' names, types and recipes, without a row."""

    def load() -> Table:
        with storage.local_path(snapshot.file) as path:
            return parquet.load_page(path, 0, 0)

    bounds.check(bounds.of_columns(snapshot.columns))
    return storage.kept(("outline", snapshot.pk), load, lambda table: 1000 * len(table.columns))


def rows_of(snapshot: Snapshot, start: int, count: int, names: Iterable[str] | None = None) -> Table:
    bounds.check_rows(snapshot)
    with storage.local_path(snapshot.file) as path:
        return parquet.load_page(path, start, count, names)


def has_lineage(snapshot: Snapshot) -> bool:
    with storage.local_path(snapshot.file) as path:
        return parquet.has_lineage(path)


def columns_of(snapshot: Snapshot, names: Iterable[str | None]) -> Table:
    """Whole columns, without the cost of the others."""
    bounds.check_rows(snapshot)
    with storage.local_path(snapshot.file) as path:
        return parquet.load_table(path, filter(None, names))


def draft(
    batch: storage.Batch,
    table: Table,
    report: Report,
    options: dict[str, Any],
    version: Version | None = None,
) -> Snapshot:
    """Writes the file, so call it before the transaction that saves the snapshot."""
    read = {about.name: about for about in report.columns}
    columns = [read[c.name] if c.name in read and not c.notation.recipe else _about(c) for c in table]
    return Snapshot(
        file=batch.write("tables", partial(parquet.save_table, table)),
        options=options,
        report=report.model_copy(update={"columns": columns}).model_dump(mode="json"),
        rows=table.n_rows,
        columns=len(table.columns),
        version=version,
        added=list(table.added),
    )


def recounted(report: Report, table: Table) -> Report:
    """The first file's report, with the blanks and the distinct values of all the table's rows."""
    counts = {c.name: _about(c).model_dump(include={"blanks", "distinct"}) for c in table}
    columns = [about.model_copy(update=counts.get(about.name)) for about in report.columns]
    return report.model_copy(update={"columns": columns})


@contextmanager
def changing(dataset: Dataset, job: Job | None) -> Iterator[Dataset]:
    """Gives the table's locked row and saves it, unless its columns have changed since `dataset` was got."""
    with jobs.finishing(job) if job else transaction.atomic():
        latest = Dataset.objects.select_for_update().filter(pk=dataset.pk).first()
        if latest is None or latest.current_id != dataset.current_id:
            raise outdated()
        yield latest
        latest.save()
    dataset.refresh_from_db()


def outdated() -> Outdated:
    return Outdated(_("Someone changed this table in the meantime. Reload the page and try again."))


def make_current(dataset: Dataset, snapshot: Snapshot, table: Table) -> None:
    """Within `changing`."""
    snapshot.dataset = dataset
    snapshot.save()
    _drop_unused(dataset)
    dataset.current = snapshot
    follow_columns(dataset, table)


def _drop_unused(dataset: Dataset) -> None:
    """The reading that is being replaced stays one change longer, for the requests that still use it."""
    if dataset.team.jobs.filter(state__in=Job.UNFINISHED).exists() or dataset.current is None:
        return
    older = dataset.snapshots.filter(created_at__lt=dataset.current.created_at, revisions=None, tested=None)
    # A job's result, such as mined rules, is looked at on the reading that it was made from.
    named = dataset.team.jobs.exclude(kind__in=("screen", "derive"))
    wanted = {pk for pair in named.values_list("arguments__snapshot", "arguments__second") for pk in pair}
    for snapshot in (one for one in older.only("file") if str(one.pk) not in wanted):
        transaction.on_commit(partial(storage.remove, [str(snapshot.file.name)]))
        snapshot.delete()
    _drop_undone(dataset)


def _drop_undone(dataset: Dataset) -> None:
    """A file that was taken out again goes once no reading has its rows."""
    for version in dataset.versions.filter(snapshots=None).order_by("-number"):
        if not dataset.versions.filter(previous=version).exists():
            transaction.on_commit(partial(storage.remove, [str(version.file.name)]))
            version.delete()


def _about(column: Column) -> ColumnReport:
    blank = column.blank
    distinct = len(np.unique(column.values[~blank]) if column.kind.ordered else column.commonest()[0])
    return ColumnReport(name=column.name, type=column.kind, blanks=int(blank.sum()), distinct=distinct)
