"""Listing the rows of a table, or of a new file, that fall in a model's chosen segments."""

from collections.abc import Collection
from functools import partial
from typing import Any

from django.core.files import File

from trees import storage
from trees.core.base.errors import counted
from trees.core.base.i18n import _
from trees.core.base.progress import Progress, part
from trees.core.export.reports.csv import write_table
from trees.core.rulesets.segments import Segments
from trees.models import Dataset, Job, Revision, User
from trees.services import results
from trees.services.deliver import scoring
from trees.services.library import revision_jobs

KIND = "segment_list"


def has_segments(revision: Revision) -> bool:
    """A tree has, and so has a policy that was built to choose whom to contact."""
    goal = revision.report.get("yardsticks", {}).get("goal") or revision.setup.get("params", {})
    return revision.model.kind == "tree" or goal.get("purpose") == "targeting"


def start_list(
    revision: Revision,
    rows: "Dataset | File[Any]",
    numbers: Collection[int],
    *,
    answer: str | None = None,
    max_rows: int | None = None,
    user: User,
) -> Job:
    """The segments are numbered by their rate of `answer`, which is by default the event."""
    Segments.of(storage.content_of(revision), answer).check(numbers, max_rows)
    with storage.Batch() as batch:
        arguments, more = scoring.to_read(rows, batch)
        arguments |= {"segments": sorted(numbers), "answer": answer, "max_rows": max_rows}
        title = _("A list from {table}").format(table=arguments["name"])
        return revision_jobs.submit(KIND, revision, title, "segments", arguments, user=user, **more)


def run_list(job: Job, progress: Progress) -> None:
    revision, asked, upload = revision_jobs.revision_of(job), job.arguments, job.file.name
    reading = scoring.read(job, revision, part(progress, 0, 0.7))
    progress(0.7, _("Writing the file"))
    segments = Segments.of(storage.content_of(revision), asked["answer"])
    rows, notes = segments.listed(asked["segments"], reading.cells, reading.table, asked["max_rows"])
    holds = _("It has {rows} out of {total:,}, the top segment first, with all their columns.")
    unreadable = _("“{name}” has {cells}, taken as blank.")
    notes += [
        unreadable.format(name=name, cells=counted(cells, "unreadable cell"))
        for name, cells in reading.unreadable.items()
    ]
    results.finish(
        job,
        partial(write_table, rows, bom=True),
        _("{table}, list").format(table=asked["name"]) + ".csv",
        rows=rows.num_rows,
        holds=holds.format(rows=counted(rows.num_rows, "row"), total=reading.table.n_rows),
        notes=[*notes, *reading.notes],
    )
    storage.remove(filter(None, [upload]))
