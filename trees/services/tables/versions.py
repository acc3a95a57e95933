"""A table's versions. Each appends one file's rows to the version before, and none is ever changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, silent
from trees.core.data.features import Feature
from trees.core.data.stacking import stacked
from trees.core.data.table import Array, Table
from trees.core.ingest import Limits, ReadOptions, Report, ScoringInput
from trees.core.ingest.appending import AppendOptions, append, read_appended
from trees.core.ingest.header import name_key
from trees.core.ingest.options import ANSWERS
from trees.models import Snapshot, Version
from trees.services.tables import snapshots


@dataclass(frozen=True)
class Line:
    """One version in a list."""

    number: int
    filename: str
    added: int
    rows: int  # with those before it
    version: Version | None  # None for the table's first file


def chain_of(snapshot: Snapshot | None) -> list[Version]:
    """The files that were appended to make it, in their order."""
    if snapshot is None or snapshot.version_id is None:
        return []
    found = {
        one.pk: one
        for one in Version.objects.filter(dataset=snapshot.dataset_id).select_related("created_by")
    }
    chain = [found[snapshot.version_id]]
    while previous := chain[-1].previous_id:
        chain.append(found[previous])
    return chain[::-1]


def lines_of(snapshot: Snapshot) -> list[Line]:
    first = snapshot.rows - sum(snapshot.added)
    lines = [Line(1, snapshot.dataset.filename, first, first, None)]
    for one in chain_of(snapshot):
        lines.append(Line(one.number, one.filename, one.rows, lines[-1].rows + one.rows, one))
    return lines


def after(snapshot: Snapshot, appended: int) -> Version | None:
    """The version that has this many of its appended files."""
    return lines_of(snapshot)[appended].version


def draft(batch: storage.Batch, table: Table, base: Snapshot, version: Version | None) -> Snapshot:
    """An unsaved snapshot of another version, which is read as `base` is."""
    report = snapshots.recounted(Report.model_validate(base.report), table)
    snapshot = snapshots.draft(batch, table, report, base.options, version)
    snapshot.dataset = base.dataset
    return snapshot


def title_of(snapshot: Snapshot) -> str:
    """Its table's name, with the version if the table has had others."""
    dataset = snapshot.dataset
    if not dataset.versions.exists():
        return dataset.name
    return _("{table}, version {number}").format(table=dataset.name, number=snapshot.version_number)


def with_appended(table: Table, snapshot: Snapshot | None, options: ReadOptions, limits: Limits) -> Table:
    """The first file's new reading, with a snapshot's later files read in that way too."""
    for version in chain_of(snapshot):
        own = AppendOptions.of(**version.options).replace(types=options.types)
        try:
            with storage.local_path(version.file) as path:
                table = append(table, path, own, options, skipped=_skipped(version), limits=limits).table
        except RulewoodError as error:
            message = _("The appended file “{name}” cannot be read in this way. {cause}")
            raise RulewoodError(message.format(name=version.filename, cause=error)) from None
    return table


def read_as(
    version: Version,
    features: Iterable[Feature],
    answers: ReadOptions,
    *,
    optional: Iterable[Feature] = (),
    limits: Limits,
    progress: Progress = silent,
) -> ScoringInput:
    """The rows that a version added, from its file and as a model reads them. Its own answers win."""
    own = AppendOptions.of(**version.options)
    own = own.replace(**{name: getattr(answers, name) | getattr(own, name) for name in (*ANSWERS, "types")})
    with storage.local_path(version.file) as path:
        reading = read_appended(path, features, own, optional=optional, limits=limits, progress=progress)
    if not version.skipped:
        return reading
    rows = np.flatnonzero(~_skipped(version))
    return replace(
        reading, table=reading.table.take(rows), cells=reading.cells.take(rows), lines=reading.lines[rows]
    )


def with_later_files(
    first: ScoringInput,
    snapshot: Snapshot,
    features: Iterable[Feature],
    answers: ReadOptions,
    *,
    optional: Iterable[Feature] = (),
    limits: Limits,
) -> ScoringInput:
    """A model's reading of a table's first file, with that of the appended ones below."""
    wanted, optional = [*features], [*optional]
    later = [read_as(one, wanted, answers, optional=optional, limits=limits) for one in chain_of(snapshot)]
    if not later:
        return first
    every = [first, *later]
    report = first.report.model_copy(deep=True)
    for about in report.columns:
        about.unreadable = sum(one.unreadable.get(about.name, 0) for one in every)
    table, lines = stacked([one.table for one in every]), np.concatenate([one.lines for one in every])
    return replace(first, table=table, report=report, cells=pa.concat_tables(_cells(every)), lines=lines)


def _cells(readings: list[ScoringInput]) -> Iterator[pa.Table]:
    """Under the first one's names, and in its order."""
    names = readings[0].cells.column_names
    for cells in (reading.cells for reading in readings):
        places = {name_key(name): place for place, name in enumerate(cells.column_names)}
        own = [name if name in cells.column_names else places[name_key(name)] for name in names]
        yield pa.table([cells.column(one).cast(pa.large_string()) for one in own], names=names)


def _skipped(version: Version) -> Array:
    """A mask of its file's rows."""
    bits = np.unpackbits(np.frombuffer(version.skipped, np.uint8)).view(bool)
    return bits[: version.rows + np.count_nonzero(bits)] if len(bits) else np.zeros(version.rows, bool)
