"""Scoring a table or a file on a worker."""

from functools import partial
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.db import transaction
from django.db.models.fields.files import FieldFile
from django.urls import reverse

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.data.features import Feature, Kind
from trees.core.export.reports.csv import copy_for_spreadsheet, has_formulas, write_table
from trees.core.ingest import Question, ReadOptions, ScoringInput, read_for_scoring
from trees.core.ingest.reading import DEFAULT_OPTIONS
from trees.core.models.protocol import Model
from trees.core.scoring import score, with_results
from trees.models import Dataset, Job, Revision, User
from trees.services import jobs
from trees.services.library import revision_jobs
from trees.services.monitor import batches
from trees.services.monitor.batches import Dating
from trees.services.tables import populations, snapshots, uploads, versions

_UNDATED = Dating()


def score_table(revision: Revision, dataset: Dataset, *, user: User, dating: Dating = _UNDATED) -> Job:
    return _submit(revision, dataset, DEFAULT_OPTIONS, dating, user)


def score_file(
    revision: Revision,
    file: "File[Any]",
    *,
    user: User,
    options: ReadOptions = DEFAULT_OPTIONS,
    dating: Dating = _UNDATED,
) -> Job:
    return _submit(revision, file, options, dating, user)


def to_read(
    rows: "Dataset | File[Any]", batch: storage.Batch, options: ReadOptions = DEFAULT_OPTIONS
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments and the other fields of a job that will `read` these rows.

    A table's original files are read again, so that the model's own types apply. An upload is the job's
    `file`, until its result takes that place.
    """
    if isinstance(rows, Dataset):
        snapshot = snapshots.current_of(rows)
        return {"name": rows.name, "options": snapshot.options}, {"cells": snapshot.cells, "dataset": rows}
    uploads.limits().check(bytes=rows.size)
    name = PurePath((rows.name or "").removesuffix(".gz")).stem or _("table")
    fields = {"cells": rows.size // 4, "file": batch.save("uploads", rows)}
    return {"name": name, "options": options.model_dump(mode="json")}, fields


def for_spreadsheet(job: Job) -> IO[bytes]:
    """The scores are stored exact, for programs. In this copy no text is a formula."""
    copy = TemporaryFile()  # noqa: SIM115  (the response closes it)
    with job.file.open("rb") as exact:
        copy_for_spreadsheet(exact, copy, job.result["columns"])
    copy.seek(0)
    return copy


def _submit(
    revision: Revision, rows: "Dataset | File[Any]", options: ReadOptions, dating: Dating, user: User
) -> Job:
    with storage.Batch() as batch:
        arguments, more = to_read(rows, batch, options)
        title = _("Scoring {table} with {model}").format(table=arguments["name"], model=revision.model.name)
        arguments |= dating.arguments
        return revision_jobs.submit("score", revision, title, "monitor", arguments, user=user, **more)


def run_score(job: Job, progress: Progress) -> None:
    revision, upload = revision_jobs.revision_of(job), job.file.name
    model = storage.content_of(revision)
    reading = read(job, revision, part(progress, 0, 0.6))
    progress(0.6, _("Scoring the rows"))
    scored = score(model, reading.table, reading.cells.column_names)
    rows = with_results(reading.cells, scored)
    job.result = {
        "columns": rows.num_columns,
        "has_formulas": has_formulas(rows),
        "filename": _("{table}, scored").format(table=job.arguments["name"]) + ".csv",
        "rows": reading.table.n_rows,
        "has_target": model.target.name in reading.table,
        "new_categories": scored.new_categories,
        "unreadable": reading.unreadable,
        "notes": [*reading.notes, *scored.cautions],
    }
    watched = batches.of_scored(job, revision, reading)
    progress(0.7, _("Writing the file"))
    with storage.Batch() as batch:
        scores = batch.write("results", partial(write_table, rows, bom=True, exact=True))
        with jobs.finishing(job):
            job.file, job.result_url = scores, reverse("scored", args=[job.pk])
            if watched:
                job.result["batch"] = str(batches.store(watched).pk)
            transaction.on_commit(partial(storage.remove, filter(None, [upload])))


def read(job: Job, revision: Revision, progress: Progress) -> ScoringInput:
    """A job's file or table as a revision reads it, with what its weights and exclusions need."""
    if not (file := job.dataset.original if job.dataset else job.file):
        raise RulewoodError(_("The table was deleted before this could start."))
    model, weight = storage.content_of(revision), revision.setup.get("roles", {}).get("weight")
    more = [*([Feature(weight, Kind.NUMBER)] if weight else []), *populations.tested_by(revision)]
    return _read(job, file, model, more, progress)


def _read(
    job: Job, file: FieldFile, model: Model, optional: list[Feature], progress: Progress
) -> ScoringInput:
    options = ReadOptions.of(**job.arguments["options"])
    more: dict[str, Any] = {
        "limits": uploads.limits(),
        "optional": {feature.name: feature for feature in (*optional, model.target.feature)}.values(),
    }
    try:
        with jobs.asking(job), storage.local_path(file) as path:
            first = read_for_scoring(path, model.used_features, options, progress=progress, **more)
            if not job.dataset:
                return first
            return versions.with_later_files(
                first, snapshots.current_of(job.dataset), model.used_features, options, **more
            )
    except Question as question:
        if all(one.choices for one in question.questions):
            raise
        advice = _("{question} To settle this, add the file as a table, then score that table.")
        raise RulewoodError(advice.format(question=question)) from None
