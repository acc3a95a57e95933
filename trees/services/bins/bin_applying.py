"""Applying a binning to a table, for a download or as a new table."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.binning import transform
from trees.core.data.features import Kind
from trees.core.data.formula import written
from trees.core.data.role_money import money_for
from trees.core.data.roles import Roles, with_roles
from trees.core.data.table import BLANK_CODE, Column, Table
from trees.core.ingest import ReadOptions, ScoringInput, read_for_scoring
from trees.core.models.bins.apply import BinOutput
from trees.core.models.bins.model import BinSet
from trees.core.models.protocol import Names
from trees.core.scoring import Scored, new_categories, write_csv
from trees.models import Dataset, Job, Revision, Snapshot, User
from trees.services import jobs
from trees.services.library import provenance, revision_jobs
from trees.services.library.source import Source
from trees.services.tables import snapshots, uploads, versions

_SUFFIXES = {"label": "bin", "index": "index", "woe": "woe"}  # as in the SQL


def snapshot_for(revision: Revision, dataset: Dataset) -> Snapshot:
    """A table as the binning first saw it, or else as it is now."""
    for snapshot in (revision.snapshot, revision.second):
        if snapshot and snapshot.dataset_id == dataset.pk:
            return snapshot
    return snapshots.current_of(dataset)


def start_applying(
    revision: Revision, dataset: Dataset, output: BinOutput, *, user: User, as_table: bool
) -> Job:
    model, snapshot = revision.model, snapshot_for(revision, dataset)
    title = _("Applying {bins} to {table}").format(bins=model.name, table=dataset.name)
    arguments = {"output": output, "as_table": as_table}
    more = {"user": user, "cells": snapshot.cells, "dataset": dataset}
    return revision_jobs.submit("apply_bins", revision, title, "apply_bins", arguments, **more)


def run_applying(job: Job, progress: Progress) -> None:
    revision = revision_jobs.revision_of(job)
    if job.dataset is None:
        raise jobs.Lost
    name = _("{table}, binned").format(table=job.dataset.name)
    store = _store_table if job.arguments["as_table"] else _store_csv
    store(job, revision, snapshot_for(revision, job.dataset), name, progress)


def _store_table(job: Job, revision: Revision, snapshot: Snapshot, name: str, progress: Progress) -> None:
    bins, is_own = storage.content_of(revision, BinSet), snapshot == revision.snapshot
    rows = storage.table_of(snapshot) if is_own else _read(snapshot, bins, progress).table
    if rows.n_rows != snapshot.rows:  # as when it was stored with a row of totals, which is now left out
        raise RulewoodError(_("The table’s file now gives other rows. Read it again on its File tab first."))
    lineage = provenance.lineage_on(storage.table_of(snapshot), revision)
    binned = Table.of(replace(column, lineage=lineage) for column in _binned(job, bins, rows, progress))
    table, roles = _with_bins(revision, snapshot, binned)
    uploads.finish_with_table(job, table, name=name, roles=roles)


def _store_csv(job: Job, revision: Revision, snapshot: Snapshot, name: str, progress: Progress) -> None:
    bins, suffix = storage.content_of(revision, BinSet), _SUFFIXES[job.arguments["output"]]
    reading = _read(snapshot, bins, progress)
    results = {f"{c.name}_{suffix}": c.to_arrow() for c in _binned(job, bins, reading.table, progress)}
    scored = Scored(pa.table(results), new_categories(bins.used_features, reading.table))
    with storage.Batch() as batch:
        file = batch.write("results", partial(write_csv, reading.cells, scored, bom=True))
        with jobs.finishing(job):
            job.file, job.result = file, {"filename": f"{name}.csv", "notes": [*reading.notes, *scored.notes]}


def _binned(job: Job, bins: BinSet, rows: Table, progress: Progress) -> Table:
    progress(0.4, _("Putting the rows into bins"))
    binned = transform(bins, rows, job.arguments["output"])
    progress(0.5, _("Storing the table"))
    return binned


def _read(snapshot: Snapshot, bins: BinSet, progress: Progress) -> ScoringInput:
    """The table's own file, read with the binning's types rather than those guessed for it."""
    options, features, limits = ReadOptions.of(**snapshot.options), bins.used_features, uploads.limits()
    with storage.local_path(snapshot.dataset.original) as path:
        first = read_for_scoring(path, features, options, limits=limits, progress=part(progress, 0, 0.4))
    return versions.with_later_files(first, snapshot, features, options, limits=limits)


def _with_bins(revision: Revision, snapshot: Snapshot, binned: Table) -> tuple[Table, Roles | None]:
    """The table with bins in place of the binned columns, and the roles to fit a tree on it with."""
    table, own = storage.table_of(snapshot), snapshot.dataset.roles
    # A derived column can no longer be computed from its sources, which may be bins now.
    fixed = {c.name: replace(c, notation=replace(c.notation, recipe=None)) for c in table}
    columns = [*(fixed | {column.name: column for column in binned}).values()]
    if snapshot != revision.snapshot:
        if not own:
            return Table.of(columns), None
        flags, roles = _carried(Roles.of(**own), table, binned)
        return Table.of([*columns, *flags]), roles
    source = Source.of(revision)
    marks = _sample_column(source, Names(table.names).add("sample"))
    # The choice of columns is the table's. The binning's was only of those to bin.
    choice = {name: own.get(name, ()) for name in ("ignore", "include")}
    flags, roles = _carried(source.roles.replace(**choice), table, binned)
    ignore = [*roles.ignore, *filter(None, [roles.split_by])]
    return Table.of([*columns, *flags, marks]), roles.replace(split_by=marks.name, ignore=ignore)


def _carried(roles: Roles, table: Table, binned: Table) -> tuple[list[Column], Roles]:
    """An exclusion that tests a column which is binned now gets a yes/no column to test instead."""
    untouched = {*table.names} - {*binned.names}
    seen, names, flags, exclusions = with_roles(table, dict(roles)), Names(table.names), [], []
    for one in roles.exclusions:
        if untouched.issuperset((formula := one.parsed(seen)).columns):
            exclusions.append(one)
        else:
            flags.append(replace(formula.evaluate(seen), name=names.add("excluded")))
            exclusions.append(one.replace(name=one.title[:100], formula=written(flags[-1].name)))
    return flags, money_for(table.select(untouched), roles).replace(
        exclusions=exclusions,
        ignore=[*(name for name in roles.ignore if name in untouched), *(flag.name for flag in flags)],
        include=[name for name in roles.include if name in untouched],
        **{
            role: {name: value for name, value in getattr(roles, role).items() if name in untouched}
            for role in ("special", "ordered", "direction")
        },
    )


def _sample_column(source: Source, name: str) -> Column:
    """Which rows trained the bins, so that a tree is validated on the others."""
    parts, marks = source.parts(), np.full(source.snapshot.rows, BLANK_CODE, np.int32)
    marks[parts.training_rows] = 0
    if parts.validation_rows is not None and source.second is None:
        marks[parts.validation_rows] = 1
    levels = pa.array(["train", "validation"], pa.large_string())
    return Column(name, Kind.CATEGORY, marks, levels).without_unused()
