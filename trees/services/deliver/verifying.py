"""Running a revision's exports on a worker, to prove that they agree with the app."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.base.progress import Progress
from trees.core.export.reports.csv import write_table
from trees.core.ingest import ReadOptions, read_for_scoring
from trees.core.models.protocol import Model
from trees.core.verify import Original, Verification, verify
from trees.models import Job, Revision, Snapshot, User
from trees.services import jobs
from trees.services.library import revision_jobs
from trees.services.tables import uploads, versions

_LONGEST_QUERY = 400  # to fit in Job.result_url
_MOST_APPENDED = 6  # files, each of which takes a process of its own
_COST = 5  # times a fit's, roughly; it only picks the queue


def start_verify(revision: Revision, *, user: User, query: str = "", derived: str = "compute") -> Job:
    """`query` is added to the address of the export page that shows the result."""
    model = revision.model
    title = _("Verifying the exports of {name}").format(name=model.name)
    arguments = {"query": query, "derived": derived}
    return revision_jobs.submit(
        "verify", revision, title, "export", arguments, user=user, cells=cost(revision)
    )


def cost(revision: Revision) -> int:
    return _COST * revision.snapshot.cells if revision.snapshot else 0


def run_verify(job: Job, progress: Progress) -> None:
    progress(0.1, _("Running the SQL and the Python"))
    revision = revision_jobs.revision_of(job)
    derived = job.arguments.get("derived", "compute")
    report, notes = verified(storage.content_of(revision), revision.snapshot, derived)
    job.result = {
        "filename": _("{name}, test cases").format(name=revision.model.name) + ".csv",
        "ok": report.ok,
        "table_rows": report.table_rows,
        "made_up_rows": len(report.cases),
        "notes": [*report.notes, *notes],
        "checks": [asdict(check) | {"ok": check.ok} for check in report.checks],
    }
    with storage.Batch() as batch:
        cases = batch.write("results", partial(write_table, report.cases, bom=True, exact=True))
        with jobs.finishing(job):
            query = job.arguments["query"]
            job.file = cases
            job.result_url = f"{job.back_url}&{query}" if 0 < len(query) <= _LONGEST_QUERY else job.back_url


def verified(model: Model, snapshot: Snapshot | None, derived: str) -> tuple[Verification, list[str]]:
    if snapshot is None:
        return verify(model, None, derived=derived), []
    # The model was fitted on this very file, so what its reading let pass is not asked about again.
    options, names = ReadOptions.of(**snapshot.options), [c["name"] for c in snapshot.report["columns"]]
    options = options.replace(
        unreadable=dict.fromkeys(names, "blank") | options.unreadable,
        percent=dict.fromkeys(names, "keep") | options.percent,
    )
    with storage.local_path(snapshot.dataset.original) as path:
        table = storage.table_of(snapshot)
        try:
            reading = read_for_scoring(path, model.used_features, options, limits=uploads.limits())
        except RulewoodError as error:  # an earlier version may have read it without asking
            note = _("The exports were not tried on the original file. {cause}").format(cause=error)
            return verify(model, table, derived=derived), [note]
        notes = list[str]()
        appended = _appended(model, snapshot, options, notes)
        return verify(
            model, table, original=Original(path, reading), appended=appended, derived=derived
        ), notes


def _appended(model: Model, snapshot: Snapshot, options: ReadOptions, notes: list[str]) -> Iterator[Original]:
    """Each of the latest files as it was saved, one at a time."""
    chain = versions.chain_of(snapshot)
    if len(chain) > _MOST_APPENDED:
        notes.append(_("Of the appended files, the latest {count} were tried.").format(count=_MOST_APPENDED))
    for version in chain[-_MOST_APPENDED:]:
        try:
            reading = versions.read_as(version, model.used_features, options, limits=uploads.limits())
        except RulewoodError as error:
            said = _("The exports were not tried on {file}. {cause}")
            notes.append(said.format(file=version.filename, cause=error))
            continue
        with storage.local_path(version.file) as path:
            yield Original(path, reading, version.filename)


def last_verified(revision: Revision) -> Job | None:
    done = revision.model.jobs.filter(kind="verify", state=Job.State.DONE)
    return done.filter(arguments__revision=revision.number).first()
