"""The rows at a node as a CSV file: at once from a small table, and else from a job."""

from functools import partial
from io import BytesIO
from typing import IO

import pyarrow as pa

from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.export.reports.csv import write_table
from trees.models import Job, Revision, User
from trees.services import results
from trees.services.library import revision_jobs
from trees.services.library.source import Source
from trees.services.tree import editing
from trees.storage import bounds


def asked(revision: Revision, node: int, *, validation: bool, user: User) -> bytes | Job:
    source = Source.of(revision)
    cost = sum(map(bounds.of_table, filter(None, [source.snapshot, source.second])))
    if bounds.is_small(cost):
        _write(revision, node, validation, file := BytesIO())
        return file.getvalue()
    title = _("Collecting the rows of a node of {name}").format(name=revision.model.name)
    arguments = {"node": node, "validation": validation}
    return results.asked("node_rows", revision, title, "tree", arguments, user=user, cells=cost)


def run_node_rows(job: Job, progress: Progress) -> None:
    revision, node = revision_jobs.revision_of(job), job.arguments["node"]
    progress(0.1, _("Writing the file"))
    results.finish(
        job, partial(_write, revision, node, job.arguments["validation"]), filename(revision, node)
    )


def filename(revision: Revision, node: int) -> str:
    return f"{revision.model.name} {node}.csv"


def _write(revision: Revision, node: int, validation: bool, file: IO[bytes]) -> None:
    table, positions, _own = editing.rows_at(revision, node, validation=validation)
    write_table(pa.table([c.take(positions).to_arrow() for c in table], names=table.names), file, bom=True)
